"""Whole profiles that the sea could have: each has smooth errors and a sonic layer of its own."""

from functools import cache

import numpy as np

from oceanahead.forecast.sound.sonic_layer import LayerOdds, rebuilt
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Values

# The spread is matched over at least this many, of which a smaller request gets the first.
_FEWEST = 20
_NODES, _MATCHING_STEPS, _WORKING_COPIES = 64, 5, 10
# Errors are alike over about this distance in log(depth + offset); the offset is smaller in shallow water.
_ALIKE_OVER, _OFFSET_M = 0.7, 30.0


def draw_members(depth: Float64Array, speed: Values, std: Values, odds: LayerOdds | None, count: int) -> Values:
    """On (member, step, depth), about profiles on (step, depth). A member keeps its own errors from step to step."""
    drawn = max(count, _FEWEST)
    check_decoded_size(_WORKING_COPIES * drawn * speed.size, "Drawing these members", "Ask for fewer steps or members.")
    noise = _noise(depth, drawn)
    if odds is None:
        return np.asarray(speed + std * noise[:count, None], np.float32)
    layers = odds.quantiles((np.arange(drawn) + 0.5) / drawn)
    steps = [_with_layers(depth, *profile, noise) for profile in zip(speed, std, layers, strict=True)]
    return np.stack(steps, axis=1)[:count]


def _with_layers(depth: Float64Array, speed: Values, std: Values, layers: Float64Array, noise: Float64Array) -> Values:
    """Members of one profile, which share out the rising `layers`."""
    levels = abs(layers[:, None] - depth).argmin(axis=1)
    # The deepest layers go to the members that are fastest at that depth, which changes each the least.
    foot = levels[len(levels) * 3 // 4] or min(1, len(depth) - 1)
    levels = levels[np.argsort(np.argsort(std[foot] * noise[:, foot] - std[0] * noise[:, 0]))]
    layer = depth[levels][:, None]
    # A mixed layer is wrong as a whole, so it takes the error of the surface, as far as its own spread allows.
    own = 1 - np.exp(-np.maximum(depth - layer, 0) / (3 + layer / 5))
    size, shift = std.astype(float), np.zeros(len(depth))
    for _ in range(_MATCHING_STEPS):
        error = size * noise + shift
        members = speed + own * error + (1 - own) * error[:, :1] * np.minimum(std / std[0], 1)
        members = rebuilt(depth, members.astype(np.float32), std[None], levels)
        # Giving a member its layer moves it, so the errors are adjusted until the spread is right again.
        size = (size * std / np.maximum(members.std(axis=0), 1e-4)).clip(std / 4, 1.5 * std)
        shift = (shift + speed - members.mean(axis=0)).clip(-std / 2, std / 2)
    return np.asarray(members)


def _noise(depth: Float64Array, count: int) -> Float64Array:
    """On (member, depth), smooth in depth, with a mean of 0 and a standard deviation of 1 at every level."""
    stretched = np.log(depth + min(_OFFSET_M, max(depth[-1], 1) / 4))
    at_nodes = np.random.default_rng(0).standard_normal((count, _NODES)) @ _smoothing().T
    nodes = stretched[0] + _ALIKE_OVER / 7 * np.arange(_NODES)
    noise = np.array([np.interp(stretched, nodes, row) for row in at_nodes])
    return np.asarray((noise - noise.mean(axis=0)) / noise.std(axis=0))


@cache
def _smoothing() -> Float64Array:
    """The Cholesky factor of Matérn's 3/2 correlation between nodes, which are a seventh of its scale apart."""
    apart = np.sqrt(3) * abs(np.arange(_NODES)[:, None] - np.arange(_NODES)) / 7
    return np.asarray(np.linalg.cholesky((1 + apart) * np.exp(-apart)))
