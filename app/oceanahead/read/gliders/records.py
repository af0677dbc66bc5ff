"""Surfacings as a request holds them: a list of `{"start", "time", "lat", "lon", "u", "v"}`."""

from collections.abc import Mapping, Sequence
from datetime import UTC
from math import nan
from typing import Any

import msgspec

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.ocean.limits import MIB
from oceanahead.ocean.times import parse_time
from oceanahead.read import json
from oceanahead.read.gliders.surfacing import Surfacing

_LARGEST_JSON = 32 * MIB


class _Record(msgspec.Struct, forbid_unknown_fields=True):
    time: str
    lat: float
    lon: float
    u: float | None = None
    v: float | None = None
    start: str | None = None
    glider: str | None = None


class _Wrapped(msgspec.Struct):
    surfacings: list[_Record]


def from_json(text: bytes | memoryview) -> list[Surfacing]:
    """The list, alone or as the `surfacings` of an object."""
    if len(text) > _LARGEST_JSON:
        raise TooLarge("too_large", f"surfacings is over {_LARGEST_JSON // MIB} MiB. Give the latest alone.")
    found = json.typed(text, list[_Record] | _Wrapped, "surfacings")
    return _surfacings(found if isinstance(found, list) else found.surfacings)


def from_mappings(rows: Sequence[Mapping[str, Any]]) -> list[Surfacing]:
    """Times may be any objects that print as ISO 8601."""
    plain = [{name: _plain(name, value) for name, value in row.items()} for row in rows]
    try:
        return _surfacings(msgspec.convert(plain, list[_Record]))
    except msgspec.ValidationError as error:
        raise InvalidInput("bad_value", f"surfacings: {str(error)[:200]}.") from None


def _plain(name: str, value: Any) -> Any:
    if name in ("start", "time") and value is not None:
        return str(value)
    return value.item() if hasattr(value, "item") else value


def _surfacings(records: list[_Record]) -> list[Surfacing]:
    return [
        Surfacing(
            _seconds(record.time, f"surfacings[{index}].time"),
            record.lat,
            record.lon,
            nan if record.u is None else record.u,
            nan if record.v is None else record.v,
            nan if record.start is None else _seconds(record.start, f"surfacings[{index}].start"),
            record.glider,
        )
        for index, record in enumerate(records)
    ]


def _seconds(text: str, name: str) -> float:
    return parse_time(text, name).replace(tzinfo=UTC).timestamp()
