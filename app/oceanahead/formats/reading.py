"""The one door for observations, whatever their format."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from oceanahead.formats import arrays, json, safetensors
from oceanahead.formats.profiles.arrays import profiles_from
from oceanahead.formats.source import Source
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.profiles import Profiles
from oceanahead.options import ReadOptions

_DECODERS = {"json": json.decode, "safetensors": safetensors.decode}


def read_currents(
    sources: Sequence[Source], options: ReadOptions, last_days: int | None = None
) -> CurrentField:
    """The sources as one field in time order. With `last_days`, files load no more than those need."""
    if _is_plain(sources, options):
        return arrays.currents_from(decode(sources[0])).in_time_order()
    field: CurrentField = _reader("currents")(sources, options, last_days)
    return field.in_time_order()


def read_profiles(sources: Sequence[Source], options: ReadOptions) -> Profiles:
    """The sources as one series, in order of time and depth."""
    if _is_plain(sources, options):
        return profiles_from(decode(sources[0])).in_order()
    profiles: Profiles = _reader("profiles")(sources, options)
    return profiles.in_order()


def decode(source: Source) -> dict[str, Any]:
    """A JSON or safetensors source as named arrays."""
    return _DECODERS[source.kind](source.read_bytes())


def _is_plain(sources: Sequence[Source], options: ReadOptions) -> bool:
    """One body in the contract's own layout, taken whole: the path that must be fast."""
    return (
        len(sources) == 1
        and sources[0].kind in _DECODERS
        and options.model_fields_set.isdisjoint(_READ_OPTIONS)
    )


_READ_OPTIONS = frozenset(ReadOptions.model_fields)


def _reader(task: str) -> Any:
    # Loaded late, because xarray and pandas take longer to import than the service takes to start.
    return resolve_name(f"oceanahead.formats.{task}.files:read")
