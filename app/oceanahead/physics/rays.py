"""Rays through level water whose sound speed is linear between depths. Each layer is solved exactly."""

import numpy as np
from numpy.typing import ArrayLike

from oceanahead.ocean.types import Float64Array, Values


def travel_time(depth: Float64Array, speed: Values | Float64Array, slowness: ArrayLike = 0.0) -> Float64Array:
    """Seconds from the first depth to the last, for profiles along the last axis. NaN if the ray turns back.

    `slowness` is Snell's constant: the sine of the angle from the vertical, over the speed.
    """
    exact = np.asarray(speed, np.float64)
    cosine = _cosine(exact, slowness)
    # The time in a layer is thickness / change of speed × the change of this.
    turned = np.diff(np.log(exact / (1 + cosine)))
    change = np.diff(exact)
    is_uniform = abs(change) < 1e-6
    per_metre = np.where(is_uniform, 1 / (exact * cosine)[..., 1:], turned / np.where(is_uniform, 1, change))
    return np.asarray(per_metre @ np.diff(depth))


def harmonic_mean(depth: Float64Array, speed: Values) -> Float64Array:
    """The one speed that takes a vertical ping to the last depth in the same time."""
    if len(depth) == 1:
        return np.asarray(speed[..., 0], float)
    return np.asarray((depth[-1] - depth[0]) / travel_time(depth, speed))


def sounding_error(depth: Float64Array, true: Values, loaded: Values, degrees: float) -> Float64Array:
    """The share of the depth by which a beam's sounding is too deep, when a sonar traces it through `loaded`.

    The sonar is at the surface, and steers by its own sensor, which reads the `true` speed there.
    The error is infinite if either profile bends the beam back before the seabed.
    """
    slowness = np.sin(np.radians(degrees)) / true[..., :1].astype(float)
    late = travel_time(depth, true, slowness) - travel_time(depth, loaded, slowness)
    sinking = (loaded[..., -1:] * _cosine(loaded[..., -1:], slowness))[..., 0]
    return np.where(np.isnan(late), np.inf, late * sinking / depth[-1])


def _cosine(speed: Values | Float64Array, slowness: ArrayLike) -> Float64Array:
    squared = 1 - np.multiply(slowness, speed) ** 2
    return np.asarray(np.sqrt(np.where(squared > 0, squared, np.nan)))
