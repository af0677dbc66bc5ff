"""Sound speed below the deepest measurement, for profiles with no position to look up in the atlas.

Profiles are handled as the conservative temperature that standard sea water would need to have their
sound speed. That takes out the effect of pressure, so uniform deep water, warm or cold, is a constant.
The change from the cut downwards is a linear regression on the water above, fitted to the open ocean.
A small network judges how much of it applies (none, in the uniform water of an enclosed sea), and the spread.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from math import cos, radians, sin
from types import ModuleType
from typing import Any, NamedTuple

import gsw
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from oceanahead.ocean.types import Float64Array, Values
from oceanahead.physics.seawater import MID_LATITUDE

WEIGHTS_FILE = "extension.safetensors"
OPEN_OCEAN = "open_ocean"
# The climatology ends here. Deeper water is taken to be uniform, as it is in the trenches.
DEEPEST_FITTED = 4855.0
# The network reads the profile at these shares of the cut's depth.
SHARES = np.array([1, 0.85, 0.7, 0.5, 0.3, 0.1])
# The features are the reach; the depths of cut and target, their ratio and whether the site is unknown;
# its open ocean; the temperature at the cut and its differences upwards; the site on the globe; a constant.
FEATURES = len(SHARES) + 10
REACH, DEPTHS, SHAPE, PREDICTORS = 0, slice(1, 5), slice(1, -4), slice(6, None)


_SALINITY = 35.0
_TEMPERATURES = np.arange(-3.0, 37.0, 2.0)
_DOUBT_PER_M = 3e-4  # m/s: an allowance, not a fit, for water below the climatology
_SPACING = np.linspace(0, 1, 41)[1:] ** 2

Floats = NDArray[np.floating]
Weights = Mapping[str, Floats]


class Extension(NamedTuple):
    """Values on (step, depth), from just below the cut to the bottom, to be joined by straight lines."""

    depth: Float64Array
    sound_speed: Values
    sound_speed_std: Values
    source: str
    """Where the values come from, to end a sentence."""


def extend_blind(
    depth: Float64Array,
    sound_speed: Values,
    bottom: float,
    lat: float | None = None,
    lon: float | None = None,
    *,
    std: Values | None = None,
    weights: Weights | None = None,
) -> Extension:
    """Continue profiles (step, depth) down to `bottom`. Their own `std` is carried into the spread."""
    cut, steps = float(depth[-1]), len(sound_speed)
    deeper = deeper_levels(cut, bottom)
    profiles = sound_speed if std is None else np.vstack([sound_speed, sound_speed + std])
    read = read_depths(depth)
    # Only the levels on either side of those depths matter.
    below = np.searchsorted(depth, read)
    near = np.union1d(below, np.maximum(below - 1, 0))
    temperature = temperature_of(profiles[:, near], depth[near], lat)
    upper = np.array([np.interp(read, depth[near], row) for row in temperature])

    weights = weights or _bundled()
    inputs = features(upper, cut, deeper, Site.at(lat, lon, weights[OPEN_OCEAN]))
    change, share, spread = deep_change(inputs, weights)
    start = speed_of(upper[:, :1], cut, lat)
    # The offset is zero but for water too fresh or too hot for the table, which it keeps continuous.
    speed = speed_of(upper[:, :1] + share * change, deeper, lat) + (profiles[:, -1:] - start)
    spread = np.hypot(spread[:steps], _DOUBT_PER_M * np.maximum(deeper - max(cut, DEEPEST_FITTED), 0))
    if std is not None:
        spread = np.hypot(spread, speed[steps:] - speed[:steps])
    source = "from its shape alone, since it has no position"
    return Extension(deeper, speed[:steps].astype(np.float32), spread.astype(np.float32), source)


def deeper_levels(cut: float, bottom: float) -> Float64Array:
    """Depths below `cut`, closest together just under it."""
    return np.append(cut + (bottom - cut) * _SPACING[:-1], bottom)


def read_depths(depth: Float64Array) -> Float64Array:
    """Where the network reads a profile that has these levels."""
    return np.asarray(np.maximum(depth[-1] * SHARES, depth[0]))


def speed_of(temperature: Floats, depth: Floats | float, lat: float | None) -> Floats:
    """The sound speed of standard sea water."""
    pressure = gsw.p_from_z(-np.asarray(depth), MID_LATITUDE if lat is None else lat)
    return np.asarray(gsw.sound_speed(_SALINITY, temperature, pressure))


def temperature_of(sound_speed: Floats, depth: Float64Array, lat: float | None) -> Floats:
    """The inverse of `speed_of`, for (profile, depth)."""
    table = speed_of(_TEMPERATURES, depth[:, None], lat)
    return np.array([np.interp(*pair, _TEMPERATURES) for pair in zip(sound_speed.T, table, strict=True)]).T


class Site(NamedTuple):
    """A position as the network reads it; by default, an unknown one."""

    unknown: float = 1
    open_ocean: float = 0.5
    """How much of the sea around is deep, open ocean."""
    on_globe: tuple[float, float, float] = (0, 0, 0)

    @classmethod
    def at(cls, lat: float | None, lon: float | None, chart: Floats) -> "Site":
        """The `chart` of open ocean runs north and east from 90°S, 0°E."""
        if lat is None or lon is None:
            return cls()
        rows, columns = chart.shape
        row, column = min(int((lat + 90) / 180 * rows), rows - 1), int(lon * columns // 360) % columns
        ring = cos(radians(lat))
        return cls(0, chart[row, column], (lat / 60, ring * cos(radians(lon)), ring * sin(radians(lon))))


def features(upper: Floats, cut: float, deeper: Float64Array, site: Site) -> Floats:
    """Inputs (profile, deeper, feature), from temperatures at `read_depths`."""
    top, target = (np.log1p(np.minimum(depth, DEEPEST_FITTED) / 100) for depth in (cut, deeper))
    result = np.empty((len(upper), len(deeper), FEATURES), np.float32)
    result[..., REACH] = np.tanh(target - top)
    result[..., 1], result[..., 2], result[..., 3] = top - 2, target - 3, target - top
    result[..., 4], result[..., 5], result[..., 6] = site.unknown, 2 * site.open_ocean - 1, upper[:, :1] / 4 - 1
    result[..., 7:-4] = np.diff(upper)[:, None]
    result[..., -4:] = (*site.on_globe, 1)
    return result


def deep_change(inputs: Any, weights: Mapping[str, Any], arrays: ModuleType = np) -> tuple[Any, Any, Any]:
    """The open ocean's change of temperature from the cut, the share that applies, and the spread in m/s.

    `arrays` is NumPy, or torch when the weights are being fitted.
    """

    def perceptron(name: str, values: Any) -> Any:
        for layer in (0, 1):
            values = arrays.tanh(values @ weights[f"{name}.{layer}.weight"] + weights[f"{name}.{layer}.bias"])
        return values @ weights[f"{name}.2.weight"] + weights[f"{name}.2.bias"]

    open_ocean = (perceptron("regression", inputs[..., DEPTHS]) * inputs[..., PREDICTORS]).sum(-1)
    judged = perceptron("judge", arrays.arcsinh(3 * inputs[..., SHAPE]) / 2)
    share = (1 + arrays.tanh(judged[..., 0] + 1)) / 2
    # The reach rises from zero at the cut, so that the extension joins the profile.
    reach = inputs[..., REACH]
    return reach * open_ocean, share, arrays.sqrt(reach) * arrays.exp(judged[..., 1])


@cache
def _bundled() -> Weights:
    return load((files("oceanahead_models") / WEIGHTS_FILE).read_bytes())
