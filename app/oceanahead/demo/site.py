"""The simulated site that `serve --demo` adds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from oceanahead.demo.ocean import simulated_currents, simulated_profiles, with_tide
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, HOUR

NAME = "simulated-sea"

DEPTHS = np.array([0, 200, 1000.0])

# Where each push ends. Every push runs every model while the first visitor waits, so there are few.
_DAYS = (0, 14, 16, 18)
_SIMULATED_NOW = np.datetime64("2027-01-02T14:00", "s")
_CASTS = (0, 40, 42, 44, 46, 48)


@cache
def observed_currents() -> Field:
    """Hour by hour, up to the hour at which they are first asked for. It is the same sea on any date."""
    hours_ago = HOUR * np.arange(24 * _DAYS[-1])[::-1]
    sea = with_tide(simulated_currents(_SIMULATED_NOW - hours_ago, 22, 40, DEPTHS, spacing=1 / 10))
    return replace(sea, time=np.datetime64("now", "h").astype("datetime64[s]") - hours_ago)


def pushes() -> Iterator[Field | Profiles]:
    """What a job would have pushed until now, in order. Each push scores the forecasts of those before."""
    yield from (observed_currents().frames(slice(24 * first, 24 * last)) for first, last in pairwise(_DAYS))

    yesterday = np.datetime64("today", "s") - DAY
    depth = np.concatenate([np.arange(0, 200, 10), np.arange(200, 500, 50), np.arange(500, 2001, 100)], dtype=float)
    casts = simulated_profiles(yesterday - 10 * DAY * np.arange(_CASTS[-1])[::-1], depth)
    yield from (casts.rows(slice(*ends)) for ends in pairwise(_CASTS))
