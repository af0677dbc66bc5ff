"""The one door for observations, whatever their format.

Readers are imported when they are needed: a JSON request must not wait for what only files use.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import FASTEST, Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.physics.depth_average import depth_average
from oceanahead.physics.seabed import with_seabed
from oceanahead.read import arrays, isolation
from oceanahead.read.fields.subjects import SizeCheck, Subject, Wanted
from oceanahead.read.fields.summary import Summary
from oceanahead.read.folders import files_and_notes
from oceanahead.read.opening import decode, holds_arrays
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.arrays import profiles_from
from oceanahead.read.profiles.collector import cropped
from oceanahead.read.source import Source

if TYPE_CHECKING:
    from xarray import Dataset

__all__ = [
    "Data",
    "decode",
    "read_currents",
    "read_field",
    "read_profiles",
    "read_sound_field",
    "read_wind",
    "read_wind_beside_currents",
    "sources_of",
    "survey_currents",
]

Data: TypeAlias = "Dataset | str | PathLike[str] | Iterable[str | PathLike[str] | Source]"
"""What callers hand over: an xarray Dataset, paths, or what a request held."""
Decoded: TypeAlias = dict[str, Any]
"""A JSON or safetensors body, as `decode` gives it."""

_AS_IT_IS = ReadOptions()
_MENDED_BY_OPTIONS = ("no_wind", "no_time", "bad_time", "missing_units", "ambiguous_variable", "ambiguous_direction")


def read_currents(
    data: "Data | Decoded | Field",
    options: ReadOptions,
    last_days: int | None = None,
    *,
    now: np.datetime64 | None = None,
    dive_depth: float | None = None,
    check_size: SizeCheck | None = None,
) -> Field:
    """`u` and `v` in time order, averaged from the surface to `dive_depth` if that is given.

    With `last_days`, files load no more than so many days up to `now` need, and all frames after it.
    """
    if isinstance(data, Field):
        field = data.cropped(options.box, options.max_depth)
    elif (named := _plain_body(data := _gathered(data), options)) is not None:
        field = arrays.currents_from(named).in_time_order()
    else:
        from oceanahead.read.fields.vectors import CURRENTS

        return _read(data, CURRENTS, options, Wanted(last_days, now, dive_depth, check_size=check_size))
    return depth_average(with_seabed(field, dive_depth), dive_depth) if dive_depth else field


def survey_currents(data: Data, options: ReadOptions, last_days: int) -> tuple[Field, Summary]:
    """A summary of all the currents in files of the user's own, and a field that holds at least their last days."""
    from oceanahead.read.fields.vectors import CURRENTS

    summary = Summary()
    field = _read(_gathered(data), CURRENTS, options, Wanted(last_days, summary=summary))
    if summary.fastest > FASTEST:  # Read whole, the field says where.
        field, summary = read_currents(data, options), Summary()
    return field, summary


def read_wind(data: "Data | Decoded | Field", options: ReadOptions | None = None) -> Field:
    """`u10` and `v10` in time order, on the wind's own cells. In JSON they are `u` and `v`."""
    options = options or _AS_IT_IS
    if isinstance(data, Field):
        return data.cropped(options.box)
    if (named := _plain_body(data := _gathered(data), options)) is not None:
        return arrays.vectors_from(named, ("u10", "v10")).in_time_order()
    from oceanahead.read.fields.vectors import WIND

    return _read(data, WIND, options, Wanted())


def read_wind_beside_currents(data: "Data | Decoded | Field") -> Field:
    """The reading options are then the currents', so a refusal that asks for one says how to give it."""
    try:
        return read_wind(data)
    except InvalidInput as error:
        if error.code not in _MENDED_BY_OPTIONS:
            raise
        way_out = (
            "Reading options here are the currents'. To give the wind its own, convert it first: "
            "oceanahead inspect WIND_FILE --task wind -o wind.nc, with those options."
        )
        raise InvalidInput(error.code, f"{error.detail} {way_out}") from None


def read_field(data: "Data | Field", names: Sequence[str], options: ReadOptions | None = None) -> Field:
    """Variables on a grid: `("seabed",)`, in metres down and one frame, or `("temperature", "salinity")`.

    Each of the last two is named as the kind that the file has, such as `potential_temperature`.
    """
    options = options or _AS_IT_IS
    if isinstance(data, Field):
        return data.cropped(options.box, options.max_depth)
    from oceanahead.read.fields.scalars import SEABED, WATER

    return _read(_gathered(data), SEABED if "seabed" in names else WATER, options, Wanted())


def read_sound_field(data: Data, options: ReadOptions) -> Field | None:
    """`sound_speed` on (time, depth, lat, lon), from a model's grid. None if the data are casts."""
    from oceanahead.read import kinds
    from oceanahead.read.fields.scalars import sound_speed_of

    data = _gathered(data)
    if _is_dataset(data):
        is_grid = kinds.is_water_grid_dataset(data, options)
    else:
        is_grid = isolation.guarded(kinds.any_is_water_grid, files_and_notes(sources_of(data))[0], options)
    whole = options.model_copy(update={"position": None})
    return sound_speed_of(read_field(data, ("temperature", "salinity"), whole)) if is_grid else None


def read_profiles(data: "Data | Decoded | Profiles", options: ReadOptions) -> Profiles:
    """One series, in order of time and depth."""
    if isinstance(data, Profiles):
        return cropped(data, options) if options.box or options.max_depth else data
    if (named := _plain_body(data := _gathered(data), options)) is not None:
        return profiles_from(named).in_order()
    from oceanahead.read.profiles import files

    if isinstance(data, dict):
        return files.from_arrays(data, options).in_order()
    if _is_dataset(data):
        return files.from_dataset(data, options).in_order()
    sources, notes = files_and_notes(sources_of(data))
    with _saying_what_it_holds(sources, "casts", "missing_variable"):
        return isolation.guarded(files.read, sources, options).in_order().noted(*notes)


def sources_of(paths: object) -> list[Source]:
    several = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not several or not all(isinstance(path, Source | str | PathLike) for path in several):
        raise InvalidInput("no_data", "Give an xarray Dataset, a path, or several paths.")
    return [path if isinstance(path, Source) else Source.at(Path(path)) for path in several]  # type: ignore[arg-type]


def _gathered(data: "Data | Decoded") -> "Dataset | Decoded | list[Source]":
    return data if isinstance(data, dict) or _is_dataset(data) else sources_of(data)


def _plain_body(data: "Dataset | Decoded | list[Source]", options: ReadOptions) -> Mapping[str, Any] | None:
    """One body in the contract's own layout, taken whole: the path that must be fast."""
    if not options.reads_as_it_is:
        return None
    if isinstance(data, list):
        return decode(data[0]) if len(data) == 1 and holds_arrays(data[0]) else None
    return data if isinstance(data, dict) else None


def _read(data: "Dataset | Decoded | list[Source]", subject: Subject, options: ReadOptions, wanted: Wanted) -> Field:
    from oceanahead.read.fields import files

    if isinstance(data, dict):
        return files.from_arrays(data, subject, options, wanted)
    if not isinstance(data, list):
        return files.from_dataset(data, subject, options, wanted)
    sources, notes = files_and_notes(data)
    with _saying_what_it_holds(sources, subject.what, subject.absent):
        return isolation.guarded(files.read, sources, subject, options, wanted).noted(*notes)


@contextmanager
def _saying_what_it_holds(sources: list[Source], wanted: str, code: str) -> Iterator[None]:
    """A file that lacks what is wanted was more likely given to the wrong command than misnamed."""
    try:
        yield
    except InvalidInput as error:
        if error.code != code:
            raise
        from oceanahead.read import kinds

        held = isolation.guarded(kinds.of_files, sources[:1], _AS_IT_IS)[0].kinds
        if not held or wanted in held or sources[0].label not in error.detail:
            raise
        what = " and ".join(held).replace("keep_out", "keep-out areas")
        raise InvalidInput(code, f"{sources[0].label} seems to hold {what}, and no {wanted}. {error.detail}") from None


def _is_dataset(data: object) -> "TypeGuard[Dataset]":
    """Told without importing xarray, which most commands never need."""
    return hasattr(data, "data_vars")
