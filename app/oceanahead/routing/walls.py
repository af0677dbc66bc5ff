"""Land and keep-out areas as walls: short lines that the glider must stay away from."""

from collections.abc import Sequence
from math import ceil, floor

import numpy as np
import shapely
from scipy import ndimage
from shapely.affinity import translate

from oceanahead.errors import InvalidInput
from oceanahead.ocean.areas import Area
from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array, Indices, Mask
from oceanahead.routing.axis import cell_edges
from oceanahead.routing.options import LEAST_CLEARANCE
from oceanahead.routing.sea import Bounds, Walls

_MOST_PIECES = 1_000_000
_NEAR = 0.2


def coasts(wet: Mask, lat: Float64Array, lon: Float64Array) -> Float64Array:
    """Rows of (lat, lon, lat, lon): each side that a cell with water shares with one without."""
    lat_edges, lon_edges = cell_edges(lat), cell_edges(lon)
    y, x = np.nonzero(wet[1:] != wet[:-1])
    along = np.column_stack([lat_edges[y + 1], lon_edges[x], lat_edges[y + 1], lon_edges[x + 1]])
    y, x = np.nonzero(wet[:, 1:] != wet[:, :-1])
    across = np.column_stack([lat_edges[y], lon_edges[x + 1], lat_edges[y + 1], lon_edges[x + 1]])
    return np.concatenate([along, across])


def on_grid(areas: Sequence[Area], bounds: Bounds) -> tuple[list[shapely.Polygon], int]:
    """The areas that may reach the grid, in its longitudes, and how many areas do not."""
    south, west, north, east = bounds
    shapes, elsewhere = [], 0
    for outline, *holes in areas:
        (left, bottom), (right, top) = outline.min(axis=0) - _NEAR, outline.max(axis=0) + _NEAR
        turns = range(ceil((west - right) / 360), floor((east - left) / 360) + 1)
        if turns and bottom <= north and top >= south:
            shapes += [translate(shapely.Polygon(outline, holes), 360 * turn) for turn in turns]
        else:
            elsewhere += 1
    return shapes, elsewhere


def fences(shapes: Sequence[shapely.Polygon], bounds: Bounds, longest: float) -> Float64Array:
    """The outlines of `shapes` near the grid, as rows of (lat, lon, lat, lon), none over `longest` degrees.

    Only lines are handled, never areas, so an outline may cross itself.
    """
    if not shapes:
        return np.empty((0, 4))
    south, west, north, east = bounds
    near = shapely.clip_by_rect(shapely.get_rings(shapes), west - _NEAR, south - _NEAR, east + _NEAR, north + _NEAR)
    lines = shapely.get_parts(near)
    if shapely.length(lines).sum() > _MOST_PIECES * longest:
        raise InvalidInput("bad_keep_out", "keep_out's outlines are too long for a grid this fine. Simplify them.")
    points, line = shapely.get_coordinates(shapely.segmentize(lines, longest), return_index=True)
    return np.hstack([points[:-1, ::-1], points[1:, ::-1]]).compress(line[1:] == line[:-1], axis=0)


def distances(pieces: Float64Array, lat: float, lon: float) -> Float64Array:
    """Metres from a place to each piece; right only for those nearby."""
    scale = METRES_PER_DEGREE * np.array([1, np.cos(np.radians(lat))])
    offset, along = (np.array([lat, lon]) - pieces[:, :2]) * scale, (pieces[:, 2:4] - pieces[:, :2]) * scale
    share = np.clip((offset * along).sum(axis=1) / ((along**2).sum(axis=1) + 1e-30), 0, 1)
    return np.asarray(np.linalg.norm(offset - share[:, None] * along, axis=1))


def cells_of(pieces: Float64Array, lat: Float64Array, lon: Float64Array) -> Indices:
    """The cell of each piece's middle, counted in row order."""
    middles = (pieces[:, :2] + pieces[:, 2:]) / 2
    rows = np.searchsorted(cell_edges(lat)[1:-1], middles[:, 0])
    return rows * len(lon) + np.searchsorted(cell_edges(lon)[1:-1], middles[:, 1])


def index_walls(
    pieces: Float64Array, lat: Float64Array, lon: Float64Array, clearance: float, waypoints: Float64Array
) -> Walls:
    """Walls beside the pilot's own `waypoints` get less clearance, so that those can be reached."""
    keep = np.full(len(pieces), clearance)
    for waypoint in waypoints:
        nearby = np.abs(pieces[:, 0] - waypoint[0]) < np.abs(pieces[:, 2] - pieces[:, 0]) + 1
        keep[nearby] = np.minimum(keep[nearby], 0.9 * distances(pieces[nearby], *waypoint))
    keep = np.maximum(keep, 0.9 * LEAST_CLEARANCE)

    cells = cells_of(pieces, lat, lon)
    counts = np.bincount(cells, minlength=len(lat) * len(lon))
    narrowest = np.cos(np.radians(min(89.0, np.abs(cell_edges(lat)).max())))
    reach = np.abs(pieces[:, :2] - pieces[:, 2:]).max(initial=0) / 2 + clearance / (METRES_PER_DEGREE * narrowest)
    room = np.full((len(lat), len(lon)), np.inf, np.float32)
    if len(pieces):
        steps = ndimage.distance_transform_cdt(counts.reshape(room.shape) == 0)
        room[:] = (steps - 1) * min(np.diff(lat).min(), np.diff(lon).min()) - reach
    return Walls(
        np.column_stack([pieces, keep])[np.argsort(cells, kind="stable")],
        np.concatenate([[0], counts.cumsum()]),
        float(reach),
        room,
    )
