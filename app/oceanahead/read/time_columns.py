"""Which of a table's columns give each row's time, and how they add up to UTC."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.ocean.types import Times
from oceanahead.read import dates, zones
from oceanahead.read.names import plain

if TYPE_CHECKING:
    from oceanahead.read.table import Column, Table

TIME_NAMES = (
    *("time", "datetime", "date_time", "timestamp", "iso_datetime", "iso_date_time", "valid_time", "juld"),
    *("time_iso8601", "yyyy_mm_ddthh_mm_ss_sss", "yyyy_mm_ddthh_mm", "hh_mm", "hhmm", "hh_mm_ss", "utc"),
)
DATE_NAMES = ("date", "day", "mon_day_yr", "yyyy_mm_dd")
CALENDAR_PARTS = ("year", "month", "day", "hour", "minute", "second")
_SHORT = {"year": ["yr"], "month": ["mon", "mo"], "day": ["dy"], "hour": ["hr"]}
_UTC = re.compile(r"_?(utc|gmt|zulu)(_?0+(_00)?)?$|_z$|^(utc|gmt|zulu)_?")
_IS_A_ZONE = re.compile(
    r"(?i)z|local|lt|0|(utc?|gmt) ?([-+][\d:.]+)?|[-+]\d\d?(:\d\d|\.0|\.5)?|[a-z]{1,2}[sd]t|[cwe]et|[a-z]{4,}/[a-z_/]+"
)
_START = re.compile(r"(start|cast|sample|sampling|obs|observation|measurement)_?time|time_(start|of_day|in)")
_NO_TIME_OF_DAY = re.compile(
    r"elapsed|duration|interval|load|export|calib|creat|^l(at|on)|sun|tide|zone|offset|^[tz][zd]$"
)
_OWN_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)$")


def is_time_name(name: str) -> bool:
    return name in TIME_NAMES or _UTC.sub("", name) in (*TIME_NAMES, *DATE_NAMES, *CALENDAR_PARTS)


class TimeColumns(NamedTuple):
    """`date` alone may hold whole times. `parts` are the columns of year, month and so on that are used."""

    table: "Table"
    date: "Column"
    clock: "Column | None"
    parts: "dict[str, Column]"

    def read(self, date_order: str | None = None) -> Times:
        cells = self.date.cells
        if "year" in self.parts:
            cells = dates.date_of({part: column.cells for part, column in self.parts.items()})
            date_order = "ymd"
        last = self.clock or self.date
        in_header = last.units if re.fullmatch(f"(?i){zones.FROM_UTC}", last.units or "") else None
        if self.clock:
            zones.check_not_local(None if in_header else self.clock.units, self.table.where(self.clock))
            cells = dates.with_clock(cells, self._clock_texts(self.clock))
        units = "mm/dd/yyyy" if self.date.name == "mon_day_yr" else self.date.units
        times = dates.read(cells, None if units == in_header else units, self.table.where(self.date), date_order)
        if _says_utc(last) or not (in_header or _zone_column(self.table) or zones.stated(self.table.attributes)):
            return times
        has_own_offset = cells.astype(str).str.strip().str.upper().str.contains(_OWN_OFFSET).to_numpy(bool)
        if has_own_offset.all():
            return times
        ahead = zones.ahead_of_utc(in_header, self.table.where(last)) if in_header else self._ahead_of_utc()
        return np.where(has_own_offset, times, times - ahead)

    def _clock_texts(self, clock: "Column") -> "pd.Series":
        if clock is self.parts.get("hour") and pd.to_numeric(clock.cells, errors="coerce").max() <= 24:
            parts = {part: self.table.numbers(self.parts[part]) for part in CALENDAR_PARTS[3:] if part in self.parts}
            texts = dates.clock_of(parts, clock.cells.index)
        else:
            texts = dates.with_colons(clock.cells, clock.units, self.table.where(clock))
        half = self.table.find(["am_pm", "ampm"])
        return texts + " " + half.cells.astype(str).str.strip().to_numpy() if half else texts

    def _ahead_of_utc(self) -> NDArray[np.timedelta64]:
        """By a column of offsets, or the lines above the table."""
        if (column := _zone_column(self.table)) is None:
            zone = zones.stated(self.table.attributes) or "utc"
            return np.asarray(zones.ahead_of_utc(zone, f"{self.table.name}, above the header"))
        cells = column.cells
        if unit := re.search(r"_(min|s)(utes|ec|econds)?$", plain(column.header)):
            cells = pd.Series(self.table.numbers(column) / (60 if unit[1] == "min" else 3600))
        codes, named = pd.factorize(cells.ffill().bfill().fillna(0))
        return np.array([zones.ahead_of_utc(zone, self.table.where(column)) for zone in named])[codes]


def find(table: "Table", name: str | None = None) -> TimeColumns | None:
    """One column, a date and a clock time, or year, month and day. Columns in UTC are preferred."""
    time = table.named(name) if name else _in_utc(table, TIME_NAMES) or table.find(TIME_NAMES)
    utc_date = _in_utc(table, DATE_NAMES)
    date = utc_date if time is None or _says_utc(time) else None
    date = date or table.find(DATE_NAMES) or utc_date
    if time and not dates.are_clock_times(time.cells, beside_a_date=date is not None):
        return TimeColumns(table, time, None, {})
    if time and date and _says_utc(time) and not _says_utc(date) and _has_local_clock(table, time):
        raise InvalidInput(
            "bad_time",
            f"{table.name} has local and UTC clock times, and one date. Name it date_utc if it is the UTC one.",
        )
    parts = _calendar_parts(table)
    if parts.keys() >= {"year", "month"} and ("day" in parts or date is None):
        return TimeColumns(table, parts["year"], time or parts.get("hour"), parts)
    clock_parts = {part: column for part, column in parts.items() if part in CALENDAR_PARTS[3:]}
    if date is None:
        return None
    return TimeColumns(table, date, time or parts.get("hour") or _other_clock(table, date), clock_parts)


def _calendar_parts(table: "Table") -> "dict[str, Column]":
    known = {part: [part, *_SHORT.get(part, ())] for part in CALENDAR_PARTS}
    parts = {part: column for part, names in known.items() if (column := table.find(names) or _in_utc(table, names))}
    for before, column in pairwise(table.columns):
        if before is parts.get("hour") and column.name in ("min", "mn"):  # Elsewhere it may be a minimum.
            parts.setdefault("minute", column)
    return parts


def _zone_column(table: "Table") -> "Column | None":
    if column := next((column for column in table.columns if zones.NAME.fullmatch(column.name)), None):
        counts_from_the_start = column.name in ("time_offset", "timeoffset") and column.cells.nunique() > 3
        return None if counts_from_the_start else column
    # These may as well be a survey's, a map's or a sensor's.
    column = table.find(["zone", "zone_description", "zd", "offset"])
    named = [str(zone).strip() for zone in column.cells.dropna().unique()[:50]] if column else []
    if not column or not named or not all(map(_IS_A_ZONE.fullmatch, named)):
        return None
    if any(re.fullmatch(r"[-+][1-9]\d?(\.\d+)?", zone) for zone in named):
        raise InvalidInput(
            "bad_time",
            f"{table.where(column)} may be hours ahead of UTC or, as in a ship's log, behind it. "
            "Name it utc_offset if it is hours ahead, or give the times in UTC.",
        )
    return column


def _other_clock(table: "Table", date: "Column") -> "Column | None":
    """Passed over, a clock under a less usual name would leave every row at midnight."""
    if ":" in str(date.cells.iloc[0]):
        return None
    clocks = [
        column
        for column in table.columns
        if column.cells.dtype.kind not in "fiub"
        and dates.are_clock_times(column.cells, beside_a_date=False)
        and not _NO_TIME_OF_DAY.search(column.name)
    ]
    clock = min(clocks, key=lambda clock: (not _says_utc(clock), not _START.search(clock.name)), default=None)
    if clock:
        zones.check_not_local(clock.name.replace("_", " "), table.where(clock))
    return clock


def _in_utc(table: "Table", names: Iterable[str]) -> "Column | None":
    found = (column for column in table.columns if _says_utc(column) and (_UTC.sub("", column.name) or "utc") in names)
    return next(found, None)


def _says_utc(column: "Column") -> bool:
    return bool(_UTC.search(column.name)) or bool(re.fullmatch("(utc|gmt|z)(_0+)*", plain(column.units or "")))


def _has_local_clock(table: "Table", utc: "Column") -> bool:
    clocks = (column for column in table.columns if column.name in ("time", "local_time", "time_local"))
    return any(not clock.cells.equals(utc.cells) for clock in clocks)
