"""Surfacings from NetCDF: a Seaglider's file for each dive, and the IOOS and OceanGliders layouts."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from typing import Any

import h5py
import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Mask
from oceanahead.read import cf, netcdf
from oceanahead.read.gliders import seaglider
from oceanahead.read.gliders.surfacing import Surfacing, seconds_of
from oceanahead.read.source import Source
from oceanahead.read.units import conversion
from oceanahead.read.variables import Variable

_CURRENTS = (("u", "v"), ("wcur_x", "wcur_y"), ("water_velocity_eastward", "water_velocity_northward"))
_FLAGS = ("u_qc", "v_qc", "wcur_qc", "depth_avg_curr_qc")
_BAD_FLAGS = (3, 4, 9)
_FIX_AT_END = ("time_gps_end", "latitude_gps_end", "longitude_gps_end")
_MIDDLES = (("time_uv", "lat_uv", "lon_uv"), ("time_uv", "latitude_uv", "longitude_uv"))
_SEAGLIDER_NAMES = (
    *("log_gps_time", "log_gps_lat", "log_gps_lon", "log_gps_qc"),
    *("depth_avg_curr_east", "depth_avg_curr_north", "depth_avg_curr_qc"),
)
_DEPLOYMENT = re.compile(r"([\w.]+?)[-_]\d{8}T\d{4}.*")

Variables = Mapping[str, Variable]


def holds_surfacings(source: Source) -> bool:
    with netcdf.contents(source) as file:
        return bool({"log_gps_time", "time_uv"} & {str(name).lower() for name in file.variables})


def surfacings_in(source: Source) -> list[Surfacing]:
    if dive := _seaglider_in_hdf5(source):
        return _seaglider(*dive)
    with netcdf.contents(source) as file:
        variables = {str(name).lower(): variable for name, variable in file.variables.items()}
        if "log_gps_time" in variables:
            return _seaglider(variables, file.attrs)
        if "time_uv" in variables:
            return _ioos(variables, file.attrs)
    raise InvalidInput("no_surfacings", "It has neither a Seaglider's log_gps_time nor an IOOS glider file's time_uv.")


def _seaglider_in_hdf5(source: Source) -> tuple[Variables, Mapping[str, Any]] | None:
    """The NetCDF library takes 0.1 s to list the 570 variables of one dive, and a mission has hundreds of dives."""
    content = source.content
    with suppress(OSError, KeyError), h5py.File(BytesIO(content) if isinstance(content, bytes) else content) as file:
        if "log_gps_time" in file:
            variables = {name: _loaded(name, file[name]) for name in _SEAGLIDER_NAMES if name in file}
            return variables, {name: np.ravel(file.attrs[name])[0] for name in file.attrs.keys() & {"glider"}}
    return None


def _loaded(name: str, stored: h5py.Dataset) -> Variable:
    check_decoded_size(stored.nbytes, name, "It is not a Seaglider's file.")
    attributes = {key: stored.attrs[key] for key in ("units", "_FillValue") if key in stored.attrs}
    attributes = {key: value.decode() if isinstance(value, bytes) else value for key, value in attributes.items()}
    return Variable.holding(name, tuple(map(str, range(stored.ndim))), stored[()], attributes)


def _seaglider(variables: Variables, attributes: Mapping[Any, Any]) -> list[Surfacing]:
    """Of a dive's three fixes, it runs from the second to the third."""
    if not variables.keys() >= {"log_gps_lat", "log_gps_lon"}:
        raise InvalidInput("no_surfacings", "It has log_gps_time, but no log_gps_lat and log_gps_lon.")
    time = seconds_of(cf.times(variables["log_gps_time"]))
    lat, lon = (cf.numbers(variables[name]) for name in ("log_gps_lat", "log_gps_lon"))
    if not time.shape == lat.shape == lon.shape == (3,):
        raise InvalidInput("no_surfacings", "It is not the file of one dive. Give the p*.nc files.")
    if "log_gps_qc" in variables and _is_bad(variables["log_gps_qc"])[-1]:
        return []
    u, v = _current(variables, [("depth_avg_curr_east", "depth_avg_curr_north")])
    glider = seaglider.name_of(attributes["glider"]) if "glider" in attributes else None
    return [Surfacing(time[2], lat[2], lon[2], u[0], v[0], time[1], glider, rank=1)]


def _ioos(variables: Variables, attributes: Mapping[Any, Any]) -> list[Surfacing]:
    """`time_uv` is the middle of a dive. Without the fix at its end, the middle stands for the whole dive."""
    names = next((names for names in (_FIX_AT_END, *_MIDDLES) if variables.keys() >= set(names)), None)
    if names is None:
        raise InvalidInput("no_surfacings", "It has time_uv, but no lat_uv and lon_uv.")
    time, middle = (seconds_of(cf.times(variables[name])).ravel() for name in (names[0], "time_uv"))
    lat, lon = (cf.numbers(variables[name]).ravel() for name in names[1:])
    start = np.minimum(time, 2 * middle - time)
    rows = np.column_stack(np.broadcast_arrays(time, lat, lon, *_current(variables, _CURRENTS), start))
    rows = rows[np.isfinite(rows[:, :3]).all(axis=1)]
    _, firsts = np.unique(rows[:, 0], return_index=True)  # Some files repeat a dive's values at each of its samples.
    glider = named[1] if (named := _DEPLOYMENT.fullmatch(str(attributes.get("id", ""))[:200])) else None
    return [Surfacing(*row)._replace(glider=glider) for row in rows[firsts].tolist()]


def _current(variables: Variables, names: Sequence[tuple[str, str]]) -> tuple[Float64Array, Float64Array]:
    """In m/s; NaN where it is absent or flagged as bad."""
    pair = next((pair for pair in names if variables.keys() >= set(pair)), None)
    if pair is None:
        return np.full(1, np.nan), np.full(1, np.nan)
    u, v = (_in_metres_a_second(variables[name], name) for name in pair)
    for name in variables.keys() & _FLAGS:
        u = np.where(_is_bad(variables[name]), np.nan, u)
    return u, v


def _in_metres_a_second(variable: Variable, name: str) -> Float64Array:
    units = cf.text(variable, "units") or "m/s"
    if not (to_wanted := conversion(units, "m/s")):
        raise InvalidInput("bad_units", f"{name} is in {quoted(units)}, which is not a speed.")
    return np.asarray(cf.numbers(variable).ravel() * to_wanted.scale)


def _is_bad(flags: Variable) -> Mask:
    """A Seaglider's flags are characters."""
    values = cf.stored(flags).ravel()
    return np.isin(values, np.array(_BAD_FLAGS).astype("S1") if values.dtype.kind == "S" else _BAD_FLAGS)
