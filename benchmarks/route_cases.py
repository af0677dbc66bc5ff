"""Currents for which the least time is known in closed form. They lie on the equator, where the sea is flat."""

from collections.abc import Callable, Iterator
from math import asinh, cos, hypot, radians, sin, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import METRES_PER_DEGREE, travel
from oceanahead.ocean.times import DAY

SPEED = 0.3
FIRST_DAY = np.datetime64("2024-03-01", "s")

Flow = Callable[[Any, Any, Any], tuple[Any, Any]]
"""(days, lat, lon) to (u, v)."""


class Case(NamedTuple):
    kind: str
    field: Field
    waypoints: list[tuple[float, float]]
    least_hours: float


def field_of(
    flow: Flow, centre: tuple[float, float] = (0, 0), *, reach: float = 1.5, cells: int = 61, days: int = 10
) -> Field:
    """Daily frames of `flow`, which is given degrees from `centre`. NaN is land."""
    offsets = np.linspace(-reach, reach, cells)
    day, y, x = np.meshgrid(np.arange(days) + 0.5, offsets, offsets, indexing="ij")
    u, v = (np.broadcast_to(part, day.shape).astype(np.float32) for part in flow(day, y, x))
    u, v = u + 0 * v, v + 0 * u
    return Field.of(u=u, v=v, time=FIRST_DAY + DAY * np.arange(days), lat=centre[0] + offsets, lon=centre[1] + offsets)


def still_water() -> Iterator[Case]:
    for lat in (0.0, 60.0):
        field = field_of(lambda day, y, x: (0, 0), (lat, 0), reach=2.5)
        for bearing in map(radians, range(0, 360, 23)):
            goal = travel(lat, 0, sin(bearing), cos(bearing), 100_000)
            yield Case("Still water", field, [(lat, 0), goal], 100_000 / SPEED / 3600)


def cross_current() -> Iterator[Case]:
    """The last two are stronger than the glider, which crosses them as it is carried along."""
    for u, v in ((0, 0.1), (0, 0.2), (0, 0.28), (-0.1, 0.2), (0.4, 0.25), (1.0, 0.2)):
        hours = METRES_PER_DEGREE / (u + sqrt(SPEED**2 - v**2)) / 3600
        yield Case("Uniform cross-current", field_of(_uniform(u, v)), [(0, -0.5), (0, 0.5)], hours)


def zermelo() -> Iterator[Case]:
    """u = speed × y / height, between two places on y = 0.

    The tangent of the best heading falls evenly with time, from some `p` to `-p`.
    """
    for degrees_high in (1.0, 0.5, 0.25, 0.15):
        height = degrees_high * METRES_PER_DEGREE
        p = brentq(lambda p, h: h * (p * hypot(1, p) + asinh(p)) - METRES_PER_DEGREE, 0, 10, args=(height,))
        hours = 2 * p * height / SPEED / 3600
        yield Case("Zermelo's linear shear", field_of(_shear(degrees_high)), [(0, -0.5), (0, 0.5)], hours)


def reversing() -> Iterator[Case]:
    """(u, v) turns into its opposite on the third day. In a uniform current one heading is best throughout."""
    for u, v in ((-0.2, 0), (-0.5, 0), (0, 0.2), (0, 0.28), (0, 0.45), (-0.3, 0.3), (0.1, -0.25)):
        seconds = np.arange(0, 10 * 86400, 10.0)
        # Frames are means at noon, and linear in between.
        carried = np.cumsum(np.interp(seconds / 86400, [1.5, 2.5], [1, -1])) * 10
        within_reach = np.hypot(METRES_PER_DEGREE - u * carried, v * carried) <= SPEED * seconds
        hours = float(seconds[within_reach.argmax()]) / 3600
        yield Case("A current that reverses", field_of(_reversing(u, v)), [(0, -0.5), (0, 0.5)], hours)


def all_cases() -> list[Case]:
    return [*still_water(), *cross_current(), *zermelo(), *reversing()]


def _uniform(u: float, v: float) -> Flow:
    return lambda day, y, x: (u, v)


def _shear(degrees_high: float) -> Flow:
    return lambda day, y, x: (SPEED * y / degrees_high, 0)


def _reversing(u: float, v: float) -> Flow:
    return lambda day, y, x: (u * np.sign(2 - day), v * np.sign(2 - day))
