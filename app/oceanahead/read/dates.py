"""Dates and times as a table's cells spell them. A spelling that could mean two days is refused."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.times import EARLIEST, LATEST
from oceanahead.ocean.types import Float64Array, Times
from oceanahead.read import cf, zones

_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?|\d{8}T\d{4}(?:\d\d)?Z?"
_FIGURE = r"-?\d+(?:[.,]\d+)?"
_CLOCK = r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([AP]M)? ?(?:Z|UTC?|GMT)? ?([-+]\d\d(?::?\d\d)?)?(?: UTC)?"
# A spreadsheet gives this date to a clock time that has none.
_DAY_ZERO = r"^(?:1899-12-3[01]|1900-01-0[01])[T ]"
_DAY_AND_CLOCK = re.compile(rf"(.+?)(?:(?:T|,? +){_CLOCK}| ?(?:Z|UTC))?")
_THREE_FIGURES = re.compile(r"\d{1,2}([-/. ])\d{1,2}\1(\d\d|\d{4})")
_ONE_MEANING = (
    *("%Y %m %d", "%Y %m", "%m %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d"),
    *("%b %Y", "%B %Y", "%d %b %y", "%a %d %b %Y", "%A %B %d %Y", "%A %d %B %Y"),
)
_COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_SECONDS_IN = {"second": 1, "minute": 60, "hour": 3600}
_WAY_OUT = "Write it as 2024-03-01 or 2024-03-01T12:00:00Z"

Refusal = Callable[[int, str], InvalidInput]


def read(cells: "pd.Series", units: str | None, where: str, order: str | None = None) -> Times:
    """UTC times. `units` may be `days since ...`, or a pattern such as `dd/mm/yyyy`, which overrules `order`."""
    zones.check_not_local(units, where)
    codes, spellings = pd.factorize(cells)
    if (codes < 0).any():
        raise InvalidInput("bad_time", f"{where}, line {cells.index[int(codes.argmin())]} has no time.")

    def refusal(index: int, cause: str) -> InvalidInput:
        row = int((codes == index).argmax())
        shown = quoted(_texts(cells.iloc[row : row + 1]).iloc[0])
        return InvalidInput("bad_time", f"{where}, line {cells.index[row]}: {shown} {cause}.")

    distinct = pd.Series(spellings)
    # pandas would also read `now`, so its quick way is only for what is at least as long as a date.
    is_iso = re.fullmatch(_ISO, str(spellings[0])) and distinct.astype(str).str.len().min() >= len("2024-03-01")
    if not is_iso or np.isnat(times := _parse(distinct, "ISO8601")).any():
        texts = _texts(distinct).str.upper()
        if re.fullmatch(_FIGURE, texts[0]) and texts.str.fullmatch(_FIGURE).all():
            times = _from_figures(texts, units or "", refusal)
        else:
            if re.match(r"[dmy]+[-/. ][dmy]+[-/. ][dmy]+", pattern := (units or "").lower()):
                order = "".join(dict.fromkeys(re.findall("[dmy]", pattern)))
            times = _parse(pd.Series(_as_iso(texts.tolist(), order, refusal)), "ISO8601")
    if not (plausible := (times >= EARLIEST) & (times < LATEST)).all():
        raise refusal(int(plausible.argmin()), f"is not a time. {_WAY_OUT}")
    return times[codes]


def read_texts(texts: list[str]) -> Times:
    return read(pd.Series(texts, dtype=object), None, "time")


def are_clock_times(cells: "pd.Series", beside_a_date: bool) -> bool:
    """Such as 14:30 or, next to a column of dates, 1430."""
    first = re.sub(_DAY_ZERO, "", str(cells.iloc[0]).strip().upper())
    return bool(re.fullmatch(_CLOCK, first) or (beside_a_date and re.fullmatch(r"\d{1,6}([.,]\d+| ?Z| ?UTC)?", first)))


def with_colons(clock: "pd.Series", units: str | None, where: str) -> "pd.Series":
    """Clock times, with those such as 0015 or 143000 spelt as 00:15 and 14:30:00."""
    texts = _texts(clock).str.replace(rf"{_DAY_ZERO}|(?<=\d{{4}}) ?(Z|UTC)$|\.0$", "", regex=True)
    if not texts.str.fullmatch(r"\d{1,6}").all():
        return texts
    digits, largest, pattern = texts.str.len().max(), texts.astype(int).max(), (units or "").lower()
    if digits <= 2 and 0 < largest <= 24 and not pattern.startswith("hhmm"):
        raise InvalidInput(
            "bad_time", f"{where}: {largest} may be an hour or a minute. Name the column hour, or time (hhmm)."
        )
    has_seconds = digits > 4 or largest > 2400 or pattern == "hhmmss"
    return texts.str.zfill(6 if has_seconds else 4).str.replace(r"(\d\d)(?=\d)", r"\1:", regex=True)


def with_clock(days: "pd.Series", clock: "pd.Series") -> "pd.Series":
    """A column of dates joined to one of clock times."""
    return _texts(days).str.removesuffix(" 00:00:00") + " " + clock.to_numpy()


def date_of(parts: Mapping[str, "pd.Series"]) -> "pd.Series":
    """Columns of year, month and perhaps day as one column of text."""
    day = _texts(parts["day"]).str.zfill(2) if "day" in parts else "01"
    return _texts(parts["year"]) + "-" + _texts(parts["month"]).str.zfill(2) + "-" + day


def clock_of(parts: Mapping[str, Float64Array], index: "pd.Index") -> "pd.Series":
    """Columns of hour and perhaps minute and second as one column of text."""
    seconds = pd.Series(sum(values.clip(-1, 99) * _SECONDS_IN[part] for part, values in parts.items()), index).round()
    spelt = {s: f"{s // 3600:02.0f}:{s % 3600 // 60:02.0f}:{s % 60:02.0f}" for s in seconds.dropna().unique()}
    return seconds.map(spelt).astype(object)


def _texts(cells: "pd.Series") -> "pd.Series":
    texts = cells.astype(str).str.strip().str.slice(0, 60)
    return texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts


def _parse(texts: "pd.Series", pattern: str) -> Times:
    parsed = pd.to_datetime(texts, format=pattern, utc=True, errors="coerce")
    return parsed.dt.tz_localize(None).to_numpy().astype("datetime64[s]")


def _from_figures(texts: "pd.Series", units: str, refusal: Refusal) -> Times:
    figures = texts.str.replace(",", ".").to_numpy(np.float64).clip(-1e13, 1e13)
    if " since " in units.lower():
        return cf.counted_times(figures, units)
    if pattern := _COMPACT.get(len(texts.iloc[0])):
        times = _parse(texts.where(texts.str.len() == len(texts.iloc[0])), pattern)
        if ((times >= np.datetime64("1900")) & (times < LATEST)).all():
            return times
    if ((figures > 3e8) & (figures < 5e9)).all():
        return figures.astype(np.int64).astype("datetime64[s]")
    raise refusal(
        0,
        f"is a number with no origin, such as a spreadsheet's day count. {_WAY_OUT}, "
        "or name the column as in time (days since 1899-12-30)",
    )


def _as_iso(texts: list[str], order: str | None, refusal: Refusal) -> list[str]:
    parts = [_DAY_AND_CLOCK.fullmatch(text) for text in texts]
    first_with: dict[str, int] = {}
    for index, part in enumerate(parts):
        first_with.setdefault(part[1] if part else "", index)
    days = _days_by_order({d: i for d, i in first_with.items() if _THREE_FIGURES.fullmatch(d)}, order, refusal)
    for text, index in first_with.items():
        if not (day := days.get(text) or _day(text, ("%Y%m%d",) if re.fullmatch(r"\d{8}", text) else None)):
            raise refusal(index, f"is not a time. {_WAY_OUT}")
        days[text] = day
    return [_iso(days[part[1]], *part.groups("")[1:]) for part in parts if part]


def _iso(day: date, hour: str, minute: str, second: str, half: str, offset: str) -> str:
    hours = int(hour or 0) % 12 + 12 * (half == "PM") if half else int(hour or 0)
    if hours == 24 and day < date.max:
        day, hours = day + timedelta(1), 0
    return f"{day}T{hours:02}:{minute or '00'}:{second or '00'}{offset}"


def _day(text: str, patterns: tuple[str, ...] | None = None) -> date | None:
    words = " ".join(re.split(r"[-/., ]+", text))
    for pattern in patterns or _ONE_MEANING:
        with suppress(ValueError):
            return datetime.strptime(words, pattern).date()
    return None


def _days_by_order(first_with: Mapping[str, int], stated: str | None, refusal: Refusal) -> dict[str, date]:
    """Dates such as 01/03/2024, in the one order of day, month and year that fits them all."""
    orders = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
    fits: dict[str, dict[str, date]] = {order: {} for order in orders if stated in (None, order)}
    for text, index in first_with.items():
        for order in list(fits):
            if day := _day(text, orders[order]):
                fits[order][text] = day
            else:
                del fits[order]
        if not fits:
            raise refusal(index, f"is not a date in the order of those above it. {_WAY_OUT}")
    # Where dates are written with points, the day comes first.
    if "dmy" in fits and all("." in text for text in first_with):
        return fits["dmy"]
    chosen, *others = fits.values() or [{}]
    for text, index in first_with.items():
        if rival := next((other[text] for other in others if other[text] != chosen[text]), None):
            way_out = f"{_WAY_OUT}, or give the option date_order, as dmy or mdy"
            raise refusal(index, f"may be {chosen[text]} or {rival}. {way_out}")
    return chosen
