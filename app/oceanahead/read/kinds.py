"""What a file holds, by its header or, of a table, by its times and positions."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.ocean.findings import Findings
from oceanahead.read import axes, names, opening, regional
from oceanahead.read.fields import places
from oceanahead.read.fields.scalars import SEABED, WATER
from oceanahead.read.fields.subjects import Subject
from oceanahead.read.fields.vectors import CURRENTS, WIND
from oceanahead.read.gliders.files import is_glider_log
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles import files as profile_files
from oceanahead.read.profiles import quantities
from oceanahead.read.source import Source
from oceanahead.read.variables import Contents

if TYPE_CHECKING:
    import xarray as xr

Kind = Literal["currents", "casts", "wind", "surfacings", "bathymetry", "keep_out"]

_JSON_KEYS: dict[Kind, bytes] = {
    "keep_out": rb'"(Multi)?Polygon"',
    "casts": rb'"(casts|sound_speed|temperature)"\s*:',
    "currents": rb'"u"\s*:\s*\[',
    "surfacings": rb'"surfacings"\s*:|\A\W*\[\s*\{[^}]*"lat"',
}
_NO_DATA = {".toml": "a mission", ".ma": "a glider's waypoint list", ".gpx": "a route"}
_ANY = ReadOptions()


class Holdings(NamedTuple):
    kinds: tuple[Kind, ...]
    """The most likely first."""
    fault: OceanAheadError | None = None
    """Why there are none."""


def of_files(files: Sequence[Source], options: ReadOptions) -> list[Holdings]:
    """A file that cannot be read is no error here."""
    return [_of_file(file, options) for file in files]


def _of_file(file: Source, options: ReadOptions) -> Holdings:
    if what := _NO_DATA.get(PurePath(file.name).suffix.lower()):
        return Holdings((), InvalidInput("unsupported_format", f"{file.label} is {what}, and holds no observations."))
    logs: list[Kind] = []
    try:
        if is_glider_log(file) or file.name.lower().endswith((".cac", ".ccc")):
            logs = ["surfacings"]
            if file.kind != "netcdf":
                return Holdings(("surfacings",))
        if profile_files.format_reader(file):
            return Holdings(("casts",))
        if file.kind == "safetensors":
            return Holdings(("currents",) if "u" in opening.decode(file) else ("casts",))
        if opening.holds_arrays(file) or file.head(64).lstrip().startswith(b"["):
            body = file.read_bytes()
            kinds = [kind for kind, key in _JSON_KEYS.items() if re.search(key, body)]
            return Holdings(tuple(kinds), None if kinds else _nothing_known(file, ""))
        with opening.contents(file, options) as contents:
            # A glider's own currents are among its surfacings.
            kinds = logs + [kind for kind in _of_contents(contents, options) if not logs or kind == "casts"]
            listing = f" It holds {names.listed(contents.variables)}." if contents.variables else ""
            return Holdings(tuple(kinds), None if kinds else _nothing_known(file, listing))
    except OceanAheadError as error:
        return Holdings(tuple(logs), None if logs else error)


def _of_contents(contents: Contents, options: ReadOptions) -> list[Kind]:
    kinds: list[Kind] = []
    stated = (options.variables or {}).keys()
    current, wind = (_first_variable(subject, contents) for subject in (CURRENTS, WIND))
    if current is not None or not stated.isdisjoint(CURRENTS.roles):
        kinds.append("currents")
    if _has_casts(contents) or not stated.isdisjoint({*quantities.MEASURED} - {"depth"}):
        kinds.append("casts")
    if wind is not None and wind != current:
        kinds.append("wind")
    has_places = all(
        names.find(axis, contents.offered) or contents.named(xy) for axis, xy in (("lat", "y"), ("lon", "x"))
    )
    if not kinds and has_places and not contents.named("time") and _first_variable(SEABED, contents) is not None:
        kinds.append("bathymetry")
    return ["surfacings"] if kinds in ([], ["currents"]) and _is_a_track(contents) else kinds


def _is_a_track(contents: Contents) -> bool:
    """Whether it is a table with one row for each time, at no depth, whose position moves."""
    time, lat, lon = (
        contents.variables.get(names.find(axis, contents.offered) or "") for axis in ("time", "lat", "lon")
    )
    if contents.lines is None or not (time and lat and lon and lat.ndim) or names.find("depth", contents.offered):
        return False
    try:
        if len(np.unique(time.values)) == time.size:
            places.fixed_position(lat.values, lon.values)
    except InvalidInput as error:
        return error.code == "moving_platform"
    return False


def _first_variable(subject: Subject, contents: Contents) -> str | None:
    """None if the file lacks the subject, and empty if it is there but cannot be read as it stands."""
    try:
        return next(iter(subject.find(contents, _ANY, Findings()).sources.values()))
    except OceanAheadError as error:
        return None if error.code == subject.absent else ""


def _has_casts(contents: Contents) -> bool:
    """Something of the water, and either depths or a column for each depth."""
    try:
        found = quantities.find_measured(contents.offered, _ANY)
    except OceanAheadError:
        return True
    water = [contents.variables[name] for quantity, name in found.items() if quantity not in quantities.VERTICALS]
    if not water:
        return sum(name[:1].isdigit() for name in contents.variables) > 1 and contents.lines is not None
    return len(water) < len(found) or "depth" in axes.find(contents, water[0], None)[1]


def _nothing_known(file: Source, listing: str) -> OceanAheadError:
    return InvalidInput(
        "missing_variable",
        f"{file.label} has no currents, casts, wind, surfacings or bathymetry under a known name.{listing} Name them "
        "with the variables option, as u=NAME,v=NAME or depth=NAME,sound_speed=NAME.",
    )


def any_is_water_grid(files: Sequence[Source], options: ReadOptions) -> bool:
    for file in files:
        if file.kind in ("netcdf", "zarr"):
            with opening.contents(file, options) as contents:
                if _is_water_grid(contents, options):
                    return True
    return False


def is_water_grid_dataset(dataset: "xr.Dataset", options: ReadOptions) -> bool:
    return _is_water_grid(Contents.of(dataset), options)


def _is_water_grid(contents: Contents, options: ReadOptions) -> bool:
    """Whether it has temperature, salinity or sound speed in rows and columns of places."""
    try:
        measured = contents.variables[next(iter(WATER.find(contents, options, Findings()).sources.values()))]
    except InvalidInput as error:
        if error.code not in (WATER.absent, "bad_option"):
            raise
        return False
    if regional.recognises(contents, options.box):
        return True
    found = axes.find(contents, measured, options.variables)[1]
    sizes = {dim: size for axis in ("lat", "lon") if axis in found for dim, size in found[axis].sizes.items()}
    along_time = found["time"].dims if "time" in found else ()
    horizontal = [size for dim, size in sizes.items() if dim not in along_time]
    return len(horizontal) == 2 and max(horizontal) > 1
