"""What a Python caller hands over, as ocean types."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from oceanahead.errors import InvalidInput
from oceanahead.formats.reading import read_currents, read_profiles
from oceanahead.formats.source import Source
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.profiles import Profiles
from oceanahead.options import ReadOptions

if TYPE_CHECKING:
    from xarray import Dataset

Data: TypeAlias = "Dataset | str | PathLike[str] | Iterable[str | PathLike[str]]"


def currents_in(data: Data, options: ReadOptions, last_days: int | None = None) -> CurrentField:
    if not is_dataset(data):
        return read_currents(sources_at(data), options, last_days)
    from oceanahead.formats.currents.dataset import from_dataset

    return from_dataset(data, options, last_days).in_time_order()  # type: ignore[arg-type]


def profiles_in(data: Data, options: ReadOptions) -> Profiles:
    if not is_dataset(data):
        return read_profiles(sources_at(data), options)
    from oceanahead.formats.profiles.dataset import from_dataset

    return from_dataset(data, options).in_order()  # type: ignore[arg-type]


def is_dataset(data: object) -> bool:
    """Told without importing xarray, which a command that reads JSON never needs."""
    return hasattr(data, "data_vars")


def sources_at(paths: object) -> list[Source]:
    several = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not several or not all(isinstance(path, str | PathLike) for path in several):
        raise InvalidInput("no_data", "Give an xarray Dataset, a path, or several paths.")
    return [Source.at(Path(path)) for path in several]  # type: ignore[arg-type]
