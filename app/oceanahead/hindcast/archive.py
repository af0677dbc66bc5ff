"""A store of currents as daily means, of which any days and any piece of the grid can be loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.tiles import Tile
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.field import Field
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.times import DAY, frame_interval
from oceanahead.physics.daily import daily_means
from oceanahead.read.fields import files
from oceanahead.read.fields.stored import StoredField
from oceanahead.read.fields.vectors import CURRENTS, missing_component
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source

_VALUES_READ_AT_ONCE = 8_000_000


@contextmanager
def open_archive(path: Path, options: ReadOptions) -> Iterator["Archive"]:
    source = Source.at(path)
    if source.kind not in ("zarr", "netcdf"):
        raise InvalidInput(
            "unsupported_format",
            f"{source.label} is not one Zarr store or NetCDF file. Join the data into one, as with xarray's to_zarr.",
        )
    with files.opened(source, CURRENTS, options) as stored:
        yield Archive(stored, options)


class Archive:
    """A grid's rows run south to north and its columns west to east, so that a tile's neighbours lie beside it."""

    def __init__(self, stored: StoredField, options: ReadOptions) -> None:
        if len(stored.names) == 1:
            raise missing_component(stored.names[0], "The archive")
        if stored.time is None or not len(in_period := np.flatnonzero(options.in_period(stored.time))):
            raise InvalidInput("no_time", "The archive has no times, or none between since and until.")
        self._stored = stored.select(stored.grid.compass_order)
        self._frames = in_period[np.argsort(stored.time[in_period], kind="stable")]
        self._time = stored.time[self._frames]
        distinct = np.unique(self._time)
        self._interval = frame_interval(distinct, stored.frame_span)
        still = np.zeros((len(distinct), 1), np.float32)
        self.calendar = daily_means(Field.of(u=still, v=still, time=distinct), self._interval)
        """Still water at one point, on the archive's whole days."""
        assert self.calendar.time is not None
        self.days = self.calendar.time
        self.notes = stored.notes + self.calendar.notes

        self.grid = grid = stored.grid.in_compass_order()
        self.gridded, self.depth, self.lat, self.lon = grid.is_rectilinear, grid.depth, grid.lat, grid.lon
        self.frame_shape, self.shape, self.wraps = grid.shape, grid.layered_shape, grid.circles_the_globe

    def in_frame(self, layer: Any, y: Any, x: Any) -> tuple[Any, ...]:
        """Those of three values that are for axes that a frame has."""
        by_dim = {"depth": layer, "lat": y, "lon": x, "point": x}
        return tuple(by_dim[dim] for dim in self.grid.dims)

    def coordinates(self, tile: Tile | None = None) -> dict[str, Any]:
        """Of a tile with its halo, or of the whole."""
        layers, y, x = (tile.layers, tile.y.read, tile.x.read) if tile else (slice(None),) * 3
        known = {} if self.depth is None else {"depth": self.depth[layers]}
        if self.lat is not None and self.lon is not None:
            lon = self.lon[x]
            if not isinstance(x, slice):  # The halo runs on across the grid's ends.
                lon = wrap_longitude(lon[0]) + (lon - lon[0]) % 360
            known |= {"lat": self.lat[y if self.gridded else x], "lon": lon}
        return known

    def load(self, days: slice, tile: Tile) -> Field:
        """Daily means on a tile with its halo. Finer frames are read and averaged a few days at a time."""
        parts = zip(self.grid.dims, self.frame_shape, self.in_frame(tile.layers, tile.y.read, tile.x.read), strict=True)
        picks = {dim: np.arange(size)[part] for dim, size, part in parts}
        shape, wanted, coordinates = tuple(map(len, picks.values())), self.days[days], self.coordinates(tile)
        u, v = np.empty((2, len(wanted), *shape), np.float32)
        at_once = max(int(_VALUES_READ_AT_ONCE / prod(shape) / (DAY / self._interval)), 1)
        # With a frame on each side, a day counts as whole or not as it does in the whole archive.
        margin = int(self._interval < DAY)
        for done in range(0, len(wanted), at_once):
            some = wanted[done : done + at_once]
            first, stop = np.searchsorted(self._time, [some[0], some[-1] + DAY])
            rows = slice(max(first - margin, 0), stop + margin)
            read = self._stored.load(self._frames[rows], picks, Findings())
            frames = Field.of(u=read["u"], v=read["v"], time=self._time[rows], **coordinates)
            means = daily_means(frames, self._interval)
            kept = np.isin(np.asarray(means.time), some)
            u[done : done + at_once], v[done : done + at_once] = means.u[kept], means.v[kept]
        return Field.of(u=u, v=v, time=wanted, **coordinates)
