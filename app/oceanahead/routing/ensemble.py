"""Plans flown through seeded draws of the error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot, inf
from typing import NamedTuple

import numpy as np

from oceanahead.motion.compiled import compiled
from oceanahead.motion.draws import Draw, drawn_current, drawn_from
from oceanahead.motion.glider import ARRIVED, HAZARD, LATE, NO_TRACK, Glider, fly_leg
from oceanahead.motion.sea import Sea
from oceanahead.ocean.types import Float64Array, Indices
from oceanahead.routing.flight import LONGEST_MISSION, Fix, FlightSimulator, Mark, Plan

_HOUR = 3600.0
_HAZARD_WEIGHT = 2.0
"""Meeting a hazard counts as this many times worse than being late."""


class Flights(NamedTuple):
    """When each draw ends, and how: `ARRIVED`, `LATE`, `HAZARD` or `OFF_GRID`."""

    times: Float64Array
    outcomes: Indices

    @property
    def arrivals(self) -> Float64Array:
        """Infinite where the glider does not arrive."""
        return np.where(self.outcomes == ARRIVED, self.times, inf)

    def share(self, outcome: int, by: float = inf) -> float:
        return float(np.mean((self.outcomes == outcome) & (self.times <= by)))


@dataclass(frozen=True)
class Ensemble:
    simulator: FlightSimulator
    error: Draw
    origins: Float64Array
    step: float
    """Metres. The draws need to be many more than they need to be exact."""

    def fly(self, marks: Sequence[Mark], start: Fix, deadline: float, wait: float = 0.0) -> Flights:
        """From `start` through `marks`, failing only by touching a hazard. Draws are left out once work runs out."""
        flights, _ = self.priced(marks, start, deadline, wait, inf)
        return flights

    def priced(
        self, marks: Sequence[Mark], start: Fix, deadline: float, wait: float, mean_below: float
    ) -> tuple[Flights, float]:
        """Also their mean time, where one that fails takes until `deadline`. It stops on passing `mean_below`."""
        simulator, count = self.simulator, len(self.origins)
        flights = Flights(np.empty(count), np.empty(count, np.intp))
        targets = np.array([(*mark.place, simulator.glider.radius) for mark in marks])
        seas = simulator.sea_toward(marks[0]), simulator.sea
        glider, limits = simulator.glider._replace(berth=0.0, step=self.step), (wait, deadline, mean_below * count)
        flown, total = _fly_draws(
            seas, glider, self.error, self.origins, start[:3], targets, limits, NO_TRACK, *flights
        )
        return Flights(flights.times[:flown], flights.outcomes[:flown]), total / count if flown == count else inf


@dataclass(frozen=True)
class WarySimulator(FlightSimulator):
    """Prices a plan at its mean time over the draws."""

    ensemble: Ensemble
    deadline: float
    slowest: float
    """The most that a plan may cost in the forecast itself."""

    def fly(self, marks: Sequence[Mark], known: Sequence[Fix], below: float = LONGEST_MISSION) -> Plan | None:
        plan = super().fly(marks, known, self.slowest)
        if plan is None:
            return None
        _, cost = self.ensemble.priced(marks[1:], plan.fixes[0], self.deadline, plan.wait, below)
        return replace(plan, cost=cost) if cost < below else None


@compiled
def _fly_draws(
    seas: tuple[Sea, Sea],
    glider: Glider,
    error: Draw,
    origins: Float64Array,
    start: tuple[float, float, float],
    targets: Float64Array,
    limits: tuple[float, float, float],
    no_track: Float64Array,
    times: Float64Array,
    outcomes: Indices,
) -> tuple[int, float]:
    """`seas` are for the first leg and for the rest. Returns the number of draws flown, and their total price."""
    first_sea, sea = seas
    wait, deadline, allowed = limits
    total = 0.0
    for index in range(len(origins)):
        draw = drawn_from(error, origins[index])
        lat, lon, time = start
        outcome = ARRIVED
        for hour in range(int(wait / _HOUR)):
            u, v = drawn_current(sea, draw, lat, lon, _HOUR * hour)
            if hypot(u, v) > glider.speed:  # It cannot hold at the start.
                outcome = LATE
        for leg in range(len(targets)):
            if outcome == ARRIVED:
                target = targets[leg, 0], targets[leg, 1], targets[leg, 2]
                lat, lon, time, _, _, outcome = fly_leg(
                    sea if leg else first_sea, glider, draw, (lat, lon, time), target, deadline, no_track
                )
        times[index], outcomes[index] = time, outcome
        total += time if outcome == ARRIVED else deadline * (_HAZARD_WEIGHT if outcome == HAZARD else 1.0)
        if sea.work[0] <= 0 or total > allowed:
            return index, total
    return len(origins), total
