"""A store of currents, of which any days and any piece of the grid can be loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.tiles import Tile
from oceanahead.inference.model import Model
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.field import Field
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.grid import Picks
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
        self.time = stored.time[self._frames]
        distinct = np.unique(self.time)
        self.step = frame_interval(distinct, stored.frame_span)
        still = np.zeros((len(distinct), 1), np.float32)
        self.still_frames = Field.of(u=still, v=still, time=distinct, frame_span=stored.frame_span)
        """Still water at one point, at the archive's times."""
        self.calendar = daily_means(self.still_frames, self.step)
        """The same on its whole days."""
        assert self.calendar.time is not None
        self.days = self.calendar.time
        self.grid = stored.grid.in_compass_order()

    def notes_for(self, model: Model) -> tuple[str, ...]:
        return self._stored.notes + (self.calendar.notes if model.manifest.step == "1d" else ())

    def in_frame(self, layer: Any, y: Any, x: Any) -> tuple[Any, ...]:
        """Those of three values that are for axes that a frame has."""
        by_dim = {"depth": layer, "lat": y, "lon": x, "point": x}
        return tuple(by_dim[dim] for dim in self.grid.dims)

    def coordinates(self, tile: Tile | None = None) -> dict[str, Any]:
        """Of a tile with its halo, or of the whole."""
        layers, y, x = (tile.layers, tile.y.read, tile.x.read) if tile else (slice(None),) * 3
        grid = self.grid
        known = {} if grid.depth is None else {"depth": grid.depth[layers]}
        if grid.lat is not None and grid.lon is not None:
            lon = grid.lon[x]
            if not isinstance(x, slice):  # The halo runs on across the grid's ends.
                lon = wrap_longitude(lon[0]) + (lon - lon[0]) % 360
            known |= {"lat": grid.lat[y if grid.is_rectilinear else x], "lon": lon}
        return known

    def load_frames(self, rows: slice, tile: Tile) -> Field:
        """Some of the frames, counted as in `time`, on a tile with its halo."""
        read = self._stored.load(self._frames[rows], self._picks(tile), Findings())
        time, span = self.time[rows], self._stored.frame_span
        return Field.of(u=read["u"], v=read["v"], time=time, frame_span=span, **self.coordinates(tile))

    def load_days(self, days: slice, tile: Tile) -> Field:
        """Daily means on a tile with its halo. Finer frames are read and averaged a few days at a time."""
        shape, wanted = tuple(map(len, self._picks(tile).values())), self.days[days]
        u, v = np.empty((2, len(wanted), *shape), np.float32)
        at_once = max(int(_VALUES_READ_AT_ONCE / prod(shape) / (DAY / self.step)), 1)
        # With a frame on each side, a day counts as whole or not as it does in the whole archive.
        margin = int(self.step < DAY)
        for done in range(0, len(wanted), at_once):
            some = wanted[done : done + at_once]
            first, stop = np.searchsorted(self.time, [some[0], some[-1] + DAY])
            means = daily_means(self.load_frames(slice(max(first - margin, 0), stop + margin), tile), self.step)
            kept = np.isin(np.asarray(means.time), some)
            u[done : done + at_once], v[done : done + at_once] = means.u[kept], means.v[kept]
        return Field.of(u=u, v=v, time=wanted, **self.coordinates(tile))

    def _picks(self, tile: Tile) -> Picks:
        parts = self.in_frame(tile.layers, tile.y.read, tile.x.read)
        return {
            dim: np.arange(size)[part] for dim, size, part in zip(self.grid.dims, self.grid.shape, parts, strict=True)
        }
