"""The simulated site that `serve --demo` adds."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from oceanahead.demo.ocean import simulated_currents, simulated_profiles
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY

NAME = "simulated-sea"

# Where each push ends. Every push runs every model while the first visitor waits, so there are few.
_DAYS = (0, 14, 17, 20, 23, 26)
_CASTS = (0, 40, 42, 44, 46, 48)


def pushes() -> Iterator[Field | Profiles]:
    """What a job would have pushed until yesterday, in order. Each push scores the forecasts of those before."""
    yesterday = np.datetime64("today", "s") - DAY
    time = yesterday - DAY * np.arange(_DAYS[-1])[::-1]
    days = simulated_currents(time, 26, 52, np.array([0, 200, 1000.0]), spacing=1 / 12)
    yield from (days.frames(slice(*ends)) for ends in pairwise(_DAYS))

    depth = np.concatenate([np.arange(0, 200, 10), np.arange(200, 500, 50), np.arange(500, 2001, 100)], dtype=float)
    casts = simulated_profiles(yesterday - 10 * DAY * np.arange(_CASTS[-1])[::-1], depth)
    yield from (casts.rows(slice(*ends)) for ends in pairwise(_CASTS))
