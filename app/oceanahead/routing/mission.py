"""A mission and a glider's surfacings, to the way on from its last fix.

Nothing is remembered between surfacings. The stations that are left are planned in stretches, each ending where the
glider is to hold, since no file can make it wait. The file gets the beginning of the first stretch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, timedelta
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.mission import StationReport
from oceanahead.ocean.route import ChartedRoute, Waypoint
from oceanahead.ocean.times import SECOND
from oceanahead.ocean.track import Track, offset
from oceanahead.routing.mission_options import Mission, Station
from oceanahead.routing.mission_progress import Progress
from oceanahead.routing.mission_stretch import StretchPlanner, as_datetime64
from oceanahead.routing.options import Stop

_NO_WAY = ("unreachable", "too_few_waypoints")


class WayOn(NamedTuple):
    stretches: list[ChartedRoute]
    next_file: ChartedRoute
    stations: list[StationReport]
    warnings: list[str]


def plan_way_on(field: Field, mission: Mission, track: Track, progress: Progress, end: np.datetime64) -> WayOn:
    """`field` is averaged over the dive, and `mission` has the speed and the sea's error that are to be used."""
    stations = [station for station in mission.stations if not station.passed]
    way = _way_through(stations, StretchPlanner(field, mission, end), track, progress)
    reports = iter(way.stations)
    return way._replace(
        stations=[_report(each, None, passed=True) if each.passed else next(reports) for each in mission.stations]
    )


def _way_through(stations: list[Station], planner: StretchPlanner, track: Track, progress: Progress) -> WayOn:
    reports, warnings = [_report(*done, passed=True) for done in progress.passed], list(progress.warnings)
    here, depart = Stop(lat=track.last_fix[0], lon=track.last_fix[1]), track.time[-1]
    if len(reports) == len(stations):
        last = (stations or planner.mission.stations)[-1]
        warnings.append(f"Every station is passed. The file keeps the glider at the last, {last.name}.")
        holding = planner.straight_if_as_good(planner.stretch(here, [last], depart), last)
        return WayOn([holding], planner.part_for_the_file(holding), reports, warnings)

    next_station, *later = stations[len(reports) :]
    left = [next_station, *takewhile(planner.covers, later)]
    if off_grid := later[len(left) - 1 :]:
        warnings.append(
            f"{off_grid[0].name} ({off_grid[0].lat:g}, {off_grid[0].lon:g}) is off the grid, so the plan ends at "
            f"{left[-1].name}. Check its position, or give currents for a larger area before the glider is there."
        )

    stretches: list[ChartedRoute] = []
    is_one_by_one = False
    while left:
        checkpoint()
        up_to_a_hold = next((count for count, each in enumerate(left, 1) if each.hold_hours), len(left))
        visited = left[: 1 if is_one_by_one else up_to_a_hold]
        last, is_first = visited[-1], not stretches
        try:
            stretch = planner.stretch(here, visited, depart)
        except InvalidInput as error:
            if error.code not in _NO_WAY or last is next_station:
                raise
            if len(visited) == 1:
                warnings.append(f"No way is found yet to {last.name}, nor planned beyond it. {error.detail}")
                break
            is_one_by_one = True  # A station that is days away must not stop the file for today.
            continue
        if last is next_station and last.hold_hours:
            stretch = planner.straight_if_as_good(stretch, last)
        arrivals = [as_datetime64(point.time) for point in _stations_among(stretch.route.waypoints, visited)]
        if is_first and progress.holding_since is not None:
            arrivals[0] = progress.holding_since
        reports += [_report(*pair, passed=False) for pair in zip(visited, arrivals, strict=True)]
        left, here, depart = left[len(visited) :], last.stop, as_datetime64(stretch.route.arrival)
        if last.hold_hours:
            until = max(depart, arrivals[-1] + round(3600 * last.hold_hours) * SECOND)
            problem = planner.hold(last, depart, until, stretch.route.waypoint_radius)
            reports[-1], depart = replace(reports[-1], can_hold=problem is None), until
            warnings += filter(None, [problem])
        stretches.append(stretch)
    reports += [_report(station, None, passed=False) for station in stations[len(reports) :]]
    return WayOn(stretches, planner.part_for_the_file(stretches[0]), reports, warnings)


def _stations_among(waypoints: Sequence[Waypoint], stations: Sequence[Station]) -> Iterator[Waypoint]:
    """In order, since a mission may come back to a station."""
    ahead = iter(waypoints[1:])
    for station in stations:
        yield next(point for point in ahead if point.name == station.name and _is_at(point, station))


def _is_at(point: Waypoint, station: Station) -> bool:
    return bool(abs(offset(point.lat, point.lon, *station.place)) < 1)


def _report(station: Station, arrival: np.datetime64 | None, passed: bool) -> StationReport:
    time = None if arrival is None else arrival.astype("datetime64[s]").item().replace(tzinfo=UTC)
    return StationReport(
        name=station.name,
        lat=station.lat,
        lon=station.lon,
        passed=passed,
        arrival=time,
        hold_until=time + timedelta(hours=station.hold_hours) if time and station.hold_hours else None,
    )
