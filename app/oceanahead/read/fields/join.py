"""Loading one or many files as one field: only the frames and cells that are wanted, each straight into its place."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.grid import DifferentGrids, Grid
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import DAY, describe, frame_interval
from oceanahead.ocean.types import Indices, Mask, Times, Values
from oceanahead.physics.daily import start_of_window
from oceanahead.physics.depth_average import depth_average, levels_reached
from oceanahead.physics.seabed import with_seabed
from oceanahead.read.fields import runs
from oceanahead.read.fields.land import without_zero_land
from oceanahead.read.fields.stored import StoredField
from oceanahead.read.fields.subjects import Arrays, Subject, Wanted
from oceanahead.read.fields.vectors import CURRENTS, missing_component
from oceanahead.read.options import ReadOptions

_VALUES_AT_ONCE = 4_000_000
_MOST_VALUES_IN_A_CHUNK = 64_000_000


class Part(NamedTuple):
    label: str
    header: StoredField
    """Cropped. Its file may be closed, so nothing is loaded through it."""
    open: Callable[[], AbstractContextManager[StoredField]]


def join(parts: Sequence[Part], subject: Subject, options: ReadOptions, wanted: Wanted, findings: Findings) -> Field:
    """In time order, and in the first part's order of cells."""
    names = _names(parts, subject)
    spans = {part.header.frame_span for part in parts}
    frame_span = spans.pop() if len(spans) == 1 else None
    time, places = _schedule(parts, names, options, wanted, frame_span, findings)
    used = [(part, at) for part, at in zip(parts, places, strict=True) if (at >= 0).any()]
    first = used[0][0]
    _name_other_grids([part for part, at in zip(parts, places, strict=True) if not (at >= 0).any()], first, findings)
    grid, levels = first.header.grid, {}
    if wanted.dive_depth and grid.depth is not None:
        levels = {"depth": levels_reached(grid.depth, wanted.dive_depth)}
        grid = Grid(grid.horizontal_shape or (1,), None, grid.lat, grid.lon)
    is_kept = _kept_frames(used, time, wanted)
    place_of, frames = np.where(is_kept, is_kept.cumsum() - 1, -1), int(is_kept.sum())
    summary = None if is_kept.all() else wanted.summary
    if summary and time is not None:
        summary.time, time = time, time[is_kept]
    _check_size(len(names) * frames, grid, subject)
    if wanted.check_size:
        wanted.check_size(prod(grid.shape), DAY if time is None else frame_interval(time, frame_span))

    series = {name: _Frames(frames, grid, time) for name in names}
    for part, at in used:
        for note in part.header.notes:
            findings.add(note)
        order = _order_like(part, first)
        with part.open() as whole:
            stored = whole.select(order).select(levels)
            if grid.seabed is None and (seabed := stored.load_seabed({})) is not None:
                grid = replace(grid, seabed=seabed)
            for rows in _blocks(np.flatnonzero(at >= 0), stored):
                checkpoint()
                arrays, place = stored.load(rows, {}, findings), place_of[at[rows]]
                if wanted.dive_depth and levels:
                    arrays, grid = _averaged(arrays, stored, grid, wanted.dive_depth, findings)
                if summary:
                    summary.add(arrays["u"], arrays["v"])
                for name in arrays.keys() & series.keys():
                    series[name].put(place, arrays[name])
    findings.add("Merged {n} repeated time(s) with equal values.", series[names[0]].repeats)
    variables = {name: series[name].values for name in names}
    field = Field(variables=variables, grid=grid, time=time, frame_span=frame_span, notes=findings.notes)
    if subject == CURRENTS and not levels:
        field = field if first.header.marks_land else without_zero_land(field)
        return depth_average(field, wanted.dive_depth) if wanted.dive_depth else field
    return field


def _kept_frames(used: Sequence[tuple[Part, Indices]], time: Times | None, wanted: Wanted) -> Mask:
    """All, unless they are summed up. The first then stays, to show the span. So do all, if any comes twice."""
    is_kept = np.ones(1 + max(at.max() for _, at in used), bool)
    if wanted.summary is None or wanted.last_days is None or time is None or frame_interval(time) < DAY:
        return is_kept
    is_large = len(time) * prod(used[0][0].header.grid.shape) > _VALUES_AT_ONCE
    comes_once = sum(np.count_nonzero(at >= 0) for _, at in used) == len(time)
    if is_large and comes_once:
        is_kept[1:] = time[1:] >= start_of_window(time, wanted.last_days)
    return is_kept


class _Frames:
    """One variable, as it fills."""

    def __init__(self, frames: int, grid: Grid, time: Times | None) -> None:
        self.values: Values = np.empty((frames, *grid.shape), np.float32)
        self.repeats = 0
        self._time = time
        self._is_filled: Mask = np.zeros(frames, bool)

    def put(self, at: Indices, values: Values) -> None:
        """A frame that is given again must be the same. One at a negative place is not kept."""
        if (at < 0).any():
            at, values = at[at >= 0], values[at >= 0]
        is_new = np.zeros(len(at), bool)
        is_new[np.unique(at, return_index=True)[1]] = True
        is_new &= ~self._is_filled[at]
        self.values[at[is_new]] = values if is_new.all() else values[is_new]
        self._is_filled[at] = True
        for row in np.flatnonzero(~is_new):
            if self._time is not None and not np.allclose(self.values[at[row]], values[row], 0, 1e-6, equal_nan=True):
                raise InvalidInput(
                    "repeated_time", f"{describe(self._time[at[row]])} is given twice, with different values. Keep one."
                )
            self.repeats += 1


def _names(parts: Sequence[Part], subject: Subject) -> list[str]:
    """Variables may come in files of their own, as HYCOM's `u` and `v` do. Spreads count only if all have them."""
    names = sorted({name for part in parts for name in part.header.names}, key=lambda name: (len(name), name))
    held = [name for name in subject.components if name in names]
    if len(held) == 1:
        raise missing_component(held[0], parts[0].label)
    return [name for name in names if not name.endswith("_std") or all(name in part.header.names for part in parts)]


def _schedule(
    parts: Sequence[Part],
    names: list[str],
    options: ReadOptions,
    wanted: Wanted,
    frame_span: np.timedelta64 | None,
    findings: Findings,
) -> tuple[Times | None, list[Indices]]:
    """The field's times and, for each frame of each part, which of them it is: -1 if it is not read."""
    headers = [part.header for part in parts]
    if not any(header.frames for header in headers):
        raise InvalidInput("no_data", "The data have no frames.")
    own_times = [header.time for header in headers if header.time is not None]
    if len(own_times) < len(parts):
        if len(parts) > 1 or options.since or options.until:
            label = next(part.label for part in parts if part.header.time is None)
            raise InvalidInput("no_time", f"{label} has no times, so it cannot be joined or cut to a period.")
        skipped = max(headers[0].frames - wanted.last_days, 0) if wanted.last_days and not wanted.summary else 0
        return None, [np.arange(headers[0].frames) - skipped]
    times, covered = runs.with_means_at_noon(headers, runs.stamped_alike(own_times))
    findings.add("Left out {n} daily mean(s) of days that have finer frames.", sum(map(np.count_nonzero, covered)))
    superseded = runs.superseded(headers, times)
    dropped = map(np.logical_or, covered, superseded)
    kept = [options.in_period(own) & ~rows for own, rows in zip(own_times, dropped, strict=True)]
    if not any(rows.any() for rows in kept):
        start, end = (describe(extreme(np.concatenate(own_times))) for extreme in (np.min, np.max))
        raise InvalidInput("no_data", f"Nothing lies between since and until: the data run from {start} to {end}.")
    by_name = [
        np.concatenate([t[rows] for h, t, rows in zip(headers, times, kept, strict=True) if name in h.names])
        for name in names
    ]
    time = _shared(by_name, names, findings)
    if wanted.last_days is not None and wanted.summary is None:
        past = time if wanted.now is None else time[time <= wanted.now]
        time = time[time >= start_of_window(past, wanted.last_days, frame_span)] if len(past) else time
    findings.add(
        "Where files overlap, used the later run, and left out {n} frame(s) of earlier ones.",
        sum(np.count_nonzero(t[dropped] >= time[0]) for t, dropped in zip(times, superseded, strict=True)),
    )
    places = [np.searchsorted(time, own).clip(0, len(time) - 1) for own in times]
    return time, [np.where(rows & (time[at] == own), at, -1) for at, own, rows in zip(places, times, kept, strict=True)]


def _shared(times: list[Times], names: list[str], findings: Findings) -> Times:
    """The times that every variable has."""
    shared: Times = reduce(np.intersect1d, times, np.unique(times[0]))
    both = " and ".join(names[:2])
    if not len(shared):
        raise InvalidInput("missing_component", f"The files of {both} have no time in common.")
    if len(lone := np.setdiff1d(np.concatenate(times), shared)):
        findings.add(f"Dropped {len(lone)} time(s) with only one of {both}, the last {describe(lone[-1])}.")
    return shared


def _check_size(frames: int, grid: Grid, subject: Subject) -> None:
    way_out = "Read a part, with the box, max_depth, since or until option."
    if subject == CURRENTS and grid.depth is not None:
        way_out = "Average over the dive with depth_average, or read a part with the box or max_depth option."
    check_decoded_size(frames * prod(grid.shape), f"The {subject.what}, on {grid},", way_out)


def _order_like(part: Part, first: Part) -> dict[str, Indices]:
    try:
        return part.header.grid.order_like(first.header.grid)
    except DifferentGrids as how:
        raise InvalidInput(
            "different_grids",
            f"{part.label} is not on the grid of {first.label}: {how}. Give files of one grid, or crop them to what "
            "they share with the box and max_depth options.",
        ) from None


def _name_other_grids(unused: Sequence[Part], first: Part, findings: Findings) -> None:
    for part in unused:
        try:
            part.header.grid.order_like(first.header.grid)
        except DifferentGrids:
            findings.add(f"Left out {part.label}, which is of other days, and not on the grid of {first.label}.")
            return


def _blocks(rows: Indices, stored: StoredField) -> Iterator[Indices]:
    """A few frames at a time, but whole chunks of the file, each of which is unpacked whole."""
    cells = prod(stored.grid.shape)
    check_decoded_size(2 * len(stored.names) * cells, "One frame", "Read a part, with the box or max_depth option.")
    chunk = min(stored.frames_in_chunk, max(_MOST_VALUES_IN_A_CHUNK // cells, 1))
    at_once = max(_VALUES_AT_ONCE // cells // chunk, 1) * chunk
    yield from np.split(rows, np.flatnonzero(np.diff(rows // at_once)) + 1)


def _averaged(
    arrays: Arrays, stored: StoredField, surface: Grid, dive_depth: float, findings: Findings
) -> tuple[Arrays, Grid]:
    """The mean over the dive, and the `surface` grid with the seabed that the levels show, if it had none."""
    # A file of `u` or `v` alone is averaged beside a stand-in for the other.
    stand_ins = {name: 0 * next(iter(arrays.values())) for name in ("u", "v") if name not in arrays}
    field = Field(variables=arrays | stand_ins, grid=stored.grid)
    field = field if stored.marks_land else without_zero_land(field)
    averaged = depth_average(field, dive_depth)
    for note in averaged.notes:
        findings.add(note)
    # What had no current in earlier frames may have been a gap, and not land.
    if surface.seabed is None or ((surface.seabed == 0) & ~np.isnan(averaged.u)).any():
        seabed = with_seabed(field, dive_depth).grid.seabed
        if seabed is not None and surface.seabed is not None:
            seabed = np.where(surface.seabed == 0, seabed, surface.seabed)
        surface = surface if seabed is None else replace(surface, seabed=seabed)
    return {name: averaged[name] for name in arrays}, surface
