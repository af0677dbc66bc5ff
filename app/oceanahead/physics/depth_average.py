"""The current that a glider feels over a dive."""

from typing import TypeVar

import numpy as np

from oceanahead.ocean.field import Field
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.types import Float64Array, Mask, Values

AnyField = TypeVar("AnyField", bound=Field)


def depth_average(field: AnyField, dive_depth: float) -> AnyField:
    """Mean current from the surface to `dive_depth` metres, or to the seabed where shallower.

    Errors are taken to be alike at all depths, so standard deviations are averaged in the same way.
    """
    if field.grid.depth is None:
        return field.noted(f"The currents have no depth levels, so they stand for the dive to {dive_depth:g} m.")
    depth, grid = field.grid.depth, field.grid
    wet = np.isfinite(field.u)
    weights = _weights(depth, wet, dive_depth)
    surface = Grid(grid.horizontal_shape or (1,), None, grid.lat, grid.lon, grid.seabed)  # A mooring becomes one point.
    averaged = field.mapped(lambda values: _mean(values, weights[: len(values)]).reshape(-1, *surface.shape), surface)
    reached = depth[np.moveaxis(wet, 1, 0).reshape(len(depth), -1).any(axis=1)]
    notes = [f"Averaged from the surface to {dive_depth:g} m, or to the seabed where shallower."]
    if reached.size and reached.max() < dive_depth:
        notes = [
            f"The currents reach only {reached.max():g} m, not the dive depth of {dive_depth:g} m: "
            "the average is of the water that they cover."
        ]
    if reached.size and reached.min() > dive_depth / 4:
        notes.append(f"The shallowest level, at {reached.min():g} m, stands for all the water above it.")
    return averaged.noted(*notes)


def _weights(depth: Float64Array, wet: Mask, dive_depth: float) -> Values:
    """Each level's share of the dive, for a current that is linear between the levels that have values."""
    order = np.argsort(depth)
    level = depth[order].astype(np.float32).reshape(-1, *[1] * (wet.ndim - 2))
    if (wet == wet[:1]).all():
        wet = wet[:1]
    wet = wet[:, order]
    above, below = np.full((2, *wet.shape), np.nan, np.float32)
    known = np.where(wet, level, np.nan)
    above[:, 1:] = np.fmax.accumulate(known, axis=1)[:, :-1]
    below[:, :-1] = np.fmin.accumulate(known[:, ::-1], axis=1)[:, -2::-1]
    # The seabed lies somewhere between the last level with water and the next: take the middle.
    seabed = (level + np.append(level[1:], level[-1:], axis=0)) / 2

    rise = np.clip(dive_depth - above, 0, level - above)
    upper = np.where(np.isnan(above), np.minimum(level, dive_depth), rise**2 / (2 * (level - above)))
    fall = np.clip(dive_depth - level, 0, np.where(np.isnan(below), seabed, below) - level)
    lower = np.where(np.isnan(below), fall, fall - fall**2 / (2 * (below - level)))
    # A lone level at the surface has no thickness, and still is the answer.
    thickness = np.where(wet, upper + lower + np.where(np.isnan(above), 1e-6, 0), 0)
    total = thickness.sum(axis=1, keepdims=True)
    return np.asarray(thickness / np.where(total > 0, total, np.nan), np.float32)[:, np.argsort(order)]


def _mean(values: Values, weights: Values) -> Values:
    return np.asarray((np.where(weights == 0, 0, values) * weights).sum(axis=1), np.float32)
