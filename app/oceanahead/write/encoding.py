"""Arrays as JSON or safetensors. Large ones go a slice at a time: no other thread runs while a library encodes."""

from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.limits import check_decoded_size

_VALUES_AT_ONCE = 65_536
# A number in JSON takes about this many times its float32.
_JSON_GROWTH = 3
_SAFETENSORS_KINDS = {"f": "F", "i": "I", "u": "U"}


def to_json(members: Mapping[str, Any]) -> bytes:
    values = sum(value.size for value in members.values() if isinstance(value, np.ndarray))
    if values <= _VALUES_AT_ONCE:
        return _dumps(members)
    check_decoded_size(_JSON_GROWTH * values, "As JSON, this answer", "Ask for format=netcdf or safetensors.")
    text = BytesIO()
    for number, (name, value) in enumerate(members.items()):
        text.write((b"," if number else b"{") + _dumps(name) + b":")
        text.writelines(_json_pieces(value))
    text.write(b"}")
    return text.getvalue()


def to_safetensors(tensors: Mapping[str, NDArray[Any]], metadata: Mapping[str, str]) -> bytes:
    """The length of a JSON header, the header, and the tensors, widest type first so that each is aligned."""
    ordered = sorted(tensors.items(), key=lambda named: -named[1].itemsize)
    header: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for name, values in ordered:
        start, end = end, end + values.nbytes
        dtype = "BOOL" if values.dtype == bool else f"{_SAFETENSORS_KINDS[values.dtype.kind]}{8 * values.itemsize}"
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": (start, end)}
    checkpoint(end / 64)  # Copying is much cheaper than computing.
    text = _dumps(header)
    text += b" " * (-len(text) % 8)
    body = BytesIO()
    body.write(len(text).to_bytes(8, "little") + text)
    for _, values in ordered:
        flat = values.astype(values.dtype.newbyteorder("<"), copy=False).ravel()
        for start in range(0, flat.size, _VALUES_AT_ONCE):
            body.write(flat[start : start + _VALUES_AT_ONCE].data)
    return body.getvalue()


def as_bytes(memory: memoryview) -> bytes:
    copy, step = BytesIO(), 4 * _VALUES_AT_ONCE
    for start in range(0, len(memory), step):
        copy.write(memory[start : start + step])
    return copy.getvalue()


def _json_pieces(value: Any) -> Iterator[bytes]:
    if not isinstance(value, np.ndarray) or value.size <= _VALUES_AT_ONCE:
        checkpoint()
        yield _dumps(value)
        return
    rows_at_once = _VALUES_AT_ONCE // value[0].size
    for start in range(0, len(value), rows_at_once or 1):
        yield b"," if start else b"["
        if rows_at_once:
            checkpoint()
            yield _dumps(value[start : start + rows_at_once])[1:-1]
        else:
            yield from _json_pieces(value[start])
    yield b"]"


def _dumps(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
