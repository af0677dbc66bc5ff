"""Runs of nines, and other numbers, that stand for a missing value, in files that do not say so."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.types import Mask

NINES = np.array([9.99, 9.999, 99, 99.9, 99.99, 99.999, 999, 999.9, 999.99, 999.999, 9999, 9999.9, 99999], np.float32)
NINES_FROM_9 = np.array([9, 9.9, *NINES], np.float32)
OF_INTEGERS = np.outer([32767, 32768], [1, 0.1, 0.01, 0.001, 0.0001]).astype(np.float32).ravel()
"""The ends of 16 bits, as they are once scaled."""


def lone_nines(values: NDArray[Any], fills: NDArray[np.float32] = NINES) -> Mask:
    """Where a value is one of `fills`, of either sign, and far larger than any of the others. It broadcasts."""
    size = np.abs(values)
    if not np.fmax.reduce(size, axis=None, initial=0) >= fills[0]:
        return np.zeros((), bool)
    nines = is_nines(size, fills)
    others = np.fmax.reduce(size, axis=None, where=~nines, initial=-1)
    return np.asarray(nines & (size > 1.5 * others) & (others >= 0))


def is_nines(size: NDArray[Any], fills: NDArray[np.float32] = NINES) -> Mask:
    return np.isin(size.clip(0, 1e6).astype(float).round(4).astype(np.float32), fills)
