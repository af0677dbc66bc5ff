"""The current that a glider feels over a dive."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.field import Field
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.types import Float64Array, Indices, Mask, Values, is_rising

AnyField = TypeVar("AnyField", bound=Field)

# Frames smaller than this, as a mooring's are, are averaged all at once.
_FEW_VALUES = 10_000
_LEAST_THICKNESS = 1e-6
_NO_LEVELS, _TOO_FEW_LEVELS = "The currents have no depth levels", "The currents reach only"


def depth_average(field: AnyField, dive_depth: float) -> AnyField:
    """Mean current from the surface to `dive_depth` metres, or to the seabed where shallower.

    Errors are taken to be alike at all depths, so standard deviations are averaged in the same way.
    """
    if field.grid.depth is None:
        return field.noted(f"{_NO_LEVELS}, so they stand for the dive to {dive_depth:g} m.")
    depth, grid = field.grid.depth, field.grid
    surface = Grid(grid.horizontal_shape or (1,), None, grid.lat, grid.lon, grid.seabed)  # A mooring becomes one point.
    averaged = field.mapped(lambda values: _mean(values, depth, dive_depth).reshape(-1, *surface.shape), surface)
    is_dry = _empty_levels(field)
    reached = depth[~is_dry.all(axis=0)]
    notes = [f"Averaged from the surface to {dive_depth:g} m, or to the seabed where shallower."]
    if reached.size and reached.max() < dive_depth:
        notes = [
            f"{_TOO_FEW_LEVELS} {reached.max():g} m, not the dive depth of {dive_depth:g} m: "
            "the average is of the water that they cover."
        ]
    if reached.size and reached.min() > dive_depth / 4:
        notes.append(f"The shallowest level, at {reached.min():g} m, stands for all the water above it.")
    deepest_by_frame = np.where(is_dry, -np.inf, depth).max(axis=1)[~is_dry.all(axis=1)]
    if reached.size and (least := deepest_by_frame.min()) < min(reached.max(), dive_depth):
        notes.append(f"Some frames have no values below {least:g} m: their average is of the water above.")
    return averaged.noted(*notes)


def shortfall_among(notes: Iterable[str]) -> str | None:
    """The note, if any, that the currents stand for deeper water than they cover."""
    return next((note for note in notes if note.startswith((_NO_LEVELS, _TOO_FEW_LEVELS))), None)


def levels_reached(depth: Float64Array, dive_depth: float) -> Indices:
    """The levels that the average needs: down to the first at or below the dive depth."""
    below = depth[depth >= dive_depth]
    return np.flatnonzero(depth <= below.min(initial=np.inf))


def _empty_levels(field: Field) -> Mask:
    """(time, level)"""
    if field.missing is None:
        return np.zeros(field.u.shape[:2], bool)
    return np.asarray(_by_column(field.missing).all(axis=2))


def _by_column(values: NDArray[Any]) -> NDArray[Any]:
    return values.reshape(*values.shape[:2], -1)


def _mean(values: Values, depth: Float64Array, dive_depth: float) -> Values:
    """(time, level, ...) as (time, column)."""
    order = slice(None) if is_rising(depth) else np.argsort(depth)
    level, frames = depth[order].astype(np.float32), _by_column(values)
    if frames[0].size < _FEW_VALUES:
        columns = frames[:, order].transpose(1, 0, 2).reshape(len(level), -1)
        return _column_means(columns, level, dive_depth).reshape(len(frames), -1)
    return np.stack([_column_means(frame[order], level, dive_depth) for frame in frames])


def _column_means(columns: Values, level: Values, dive_depth: float) -> Values:
    """Nearly every column has water from the top level down to its seabed, and then has the weights of a full one
    at all its levels but the last."""
    wet = np.isfinite(columns)
    count = wet.sum(axis=0, dtype=np.uint16)
    # Weights for the depths of seabed that occur, and for a full column: all would cost the levels squared.
    counts = np.union1d(np.flatnonzero(np.bincount(count)), [len(level)])
    thickness = _thickness(level, np.arange(len(level))[:, None] < counts, dive_depth)
    kind = np.searchsorted(counts, count)
    full, last = thickness[:, -1], (count.clip(min=1) - 1).astype(np.intp)
    at_last = np.take_along_axis(columns, last[None], 0)[0]
    sums = full @ np.where(wet, columns, 0) + (thickness[last, kind] - full[last]) * at_last
    means: Values = sums / thickness.sum(axis=0)[kind].clip(min=_LEAST_THICKNESS)
    has_hole = (wet[1:] > wet[:-1]).any(axis=0)
    if has_hole.any():
        weights = _thickness(level, wet[:, has_hole], dive_depth)
        means[has_hole] = np.nansum(weights * columns[:, has_hole], axis=0) / weights.sum(axis=0)
    return means


def _thickness(level: Values, wet: Mask, dive_depth: float) -> Values:
    """The metres of the dive for each level, on (level, column), if the current is linear between wet levels."""
    level = level[:, None]
    above, below = np.full((2, *wet.shape), np.nan, np.float32)
    known = np.where(wet, level, np.nan)
    above[1:] = np.fmax.accumulate(known)[:-1]
    below[:-1] = np.fmin.accumulate(known[::-1])[-2::-1]
    # The seabed lies somewhere between the last level with water and the next: take the middle.
    seabed = (level + np.append(level[1:], level[-1:], axis=0)) / 2

    rise = np.clip(dive_depth - above, 0, level - above)
    upper = np.where(np.isnan(above), np.minimum(level, dive_depth), rise**2 / (2 * (level - above)))
    fall = np.clip(dive_depth - level, 0, np.where(np.isnan(below), seabed, below) - level)
    lower = np.where(np.isnan(below), fall, fall - fall**2 / (2 * (below - level)))
    # A lone level at the surface has no thickness, and still is the answer.
    return np.where(wet, upper + lower + np.where(np.isnan(above), _LEAST_THICKNESS, 0), 0).astype(np.float32)
