"""The surface duct: finding the sonic layer of profiles, and giving them another."""

import numpy as np

from oceanahead.ocean.types import Float64Array, Indices, Values

# In m/s. The layer ends at the fastest water above the first fall of `FALL`, if that is faster than the surface.
WEAKEST_RISE, FALL = 0.05, 1.0
# A rebuilt layer's speed rises by at least this much in each metre (0.016 in water that is fully mixed), up to a total.
_LEAST_GRADIENT, _MOST_RISE = 0.012, 1.0
# A mean blurs the foot of the mixed layer, so the water above is trusted more than the foot.
_TRUST_IN_TOP = 0.6
# In m/s for each metre: how the speed must at least fall under the layer.
_LEAST_FALL = 0.004


def layer_levels(speed: Values) -> Indices:
    """The level of each profile's sonic layer, along the last axis; 0 for no duct. Gaps are passed over."""
    fastest = np.fmax.accumulate(speed, axis=-1)
    fallen = np.logical_or.accumulate(fastest - speed > FALL, axis=-1)
    above_fall = np.where(fallen | np.isnan(speed), -np.inf, speed)
    rise = above_fall.max(axis=-1) - np.fmin.reduce(fastest, axis=-1)
    return np.where(rise > WEAKEST_RISE, above_fall.argmax(axis=-1), 0)


def with_layers(depth: Float64Array, speed: Values, levels: Indices) -> Values:
    """Profiles (profile, depth), changed as little as gives each its sonic layer at one of `levels`."""
    layer = depth[levels][:, None]
    inside = depth <= layer
    thickness = np.maximum(layer - depth[0], 1e-3)
    gradient = np.maximum(np.minimum(_LEAST_GRADIENT, _MOST_RISE / thickness), 1.5 * WEAKEST_RISE / thickness)
    level = speed - gradient * depth
    # Both of these never fall with depth, and they meet the profile wherever it does not.
    from_top = np.maximum.accumulate(level, axis=1)
    from_foot = np.minimum.accumulate(np.where(inside, level, np.inf)[:, ::-1], axis=1)[:, ::-1]
    duct = _TRUST_IN_TOP * from_top + (1 - _TRUST_IN_TOP) * from_foot + gradient * depth

    peak = np.take_along_axis(duct, levels[:, None], axis=1)
    under = np.maximum(depth - layer, 0)
    # What the foot was raised by fades beneath it, so that the thermocline has no step.
    lift = (peak - np.take_along_axis(speed, levels[:, None], axis=1)) * np.exp(-under / (3 + layer / 10))
    below = speed + lift
    fallen = np.logical_or.accumulate(~inside & (below < peak - FALL), axis=1)
    below = np.where(fallen, below, np.minimum(below, peak - np.minimum(_LEAST_FALL * under, FALL / 2)))
    return np.asarray(np.where(inside, duct, below), np.float32)
