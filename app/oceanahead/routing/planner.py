"""A mission and a field of currents, to a route."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

from oceanahead.ocean.areas import areas_in
from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import toward
from oceanahead.ocean.route import ChartedRoute, Route, TrackPoint, Waypoint
from oceanahead.ocean.times import HOUR, describe
from oceanahead.routing.chart import Chart, make_chart
from oceanahead.routing.choice import Chooser
from oceanahead.routing.flight import Pilot, Plan
from oceanahead.routing.frames import Frames, frames_for
from oceanahead.routing.options import RouteOptions
from oceanahead.routing.risk import Risk, weigh


def plan(field: Field, mission: RouteOptions) -> ChartedRoute:
    """The best waypoints found through `field`, and the times that flying them gives."""
    keep_out = () if mission.keep_out is None else areas_in(mission.keep_out)
    frames = frames_for(field, mission)
    chart = make_chart(frames, mission, keep_out)
    chooser = Chooser(chart, mission)
    chosen = chooser.quickest()
    direct = chooser.direct(berth=0.0)
    if direct and direct.fixes[-1].slipped > chart.glider.radius:
        direct = None
    risk = weigh(chart, chooser, chosen, direct, mission.max_waypoints)
    route = _describe(frames, chart, risk.plan if risk else chosen, direct, risk)
    if chooser.gave_up:
        route = replace(
            route, notes=(*route.notes, "The search reached its limit of work: there may be a quicker way.")
        )
    return ChartedRoute(route, frames.field, keep_out)


def _describe(frames: Frames, chart: Chart, plan: Plan, direct: Plan | None, risk: Risk | None) -> Route:
    depart = datetime.fromisoformat(f"{frames.depart}Z")

    def at(seconds: float) -> datetime:
        return depart + timedelta(seconds=round(seconds))

    track = Pilot(chart.sea, chart.glider).track(plan).tolist()
    earliest, latest = map(at, risk.arrival_range) if risk and risk.arrival_range else (None, None)
    hours = plan.duration / 3600
    beyond = min(hours, max(0.0, hours - float((frames.end - frames.depart) / HOUR)))
    times = [0.0, *(fix.time for fix in plan.fixes[1:])]
    return Route(
        duration_hours=round(hours, 4),
        arrival=at(plan.duration),
        arrival_earliest=earliest,
        arrival_latest=latest,
        failure_share=round(risk.failure_share, 3) if risk else None,
        direct_hours=round(direct.duration / 3600, 4) if direct else None,
        hours_beyond_forecast=round(beyond, 4),
        wait_hours=plan.wait / 3600,
        distance_km=round(sum(toward(*a[:2], *b[:2])[0] for a, b in pairwise(track)) / 1000, 2),
        waypoint_radius=chart.glider.radius,
        waypoints=tuple(Waypoint(*_shown(*mark.place), at(time)) for mark, time in zip(plan.marks, times, strict=True)),
        track=tuple(
            TrackPoint(*_shown(lat, lon), at(time), round(heading, 1) % 360) for lat, lon, time, heading in track
        ),
        notes=(*frames.field.notes, *chart.notes, *_notes(frames, chart, plan, risk, beyond)),
    )


def _shown(lat: float, lon: float) -> tuple[float, float]:
    return round(lat, 7), round((round(lon, 7) + 180) % 360 - 180, 7)


def _notes(frames: Frames, chart: Chart, plan: Plan, risk: Risk | None, beyond: float) -> list[str]:
    notes = []
    if plan.wait:
        until = describe(frames.depart + round(plan.wait / 3600) * HOUR)
        notes.append(
            f"Hold at the start for {plan.wait / 3600:g} h, until {until} UTC, and only then fly these "
            "waypoints. A waypoint file cannot make the glider wait."
        )
    if (slipped := plan.fixes[-1].slipped) > chart.glider.radius:
        notes.append(
            f"The current is too strong to hold every leg: it sets the glider {slipped / 1000:.1f} km sideways "
            "in all. The track shows where."
        )
    if beyond > 0:
        unranged = " The arrival range leaves out how the currents change after that." if risk else ""
        notes.append(
            f"The currents end at {describe(frames.end)}; their last frame is held for the last "
            f"{beyond:.1f} h.{unranged}"
        )
    if chart.spread is None:
        notes.append("The currents have no u_std and v_std, so there is no arrival range.")
    elif risk is None:
        notes.append("The flight is too much work to repeat, so there is no arrival range.")
    return notes + (risk.notes if risk else [])
