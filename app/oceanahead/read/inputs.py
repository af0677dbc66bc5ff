"""The one door for observations, whatever their format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from oceanahead.errors import InvalidInput
from oceanahead.ocean.casts import unstack
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.read import arrays, isolation, json, safetensors
from oceanahead.read.folders import files_of
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.arrays import profiles_from
from oceanahead.read.profiles.series import Series
from oceanahead.read.source import Source

if TYPE_CHECKING:
    from xarray import Dataset

Data: TypeAlias = "Dataset | str | PathLike[str] | Iterable[str | PathLike[str] | Source]"
"""What callers hand over: an xarray Dataset, paths, or what a request held."""

_DECODERS = {"json": json.decode, "safetensors": safetensors.decode}


def read_currents(data: "Data | Field", options: ReadOptions, last_days: int | None = None) -> Field:
    """One field in time order. With `last_days`, files load no more than those need."""
    if isinstance(data, Field):
        return data.cropped(options.box, options.max_depth)
    if _is_dataset(data):
        from oceanahead.read.currents.dataset import from_dataset

        return from_dataset(data, options, last_days).in_time_order()
    sources = sources_of(data)
    if _is_plain(sources, options):
        return arrays.currents_from(decode(sources[0])).in_time_order()
    field: Field = _read_files("currents", sources, options, last_days)
    return field


def read_profiles(data: "Data | Profiles", options: ReadOptions) -> Profiles:
    """One series, in order of time and depth."""
    if isinstance(data, Profiles):
        return _cropped(data, options) if options.box or options.max_depth else data
    if _is_dataset(data):
        from oceanahead.read.profiles.dataset import from_dataset

        return from_dataset(data, options).in_order()
    sources = sources_of(data)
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
    reader = f"oceanahead.read.{task}.files:read"
    files = files_of(sources)
    if any(isinstance(file.content, bytes) and file.kind == "netcdf" for file in files):
        return isolation.read(reader, files, *arguments)
    return resolve_name(reader)(files, *arguments)


def sources_of(paths: object) -> list[Source]:
    several = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not several or not all(isinstance(path, Source | str | PathLike) for path in several):
        raise InvalidInput("no_data", "Give an xarray Dataset, a path, or several paths.")
    return [path if isinstance(path, Source) else Source.at(Path(path)) for path in several]  # type: ignore[arg-type]


def _is_dataset(data: object) -> "TypeGuard[Dataset]":
    """Told without importing xarray, which a command that reads JSON never needs."""
    return hasattr(data, "data_vars")


def _cropped(profiles: Profiles, options: ReadOptions) -> Profiles:
    series = Series(options)
    series.add(unstack(profiles))
    cropped = series.profiles()
    return replace(cropped, notes=tuple(dict.fromkeys(profiles.notes + cropped.notes)))
