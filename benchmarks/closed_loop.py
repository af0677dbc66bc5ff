"""One simulated glider, flown through real currents and piloted by `plan_mission` at every surfacing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import Any

import numpy as np

import oceanahead
from benchmarks.replay import DAYS_ALLOWED, SPEED
from oceanahead.motion.chart import make_chart
from oceanahead.motion.draws import NO_ERROR
from oceanahead.motion.frames import frames_for
from oceanahead.motion.glider import ARRIVED, HAZARD, LATE, OFF_GRID, Glider, fly_leg
from oceanahead.motion.options import SeaOptions
from oceanahead.motion.sea import current
from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.times import SECOND

RADIUS, STEP = 1000.0, 500.0
DIVE_HOURS = 12
CURRENT_NOISE = 0.015

Currents = Callable[[int], Field]
"""What the planner is given on a day of the series."""


@dataclass
class Flight:
    outcome: int = LATE
    hours: float = inf
    plans: int = 0
    refusals: int = 0
    arrivals: list[list[float]] = field(default_factory=list)
    """The earliest, expected and latest arrival of each plan, in hours after departure."""


def fly(series: Field, day: int, ends: tuple[Place, Place], given: Currents | None, measures: bool) -> Flight:
    """With nothing `given`, the direct track. After a refusal, the glider carries on with the file that it has."""
    depart, (start, goal) = series.time[day], ends
    options = SeaOptions(depart=str(depart), bathymetry="none", sea_error=0)
    truth = series.frames(slice(day - 1, day + DAYS_ALLOWED + 1))
    sea = make_chart(frames_for(truth, options), options, {"the start": start}).sea
    sea.work[0] = 10**15
    glider, random = Glider(SPEED, RADIUS, STEP, 0.0), np.random.default_rng(day)
    (lat, lon), time, waypoints, flight = start, 0.0, [goal], Flight()
    log = [{"time": str(depart), "lat": lat, "lon": lon}]

    while time < DAYS_ALLOWED * 86400:
        if given and (plan := next_plan(given(day + int(time // 86400)), goal, log, time / 3600, flight)):
            waypoints = [(point.lat, point.lon) for point in plan.next_waypoints]

        surfaces, met, track = time + 3600 * DIVE_HOURS, [], np.empty((5000, 4))
        while time < surfaces:
            lat, lon, time, _, steps, outcome = fly_leg(
                sea, glider, NO_ERROR, (lat, lon, time), (*waypoints[0], RADIUS), surfaces, track
            )
            met += [(row[2], *current(sea, *row[:3])) for row in track[:steps].tolist()]
            at_goal = outcome == ARRIVED and np.allclose(waypoints[0], goal, atol=1e-5)
            if at_goal or outcome in (HAZARD, OFF_GRID):
                flight.outcome, flight.hours = outcome, time / 3600 if at_goal else inf
                return flight
            if outcome == ARRIVED:
                waypoints = waypoints[1:] or [goal]
        times, *parts = np.transpose(met)
        u, v = np.average(parts, axis=1, weights=np.diff([*times, time])) + random.normal(0, CURRENT_NOISE, 2)
        fix = {"start": log[-1]["time"], "time": str(depart + round(time) * SECOND), "lat": lat, "lon": lon}
        log.append(fix | ({"u": u, "v": v} if measures else {}))
    return flight


def next_plan(currents: Field, goal: Place, log: list[dict], hours: float, flight: Flight) -> Any:
    """None if no file is written. It is counted in `flight`."""
    station = {"name": "Goal", "lat": goal[0], "lon": goal[1]}
    mission = {"stations": [station], "speed": SPEED, "bathymetry": "none", "radius": RADIUS}
    flight.plans += 1
    try:
        plan = oceanahead.plan_mission(currents, mission, log, now=log[-1]["time"])
    except oceanahead.OceanAheadError:
        plan = None
    if plan is None or plan.file_refusal:
        flight.refusals += 1
        return None
    if plan.arrival_earliest and plan.duration_hours > DIVE_HOURS:
        times = plan.arrival_earliest, plan.arrival, plan.arrival_latest
        flight.arrivals.append([hours + (time - plan.now).total_seconds() / 3600 for time in times])
    return plan
