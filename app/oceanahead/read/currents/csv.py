"""Currents as a long table: one row for each time and place."""

import re

import numpy as np
import pandas as pd

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Float64Array
from oceanahead.read import names
from oceanahead.read.currents import axes, rows, velocity
from oceanahead.read.currents.flags import USUAL_BAD, is_flag_of
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from oceanahead.read.table import Column, Table, read_table

_HEADERS = frozenset(
    name
    for quantity in (*velocity.QUANTITIES, "u_geostrophic", "v_geostrophic")
    for name in " ".join(names.KNOWN[quantity]).split()
)
# Units run into a name, as in `u_cm_s`, `U cm/s` or `depth_ft`.
_UNITS_AFTER_NAME = re.compile(r"(.+?)_(?:in_)?([cm]?m_?(?:per_)?s(?:ec|_?1)?|mps|knots|kts?|kn|m|ft|deg|deg_?[ne])")


def read(source: Source, options: ReadOptions) -> rows.Rows:
    stated = options.variables or {}
    chosen = {names.plain(name) for name in stated.values()}
    table = read_table(source, lambda name: name in chosen or _split(name)[0] in _HEADERS)
    picked = {part: table.named(name) for part, name in stated.items()}
    columns = _by_name(table, [*picked.values()])
    stated = {part: column.header for part, column in picked.items()}
    offered: dict[str, dict[str, str]] = {name: {} for name in columns}
    found = velocity.find_components(offered, stated)
    if len(found) == 1:
        raise velocity.missing_component(next(iter(found)), source.label)
    time = table.times(stated.get("time"))
    if time is None:
        raise InvalidInput(
            "no_time",
            f"{source.label} has no time column; name it with the variables option, as time=NAME. {table.listing}",
        )
    units = {part: _units(table, columns[name]) for part, name in found.items()}
    scales, notes = velocity.units_of(found, units, options.units)
    arrays = {part: table.numbers(columns[name]).astype(np.float32) for part, name in found.items()}
    flags = [c for c in table.columns if is_flag_of([columns[n].name for n in found.values()], c.name)]
    if flags:
        bad = np.any([pd.to_numeric(flag.cells, errors="coerce").isin(USUAL_BAD) for flag in flags], axis=0)
        arrays = {part: np.where(bad, np.nan, values) for part, values in arrays.items()}
        if bad.any():
            notes.append(f"Dropped {np.count_nonzero(bad):,} row(s) flagged as bad.")
    coordinates = {}
    for axis in ("depth", "lat", "lon"):
        if name := names.find(axis, offered, stated):
            coordinates[axis] = _depths(table, columns[name]) if axis == "depth" else table.degrees(columns[name])
    if ("lat" in coordinates) != ("lon" in coordinates):
        raise InvalidInput(
            "missing_field",
            f"{source.label} has only one of latitude and longitude; name both with the variables option, "
            f"as lat=NAME,lon=NAME. {table.listing}",
        )
    read = rows.Rows(time, coordinates, velocity.in_metres_per_second(arrays, scales), tuple(notes))
    return rows.checked(read, lambda row: f"{source.label}, line {table.line(row)}")


def _split(name: str) -> tuple[str, str | None]:
    """A column's name, and any units run into it."""
    match = _UNITS_AFTER_NAME.fullmatch(name)
    return (match[1], match[2]) if match and match[1] in _HEADERS else (name, None)


def _by_name(table: Table, picked: list[Column]) -> dict[str, Column]:
    """Columns under their names without units; those that the user picked, under their headers."""
    columns: dict[str, Column] = {}
    names_picked = {_split(column.name)[0] for column in picked}
    for column in table.columns:
        name = _split(column.name)[0]
        first = columns.setdefault(name, column)
        if name in _HEADERS - names_picked and not first.cells.equals(column.cells):
            raise InvalidInput(
                "ambiguous_variable",
                f"{table.name} has both {quoted(first.header)} and {quoted(column.header)}. Keep one, or choose "
                "with the variables option.",
            )
    return columns | {column.header: column for column in picked}


def _depths(table: Table, column: Column) -> Float64Array:
    return axes.as_depths(table.numbers(column), column.name, _units(table, column, shared=False) or "m")


def _units(table: Table, column: Column, shared: bool = True) -> str | None:
    """From the header or the row under it or, for a current, from a column of units."""
    if own := column.units or _split(column.name)[1]:
        return own
    if shared and (listed := table.find(["units", "unit"])):
        stated = {str(cell).strip() for cell in listed.cells.dropna().unique()}
        if len(stated) > 1:
            raise InvalidInput("conflicting_units", f"{table.name} mixes units. Convert all its rows to one.")
        return next(iter(stated), None)
    return None
