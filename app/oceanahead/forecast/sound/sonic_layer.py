"""Where the sonic layer will be.

A mean profile blurs the foot of the mixed layer, and so loses ducts that every real profile has. A small network gives
each depth its chance of being the layer's, from the mean and from the layers of the casts around. The top of the mean
is then rebuilt with the best layer. `oceanahead_training.strata.ducts` fits the network.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any, NamedTuple, Self

import numpy as np
from safetensors.numpy import load

from oceanahead.ocean.times import DAY, YEAR_DAYS
from oceanahead.ocean.types import Float64Array, Indices, Times, Values
from oceanahead.physics.ducts import layer_levels, with_layers
from oceanahead.physics.seawater import PRESSURE_GRADIENT

WEIGHTS_FILE = "sonic_layer.safetensors"
FEWEST_LEVELS = 4
# A profile that starts deeper than this, in metres, says nothing of the surface duct.
DEEPEST_TOP = 25.0
# Depths are compared as log(depth + offset), and candidates for the layer are at least this far apart.
_OFFSET_M, _CANDIDATE_SPACING = 10.0, 0.07
# The cost of a wrong layer is its error in metres up to a limit, and more if it halves a duct that carries sound.
_WORST_ERROR_M, _USEFUL_DUCT_M, _HALVING_COST_M = 200.0, 30.0, 10.0
# The network is held back in training, and so doubts too much: this makes its 90% range hold about that share of
# the layers in training series that it has not seen.
_SHARPENING = 1.2
# No level is moved by more than this many standard deviations.
_MOST_CHANGE = 3.0
# The mean has the least squared error, so the best profile may add only this share to that of the whole column.
_MOST_ADDED_VARIANCE = 0.1


class Guides(NamedTuple):
    """The casts that a forecast draws on."""

    time: Times
    layer: Float64Array
    """Each one's sonic layer in metres."""
    closeness: Float64Array
    """On (profile, cast), from 0 to 1."""

    @classmethod
    def none(cls, time: Times) -> Self:
        """No casts, for a profile at each `time`."""
        return cls(time[:0], np.empty(0), np.empty((len(time), 0)))


@dataclass(frozen=True)
class LayerOdds:
    """For each profile, the `chance` that its sonic layer is at each of some `depth`s."""

    depth: Float64Array
    chance: Float64Array

    def quantiles(self, shares: Float64Array) -> Float64Array:
        """On (profile, share). The shallowest depth stands for no duct, and so is given as 0."""
        # Each depth's chance is spread halfway to its neighbours.
        edges = np.append((self.depth[:-1] + self.depth[1:]) / 2, self.depth[-1])
        sharpened = self.chance**_SHARPENING
        total = sharpened.cumsum(axis=1) / sharpened.sum(axis=1, keepdims=True)
        found = np.array([np.interp(shares, row, edges, left=0) for row in total])
        return np.where(shares > total[:, -2:-1], self.depth[-1], found)

    def best(self) -> Indices:
        true, guess = self.depth[:, None], self.depth
        halves = (true >= _USEFUL_DUCT_M) & (guess < true / 2)
        cost = np.minimum(abs(guess - true), _WORST_ERROR_M) + _HALVING_COST_M * halves
        return np.asarray((self.chance @ cost).argmin(axis=1))


def keep_duct(
    depth: Float64Array, speed: Values, std: Values, time: Times, lat: Float64Array | float | None, guides: Guides
) -> tuple[Values, LayerOdds | None]:
    """Mean profiles (profile, depth) with their best sonic layers, and the odds of every other."""
    levels = candidates(depth)
    if len(levels) < FEWEST_LEVELS or depth[0] > DEEPEST_TOP:
        return speed, None
    scores = score(features(depth, speed, std, time, lat, guides), _bundled())
    chance = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds = LayerOdds(depth[levels], chance / chance.sum(axis=1, keepdims=True))
    if depth[-1] < _USEFUL_DUCT_M:  # Water this shallow is all one duct, and unlike any that the network has seen.
        return speed, odds
    ducted, thickness = rebuilt(depth, speed, std, levels[odds.best()]), np.gradient(depth)
    is_small = (ducted - speed) ** 2 @ thickness <= _MOST_ADDED_VARIANCE * (std**2 @ thickness)
    return np.where(is_small[:, None], ducted, speed), odds


def rebuilt(depth: Float64Array, speed: Values, std: Values, levels: Indices) -> Values:
    """Profiles with their layers at `levels`, but for those that it would move further than their spread allows."""
    own = layer_levels(speed)
    is_same = abs(_stretched(depth[own]) - _stretched(depth[levels])) < _CANDIDATE_SPACING / 2
    changed = with_layers(depth, speed, np.where(is_same, own, levels))
    return np.where((abs(changed - speed) <= _MOST_CHANGE * std).all(axis=1, keepdims=True), changed, speed)


def candidates(depth: Float64Array) -> Indices:
    """The levels that the layer may lie at: all of them, unless they are very close. The last is always one."""
    step = np.floor(_stretched(depth) / _CANDIDATE_SPACING)
    levels = np.flatnonzero(np.diff(step, prepend=-1))
    levels[-1] = len(depth) - 1
    return levels


def features(
    depth: Float64Array, speed: Values, std: Values, time: Times, lat: Float64Array | float | None, guides: Guides
) -> Values:
    """The network's inputs, on (profile, candidate, feature)."""
    levels = candidates(depth)
    own_layer = _stretched(depth[layer_levels(speed)])[:, None]
    depth, speed, std = depth[levels], speed[:, levels], std[:, levels] + 0.02
    stretched, order = _stretched(depth), np.arange(len(depth))
    above, below = np.maximum(order - 1, 0), np.minimum(order + 1, order[-1])
    slower = np.maximum.accumulate(speed, axis=1) - speed
    cooler = speed[:, :1] - speed + PRESSURE_GRADIENT * (depth - depth[0])
    gradient = (speed[:, below] - speed) / (depth[below] - depth + 1e-6) / PRESSURE_GRADIENT
    uncertain = np.log(std / std[:, :1])
    phase = 2 * np.pi / YEAR_DAYS * ((time - np.datetime64("2000-01-01")) / DAY)
    hemisphere = np.tanh(np.nan_to_num(np.array(lat, float)) / 15)
    columns = [
        *np.arcsinh(
            [3 * slower, 3 * slower[:, below], 3 * slower / std, 2 * cooler, 2 * cooler[:, below], cooler / std]
        ),
        *np.arcsinh([gradient, gradient[:, above], 2 * (stretched - own_layer)]),
        uncertain,
        3 * (uncertain[:, below] - uncertain),
        np.log(std),
        stretched - 4,
        np.log(stretched[below] - stretched[above]) + 1,
        order == 0,
        order == order[-1],
        (hemisphere * np.cos(phase))[:, None],
        (hemisphere * np.sin(phase))[:, None],
        *_guidance(stretched, time, guides),
    ]
    result = np.empty((*speed.shape, len(columns)), np.float32)
    for index, column in enumerate(columns):
        result[..., index] = column
    return result


def score(inputs: Any, weights: Mapping[str, Any], arrays: ModuleType = np) -> Any:
    """Each candidate's log odds. `arrays` is NumPy, or torch when the weights are being fitted."""
    hidden = arrays.tanh(inputs @ weights["hidden"] + weights["bias"])
    return hidden @ weights["output"] + inputs @ weights["direct"]


def _guidance(stretched: Float64Array, time: Times, guides: Guides) -> list[Float64Array]:
    """How many of the closest casts, and of those from the same season, had their layers near each candidate."""
    offset = stretched - _stretched(np.maximum(guides.layer, np.exp(stretched[0]) - _OFFSET_M))[:, None]
    rank = np.argsort(np.argsort(-guides.closeness, axis=1), axis=1)
    years = (time[:, None] - guides.time) / DAY / YEAR_DAYS
    same_season = np.exp(8 * (np.cos(2 * np.pi * years) - 1)) * (abs(years) > 0.5)
    weights = np.array([rank == 0, 0.5 ** (rank + 1), 0.15 * 0.85**rank, same_season]) * np.tanh(6 * guides.closeness)
    weights[-1] /= 1 + weights[-1].sum(axis=1, keepdims=True)
    matches = [np.exp(-abs(offset) / 0.1), np.exp(-abs(offset) / 0.4), np.tanh(offset)]
    columns = [2 * column for match in matches for column in weights @ match]
    # The share of recent casts with their layers above, or below: none at all is strong evidence.
    recent = weights[2]
    sides = [np.log(0.03 + recent @ side) / 2 + 1 for side in (offset > -0.1, offset < 0.1)]
    return [*columns, *sides, 2 * guides.closeness.max(axis=1, initial=0, keepdims=True) ** 3]


def _stretched(depth: Float64Array) -> Float64Array:
    return np.asarray(np.log(depth + _OFFSET_M))


@cache
def _bundled() -> Mapping[str, Any]:
    return load((files("oceanahead_models") / WEIGHTS_FILE).read_bytes())
