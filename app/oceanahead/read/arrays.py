"""The contract's named arrays, which JSON and safetensors both carry, to and from the ocean types."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import SECONDS_IN_DAY, parse_times
from oceanahead.ocean.types import Times
from oceanahead.read.options import ReadOptions

Value = TypeVar("Value")

DATA = ("u", "v", "u_std", "v_std", "sound_speed", "sound_speed_std", "temperature", "salinity")
COORDINATES = ("depth", "lat", "lon")
DTYPES: dict[str, type[np.floating[Any]]] = dict.fromkeys(DATA, np.float32) | dict.fromkeys(COORDINATES, np.float64)

_KEYS = (*DTYPES, "time", "casts", "frame_seconds")
_KNOWN = {*_KEYS, "model", "notes", "acoustics", "extended_below"}
_SPELLINGS = {
    "latitude": "lat",
    "longitude": "lon",
    "times": "time",
    "depths": "depth",
    "lats": "lat",
    "lons": "lon",
}
# Sent in the body, these would be ignored, and the answer would look right.
_OPTIONS = {
    *ReadOptions.model_fields,
    *("format", "steps", "depth_average", "at", "bottom_depth", "depth_step"),
    *("frequency", "source_depth", "receiver_depth", "range_km"),
}


def under_contract_keys(members: dict[str, Value], variables: Mapping[str, str] | None) -> dict[str, Value]:
    """`members` with their keys as the contract spells them."""
    if not variables and members.keys() <= _KNOWN:
        return members
    roles = {key.lower(): role for role, key in (variables or {}).items()}
    renamed: dict[str, Value] = {}
    for key, value in members.items():
        plain = key.strip().lower()
        name = roles.get(plain) or _SPELLINGS.get(plain, plain)
        if name in renamed:
            raise InvalidInput("repeated_field", f"The body gives {quoted(name)} twice.")
        renamed[name] = value
    return renamed


def check_unused_keys(named: Mapping[str, Any]) -> tuple[str, ...]:
    """A note on keys that mean nothing here. One that was meant to change the answer is refused."""
    unused = [name for name in named if name not in _KNOWN]
    if _asks_for_a_model(named):
        unused.insert(0, "model")
    for name in unused[:100]:
        if name in _OPTIONS or name == "model":
            raise InvalidInput("unknown_field", f"{name} is an option: give it in the query string, not the body.")
        if alike := get_close_matches(name[:40], [key for key in (*_KEYS, "date") if key not in named], 1, 0.75):
            meant = "time" if alike[0] == "date" else alike[0]
            if meant not in named:
                raise InvalidInput("unknown_field", f"The body has a key {quoted(name)}. Did you mean {meant}?")
    return (f"Ignored the key(s) {', '.join(quoted(name) for name in unused[:5])}.",) if unused else ()


def _asks_for_a_model(named: Mapping[str, Any]) -> bool:
    """A name in JSON text does. An answer that is sent back has an object there, which asks for nothing."""
    text = named.get("model")
    return isinstance(text, memoryview) and bytes(text[:1]) == b'"'


def times_from(texts: list[str], name: str = "time[{}]") -> Times:
    """ISO 8601, or any other spelling that can mean only one time. `name` locates a row in a refusal."""
    try:
        return parse_times(texts, name)
    except InvalidInput as refusal:
        from oceanahead.read.dates import read_texts  # It loads pandas.

        try:
            return read_texts(texts)
        except InvalidInput:
            raise refusal from None


def currents_from(named: Mapping[str, Any]) -> Field:
    return vectors_from(named, ("u", "v"))


def vectors_from(named: Mapping[str, Any], components: Sequence[str]) -> Field:
    """The keys `u` and `v` as a field's eastward and northward `components`."""
    east, north = components
    coordinates: dict[str, Any] = {name: np.atleast_1d(named[name]) for name in COORDINATES if name in named}
    notes = check_unused_keys(named)
    variables: dict[str, Any] = {east: required(named, "u"), north: required(named, "v")}
    if east == "u":
        variables |= {name: named[name] for name in ("u_std", "v_std") if name in named}
    elif variables[east].ndim == variables[north].ndim == 1:  # Wind at one point.
        variables = {name: values[:, None] for name, values in variables.items()}
    span = _frame_span(named["frame_seconds"]) if "frame_seconds" in named else None
    return Field.of(notes=notes, time=named.get("time"), frame_span=span, **coordinates, **variables)


def _frame_span(seconds: NDArray[Any]) -> np.timedelta64:
    """What each frame is a mean over; 0 for snapshots."""
    if seconds.size != 1 or seconds.dtype.kind not in "iu" or not 0 <= seconds.item() <= 366 * SECONDS_IN_DAY:
        raise InvalidInput("bad_value", "frame_seconds must be one whole number of seconds, from 0 to a year.")
    return np.timedelta64(seconds.item(), "s")


def required(named: Mapping[str, Any], name: str) -> NDArray[Any]:
    if name not in named:
        raise InvalidInput("missing_field", f"The body has no {name}.")
    values: NDArray[Any] = named[name]
    return values
