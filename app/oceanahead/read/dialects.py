"""Providers' tables that differ from a plain one, rewritten as plain ones."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from oceanahead.errors import InvalidInput
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.read import flags, json
from oceanahead.read.json_arrays import check_rows, count_bytes
from oceanahead.read.names import ALL_KNOWN, plain
from oceanahead.read.source import Source
from oceanahead.read.table import Column, Table, read_table
from oceanahead.read.time_columns import is_time_name

_NDBC_HEADER = re.compile(r"\A\s*#?YY(?:YY)? +MM +DD +hh(?P<minute> +mm)?\b")
_NDBC_UNITS = {"wdir": "degT", "wspd": "m/s", "dep": "m", "dir": "degT", "spd": "cm/s"}
_NDBC_BIN = re.compile(r"(dep|dir|spd)(\d\d)")
_OPEN_METEO_HEADER = b"latitude,longitude,elevation,utc_offset_seconds,"
_CO_OPS_KEYS = {"t": "Date Time", "s": "Speed", "d": "Direction", "b": "Bin", "g": "Gust"}
_WOCE_UNFLAGGED = ("number", "obs", "ctdnobs", "expocode", "sampno", "ctdraw", "theta")
_WOCE_HEADER = re.compile(r"(?m)^(.* QUALT1\b.*)\n(.*)\n( *\*{5}[ *]*)$")
_LEVEL_HEADER = re.compile(r"(\d+(?:\.\d+|,\d\d?)?) ?m?")


class _Erddap(msgspec.Struct, rename="camel"):
    column_names: list[str]
    column_units: list[str | None]
    rows: list[list[str | float | None]]


class _JsonTable(msgspec.Struct):
    """ERDDAP's has `table`, and NOAA CO-OPS's the other two."""

    table: _Erddap | None = None
    metadata: dict[str, Any] = {}
    data: list[dict[str, str | float | None]] = []


def plain_table(source: Source, is_known: Callable[[str], bool]) -> Table:
    if source.kind == "json":
        return read_table(Source(source.name, _json_as_csv(source).encode()), is_known)
    if _NDBC_HEADER.match(source.head(100).decode("latin-1")):
        return _ndbc(source, is_known)
    if source.head(100).startswith(_OPEN_METEO_HEADER):
        return _open_meteo(source, is_known)
    if match := _WOCE_HEADER.search(source.head(2000).decode("latin-1").replace("\r", "")):
        return _woce(source, match, is_known)
    return _co_ops(_station_rows_filled(_flags_named(_woce_flags_apart(read_table(source, is_known)))))


def levels_unfolded(table: Table, quantity: str) -> Table | None:
    """A table with a column for each depth, as one with a row for each sample. None if it is not such a table."""
    levels = {column: match[1] for column in table.columns if (match := _LEVEL_HEADER.fullmatch(column.header))}
    if len(levels) < 2:
        return None
    depths = np.broadcast_to([float(depth.replace(",", ".")) for depth in levels.values()], (len(table), len(levels)))
    values = np.column_stack([table.numbers(column) for column in levels])
    kept = [column for column in table.columns if column not in levels and _places_a_row(column)]
    return _unfolded(table, kept, {("depth", None): depths, (quantity, None): values})


def _json_as_csv(source: Source) -> str:
    text = memoryview(source.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    check_rows(count_bytes(text, b"[") + count_bytes(text, b"{"), source.label)
    body: _JsonTable = json.typed(text, _JsonTable, source.label)
    if erddap := body.table:
        rows: list[list[Any]] = [erddap.column_names, erddap.column_units, *erddap.rows]
        if len({*map(len, rows)}) > 1:
            raise InvalidInput("bad_shape", f"{source.label} has rows of different lengths.")
        return pd.DataFrame(rows).to_csv(index=False, header=False)
    frame = pd.DataFrame(body.data, columns=[key for key in _CO_OPS_KEYS if body.data and key in body.data[0]])
    frame = frame.assign(**{axis: str(body.metadata[axis]) for axis in ("lat", "lon") if axis in body.metadata})
    return frame.rename(columns=_CO_OPS_KEYS | {"d": "Direction" if "g" in frame else "Direction toward"}).to_csv()


def _co_ops(table: Table) -> Table:
    """NOAA CO-OPS's directions say where a current goes. Its wind tables repeat theirs as compass points."""
    names = [column.name for column in table.columns]
    if names[:3] not in (["date_time", "speed", "direction"], ["date_time", "speed", "dir"]):
        return table
    time, speed, direction, *others = table.columns
    if "gust" in names:
        return replace(table, columns=(time, speed, direction, *(c for c in others if c.name != "direction")))
    if "bin" in names or plain(direction.units or "") == "true":
        return replace(table, columns=(time, speed, replace(direction, header="Direction toward"), *others))
    return table


def _open_meteo(source: Source, is_known: Callable[[str], bool]) -> Table:
    """Open-Meteo gives the place and the offset from UTC in a table of one row, above the data."""
    _, place, rows = (source.read_text() + "\n\n").split("\n", 2)
    if not (stated := re.match(r"([^,]*),([^,]*),[^,]*,(-?\d{1,5}),", place)):
        raise InvalidInput("bad_csv", f"{source.label}, line 2 should hold a position and an offset from UTC.")
    table = read_table(Source(source.name, f"\n\n{rows}".encode()), is_known)
    return replace(table, preamble=(f"lat: {stated[1]}", f"lon: {stated[2]}", f"tz: {int(stated[3]) / 3600:g}"))


def _ndbc(source: Source, is_known: Callable[[str], bool]) -> Table:
    """The National Data Buoy Center tells months from minutes by case, and writes `MM` or nines for no value."""
    header, _, rows = source.read_text().strip().partition("\n")
    header = _NDBC_HEADER.sub(lambda match: "year month day hour" + " minute" * bool(match["minute"]), header)
    rows = re.sub(r"\bMM\b", "nan", re.sub(r"(?m)^#.*", "", rows))
    check_decoded_size(4 * len(header.split()) * rows.count("\n"), source.label, "Send fewer rows.")
    width = len(header.split())
    padded = ((line.split() + ["nan"] * width)[:width] if line.strip() else [] for line in rows.split("\n"))
    text = "\n".join(",".join(cells) for cells in (header.split(), *padded))
    table = read_table(Source(source.name, text.encode()), is_known)
    bins: dict[str, list[Any]] = {"dep": [], "dir": [], "spd": []}
    kept = []
    for column in table.columns:
        if is_time_name(column.name):
            kept.append(column)
        elif column.name in ("wdir", "wspd"):
            cells = column.cells.mask(table.numbers(column) == (999 if column.name == "wdir" else 99))
            kept.append(replace(column, units=_NDBC_UNITS[column.name], cells=cells))
        elif match := _NDBC_BIN.fullmatch(column.name):
            bins[match[1]].append(table.numbers(column))
    if not bins["dep"] or len({*map(len, bins.values())}) > 1:
        return replace(table, columns=tuple(kept))
    depth, direction, speed = (np.column_stack(columns) for columns in bins.values())
    speed[(direction == 999) | (speed >= 999)] = np.nan
    depth[(depth >= 9999) | np.isnan(speed)] = np.nan
    named = {("depth", "m"): depth, ("current_direction", "degT"): direction, ("current_speed", "cm/s"): speed}
    return _unfolded(table, kept, named)


def _woce(source: Source, header: re.Match[str], is_known: Callable[[str], bool]) -> Table:
    """WOCE's `.ctd` and `.sea` set each column's units, and asterisks if it has a flag, under the end of its name."""
    spans = [slice(*name.span()) for name in re.finditer(r" *\S+", header[1])]
    names, units, marks = ([line[span].strip() for span in spans] for line in header.groups())
    lines = source.read_text().split("\n")
    at = header.string.count("\n", 0, header.start())
    rows = [",".join(cells) for cells in (names, units, [], *map(str.split, lines[at + 3 :]))]
    table = read_table(Source(source.name, "\n".join(lines[:at] + rows).encode()), is_known)
    return _woce_flags_apart(table, [plain(name) for name, mark in zip(names, marks, strict=True) if len(mark) > 1])


def _woce_flags_apart(table: Table, flagged: list[str] | None = None) -> Table:
    """WOCE's older files run a row's flags together in `QUALT1`, a digit for each `flagged` column in turn."""
    if (packed := table.find(["qualt1", "qualt"])) is None:
        return table
    before = table.columns[: table.columns.index(packed)]
    flagged = flagged or [one.name for one in before if not (_places_a_row(one) or one.name in _WOCE_UNFLAGGED)]
    digits = packed.cells.astype(str).str.strip().str.removesuffix(".0")
    if (wrong := packed.cells.notna() & (digits.str.len() != len(flagged))).any():
        raise InvalidInput(
            "bad_csv",
            f"{table.where(packed)}, line {table.line(int(wrong.argmax()))} does not have one flag for each of the "
            f"{len(flagged)} measured columns. Use the WHP-Exchange file, which has a column for each flag.",
        )
    flag_names = (f"{name}_flag_w" for name in flagged)
    apart = [Column(name, name, None, digits.str[at]) for at, name in enumerate(flag_names)]
    return replace(table, columns=(*table.columns, *apart))


def _flags_named(table: Table) -> Table:
    """Ocean Data View puts a flag, `QV:SCHEME` or `QF`, after the column that it belongs to or names.

    So does any table with several columns of one name such as `flag`.
    """
    columns = list(table.columns)
    counts = Counter(column.name for column in columns)
    for at, column in enumerate(columns):
        if at and re.match(r"(?i)QV:|QF$", column.header):
            named = column.header.split(":", 2)[2:]
            owner = plain(re.split(r"[(\[]", named[0])[0]) if named else columns[at - 1].name
            owner = "" if "sample" in (owner, column.name.rpartition("_")[2]) else owner
            scheme = "flag_w" if "woce" in column.name else "wodflag" if "wod" in column.name else "qf"
            columns[at] = replace(column, name=plain(f"{owner}_{scheme}"), units=None)
        elif flags.is_of_everything(column.units or ""):  # As in `Temperature (flag)`.
            columns[at] = replace(column, name=f"{column.name}_flag", units=None)
        elif at and counts[column.name] > 1 and flags.is_of_everything(column.name):
            columns[at] = replace(column, name=f"{columns[at - 1].name}_flag")
    return replace(table, columns=tuple(columns))


def _station_rows_filled(table: Table) -> Table:
    """Ocean Data View, and spreadsheets with merged cells, give a station's details on its first row alone."""
    times = [column for column in table.columns if is_time_name(column.name)]
    is_odv = table.columns[0].name == "cruise"
    details = [table.columns[0], *(time for time in times if time.name != "time_iso8601")]
    continues = np.all([column.cells.isna() for column in details], axis=0)
    if not times or continues[0] or not continues.any() or (continues.mean() < 0.5 and not is_odv):
        return table
    first_row = np.maximum.accumulate(np.where(continues, 0, np.arange(len(table))))
    columns = [
        replace(column, cells=column.cells.iloc[first_row].set_axis(column.cells.index))
        if _places_a_row(column) and column.cells[continues].isna().all()
        else column
        for column in table.columns
    ]
    return replace(table, columns=tuple(columns))


def _places_a_row(column: Column) -> bool:
    return is_time_name(column.name) or not ALL_KNOWN.get(column.name, set()).isdisjoint(("lat", "lon", "cast"))


def _unfolded(table: Table, kept: list[Column], wide: dict[Any, Any]) -> Table:
    """`wide` has arrays on (row, level), by name and units. The `kept` columns repeat for each level."""
    levels = next(iter(wide.values())).shape[1]
    lines = table.columns[0].cells.index.repeat(levels)
    repeated = [replace(column, cells=column.cells.repeat(levels)) for column in kept]
    long = [Column(name, name, units, pd.Series(values.ravel(), lines)) for (name, units), values in wide.items()]
    return replace(table, columns=(*repeated, *long))
