"""Splitting one long run of samples, from a glider or a table, into casts."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Float64Array, Indices, Mask, Times
from oceanahead.physics.seawater import Measured
from oceanahead.read import fills
from oceanahead.read.profiles.cleaning import RawCast, check_count

# Seconds with no sample that end a cast: ten of the usual steps, within these bounds.
SHORTEST_PAUSE, LONGEST_PAUSE = 1200, 10_800
SHORTEST_LEG = 2.0
# A ship drifts no further than this during one cast.
_FURTHEST_DRIFT_DEGREES = 0.2
# What takes longer than this, and moves more slowly, is an instrument on a mooring.
_MOORED_SECONDS, _MOORED_METRES_AN_HOUR = 3 * 3600, 30
# A mooring's instrument rises and falls by no more than this.
_MOORED_METRES = 20
MOORED = "Dropped {n} time series from one depth, as a moored instrument's: such a series is no cast."
# A depth is false if it lies this many usual steps beyond all the others.
_STEPS_APART = 20


def split_into_casts(
    time: Times,
    measured: Measured,
    lat: Float64Array,
    lon: Float64Array,
    findings: Findings,
    *,
    label: Indices | None = None,
    gliding: bool = False,
) -> list[RawCast]:
    """All arrays have a value for each sample, and `label` tells apart casts that share a time.

    A glider's dive and climb are two casts. Otherwise one trip down and up is one cast.
    """
    measured = without_false_depths(measured, findings)
    verticals = [np.abs(measured[name], dtype=np.float64) for name in ("pressure", "depth") if name in measured]
    vertical = max(verticals, key=lambda values: np.isfinite(values).sum())
    rows = np.flatnonzero(np.isfinite(vertical) & ~np.isnat(time))
    findings.add("Dropped {n} sample(s) with no usable time or depth.", len(time) - len(rows))
    if not len(rows):
        return []
    rows = rows[np.argsort(time[rows], kind="stable")]
    seconds = time.astype(np.int64)
    if (is_zero := (lat == 0) & (lon == 0)).any() and (np.abs(lat) + np.abs(lon) > 2).any():
        lat = np.where(is_zero, np.nan, lat)  # Software with no fix writes zeros.
    if is_stamped_by_cast := _stamped_by_cast(seconds[rows], vertical[rows]):
        runs = _cut(rows, np.diff(seconds[rows]) > 0)
        groups = [group for run in runs for group in _stations(run, vertical, lat, lon, label)]
    else:
        steps = np.diff(seconds[rows])
        pause = np.clip(10 * np.median(steps), SHORTEST_PAUSE, LONGEST_PAUSE)
        runs = _unmoored(_cut(rows, steps > pause), None, vertical, findings)
        groups = [leg for run in runs for leg in _legs(run, seconds, vertical, gliding)]
    groups = _unmoored(groups, seconds, vertical, findings)
    findings.add("Split a series of samples into {n} cast(s).", 0 if is_stamped_by_cast else len(groups))
    check_count(len(groups))
    return [
        RawCast(
            time[group[len(group) // 2 if gliding else 0]],
            {name: values[group] for name, values in measured.items()},
            *_position(lat[group], lon[group]),
        )
        for group in groups
    ]


def is_moored(seconds: Indices | Float64Array | None, depth: Float64Array) -> bool:
    """By how slowly it moves, or by how it only bobs about one depth."""
    depth = depth[np.isfinite(depth)]
    span = np.ptp(depth)
    if len(depth) >= 10 and span < min(_MOORED_METRES, depth.min() / 2) and np.abs(np.diff(depth)).sum() > 3 * span:
        return True
    hours = 0 if seconds is None else (np.nanmax(seconds) - np.nanmin(seconds)) / 3600
    return bool(3600 * hours > _MOORED_SECONDS and span < _MOORED_METRES_AN_HOUR * hours)


def _unmoored(runs: list[Indices], seconds: Indices | None, depth: Float64Array, findings: Findings) -> list[Indices]:
    kept = [run for run in runs if not is_moored(None if seconds is None else seconds[run], depth[run])]
    findings.add(MOORED, len(kept) < len(runs))
    return kept


def without_false_depths(measured: Measured, findings: Findings) -> Measured:
    """Without a pressure or depth that is a fill value or a spike, which would stretch the cast down to it."""
    kept = dict(measured)
    for name in measured.keys() & {"pressure", "depth"}:
        if (false := _false_depths(measured[name])).any():
            kept[name] = np.where(false, np.nan, measured[name])
            findings.add(f"Dropped {{n}} sample(s) whose {name} is a fill value or a spike.", false.sum())
    return kept


def _false_depths(vertical: NDArray[np.floating]) -> Mask:
    false = np.zeros(len(vertical), bool)
    known = np.flatnonzero(np.isfinite(vertical))
    if len(known) < 3:
        return false
    depth = vertical[known].clip(-1e6, 1e6)
    steps = np.abs(np.diff(depth))
    only_descends = depth[-1] - depth[0] >= 0.999 * steps.sum()
    if steps.max() < 20 or (only_descends and np.float32(depth[-1]) not in fills.NINES):
        return false
    if (depth[1:-1] <= 0).any() and (np.diff(depth[depth > 0]) > 0).all():  # A cast that only descends, but for zeros.
        false[known[1:-1]] = (depth[1:-1] <= 0) & (depth[:-2] > 20) & (depth[2:] > 20)
    far = max(_STEPS_APART * np.median(steps), 20)
    above_neighbours = depth[1:-1] - np.maximum(depth[:-2], depth[2:])
    is_deepest = depth[1:-1] > 1.2 * np.percentile(depth, 99, method="lower")
    false[known[1:-1]] |= (above_neighbours > far) & is_deepest
    if (nines := fills.lone_nines(depth)).any():
        # The last bottle of a sparse cast may really be at 999 m.
        deepest = np.where(nines, -np.inf, depth).argmax()
        is_mid_cast = np.arange(len(depth)) < deepest
        false[known] |= nines & (is_mid_cast | (depth - depth[deepest] > far) | (depth >= 9999))
    return false


def _cut(rows: Indices, ends: Mask) -> list[Indices]:
    check_count(int(ends.sum()))
    return np.split(rows, np.flatnonzero(ends) + 1)


def _stamped_by_cast(seconds: Indices, vertical: Float64Array) -> bool:
    """Whether each time stamp holds a profile, rather than the next short piece of a path."""
    starts = np.flatnonzero(np.diff(seconds, prepend=seconds[0] - 1))
    top, bottom = np.minimum.reduceat(vertical, starts), np.maximum.reduceat(vertical, starts)
    overlap = np.minimum(bottom[1:], bottom[:-1]) - np.maximum(top[1:], top[:-1])
    shorter = np.minimum((bottom - top)[1:], (bottom - top)[:-1])
    alike = (overlap > np.maximum(1, shorter / 2)) | (np.diff(seconds[starts]) > LONGEST_PAUSE)
    return bool(alike.sum() >= len(alike) / 2)


def _stations(
    rows: Indices, vertical: Float64Array, lat: Float64Array, lon: Float64Array, label: Indices | None
) -> list[Indices]:
    """Rows of one time are several casts if labelled so, or if they are of several places and not of a drift."""
    station = np.zeros(len(rows), np.intp) if label is None else label[rows]
    places, place = np.unique(np.nan_to_num(lat[rows]) + 1j * np.nan_to_num(lon[rows]), return_inverse=True)
    if 1 < len(places) <= len(rows) / 2:
        depths_repeat = len(np.unique(vertical[rows])) <= len(rows) / 2
        are_far_apart = np.abs(places - places[0]).max() % 359 > _FURTHEST_DRIFT_DEGREES
        if depths_repeat or are_far_apart:
            station = station * len(places) + place
    order = np.argsort(station, kind="stable")
    return _cut(rows[order], np.diff(station[order]) != 0)


def _legs(rows: Indices, seconds: Indices, vertical: Float64Array, gliding: bool) -> list[Indices]:
    depth = vertical[rows]
    least = float(np.clip(0.1 * np.ptp(depth), SHORTEST_LEG, 20))
    legs = [rows[start : stop + 1] for start, stop in pairwise(_turns(depth, least)) if stop - start >= 3]
    deep = sum(np.ptp(vertical[leg]) > min(25, np.ptp(depth) / 2) for leg in legs)
    if not legs or seconds[rows[0]] == seconds[rows[-1]] or (deep <= 2 and not gliding):
        return [rows]
    return legs


def _turns(depth: Float64Array, least: float) -> list[int]:
    """The tops and bottoms of a path, ignoring wobbles of less than `least`."""
    moving = np.flatnonzero(np.diff(depth))
    reversals = moving[1:][np.diff(np.sign(np.diff(depth)[moving])) != 0]
    candidates = np.concatenate([[0], reversals, [len(depth) - 1]])
    turns: list[int] = []
    high = low = 0
    high_depth = low_depth = depth[0]
    heading = 0
    for index, here in zip(candidates.tolist(), depth[candidates].tolist(), strict=True):
        if here <= high_depth:
            high, high_depth = index, here
        if here >= low_depth:
            low, low_depth = index, here
        if heading <= 0 and here - high_depth >= least:
            turns.append(high)
            heading, low, low_depth = 1, index, here
        elif heading >= 0 and low_depth - here >= least:
            turns.append(low)
            heading, high, high_depth = -1, index, here
    return [*turns, low if heading > 0 else high] if turns else []


def _position(lat: Float64Array, lon: Float64Array) -> tuple[float, float] | tuple[None, None]:
    """The middle fix: a mean of longitudes would go wrong at the dateline."""
    fixes = np.flatnonzero(np.isfinite(lat + lon))
    if not len(fixes):
        return None, None
    middle = fixes[len(fixes) // 2]
    return float(lat[middle]), float(lon[middle])
