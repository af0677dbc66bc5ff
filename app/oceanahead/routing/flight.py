"""Lists of waypoints, and what happens when they are flown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf
from typing import NamedTuple, Self

import numpy as np

from oceanahead.motion.draws import NO_ERROR
from oceanahead.motion.glider import ARRIVED, NO_TRACK, Glider, fly_leg
from oceanahead.motion.sea import Sea, leg_is_clear
from oceanahead.ocean.geodesy import Place, toward, travel
from oceanahead.ocean.times import SECONDS_IN_DAY
from oceanahead.ocean.types import Float64Array

LONGEST_MISSION = 365.0 * SECONDS_IN_DAY
# A leg that the glider cannot hold is a risk, so each metre of being set off it costs as much as two flown.
_SLIP_PENALTY = 2.0
_RADII_IN_LEG = 3
_WORK_OF_A_CALL = 1000


class Fix(NamedTuple):
    """Where and when a leg ends, with the metres set sideways and the steps taken since departure."""

    lat: float
    lon: float
    time: float
    slipped: float = 0.0
    steps: int = 0
    cramped: float = 0.0
    """Metres by which legs fall short of a length that a real glider can make use of."""


class Role(Enum):
    STEERING = auto()
    """The planner may move it, or leave it out."""
    STOP = auto()
    """The pilot's own."""
    WAY_OUT = auto()
    """It leads out of the hazard that the glider starts in."""
    GOAL = auto()
    """While planning, it is flown to its middle: a plan that only grazed its radius would easily miss it."""


class Mark(NamedTuple):
    """A waypoint."""

    place: Place
    role: Role = Role.STEERING
    name: str | None = None

    @property
    def fixed(self) -> bool:
        return self.role is not Role.STEERING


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
class FlightSimulator:
    sea: Sea
    glider: Glider
    way_out: Sea
    """The same sea without the walls of any hazard that the glider starts in."""

    @property
    def spent(self) -> bool:
        return bool(self.sea.work[0] <= 0)

    def allow(self, work: int) -> None:
        self.sea.work[0] = work

    def with_glider(self, **changes: float) -> Self:
        return replace(self, glider=self.glider._replace(**changes))

    def cost(self, fix: Fix) -> float:
        return fix.time + (_SLIP_PENALTY * fix.slipped + fix.cramped) / self.glider.speed

    def target(self, mark: Mark) -> tuple[float, float, float]:
        """As `fly_leg` takes it."""
        return *mark.place, 0.0 if mark.role is Role.GOAL else self.glider.radius

    def sea_toward(self, mark: Mark) -> Sea:
        return self.way_out if mark.role is Role.WAY_OUT else self.sea

    def attempt(self, fix: Fix, to: Mark, deadline: float, track: Float64Array = NO_TRACK) -> tuple[Fix, int]:
        """Where one leg on from `fix` ends, and how."""
        self.sea.work[0] -= _WORK_OF_A_CALL
        lat, lon, time, slipped, steps, outcome = fly_leg(
            self.sea_toward(to), self.glider, NO_ERROR, fix[:3], self.target(to), deadline, track
        )
        cramped = max(0.0, _RADII_IN_LEG * self.glider.radius - toward(fix.lat, fix.lon, *to.place)[0])
        return Fix(lat, lon, time, fix.slipped + slipped, fix.steps + steps, fix.cramped + cramped), outcome

    def leg(self, fix: Fix, to: Mark, deadline: float) -> Fix:
        """One leg on from `fix`. Its time is infinite if the glider does not get there by `deadline`."""
        end, outcome = self.attempt(fix, to, deadline)
        return end if outcome == ARRIVED else end._replace(time=inf)

    def is_clear(self, start: Place, end: Mark) -> bool:
        return leg_is_clear(self.sea_toward(end), *start, *end.place, self.glider.berth)

    def beyond(self, start: Place, turn: Place) -> Place:
        """The waypoint that makes a glider from `start` turn at `turn`."""
        length, east, north = toward(*start, *turn)
        return travel(*start, east, north, length + self.glider.radius)

    def fly(self, marks: Sequence[Mark], known: Sequence[Fix], below: float = LONGEST_MISSION) -> Plan | None:
        """`marks` as a plan, given the fixes of the first few; None unless it is safe and costs `below`.

        Both the flight, with its early turns, and the lines between the marks must keep clear.
        """
        fixes = list(known)
        for mark in marks[len(known) :]:
            fix = self.leg(fixes[-1], mark, below)
            if not self.cost(fix) < below:
                return None
            fixes.append(fix)
        if not all(self.is_clear(marks[k - 1].place, marks[k]) for k in range(len(known), len(marks))):
            return None
        return Plan(tuple(marks), tuple(fixes), self.cost(fixes[-1]))

    def as_filed(self, plan: Plan) -> Plan:
        """As a glider flies the file: it counts the goal as reached inside its radius, like any waypoint."""
        self.allow(np.iinfo(np.int64).max)  # It has been flown before.
        goal = plan.marks[-1]
        if goal.role is Role.GOAL:
            goal = goal._replace(role=Role.STOP)
        arrival, _ = self.with_glider(berth=0.0).attempt(plan.fixes[-2], goal, LONGEST_MISSION)
        return Plan((*plan.marks[:-1], goal), (*plan.fixes[:-1], arrival), plan.cost)

    def track(self, plan: Plan) -> Float64Array:
        """Rows of (lat, lon, time, heading) at each step of the flight, and at its end."""
        self.allow(np.iinfo(np.int64).max)
        rows = np.zeros((max(1, plan.fixes[-1].steps) + 1, 4))
        rows[0, :3] = plan.fixes[0][:3]
        touching = self.with_glider(berth=0.0)
        for fix, mark in zip(plan.fixes, plan.marks[1:], strict=False):
            touching.attempt(fix, mark, LONGEST_MISSION, track=rows[fix.steps :])
        rows[-1] = (*plan.fixes[-1][:3], rows[-2, 3])
        return rows
