"""Training windows cut from real series, varied so that the network cannot learn them by heart."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from oceanahead.ocean.times import YEAR_DAYS
from oceanahead.physics.seawater import PRESSURE_GRADIENT
from oceanahead_training.strata.batch import MOST_LEVELS, Batch, Dice, damage, target_steps


class Series(NamedTuple):
    """One site's profiles (time, depth), with `days` counted from 1970."""

    sound_speed: NDArray[np.floating]
    days: NDArray[np.float64]
    depth: NDArray[np.floating]
    lat: float


class Archive:
    """Every series end to end, so that a whole batch is cut at once."""

    def __init__(self, series: Sequence[Series], device: torch.device) -> None:
        levels = max(MOST_LEVELS, *(len(one.depth) for one in series))
        lengths = np.array([len(one.days) for one in series])

        def joined(parts: Sequence[NDArray[np.generic]]) -> Tensor:
            return torch.as_tensor(np.concatenate(parts), device=device)

        def padded(values: NDArray[np.floating]) -> NDArray[np.float32]:
            room = ((0, 0), (0, levels - values.shape[1]))
            return np.pad(values.astype(np.float32), room, constant_values=np.nan)

        self.speed = joined([padded(one.sound_speed) for one in series])
        self.days = joined([one.days for one in series])
        self.depth = joined([padded(one.depth[None]) for one in series])
        self.lat = joined([np.array([one.lat], np.float32) for one in series])
        self.site = joined([np.repeat(np.arange(len(series)), lengths)])
        self.length = joined([lengths])
        self.start = self.length.cumsum(0) - self.length
        # A series counts by about the root of its length, so that a few long ones do not rule.
        self.odds = self.length[self.site] ** -0.6 * self.speed.isfinite().any(1)

    def sample(self, dice: Dice, times: int, levels: int) -> Batch:
        """Windows of up to `times` profiles on up to `levels` levels, with what followed them."""
        origin = torch.multinomial(self.odds, dice.windows, True, generator=dice.generator)
        site = self.site[origin]
        stride = torch.where(dice.chance(0.6), 1, dice.size(2, 8).floor())
        back = torch.arange(1 - times, 1, device=dice.device)[:, None].expand(dice.windows, -1, 1)
        offsets = (stride * torch.cat([back, target_steps(dice)], 1)).long()[..., 0]
        chosen = self._choose_levels(dice, site, levels)
        speed, time = self._cut(origin, offsets, chosen)

        # Where another stretch of the series has the same timing, a blend of the two is new water
        # with the same statistics.
        other = self.start[site] + (dice.uniform(0.3, 1).flatten() * (self.length[site] - 1)).long()
        other_speed, other_time = self._cut(other, offsets, chosen)
        slack = 0.2 * time[:, times : times + 1]
        departure = other_speed - other_speed[:, :times].nanmean(1, keepdim=True)
        aligned = ((time - other_time).abs() <= slack)[..., None] & departure.isfinite()
        mean, angle = speed[:, :times].nanmean(1, keepdim=True), dice.uniform(-0.7, 0.7)
        blend = mean + angle.cos() * (speed - mean) + angle.sin() * departure
        blend = blend.masked_fill(~aligned, math.nan)
        kept = blend[:, times - 3 : times + 1].isfinite().float().mean((1, 2), keepdim=True)
        speed = torch.where((kept > 0.6) & dice.chance(0.6), blend, speed)

        depth = self.depth[site].gather(1, chosen)
        depth = depth.nan_to_num(0).cummax(1).values
        pressure = 1500 + PRESSURE_GRADIENT * depth[:, None]
        stretched = depth * dice.size(0.7, 1.4)[:, 0]
        speed = 1500 + PRESSURE_GRADIENT * stretched[:, None] + dice.size(0.6, 1.6) * (speed - pressure)
        today = (self.days[origin] % YEAR_DAYS).float() + 8 * dice.normal().flatten()
        lat = self.lat[site] + 4 * dice.normal().flatten()
        lead = time[:, times:].clamp_min(0.01)
        batch = Batch(speed[:, :times], time[:, :times], stretched, lead, today, lat, speed[:, times:])
        return damage(batch, dice, share=0.08)

    def _choose_levels(self, dice: Dice, site: Tensor, levels: int) -> Tensor:
        """A random subset of each window's levels, in order, sometimes the upper ones alone."""
        depth = self.depth[site]
        position = torch.linspace(0, 1, depth.shape[1], device=dice.device)
        keys = dice.uniform(0, 1, 1, depth.shape[1]) + 3 * dice.chance(0.2) * position
        keys = keys[:, 0] + 9 * depth.isnan()
        return keys.argsort(1)[:, :levels].sort(1).values

    def _cut(self, origin: Tensor, offsets: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
        """Profiles and their days from `origin`; NaN beyond the ends of its series."""
        site, rows = self.site[origin], origin[:, None] + offsets
        first = self.start[site][:, None]
        inside = rows.clamp(first, first + self.length[site][:, None] - 1)
        speed = self.speed[inside[..., None], chosen[:, None]]
        time = (self.days[inside] - self.days[origin][:, None]).float()
        return speed.masked_fill((inside != rows)[..., None], math.nan), time
