"""A plan flown through seeded draws of the forecast error."""

from dataclasses import replace
from functools import cache

import numpy as np

from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Coordinates, Values
from oceanahead.routing.flight import Pilot, Plan
from oceanahead.routing.sea import NOISE_SIZE, Draw

DRAWS = 200
FEWEST_DRAWS = 20
# Errors this far apart, in space or in time, correlate by about a half, and at twice that not at all.
ERROR_METRES, ERROR_SECONDS = 80_000.0, 6 * 86400.0
LATE = 3
"""A draw that takes this many times the planned duration has failed."""
_WORK = 100_000_000


@cache
def _noise() -> Values:
    return np.random.default_rng(0).standard_normal((NOISE_SIZE,) * 3 + (2,), np.float32)


def arrivals(pilot: Pilot, spread: Values, plan: Plan, seed: int, draws: int = DRAWS) -> Coordinates:
    """The arrival in each draw; infinite where the glider grounds, enters a keep-out area, or is lost.

    A very long flight gets fewer draws, so that the work stays bounded.
    """
    pilot = replace(pilot, glider=pilot.glider._replace(berth=0.0))
    north = METRES_PER_DEGREE / ERROR_METRES
    scale = 1 / ERROR_SECONDS, north, north * float(np.cos(np.radians(plan.fixes[0].lat)))
    times: list[float] = []
    used = 0
    for t, y, x in (NOISE_SIZE * np.random.default_rng(seed).random((draws, 3))).tolist():
        pilot.allow(_WORK)
        times.append(
            pilot.arrival(plan.marks, plan.fixes[0], LATE * plan.duration, Draw(spread, _noise(), (t, y, x), scale))
        )
        used += _WORK - int(pilot.sea.work[0])
        if used > _WORK and len(times) >= FEWEST_DRAWS:
            break
    return np.array(times)
