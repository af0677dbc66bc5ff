"""Waypoints for currents that are too strong for any list picked from the search's path.

Such currents carry the glider far off the line to its waypoint, so the waypoints that work need not lie on any quick
path. They are found here by flying legs between the points of a lattice, one more leg in each round.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from oceanahead.motion.compiled import compiled, toward
from oceanahead.motion.draws import NO_ERROR, Draw
from oceanahead.motion.glider import ARRIVED, NO_TRACK, Glider, fly_leg
from oceanahead.motion.hazards import OPEN
from oceanahead.motion.sea import Sea
from oceanahead.ocean import geodesy
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.types import Float64Array, Mask
from oceanahead.routing.flight import Fix, Mark, Plan, Role
from oceanahead.routing.trip import Trip

_NEAREST_RING, _FURTHEST_RING = 0.2, 8.0
"""In lengths of the stage."""
_SLOWEST = 2.5
"""A leg is given up after this many times what it takes in still water."""
_WORTH_A_LEG = 0.9
"""A point is gone on from again only if it is reached in this share of the time."""


def through_lattice(trip: Trip, bearings: int, more_points: Sequence[Place], deadline: float) -> Plan | None:
    """The best plan found that costs under `deadline`. The lattice has `bearings` points on each of its rings."""
    stages = [_Stage(trip, last, stop, bearings, more_points, deadline) for last, stop in pairwise(trip.stops)]
    plans = [Plan(trip.stops[:1], (Fix(*trip.stops[0].place, 0.0),), 0.0)]
    best = None
    for _ in range(1, trip.options.max_waypoints):
        reached = {}
        for plan in sorted(plans, key=lambda plan: plan.duration):
            stage = sum(mark.fixed for mark in plan.marks) - 1
            has_spare_mark = len(plan.marks) + len(stages) - stage < trip.options.max_waypoints
            for longer in stages[stage].with_one_more_leg(plan, has_spare_mark):
                reached[stage, longer.marks[-1]] = longer
        best = reached.pop((len(stages) - 1, trip.stops[-1]), best)
        plans = list(reached.values())
    return best


class _Stage:
    """The lattice between two stops, and how soon each of its points has been reached."""

    def __init__(
        self, trip: Trip, last: Mark, stop: Mark, bearings: int, more_points: Sequence[Place], deadline: float
    ) -> None:
        self._simulator, self._stop = trip.simulator, stop
        glider = trip.simulator.glider
        self._rough_glider = glider._replace(step=max(glider.step, trip.chart.cell))
        length = geodesy.toward(*last.place, *stop.place)[0]
        points = np.array([*_rings(last.place, length, bearings), *_rings(stop.place, length, bearings), *more_points])
        south, west, north, east = trip.chart.sea.bounds
        is_on_grid = ((points >= (south, west)) & (points <= (north, east))).all(axis=1)
        self._points = points[is_on_grid & (trip.chart.hazards.at(*points.T) == OPEN) & (stop.role is not Role.WAY_OUT)]
        self._deadlines = np.full(len(self._points), deadline)
        self._least_cost = deadline

    def with_one_more_leg(self, plan: Plan, has_spare_mark: bool) -> list[Plan]:
        """Those that get to the stop, or with a spare mark to a point, sooner than any before."""
        simulator, longer = self._simulator, []
        if arrived := simulator.fly([*plan.marks, self._stop], plan.fixes, self._least_cost):
            longer.append(arrived)
            self._least_cost = arrived.cost
            self._deadlines = np.minimum(self._deadlines, arrived.duration)
        if not has_spare_mark:
            return longer
        in_time = np.empty(len(self._points), bool)
        start = plan.fixes[-1][:3]
        _try_legs(simulator.sea, self._rough_glider, NO_ERROR, NO_TRACK, start, self._points, self._deadlines, in_time)
        for index in np.flatnonzero(in_time):
            lat, lon = self._points[index].tolist()
            if flown := simulator.fly([*plan.marks, Mark((lat, lon))], plan.fixes, self._least_cost):
                longer.append(flown)
                self._deadlines[index] = _WORTH_A_LEG * flown.duration
        return longer


def _rings(centre: Place, stage: float, bearings: int) -> list[Place]:
    """Rings that are as far apart as the points on them, so that the lattice is finest beside the stop."""
    turn = 2 * np.pi / bearings
    radii = stage * np.exp(np.arange(np.log(_NEAREST_RING), np.log(_FURTHEST_RING), turn))
    return [
        geodesy.travel(*centre, np.sin(bearing), np.cos(bearing), radius)
        for ring, radius in enumerate(radii)
        for bearing in turn * (np.arange(bearings) + ring / 2)
    ]


@compiled
def _try_legs(
    sea: Sea,
    glider: Glider,
    no_error: Draw,
    no_track: Float64Array,
    start: tuple[float, float, float],
    points: Float64Array,
    deadlines: Float64Array,
    in_time: Mask,
) -> None:
    """Set `in_time` for each point that one leg from `start` reaches by its deadline."""
    for index in range(len(points)):
        lat, lon = points[index, 0], points[index, 1]
        in_still_water = toward(start[0], start[1], lat, lon)[0] / glider.speed
        deadline = min(deadlines[index], start[2] + _SLOWEST * in_still_water)
        outcome = fly_leg(sea, glider, no_error, start, (lat, lon, glider.radius), deadline, no_track)[5]
        in_time[index] = outcome == ARRIVED
