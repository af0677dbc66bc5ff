"""Casts, each with depths of its own, and how they are stacked on common levels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import distinct_in_order
from oceanahead.ocean.types import Float64Array, Indices, Values

# Levels are never made closer than this many metres, or this share of their depth.
FINEST_SPACING, FINEST_SHARE = 0.1, 0.004


@dataclass(frozen=True, eq=False)
class Cast:
    """`sound_speed` in m/s at strictly rising `depth`, NaN where missing."""

    time: np.datetime64
    depth: Float64Array
    sound_speed: Values
    lat: float | None = None
    lon: float | None = None

    def without_gaps(self) -> Self:
        known = np.isfinite(self.sound_speed)
        return self if known.all() else replace(self, depth=self.depth[known], sound_speed=self.sound_speed[known])

    def same_values(self, other: "Cast") -> bool:
        return np.array_equal(self.depth, other.depth) and np.array_equal(
            self.sound_speed, other.sound_speed, equal_nan=True
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Stacked(Profiles):
    """Profiles that remember the casts which they were interpolated from."""

    casts: tuple[Cast, ...]
    elsewhere: tuple[Cast, ...] = ()
    """Casts that came with these, from other places."""

    def rows(self, rows: slice | Indices) -> Self:
        """Casts from elsewhere are left behind: they may be later than these rows."""
        return replace(super().rows(rows), elsewhere=())


def unstack(profiles: Profiles) -> list[Cast]:
    """The casts as they were measured, each with its own depths and position where those are known."""
    if isinstance(profiles, Stacked):
        kept = np.isin([cast.time for cast in profiles.casts], profiles.time)
        return list(compress(profiles.casts, kept))
    ordered = profiles.in_order()
    places = (
        [(ordered.lat, ordered.lon)] * len(ordered.time) if ordered.positions is None else ordered.positions.tolist()
    )
    rows = zip(ordered.time, ordered.sound_speed, places, strict=True)
    return [Cast(time, ordered.depth, speed, *place) for time, speed, place in rows]


def own_positions(profiles: Profiles) -> Float64Array | None:
    """On (time, 2), each profile's latitude and longitude, if they are all known and are not all the same."""
    positions = np.array([(cast.lat, cast.lon) for cast in unstack(profiles)], float)
    return positions if np.isfinite(positions).all() and np.ptp(positions, axis=0).any() else None


def every_cast(profiles: Profiles) -> list[Cast]:
    """The series' casts, and then those that came with it from other places."""
    return [*unstack(profiles), *(profiles.elsewhere if isinstance(profiles, Stacked) else ())]


def stack(casts: Sequence[Cast]) -> Stacked:
    """Casts in any order as one series. Those that all have the same depths keep them, gaps included."""
    if not casts:
        raise InvalidInput("no_data", "There are no casts.")
    time = np.array([cast.time for cast in casts], "datetime64[s]")
    kept = distinct_in_order(time, lambda a, b: casts[a].same_values(casts[b]))
    repeats = len(casts) - len(kept)
    notes = [f"Merged {repeats} repeated profile(s) with equal values."] if repeats else []
    casts = [casts[row] for row in kept]
    levels = casts[-1].depth
    if all(cast.depth is levels or np.array_equal(cast.depth, levels) for cast in casts):
        speed = np.array([cast.sound_speed for cast in casts], np.float32)
    else:
        samples = [(cast.depth, cast.sound_speed) for cast in map(Cast.without_gaps, casts)]
        levels = common_levels([depth for depth, _ in samples if len(depth)] or [levels])
        check_decoded_size(4 * len(casts) * len(levels), "These casts", "Send fewer of them.")
        speed = np.empty((len(casts), len(levels)), np.float32)
        for row, (depth, values) in enumerate(samples):
            speed[row] = _on_levels(depth, values, levels)
        notes.append(f"Interpolated {len(casts):,} casts with depths of their own onto {len(levels):,} common levels.")
    placed = next((cast for cast in reversed(casts) if cast.lat is not None), casts[-1])
    return Stacked(
        casts=tuple(casts),
        time=time[kept],
        depth=levels,
        sound_speed=speed,
        lat=placed.lat,
        lon=placed.lon,
        notes=tuple(notes),
    )


def finest_bins(depth: Float64Array) -> Float64Array:
    """Which of the thinnest layers each depth lies in."""
    knee = FINEST_SPACING / FINEST_SHARE
    return np.floor(np.minimum(depth, knee) / FINEST_SPACING + np.log(np.maximum(depth, knee) / knee) / FINEST_SHARE)


def common_levels(axes: list[Float64Array]) -> Float64Array:
    """The latest cast's depths, joined by those of earlier casts where they are finer, or reach further."""
    levels = axes[-1]
    for depth in reversed(axes[:-1]):
        gaps = np.diff(depth, prepend=-np.inf, append=np.inf)
        spacing = np.minimum(np.minimum(gaps[:-1], gaps[1:]), 5 + 0.1 * depth)
        wanted = np.maximum(0.75 * spacing, np.maximum(FINEST_SPACING, FINEST_SHARE * depth))
        if len(new := depth[_distance(depth, levels) >= wanted]):
            levels = np.union1d(levels, new[np.unique(finest_bins(new), return_index=True)[1]])
    deepest = max(depth[-1] for depth in axes)
    return np.append(levels, deepest) if deepest - levels[-1] > _hold(levels[-1]) else levels


def _on_levels(depth: Float64Array, speed: Values, levels: Float64Array) -> Float64Array:
    """Straight lines between samples, but not past the cast's ends, nor across a hole in it."""
    if not len(depth):
        return np.full(len(levels), np.nan)
    gaps = np.diff(depth)
    # A cast that is sparse by design, as bottles are, has gaps that grow by degrees; a hole stands out.
    beside = np.maximum(np.append(0, gaps[:-1]), np.append(gaps[1:], 0))
    bridged = (gaps <= 25 + 0.2 * depth[:-1]) | (gaps <= 4 * beside) | (len(depth) <= 6)
    inside = np.concatenate([[False], bridged, [False]])[np.searchsorted(depth, levels)]
    return np.where(inside | (_distance(levels, depth) <= _hold(levels)), np.interp(levels, depth, speed), np.nan)


def _hold(depth: Float64Array) -> Float64Array:
    """How far from its depth a sample still speaks for the water."""
    return np.maximum(0.5, FINEST_SHARE * depth)


def _distance(points: Float64Array, rising: Float64Array) -> Float64Array:
    """From each point to the nearest of `rising`."""
    after = np.searchsorted(rising, points)
    bounded = np.concatenate([[-np.inf], rising, [np.inf]])
    return np.asarray(np.minimum(points - bounded[after], bounded[after + 1] - points))
