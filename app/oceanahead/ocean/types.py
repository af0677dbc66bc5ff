"""Names shared by the ocean types."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float32]
Float64Array = NDArray[np.float64]
Times = NDArray[np.datetime64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

# Nine in ten normal errors lie within this many standard deviations.
SIGMAS_FOR_90 = 1.645


class ModelId(NamedTuple):
    """Which model made a forecast."""

    name: str
    version: str


def is_rising(values: Float64Array | Times) -> bool:
    # On short axes, counting is several times quicker than `all`.
    return bool(np.count_nonzero(values[1:] > values[:-1]) >= len(values) - 1)  # type: ignore[operator]


def first_index(mask: Mask) -> str:
    """Where `mask` is first true, as a message shows it: `[3][17]`."""
    return "".join(f"[{index}]" for index in np.unravel_index(mask.argmax(), mask.shape))
