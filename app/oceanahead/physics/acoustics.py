"""What an acoustician reads from a sound speed profile. docs/sound-speed.md defines each quantity."""

from typing import TypedDict

import numpy as np

from oceanahead.ocean.types import Float64Array, Values
from oceanahead.physics.ducts import WEAKEST_RISE, layer_levels
from oceanahead.physics.rays import harmonic_mean

# A smaller fall of speed, in m/s, is below what a forecast can tell.
WEAKEST_FALL = 0.2
# The first mode of a duct with a constant gradient, by the WKB phase integral.
_FIRST_MODE = 9 / (16 * 2**0.5)

UNITS = {
    "sonic_layer_depth": "m",
    "cutoff_frequency": "Hz",
    "channel_axis_depth": "m",
    "critical_depth": "m",
    "depth_excess": "m",
    "harmonic_mean": "m s-1",
}


class Acoustics(TypedDict):
    """None where the profile has no such feature."""

    sonic_layer_depth: float | None
    cutoff_frequency: float | None
    channel_axis_depth: float | None
    critical_depth: float | None
    depth_excess: float | None
    harmonic_mean: float
    sonic_layer_range: list[float] | None


def summarise(depth: Float64Array, sound_speed: Values, layer_range: Float64Array | None = None) -> list[Acoustics]:
    """One summary for each profile of (step, depth). The last depth is taken to be the seabed."""
    ranges = [None] * len(sound_speed) if layer_range is None else layer_range.tolist()
    return [_summary(depth, speed, likely) for speed, likely in zip(sound_speed, ranges, strict=True)]


def _summary(depth: Float64Array, speed: Values, layer_range: list[float] | None) -> Acoustics:
    layer = cutoff = axis = critical = excess = None
    if foot := int(layer_levels(speed)):
        layer, surface = float(depth[foot]), float(speed[0])
        cutoff = round(_FIRST_MODE * surface**1.5 / (layer * (float(speed[foot]) - surface) ** 0.5), 1)
    # A cold surface may be the slowest water of all, so the axis is sought only under faster water.
    sheltered = speed < np.maximum.accumulate(speed) - WEAKEST_FALL
    slowest = int(np.where(sheltered, speed, np.inf).argmin()) or len(speed) - 1
    peak = float(speed[: slowest + 1].max())
    below = speed[slowest:]
    if below.max() - below[0] >= WEAKEST_RISE:
        axis = float(depth[slowest])
        if reached := int((below >= peak).argmax()):
            pair = slice(slowest + reached - 1, slowest + reached + 1)
            critical = round(float(np.interp(peak, speed[pair], depth[pair])), 2)
            excess = round(float(depth[-1]) - critical, 2)
    return {
        "sonic_layer_depth": layer and round(layer, 2),
        "cutoff_frequency": cutoff,
        "channel_axis_depth": axis and round(axis, 2),
        "critical_depth": critical,
        "depth_excess": excess,
        "harmonic_mean": round(float(harmonic_mean(depth, speed)), 3),
        "sonic_layer_range": layer_range,
    }
