"""Named arrays as the database holds them: safetensors, deflated with zlib."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

# Nearly all the gain is from land and from persistence's zeros, which the quickest level finds.
_LEVEL = 1


def pack(arrays: Mapping[str, NDArray[Any] | None]) -> bytes:
    present = {name: np.asarray(values, order="C") for name, values in arrays.items() if values is not None}
    return zlib.compress(safetensors.numpy.save(present), _LEVEL)


def unpack(data: bytes) -> Arrays:
    return safetensors.numpy.load(zlib.decompress(data))
