"""Sea-Bird `.cnv`: one cast, as converted by the maker's software."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array
from oceanahead.read import axes, names
from oceanahead.read.profiles import quantities, text
from oceanahead.read.profiles.cleaning import RawCast
from oceanahead.read.profiles.collector import CastCollector
from oceanahead.read.profiles.legs import MOORED, is_moored
from oceanahead.read.source import Source
from oceanahead.read.variables import Contents, Variable

_FIELD = 11
_COLUMN = re.compile(r"^# name (\d{1,3}) = ([^:\n]+):([^\[\n]*)(?:\[([^\]\n]*)\])?", re.MULTILINE)
_STAMP = r"(\w{3} +\d\d? +\d{4} +\d\d:\d\d:\d\d|\d\d? +\w{3} +\d{4} +\d\d:\d\d:\d\d)"
# Best first. The upload may be hours after the cast, and by a computer on local time.
_CLOCKS = (
    rf"# start_time = {_STAMP}(?! *\[System UpLoad)",
    rf"cast +\d+ +{_STAMP}",
    rf"NMEA UTC \(Time\) = {_STAMP}",
    rf"System UTC = {_STAMP}",
)
_UPLOAD = rf"(?:start_time|UpLoad Time) = {_STAMP}"
_SECONDS_IN = {"seconds": 1, "minutes": 60, "hours": 3600}
_SECONDS_IN_COLUMN = {"timeS": 1, "timeK": 1, "timeQ": 1, "timeN": 1, "timeY": 1, "timeM": 60, "timeH": 3600}
_SECONDS_IN_COLUMN |= dict.fromkeys(("timeJ", "timeJV2", "timeSCP"), 86_400)
_EARLIEST_YEAR = 1970


def read(source: Source, collector: CastCollector) -> None:
    options, findings = collector.options, collector.findings
    header, end, body = source.read_text().partition("*END*")
    columns = _COLUMN.findall(header)
    if not end or not columns:
        raise InvalidInput("bad_header", f"{source.label} lacks the `# name` lines or the *END* of a .cnv header.")
    index: dict[str, int] = {}
    for number, name, _, _ in columns:
        index.setdefault(name.strip(), int(number))
    offered = {name.strip(): {"long_name": title, "units": units} for _, name, title, units in columns[::-1]}
    found = quantities.find_measured(offered, collector.options)
    if lacking := quantities.shortfall(found, source.label, f"Its columns are {names.listed(index)}."):
        raise lacking
    values = _values(body, max(int(column[0]) for column in columns) + 1, source.label, header.count("\n") + 1)
    if bad := re.search(r"# bad_flag = *([-+]?\d+\.?\d*(?:e[-+]?\d+)?)", header):
        values[values == float(bad[1])] = np.nan
    if "flag" in index:
        marked = np.isnan(values[:, index["flag"]])
        collector.findings.add("Dropped {n} sample(s) by their quality flags.", marked.sum())
        values = values[~marked]
    variables = {
        quantity: Variable.holding(name, ("scan",), values[:, index[name]], offered[name])
        for quantity, name in found.items()
    }
    measured = {quantity: variable.values for quantity, variable in variables.items()}
    if depth := variables.get("depth"):
        measured["depth"] = axes.metres_down(depth.values, depth, Contents({}), options.units, findings)
    measured = quantities.in_our_terms(measured, variables, options, findings)
    vertical = measured.get("pressure", measured.get("depth", np.empty(0)))
    if np.isfinite(vertical).any() and is_moored(_seconds(header, values, index), vertical):
        findings.add(MOORED)
        return
    lat, lon = (_degrees(axis, header, values, index) for axis in ("lat", "lon"))
    collector.add_raw([RawCast(_time(header, source.label, collector), measured, *text.position(lat, lon))])


def _values(body: str, width: int, label: str, first_line: int) -> Float64Array:
    """Fields are 11 characters wide, and wide numbers touch."""
    check_decoded_size(4 * width * body.count("\n"), label, "Average it into bins first.")
    lines = [line for line in body.split("\n") if line.strip()]
    if all(len(line) == _FIELD * width for line in lines):
        with suppress(ValueError):
            return np.frombuffer("".join(lines).encode(), f"S{_FIELD}").astype(np.float64).reshape(-1, width)
    return text.rows_of_numbers(body, width, label, first_line)


def _seconds(header: str, values: Float64Array, index: dict[str, int]) -> Float64Array:
    """Of each scan, from any origin."""
    for name, seconds in _SECONDS_IN_COLUMN.items():
        if name in index and np.isfinite(values[:, index[name]]).any():
            return np.asarray(values[:, index[name]] * seconds)
    interval = re.search(r"# interval = (seconds|minutes|hours): *(\d{1,9}(?:\.\d*)?)", header)
    return np.arange(len(values), dtype=np.float64) * (
        _SECONDS_IN[interval[1]] * float(interval[2]) if interval else 0.0
    )


def _time(header: str, label: str, collector: CastCollector) -> np.datetime64:
    if collector.options.cast_time:
        return np.datetime64(collector.options.cast_time, "s")
    # Older software copies the upload's time to start_time, and does not say so.
    is_upload = _stamp(header, _CLOCKS[0]) == _stamp(header, rf"UpLoad Time = {_STAMP}")
    if (time := _stamp(header, *_CLOCKS[1:], _CLOCKS[0]) if is_upload else _stamp(header, *_CLOCKS)) is not None:
        return time
    uploaded = _stamp(header, _UPLOAD)
    try:
        if (time := _typed_time(header, label, collector.options.date_order, uploaded is None)) is not None:
            return time
    except InvalidInput:
        if uploaded is None:
            raise
    if uploaded is None:
        raise InvalidInput("bad_header", f"{label} has no time. Give it with the option cast_time.")
    collector.findings.add("{n} cast(s) state only when they were uploaded: took that as UTC.")
    return uploaded


def _stamp(header: str, *patterns: str) -> np.datetime64 | None:
    """The first time that these find. Old software wrote 2003 as 1903."""
    for stamp in (stamp for pattern in patterns for stamp in re.findall(pattern, header)):
        with suppress(ValueError):
            time = datetime.strptime(stamp, "%d %b %Y %H:%M:%S" if stamp[0].isdigit() else "%b %d %Y %H:%M:%S")
            if time.year >= _EARLIEST_YEAR:
                return np.datetime64(time, "s")
    return None


def _typed_time(header: str, label: str, order: str | None, date_is_enough: bool) -> np.datetime64 | None:
    """As the operator typed it, on lines that begin with two asterisks."""
    typed = [line for line in header.split("\n") if line.startswith("**")]
    if not re.search("(?i)date|time", "".join(typed)):
        return None
    from oceanahead.read.table import time_above  # It loads pandas.

    if (columns := time_above(typed, label)) is None:
        return None
    time: np.datetime64 = columns.read(order)[0]
    return time if date_is_enough or columns.clock or time != time.astype("datetime64[D]") else None


def _degrees(axis: str, header: str, values: Float64Array, index: dict[str, int]) -> float | None:
    """From the ship's feed, in a column or in the header, or as the operator typed it."""
    if (name := names.find(axis, {name: {} for name in index})) and np.isfinite(values[:, index[name]]).any():
        return float(next(filter(np.isfinite, values[:, index[name]])))
    stated = re.findall(rf"^\*+ *(?:NMEA |Start )?{axis}[a-z]*\.? *[:=]? *(.+)$", header, re.IGNORECASE | re.MULTILINE)
    return next((angle for angle in map(text.degrees, stated) if angle is not None), None)
