"""The loops that touch every value of every frame."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.types import Mask, Values


def _compiled(arguments: str) -> Callable[[Callable[..., None]], Any]:
    """Compiled on import for its usual arguments, so that an upload's time limit is spent on the upload."""

    def decorate(function: Callable[..., None]) -> Any:
        try:
            fast = numba.njit(function, cache=True, nogil=True, error_model="numpy")
        except RuntimeError:  # No cache folder is writable.
            fast = numba.njit(function, nogil=True, error_model="numpy")
        fast.compile(f"({arguments})")
        return fast

    return decorate


@_compiled("f4[:,:,::1], f4[:,:,::1], b1[:,:,::1], b1, c8[:,::1], f4[:,:,::1], f4[:,:,::1]")
def faces_to_centres(
    u: Values, v: Values, water: Mask, zero_is_closed: bool, turn: NDArray[np.complex64], east: Values, north: Values
) -> None:
    """The mean of each cell's opposite faces, turned from the grid's axes. All but `turn` are (level, row, column).

    `u` and `v` are the faces between cells. Nothing flows through one with land beside it, and a cell
    with no open face is land.
    """
    levels, rows, columns = east.shape

    def flow(face: np.float32, is_wet: bool) -> tuple[np.float32, bool]:
        is_open = is_wet and not np.isnan(face) and not (zero_is_closed and face == 0)
        return face if is_open else np.float32(0), is_open

    for level in range(levels):
        wet = water[min(level, len(water) - 1)]
        for row in range(rows):
            # At an edge of the grid, the one face that there is counts twice.
            lower, upper = max(row - 1, 0), min(row, rows - 2)
            for column in range(columns):
                left, right = max(column - 1, 0), min(column, columns - 2)
                u0, open0 = flow(u[level, row, left], wet[row, left] and wet[row, left + 1])
                u1, open1 = flow(u[level, row, right], wet[row, right] and wet[row, right + 1])
                v0, open2 = flow(v[level, lower, column], wet[lower, column] and wet[lower + 1, column])
                v1, open3 = flow(v[level, upper, column], wet[upper, column] and wet[upper + 1, column])
                half = np.float32(0.5 if open0 or open1 or open2 or open3 else np.nan)
                along, across, unit = half * (u0 + u1), half * (v0 + v1), turn[row, column]
                east[level, row, column] = along * unit.real - across * unit.imag
                north[level, row, column] = along * unit.imag + across * unit.real


@_compiled("f4[:,:,::1], f4[:,::1], f4[::1], f4[::1], f4[::1], f4[::1], f4[:,:,::1]")
def layers_to_depths(
    layers: Values, fraction: Values, reach: Values, seabed: Values, surface: Values, depths: Values, out: Values
) -> None:
    """`layers` (2 fields, layer, cell), from the top down, into `out` (2 fields, depth, cell).

    Each layer lies a `fraction` (layer, cell) of the way from the moving surface to the seabed. The
    outermost ones hold as far as the two fractions in `reach`. Water ends at the seabed whatever the tide.
    """
    last = layers.shape[1] - 1
    first_in, second_in, first_out, second_out = layers[0], layers[1], out[0], out[1]
    for_each_metre = np.float32(1) / np.maximum(seabed + surface, np.float32(0.01))
    # Each cell's search goes on from the level above, and cells are met in the order that they are stored.
    layer_below = np.zeros(len(seabed), np.uint16)
    for level, depth in enumerate(depths):
        for cell in range(len(seabed)):
            wanted = min(depth * for_each_metre[cell], np.float32(1))
            if not (depth <= seabed[cell] and reach[0] <= wanted <= reach[1]):
                first_out[level, cell] = second_out[level, cell] = np.nan
                continue
            while layer_below[cell] < last and fraction[layer_below[cell], cell] < wanted:
                layer_below[cell] += 1
            below = layer_below[cell]
            above = np.uint16(max(below, 1) - 1)
            gap = fraction[below, cell] - fraction[above, cell]
            share = min((wanted - fraction[above, cell]) / gap, np.float32(1)) if gap > 0 else np.float32(0)
            first, second = first_in[above, cell], second_in[above, cell]
            first_out[level, cell] = first + share * (first_in[below, cell] - first)
            second_out[level, cell] = second + share * (second_in[below, cell] - second)


@_compiled("f4[:,::1], u4[::1], u4[:,::1], f4[:,::1], u4[:,::1], f4[:,::1]")
def interpolate(
    values: Values,
    targets: NDArray[np.uint32],
    sources: NDArray[np.uint32],
    shares: Values,
    covered: NDArray[np.uint32],
    out: Values,
) -> None:
    """`values` (level, source cell) into `out` (level, target cell). See `Weights` for the rest."""
    for level in range(len(values)):
        source, target = values[level], out[level]
        for cell in range(len(target)):
            target[cell] = np.nan
        for row in range(len(targets)):
            total = np.float32(0)
            for corner in range(sources.shape[1]):
                total += shares[row, corner] * source[sources[row, corner]]
            # Beside land the nearest cell alone speaks, so that no water is mixed in from across it.
            target[targets[row]] = source[sources[row, 0]] if np.isnan(total) else total
        for row in range(len(covered)):
            if np.isnan(source[covered[row, 0]]):
                target[covered[row, 1]] = np.nan
