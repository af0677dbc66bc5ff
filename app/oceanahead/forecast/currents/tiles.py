"""A grid cut into pieces that forecast the same as the whole."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import ceil, isqrt
from typing import NamedTuple

import numpy as np

from oceanahead.ocean.types import Indices, Mask


class Span(NamedTuple):
    """One tile along one axis."""

    own: slice
    """The cells that the tile forecasts."""
    read: slice | Indices
    """Those cells with their halo."""
    inner: slice
    """Where `own` lies within `read`."""


class Tile(NamedTuple):
    layers: slice
    y: Span
    x: Span


def spans(length: int, size: int, halo: int, wraps: bool = False) -> Iterator[Span]:
    """An axis in pieces of `size` cells. If it `wraps`, halos run on across its ends."""
    for start in range(0, length, size):
        stop = min(start + size, length)
        low, high = start - halo, stop + halo
        read: slice | Indices
        if wraps and (low < 0 or high > length):
            read = np.arange(low, high) % length
        else:
            low = max(low, 0)
            read = slice(low, min(high, length))
        yield Span(slice(start, stop), read, slice(start - low, stop - low))


def tiles(shape: tuple[int, ...], most_cells: int, halo: int, wraps: bool) -> Iterator[Tile]:
    """(layer, y, x) in even tiles of about `most_cells` at most, halos aside."""
    layers, rows, columns = shape
    height = _even(rows, max(isqrt(most_cells) if halo else 1, most_cells // columns))
    width = _even(columns, most_cells // height)
    # Layers need no halo, so with one they are batched only as far as stays in the CPU's cache.
    thickness = max(1, (most_cells // 8 if halo else most_cells) // (height * width))
    for top, y, x in product(
        range(0, layers, thickness), spans(rows, height, halo), spans(columns, width, halo, wraps)
    ):
        yield Tile(slice(top, top + thickness), y, x)


def without_land(cut: Iterable[Tile], sea: Mask) -> Iterator[Tile]:
    """Tiles less the rows and columns at their edges that hold no sea: to a model, land is as the grid's edge."""
    for layers, y, x in cut:
        near = np.asarray(sea[layers, y.read, x.read].any(axis=0))
        if near[y.inner, x.inner].any():
            yield Tile(
                layers, _trimmed(y, np.flatnonzero(near.any(axis=1))), _trimmed(x, np.flatnonzero(near.any(axis=0)))
            )


def _trimmed(span: Span, wet: Indices) -> Span:
    """`wet` counts from the first cell that is read."""
    if not isinstance(span.read, slice):
        return span
    low, high = span.read.start + int(wet[0]), span.read.start + int(wet[-1]) + 1
    start, stop = max(span.own.start, low), min(span.own.stop, high)
    return Span(slice(start, stop), slice(low, high), slice(start - low, stop - low))


def _even(length: int, most: int) -> int:
    return ceil(length / ceil(length / most))
