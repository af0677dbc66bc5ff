"""What the instruments' and the sonars' text formats share: angles and rows of numbers."""

import io
import re

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Float64Array

_ANGLE = re.compile(r"([NSEW])?\s*([-+−])?\s*((?:\d+(?:[.,]\d*)?[^\w-]*){1,3})([NSEW])?")
_NO_DATA = re.compile(r"^[ \t]*(?:```|[#%*]).*$", re.MULTILINE)


def degrees(text: str) -> float | None:
    """`-70.75`, `70 45.0 W` or `-70:45:00`. The sign is read apart, for angles between -1° and 0°."""
    if not (match := _ANGLE.fullmatch(text.strip().upper()[:40])):
        return None
    parts = [float(part.replace(",", ".")) for part in re.findall(r"\d+(?:[.,]\d*)?", match[3])]
    if any(part > 60 for part in parts[1:]):
        return None
    size = sum(part / 60**place for place, part in enumerate(parts))
    return -size if match[2] in ("-", "−") or (match[1] or match[4]) in ("S", "W") else size


def position(lat: float | None, lon: float | None) -> tuple[float, float] | tuple[None, None]:
    """Software with no fix writes zeros."""
    if lat is None or lon is None or (lat, lon) == (0, 0) or not (abs(lat) <= 90 and abs(lon) <= 360):
        return None, None
    return lat, lon


def rows_of_numbers(body: str, width: int, label: str, first_line: int) -> Float64Array:
    """The first `width` numbers of each line."""
    body = _NO_DATA.sub("", body).replace("−", "-")
    body = re.sub(r"(?<=\d),(?=\d)", ".", body) if "." not in body else body
    if not body.strip():
        return np.empty((0, width))
    try:
        return np.loadtxt(io.StringIO(body), usecols=range(width), ndmin=2, comments=None)
    except ValueError:
        line, text = next(
            ((n, text) for n, text in enumerate(body.split("\n"), first_line) if not _is_row(text, width)),
            (first_line, ""),
        )
        raise InvalidInput(
            "bad_number", f"{label}, line {line}: {quoted(text.strip())} is not {width} numbers between spaces."
        ) from None


def _is_row(line: str, width: int) -> bool:
    try:
        return len([float(cell) for cell in line.split()[:width]]) in (0, width)
    except ValueError:
        return False
