"""Land, shallows and keep-out areas as walls: short lines that the glider must stay away from."""

from collections.abc import Sequence
from math import ceil, floor
from typing import SupportsInt

import numpy as np
import shapely
from scipy import ndimage
from shapely.affinity import translate

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.motion.axis import cell_edges
from oceanahead.motion.options import LEAST_CLEARANCE
from oceanahead.motion.sea import Bounds, Walls
from oceanahead.ocean.areas import Area
from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array, Indices, Mask

_MOST_PIECES, _MOST_SIDES = 1_000_000, 3_000_000
_NEAR = 0.2
"""Degrees: a little more than the greatest clearance."""
BESIDE = 0.8
"""The share of a stop's own distance from a wall that the glider must keep from it."""


def outline(closed: Mask, lat: Float64Array, lon: Float64Array) -> Float64Array:
    """Rows of (lat, lon, lat, lon): each side that a closed cell does not share with another."""
    lat_edges, lon_edges, closed = cell_edges(lat), cell_edges(lon), np.pad(closed, 1)
    sides_along, sides_across = closed[1:, 1:-1] != closed[:-1, 1:-1], closed[1:-1, 1:] != closed[1:-1, :-1]
    _check_count(np.count_nonzero(sides_along) + np.count_nonzero(sides_across))
    y, x = np.nonzero(sides_along)
    along = np.column_stack([lat_edges[y], lon_edges[x], lat_edges[y], lon_edges[x + 1]])
    y, x = np.nonzero(sides_across)
    across = np.column_stack([lat_edges[y], lon_edges[x], lat_edges[y + 1], lon_edges[x]])
    return np.concatenate([along, across])


def cut(pieces: Float64Array, longest: float) -> Float64Array:
    """The same lines, in pieces of no more than `longest` degrees."""
    starts, spans = pieces[:, :2], pieces[:, 2:] - pieces[:, :2]
    counts = np.maximum(1, np.ceil(np.abs(spans).max(axis=1) / longest - 1e-3)).astype(np.intp)
    _check_count(counts.sum())
    whole = np.repeat(np.arange(len(pieces)), counts)
    part = (np.arange(len(whole)) - (counts.cumsum() - counts)[whole])[:, None]
    step = (spans / counts[:, None])[whole]
    return np.hstack([starts[whole] + part * step, starts[whole] + (part + 1) * step])


def _check_count(pieces: SupportsInt) -> None:
    if int(pieces) > _MOST_SIDES:
        raise TooLarge(
            "too_large",
            f"Land or shallows have over {_MOST_SIDES:,} cell sides. Give a smaller box or a coarser bathymetry.",
        )


def on_grid(areas: Sequence[Area], bounds: Bounds) -> tuple[list[shapely.Polygon], list[Area]]:
    """The areas that may reach the grid, in its longitudes, and the areas that do not."""
    south, west, north, east = bounds
    shapes, elsewhere = [], []
    for area in areas:
        (left, bottom), (right, top) = area[0].min(axis=0) - _NEAR, area[0].max(axis=0) + _NEAR
        turns = range(ceil((west - right) / 360), floor((east - left) / 360) + 1)
        if turns and bottom <= north and top >= south:
            shapes += [translate(shapely.Polygon(area[0], area[1:]), 360 * turn) for turn in turns]
        else:
            elsewhere.append(area)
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
    """Metres from a place to each piece; infinite for those that are further than any clearance."""
    nearby = np.abs(pieces[:, 0] - lat) < np.abs(pieces[:, 2] - pieces[:, 0]) + 2 * _NEAR
    starts, ends = pieces[nearby, :2], pieces[nearby, 2:4]
    scale = METRES_PER_DEGREE * np.array([1, np.cos(np.radians(lat))])
    offset, along = (np.array([lat, lon]) - starts) * scale, (ends - starts) * scale
    share = np.clip((offset * along).sum(axis=1) / ((along**2).sum(axis=1) + 1e-30), 0, 1)
    metres = np.full(len(pieces), np.inf)
    metres[nearby] = np.linalg.norm(offset - share[:, None] * along, axis=1)
    return metres


def cells_of(pieces: Float64Array, lat: Float64Array, lon: Float64Array) -> Indices:
    """The cell of each piece's middle, counted in row order."""
    middles = (pieces[:, :2] + pieces[:, 2:4]) / 2
    rows = np.searchsorted(cell_edges(lat)[1:-1], middles[:, 0])
    return rows * len(lon) + np.searchsorted(cell_edges(lon)[1:-1], middles[:, 1])


def index_walls(
    pieces: Float64Array, lat: Float64Array, lon: Float64Array, clearance: float, stops: Float64Array
) -> Walls:
    """Walls beside the pilot's own `stops` get less clearance, so that those can be reached."""
    # A long piece would take the smaller margin far from the stop that needs it.
    is_beside = BESIDE * _to_nearest(pieces, stops) < clearance
    short = cut(pieces[is_beside], max(clearance / 4, LEAST_CLEARANCE) / METRES_PER_DEGREE)
    keep = np.clip(BESIDE * _to_nearest(short, stops), 0.9 * LEAST_CLEARANCE, clearance)
    keep = np.concatenate([keep, np.full(np.count_nonzero(~is_beside), clearance)])
    pieces = np.concatenate([short, pieces[~is_beside]])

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


def _to_nearest(pieces: Float64Array, places: Float64Array) -> Float64Array:
    metres = np.full(len(pieces), np.inf)
    for lat, lon in places:
        np.minimum(metres, distances(pieces, lat, lon), out=metres)
    return metres
