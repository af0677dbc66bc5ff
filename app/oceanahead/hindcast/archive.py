"""A store of currents as daily means, of which any days and any piece of the grid can be loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.tiles import Tile
from oceanahead.ocean.axes import circles_the_globe, west_to_east, wrap_longitude
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, frame_interval
from oceanahead.physics.daily import daily_means
from oceanahead.read.currents import files, velocity
from oceanahead.read.currents.stored import StoredCurrents
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source

_VALUES_READ_AT_ONCE = 8_000_000


@contextmanager
def open_archive(path: Path, options: ReadOptions) -> Iterator["Archive"]:
    velocity.check_stated(options)
    source = Source.at(path)
    if source.kind not in ("zarr", "netcdf"):
        raise InvalidInput(
            "unsupported_format",
            f"{source.label} is not one Zarr store or NetCDF file. Join the data into one, as with xarray's to_zarr.",
        )
    with files.opened(source, options) as stored:
        yield Archive(stored)


class Archive:
    """A grid's rows run south to north and its columns west to east, so that a tile's neighbours lie beside it."""

    def __init__(self, stored: StoredCurrents) -> None:
        if len(stored.components) == 1:
            raise velocity.missing_component(next(iter(stored.components)), "The archive")
        if stored.time is None or not len(stored.time):
            raise InvalidInput("no_time", "The archive has no times, or none between since and until.")
        self._stored, self._frames = stored, np.argsort(stored.time, kind="stable")
        self._time = stored.time[self._frames]
        distinct = np.unique(self._time)
        self._interval = frame_interval(distinct, stored.frame_span)
        still = np.zeros((len(distinct), 1), np.float32)
        self.calendar = daily_means(Field.of(u=still, v=still, time=distinct), self._interval)
        """Still water at one point, on the archive's whole days."""
        assert self.calendar.time is not None
        self.days = self.calendar.time
        self.notes = stored.notes + self.calendar.notes

        self.gridded, self.depth, self.lat, self.lon = stored.gridded, stored.depth, stored.lat, stored.lon
        self.frame_shape = stored.frame_shape
        horizontal = self.frame_shape[self.depth is not None :]
        self.shape = (1 if self.depth is None else len(self.depth), *(1, 1, *horizontal)[-2:])
        self._axes = [0] * (self.depth is not None) + [1, 2][2 - len(horizontal) :]
        self._orders = [np.arange(size) for size in self.shape]
        self.wraps = False
        if self.gridded and self.lat is not None and self.lon is not None:
            self._orders[1] = np.argsort(self.lat)
            self._orders[2], self.lon = west_to_east(self.lon)
            self.lat, self.wraps = self.lat[self._orders[1]], circles_the_globe(self.lon)

    def in_frame(self, *of_layer_y_x: Any) -> tuple[Any, ...]:
        """Those of three values that are for axes that a frame has."""
        return tuple(of_layer_y_x[axis] for axis in self._axes)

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
        parts = (tile.layers, tile.y.read, tile.x.read)
        region = self.in_frame(*(order[part] for order, part in zip(self._orders, parts, strict=True)))
        shape, wanted, coordinates = tuple(map(np.size, region)), self.days[days], self.coordinates(tile)
        u, v = np.empty((2, len(wanted), *shape), np.float32)
        at_once = max(int(_VALUES_READ_AT_ONCE / prod(shape) / (DAY / self._interval)), 1)
        # With a frame on each side, a day counts as whole or not as it does in the whole archive.
        margin = int(self._interval < DAY)
        for done in range(0, len(wanted), at_once):
            some = wanted[done : done + at_once]
            first, stop = np.searchsorted(self._time, [some[0], some[-1] + DAY])
            rows = slice(max(first - margin, 0), stop + margin)
            read = self._stored.load(self._frames[rows], *region).arrays
            frames = Field.of(u=read["u"], v=read["v"], time=self._time[rows], **coordinates)
            means = daily_means(frames, self._interval)
            kept = np.isin(np.asarray(means.time), some)
            u[done : done + at_once], v[done : done + at_once] = means.u[kept], means.v[kept]
        return Field.of(u=u, v=v, time=wanted, **coordinates)
