"""JSON bodies and answers."""

from typing import Any

import msgspec
import numpy as np
import orjson

from oceanahead.errors import InvalidInput
from oceanahead.formats.arrays import COORDINATES, DATA, name_currents, name_profiles
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.times import parse_times, stamps


def decode(body: bytes | msgspec.Raw) -> dict[str, Any]:
    """A JSON object, with the contract's arrays as NumPy arrays and all else as plain Python."""
    try:
        named = {k: v for k, v in msgspec.json.decode(body, type=dict[str, Any]).items() if v is not None}
        for name in named.keys() & {*DATA, *COORDINATES}:
            named[name] = np.array(named[name], np.float32 if name in DATA else np.float64)
    except (ValueError, msgspec.DecodeError) as error:
        raise InvalidInput("bad_json", str(error)[:200]) from None
    if "time" in named:
        named["time"] = parse_times(named["time"])
    return named


def encode(named: dict[str, Any]) -> bytes:
    return orjson.dumps(
        {name: _plain(value) for name, value in named.items()}, option=orjson.OPT_SERIALIZE_NUMPY
    )


def write_currents(field: CurrentField, options: object = None) -> bytes:
    return encode(name_currents(field))


def write_profiles(forecast: ProfileForecast, options: object = None) -> bytes:
    return encode(name_profiles(forecast))


def _plain(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind == "M":
        return stamps(value)
    return np.ascontiguousarray(value) if value.ndim else value.item()
