"""A gridded field's values at any places, by bilinear interpolation that passes over land."""

from typing import NamedTuple, Self

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import Box, wrap_longitude
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.places import Points
from oceanahead.ocean.types import Float64Array, Indices, Values

# Wider than the cells of any ocean model or chart in use.
_MARGIN_DEGREES = 1.1


class Corners(NamedTuple):
    """On (point, 4): the cells around each point, and their weights."""

    rows: Indices
    columns: Indices
    weights: Float64Array

    @classmethod
    def of(cls, grid: Grid, points: Points, what: str) -> Self:
        if not grid.is_rectilinear or grid.lat is None or grid.lon is None or min(grid.horizontal_shape) < 2:
            raise InvalidInput("bad_shape", f"{what} must be on a grid of latitudes and longitudes.")
        ordered = grid.in_compass_order()
        lat, lon = ordered.lat, ordered.lon
        assert lat is not None
        assert lon is not None
        rows = grid.compass_order.get("lat", np.arange(len(lat)))
        columns = grid.compass_order.get("lon", np.arange(len(lon)))
        if grid.circles_the_globe:
            lon, columns = np.append(lon, lon[0] + 360), np.append(columns, columns[0])
        west = lon[0] - (lon[1] - lon[0]) / 2 * (not grid.circles_the_globe)
        row, column = _place_on(lat, points.lat), _place_on(lon, west + (points.lon - west) % 360)
        if (outside := np.isnan(row + column)).any():
            raise InvalidInput(
                "off_grid",
                f"{what} does not cover {points.describe(outside.argmax())}. As SOUTH,WEST,NORTH,EAST it covers "
                f"{lat[0]:g},{lon[0]:g},{lat[-1]:g},{lon[-1]:g}.",
            )
        south, western = np.minimum(row.astype(int), len(lat) - 2), np.minimum(column.astype(int), len(lon) - 2)
        is_north, is_east = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
        weights = abs(1 - is_north - (row - south)[:, None]) * abs(1 - is_east - (column - western)[:, None])
        return cls(rows[south[:, None] + is_north], columns[western[:, None] + is_east], weights)

    def nearest(self, values: Values) -> Values:
        """From (..., lat, lon) to (..., point)."""
        best = np.arange(len(self.rows)), self.weights.argmax(axis=1)
        return values[..., self.rows[best], self.columns[best]]

    def blend(self, values: Values) -> Float64Array:
        """From (..., lat, lon) to (..., point), over the corners that have values; NaN if none has."""
        around = values[..., self.rows, self.columns]
        weights = (self.weights + 1e-9) * np.isfinite(around)
        total = weights.sum(axis=-1)
        return np.asarray((np.nan_to_num(around) * weights).sum(axis=-1) / np.where(total > 0, total, np.nan))


def box_around(lat: Float64Array, lon: Float64Array) -> Box:
    """What to read of a grid for these places, whose longitudes must not jump at the dateline."""
    south, north = max(lat.min() - _MARGIN_DEGREES, -90), min(lat.max() + _MARGIN_DEGREES, 90)
    west, east = lon.min() - _MARGIN_DEGREES, lon.max() + _MARGIN_DEGREES
    if east - west >= 360:
        return south, -180, north, 180
    return float(south), wrap_longitude(float(west)), float(north), wrap_longitude(float(east))


def _place_on(axis: Float64Array, values: Float64Array) -> Float64Array:
    """Fractional indices into a rising axis; NaN beyond the edges of its end cells."""
    inside = (values >= 1.5 * axis[0] - axis[1] / 2 - 1e-9) & (values <= 1.5 * axis[-1] - axis[-2] / 2 + 1e-9)
    return np.where(inside, np.interp(values, axis, np.arange(len(axis))), np.nan)
