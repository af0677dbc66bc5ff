"""What the writers of text formats share."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.types import Float64Array, Indices

_ROWS_AT_ONCE = 4096


def lines(rows: Iterable[str]) -> bytes:
    return "".join(f"{row}\n" for row in rows).encode()


def table(row: str, *columns: NDArray[Any]) -> Iterator[bytes]:
    """`row` filled in from the columns, a slice at a time: no other thread runs while one is formatted."""
    for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
        checkpoint()
        yield "".join(map(row.format, *(column[start : start + _ROWS_AT_ONCE].tolist() for column in columns))).encode()


def sonar_rows(depth: Float64Array, speed: Float64Array, most: int, least: int = 1) -> Indices:
    """At most `most` levels, whose depths rise by `least` centimetres."""
    rows = spaced(depth, 2, least)
    return rows if len(rows) <= most else rows[corners(depth[rows], speed[rows], most)]


def spaced(depth: Float64Array, decimals: int, least: int = 1) -> Indices:
    """The levels to print so that depths rise by `least` in their last digit. The top and bottom stay."""
    ticks = np.round(depth * 10**decimals).astype(np.int64)
    if (np.diff(ticks) >= least).all():
        return np.arange(len(depth))
    _, rows = np.unique(ticks // (2 * least), return_index=True)
    rows = rows[(ticks[rows] % (2 * least) <= least) & (ticks[rows] <= ticks[-1] - least)]
    if not len(rows):
        raise InvalidInput("bad_option", "bottom_depth: the profile is too shallow for this format's digits.")
    return np.append(rows, len(depth) - 1)


def corners(depth: Float64Array, speed: Float64Array, most: int, tolerance: float = 0.002) -> Indices:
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
    return forecast.lat, forecast.lon if -180 <= forecast.lon <= 180 else wrap_longitude(forecast.lon)
