"""The bundled seabed: ETOPO5, at a twelfth of a degree. It is old, and poor within a cell or two of a coast."""

from math import ceil, floor

import numpy as np
from numpy.typing import ArrayLike

from oceanahead.ocean.axes import Box
from oceanahead.ocean.field import Field
from oceanahead.ocean.types import Float64Array, Indices, Mask
from oceanahead.physics.bands import GlobalArray

CELLS_PER_DEGREE = 12
_SHOAL_M = 15
SEABED = GlobalArray("seabed", -90, 0, CELLS_PER_DEGREE, rows=2161, rows_per_band=12)
"""Metres below sea level; 0 on land and in lakes."""
SILL = GlobalArray("sill", -90, 0, CELLS_PER_DEGREE, rows=2161, rows_per_band=12)
"""In a basin too small for the atlas, the depth below which it is closed; else 0."""


def bundled_relief(box: Box) -> Field:
    """One frame of `seabed` that covers the box, in metres below sea level, and 0 on land.

    Longitudes rise from the box's west, also across the dateline.
    """
    south, west, north, east = box
    width = (east - west) % 360 if east - west < 360 else 360
    rows = _steps_over(max(south, -90) + 90, min(north, 90) + 90)
    columns = _steps_over(west, west + width)[: SEABED.columns]
    seabed = SEABED.block(rows, columns)
    lon = columns / CELLS_PER_DEGREE
    lon = lon - 360 if lon[-1] > 360 else lon
    return Field.of(seabed=seabed[None].astype(np.float32), lat=rows / CELLS_PER_DEGREE - 90, lon=lon)


def seabed_at(lat: ArrayLike, lon: ArrayLike) -> Float64Array:
    """Metres of water at each point, by bilinear interpolation. It is 0 only where no cell around is sea."""
    cells, weights = SEABED.around(np.ravel(lat), np.ravel(lon))
    return np.asarray((cells * weights).sum(axis=1)).reshape(np.shape(lat))


def is_sea(lat: Float64Array, lon: Float64Array) -> Mask:
    """Whether the nearest cell to each point is sea."""
    cells, weights = SEABED.around(lat, lon)
    return np.asarray(cells[np.arange(len(cells)), weights.argmax(axis=1)] > 0)


def is_by_shore(lat: Float64Array, lon: Float64Array) -> Mask:
    """Whether a cell around each point is land, or so shallow that it may hide an island."""
    cells, _ = SEABED.around(lat, lon)
    return np.asarray(cells.min(axis=1) < _SHOAL_M)


def sill_at(lat: Float64Array, lon: Float64Array) -> Float64Array:
    """The depth of the sill that shuts in the deep water at each point; infinite in the open sea."""
    cells, _ = SILL.around(lat, lon)
    return np.asarray(np.where(cells > 0, cells, np.inf).min(axis=1))


def _steps_over(start: float, end: float) -> Indices:
    return np.arange(floor(start * CELLS_PER_DEGREE), ceil(end * CELLS_PER_DEGREE) + 1)
