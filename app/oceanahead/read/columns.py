"""A table as variables along its rows, so that it is read just as a NetCDF file is."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from oceanahead.errors import InvalidInput
from oceanahead.read import dialects, flags, names, time_columns, units
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles import text
from oceanahead.read.source import Source
from oceanahead.read.table import Column, Table, time_above
from oceanahead.read.variables import Contents, Variable

# Words that may follow a known name, as in `direction toward`, and stay in its description.
_QUALIFIERS = re.compile(r"(_(going|coming|to|towards?|from|true|mag|magnetic))+$")
_BEARINGS = "direction", "direction_to", "direction_from"
_POINTS = "N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"
_COMPASS = {point: 22.5 * place for place, point in enumerate(_POINTS)} | dict.fromkeys(("CALM", "VAR", "VRB"), np.nan)
_SPELLED_OUT = r"ORTH|OUTH|AST|EST|[\s-]"
_HEMISPHERE = re.compile(r"hem|^(l[ao][a-z]*_)?(n_?s|e_?w)$|^l[ao][a-z]*_dir")
_MINUTES = re.compile(r"(l[ao][a-z]*_)?min(ute)?s?")
_SECONDS = re.compile(r"(l[ao][a-z]*_)?sec(ond)?s?")
_BARE_FLAG = re.compile(r"(?<!qc)(?<!qc_)flags?$")
_OF_GAPS = re.compile(r"(?i)missing|fill.?value|no.?data|null|bad.?flag")
_A_FILL = re.compile(r"(?<![\w.:/-])(-\d+(?:\.\d+)?|99[9.]*9|99)(?![\w:/-]|\.\d)")
_SAYS_UNITS = re.compile(
    r"((?:[a-z]+ ){0,3}?)"  # What is measured.
    r"(?:(?:are |is )?(?:given |measured )?in |units? ?[:=] ?)"
    r"((?:deg(?:rees?)? )?[\w/°]+(?:, ?[\w/°]+(?=,|$))*)"  # One unit, or a list.
)
_SEA_BIRDS_FILL = -9.99e-29
_RELATIVE_HEIGHT = re.compile(r"(height|distance|depth|z)_(above|below|from)_.+")


def table_of(source: Source, options: ReadOptions) -> Table:
    stated = {names.plain(name) for name in (options.variables or {}).values()}
    return dialects.plain_table(source, lambda name: name in stated or _split(name)[0] in names.ALL_KNOWN)


def contents_of(table: Table, options: ReadOptions) -> Contents:
    """Columns are parsed when they are first used, so that one of remarks is never a fault."""
    role_of = {table.named(name): role for role, name in (options.variables or {}).items()}
    variables: dict[str, Variable] = {}
    first_named: dict[str, Column] = {}
    for column in table.columns:
        name, _ = _split(column.name)
        if owner := flags.owner_of(name):
            name = name.replace(owner, _split(owner)[0], 1)  # `temp_c_qc` goes with `temp_c`, which is now `temp`.
        if role_of.get(column) == "time" or (time_columns.is_time_name(name) and column not in role_of):
            continue
        if (first := first_named.setdefault(name, column)) is not column:
            if column not in role_of and (name not in names.ALL_KNOWN or _is_repeat(table, column, first)):
                continue
            while name in variables:
                name += " "  # The same name to `names.find`, which asks the user to choose.
        variables[name] = _variable(table, name, column, role_of.get(column))
    contents = Contents(variables, _attributes(table), table.columns[0].cells.index.to_numpy())
    return contents.assign(*_time(table, options), *_position_above(contents))


def _split(name: str) -> tuple[str, str | None]:
    """A name, and any units run into it: `temp_f` is `temp` in Fahrenheit."""
    words = name.split("_", 8)
    for cut in range(1, len(words)):
        stem = "_".join(words[:cut])
        rest = _QUALIFIERS.sub("", "_" + "_".join(words[cut:])).removeprefix("_in")[1:]
        quantities = names.ALL_KNOWN.get(stem, ())
        if rest and any(units.are_usual_for(quantity, rest) for quantity in quantities):
            return stem, rest
    stem = _QUALIFIERS.sub("", name.removesuffix("_deg"))
    return (stem if any(role.endswith("direction") for role in names.ALL_KNOWN.get(stem, ())) else name), None


def units_of(table: Table, column: Column, role: str | None = None) -> str:
    """From the header or the row under it or, for a speed, from a column of units."""
    name, run_in = _split(column.name)
    if own := column.units or run_in:
        return own
    if _RELATIVE_HEIGHT.fullmatch(name) and name.endswith("_ft"):
        return "ft"
    quantities = {role} if role else names.ALL_KNOWN.get(name, set())
    in_a_column = "" if quantities.isdisjoint(units.FLOWS) else table.units_column
    return in_a_column or _units_above(table, quantities)


def _units_above(table: Table, quantities: set[str]) -> str:
    """From a line above the header, such as `Depths in feet` or `Units: ft, m/s`."""
    for line in table.preamble if quantities & units.OURS.keys() else ():
        for subject, said in _SAYS_UNITS.findall(line[:200].lower()):
            endings = (names.plain(" ".join(subject.split()[first:])) for first in range(3))
            named = {each for name in endings for each in names.ALL_KNOWN.get(name.removesuffix("s"), ())}
            for word in re.split(r", ?", said):
                is_usual = any(units.are_usual_for(quantity, names.plain(word)) for quantity in quantities)
                if is_usual and (named & quantities or subject.strip() in ("", "all")):
                    return str(word)
    return ""


def _is_repeat(table: Table, column: Column, first: Column) -> bool:
    """Whether it says what the first column of its name does, perhaps in other units."""
    own, theirs = units_of(table, column), units_of(table, first)
    if column.cells.equals(first.cells) or own == theirs:
        return column.cells.equals(first.cells)
    conversions = [units.usual_spelling(spelling) for spelling in (own, theirs)]
    if not (conversions[0] and conversions[1]):
        return bool(own and theirs)
    ours, others = conversions[0][1](table.numbers(column)), conversions[1][1](table.numbers(first))
    return not (np.abs(ours - others) > 0.02 + 0.01 * np.abs(others)).any()


def _variable(table: Table, name: str, column: Column, role: str | None) -> Variable:
    attrs = {"long_name": column.header, "units": units_of(table, column, role)}
    if role == "cast" or "cast" in names.ALL_KNOWN.get(name, ()):
        return _lazy(table, name, float, partial(_labels, column), attrs)
    if name in names.ALL_KNOWN or flags.is_flag(name):
        about_it = (line[:200] for line in table.preamble if names.plain(line).startswith(f"{column.name}_"))
        attrs["comment"] = "\n".join(about_it)
    if role is None and flags.is_flag(name):
        return _lazy(table, name, float, partial(_flag_codes, column, attrs["comment"]), attrs)
    if role in ("lat", "lon") or not names.ALL_KNOWN.get(name, set()).isdisjoint(("lat", "lon")):
        return _lazy(table, name, float, partial(_angles, table, column), attrs)
    if any(known.endswith(_BEARINGS) for known in (role or "", *names.ALL_KNOWN.get(name, ()))):
        return _lazy(table, name, float, partial(_bearings, table, column), attrs)
    return _lazy(table, name, float, partial(table.numbers, column), attrs)


def _bearings(table: Table, column: Column) -> Any:
    """Degrees, or points of the compass such as NNE or South-west."""
    if column.cells.dtype.kind in "fiu":
        return table.numbers(column)
    words = column.cells.astype(str).str.upper().str.replace(_SPELLED_OUT, "", regex=True)
    is_word = words.isin(_COMPASS)
    return np.where(is_word, words.map(_COMPASS), table.numbers(replace(column, cells=column.cells.mask(is_word))))


def _angles(table: Table, column: Column) -> Any:
    """Decimal degrees, or such as `44°30.0'N`. The minutes and the hemisphere may have columns of their own."""
    if re.search(r"(?i)d[.,]?mm", column.units or ""):
        raise InvalidInput("bad_coordinate", f"{table.where(column)} runs degrees and minutes together. Give degrees.")
    try:
        degrees = table.numbers(column)
    except InvalidInput:
        codes, spellings = pd.factorize(column.cells)
        angles = [
            text.degrees(str(spelling)) if re.search(r"[NSEW°:]|\d \d", str(spelling)) else None
            for spelling in spellings
        ]
        if None in angles:
            raise
        degrees = np.array([*angles, np.nan])[codes]
    following = table.columns[table.columns.index(column) + 1 :][:3]
    if following and _MINUTES.fullmatch(following[0].name) and not (degrees % 1 > 0).any():
        minutes = table.numbers(following[0])
        if following[1:] and _SECONDS.fullmatch(following[1].name):
            minutes = minutes + table.numbers(following[1]) / 60
        degrees = np.copysign(np.abs(degrees) + minutes / 60, degrees)
    negative = ("S", "SOUTH") if column.name.startswith("la") else ("W", "WEST")
    for other in following:
        if _HEMISPHERE.search(other.name):
            is_negative = other.cells.astype(str).str.strip().str.upper().isin(negative)
            degrees = np.where(is_negative, -np.abs(degrees), degrees)
    return degrees


def _flag_codes(column: Column, legend: str) -> Any:
    """Where a bare `flag` is mostly 0 or false, any other number is a fault. Where mostly empty, so is any sign."""
    codes = flags.codes_of(Variable.holding(column.name, ("row",), column.cells.to_numpy()))
    if legend or not _BARE_FLAG.search(column.name):
        return codes
    if (codes == 0).mean() > 0.5:
        return np.where(np.abs(codes) > 0, flags.BAD, codes)
    return np.where(np.isnan(codes) & column.cells.notna() & (column.cells.isna().mean() > 0.5), flags.BAD, codes)


def _lazy(table: Table, name: str, dtype: Any, parse: Callable[[], Any], attrs: dict[str, str]) -> Variable:
    parsed = cache(parse)
    return Variable(name, ("row",), (len(table),), np.dtype(dtype), attrs, lambda key: parsed()[key])


def _labels(column: Column) -> Any:
    """A number for each station, whatever the case and the spaces in its name."""
    codes, spellings = pd.factorize(column.cells, use_na_sentinel=False)
    tidied = ["".join(str(name).casefold().replace("\u200b", "").split()) for name in spellings]
    station_of_spelling, _ = pd.factorize(np.array(tidied))
    return station_of_spelling[codes]


def _time(table: Table, options: ReadOptions) -> list[Variable]:
    name = (options.variables or {}).get("time")
    if found := time_columns.find(table, name):
        return [_lazy(table, name or "time", "M8[s]", partial(found.read, options.date_order), {})]
    if (above := time_above(table.preamble, table.name)) is None:
        return []
    note = "Took the time from the lines above the table."
    return [_lazy(table, "time", "M8[s]", lambda: above.read(options.date_order).repeat(len(table)), {"note": note})]


def _position_above(contents: Contents) -> list[Variable]:
    if any("lat" in names.ALL_KNOWN.get(name, ()) for name in contents.variables):
        return []
    stated = (contents.attribute(f"start_{axis}", axis, axis[:3]) for axis in ("latitude", "longitude"))
    lat, lon = text.position(*(text.degrees(angle or "") for angle in stated))
    return [] if lat is None else [Variable.holding("lat", (), lat), Variable.holding("lon", (), lon)]


def _attributes(table: Table) -> dict[str, Any]:
    """What stands above the table, and what a column of words such as `coord_sys` says in its first row."""
    first_row = {column.name: column.cells.iloc[0] for column in table.columns if column.cells.dtype.kind not in "fiub"}
    in_words = {name: cell for name, cell in first_row.items() if isinstance(cell, str) and cell[:1].isalpha()}
    about_gaps = (line[:200] for line in table.preamble if _OF_GAPS.search(line[:200]))
    fills = [_SEA_BIRDS_FILL, *(float(fill) for line in about_gaps for fill in _A_FILL.findall(line))]
    return in_words | table.attributes | {"missing_values": fills}
