"""A mission's stretches, as one route."""

from dataclasses import replace
from datetime import datetime, timedelta
from math import hypot, prod

from oceanahead.ocean.route import Route

_WIDER = 1.2
"""So that the range holds 80% of arrivals in `benchmarks/piloting.py --twin --tuning`."""


def with_wider_range(route: Route) -> Route:
    """The draws all fly one plan. A glider that gets a new plan at each surfacing strays further from its time."""
    if route.arrival_earliest is None or route.arrival_latest is None:
        return route
    earliest, latest = (
        route.arrival + timedelta(seconds=round(_WIDER * (bound - route.arrival).total_seconds()))
        for bound in (route.arrival_earliest, route.arrival_latest)
    )
    return replace(route, arrival_earliest=max(earliest, route.waypoints[0].time), arrival_latest=latest)


def joined(stretches: list[Route], end_of_currents: datetime) -> Route:
    """The stretches' errors are taken to be independent. The notes are those of the first."""
    first, last = stretches[0], stretches[-1]
    if len(stretches) == 1:
        return first
    waypoints, legs = list(first.waypoints), list(first.legs)
    for stretch in stretches[1:]:
        for number, (point, leg) in enumerate(zip(stretch.waypoints[1:], stretch.legs, strict=True), 1):
            name = f"WP{len(waypoints)}" if point.name == f"WP{number}" else point.name
            legs.append(replace(leg, start=waypoints[-1].name, end=name))
            waypoints.append(replace(point, name=name))

    hours = _hours(last.arrival - first.waypoints[0].time)
    held = hours - sum(stretch.duration_hours for stretch in stretches)
    direct = [stretch.direct_hours for stretch in stretches if stretch.direct_hours is not None]
    early = _margin([(stretch.arrival_earliest, stretch.arrival) for stretch in stretches])
    late = _margin([(stretch.arrival_latest, stretch.arrival) for stretch in stretches])
    return replace(
        first,
        duration_hours=hours,
        arrival=last.arrival,
        arrival_earliest=None if early is None else last.arrival - early,
        arrival_latest=None if late is None else last.arrival + late,
        failure_share=_any_of([stretch.failure_share for stretch in stretches]),
        hazard_share=_any_of([stretch.hazard_share for stretch in stretches]),
        direct_hours=round(sum(direct) + held, 4) if len(direct) == len(stretches) else None,
        hours_beyond_forecast=max(0.0, _hours(last.arrival - end_of_currents)),
        distance_km=round(sum(stretch.distance_km for stretch in stretches), 2),
        waypoints=tuple(waypoints),
        legs=tuple(legs),
        track=tuple(point for stretch in stretches for point in stretch.track),
    )


def _hours(span: timedelta) -> float:
    return round(span / timedelta(hours=1), 4)


def _margin(bounds_and_arrivals: list[tuple[datetime | None, datetime]]) -> timedelta | None:
    seconds = [(bound - arrival).total_seconds() for bound, arrival in bounds_and_arrivals if bound]
    return timedelta(seconds=round(hypot(*seconds))) if len(seconds) == len(bounds_and_arrivals) else None


def _any_of(shares: list[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return round(1 - prod(1 - share for share in known), 3) if len(known) == len(shares) else None
