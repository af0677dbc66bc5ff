"""Sound speed below the deepest measurement.

Profiles are handled as the conservative temperature that standard sea water would need to have their
sound speed. That takes out the effect of pressure, so uniform deep water, warm or cold, is a constant.
A small network fitted to climatology gives the change from the cut downwards, and its spread.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import gsw
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from oceanahead.ocean.types import Coordinates, Values

WEIGHTS_FILE = "extension.safetensors"
# The climatology ends here. Deeper water is taken to be uniform, as it is in the trenches.
DEEPEST_FITTED = 4855.0
# The network reads the profile at these shares of the cut's depth.
SHARES = np.array([1, 0.85, 0.7, 0.5, 0.3, 0.1])

_SALINITY = 35.0
_TEMPERATURES = np.arange(-3.0, 37.0, 2.0)
_MID_LATITUDE = 45.0
_DOUBT_PER_M = 3e-4  # m/s: an allowance, not a fit, for water below the climatology
_SPACING = np.linspace(0, 1, 41)[1:] ** 2

Floats = NDArray[np.floating]
Weights = Mapping[str, Floats]


class Extension(NamedTuple):
    """Values on (step, depth), from just below the cut to the bottom, to be joined by straight lines."""

    depth: Coordinates
    sound_speed: Values
    sound_speed_std: Values


def extend(
    depth: Coordinates,
    sound_speed: Values,
    bottom: float,
    lat: float | None = None,
    std: Values | None = None,
    weights: Weights | None = None,
) -> Extension:
    """Continue profiles (step, depth) down to `bottom`. Their own `std` is carried into the spread."""
    cut, steps = float(depth[-1]), len(sound_speed)
    deeper = cut + (bottom - cut) * _SPACING
    deeper[-1] = bottom
    profiles = sound_speed if std is None else np.vstack([sound_speed, sound_speed + std])
    read = read_depths(depth)
    upper = temperature_of(np.array([np.interp(read, depth, row) for row in profiles]), read, lat)

    change, spread = deep_change(features(upper, cut, deeper, lat), reach(cut, deeper), weights or _bundled())
    start = speed_of(upper[:, :1], cut, lat)
    # The offset is zero but for water too fresh or too hot for the table, which it keeps continuous.
    speed = speed_of(upper[:, :1] + change, deeper, lat) + (profiles[:, -1:] - start)
    spread = np.hypot(spread[:steps], _DOUBT_PER_M * np.maximum(deeper - max(cut, DEEPEST_FITTED), 0))
    if std is not None:
        spread = np.hypot(spread, speed[steps:] - speed[:steps])
    return Extension(deeper, speed[:steps].astype(np.float32), spread.astype(np.float32))


def read_depths(depth: Coordinates) -> Coordinates:
    """Where the network reads a profile that has these levels."""
    return np.asarray(np.maximum(depth[-1] * SHARES, depth[0]))


def speed_of(temperature: Floats, depth: Floats | float, lat: float | None) -> Floats:
    """The sound speed of standard sea water."""
    pressure = gsw.p_from_z(-np.asarray(depth), _MID_LATITUDE if lat is None else lat)
    return np.asarray(gsw.sound_speed(_SALINITY, temperature, pressure))


def temperature_of(sound_speed: Floats, depth: Coordinates, lat: float | None) -> Floats:
    """The inverse of `speed_of`, for (profile, depth)."""
    table = speed_of(_TEMPERATURES, depth[:, None], lat)
    return np.array([np.interp(*pair, _TEMPERATURES) for pair in zip(sound_speed.T, table, strict=True)]).T


def features(upper: Floats, cut: float, deeper: Coordinates, lat: float | None) -> Floats:
    """The network's inputs (profile, deeper, feature), from temperatures at `read_depths`."""
    top, target = np.log1p(min(cut, DEEPEST_FITTED) / 100), np.log1p(np.minimum(deeper, DEEPEST_FITTED) / 100)
    place = [0.0, 0.0, 1.0] if lat is None else [lat / 45, abs(lat) / 45 - 1, 0.0]
    result = np.empty((len(upper), len(deeper), len(SHARES) + 6), np.float32)
    result[..., 0] = upper[:, :1] / 8 - 1
    result[..., 1 : len(SHARES)] = np.arcsinh(3 * np.diff(upper))[:, None] / 2
    result[..., -6:-2] = [*place, top - 2]
    result[..., -2], result[..., -1] = target - 3, target - top
    return result


def reach(cut: float, deeper: Coordinates) -> Floats:
    """A factor that rises from zero at the cut, so that the extension joins the profile."""
    ratio = (np.minimum(deeper, DEEPEST_FITTED) + 100) / (min(cut, DEEPEST_FITTED) + 100)
    return np.asarray(np.tanh(np.log(ratio)))


def deep_change(inputs: Floats, reached: Floats, weights: Weights) -> tuple[Floats, Floats]:
    """The change of temperature from the cut, and the standard deviation of sound speed."""
    hidden = np.tanh(inputs @ weights["0.weight"].T + weights["0.bias"])
    hidden = np.tanh(hidden @ weights["2.weight"].T + weights["2.bias"])
    out = hidden @ weights["4.weight"].T + weights["4.bias"]
    return reached * np.sinh(out[..., 0]), np.sqrt(reached) * np.exp(out[..., 1])


@cache
def _bundled() -> Weights:
    return load((files("oceanahead_models") / WEIGHTS_FILE).read_bytes())
