"""How deep the water is: by the user's bathymetry, else the field's own levels, else the bundled relief."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import ndimage

from oceanahead.errors import InvalidInput
from oceanahead.motion.axis import cell_edges
from oceanahead.motion.options import SeaOptions
from oceanahead.motion.sea import Bounds
from oceanahead.ocean.field import Field
from oceanahead.ocean.types import Float64Array, Indices, Mask, Values
from oceanahead.physics.relief import bundled_relief

GIVEN, OWN, BUNDLED = "the given bathymetry", "the currents' own seabed", "the bundled relief"
# If the currents have water over this share of the relief's land, and in more than a few cells, it is another coast.
_MOST_CONTRADICTED, _FEW_CELLS = 0.5, 2
_DOUBTED_CELLS = 2
_SAMPLES_IN_CELL, _MOST_SAMPLES = 8, 200_000


@dataclass(frozen=True)
class DepthMap:
    """Metres of water in each cell of a grid with rising axes; NaN where it does not say."""

    source: str
    lat: Float64Array
    lon: Float64Array
    depth: Values

    def at(self, lat: Float64Array, lon: Float64Array) -> Values:
        rows, columns = np.searchsorted(cell_edges(self.lat), lat), np.searchsorted(cell_edges(self.lon), lon)
        is_inside = (rows > 0) & (rows <= len(self.lat)) & (columns > 0) & (columns <= len(self.lon))
        depth = self.depth[np.clip(rows - 1, 0, len(self.lat) - 1), np.clip(columns - 1, 0, len(self.lon) - 1)]
        return np.where(is_inside, depth, np.nan)

    def without(self, cells: Mask) -> Self:
        return replace(self, depth=np.where(cells, np.nan, self.depth))


@dataclass(frozen=True)
class Seabed:
    maps: tuple[DepthMap, ...] = ()
    """Each is silent where an earlier one speaks."""
    notes: tuple[str, ...] = ()

    def at(self, lat: Float64Array, lon: Float64Array) -> Values:
        """NaN where the depth is not known."""
        depth = np.full(np.shape(lat), np.nan, np.float32)
        for depth_map in self.maps:
            depth = np.fmin(depth, depth_map.at(lat, lon))
        return depth

    def along(self, line: Float64Array) -> Values:
        """At close steps along rows of (lat, lon)."""
        sides = [float(np.diff(axis).min()) for each in self.maps for axis in (each.lat, each.lon)]
        degrees = np.concatenate([[0], np.hypot(*np.diff(line[:, :2], axis=0).T).cumsum()])
        step = max(min(sides, default=1) / _SAMPLES_IN_CELL, degrees[-1] / _MOST_SAMPLES)
        steps = np.union1d(degrees, np.arange(0, degrees[-1], step))
        return self.at(np.interp(steps, degrees, line[:, 0]), np.interp(steps, degrees, line[:, 1]))

    def source_at(self, lat: float, lon: float) -> str:
        depths = {each.source: float(each.at(np.array(lat), np.array(lon))) for each in self.maps}
        return min(depths, key=lambda source: np.nan_to_num(depths[source], nan=np.inf))


def seabed_for(
    options: SeaOptions, lat: Float64Array, lon: Float64Array, bounds: Bounds, wet: Mask, own: Values | None
) -> Seabed:
    """The seabed under a field's grid. `own` is the field's, if it has one."""
    if isinstance(options.bathymetry, str):
        return Seabed(notes=("bathymetry is none, so nothing keeps the glider out of shallow water.",))
    fallback = Seabed((DepthMap(OWN, lat, lon, own),)) if own is not None else _bundled(lat, lon, bounds, wet)
    if options.bathymetry is None:
        return fallback
    given = _given(options.bathymetry, bounds)
    if np.isfinite(given.at(lat[[0, -1]], lon[[0, -1]])).all():
        return Seabed((given,))
    around = (each.without(np.isfinite(given.at(each.lat[:, None], each.lon[None]))) for each in fallback.maps)
    source = BUNDLED if own is None else OWN
    note = f"The bathymetry covers only part of the currents. Beyond it, depths are from {source}."
    return Seabed((given, *around), (note, *fallback.notes))


def _given(bathymetry: Field, bounds: Bounds) -> DepthMap:
    """The part that lies under the grid, in the grid's longitudes. A cell with no depth is land."""
    grid = bathymetry.grid
    if not grid.is_rectilinear or grid.lat is None or grid.lon is None:
        raise InvalidInput("bad_bathymetry", "The bathymetry must be on a grid of latitudes and longitudes.")
    south, west, north, east = bounds
    middle = (west + east) / 2
    lon = (grid.lon - middle + 180) % 360 - 180 + middle
    rows, columns = _covering(grid.lat, south, north), _covering(lon, west, east)
    if min(len(rows), len(columns)) < 2:
        raise InvalidInput(
            "bad_bathymetry",
            f"The bathymetry covers latitude {grid.lat.min():g} to {grid.lat.max():g} and longitude "
            f"{grid.lon.min():g} to {grid.lon.max():g}, which is none of the currents.",
        )
    depth = np.nan_to_num(bathymetry["seabed"][0][np.ix_(rows, columns)])
    return DepthMap(GIVEN, grid.lat[rows], lon[columns], np.maximum(depth, 0))


def _covering(axis: Float64Array, low: float, high: float) -> Indices:
    """In rising order, the nodes from just before `low` to just after `high`."""
    values, order = np.unique(axis, return_index=True)
    first, last = np.searchsorted(values, [low, high])
    return order[max(0, first - 1) : last + 1]


def _bundled(lat: Float64Array, lon: Float64Array, bounds: Bounds, wet: Mask) -> Seabed:
    """The relief, but not where it has land under the whole of a cell that has a current."""
    field = bundled_relief(bounds)
    assert field.grid.lat is not None
    assert field.grid.lon is not None
    relief_lon = field.grid.lon + 360 * round((bounds[1] - field.grid.lon[0]) / 360)
    relief = DepthMap(BUNDLED, field.grid.lat, relief_lon, field["seabed"][0])
    if relief.depth.min() > 0:
        return Seabed((relief,))

    rows = np.searchsorted(cell_edges(relief.lat)[1:-1], cell_edges(lat))
    columns = np.searchsorted(cell_edges(relief.lon)[1:-1], cell_edges(lon))
    all_land = ~_any_between(_any_between(relief.depth > 0, rows).T, columns).T
    contradicted = wet & all_land
    if not contradicted.any():
        return Seabed((relief,))
    if is_another_coast(contradicted, all_land):
        note = "The bundled relief has land where the currents have water, so it is left out. Give bathymetry."
        return Seabed(notes=(note,))
    doubted = np.zeros(relief.depth.shape, bool)
    y, x = np.nonzero(contradicted)
    doubted[rows[y], columns[x]] = True
    doubted = ndimage.maximum_filter(doubted, 1 + 2 * _DOUBTED_CELLS)
    note = (
        f"The bundled relief has land in {len(y)} cell(s) where the currents have water, and is left out around "
        "them. Give bathymetry."
    )
    return Seabed((relief.without(doubted),), (note,))


def is_another_coast(contradicted: Mask, all_land: Mask) -> bool:
    return bool(contradicted.sum() > max(_FEW_CELLS, _MOST_CONTRADICTED * all_land.sum()))


def _any_between(rows: Mask, edges: Indices) -> Mask:
    """For each pair of `edges`, whether any row from the first to the second, both included, is true."""
    counts = np.concatenate([np.zeros((1, rows.shape[1]), np.int32), rows.cumsum(axis=0, dtype=np.int32)])
    return np.asarray(counts[edges[1:] + 1] > counts[edges[:-1]])
