"""A mesh of triangles, with values at their centres or at their corners."""

import numpy as np
import shapely

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import Box
from oceanahead.ocean.types import Float64Array, Indices
from oceanahead.read.regional.weights import FINE_PERCENTILE, Target, Weights, continuous, near_box

# A mesh can span a thousandfold in size, and a grid as fine as its harbours would fit no memory.
_MOST_CELLS, _MOST_CELLS_FOR_EACH_TRIANGLE = 60_000, 4


class Mesh:
    """`lat` and `lon` are the nodes', and each row of `triangles` numbers three of them from 0."""

    def __init__(
        self, lat: Float64Array, lon: Float64Array, triangles: Indices, box: Box | None, *, at_nodes: bool
    ) -> None:
        self._lat, self._lon, self._triangles, self._at_nodes = lat, continuous(lon, box), triangles, at_nodes
        corners = np.stack([self._lon[triangles], lat[triangles]], axis=-1)
        width, height = np.ptp(corners, axis=1).T
        self._centre_lon, self._centre_lat = corners.mean(axis=1).T
        near = near_box(self._centre_lat, self._centre_lon, box, np.maximum(width, height))
        self._used = np.flatnonzero(near & (width < 180))
        polygons = shapely.polygons(corners[self._used])
        self._tree = shapely.STRtree(np.asarray(polygons))
        self._shore = self._outer_edges()

        nodes = triangles[self._used].ravel()
        shrink = np.cos(np.radians(self._centre_lat[self._used]))
        sizes = np.sqrt(shapely.area(polygons) * shrink)
        if not (sizes > 0).any():
            raise InvalidInput("bad_coordinate", "The mesh has no latitudes and longitudes. Fill in lon and lat.")
        step, aspect = float(np.percentile(sizes[sizes > 0], FINE_PERCENTILE)), float(np.median(shrink))
        extent = np.ptp(lat[nodes]) * np.ptp(self._lon[nodes]) * aspect
        coarsest = float(np.sqrt(extent / max(_MOST_CELLS, _MOST_CELLS_FOR_EACH_TRIANGLE * len(self._used))))
        self.notes: tuple[str, ...] = ()
        if step < coarsest:
            self.notes = ("Parts of the mesh are finer than the grid. A smaller box keeps them.",)
        # Finer than the triangles where there is room, since the cells along the shore are lost to land.
        step = max(step / 2, coarsest)
        self.target = Target.covering(lat[nodes], self._lon[nodes], step, step / aspect, box)

    def weights(self, target: Target) -> Weights:
        """A triangle's own value, or the plane through those of its corners."""
        lat, lon = target.centres()
        targets, found = self._tree.query(shapely.points(lon, lat), predicate="intersects")
        targets, first = np.unique(targets, return_index=True)
        offshore = ~np.isin(targets, self._shore_cells(target))
        targets, triangle = targets[offshore], self._used[found[first][offshore]]
        if not self._at_nodes:
            covered = target.cells_of(self._centre_lat, self._centre_lon)
            shares = np.ones((len(targets), 1))
            return Weights.between(self._centre_lat.shape, target, targets, triangle[:, None], shares, covered)
        nodes = self._triangles[triangle]
        east, north = self._lon[nodes] - lon[targets, None], self._lat[nodes] - lat[targets, None]
        opposite_areas = np.abs(np.cross(east, north)) + 1e-30
        order = np.argsort(-opposite_areas, axis=1)
        shares = np.take_along_axis(opposite_areas / opposite_areas.sum(axis=1, keepdims=True), order, axis=1)
        covered = target.cells_of(self._lat, self._lon)
        return Weights.between(self._lat.shape, target, targets, np.take_along_axis(nodes, order, 1), shares, covered)

    def _outer_edges(self) -> shapely.STRtree:
        """The edges that only one triangle has."""
        ends = np.sort(self._triangles[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2))
        _, first, count = np.unique(ends[:, 0] * len(self._lat) + ends[:, 1], return_index=True, return_counts=True)
        outer = first[count == 1]
        outer = ends[outer[np.isin(outer // 3, self._used)]]
        edges = shapely.linestrings(np.stack([self._lon[outer], self._lat[outer]], axis=-1))
        return shapely.STRtree(np.asarray(edges))

    def _shore_cells(self, target: Target) -> Indices:
        """Any cell that the shore touches is land, so that a breakwater or a rock narrower than a cell stays."""
        lat, lon = target.centres()
        half_height, half_width = target.lat.step / 2, target.lon.step / 2
        cells = shapely.box(lon - half_width, lat - half_height, lon + half_width, lat + half_height)
        return np.asarray(self._shore.query(cells, predicate="intersects")[0])
