"""What every log's reader gives, and how those rows become one track."""

from collections.abc import Sequence
from math import isfinite, isnan, nan
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge, quoted
from oceanahead.ocean.axes import check_range, wrap_longitude
from oceanahead.ocean.positions import from_glider_form
from oceanahead.ocean.times import describe
from oceanahead.ocean.track import Track, offset
from oceanahead.ocean.types import Float64Array, Mask, Times

MOST_SURFACINGS = 100_000
FASTEST_CURRENT = 4.0
# Two logs of one surfacing, such as a dialog and a binary file, may take different fixes from it.
_SAME_SURFACING_SECONDS = 15 * 60
_FASTEST_OVER_GROUND, _FIX_SLACK_METRES = 5.0, 1000.0
_MOST_JUMPS = 0.3


class Surfacing(NamedTuple):
    """Times are seconds since 1970, and NaN is unknown."""

    time: float
    lat: float
    lon: float
    u: float = nan
    v: float = nan
    start: float = nan
    glider: str | None = None
    rank: int = 0
    """Of two logs of one surfacing, the higher rank has the better current."""


def from_ddmm(value: float) -> float:
    """Degrees from a glider's DDMM.mmm; NaN if it cannot be that."""
    try:
        return from_glider_form(value)
    except ValueError:
        return nan


def is_fix(lat: float, lon: float) -> bool:
    """A receiver with no fix writes zeros, or a number that is no position."""
    return abs(lat) <= 90 and abs(lon) <= 180 and (lat, lon) != (0, 0)


def seconds_of(times: Times) -> Float64Array:
    return np.asarray((times - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def track_of(surfacings: Sequence[Surfacing], notes: Sequence[str] = ()) -> Track:
    if len(surfacings) > MOST_SURFACINGS:
        raise TooLarge("too_large", f"There are over {MOST_SURFACINGS:,} surfacings. Give the latest logs alone.")
    glider = _one_glider(surfacings)
    known = (row for row in surfacings if all(map(isfinite, (row.time, row.lat, row.lon))))
    fixes = [row for row in known if (row.lat, row.lon) != (0, 0)]  # Loggers write zeros for no fix.
    if not fixes:
        raise InvalidInput(
            "no_fix",
            " ".join(["The logs hold no GPS fix. Give those of a surfacing at which the glider had one.", *notes[:3]]),
        )
    notes = list(notes)
    if unfixed := len(surfacings) - len(fixes):
        notes.append(f"Left out {unfixed} surfacing(s) with no fix.")
    check_range("lat", np.array([row.lat for row in fixes]))
    check_range("lon", np.array([row.lon for row in fixes]))
    columns = [(row.time, row.lat, row.lon, row.u, row.v, row.start) for row in _each_once(fixes)]
    time, lat, lon, u, v, start = np.array(columns, float).T

    jumped = _jumped(time, lat, lon)
    if jumped.any():
        when = describe(_times(time[jumped])[-1])
        notes.append(f"Left out {jumped.sum()} fix(es) too far from the others to be true, the last at {when}.")
        time, lat, lon, u, v, start = (column[~jumped] for column in (time, lat, lon, u, v, start))

    speed = np.hypot(u, v)
    if too_fast := np.count_nonzero(speed > FASTEST_CURRENT):
        if too_fast > max(1, np.count_nonzero(speed > 0) / 4):
            raise InvalidInput(
                "impossible_speed", f"{too_fast} dives have currents over {FASTEST_CURRENT:g} m/s. Give u and v in m/s."
            )
        notes.append(f"Left out the current of {too_fast} dive(s), as it is over {FASTEST_CURRENT:g} m/s.")
    u, v = np.where(speed <= FASTEST_CURRENT, [u, v], nan)
    if (late := start > time).any():
        raise InvalidInput("bad_time", f"The dive that ends at {describe(_times(time[late])[0])} starts after that.")
    start = np.where(np.isnan(start), _likely_starts(time), start)
    return Track(
        start=_times(start),
        time=_times(time),
        lat=lat,
        lon=np.where(np.abs(lon) <= 180, lon, wrap_longitude(lon)),
        u=u,
        v=v,
        glider=glider,
        notes=tuple(notes),
    )


def _times(seconds: Float64Array) -> Times:
    return np.round(np.clip(seconds, -1e11, 1e11)).astype(np.int64).astype("datetime64[s]")


def _one_glider(surfacings: Sequence[Surfacing]) -> str | None:
    names = sorted({row.glider.lower() for row in surfacings if row.glider})
    if len(names) > 1:
        listed = ", ".join(map(quoted, names[:5]))
        raise InvalidInput("several_gliders", f"The logs are of {len(names)} gliders: {listed}. Give those of one.")
    return names[0] if names else None


def _each_once(fixes: list[Surfacing]) -> list[Surfacing]:
    """In time order, with the best of the rows that tell of one surfacing."""
    first, *later = sorted(fixes, key=lambda row: row.time)
    kept = [first]
    for row in later:
        last = kept[-1]
        seconds = row.time - last.time
        is_next_dive = row.start >= last.time - 1 and row.rank == last.rank and seconds > 1 and not isnan(row.u)
        if seconds > _SAME_SURFACING_SECONDS or is_next_dive:
            kept.append(row)
        elif abs(offset(last.lat, last.lon, row.lat, row.lon)) > _FASTEST_OVER_GROUND * _SAME_SURFACING_SECONDS:
            if seconds < 1:
                raise _two_places(row.time)
            kept.append(row)
        elif (not isnan(row.u), row.rank) >= (not isnan(last.u), last.rank):
            kept[-1] = row
    return kept


def _jumped(time: Float64Array, lat: Float64Array, lon: Float64Array) -> Mask:
    """Fixes that no glider could reach from either neighbour."""
    jumps = (
        np.abs(offset(lat[:-1], lon[:-1], lat[1:], lon[1:])) > _FASTEST_OVER_GROUND * np.diff(time) + _FIX_SLACK_METRES
    )
    jumped = np.r_[True, jumps] & np.r_[jumps, True] & (len(time) > 1)
    if jumped.all() or jumps.sum() > max(2, _MOST_JUMPS * len(jumps)):
        raise _two_places(time[1:][jumps][0])
    if len(time) > 2:  # An end looks wrong beside a wrong neighbour.
        jumped[[0, -1]] &= ~jumped[[1, -2]]
    return np.asarray(jumped)


def _two_places(time: float) -> InvalidInput:
    return InvalidInput(
        "several_gliders",
        f"The fixes jump further than a glider can, first at {describe(_times(np.array([time]))[0])}. "
        "Give the logs of one glider.",
    )


def _likely_starts(time: Float64Array) -> Float64Array:
    """A dive began at the fix before it, unless that is so long ago that logs must be missing."""
    if len(time) == 1:
        return time
    gaps = np.diff(time)
    usual = np.median(gaps)
    return np.asarray(time - np.r_[usual, np.where(gaps > 3 * usual, usual, gaps)])
