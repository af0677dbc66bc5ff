"""The baseline that pilots use today: A* over 8 neighbours on one frozen field, in networkx.

A step's time counts only the current along it. The glider always gains a little, however strong the current
against it, and the answer is a straight line where there is no path.
"""

from math import cos, hypot, radians

import networkx as nx
import numpy as np

from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array, Values

Place = tuple[float, float]
Cell = tuple[int, int]

_NEIGHBOURS = [(j, i) for j in (-1, 0, 1) for i in (-1, 0, 1) if j or i]
_LEAST_SHARE_OF_SPEED = 0.1


class FrozenAStar:
    def __init__(self, u: Values, v: Values, lat: Float64Array, lon: Float64Array, speed: float) -> None:
        """`u` and `v` are (lat, lon), on rising, even axes. Step times are worked out in NumPy."""
        self._lat, self._lon = lat, lon
        self._height = METRES_PER_DEGREE * float(lat[1] - lat[0])
        width = METRES_PER_DEGREE * float(lon[1] - lon[0])
        self._narrowest = width * cos(radians(np.abs(lat).max()))
        self._fastest = speed + float(np.nanmax(np.hypot(u, v)))
        self._graph: nx.DiGraph[Cell] = nx.DiGraph()
        wet = np.pad(np.isfinite(u), 1)
        y, x = np.nonzero(np.isfinite(u))
        for j, i in _NEIGHBOURS:
            # A diagonal step may not cut a corner of land.
            free = wet[y + 1 + j, x + 1 + i] & wet[y + 1 + j, x + 1] & wet[y + 1, x + 1 + i]
            here, there = (y[free], x[free]), (y[free] + j, x[free] + i)
            north, east = j * self._height, i * width * np.cos(np.radians(lat[here[0]]))
            length = np.hypot(north, east)
            along = ((u[here] + u[there]) * east + (v[here] + v[there]) * north) / (2 * length)
            seconds = length / np.maximum(speed + along, _LEAST_SHARE_OF_SPEED * speed)
            ends = (zip(rows.tolist(), columns.tolist(), strict=True) for rows, columns in (here, there))
            self._graph.add_weighted_edges_from(zip(*ends, seconds.tolist(), strict=True))

    def waypoints(self, start: Place, goal: Place) -> list[Place]:
        """The start, each cell where the path turns, and the goal."""
        try:
            cells = np.array(nx.astar_path(self._graph, self._cell(start), self._cell(goal), self._least_time))
        except (nx.NetworkXNoPath, nx.NodeNotFound):
            return [start, goal]
        turns = cells[1:-1][np.diff(cells, 2, axis=0).any(axis=1)]
        return [start, *((float(self._lat[y]), float(self._lon[x])) for y, x in turns), goal]

    def _cell(self, place: Place) -> Cell:
        return int(np.abs(self._lat - place[0]).argmin()), int(np.abs(self._lon - place[1]).argmin())

    def _least_time(self, a: Cell, b: Cell) -> float:
        return hypot((a[0] - b[0]) * self._height, (a[1] - b[1]) * self._narrowest) / self._fastest
