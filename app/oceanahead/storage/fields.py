"""Frames of currents. Those of a large grid are kept in tiles, so that a few cells or levels can be read alone.

A tile is one level of a block of cells: u and then v, as little-endian float32. One with no water is left out.
"""

from math import ceil, prod

import numpy as np
from sqlalchemy import Connection, Table, delete

from oceanahead.ocean.grid import Grid, Picks
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.types import Indices, Times, Values
from oceanahead.storage.packing import Arrays
from oceanahead.storage.tables import tiles
from oceanahead.storage.timelines import Timeline, seconds

# These are part of the stored format.
_TILE_SIDE = 48
_STORED = np.dtype("<f4")

STAND_IN = "stand_in"
"""Marks a frame that is an earlier forecast by the provider, kept for want of an observation."""

_MOST_CELLS_UNTILED = 16_384
# A query with more tiles than this asks for all, to stay within the databases' limits.
_TILES_IN_QUERY = 10_000


def is_tiled(grid: Grid) -> bool:
    return prod(grid.shape) > _MOST_CELLS_UNTILED


class Tiling:
    """A grid, seen as (layer, y, x), cut into equal blocks. Those at the far edges are padded."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        layers, rows, columns = grid.layered_shape
        down = ceil(rows / _TILE_SIDE)
        self.height = ceil(rows / down)
        across = ceil(columns / (_TILE_SIDE**2 // self.height))
        self.width = ceil(columns / across)
        self.counts = layers, down, across

    def cut(self, vectors: Values) -> Values:
        """(2, *grid.shape) as (tile, 2, height, width)."""
        (layers, down, across), (_, rows, columns) = self.counts, self._grid.layered_shape
        padded = np.full((2, layers, down * self.height, across * self.width), np.nan, _STORED)
        padded[..., :rows, :columns] = vectors.reshape(2, layers, rows, columns)
        blocks = padded.reshape(2, layers, down, self.height, across, self.width).transpose(1, 2, 4, 0, 3, 5)
        return blocks.reshape(-1, 2, self.height, self.width)

    def locate(self, picks: Picks) -> tuple[Indices, Indices]:
        """The tiles that hold the picked cells, and each cell's place in those tiles' u, laid end to end."""
        layers, rows, columns = (np.arange(size) for size in self._grid.layered_shape)
        layer = picks.get("depth", layers)[:, None, None]
        block_row, row = np.divmod(picks.get("lat", rows)[:, None], self.height)
        block_column, column = np.divmod(picks.get("lon", picks.get("point", columns)), self.width)
        tile = np.ravel_multi_index((layer, block_row, block_column), self.counts)
        is_needed = np.bincount(tile.ravel()) > 0
        order = (np.cumsum(is_needed) - 1)[tile]
        return np.flatnonzero(is_needed), ((order * self.height + row) * self.width + column).ravel()


class FieldTimeline(Timeline):
    def __init__(self, connection: Connection, series_id: int, table: Table, grid: Grid) -> None:
        super().__init__(connection, series_id, table)
        self._grid, self._tiling = grid, Tiling(grid)
        self._own_tiles = tiles.c.series_id == series_id, tiles.c.timeline == table.name

    def put_frame(self, time: np.datetime64, vectors: Values, details: Arrays) -> None:
        """`vectors` are u and v, stacked."""
        if not is_tiled(self._grid):
            self.put({time: {"u": vectors[0], "v": vectors[1], **details}})
            return
        self.put({time: details})
        self._connection.execute(delete(tiles).where(*self._own_tiles, tiles.c.time == seconds(time)))
        blocks, key = self._tiling.cut(vectors), {"timeline": self._table.name, "time": seconds(time)}
        with_water = np.flatnonzero(~np.isnan(blocks[:, 0]).all(axis=(1, 2))).tolist()
        self._put(tiles, [key | {"tile": tile, "data": blocks[tile].tobytes()} for tile in with_water])

    def vectors(self, times: Times, picks: Picks | None = None) -> Values:
        """u and v on (2, time, *picked cells), at times that are stored."""
        picks = picks or {}
        shape = self._grid.select(picks).shape
        result = np.empty((2, len(times), *shape), np.float32)
        needed, places = self._tiling.locate(picks)
        # An earlier format kept large frames whole, and those are fetched one at a time.
        at_once = 1 if is_tiled(self._grid) else 256
        for start in range(0, len(times), at_once):
            checkpoint()
            records = self.at(times[start : start + at_once])
            for row, time in enumerate(times[start : start + at_once], start):
                if "u" in (arrays := records.pop(time).arrays):
                    result[:, row] = [self._grid.take(arrays[name], picks) for name in "uv"]
                else:
                    result[:, row] = self._tiles(time, needed).take(places, axis=1).reshape(2, *shape)
        return result

    def details(self, time: np.datetime64) -> Arrays:
        return self.at([time])[time].arrays

    def measured(self, times: Times) -> Times:
        """Those of these stored times whose frames are not stand-ins."""
        return np.array([time for time in times if STAND_IN not in self.details(time)], "datetime64[s]")

    def delete(self, first: np.datetime64, last: np.datetime64) -> None:
        ends = seconds(first), seconds(last)
        self._connection.execute(delete(tiles).where(*self._own_tiles, tiles.c.time.between(*ends)))
        own = self._table.c.series_id == self._series_id
        self._connection.execute(delete(self._table).where(own, self._time.between(*ends)))

    def _tiles(self, time: np.datetime64, needed: Indices) -> Values:
        """u and v of the `needed` tiles, laid end to end."""
        order = {tile: place for place, tile in enumerate(needed.tolist())}
        query = tiles.select().with_only_columns(tiles.c.tile, tiles.c.data)
        query = query.where(*self._own_tiles, tiles.c.time == seconds(time))
        if len(order) <= _TILES_IN_QUERY:
            query = query.where(tiles.c.tile.in_(order))
        blocks = np.full((2, len(order), self._tiling.height * self._tiling.width), np.nan, np.float32)
        for tile, data in self._connection.execute(query):
            if tile in order:
                blocks[:, order[tile]] = np.frombuffer(data, _STORED).reshape(2, -1)
        return blocks.reshape(2, -1)
