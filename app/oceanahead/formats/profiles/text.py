"""What the instruments' and the sonars' text formats share: angles, rows of numbers and few enough points."""

import io
import re

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.types import Coordinates, Indices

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


def rows_of_numbers(body: str, width: int, label: str, first_line: int) -> Coordinates:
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


def spaced(depth: Coordinates, decimals: int, least: int = 1) -> Indices:
    """The levels to print so that depths rise by `least` in their last digit. The top and bottom stay."""
    ticks = np.round(depth * 10**decimals).astype(np.int64)
    if (np.diff(ticks) >= least).all():
        return np.arange(len(depth))
    _, rows = np.unique(ticks // (2 * least), return_index=True)
    rows = rows[(ticks[rows] % (2 * least) <= least) & (ticks[rows] <= ticks[-1] - least)]
    if not len(rows):
        raise InvalidInput("bad_option", "bottom_depth: the profile is too shallow for this format's digits.")
    return np.append(rows, len(depth) - 1)


def corners(depth: Coordinates, speed: Coordinates, most: int, tolerance: float = 0.002) -> Indices:
    """At most `most` levels, between which straight lines follow the profile to `tolerance` m/s."""
    kept = np.array([0, len(depth) - 1])
    while len(kept) < most:
        error = np.abs(speed - np.interp(depth, depth[kept], speed[kept]))
        worst = np.repeat(np.maximum.reduceat(error, kept), np.diff(kept, append=len(depth)))
        misses = np.flatnonzero((error == worst) & (error > max(tolerance, error.max() / 8)))
        if not len(misses):
            break
        kept = np.union1d(kept, misses[np.argsort(-error[misses])][: most - len(kept)])
    return kept


def stated_position(forecast: ProfileForecast, format_name: str) -> tuple[float, float]:
    """A made-up position would send a sonar's software to the wrong cast."""
    if forecast.lat is None or forecast.lon is None:
        raise InvalidInput(
            "missing_position",
            f"{format_name} states where a profile is, and the data have no position. "
            "Give lat and lon with them, or the option position=LAT,LON.",
        )
    return forecast.lat, forecast.lon if -180 <= forecast.lon <= 180 else (forecast.lon + 180) % 360 - 180
