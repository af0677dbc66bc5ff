"""Sea-Bird `.cnv`: one cast, as converted by the maker's software."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array
from oceanahead.read import names
from oceanahead.read.profiles import quantities, text
from oceanahead.read.profiles.cleaning import RawCast
from oceanahead.read.profiles.series import Series
from oceanahead.read.source import Source

_FIELD = 11
_COLUMN = re.compile(r"^# name (\d{1,3}) = ([^:\n]+):([^\[\n]*)(?:\[([^\]\n]*)\])?", re.MULTILINE)
_STAMP = r"(\w{3} +\d\d? +\d{4} +\d\d:\d\d:\d\d|\d\d? +\w{3} +\d{4} +\d\d:\d\d:\d\d)"
# Best first. The upload may be hours after the cast, and by a computer on local time.
_CLOCKS = (
    rf"# start_time = {_STAMP}(?! *\[System UpLoad)",
    rf"cast +\d+ +{_STAMP}",
    rf"NMEA UTC \(Time\) = {_STAMP}",
    rf"System UTC = {_STAMP}",
    rf"(?:start_time|UpLoad Time) = {_STAMP}",
)


def read(source: Source, series: Series) -> None:
    header, end, body = source.read_text().partition("*END*")
    columns = _COLUMN.findall(header)
    if not end or not columns:
        raise InvalidInput("bad_header", f"{source.label} lacks the `# name` lines or the *END* of a .cnv header.")
    index: dict[str, int] = {}
    for number, name, _, _ in columns:
        index.setdefault(name.strip(), int(number))
    offered = {name.strip(): {"long_name": title, "units": units} for _, name, title, units in columns[::-1]}
    found = quantities.find_measured(offered, series.options)
    if lacking := quantities.shortfall(found, source.label, f"Its columns are {names.listed(index)}."):
        raise lacking
    values = _values(body, max(int(column[0]) for column in columns) + 1, source.label, header.count("\n") + 1)
    if bad := re.search(r"# bad_flag = *([-+]?\d+\.?\d*(?:e[-+]?\d+)?)", header):
        values[values == float(bad[1])] = np.nan
    if "flag" in index:
        marked = np.isnan(values[:, index["flag"]])
        series.findings.add("Dropped {n} sample(s) by their quality flags.", marked.sum())
        values = values[~marked]
    units = {quantity: offered[name]["units"] for quantity, name in found.items()}
    measured = quantities.in_our_units({q: values[:, index[name]] for q, name in found.items()}, units, series)
    lat, lon = (_degrees(axis, header, values, index) for axis in ("lat", "lon"))
    series.add_raw([RawCast(_time(header, source.label, series), measured, *text.position(lat, lon))])


def _values(body: str, width: int, label: str, first_line: int) -> Float64Array:
    """Fields are 11 characters wide, and wide numbers touch."""
    check_decoded_size(4 * width * body.count("\n"), label, "Average it into bins first.")
    lines = [line for line in body.split("\n") if line.strip()]
    if all(len(line) == _FIELD * width for line in lines):
        with suppress(ValueError):
            return np.frombuffer("".join(lines).encode(), f"S{_FIELD}").astype(np.float64).reshape(-1, width)
    return text.rows_of_numbers(body, width, label, first_line)


def _time(header: str, label: str, series: Series) -> np.datetime64:
    for clock in _CLOCKS:
        for stamp in re.findall(clock, header)[:1]:
            with suppress(ValueError):
                time = datetime.strptime(stamp, "%d %b %Y %H:%M:%S" if stamp[0].isdigit() else "%b %d %Y %H:%M:%S")
                series.findings.add(
                    "{n} cast(s) state only when they were uploaded: took that as UTC.", clock == _CLOCKS[-1]
                )
                return np.datetime64(time, "s")
    raise InvalidInput("bad_header", f"{label} has no time. Add a line such as # start_time = Mar 01 2024 12:00:00.")


def _degrees(axis: str, header: str, values: Float64Array, index: dict[str, int]) -> float | None:
    """From the ship's feed, in a column or in the header, or as the operator typed it."""
    if (name := names.find(axis, {name: {} for name in index})) and np.isfinite(values[:, index[name]]).any():
        return float(next(filter(np.isfinite, values[:, index[name]])))
    stated = re.findall(rf"^\*+ *(?:NMEA |Start )?{axis}[a-z]*\.? *[:=]? *(.+)$", header, re.IGNORECASE | re.MULTILINE)
    return next((angle for angle in map(text.degrees, stated) if angle is not None), None)
