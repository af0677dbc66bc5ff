"""The simulated site that `serve --demo` adds."""

from collections.abc import Iterator

import numpy as np

from oceanahead.demo.ocean import simulated_currents, simulated_profiles
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY

NAME = "simulated-sea"


def pushes() -> Iterator[CurrentField | Profiles]:
    """What a daily job would have pushed until yesterday, in order. Each push issues forecasts to score."""
    yesterday = np.datetime64("today", "s") - DAY
    days = simulated_currents(yesterday - DAY * np.arange(21)[::-1], 24, 32, np.array([0, 200, 1000.0]))
    depth = np.array([0, 20, 50, 100, 150, 200, 300, 500, 750, 1000, 1500, 2000.0])
    casts = simulated_profiles(yesterday - 10 * DAY * np.arange(48)[::-1], depth)
    yield days.frames(slice(10))
    yield from (days.frames(slice(row, row + 1)) for row in range(10, len(days.u)))
    yield casts.rows(slice(40))
    yield from (casts.rows(slice(row, row + 1)) for row in range(40, len(casts.time)))
