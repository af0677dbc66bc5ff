"""JSON arrays of numbers as NumPy arrays, without a Python object for each number."""

import re
import threading
from collections.abc import Iterator
from itertools import chain
from math import prod
from typing import Any

import msgspec
import numpy as np
from numpy.typing import DTypeLike, NDArray

from oceanahead.errors import InvalidInput, TooLarge

try:
    import simdjson
except ImportError:  # It has no wheel for every Python; msgspec alone gives the same arrays, slower.
    simdjson = None

MOST_DIMENSIONS = 4
MOST_ROWS = 2_000_000
# Pieces this small stay in the CPU's cache, and let other threads run between them.
_PIECE_BYTES = 512 * 1024
_LARGEST_KEPT_PARSER = 4 * _PIECE_BYTES
_OPENING = re.compile(rb"(?:\[\s*){0,%d}" % (MOST_DIMENSIONS + 1))
# simdjson's bulk conversion refuses null. Moving its letters down in ASCII spells a number that no array with gaps
# is likely to hold.
_LETTERS_TO_DIGITS, _NULL = ord("l") - ord("0"), 2900

_NESTED: list[Any] = [float | None]
for _ in range(MOST_DIMENSIONS):
    _NESTED.append(list[_NESTED[-1]])  # type: ignore[valid-type]

_parsers = threading.local()


def parse_array(text: memoryview, name: str, dtype: DTypeLike) -> NDArray[Any]:
    """A rectangular array with NaN for null. A fault is named by its index."""
    ndim = _OPENING.match(text)[0].count(b"[")  # type: ignore[index]
    if ndim > MOST_DIMENSIONS:
        raise InvalidInput("bad_shape", f"{name} is nested more than {MOST_DIMENSIONS} deep.")
    parts: list[NDArray[Any]] = []
    first_row = arrays = 0
    for piece in _pieces(text, ndim):
        opened = count_bytes(piece, b"[")
        check_rows(arrays := arrays + opened, name)
        values = _in_bulk(piece, ndim, opened) if simdjson and ndim else None
        if values is None:
            values = _cell_by_cell(piece, ndim, name, first_row)
        if parts and values.shape[1:] != parts[0].shape[1:]:
            raise _ragged(f"{name}[{first_row}]", values.shape[1:], parts[0].shape[1:])
        with np.errstate(over="ignore"):
            parts.append(values.astype(dtype))
        first_row += len(values) if ndim else 0
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def count_bytes(text: bytes | memoryview, byte: bytes) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(byte)))


def check_rows(count: int, name: str) -> None:
    if count > MOST_ROWS:
        raise TooLarge("too_large", f"{name} has more than {MOST_ROWS:,} rows. Send it as safetensors or NetCDF.")


def _pieces(text: memoryview, ndim: int) -> Iterator[bytes]:
    """The array as arrays of whole rows."""
    if len(text) <= _PIECE_BYTES or not ndim:
        yield bytes(text)
        return
    between_rows = re.compile(rb"\]\s*" * (ndim - 1) + rb",(?=\s*[^\]\s])")
    start = 1
    while cut := between_rows.search(text, start + _PIECE_BYTES):
        yield b"".join((b"[", text[start : cut.end() - 1], b"]"))
        start = cut.end()
    yield b"".join((b"[", text[start:]))


def _in_bulk(piece: bytes, ndim: int, opened: int) -> NDArray[np.float64] | None:
    """None if anything is amiss: simdjson flattens ragged rows silently, and names no cell."""
    text, null_letters = _without_nulls(piece) if b"l" in piece else (piece, 0)
    if not hasattr(_parsers, "kept"):
        _parsers.kept = simdjson.Parser()
    parser = _parsers.kept if len(piece) <= _LARGEST_KEPT_PARSER else simdjson.Parser()
    try:
        whole = parser.parse(text)
        rows, shape, seen = [whole], [len(whole)], 1
        for _ in range(ndim - 1):
            rows = list(chain.from_iterable(rows))
            (length,) = set(map(len, rows))
            shape.append(length)
            seen += len(rows)
        values = np.frombuffer(whole.as_buffer(of_type="d"), np.float64)
    except (ValueError, TypeError, RuntimeError):
        return None
    if seen != opened or values.size != prod(shape):
        return None
    if null_letters:
        null = values == _NULL
        if 4 * np.count_nonzero(null) != null_letters:
            return None
        values[null] = np.nan
    return values.reshape(shape)


def _without_nulls(piece: bytes) -> tuple[memoryview, int]:
    """The text with `_NULL` for each null, and how many letters that changed. `bytes.translate` is much slower."""
    text = np.frombuffer(piece, np.uint8)
    is_letter = text >= ord("l")
    count = int(np.count_nonzero(is_letter))
    shift = is_letter.view(np.uint8)
    shift *= _LETTERS_TO_DIGITS
    return np.subtract(text, shift, out=shift).data, count


def _cell_by_cell(piece: bytes, ndim: int, name: str, first_row: int) -> NDArray[np.float64]:
    def located(index: list[int] | tuple[int, ...]) -> str:
        return name + "".join(f"[{i + first_row * (axis == 0)}]" for axis, i in enumerate(index))

    try:
        nested = msgspec.json.decode(piece, type=_NESTED[ndim])
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at ")
        where = located([int(i) for i in re.findall(r"\d+", path)])
        raise InvalidInput("bad_value", f"{where}: {cause.replace('`float | null`', 'a number or null')}.") from None
    except msgspec.DecodeError as error:
        raise InvalidInput(
            "bad_json",
            f"{name} is not valid JSON: {str(error).split(': ')[-1].partition(' (byte')[0]}. "
            "It may hold only numbers, and null (not NaN) for a missing one.",
        ) from None
    rows = [nested]
    shape: list[int] = []
    for _ in range(ndim):
        length = len(rows[0]) if rows else 0
        if (odd := next((i for i, row in enumerate(rows) if len(row) != length), None)) is not None:
            raise _ragged(located(np.unravel_index(odd, shape)), (len(rows[odd]),), (length,))  # type: ignore[arg-type]
        rows = list(chain.from_iterable(rows))
        shape.append(length)
    return np.array(rows, np.float64).reshape(shape)


def _ragged(where: str, shape: tuple[int, ...], expected: tuple[int, ...]) -> InvalidInput:
    found, wanted = (" × ".join(map(str, sizes)) for sizes in (shape, expected))
    return InvalidInput("ragged_array", f"{where} has {found} values, and the rows before it have {wanted}.")
