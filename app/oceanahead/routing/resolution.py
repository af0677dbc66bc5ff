"""Where the search must look more closely, in space or in time."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from oceanahead.ocean.types import Float64Array, Mask, Values

_BINS_IN_STAGE, _MOST_BINS_IN_STAGE = 30, 70


class SearchResolution(NamedTuple):
    cell: float
    """Metres across the narrower side of a cell."""
    fastest: float
    steady_after: float
    """When the field stops changing."""
    calm: Values
    """(y, x): metres to the nearest current that can beat the glider."""
    wide: Values
    """(y, x): metres to the nearest narrows, shallows or keep-out area."""


def bin_size(stage: float, cell: float) -> float:
    """Metres across a bin of the search, for a stage of that length."""
    return max(stage / _MOST_BINS_IN_STAGE, min(stage / _BINS_IN_STAGE, 2 * cell))


def survey(
    flow: Values, seconds: Float64Array, wet: Mask, fenced: Mask, cell: float, speed: float, longest_stage: float
) -> SearchResolution:
    peak = np.zeros(wet.shape, np.float32)
    for frame in flow:
        np.maximum(peak, frame[..., 0] ** 2 + frame[..., 1] ** 2, out=peak)
    changes = (seconds[k] for k in range(len(flow) - 1, 0, -1) if not np.array_equal(flow[k], flow[k - 1]))
    # Narrows are the water that a square about a bin across cannot reach, the grid's edge being a shore.
    square = 1 + 2 * max(1, round(0.75 * bin_size(longest_stage, cell) / cell))
    roomy = ndimage.maximum_filter(ndimage.minimum_filter(wet, square, mode="constant"), square)
    return SearchResolution(
        cell,
        float(np.sqrt(peak.max())),
        float(next(changes, 0.0)),
        _metres_to(peak > (0.9 * speed) ** 2, cell),
        _metres_to(wet & ~roomy | fenced, cell),
    )


def _metres_to(places: Mask, cell: float) -> Values:
    if not places.any():
        return np.full(places.shape, np.inf, np.float32)
    return np.ascontiguousarray((ndimage.distance_transform_cdt(~places) - 1) * cell, np.float32)
