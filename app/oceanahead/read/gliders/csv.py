"""Surfacings from a table: a row for each, with its time, its fix and the dive's current."""

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Float64Array
from oceanahead.read.columns import units_of
from oceanahead.read.gliders.magnetic import MODELLED_NOTE, to_true_north
from oceanahead.read.gliders.surfacing import Surfacing, from_ddmm, is_fix, seconds_of
from oceanahead.read.source import Source
from oceanahead.read.table import Column, Table, read_table
from oceanahead.read.units import conversion

_START = ("start", "start_time", "dive_start", "time_start")
_END = ("end", "end_time", "dive_end", "time_end", "time_uv", "m_present_time")
_LAT = ("lat", "latitude", "lat_uv", "m_gps_lat")
_LON = ("lon", "longitude", "long", "lon_uv", "m_gps_lon")
_U = ("u", "depth_avg_curr_east", "wcur_x", "eastward_sea_water_velocity", "dac_u", "east", "m_water_vx")
_V = ("v", "depth_avg_curr_north", "wcur_y", "northward_sea_water_velocity", "dac_v", "north", "m_water_vy")
_GLIDER = ("glider", "vehicle", "platform", "glider_name", "vehicle_name")
_VARIATION = "m_gps_mag_var"
_KNOWN = {*_START, *_END, *_LAT, *_LON, *_U, *_V, *_GLIDER, _VARIATION}


def holds_surfacings(source: Source) -> bool:
    """A table of currents has the same columns, but for those that only a glider's has."""
    table = read_table(source, _KNOWN.__contains__)
    return bool(table.find(_U) and table.find((*_START, *_GLIDER, "m_water_vx", "depth_avg_curr_east")))


def surfacings_in(source: Source) -> tuple[list[Surfacing], list[str]]:
    """And notes. `u` and `v` are against true north; a Slocum's `m_water_vx` and `m_water_vy` are turned to it."""
    table = read_table(source, _KNOWN.__contains__)
    end, lat, lon = table.find(_END), table.find(_LAT), table.find(_LON)
    time = table.times(end.name if end else None)
    if time is None or not lat or not lon:
        raise InvalidInput("no_surfacings", f"Surfacings need the columns time, lat and lon. {table.listing}")
    east, north = table.find(_U), table.find(_V)
    if bool(east) != bool(north):
        raise InvalidInput("missing_variable", f"Give both u and v, or neither. {table.listing}")
    _check_glider_form(table, lat, lon)
    unknown = np.full(len(time), np.nan)
    start, names, variation = table.find(_START), table.find(_GLIDER), table.find([_VARIATION])
    starts = table.times(start.name) if start else None
    columns = (
        seconds_of(time),
        _degrees(table, lat),
        _degrees(table, lon),
        _speeds(table, east) if east else unknown,
        _speeds(table, north) if north else unknown,
        unknown if starts is None else seconds_of(starts),
        names.cells.fillna("").astype(str) if names else [None] * len(time),
    )
    surfacings = [Surfacing(*row) for row in zip(*columns, strict=True)]
    if not east:
        return surfacings, [f"{source.label} has no u and v, so it gives only fixes."]
    if east.name != "m_water_vx":
        return surfacings, []
    variations = table.numbers(variation) if variation else unknown
    variations = np.where(variations == 0, np.nan, variations)  # Zero until the receiver has given one.
    rows = zip(surfacings, variations, strict=True)
    turned = [to_true_north(row, west) for row, west in rows if is_fix(row.lat, row.lon)]
    return turned, [MODELLED_NOTE] if np.isnan(variations).any() else []


def _check_glider_form(table: Table, lat: Column, lon: Column) -> None:
    """A decoder may keep the sensors' names, and give decimal degrees under them."""
    if lat.name == "m_gps_lat":
        fixes = zip(table.numbers(lat), table.numbers(lon), strict=True)
        if any(is_fix(*fix) for fix in fixes):
            raise InvalidInput(
                "bad_coordinate",
                f"{table.where(lat)} may be decimal degrees or DDMM.mmm. Give degrees as lat, lon.",
            )


def _degrees(table: Table, column: Column) -> Float64Array:
    values = table.degrees(column)
    if not column.name.startswith("m_gps"):
        return values
    return np.array([from_ddmm(value) if abs(value) <= 18000 else np.nan for value in values])


def _speeds(table: Table, column: Column) -> Float64Array:
    if not (to_wanted := conversion(units_of(table, column, "u") or "m/s", "m/s")):
        raise InvalidInput("bad_units", f"Column {quoted(column.header)} is not in units of speed.")
    return table.numbers(column) * to_wanted.scale
