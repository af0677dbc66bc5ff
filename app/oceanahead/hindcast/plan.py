"""Which dates start a forecast, and how the work is cut into blocks that fit a worker's memory."""

from bisect import bisect_left
from dataclasses import dataclass
from math import ceil, prod
from typing import NamedTuple

import numpy as np
import pydantic

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.daily import checked_window
from oceanahead.forecast.currents.hourly import HOURLY_VARIABLES
from oceanahead.forecast.currents.tiles import Tile, spans, tiles
from oceanahead.hindcast.archive import Archive
from oceanahead.hindcast.hourly import try_on_still_water
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field
from oceanahead.ocean.options import MOST_CURRENT_STEPS, Moment
from oceanahead.ocean.times import DAY, describe
from oceanahead.operations.current import Every
from oceanahead.physics.daily import start_of_window
from oceanahead.read.options import ReadOptions

# What a block may read and write, in float32 numbers. A worker's peak is about three times that.
_VALUES_IN_BLOCK = 96_000_000
_MOST_STARTS_IN_BLOCK = 32


class HindcastOptions(ReadOptions):
    model: str | None = None
    steps: int = pydantic.Field(1, ge=1, le=MOST_CURRENT_STEPS)
    every: Every | None = None
    start: Moment | None = pydantic.Field(None, alias="from")
    tile: int = pydantic.Field(1024, ge=8, le=1024)


class Block(NamedTuple):
    """One task, and one chunk of each output array."""

    starts: slice
    """Rows of the output."""
    days: range
    """The same dates, among the archive's days."""
    tile: Tile


@dataclass(frozen=True)
class Plan:
    starts: range
    """Among the archive's days: the last that each forecast sees."""
    starts_in_block: int
    tile_shape: tuple[int, int, int]
    tiles: list[Tile]

    def __len__(self) -> int:
        return ceil(len(self.starts) / self.starts_in_block) * len(self.tiles)

    def block(self, number: int) -> Block:
        group, tile = divmod(number, len(self.tiles))
        rows = slice(group * self.starts_in_block, (group + 1) * self.starts_in_block)
        return Block(rows, self.starts[rows], self.tiles[tile])


def make_plan(archive: Archive, model: Model, options: HindcastOptions) -> Plan:
    manifest, (layers, rows, columns) = model.manifest, archive.grid.layered_shape
    starts = _starts(archive, model, options)
    is_hourly, wraps = manifest.step == "1h", archive.grid.circles_the_globe
    # One more than the model reaches, because a cell's size is measured between its neighbours.
    halo = manifest.halo(options.steps) + 1 if archive.grid.is_rectilinear and not is_hourly else 0
    # What each cell takes for a day that is read, and for a forecast that is written.
    read = 2 * ceil(DAY / archive.step) if is_hourly else 2
    written = options.steps * (24 * len(HOURLY_VARIABLES) if is_hourly else len(model.outputs))
    most_cells = prod(archive.grid.shape) if manifest.place else options.tile**2
    if is_hourly:
        held_by_cell = read * manifest.window + (read + written) * _MOST_STARTS_IN_BLOCK
        most_cells = min(most_cells, _VALUES_IN_BLOCK // held_by_cell)
    cut = list(tiles(archive.grid.layered_shape, max(most_cells, 1), halo, wraps))
    if wraps and cut[0].x.own.stop + 2 * halo >= columns:  # A halo would meet itself behind the globe.
        around = next(spans(columns, columns, 0))
        cut = [tile._replace(x=around) for tile in cut if tile.x.own.start == 0]
    thickness, height, width = min(cut[0].layers.stop, layers), cut[0].y.own.stop, cut[0].x.own.stop
    # Starts that share a block share most of what they read.
    per_cell = _VALUES_IN_BLOCK // (thickness * min(height + 2 * halo, rows) * min(width + 2 * halo, columns))
    together = (per_cell - read * manifest.window) // (read + written)
    return Plan(starts, max(min(together, _MOST_STARTS_IN_BLOCK, len(starts)), 1), (thickness, height, width), cut)


def window_of(archive: Archive, start: int, model: Model) -> slice:
    """The archive's days that the forecast from day `start` needs."""
    earliest = start_of_window(archive.days[: start + 1], model.manifest.window)
    return slice(int(np.searchsorted(archive.days, earliest)), start + 1)


def _starts(archive: Archive, model: Model, options: HindcastOptions) -> range:
    """Every day from the first that the model accepts, found by trying it on still water."""

    def attempt(start: int) -> None:
        if model.manifest.step == "1h":
            try_on_still_water(archive, start, model)
            return
        days = archive.calendar.frames(window_of(archive, start, model))
        if model.manifest.place:
            still = np.broadcast_to(np.float32(0), (len(days.u), *archive.grid.shape))
            days = Field.of(u=still, v=still, time=days.time, **archive.coordinates())
        checked_window(days, model, options.steps)

    def accepted(start: int) -> bool:
        try:
            attempt(start)
        except InvalidInput:
            return False
        return True

    count = len(archive.days)
    attempt(count - 1)
    first = bisect_left(range(count), True, key=accepted)
    if options.start is not None:
        first = max(first, int(np.searchsorted(archive.days, np.datetime64(options.start.date()))))
    if first == count:
        raise InvalidInput("no_data", f"from: the archive's last whole day is {describe(archive.days[-1])}.")
    return range(first, count)
