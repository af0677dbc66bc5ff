"""What a glider must not meet: land, shallows and keep-out areas."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from oceanahead.motion import walls
from oceanahead.motion.axis import cell_edges
from oceanahead.motion.sea import Bounds
from oceanahead.motion.seabed import GIVEN, DepthMap, Seabed
from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array, Indices, Mask

OPEN, LAND, SHALLOWS, KEEP_OUT = range(4)
SHALLOWS_ADVICE = "Give the real dive_depth, a smaller min_depth or a better bathymetry."
HAZARD_NAMES = {LAND: "land", SHALLOWS: "shallows", KEEP_OUT: "a keep-out area"}


@dataclass(frozen=True)
class Hazards:
    """Longitudes are the grid's own, rising from west to east."""

    lat: Float64Array
    lon: Float64Array
    bounds: Bounds
    wet: Mask
    """(y, x): the cells that have a current at all times."""
    seabed: Seabed
    min_depth: float
    shapes: tuple[shapely.Polygon, ...]
    """The keep-out areas."""
    coast: DepthMap | None = None
    """Land inside the cells that have a current."""

    @cached_property
    def coast_outline(self) -> Float64Array:
        if self.coast is None:
            return np.empty((0, 4))
        return walls.outline(self.coast.depth == 0, self.coast.lat, self.coast.lon)

    def metres_from_coast(self, line: Float64Array) -> float:
        """From rows of (lat, lon) to `coast`; infinite if there is none."""
        if not len(self.coast_outline):
            return np.inf
        scale = METRES_PER_DEGREE * np.array([1, np.cos(np.radians(line[:, 0].mean()))])
        sides = shapely.STRtree(shapely.linestrings(self.coast_outline.reshape(-1, 2, 2) * scale))
        return float(sides.query_nearest(shapely.LineString(line[:, :2] * scale), return_distance=True)[1][0])

    @cached_property
    def outlines(self) -> dict[int, Float64Array]:
        """For each kind, rows of (lat, lon, lat, lon), none much longer than a cell."""
        sides = np.median(np.diff(self.lat)), np.median(np.diff(self.lon))
        shallows = [walls.outline(each.depth < self.min_depth, each.lat, each.lon) for each in self.seabed.maps]
        return {
            LAND: np.concatenate([walls.outline(~self.wet, self.lat, self.lon), self.coast_outline]),
            SHALLOWS: walls.cut(np.concatenate([np.empty((0, 4)), *shallows]), float(max(sides))),
            KEEP_OUT: walls.fences(self.shapes, self.bounds, float(min(sides))),
        }

    @property
    def pieces(self) -> Float64Array:
        return np.concatenate(list(self.outlines.values()))

    def at(self, lat: Float64Array, lon: Float64Array) -> Indices:
        """The kind of hazard at each of a row of places, or `OPEN`."""
        kinds = np.where(self.seabed.at(lat, lon) < self.min_depth, SHALLOWS, OPEN)
        if self.shapes:
            kinds[shapely.STRtree(self.shapes).query(shapely.points(lon, lat), "intersects")[0]] = KEEP_OUT
        is_land = ~self.wet[self.cell_of(lat, lon)]
        for surveyed in (each for each in self.seabed.maps if each.source == GIVEN):
            is_land |= surveyed.at(lat, lon) <= 0
        if self.coast:
            is_land |= self.coast.at(lat, lon) == 0
        return np.where(is_land, LAND, kinds)

    def cell_of(self, lat: Float64Array, lon: Float64Array) -> tuple[Indices, Indices]:
        return np.searchsorted(cell_edges(self.lat)[1:-1], lat), np.searchsorted(cell_edges(self.lon)[1:-1], lon)

    def nearest(self, lat: float, lon: float) -> tuple[int, float]:
        """The kind of the nearest hazard, and the metres to it: 0 inside one, and infinite if none is near."""
        if kind := int(self.at(np.array([lat]), np.array([lon]))[0]):
            return kind, 0.0
        metres = {kind: walls.distances(pieces, lat, lon).min(initial=np.inf) for kind, pieces in self.outlines.items()}
        kind = min(metres, key=metres.__getitem__)
        return kind, float(metres[kind])
