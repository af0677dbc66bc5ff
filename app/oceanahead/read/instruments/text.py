"""A profiler's text file as a recording, by its row in the table of layouts."""

import io
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from oceanahead.errors import InvalidInput, TooLarge, quoted
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.types import Float64Array
from oceanahead.read.instruments import stamps
from oceanahead.read.instruments.columns import Column, Header, cells, search, separator
from oceanahead.read.instruments.layouts import Layout
from oceanahead.read.instruments.recording import MOST_ROWS, Position, Recording, chosen_columns, in_units, vertical_of
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.text import position
from oceanahead.read.source import Source

_LONGEST_HEADER = 50_000
_ROW = re.compile(r"(?i)[ \t\"]*(?!total|sum|mean|average)(?:[^\W_]|[-+−.,][\d.])")
# What a spreadsheet puts around each line of a header.
_PADDING = re.compile(r'(?m)^"|(?<![",;\t])[",;\t]+$')
_STAMP = re.compile(r"\d[-/.]\d\d?[-/.]\d|\d:\d")


class _Parts(NamedTuple):
    header: str
    lines: list[tuple[int, str]]
    """The rows of samples, each with its line's number."""
    footer: str
    ends_mid_row: bool


def read_text(source: Source, layout: Layout, options: ReadOptions, findings: Findings) -> Recording:
    header, lines, footer, ends_mid_row = _parts(source, layout)
    columns = layout.columns(Header(header, cells(lines[0][1]), options))
    chosen = chosen_columns(columns, options, source.label)
    numbers = _numbers(lines, columns, sorted(set(chosen.values())), source.label)
    units = {part: columns[at].units for part, at in chosen.items()}
    samples = in_units({part: numbers[at] for part, at in chosen.items()}, units, options, findings)
    if ends_mid_row:
        vertical = vertical_of(samples)
        if not vertical[-1] < 0.8 * np.fmax.reduce(vertical):
            raise _cut_short(source, layout, "it ends in the middle of a row, on the way down")
        findings.add("{n} file(s) are cut short on the way up, which is not needed.")

    states_its_order = layout.date and not layout.date_order
    order = "dmy" if states_its_order else options.date_order or layout.date_order or "dmy"

    def time_of_row(row: int) -> np.datetime64 | None:
        with suppress(InvalidInput):
            return stamps.moment(" ".join(filter(_STAMP.search, cells(lines[row][1])[:2])), order)
        return None

    described = _PADDING.sub("", f"{header}\n{footer}")
    stamp = f"{_stated(layout.date, described, '/')} {_stated(layout.time, described, ':')}".strip()
    is_stamped = re.search(r"\d", stamp) and not options.cast_time
    if is_stamped and layout.date_order and not options.date_order and stamps.is_ambiguous(stamp):
        first = "day" if order == "dmy" else "month"
        findings.add(f"Read {{n}} date(s) {first} first, as their maker does. The option date_order changes that.")
    if not (layout.date or options.date_order or options.cast_time) and stamps.is_ambiguous(lines[0][1].strip(' "')):
        raise InvalidInput("bad_time", f"{source.label}: its dates may be day or month first. Give date_order.")
    return Recording(
        samples,
        stamps.moment(stamp, order) if is_stamped else time_of_row(0),
        _position(layout, described),
        time_of_row=time_of_row,
        pressure_has_air=bool(layout.pressure_with_air and search(layout.pressure_with_air, header)),
        expendable=layout.expendable,
        seabed=float(pd.to_numeric(_stated(layout.seabed, header), errors="coerce")),
    )


def _parts(source: Source, layout: Layout) -> _Parts:
    text = source.read_text().replace("\xa0", " ")
    if (end := search(layout.header_end, text[:_LONGEST_HEADER])) is None:
        raise _cut_short(source, layout, "it ends inside its header")
    header, body, footer = text[: end.end()], text[end.end() :], ""
    if layout.rows_end:
        if (end := search(layout.rows_end, body)) is None:
            raise _cut_short(source, layout, "its last lines are missing")
        body, footer = body[: end.start()], body[end.start() :][:_LONGEST_HEADER]
    if body.count("\n") > MOST_ROWS:
        raise TooLarge("too_large", f"{source.label} has over {MOST_ROWS:,} rows. Export a shorter period.")
    checkpoint(len(body))
    numbered = enumerate(body.split("\n"), header.count("\n") + 1)
    lines = [(number, line) for number, line in numbered if _ROW.match(line)][layout.skipped_rows :]
    if len(lines) < 2:
        raise _cut_short(source, layout, "it has no rows of samples")
    if (count := _stated(layout.row_count, header)[:9]).isdecimal() and len(lines) < int(count):
        raise _cut_short(source, layout, f"it has {len(lines):,} of its {int(count):,} rows")
    ends_mid_row = not (body.endswith("\n") or footer) and _is_partial([line for _, line in lines[-20:]])
    return _Parts(header, lines[:-1] if ends_mid_row else lines, footer, ends_mid_row)


def _cut_short(source: Source, layout: Layout, sign: str) -> InvalidInput:
    return InvalidInput("cut_short", f"{source.label} seems to be {layout.name}, cut short: {sign}. Copy it again.")


def _stated(pattern: str | None, text: str, joiner: str = " ") -> str:
    found = search(pattern, text) if pattern else None
    return joiner.join(found.groups()).strip(' \t",;') if found else ""


def _position(layout: Layout, text: str) -> Position:
    pair = next((pair for pair in layout.position if search(pair[0], text)), (None, None))
    lat, lon = (stamps.angle(_stated(pattern, text), nmea=layout.nmea_angles) for pattern in pair)
    return position(lat, lon)


def _is_partial(last_lines: list[str]) -> bool:
    """Whether the last line has fewer cells than those before it, or ends in fewer decimals than they all do."""
    *before, last = map(cells, last_lines)
    if len(last) < min(map(len, before)) or (not last[-1] and all(row[-1] for row in before)):
        return True
    decimals = [len(re.split("[.,]", row[-1] + ".")[1]) for row in (*before, last)]
    return len(set(decimals[:-1])) == 1 and decimals[-1] < decimals[0]


def _numbers(
    lines: list[tuple[int, str]], columns: list[Column], wanted: list[int], label: str
) -> dict[int, Float64Array]:
    """The wanted columns, NaN where a cell is empty."""
    mark = separator(lines[0][1][:10_000])
    rows = "\n".join(line if mark == "\t" else line.strip() for _, line in lines).replace("−", "-")
    if mark == " ":
        rows = re.sub(r"(?<=\d) (?=\d\d?:\d\d:)", "T", rows)  # A date and its time are one column.
    width = min(max(wanted) + 1, len(cells(lines[0][1])))
    try:
        table = pd.read_csv(
            io.StringIO(rows),
            sep=r"\s+" if mark == " " else mark,
            header=None,
            usecols=range(width),
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )
    except ValueError:
        raise InvalidInput(
            "bad_number", f"The rows of {label} from line {lines[0][0]} are no table of numbers."
        ) from None
    numbers = {}
    for at in wanted:
        column = table.get(at, pd.Series(np.nan, table.index))
        if column.dtype.kind not in "fiu":
            written = column.astype("string").str.strip().replace("", None)
            column = pd.to_numeric(written.str.replace(",", "."), errors="coerce")
            if (wrong := column.isna() & written.notna()).any():
                row = int(wrong.argmax())
                raise InvalidInput(
                    "bad_number",
                    f"{label}, line {lines[row][0]}: {quoted(written[row])} under "
                    f"{quoted(columns[at].name)} is no number.",
                )
        numbers[at] = np.asarray(column.to_numpy(float, na_value=np.nan), np.float64)
    return numbers
