"""CSV as people and spreadsheets save it, read into named columns."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from oceanahead.errors import InvalidInput, TooLarge, quoted
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Times
from oceanahead.read import numerals, time_columns, zones
from oceanahead.read.names import plain
from oceanahead.read.source import Source
from oceanahead.read.units import north_or_east

MOST_LINES_ABOVE = 500
MOST_COLUMNS = 20_000
SPACES = " "
SEPARATORS = (",", ";", "\t", "|", SPACES)

_NAME_AND_UNITS = re.compile(r"([^(\[]+)[(\[](.*)[)\]](?::[A-Z\d:]+)?")  # Ocean Data View adds such as `:METAVAR`.
_NAME_AND_ZONE = re.compile(rf"(?i)(.+?)[, ]+({zones.FROM_UTC})")
_REMARK = re.compile(r"\n(?:#[ #]|%|//|```|END_DATA)[^\n]*")
_STATED, _ALIGNED = re.compile(r"((?:\([^()]*\)|[^:=,;\t(])+)[:=,;\t]+(.*)"), re.compile(r"(\S.*?) {3,}(\S+)\s*$")
_TOTALS = re.compile(r"(?i)((grand )?totals?|sum|mean|average):?")
# A clock time such as 0015 needs its zeros, and a zone or -0 degrees its sign.
_KEPT_AS_TEXT = re.compile(r"time|utc|zone|^zd$|^l[ao][a-z]*_?deg")
_WORDY = re.compile(r"[^\W\dTZeE]")
_FIGURES = re.compile(r"[-+−(]?[.,]?\d[\d\s.,:/TZeE+)-]*")


@dataclass(frozen=True, eq=False)
class Column:
    header: str
    """As written."""
    name: str
    """The `plain` form of the header, without its units."""
    units: str | None
    cells: "pd.Series"
    """Indexed by line number."""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    preamble: tuple[str, ...]
    """The lines above the header."""

    def find(self, names: Iterable[str]) -> Column | None:
        """The column of the first of `names` that the table has."""
        for name in names:
            found = self._by_name.get(plain(name), [])
            if any(not other.cells.equals(found[0].cells) for other in found[1:]):
                raise InvalidInput(
                    "ambiguous_variable", f"{self.name} has {len(found)} columns {quoted(name)}. Keep one."
                )
            if found:
                return found[0]
        return None

    def named(self, name: str) -> Column:
        """The column that a user's option names."""
        if column := self.find([name]):
            return column
        raise InvalidInput("missing_variable", f"{self.name} has no column {quoted(name)}. {self.listing}")

    @property
    def listing(self) -> str:
        """A sentence for messages."""
        shown = ", ".join(quoted(column.header, 30) for column in self.columns[:12])
        return f"Its columns are {shown}{' and more' * (len(self.columns) > 12)}."

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def line(self, row: int) -> int:
        return int(self.columns[0].cells.index[row])

    def numbers(self, column: Column) -> Float64Array:
        """NaN where a cell is empty or marked as missing. Any other text is refused, by line."""
        return numerals.read(column.cells, self.where(column), lambda: self._decimal_mark)

    def degrees(self, column: Column) -> Float64Array:
        return north_or_east(self.numbers(column), column.units)

    def times(self, name: str | None = None, date_order: str | None = None) -> Times | None:
        """Each row's time, from the column of this name or from those that are named as times."""
        found = time_columns.find(self, name)
        return found.read(date_order) if found else None

    def where(self, column: Column) -> str:
        return f"{self.name}, column {quoted(column.header)}"

    @cached_property
    def attributes(self) -> dict[str, str]:
        """The lines above the header, as `preamble`, and each `name = value` among them, by `plain` name."""
        pairs = {plain(name): value for name, value in _pairs(self.preamble)}
        return pairs | {"preamble": "\n".join(line[:200] for line in self.preamble)}

    @cached_property
    def units_column(self) -> str:
        """What a column of units says, if there is one."""
        listed = self.find(["units", "unit"])
        return (
            " and ".join(dict.fromkeys(str(cell).strip() for cell in listed.cells.dropna().unique())) if listed else ""
        )

    @cached_property
    def _by_name(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            for name in {column.name, plain(column.header)}:
                found.setdefault(name, []).append(column)
        return found

    @cached_property
    def _decimal_mark(self) -> str | None:
        return numerals.decimal_mark(column.cells for column in self.columns)


def read_table(source: Source, is_known: Callable[[str], bool]) -> Table:
    """The table whose header is the line with the most names that `is_known`, which is given `plain` names."""
    text = source.read_text()
    most = MOST_LINES_ABOVE * (40 if text.startswith("//") else 1)  # Ocean Data View lists each station there.
    top = text.split("\n", most)[:most]
    at, separator = _find_header(top, is_known, source.label)
    headers = _split(top[at], separator)
    start = at + 1
    units = [""] * len(headers)
    if start < len(top) and _is_units_row(below := _split(top[start], separator)):
        units, start = below + units, start + 1
    body = "\n" + "".join(text.split("\n", start)[start:])
    for repeated in top[at:start]:  # Files joined end to end repeat their header.
        body = body.replace(f"\n{repeated}\n", "\n\n")
    body = _REMARK.sub("\n", body)[1:]
    as_text = [index for index, header in enumerate(headers) if _KEPT_AS_TEXT.search(_name_and_units(header)[0])]
    frame = _read_rows(body, separator, len(headers), as_text, start + 1, source.label)
    _check_none_short(frame, body, separator, start + 1, source.label)
    columns = [_column(header, units[index], frame[index]) for index, header in enumerate(headers)]
    if _TOTALS.fullmatch(str(frame.iloc[-1, 0]).strip()):
        raise InvalidInput("bad_csv", f"{source.label}, line {frame.index[-1]} is a row of totals. Delete it.")
    preamble = tuple(top[: min(at, MOST_LINES_ABOVE)])
    return Table(source.label, tuple(column for column in columns if column.header), preamble)


def time_above(lines: Sequence[str], name: str) -> time_columns.TimeColumns | None:
    """The time that lines such as `Date: 5 Mar 2024` and `Start time (UTC) = 1400` give, as a table of one row."""
    columns = {}
    for header, value in _pairs(lines):
        if re.search("(?i)date|time|utc|gmt", header):
            cells = pd.Series([value], index=["above the header"])
            column = _column(re.sub(r"(?i)^\W*((start|cast)[ _]?)?", "", header), "", cells)
            columns[plain(column.header)] = column
    return time_columns.find(Table(name, tuple(columns.values()), tuple(lines)))


def _pairs(lines: Sequence[str]) -> list[tuple[str, str]]:
    """What is written as `name, value` or `name = value`."""
    pairs = (_STATED.match(line[:200]) or _ALIGNED.match(line[:200]) for line in lines)
    return [(pair[1].strip(), value) for pair in pairs if pair and (value := pair[2].strip(' ,;\t"'))]


def _split(line: str, separator: str) -> list[str]:
    line = line[: 40 * MOST_COLUMNS].strip(" ").lstrip("#% ")
    if separator == SPACES:
        return re.findall(r"\S+(?: ?[(\[][^()\[\]]*[)\]])?", line)
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return []


def _column(header: str, units: str, cells: "pd.Series") -> Column:
    name, inline = _name_and_units(header)
    units = inline or units.strip("()[] ")
    return Column(header, name, None if units in ("", "-") else units, cells)


def _name_and_units(header: str) -> tuple[str, str]:
    match = _NAME_AND_UNITS.fullmatch(header[:200]) or _NAME_AND_ZONE.fullmatch(header[:200])
    return (plain(match[1]), match[2].strip()) if match else (plain(header[:200]), "")


def _find_header(top: list[str], is_known: Callable[[str], bool], name: str) -> tuple[int, str]:
    """The header's line and separator. With no known names, the widest line, so that errors can list it."""
    best, found = (0, 1), None
    budget = 20 * MOST_COLUMNS
    for at, line in enumerate(top):
        for separator in SEPARATORS if _WORDY.search(line) and not line.startswith("//") else ():
            cells = _split(line, separator) if separator in line and budget > 0 else []
            budget -= len(cells)
            names = {_name_and_units(cell)[0] for cell in cells if not _FIGURES.fullmatch(cell[:200])}
            known = sum(is_known(name) or time_columns.is_time_name(name) for name in names)
            if separator == SPACES and not _heads_spaced_rows(top[at + 1 : at + 4], len(cells)):
                continue
            if known > 1 and separator != SPACES and _is_a_list_in_a_remark(line, top[at + 1 : at + 9], separator):
                known = 1
            if names - {""} and (score := (known, len(cells))) > best and len(cells) > 1:
                best, found = score, (at, separator)
    if found is None:
        raise InvalidInput(
            "no_header", f"{name} has no header row. Name its columns in a first line, separated by commas."
        )
    if best[1] > MOST_COLUMNS:
        raise TooLarge("too_large", f"{name} has more than {MOST_COLUMNS:,} columns.")
    return found


def _is_a_list_in_a_remark(line: str, below: list[str], separator: str) -> bool:
    """A header may begin with `#` too, but has rows of its own width under it."""
    return line.startswith("#") and all(row.count(separator) != line.count(separator) for row in below)


def _heads_spaced_rows(below: list[str], width: int) -> bool:
    """A title is words between spaces too, but has no rows of as many figures under it."""
    rows = (line.split(maxsplit=width) for line in below if not re.search(r"\S[,;] ", line))
    return any(
        len(row) == width and sum(bool(_FIGURES.fullmatch(cell[:200])) for cell in row) > width / 2 for row in rows
    )


def _is_units_row(cells: list[str]) -> bool:
    return not any(_FIGURES.fullmatch(cell[:200]) and cell not in ("1", "1e-3", "0.001") for cell in cells)


def _read_rows(body: str, separator: str, width: int, as_text: list[int], first_line: int, name: str) -> pd.DataFrame:
    check_decoded_size(4 * (width + 1) * (body.count("\n") + 1), name, "Send fewer rows or columns.")
    # Once any figure holds a comma, a point may mark thousands, and pandas must not read it.
    commas = re.search(r'"[^",\n]{0,20}\d,\d' if separator == "," else r",\d", body)
    try:
        frame = pd.read_csv(
            io.BytesIO(b"\n" + body.encode()),
            sep=r"\s+" if separator == SPACES else separator,
            names=range(width + 1),
            dtype=str if commas else dict.fromkeys(as_text, str),
            na_values=numerals.MISSING,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )
    except (pd.errors.ParserError, OverflowError) as error:
        if line := re.search(r"in line (\d+), saw", str(error)):
            raise _ragged(name, first_line + int(line[1]) - 2, width) from None
        raise InvalidInput("bad_csv", f"{name} has a quote that never closes, or is not a table.") from None
    frame.index = pd.RangeIndex(first_line - 1, first_line - 1 + len(frame))
    frame = frame.dropna(how="all")
    if frame.empty:
        raise InvalidInput("no_data", f"{name} has a header and no rows.")
    if (surplus := frame[width].notna()).any():
        raise _ragged(name, int(frame.index[surplus][0]), width)
    return frame


def _check_none_short(frame: pd.DataFrame, body: str, separator: str, first_line: int, name: str) -> None:
    """A cell left out moves the later ones into the wrong columns. Only a last column of remarks may be."""
    last = frame.iloc[:, -2]
    if last.isna().all() or not last.hasnans or not _FIGURES.fullmatch(str(last.dropna().iloc[0])[:200]):
        return
    lines = body.split("\n")
    for number in last.index[last.isna()]:
        line = lines[number - first_line]
        cells = len(line.split()) if separator == SPACES else line.count(separator) + 1
        if cells < frame.shape[1] - 1 and '"' not in line:
            raise InvalidInput(
                "bad_csv", f"{name}, line {number} has fewer cells than the header's {frame.shape[1] - 1}."
            )


def _ragged(name: str, line: int, width: int) -> InvalidInput:
    return InvalidInput(
        "bad_csv",
        f"{name}, line {line} has more cells than the header's {width}. "
        "With decimal commas, separate the cells with semicolons.",
    )
