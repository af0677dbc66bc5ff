"""Which of a table's columns give each row's time, and how they add up to UTC."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Times
from oceanahead.read import dates
from oceanahead.read.names import plain

if TYPE_CHECKING:
    from oceanahead.read.table import Column, Table

TIME_NAMES = (
    *("time", "datetime", "date_time", "timestamp", "iso_datetime", "iso_date_time", "valid_time", "juld"),
    *("yyyy_mm_ddthh_mm_ss_sss", "yyyy_mm_ddthh_mm", "time_iso8601", "hh_mm", "hh_mm_ss", "utc"),
)
DATE_NAMES = ("date", "day", "mon_day_yr", "yyyy_mm_dd")
CALENDAR_PARTS = ("year", "month", "day", "hour", "minute", "second")
_ZONE_NAMES = (
    *("utc_offset", "utcoffset", "time_offset", "timeoffset", "gmt_offset", "time_zone", "timezone", "tz", "tz_cd"),
    *("utc_offset_hours", "utc_offset_h", "time_zone_hours", "time_zone_offset", "timezone_offset", "tz_offset"),
)
_UTC = re.compile(r"_?(utc|gmt|zulu)(_?0+(_00)?)?$|_z$|^(utc|gmt|zulu)_?")
_OFFSET = re.compile(r"(?:utc?|gmt|z)? ?(?:([-+]?)(\d\d?)(?::?(\d\d)(?::00)?|(\.\d+))?)?")
_IS_A_ZONE = re.compile(
    r"(?i)z|local|lt|0|(utc?|gmt) ?([-+][\d:.]+)?|[-+][\d:.]+|[a-z]{1,2}[sd]t|[cwe]et|[a-z]{4,}/[a-z_/]+"
)
_TIMES_ARE_IN = re.compile(
    r"(?i)\btime(?:s|stamps| reference| base)(?: are)?(?: given)?(?: in|:)? "
    r"(local|(?:utc|gmt) ?[-+][\d:]+|[a-z]{1,2}[sd]t)\b"
)
_OTHER_CLOCK = re.compile(r"(start|cast|sample|sampling|obs|observation|measurement)_?time|time_(start|of_day)")
_OWN_OFFSET = re.compile(r":\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)$")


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
        if self.clock:
            dates.check_zone(self.clock.units, self.table.where(self.clock))
            cells = dates.with_clock(cells, self._clock_texts(self.clock))
        units = "mm/dd/yyyy" if self.date.name == "mon_day_yr" else self.date.units
        times = dates.read(cells, units, self.table.where(self.date), date_order)
        if _says_utc(self.clock or self.date) or _OWN_OFFSET.search(str(cells.iloc[0]).strip().upper()[-40:]):
            return times
        return times - self._ahead_of_utc()

    def _clock_texts(self, clock: "Column") -> "pd.Series":
        if clock.name == "hour" and clock.cells.dtype.kind in "if" and clock.cells.max() <= 24:
            parts = {part: self.table.numbers(self.parts[part]) for part in CALENDAR_PARTS[3:] if part in self.parts}
            return dates.clock_of(parts, clock.cells.index)
        return dates.with_colons(clock.cells, clock.units, self.table.where(clock))

    def _ahead_of_utc(self) -> NDArray[np.timedelta64]:
        """By a column of offsets, or a line above the table."""
        if column := _zone_column(self.table):
            codes, zones = pd.factorize(column.cells.ffill().bfill().fillna(0))
            return np.array([_offset(zone, self.table.where(column)) for zone in zones])[codes]
        stated = (self.table.stated_above[name] for name in _ZONE_NAMES if name in self.table.stated_above)
        said = (match[1] for line in self.table.preamble if (match := _TIMES_ARE_IN.search(line[:200])))
        return np.asarray(_offset(next(chain(stated, said), "utc"), f"{self.table.name}, above the header"))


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
    parts = {part: column for part in CALENDAR_PARTS if (column := table.find([part]))}
    if parts.keys() >= {"year", "month"} and ("day" in parts or date is None):
        return TimeColumns(table, parts["year"], time or parts.get("hour"), parts)
    clock_parts = {part: column for part, column in parts.items() if part in CALENDAR_PARTS[3:]}
    if date is None:
        return None
    return TimeColumns(table, date, time or parts.get("hour") or _other_clock(table, date), clock_parts)


def _zone_column(table: "Table") -> "Column | None":
    if column := table.find(_ZONE_NAMES):
        counts_from_the_start = column.name in ("time_offset", "timeoffset") and column.cells.nunique() > 3
        return None if counts_from_the_start else column
    # A bare `zone` may as well be a survey's or a map's.
    column = table.find(["zone", "zone_description", "zd"])
    zones = [str(zone).strip() for zone in column.cells.dropna().unique()[:50]] if column else []
    if not column or not zones or not all(map(_IS_A_ZONE.fullmatch, zones)):
        return None
    if any(re.fullmatch(r"[-+][1-9]\d?(\.\d+)?", zone) for zone in zones):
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
    timed = (column for column in table.columns if "time" in column.name)
    clocks = [column for column in timed if dates.are_clock_times(column.cells, beside_a_date=False)]
    for clock in clocks:
        dates.check_zone(clock.name.replace("_", " "), table.where(clock))
    return next((clock for clock in clocks if _OTHER_CLOCK.fullmatch(_UTC.sub("", clock.name))), None)


def _in_utc(table: "Table", names: Iterable[str]) -> "Column | None":
    found = (column for column in table.columns if _says_utc(column) and (_UTC.sub("", column.name) or "utc") in names)
    return next(found, None)


def _says_utc(column: "Column") -> bool:
    return bool(_UTC.search(column.name)) or bool(re.fullmatch("(utc|gmt|z)(_0+)*", plain(column.units or "")))


def _has_local_clock(table: "Table", utc: "Column") -> bool:
    clocks = (column for column in table.columns if column.name in ("time", "local_time", "time_local"))
    return any(not clock.cells.equals(utc.cells) for clock in clocks)


def _offset(zone: object, where: str) -> np.timedelta64:
    """Such as `UTC`, `-8`, `+05:30` or `GMT+2`."""
    match = _OFFSET.fullmatch(str(zone).strip().lower().replace("−", "-")[:40].removesuffix(" (utc)"))
    sign, hours, minutes, fraction = match.groups("0") if match else ("", "99", "0", "0")
    if int(hours) > 14:
        raise InvalidInput(
            "bad_time", f"{where}: the times are in {quoted(zone)}. Give UTC, or an offset such as +02:00."
        )
    seconds = round(3600 * (int(hours) + float(fraction)) + 60 * int(minutes))
    return np.timedelta64(-seconds if sign == "-" else seconds, "s")
