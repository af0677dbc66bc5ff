"""Safetensors bodies and answers: arrays as tensors, and all else as JSON text in the metadata."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
import safetensors.numpy
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.read.arrays import DATA, DTYPES, under_contract_keys

_LENGTH_BYTES = 8
_LARGEST_HEADER = 2**20


def decode(body: bytes, variables: Mapping[str, str] | None = None) -> dict[str, Any]:
    """The contract's arrays, with any other tensor as it is."""
    if int.from_bytes(body[:_LENGTH_BYTES], "little") > _LARGEST_HEADER:
        raise InvalidInput("bad_safetensors", "The body does not begin with a safetensors header of 1 MiB or less.")
    try:
        tensors = safetensors.numpy.load(body)
    except (safetensors.SafetensorError, ValueError) as error:
        raise InvalidInput("bad_safetensors", f"The body is not valid safetensors: {str(error)[:150]}.") from None
    except (KeyError, TypeError):
        raise InvalidInput("bad_safetensors", "A tensor has a type that NumPy lacks. Send float32.") from None
    return {name: _converted(name, values) for name, values in under_contract_keys(tensors, variables).items()}


def decode_answer(body: bytes) -> dict[str, Any]:
    """An answer's arrays, with the rest of it from the metadata."""
    header = orjson.loads(body[_LENGTH_BYTES : _LENGTH_BYTES + int.from_bytes(body[:_LENGTH_BYTES], "little")])
    return decode(body) | {name: orjson.loads(text) for name, text in header["__metadata__"].items()}


def _converted(name: str, values: NDArray[Any]) -> NDArray[Any]:
    if name == "time":
        if values.dtype != np.int64:
            raise InvalidInput("bad_time", f"time is {values.dtype}; it must be int64 seconds since 1970.")
        if values.ndim != 1:
            raise InvalidInput("bad_shape", f"time has shape {values.shape}; it must have one value for each row.")
        return values.view("datetime64[s]")
    if name == "casts":
        raise InvalidInput("bad_value", "casts cannot be a tensor. Send casts with depths of their own as JSON.")
    if name not in DTYPES or values.dtype == DTYPES[name]:
        return values
    # Whole numbers in place of data are packed values, whose scale is lost.
    if values.dtype.kind not in ("f" if name in DATA else "fiu"):
        raise InvalidInput("bad_value", f"{name} is {values.dtype}; it must be {np.dtype(DTYPES[name])}.")
    with np.errstate(over="ignore"):
        return values.astype(DTYPES[name])
