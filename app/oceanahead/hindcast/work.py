"""What a worker does: read a block's days, forecast from each start, write the block."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oceanahead.errors import BrokenModel, InvalidInput
from oceanahead.forecast.currents.daily import forecast_currents
from oceanahead.forecast.currents.tiles import Tile
from oceanahead.hindcast.archive import Archive, open_archive
from oceanahead.hindcast.hourly import hourly_forecasts
from oceanahead.hindcast.output import HindcastFingerprint, Output
from oceanahead.hindcast.plan import Block, HindcastOptions, window_of
from oceanahead.inference.local import local_model
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Forecast
from oceanahead.ocean.times import describe
from oceanahead.ocean.types import Values


@dataclass(frozen=True)
class Job:
    """Small, because it travels with every task. Data go between the workers and the disk alone."""

    store: Path
    output: Path
    model: str
    """A bundled model's name, or a folder."""
    options: HindcastOptions
    fingerprint: HindcastFingerprint


def run_block(job: Job, block: Block) -> None:
    """Running it twice writes the same values, so a block that a dead worker left is simply run again."""
    for path in (job.store, job.output):
        if not path.exists():
            raise InvalidInput("not_shared", f"A worker cannot see {path}. Put it on a disk that all workers share.")
    model = local_model("current", job.model)
    if model.manifest.sha256 != job.fingerprint["model"]:
        raise BrokenModel("model_checksum", f"A worker has another version of {job.model}. Install one release on all.")
    output, tile = Output(job.output, job.fingerprint), block.tile
    with open_archive(job.store, job.options) as archive:
        try:
            results = _forecast(archive, block, model, job.options.steps)
        except InvalidInput as error:
            raise InvalidInput(error.code, f"In {_whereabouts(archive, block)}: {error}") from None
    for name, values in results.items():
        output.write(name, (block.starts, slice(None), *archive.in_frame(tile.layers, tile.y.own, tile.x.own)), values)


def _forecast(archive: Archive, block: Block, model: Model, steps: int) -> dict[str, Values]:
    """(start, step, ...) without the halo. Land has no arrays at all."""
    forecasts = hourly_forecasts if model.manifest.step == "1h" else _daily_forecasts
    inner = archive.in_frame(slice(None), block.tile.y.inner, block.tile.x.inner)
    results: dict[str, Values] = {}
    for row, forecast in enumerate(forecasts(archive, block.days, block.tile, model, steps)):
        if forecast is None:
            continue
        for name, values in forecast.variables.items():
            own = values[:, *inner]
            if name not in results:
                results[name] = np.full((len(block.days), *own.shape), np.nan, np.float32)
            results[name][row] = own
    return results


def _daily_forecasts(
    archive: Archive, starts: range, tile: Tile, model: Model, steps: int
) -> Iterator[Forecast | None]:
    windows = [window_of(archive, start, model) for start in starts]
    first = min(window.start for window in windows)
    days = archive.load_days(slice(first, starts.stop), tile)
    inner = archive.in_frame(slice(None), tile.y.inner, tile.x.inner)
    for window in windows:
        seen = days.frames(slice(window.start - first, window.stop - first))
        yield None if np.isnan(seen.u[-1][inner]).all() else forecast_currents(seen, model, steps)


def _whereabouts(archive: Archive, block: Block) -> str:
    extent = "".join(
        f", {name} {values.min():g} to {values.max():g}" for name, values in archive.coordinates(block.tile).items()
    )
    return f"the block of days up to {describe(archive.days[block.days[-1]])}{extent}"
