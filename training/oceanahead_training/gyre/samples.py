"""Scenes cut from real series, and batches of windows cut from any scenes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from oceanahead_training.networks.gyre import STEPS
from oceanahead_training.networks.gyre_features import WINDOW
from oceanahead_training.simulate.random_fields import chance, daily_change, log_uniform, turn, uniform
from oceanahead_training.simulate.scenes import COLUMNS, DAYS, MISSING, ROWS, Scenes, cells

SHORTEST_WINDOW = 3
WINDOWS_PER_SCENE = DAYS - WINDOW - STEPS + 1


@dataclass(frozen=True)
class Series:
    """Real currents on consecutive days, laid out as the network reads them."""

    current: Tensor  # (day, layer, y, x), complex, NaN where missing
    lat: Tensor  # (y, x)
    cell_km: Tensor  # (2, y, x)
    gridded: bool


class Batch(NamedTuple):
    u: Tensor
    v: Tensor
    lat: Tensor
    cell_km: Tensor
    gridded: Tensor
    truth: Tensor
    """(batch, step, u or v, y, x)"""


def cut_scenes(series: Series, count: int, varied: bool) -> Scenes:
    """Random pieces of a series. `varied` ones are mirrored, turned and zoomed, so that the
    network learns how currents behave rather than what they did at one place."""
    days, _, rows, columns = series.current.shape
    scene = (min(ROWS, rows), min(COLUMNS, columns)) if series.gridded and not varied else (ROWS, COLUMNS)
    # Each point of a scene without a grid comes from its own place and time.
    shape = (count, 1, 1, 1) if series.gridded else (count, 1, *scene)
    sea = series.current.isfinite().any(0).nonzero()
    layer, row, column = sea[torch.randint(len(sea), shape)].unbind(-1)
    if series.gridded and not varied:
        row = (row - scene[0] // 2).clamp(0, rows - scene[0]) + scene[0] // 2
        column = (column - scene[1] // 2).clamp(0, columns - scene[1]) + scene[1] // 2
    earliest = SHORTEST_WINDOW - WINDOW
    start = torch.randint(earliest, max(days - DAYS + STEPS, earliest + 1), shape)
    day = start + torch.arange(DAYS)[:, None, None]

    # A mirror image in the other hemisphere obeys the same physics.
    mirrored = torch.rand(shape) < 0.5 * varied
    resampled = chance(count, 0.5 * varied if series.gridded else varied)
    quarters = torch.randint(4, shape) * chance(count, 0.4 * varied)
    heading = turn(math.pi / 2 * (quarters + resampled * (torch.rand(shape) - 0.5)))
    zoom = torch.where(resampled, log_uniform(count, 0.5, 1.6), 1)
    height, width = series.cell_km[:, row, column]
    new_height, new_width = (zoom * a.where(quarters % 2 == 0, b) for a, b in ((height, width), (width, height)))
    index = cells(*scene) * series.gridded
    known = (height + width).isfinite()
    offset = new_width.where(known, zoom) * index.real + 1j * new_height.where(known, zoom) * index.imag
    offset = heading * offset.conj().where(mirrored, offset)
    y, x = row + offset.imag / height.where(known, 1), column + offset.real / width.where(known, 1)

    current = _interpolate(series.current, day, layer, y, x) * heading.conj()
    lat = series.lat[y.round().long().clamp(0, rows - 1), x.round().long().clamp(0, columns - 1)]
    return Scenes(
        current.conj().where(mirrored, current),
        lat.where(~mirrored, -lat),
        torch.cat([new_height, new_width], 1)[..., :1, :1],
        torch.full((count, 1, 1, 1), series.gridded),
    )


def _interpolate(current: Tensor, day: Tensor, layer: Tensor, y: Tensor, x: Tensor) -> Tensor:
    days, _, rows, columns = current.shape
    total, weights = torch.zeros((), dtype=current.dtype), torch.zeros(())
    for row in (y.floor(), y.floor() + 1):
        for column in (x.floor(), x.floor() + 1):
            at = day.clamp(0, days - 1), row.long().clamp(0, rows - 1), column.long().clamp(0, columns - 1)
            values = current[at[0], layer, at[1], at[2]]
            usable = values.isfinite() & (at[0] == day) & (at[1] == row) & (at[2] == column)
            weight = (1 - (y - row).abs()) * (1 - (x - column).abs()) * usable
            total, weights = total + weight * values.where(usable, 0), weights + weight
    return (total / weights).where(weights > 0.5, MISSING)


def overlay(real: Scenes, simulated: Scenes) -> Scenes:
    """Add simulated flow, with its gaps, to half of the real scenes: they are too few to use bare."""
    count = len(real.current)
    extra = simulated.current[torch.randperm(len(simulated.current))[:count]]
    strength = uniform(count, 0, 0.9) * daily_change(real.current) / daily_change(extra)
    current = (real.current + strength * extra).where(chance(count, 0.5), real.current)
    return replace(real, current=current, gridded=real.gridded & chance(count, 0.9))


def join(parts: Sequence[Scenes]) -> Scenes:
    return Scenes(*(torch.cat(values) for values in zip(*(vars(p).values() for p in parts), strict=True)))


def batches(draw: Callable[[], Scenes], size: int, device: torch.device, passes: float = 1) -> Iterator[Batch]:
    """Endless batches, from scenes that are drawn afresh after so many `passes` over their windows."""
    while True:
        with device:
            scenes = draw()
        for _ in range(math.ceil(passes * len(scenes.current) * WINDOWS_PER_SCENE / size)):
            with device:
                batch = _batch(scenes, size)
            yield batch


def _batch(scenes: Scenes, size: int) -> Batch:
    pick = torch.randint(len(scenes.current), (size,))
    days = torch.randint(WINDOWS_PER_SCENE, (size, 1)) + torch.arange(WINDOW + STEPS)
    current = torch.view_as_real(scenes.current[pick[:, None], days])
    span = torch.where(chance(size, 0.55), WINDOW, uniform(size, SHORTEST_WINDOW**0.5, WINDOW**0.5) ** 2)
    too_old = torch.arange(WINDOW, 0, -1)[:, None, None] > span
    u, v = (current[:, :WINDOW, ..., part].masked_fill(too_old, math.nan) for part in (0, 1))
    gridded = scenes.gridded[pick]
    unplaced = chance(size, 0.1 + 0.3 * ~gridded)
    lat = scenes.lat[pick].masked_fill(unplaced, math.nan)
    cell_km = scenes.cell_km[pick].masked_fill(unplaced | ~gridded, math.nan).repeat(1, 1, *lat.shape[2:])
    return Batch(u, v, lat, cell_km, gridded.float(), current[:, WINDOW:].movedim(-1, 2).contiguous())
