"""The sea as compiled code reads it: the current at any place and time, and what is in the way.

Places are degrees, with longitude rising across the grid. Times are seconds after departure.
"""

from math import cos, radians
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oceanahead.motion.axis import Axis, between, nearest
from oceanahead.motion.compiled import compiled, inner, toward, travel
from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array, Indices, Values

_SAMPLE_WORK = 16
# A piece of great circle this long strays from its chord by under 15 m, even at 88°.
_STRAIGHT_METRES = 5000.0

Bounds = tuple[float, float, float, float]
"""South, west, north, east."""


class Walls(NamedTuple):
    """The outlines of land, shallows and keep-out areas, in short pieces, sorted by the cell of their middle."""

    pieces: Float64Array
    """Rows of (lat, lon, lat, lon, metres to keep away)."""
    first: Indices
    """For each cell in row order, its first piece."""
    reach: float
    """Degrees from a piece's middle within which it can matter."""
    room: Values
    """(y, x): degrees that one can go from anywhere in the cell, in latitude and longitude, and meet none."""


class Sea(NamedTuple):
    lat: Axis
    lon: Axis
    time: Axis
    bounds: Bounds
    flow: Values
    """(time, y, x, east or north) in m/s; 0 on land."""
    wet: Values
    """(y, x): each node's weight in the current around it. Land has none, and shallows almost none."""
    walls: Walls
    work: NDArray[np.int64]
    """One number: the work that may still be done, in tests of a wall. Loops give up when it runs out."""


@inner
def sample(sea: Sea, values: Values, lat: float, lon: float, time: float) -> tuple[float, float]:
    """`values`, which are laid out as `Sea.flow`, at a place and time."""
    row, north = between(sea.lat, lat)
    column, east = between(sea.lon, lon)
    frame, later = between(sea.time, time)
    u = v = total = 0.0
    for j in range(2):
        for i in range(2):
            y, x = row + j, column + i
            weight = (north if j else 1 - north) * (east if i else 1 - east) * sea.wet[y, x]
            u += weight * ((1 - later) * values[frame, y, x, 0] + later * values[frame + 1, y, x, 0])
            v += weight * ((1 - later) * values[frame, y, x, 1] + later * values[frame + 1, y, x, 1])
            total += weight
    sea.work[0] -= _SAMPLE_WORK
    return (u / total, v / total) if total > 0 else (0.0, 0.0)  # Only a move that is blocked anyway is dry.


@compiled
def current(sea: Sea, lat: float, lon: float, time: float) -> tuple[float, float]:
    """Linear in space and time between the nodes that have water."""
    return sample(sea, sea.flow, lat, lon, time)


@inner
def room_at(sea: Sea, lat: float, lon: float) -> float:
    return float(sea.walls.room[nearest(sea.lat, lat), nearest(sea.lon, lon)])


@inner
def _squared_gap(x: float, y: float, dx: float, dy: float) -> float:
    """From the point (x, y) to the segment from the origin to (dx, dy)."""
    share = max(0.0, min(1.0, (x * dx + y * dy) / (dx * dx + dy * dy + 1e-30)))
    return (x - share * dx) ** 2 + (y - share * dy) ** 2


@inner
def is_on_grid(sea: Sea, lat: float, lon: float) -> bool:
    south, west, north, east = sea.bounds
    return south <= lat <= north and west <= lon <= east


@inner
def blocked(sea: Sea, lat: float, lon: float, to_lat: float, to_lon: float, berth: float) -> bool:
    """Whether a short straight move leaves the grid, or comes within `berth` times a wall's clearance."""
    if not is_on_grid(sea, to_lat, to_lon):
        return True
    if max(abs(to_lat - lat), abs(to_lon - lon)) < room_at(sea, lat, lon):
        return False
    pieces, first, reach, _ = sea.walls
    west, east = nearest(sea.lon, min(lon, to_lon) - reach), nearest(sea.lon, max(lon, to_lon) + reach)
    south, north = nearest(sea.lat, min(lat, to_lat) - reach), nearest(sea.lat, max(lat, to_lat) + reach)
    squeeze, columns = cos(radians(lat)), len(sea.lon.nodes)
    dx, dy = (to_lon - lon) * squeeze, to_lat - lat
    for row in range(south, north + 1):
        for piece in range(first[row * columns + west], first[row * columns + east + 1]):
            sea.work[0] -= 1
            ax, ay = (pieces[piece, 1] - lon) * squeeze, pieces[piece, 0] - lat
            bx, by = (pieces[piece, 3] - lon) * squeeze, pieces[piece, 2] - lat
            gap = berth * pieces[piece, 4] / METRES_PER_DEGREE + 1e-9
            if min(ax, bx) > max(0.0, dx) + gap or max(ax, bx) < min(0.0, dx) - gap:
                continue
            if min(ay, by) > max(0.0, dy) + gap or max(ay, by) < min(0.0, dy) - gap:
                continue
            wx, wy = bx - ax, by - ay
            straddled = (dx * ay - dy * ax) * (dx * by - dy * bx) < 0
            if straddled and (wy * ax - wx * ay) * (wx * (dy - ay) - wy * (dx - ax)) < 0:
                return True
            to_move = min(_squared_gap(ax, ay, dx, dy), _squared_gap(bx, by, dx, dy))
            to_wall = min(_squared_gap(-ax, -ay, wx, wy), _squared_gap(dx - ax, dy - ay, wx, wy))
            if min(to_move, to_wall) < gap * gap:
                return True
    return False


@compiled
def leg_is_clear(sea: Sea, lat: float, lon: float, to_lat: float, to_lon: float, berth: float) -> bool:
    """Whether a leg keeps clear both as a great circle and as the straight line that a map draws."""
    length, east, north = toward(lat, lon, to_lat, to_lon)
    arc, line, done = (lat, lon), (lat, lon), 0.0
    while done < length:
        room = room_at(sea, arc[0], arc[1]) * METRES_PER_DEGREE * cos(radians(arc[0]))
        done = min(length, done + max(_STRAIGHT_METRES, min(room / 2, 10 * _STRAIGHT_METRES)))
        next_arc = travel(lat, lon, east, north, done) if done < length else (to_lat, to_lon)
        left = 1 - done / length
        next_line = to_lat + (lat - to_lat) * left, to_lon + (lon - to_lon) * left
        sea.work[0] -= 2 * _SAMPLE_WORK
        if blocked(sea, arc[0], arc[1], next_arc[0], next_arc[1], berth):
            return False
        if blocked(sea, line[0], line[1], next_line[0], next_line[1], berth):
            return False
        arc, line = next_arc, next_line
    return True
