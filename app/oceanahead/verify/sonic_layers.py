"""How well forecasts place the sonic layer, beside the last cast."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oceanahead.forecast.sound.sonic_layer import DEEPEST_TOP
from oceanahead.ocean.types import Float64Array, Values
from oceanahead.physics.ducts import layer_levels

# One layer at the seabed would otherwise outweigh a year of others.
_WORST_ERROR_M, _USEFUL_DUCT_M, _FEWEST_LEVELS = 100.0, 30.0, 8

Layers = tuple[float, float, float]
"""In metres, 0 for no duct: the true layer, the forecast's and the last cast's."""


@dataclass(frozen=True)
class LayerScore:
    forecasts: int
    error: float
    """The mean error in metres, each counted up to 100 m."""
    last_cast_error: float
    halved: int
    """How many real ducts of 30 m or more were given under half their depth."""
    last_cast_halved: int

    def describe(self, name: str) -> str:
        return (
            f"{name} misses the sonic layer by {self.error:.1f} m, and the last cast by {self.last_cast_error:.1f} m. "
            f"They halve {self.halved} and {self.last_cast_halved} ducts of {_USEFUL_DUCT_M:g} m or more."
        )


def layers_of(depth: Float64Array, truth: Values, forecast: Values, last: Values) -> Layers | None:
    """On the levels that all three have; None if those could not show a surface duct."""
    shared = np.isfinite(truth + forecast + last)
    if shared.sum() < _FEWEST_LEVELS or depth[shared][0] > DEEPEST_TOP:
        return None
    levels = layer_levels(np.array([truth, forecast, last])[:, shared])
    true, forecasted, last_layer = np.where(levels > 0, depth[shared][levels], 0).tolist()
    return true, forecasted, last_layer


def score_layers(layers: Sequence[Layers]) -> LayerScore:
    true, guesses = np.hsplit(np.array(layers), [1])
    error = np.minimum(abs(guesses - true), _WORST_ERROR_M).mean(axis=0).tolist()
    halved = ((true >= _USEFUL_DUCT_M) & (guesses < true / 2)).sum(axis=0).tolist()
    return LayerScore(len(layers), error[0], error[1], halved[0], halved[1])
