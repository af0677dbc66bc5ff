"""What a glider's file may do beyond the route: start again after the goal, hold there, or escape."""

from math import hypot

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.motion.chart import in_grid_longitudes
from oceanahead.motion.draws import NO_ERROR
from oceanahead.motion.glider import HAZARD, OFF_GRID
from oceanahead.motion.sea import current
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.times import SECONDS_IN_DAY
from oceanahead.ocean.types import Float64Array
from oceanahead.routing.flight import Fix, Mark, Plan, Role
from oceanahead.routing.risk import TOLERATED, deadline_for, ensemble_of
from oceanahead.routing.trip import Trip

_WORK = 30_000_000
_DRAWS, _SEED = 40, 3
_HOLD_HOURS = 48
_STARTS_IN_LEG = 8


def can_loop(trip: Trip, plan: Plan) -> bool:
    """Whether the leg from the goal back to the first waypoint, and the lap after it, pass the route's own checks."""
    if len(plan.marks) == 2:
        return True  # A list of one waypoint holds the glider at it.
    simulator, arrival = trip.simulator, plan.fixes[-1]
    lap = [Mark(mark.place, Role.STOP) for mark in plan.marks[1:]]
    simulator.allow(_WORK)
    deadline = arrival.time + 2 * deadline_for(plan.duration)
    flown = simulator.fly([plan.marks[-1], *lap], [Fix(*arrival[:3])], deadline)
    if flown is None or trip.chart.error is NO_ERROR:
        return flown is not None
    flights = ensemble_of(trip, _DRAWS, _SEED).fly(lap[:1], arrival, deadline)
    return len(flights.times) == _DRAWS and flights.share(HAZARD) + flights.share(OFF_GRID) <= TOLERATED


def strongest_at_goal(trip: Trip, plan: Plan) -> float:
    """The fastest current there, in m/s, in the two days after arrival."""
    times = plan.duration + np.linspace(0, _HOLD_HOURS * 3600, _HOLD_HOURS + 1)
    return max(hypot(*current(trip.chart.sea, *plan.marks[-1].place, time)) for time in times.tolist())


def escape_place(trip: Trip) -> Place | None:
    """The escape target in the grid's longitudes, checked as a stop is."""
    if (escape := trip.options.escape) is None:
        return None
    name = f"The escape target ({escape.lat:g}, {escape.lon:g})"
    places, is_outside = in_grid_longitudes(np.array([escape.place]), trip.chart.sea.bounds)
    if is_outside[0]:
        raise InvalidInput("off_grid", f"{name} is off the grid, so the way to it cannot be checked.")
    lat, lon = places[0].tolist()
    trip.chart.check(name, (lat, lon))
    return lat, lon


def legs_with_an_escape(trip: Trip, plan: Plan, track: Float64Array, escape: Place) -> frozenset[int]:
    """The marks, by index, from all along the way to which the glider can fly straight to `escape`."""
    simulator, target = trip.simulator, Mark(escape, Role.STOP)
    simulator.allow(_WORK)

    def can_escape(lat: float, lon: float, time: float) -> bool:
        deadline = time + 30 * SECONDS_IN_DAY + deadline_for(plan.duration)
        return simulator.fly([Mark((lat, lon)), target], [Fix(lat, lon, time)], deadline) is not None

    safe = set()
    for index in range(1, len(plan.marks)):
        rows = track[plan.fixes[index - 1].steps : plan.fixes[index].steps + 1, :3].tolist()
        is_in_view = all(simulator.is_clear((lat, lon), target) for lat, lon, _ in rows)
        flown_from = rows[:: -max(1, len(rows) // _STARTS_IN_LEG)]
        if plan.marks[index].role is not Role.WAY_OUT and is_in_view and all(can_escape(*row) for row in flown_from):
            safe.add(index)
    return frozenset(safe)
