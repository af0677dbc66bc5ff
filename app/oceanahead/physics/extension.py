"""Sound speed below the deepest measurement: the atlas, with the profile's departure from it fading downward."""

import numpy as np
from numpy.typing import ArrayLike

from oceanahead.ocean.types import Float64Array, Times, Values
from oceanahead.physics import atlas
from oceanahead.physics.blind_extension import Extension, deeper_levels, extend_blind, speed_of
from oceanahead.physics.relief import seabed_at

# Fitted by `oceanahead_training.atlas.spread`.
_WIDENING = 1.03
# Where there is no atlas, in m/s: a lake's summer thermocline spans about three times this.
_UNCHARTED_SPREAD = 20.0
_UNCHARTED_TEMPERATURE = np.array(8.0)


def extend(
    depth: Float64Array,
    sound_speed: Values,
    bottom: float,
    lat: ArrayLike | None = None,
    lon: ArrayLike | None = None,
    *,
    time: Times | None = None,
    std: Values | None = None,
) -> Extension:
    """Continue profiles (profile, depth) down to `bottom`. Their own `std` is carried into the spread.

    `lat`, `lon` and `time` are one for all, or one for each profile.
    """
    if lat is None or lon is None:
        return extend_blind(depth, sound_speed, bottom, std=std)
    cut = float(depth[-1])
    levels = np.union1d([cut, *deeper_levels(cut, bottom)], atlas.LEVELS.clip(cut, bottom))
    last = sound_speed[:, -1:]
    last_std = np.zeros_like(last) if std is None else std[:, -1:]
    usual = atlas.columns(lat, lon, time)
    charted = (usual.known & (seabed_at(lat, lon) > 0))[:, None]
    speed, spread = np.where(charted, _from_atlas(usual, levels, last, last_std), _uniform(levels, last, last_std))
    source = "from the atlas" if charted.all() else "as uniform water, since the atlas has no sea here"
    return Extension(levels[1:], speed[:, 1:].astype(np.float32), spread[:, 1:].astype(np.float32), source)


def _from_atlas(
    usual: atlas.Columns, levels: Float64Array, last: Values, last_std: Values
) -> tuple[Float64Array, Float64Array]:
    speed, spread, source = usual.sound_speed(levels), usual.spread(levels), usual.source_depth(levels)
    alike = atlas.depth_correlation(source, source[:, :1])
    carried = alike * spread / spread[:, :1]
    departure = last - speed[:, :1]
    surprise = np.maximum(abs(departure) / spread[:, :1] / atlas.USUAL_DEPARTURE, 1)
    variance = (carried * last_std) ** 2 + (_WIDENING * surprise * spread) ** 2 * (1 - alike**2)
    # Behind a sill the departure does not fade, yet the water is not quite uniform.
    variance += usual.doubt(levels) ** 2 * (alike**2 - atlas.depth_correlation(levels, levels[:1]) ** 2).clip(0)
    # A usual departure grows where the sea is livelier. One far past that is another water, and only fades.
    usual_part = departure / surprise
    return speed + carried * usual_part + np.minimum(carried, alike) * (departure - usual_part), np.sqrt(variance)


def _uniform(levels: Float64Array, last: Values, last_std: Values) -> tuple[Float64Array, Float64Array]:
    squeezed = speed_of(_UNCHARTED_TEMPERATURE, levels, None)
    unknown = 1 - atlas.depth_correlation(levels, levels[:1], offset=10) ** 2
    return last + squeezed - squeezed[0], np.sqrt(last_std**2 + _UNCHARTED_SPREAD**2 * unknown)
