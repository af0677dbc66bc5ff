"""How much water each level of a profile stands for."""

import numpy as np

from oceanahead.ocean.types import Float64Array


def layer_thickness(depth: Float64Array) -> Float64Array:
    """The metres that each of the rising levels stands for, so that dense levels do not outvote the rest."""
    return np.gradient(depth) if len(depth) > 1 else np.ones(1)
