"""Seeded draws of how the real sea differs from a field."""

from functools import cache
from math import cos, floor, radians, sqrt
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from oceanahead.motion.axis import nearest
from oceanahead.motion.compiled import inner
from oceanahead.motion.sea import Sea, current, sample
from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.times import SECONDS_IN_DAY
from oceanahead.ocean.types import Float64Array, Values

# The noise's lattice. Errors correlate by a half at 0.7 steps, as the default model's do on average.
ERROR_METRES, ERROR_SECONDS = 70_000.0, 5.5 * SECONDS_IN_DAY
_NOISE_SIZE = 32
# Against drifters in the Agulhas, a gridded product is off by half the current's RMS: 0.23 m/s in each component.
_SHARE_OF_STRENGTH = 0.5
_LEAST_SEA_ERROR, _MOST_SEA_ERROR = 0.05, 0.23


class Draw(NamedTuple):
    """One possible error: white noise on a repeating lattice, interpolated, times the local standard deviation."""

    spread: Values
    """The field's own `u_std` and `v_std`, laid out as `Sea.flow`; empty if it has none."""
    sea_error: Values
    """(y, x): the standard deviation of the real sea about the field; empty for no error of either kind."""
    noise: Values
    origin: tuple[float, float, float]
    scale: tuple[float, float, float]
    """Lattice steps in a second, a degree of latitude and a degree of longitude."""


_EMPTY = np.empty((0, 0, 0, 2), np.float32)
NO_ERROR = Draw(_EMPTY, np.empty((0, 0), np.float32), _EMPTY, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))


def error_of(spread: Values | None, sea_error: Values, lat: float) -> Draw:
    """What all the draws near `lat` share. `drawn_from` makes one of them."""
    if spread is None and not sea_error.any():
        return NO_ERROR
    north = METRES_PER_DEGREE / ERROR_METRES
    scale = 1 / ERROR_SECONDS, north, north * cos(radians(lat))
    return Draw(_EMPTY if spread is None else spread, sea_error, _noise(), (0.0, 0.0, 0.0), scale)


def origins(count: int, seed: int) -> Float64Array:
    """For each of `count` draws, where it starts in the noise."""
    return _NOISE_SIZE * np.random.default_rng(seed).random((count, 3))


def usual_sea_error(sea: Sea, cell: float) -> Values:
    """(y, x), from the RMS of the daily mean current nearby. A tide's error reverses, so it is left out."""
    days = (sea.time.nodes - sea.time.nodes[0]) // SECONDS_IN_DAY
    whole_days = np.split(sea.flow, np.flatnonzero(np.diff(days)) + 1)
    if len(whole_days) > 1 and len(whole_days[-1]) < len(whole_days[-2]):
        whole_days.pop()
    squares = np.zeros(sea.flow.shape[1:], np.float32)
    for frames in whole_days:
        squares += np.square(frames[0] if len(frames) == 1 else frames.mean(axis=0))
    squared_speed = (squares[..., 0] + squares[..., 1]) / len(whole_days)
    width = 1 + 2 * round(ERROR_METRES / 2 / cell)
    nearby, water = (ndimage.uniform_filter(values, width) for values in (squared_speed * sea.wet, sea.wet))
    strength = np.sqrt(np.maximum(nearby, 0) / np.maximum(water, 1e-6))
    return np.clip(_SHARE_OF_STRENGTH * strength, _LEAST_SEA_ERROR, _MOST_SEA_ERROR).astype(np.float32)


@cache
def _noise() -> Values:
    return np.random.default_rng(0).standard_normal((_NOISE_SIZE,) * 3 + (2,), np.float32)


@inner
def drawn_from(error: Draw, origin: Float64Array) -> Draw:
    """The draw that starts at one row of `origins`."""
    return Draw(error.spread, error.sea_error, error.noise, (origin[0], origin[1], origin[2]), error.scale)


@inner
def drawn_current(sea: Sea, draw: Draw, lat: float, lon: float, time: float) -> tuple[float, float]:
    """The current with one draw of its error added."""
    east, north = current(sea, lat, lon, time)
    if not len(draw.sea_error):
        return east, north
    t = draw.origin[0] + time * draw.scale[0]
    y = draw.origin[1] + lat * draw.scale[1]
    x = draw.origin[2] + lon * draw.scale[2]
    u = v = variance = 0.0
    for corner in range(8):
        k, j, i = floor(t) + (corner >> 2), floor(y) + (corner >> 1 & 1), floor(x) + (corner & 1)
        weight = (1 - abs(t - k)) * (1 - abs(y - j)) * (1 - abs(x - i))
        u += weight * draw.noise[k % _NOISE_SIZE, j % _NOISE_SIZE, i % _NOISE_SIZE, 0]
        v += weight * draw.noise[k % _NOISE_SIZE, j % _NOISE_SIZE, i % _NOISE_SIZE, 1]
        variance += weight * weight
    u_std, v_std = sample(sea, draw.spread, lat, lon, time) if len(draw.spread) else (0.0, 0.0)
    unresolved = draw.sea_error[nearest(sea.lat, lat), nearest(sea.lon, lon)] ** 2
    east += u * sqrt((u_std**2 + unresolved) / variance)
    north += v * sqrt((v_std**2 + unresolved) / variance)
    return east, north
