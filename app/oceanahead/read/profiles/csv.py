"""Profiles as tables: a row for each sample, or a row for each time with a column for each depth."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from oceanahead.errors import InvalidInput
from oceanahead.ocean.types import Float64Array, Mask, Times
from oceanahead.read import dates, names
from oceanahead.read.profiles import flags, quantities, text
from oceanahead.read.profiles.legs import split_into_casts
from oceanahead.read.profiles.quantities import MEASURED, NAMEABLE, VERTICALS
from oceanahead.read.profiles.series import Series
from oceanahead.read.source import Source
from oceanahead.read.table import Column, Table, read_table

_KNOWN = {quantity: " ".join(names.KNOWN[quantity]).split() for quantity in NAMEABLE}
_ALL_KNOWN = {name for known in _KNOWN.values() for name in known}
_DEPTH_HEADER = re.compile(r"(\d+(?:\.\d+|,\d\d?)?) ?m?")
_ABOVE = {
    "lat": ("start_latitude", "latitude", "lat"),
    "lon": ("start_longitude", "longitude", "lon"),
    "time": ("cast_time_utc", "cast_time", "start_time_utc", "start_time", "time_utc", "datetime", "date", "time"),
}


def read(source: Source, series: Series) -> None:
    stated = series.options.variables or {}
    named = {names.plain(name) for name in stated.values()}
    table = read_table(source, lambda name: name in named or _without_units(name)[0] in _ALL_KNOWN)
    columns = _by_name(table, stated)
    offered = {name: {"units": units} for name, (_, units) in columns.items()}
    found = quantities.find_measured(offered, series.options)
    levels = [(match[1], column) for column in table.columns if (match := _DEPTH_HEADER.fullmatch(column.header))]
    if len(levels) > 1 and found.keys().isdisjoint(VERTICALS):
        measured, repeats = _unfolded(table, levels, series), len(levels)
    elif lacking := quantities.shortfall(found, source.label, table.listing):
        raise lacking
    else:
        measured, repeats = _measured(table, columns, found, series), 1
    above = _above(table)
    time = _times(table, stated, above, series)
    placing = {axis: name for axis in ("lat", "lon", "cast") if (name := names.find(axis, offered, stated))}
    if placing.keys() >= {"lat", "lon"}:
        lat, lon = (table.degrees(columns[placing[axis]][0]) for axis in ("lat", "lon"))
    else:
        position = text.position(text.degrees(above.get("lat", "")), text.degrees(above.get("lon", "")))
        lat, lon = (np.full(len(time), degrees, np.float64) for degrees in position)
    for name in ("time", "position"):
        for flag in flags.named_after(name, columns):
            time = np.where(np.isin(table.numbers(columns[flag][0]), flags.BAD_FIX), np.datetime64("NaT"), time)
    label = pd.factorize(columns[placing["cast"]][0].cells)[0].repeat(repeats) if "cast" in placing else None
    time, lat, lon = time.repeat(repeats), lat.repeat(repeats), lon.repeat(repeats)
    series.add_raw(split_into_casts(time, measured, lat, lon, series.findings, label=label))


def _without_units(name: str) -> tuple[str, str | None]:
    """`temp_f` is `temp` in Fahrenheit."""
    words = name.split("_", 6)
    for cut in range(1, len(words)):
        stem, units = "_".join(words[:cut]), "_".join(words[cut:])
        if stem in _ALL_KNOWN and any(stem in _KNOWN[q] and quantities.known_units(q, units) for q in MEASURED):
            return stem, units
    return name, None


def _by_name(table: Table, stated: Mapping[str, str]) -> dict[str, tuple[Column, str | None]]:
    """Each column with its units, under its name without them, and under any name that the user gave."""
    columns: dict[str, tuple[Column, str | None]] = {}
    for column in table.columns:
        name, units = _without_units(column.name)
        if name in _ALL_KNOWN and name in columns and not column.cells.equals(columns[name][0].cells):
            # In other units it is the same quantity again; in the same units, a rival that `find` refuses.
            name = f" {name}" if column.units == columns[name][0].units and not units else column.header + " (2)"
        columns[name] = column, column.units or units
    for name in stated.values():
        column = table.named(name)
        columns[name] = column, column.units or _without_units(column.name)[1]
    return columns


def _measured(
    table: Table, columns: Mapping[str, tuple[Column, str | None]], found: Mapping[str, str], series: Series
) -> dict[str, Float64Array]:
    def flagged(name: str) -> tuple[Float64Array, Float64Array]:
        """A column's numbers, and each of its flags."""
        own = [table.numbers(columns[flag][0]) for flag in flags.named_after(name, columns)]
        return table.numbers(columns[name][0]), np.reshape(own, (len(own), len(table.columns[0].cells)))

    values: dict[str, Float64Array] = {}
    bad: dict[str, Mask] = {}
    for quantity, name in found.items():
        values[quantity], codes = flagged(name)
        bad[quantity] = np.isin(codes, flags.BAD).sum(axis=0) > 0
        if f"{name}_adjusted" in columns:  # Argo, as ERDDAP and argopy give it.
            better, codes = flagged(f"{name}_adjusted")
            use = np.isfinite(better) | np.isin(codes, flags.CONDEMNED).any(axis=0)
            values[quantity] = np.where(use, better, values[quantity])
            bad[quantity] = np.where(use, np.isin(codes, flags.BAD).any(axis=0), bad[quantity])
            series.findings.add(flags.ADJUSTED, use.any())
    units = {quantity: columns[name][1] for quantity, name in found.items()}
    return flags.apply(quantities.in_our_units(values, units, series), bad, series.findings)


def _unfolded(table: Table, levels: list[tuple[str, Column]], series: Series) -> dict[str, Float64Array]:
    speed = np.column_stack([table.numbers(column) for _, column in levels])
    depth = np.tile([float(header.replace(",", ".")) for header, _ in levels], len(speed))
    series.findings.add("Read the columns whose names are numbers as sound speed at those depths.")
    return quantities.in_our_units({"depth": depth, "sound_speed": speed.ravel()}, {}, series)


def _above(table: Table) -> dict[str, str]:
    """The time and position that an instrument wrote above the table, as `name, value` or `name = value`."""
    pairs = (re.match(r"([^:=,;\t]+)[:=,;\t]+(.*)", line[:200]) for line in table.preamble)
    stated = {names.plain(pair[1]): value for pair in pairs if pair and (value := pair[2].strip(' ,;\t"'))}
    if stated.keys() >= {"date", "time"} and len(clock := stated["time"]) <= 11:
        stated["date"] += f" {clock[:2]}:{clock[2:]}" if clock.isdigit() else f" {clock}"
    return {axis: stated[name] for axis, spelt in _ABOVE.items() for name in spelt[::-1] if name in stated}


def _times(table: Table, stated: Mapping[str, str], above: Mapping[str, str], series: Series) -> Times:
    if (time := table.times(stated.get("time"))) is not None:
        return time
    if "time" not in above:
        raise InvalidInput(
            "missing_variable",
            f"{table.name} has no time. Add a column of times, or name it with variables=time=NAME. {table.listing}",
        )
    time = dates.read(pd.Series([above["time"]], index=["above the header"]), None, table.name)
    series.findings.add("Took the time of {n} cast(s) from the lines above the table.")
    return time.repeat(len(table.columns[0].cells))
