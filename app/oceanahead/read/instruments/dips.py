"""The way down of each dip in a profiler's log, without the deck, the soak, the seabed or the way up."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Float64Array, Indices, Mask
from oceanahead.read.profiles.cleaning import check_count
from oceanahead.read.profiles.measurements import DEEPEST_SEA, HIGHEST_READING

# All in metres, or the same number of dbar.
_DEEPEST_SOAK = 25.0
_ON_THE_SEABED = 0.15
_SETTLING_DEPTH = 2.0
_LONGEST_SOAK = np.timedelta64(20, "m")
# How far the way down may differ from the way up before its sensor counts as still warm from the deck.
_UNSETTLED = {"sound_speed": 3.0, "temperature": 0.7}


def descents(
    vertical: Float64Array,
    samples: Mapping[str, Float64Array],
    time_of_row: Callable[[int], np.datetime64 | None],
    findings: Findings,
) -> list[Indices]:
    """For each dip, rows of rising depth."""
    has_value = np.any([np.isfinite(v) for part, v in samples.items() if part not in ("pressure", "depth")], axis=0)
    rows = np.flatnonzero(has_value & (vertical > HIGHEST_READING) & (vertical < DEEPEST_SEA))
    if len(rows) < 3:
        return [rows]
    rows = rows[~_pressure_spikes(vertical[rows])]
    found = []
    for dip in _dips(rows, vertical, time_of_row):
        down, up = _deepening(dip, vertical), _deepening(dip[::-1], vertical)
        if np.ptp(vertical[down]) < 0.7 * np.ptp(vertical[up]):
            findings.add("{n} cast(s) were logged only on the way up.")
            found.append(up)
        else:
            found.append(_settled(down, up, vertical, samples))
    left_out = len(vertical) - sum(map(len, found))
    findings.add("Left out {n} sample(s) from the air, the soak, the seabed or the way up.", left_out)
    return found


def _pressure_spikes(depth: Float64Array) -> Mask:
    usual = np.median(sliding_window_view(np.pad(depth, 2, mode="edge"), 5), axis=1)
    spikes = np.abs(depth - usual) > 2 + 5 * np.percentile(np.abs(np.diff(usual)), 95)
    spikes[-1] = len(depth) > 20 and depth[-1] - depth[-2] > 2 + np.ptp(depth[:-1])
    return np.asarray(spikes)


def _dips(rows: Indices, vertical: Float64Array, time_of_row: Callable[[int], np.datetime64 | None]) -> list[Indices]:
    """The log cut at each return to the surface. A shallow dip beside a deeper one is a soak or a rinse."""
    depth = vertical[rows]
    # Two thresholds, so that bobbing about one of them is no series of dips.
    down = np.clip(0.05 * np.ptp(depth), 1, 6)
    is_deep, is_up = depth > depth.min() + down, depth <= depth.min() + 0.6 * down
    is_under = is_deep[np.maximum.accumulate(np.where(is_deep | is_up, np.arange(len(depth)), 0))]
    entries, exits = np.flatnonzero(np.diff(is_under, prepend=False, append=False)).reshape(-1, 2).T
    if len(entries) < 2:
        return [rows]
    check_count(len(entries))
    tops = [left + int(depth[left:entry].argmin()) for left, entry in zip(exits, entries[1:], strict=False)]
    dips = [rows[start : stop + 1] for start, stop in pairwise([0, *tops, len(rows) - 1])]
    deepest = np.maximum.reduceat(depth, entries)
    times = np.array([time_of_row(int(row)) for row in rows[entries]], "datetime64[s]")
    if np.isnat(times).any():
        return [dips[int(deepest.argmax())]]
    times = np.maximum.accumulate(times)
    starts, stops = (
        np.searchsorted(times, times - _LONGEST_SOAK),
        np.searchsorted(times, times + _LONGEST_SOAK, "right"),
    )
    deepest_nearby = np.array([deepest[start:stop].max() for start, stop in zip(starts, stops, strict=True)])
    is_cast = deepest >= np.minimum(_DEEPEST_SOAK, 0.75 * deepest_nearby)
    is_cast &= deepest >= min(5, 0.75 * deepest.max())
    return [dips[at] for at in np.flatnonzero(is_cast)]


def _deepening(dip: Indices, vertical: Float64Array) -> Indices:
    """From the last time at the top to the first at the bottom, each sample that is deeper than all before it."""
    depth = vertical[dip]
    bottom = int(depth.argmax())
    near_the_bottom = np.flatnonzero(depth >= depth[bottom] - _ON_THE_SEABED)
    if np.ptp(depth) > 1 and len(near_the_bottom) > max(10, 5 * len(depth) * _ON_THE_SEABED / np.ptp(depth)):
        bottom = int(near_the_bottom[0])
    top = _last_time_at_the_top(depth[: bottom + 1])
    depth = depth[top : bottom + 1]
    return np.asarray(dip[top : bottom + 1][np.append(True, depth[1:] > np.maximum.accumulate(depth)[:-1])])


def _last_time_at_the_top(depth: Float64Array) -> int:
    """The top of the return from a soak, even a little under the surface; else the shallowest sample."""
    shallowest = int(np.flatnonzero(depth <= max(depth.min(), 0))[-1])
    risen = np.where(depth < depth.min() + 1.5, np.maximum.accumulate(depth) - depth, 0)[shallowest:]
    return shallowest + (len(risen) - 1 - int(risen[::-1].argmax()) if risen.max() > 2 else 0)


def _settled(down: Indices, up: Indices, vertical: Float64Array, samples: Mapping[str, Float64Array]) -> Indices:
    """Less the first samples, for as long as they disagree with those of the way up."""
    part = next((part for part in _UNSETTLED if part in samples), None)
    up = up[vertical[up] > 0.1]
    if part is None or len(up) < 2 or vertical[up[0]] > _SETTLING_DEPTH or np.ptp(vertical[down]) < 2 * _SETTLING_DEPTH:
        return down
    apart = np.abs(samples[part][down] - np.interp(vertical[down], vertical[up], samples[part][up]))
    return down[int(((apart > _UNSETTLED[part]) & (vertical[down] < _SETTLING_DEPTH)).argmin()) :]
