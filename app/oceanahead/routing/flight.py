"""Lists of waypoints, and what happens when they are flown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oceanahead.ocean.geodesy import toward
from oceanahead.ocean.types import Float64Array
from oceanahead.routing.glider import NO_ERROR, NO_TRACK, Glider, fly_leg
from oceanahead.routing.sea import Sea, leg_is_clear

LONGEST_MISSION = 365 * 86400.0
# A leg that the glider cannot hold is a risk, so each metre of being set off it costs as much as two flown.
_SLIP_PENALTY = 2.0
_RADII_IN_LEG = 3

Place = tuple[float, float]


class Fix(NamedTuple):
    """Where and when a leg ends, with the metres set sideways and the steps taken since departure."""

    lat: float
    lon: float
    time: float
    slipped: float = 0.0
    steps: int = 0
    cramped: float = 0.0
    """Metres by which legs fall short of a length that a real glider can make use of."""


class Mark(NamedTuple):
    """A waypoint. A `fixed` one is the pilot's own."""

    place: Place
    fixed: bool = False


@dataclass(frozen=True)
class Plan:
    """Marks from the start to the goal, and a fix for each. The first fix is late if the glider waits."""

    marks: tuple[Mark, ...]
    fixes: tuple[Fix, ...]
    cost: float

    @property
    def wait(self) -> float:
        return self.fixes[0].time

    @property
    def duration(self) -> float:
        return self.fixes[-1].time


@dataclass(frozen=True)
class Pilot:
    sea: Sea
    glider: Glider

    @property
    def spent(self) -> bool:
        return bool(self.sea.work[0] <= 0)

    def allow(self, work: int) -> None:
        self.sea.work[0] = work

    def cost(self, fix: Fix) -> float:
        return fix.time + (_SLIP_PENALTY * fix.slipped + fix.cramped) / self.glider.speed

    def leg(self, fix: Fix, to: Place, deadline: float, track: Float64Array = NO_TRACK) -> Fix:
        """One leg on from `fix`. Its time is infinite if the glider does not get there by `deadline`."""
        self.sea.work[0] -= 1000  # The call itself.
        lat, lon, time, slipped, steps = fly_leg(self.sea, self.glider, NO_ERROR, fix[:3], to, deadline, track)
        cramped = max(0.0, _RADII_IN_LEG * self.glider.radius - toward(fix.lat, fix.lon, *to)[0])
        return Fix(lat, lon, time, fix.slipped + slipped, fix.steps + steps, fix.cramped + cramped)

    def is_clear(self, start: Place, end: Place) -> bool:
        return leg_is_clear(self.sea, *start, *end, self.glider.berth)

    def fly(self, marks: Sequence[Mark], known: Sequence[Fix], below: float = LONGEST_MISSION) -> Plan | None:
        """`marks` as a plan, given the fixes of the first few; None unless it is safe and costs `below`."""
        fixes = list(known)
        for mark in marks[len(known) :]:
            fix = self.leg(fixes[-1], mark.place, below)
            if not self.cost(fix) < below:
                return None
            fixes.append(fix)
        if not all(self.is_clear(marks[k - 1].place, marks[k].place) for k in range(len(known), len(marks))):
            return None
        return Plan(tuple(marks), tuple(fixes), self.cost(fixes[-1]))

    def track(self, plan: Plan) -> Float64Array:
        """Rows of (lat, lon, time, heading) at each step of the flight, and at its end."""
        self.allow(np.iinfo(np.int64).max)  # It has been flown before.
        rows = np.empty((plan.fixes[-1].steps + 1, 4))
        for fix, mark in zip(plan.fixes, plan.marks[1:], strict=False):
            self.leg(fix, mark.place, LONGEST_MISSION, track=rows[fix.steps :])
        rows[-1] = (*plan.fixes[-1][:3], rows[-2, 3])
        return rows
