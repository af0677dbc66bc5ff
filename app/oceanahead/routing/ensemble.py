"""Plans flown through seeded draws of the forecast error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import cos, hypot, inf, radians
from typing import Self

import numpy as np

from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array, Values
from oceanahead.routing.compiled import compiled
from oceanahead.routing.flight import LONGEST_MISSION, Fix, Mark, Pilot, Plan
from oceanahead.routing.glider import NO_TRACK, Glider, fly_leg
from oceanahead.routing.sea import NOISE_SIZE, Draw, Sea, drawn_current

# The noise's lattice. Errors correlate by a half at 0.7 steps, as the default model's do on average.
ERROR_METRES, ERROR_SECONDS = 70_000.0, 5.5 * 86400.0
LATE = 3
"""A flight that takes this many times the planned duration has failed."""


@dataclass(frozen=True)
class Ensemble:
    pilot: Pilot
    error: Draw
    origins: Float64Array
    """For each draw, where it starts in the noise."""

    @classmethod
    def of(cls, pilot: Pilot, spread: Values, lat: float, draws: int, seed: int) -> Self:
        north = METRES_PER_DEGREE / ERROR_METRES
        east = north * cos(radians(lat))
        return cls(
            replace(pilot, glider=pilot.glider._replace(berth=0.0)),
            Draw(spread, _noise(), (0.0, 0.0, 0.0), (1 / ERROR_SECONDS, north, east)),
            NOISE_SIZE * np.random.default_rng(seed).random((draws, 3)),
        )

    def arrivals(self, marks: Sequence[Mark], wait: float, deadline: float, mean_below: float = inf) -> Float64Array:
        """The arrival in each draw; infinite where the glider is blocked or late.

        Draws are left out once the work runs out, or the mean (with failures at `deadline`) passes `mean_below`.
        """
        times = np.empty(len(self.origins))
        places = np.array([mark.place for mark in marks])
        sea, glider = self.pilot.sea, self.pilot.glider
        limits = wait, deadline, mean_below * len(times)
        return times[: _fly_draws(sea, glider, self.error, self.origins, places, limits, NO_TRACK, times)]


@dataclass(frozen=True)
class WaryPilot(Pilot):
    """Prices a plan at its mean time over the draws, where one that fails takes until `deadline`."""

    ensemble: Ensemble
    deadline: float
    slowest: float
    """The most that a plan may cost in the forecast itself."""

    def fly(self, marks: Sequence[Mark], known: Sequence[Fix], below: float = LONGEST_MISSION) -> Plan | None:
        plan = super().fly(marks, known, self.slowest)
        if plan is None:
            return None
        times = self.ensemble.arrivals(marks, plan.wait, self.deadline, below)
        cost = float(np.minimum(times, self.deadline).sum()) / len(self.ensemble.origins)
        return replace(plan, cost=cost) if len(times) == len(self.ensemble.origins) and cost < below else None


@cache
def _noise() -> Values:
    return np.random.default_rng(0).standard_normal((NOISE_SIZE,) * 3 + (2,), np.float32)


@compiled
def _fly_draws(
    sea: Sea,
    glider: Glider,
    error: Draw,
    origins: Float64Array,
    places: Float64Array,
    limits: tuple[float, float, float],
    no_track: Float64Array,
    times: Float64Array,
) -> int:
    wait, deadline, allowed = limits
    for index in range(len(origins)):
        origin = origins[index, 0], origins[index, 1], origins[index, 2]
        draw = Draw(error.spread, error.noise, origin, error.scale)
        lat, lon, time = places[0, 0], places[0, 1], wait
        for hour in range(int(wait / 3600)):
            u, v = drawn_current(sea, draw, lat, lon, 3600.0 * hour)
            if hypot(u, v) > glider.speed:  # It cannot hold at the start.
                time = inf
        for leg in range(1, len(places)):
            target = places[leg, 0], places[leg, 1]
            lat, lon, time, _, _ = fly_leg(sea, glider, draw, (lat, lon, time), target, deadline, no_track)
        times[index] = time if time <= deadline else inf
        allowed -= min(time, deadline)
        if sea.work[0] <= 0 or allowed < 0:
            return index
    return len(origins)
