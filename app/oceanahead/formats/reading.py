"""The one door for observations, whatever their format."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from oceanahead.formats import arrays, isolation, json, safetensors
from oceanahead.formats.folders import files_of
from oceanahead.formats.profiles.arrays import profiles_from
from oceanahead.formats.source import Source
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.profiles import Profiles
from oceanahead.options import ReadOptions

_DECODERS = {"json": json.decode, "safetensors": safetensors.decode}


def read_currents(sources: Sequence[Source], options: ReadOptions, last_days: int | None = None) -> CurrentField:
    """The sources as one field in time order. With `last_days`, files load no more than those need."""
    if _is_plain(sources, options):
        return arrays.currents_from(decode(sources[0])).in_time_order()
    field: CurrentField = _read_files("currents", sources, options, last_days)
    return field


def read_profiles(sources: Sequence[Source], options: ReadOptions) -> Profiles:
    """The sources as one series, in order of time and depth."""
    if _is_plain(sources, options):
        return profiles_from(decode(sources[0])).in_order()
    profiles: Profiles = _read_files("profiles", sources, options)
    return profiles.in_order()


def decode(source: Source, variables: Mapping[str, str] | None = None) -> dict[str, Any]:
    """A JSON or safetensors source as named arrays."""
    return _DECODERS[source.kind](source.read_bytes(), variables)


def _is_plain(sources: Sequence[Source], options: ReadOptions) -> bool:
    """One body in the contract's own layout, taken whole: the path that must be fast."""
    return len(sources) == 1 and sources[0].kind in _DECODERS and options.reads_as_it_is


def _read_files(task: str, sources: Sequence[Source], *arguments: object) -> Any:
    # Loaded late, because xarray and pandas take longer to import than the service takes to start.
    reader = f"oceanahead.formats.{task}.files:read"
    files = files_of(sources)
    if any(isinstance(file.content, bytes) and file.kind == "netcdf" for file in files):
        return isolation.read(reader, files, *arguments)
    return resolve_name(reader)(files, *arguments)
