"""Waypoints for a goal at the edge of what the currents allow.

There, no list picked from the search's path may arrive, though one close by does. So a list is moved until its
flight no longer misses any waypoint.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import cos, inf, radians

import numpy as np

from oceanahead.motion.glider import ARRIVED
from oceanahead.ocean.geodesy import METRES_PER_DEGREE, toward
from oceanahead.routing.flight import Fix, FlightSimulator, Mark, Plan
from oceanahead.routing.waypoints import refine

_MOST_STEPS = 2000
_SLOWEST = 1.5
_WORK_OF_A_MISS = 5000


@dataclass(frozen=True)
class _MissSimulator(FlightSimulator):
    """Prices a plan at the metres by which it misses its waypoints. After a miss, it goes on from the nearest point."""

    longest_leg: float
    """Seconds."""

    def fly(self, marks: Sequence[Mark], known: Sequence[Fix], below: float = inf) -> Plan | None:
        fix, missed, track = known[0], 0.0, np.empty((_MOST_STEPS, 4))
        for last, mark in pairwise(marks):
            if missed >= below:
                return None
            if not self.is_clear(last.place, mark):
                missed += toward(*last.place, *mark.place)[0]
            end, outcome = self.attempt(Fix(*fix[:3]), mark, fix.time + self.longest_leg, track)
            if outcome == ARRIVED:
                fix = end
                continue
            self.sea.work[0] -= _WORK_OF_A_MISS
            flown = np.vstack([track[: end.steps, :3], end[:3]])
            north, east = (flown[:, :2] - mark.place).T
            metres = METRES_PER_DEGREE * np.hypot(north, east * cos(radians(end.lat)))
            fix, missed = Fix(*flown[metres.argmin()].tolist()), missed + float(metres.min())
        return Plan(tuple(marks), (known[0],), missed) if missed < below else None


def repair(simulator: FlightSimulator, path: Sequence[Mark], times: Sequence[float], most: int) -> Plan | None:
    """A plan of at most `most` marks that starts out like `path`; None if none is found before the work runs out."""
    lenient = _MissSimulator(simulator.sea, simulator.glider, simulator.way_out, _SLOWEST * (times[-1] - times[0]))
    start = [Fix(*path[0].place, times[0])]
    spare = min(most, len(path)) - sum(mark.fixed for mark in path)
    seeds = [plan for count in range(spare + 1) if (plan := lenient.fly(_thinned(path, count), start))]
    for seed in sorted(seeds, key=lambda plan: plan.cost):
        if flown := simulator.fly(refine(lenient, seed, most).marks, start):
            return flown
    return None


def _thinned(path: Sequence[Mark], count: int) -> list[Mark]:
    """The pilot's own marks, and `count` of the others, evenly spaced."""
    steering = [index for index, mark in enumerate(path) if not mark.fixed]
    kept = {steering[(2 * turn + 1) * len(steering) // (2 * count)] for turn in range(count)}
    return [mark for index, mark in enumerate(path) if mark.fixed or index in kept]
