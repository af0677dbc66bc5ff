"""Numbers as a table's cells spell them."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Float64Array

MISSING = ("", "nan", "na", "n/a", "n.a.", "nd", "n.d.", "null", "none", "missing", "-", "--", "---", "—", "#n/a")

_PLAIN = r"[-+]?(?:\d+{0}?\d*|{0}\d+)(?:[eE][-+]?\d+)?"
_GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:{1}\d{{3}})+(?:{0}\d*)?"
_SPELLING = {
    mark: re.compile(f"{_PLAIN}|{_GROUPED}".format(f"[{mark}]", f"[{thousands} ']"), re.ASCII)
    for mark, thousands in (".,", ",.")
}
_LONGEST = 40


def read(cells: "pd.Series", where: str, table_mark: Callable[[], str | None]) -> Float64Array:
    """`1,200` and `1.200` follow the decimal mark of their column, or else that of their table."""
    if cells.dtype.kind in "iuf":
        numbers = cells.to_numpy(np.float64)
        if np.isinf(numbers).any():
            raise _refusal(cells, int(np.isinf(numbers).argmax()), where, "is not a number")
        return numbers
    codes, spellings = pd.factorize(cells)
    values = np.full(len(spellings) + 1, np.nan)  # An empty cell's code is -1.
    mark = None
    for index, spelling in enumerate(spellings.tolist()):
        text = _tidy(spelling)
        readings = _readings(text)
        distinct = set(readings.values())
        if len(distinct) == 1:
            values[index] = distinct.pop()
        elif distinct and (mark := mark or decimal_mark([cells]) or table_mark()):
            values[index] = readings[mark]
        elif text.lower() not in MISSING:
            cause = "is not a number"
            if distinct:
                cause = f"may be {readings['.']:g} or {readings[',']:g}. Save it with no thousands separator"
            raise _refusal(cells, int((codes == index).argmax()), where, cause)
    return values[codes]


def decimal_mark(columns: Iterable["pd.Series"]) -> str | None:
    """The mark of the cells that can be read only one way, if they agree."""
    marks: set[str] = set()
    for cells in columns:
        for spelling in cells.dropna().unique()[:1000].tolist():
            if len(readings := _readings(_tidy(spelling))) == 1:
                marks |= readings.keys()
    return marks.pop() if len(marks) == 1 else None


def _tidy(spelling: object) -> str:
    return unicodedata.normalize("NFKC", str(spelling).strip()[: _LONGEST + 1]).replace("−", "-")


def _readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that it fits."""
    readings = {
        mark: float(text.replace(thousands, "").replace(" ", "").replace("'", "").replace(mark, "."))
        for mark, thousands in (".,", ",.")
        if len(text) <= _LONGEST and _SPELLING[mark].fullmatch(text)
    }
    return {mark: value for mark, value in readings.items() if abs(value) < np.inf}


def _refusal(cells: "pd.Series", row: int, where: str, cause: str) -> InvalidInput:
    return InvalidInput("bad_number", f"{where}, line {cells.index[row]}: {quoted(cells.iloc[row])} {cause}.")
