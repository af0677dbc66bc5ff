"""JSON bodies, with their large arrays as NumPy arrays."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.read.arrays import DTYPES, times_from, under_contract_keys
from oceanahead.read.json_arrays import check_rows, count_bytes, parse_array

_OBJECT = msgspec.json.Decoder(dict[str, msgspec.Raw])
_NULL, _STAND_IN = memoryview(b"null"), memoryview(b"[]")
_LARGE_ARRAY = re.compile(rb'"(%s)"\s*:\s*(?=\[)' % "|".join(DTYPES).encode())


def decode(body: bytes | msgspec.Raw, variables: Mapping[str, str] | None = None) -> dict[str, Any]:
    """A JSON object, with the contract's arrays as NumPy arrays. `variables` says which key plays which role."""
    named: dict[str, Any] = {}
    for name, text in under_contract_keys(_members(bytes(body).removeprefix(BOM_UTF8)), variables).items():
        if text == _NULL:
            continue
        if name in DTYPES:
            named[name] = parse_array(text, name, DTYPES[name])
        elif name == "time":
            check_rows(count_bytes(text, b","), name)
            named[name] = times_from(typed(text, list[str], name))
        elif name == "frame_seconds":
            named[name] = np.array(typed(text, int, name))
        elif name == "casts":
            check_rows(count_bytes(text, b"[") + count_bytes(text, b"{"), name)
            # One at a time: no other thread runs while msgspec decodes.
            casts = enumerate(typed(text, list[msgspec.Raw], name))
            named[name] = [typed(cast, dict[str, Any], f"casts[{index}]") for index, cast in casts]
        else:
            named[name] = text
    return named


def typed(text: bytes | memoryview, kind: Any, name: str) -> Any:
    """JSON text as a value of type `kind`, or an error that says where it is not."""
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _refusal(name, error) from None


def _members(body: bytes) -> dict[str, memoryview]:
    """Each member's text. msgspec never scans the large arrays: that costs as much as parsing them."""
    whole, position = memoryview(body), 0
    arrays: dict[str, memoryview] = {}
    rest: list[memoryview] = []
    while (found := _LARGE_ARRAY.search(body, position)) and (name := found[1].decode()) not in arrays:
        start, quote = found.end(), body.find(b'"', found.end())
        end = max(start, body.rfind(b"]", start, len(body) if quote < 0 else quote) + 1)
        arrays[name] = whole[start:end]
        rest += [whole[position:start], _STAND_IN]
        position = end
    if not found:
        with suppress(InvalidInput):
            members = _object(b"".join([*rest, whole[position:]]))
            # Otherwise an array lay deeper than the top level, or held text.
            if all(members.get(name) == _STAND_IN for name in arrays):
                return members | arrays
    return _object(body)


def _object(text: bytes) -> dict[str, memoryview]:
    check_rows(count_bytes(text, b":"), "The body")
    try:
        return {name: memoryview(raw) for name, raw in _OBJECT.decode(text).items()}
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _refusal("The body", error) from None


def _refusal(name: str, error: Exception) -> InvalidInput:
    if isinstance(error, RecursionError):
        return InvalidInput("bad_json", f"{name} is nested too deeply.")
    if isinstance(error, msgspec.ValidationError):
        return InvalidInput("bad_value", f"{name}: {str(error)[:200]}.")
    return InvalidInput("bad_json", f"{name} is not valid JSON: {str(error).removeprefix('JSON is malformed: ')}.")
