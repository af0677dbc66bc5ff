"""Batches of training windows, and the random draws that make them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

MOST_LEVELS = 56


class Batch(NamedTuple):
    """The network's inputs, then what came true (batch, step, depth), NaN where unknown."""

    sound_speed: Tensor
    time: Tensor
    depth: Tensor
    lead: Tensor
    day_of_year: Tensor
    lat: Tensor
    truth: Tensor

    def split(self, size: int) -> list["Batch"]:
        """Smaller batches of `size` windows."""
        return [Batch(*parts) for parts in zip(*(part.split(size) for part in self), strict=True)]


@dataclass(frozen=True)
class Dice:
    """Random draws of shape (window, times, levels), on the generator's device."""

    generator: torch.Generator
    windows: int

    def uniform(self, low: float = 0, high: float = 1, times: int = 1, levels: int = 1) -> Tensor:
        """Even between `low` and `high`."""
        shape = (self.windows, times, levels)
        return low + (high - low) * torch.rand(shape, generator=self.generator, device=self.device)

    def normal(self, times: int = 1, levels: int = 1) -> Tensor:
        """Standard normal."""
        shape = (self.windows, times, levels)
        return torch.randn(shape, generator=self.generator, device=self.device)

    def size(self, low: float, high: float, times: int = 1, levels: int = 1) -> Tensor:
        """Even in the logarithm between `low` and `high`."""
        return self.uniform(math.log(low), math.log(high), times, levels).exp()

    def chance(self, probability: float | Tensor, times: int = 1, levels: int = 1) -> Tensor:
        """True with that probability."""
        return self.uniform(0, 1, times, levels) < probability

    @property
    def device(self) -> torch.device:
        """Where the draws are made."""
        return self.generator.device


def target_steps(dice: Dice) -> Tensor:
    """How many steps ahead each window is judged: always the next, then ever further."""
    spans = [(1, 1.9), (2, 3.9), (4, 8.9), (9, 24.9), (12, 150)]
    return torch.cat([dice.size(*span) for span in spans], 1).floor()


def damage(batch: Batch, dice: Dice, share: float) -> Batch:
    """Lose values as real archives do, each way in about `share` of windows; hide some latitudes."""
    _, times, levels = batch.sound_speed.shape
    level = torch.linspace(0, 1, levels, device=dice.device)
    row = torch.linspace(0, 1, times, device=dice.device)[:, None]
    cells = dice.chance(dice.size(0.01, 0.3), times, levels)
    top = level < dice.uniform(0, 0.5) * (dice.uniform(0, 1, times) ** dice.size(0.3, 2) - 0.25)
    short = dice.chance(dice.uniform(0.05, 0.9), times)
    bottom = short & (level > dice.uniform(0.4, 1) + dice.uniform(0, 0.3) * dice.normal(times))
    outage = ((row - dice.uniform()).abs() < dice.uniform(0, 0.3)) & dice.chance(0.3, 1, levels)
    lost = (row * (times - 1) < times - 1 - dice.size(2, times)) & dice.chance(0.15)
    lost = lost | (level > dice.uniform()) & dice.chance(share / 4)
    for pattern in (cells, top, bottom, outage):
        lost = lost | pattern & dice.chance(share)
    speed = batch.sound_speed.masked_fill(lost, math.nan)
    # Serving ends every window on a profile with data.
    emptied = speed[:, -1:].isnan().all(-1, keepdim=True)
    return batch._replace(
        sound_speed=torch.where(emptied, batch.sound_speed, speed),
        lat=batch.lat.masked_fill(dice.chance(0.15).flatten(), math.nan),
    )
