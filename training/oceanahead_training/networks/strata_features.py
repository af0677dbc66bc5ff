"""What `strata` is shown: numbers near 1 that mean the same at any site, cadence and depth."""

import math
from typing import NamedTuple, Self

import torch
from torch import Tensor

from oceanahead.ocean.times import YEAR_DAYS
from oceanahead.physics.seawater import PRESSURE_GRADIENT
from oceanahead_training.networks.strata_layers import (
    PERIODS,
    TINY,
    YEARLY,
    Column,
    Window,
    cycles,
    squash,
    weighted_mean,
)

# How fast each trial average of the past fades, per profile.
TRIAL_FADING = (1.0, 0.4, 0.12)
# The length of each function's last axis.
CLOCK, SAMPLING, LEAD, LAG, VALUE, LEVEL, CONTRASTS, SHAPE_TERMS = 8, 3, 16, 14, 21, 30, 5, 17


def log_days(days: Tensor) -> Tensor:
    """A length of time, from minutes to years."""
    return (days + 0.01).log().clamp_max(8) / 3


class Timing(NamedTuple):
    """When a window's profiles were taken. Lengths of time are in `log_days`, but for `days`."""

    days: Tensor  # (batch, time), before the last profile
    sampled: Tensor  # whether a profile holds any value
    rank: Tensor  # how many profiles came after it
    gap: Tensor  # (batch, depth, time), since a level's previous value, over the cadence
    cadence: Tensor
    day_of_year: Tensor
    lat: Tensor

    @classmethod
    def of(cls, window: Window, days: Tensor, day_of_year: Tensor, lat: Tensor) -> Self:
        sampled = window.seen.amax(1)
        rank = sampled.sum(-1, keepdim=True) - sampled.cumsum(-1)
        gap = log_days(window.change(days[:, None].expand_as(window.seen)))
        recent = window.paired * torch.exp(-rank / 12)[:, None]
        cadence = weighted_mean(gap.flatten(1), recent.flatten(1))
        return cls(days, sampled, rank, gap - cadence[..., None], cadence, day_of_year[:, None], lat[:, None])

    def season(self, days: Tensor) -> Tensor:
        """The time of year as felt at this latitude: reversed in the south, zero if it is unknown."""
        strength = torch.where(self.lat.isnan(), 0.0, torch.tanh(self.lat / 15))
        phase = 2 * math.pi / YEAR_DAYS * (self.day_of_year + days)
        cosine, sine = strength * phase.cos(), strength * phase.sin()
        return torch.stack([cosine, sine, cosine * sine, cosine**2 - sine**2], -1)

    def clock(self) -> Tensor:
        """For each profile, its age and its season."""
        age = log_days(-self.days)
        ages = torch.stack([age, age - self.cadence, self.rank.log1p() / 2, torch.exp(-self.rank)], -1)
        return torch.cat([ages, self.season(self.days)], -1)

    def sampling(self) -> Tensor:
        """The window's cadence, span and count."""
        span = log_days(-(self.days * self.sampled).amin(-1, keepdim=True))
        return torch.cat([self.cadence, span, self.sampled.sum(-1, keepdim=True).log1p() / 2 - 1], -1)

    def place(self) -> Tensor:
        """The season now, and roughly how far from the equator: too coarse to tell sites apart."""
        unknown = self.lat.isnan()
        poleward = torch.where(unknown, 0.0, torch.tanh(self.lat.abs() / 25))
        return torch.cat([self.season(self.days[:, -1:])[:, 0], poleward, unknown.float()], -1)

    def leads(self, lead: Tensor) -> Tensor:
        """For each lead, its length, season and phases."""
        lengths = torch.stack([log_days(lead), log_days(lead) - self.cadence], -1)
        return torch.cat([lengths, self.season(lead), cycles(lead)], -1)

    def lags(self, lead: Tensor) -> Tensor:
        """For each (lead, profile), the time between them and its phases."""
        lag = lead[:, :, None] - self.days[:, None]
        length, order = log_days(lag), (self.rank.log1p() / 2)[:, None].expand_as(lag)
        lengths = [length, length - self.cadence[..., None], length - log_days(lead)[..., None], order]
        return torch.cat([torch.stack(lengths, -1), cycles(lag)], -1)


def value_features(window: Window, column: Column, timing: Timing, cycle: Tensor) -> Tensor:
    """For each value: how it and its neighbours moved, and how simple forecasts of it would have done."""
    seen, anomaly = window.seen, window.anomaly
    residual = seen * (anomaly - cycle)
    change = window.change(residual)
    earlier_change = window.before(change)
    order = torch.ones_like(timing.days[0]).cumsum(0)
    back = order[None] - order[:, None]
    trials = []
    for rate in TRIAL_FADING:
        weights = torch.exp(-rate * (back - 1).clamp(0.0, 40 / rate)) * (back > 0)
        trials.append(window.paired * (residual - residual @ weights / (seen @ weights + TINY)))
    features = [
        anomaly,
        window.change(anomaly),
        anomaly - anomaly.gather(-1, window.last),
        residual,
        residual - residual.gather(-1, window.last),
        change,
        earlier_change,
        window.before(earlier_change),
        *trials,
        window.before(trials[0]),
        *column.means(change, window.paired),
        column.mean(earlier_change, window.paired, 2),
        column.mean(trials[1], window.paired, 1),
        column.mean(residual, seen, 1),
        column.mean(residual, seen, 2),
        3 * timing.gap * window.paired,
        window.paired,
    ]
    return squash(torch.stack(features, -1))


def level_features(window: Window, column: Column, timing: Timing, fit: Tensor, certainty: Tensor) -> Tensor:
    """For each level: its cycles, depth, variability, record and surroundings."""
    seen, scale, count = window.seen, window.scale, len(PERIODS)
    power, evidence = (
        (square[..., :count] + square[..., count:-1] + 0.01).log() / 3 for square in (fit**2, fit**2 * certainty)
    )
    age = log_days(-timing.days[:, None].expand_as(seen).gather(-1, window.last))
    features = [
        power,
        evidence,
        column.height[..., None] / 2 - 1,
        scale.log() / 2,
        scale.log() - column.mean(scale.log(), window.present, 2),
        (weighted_mean(window.anomaly.abs(), seen) + 0.1).log(),
        seen.sum(-1, keepdim=True).log1p() / 2 - 1,
        (age - timing.cadence[..., None]).clamp_min(-1),
        squash(latest_contrasts(window, column)[:, :, 0]) / 2,
        torch.cat([timing.sampling(), timing.place()], -1)[:, None].expand(-1, seen.shape[1], -1),
    ]
    return torch.cat(features, -1)


def contrasts(speed: Tensor, trust: Tensor, column: Column) -> Tensor:
    """How the water around, above, below and at the top differs from each level's, in m/s."""
    # Less the effect of pressure, a mixed layer is uniform.
    speed = speed - 1500 - PRESSURE_GRADIENT * column.depth[..., None]
    top = torch.softmax((trust + 1e-30).log() - 8 * column.height[..., None], 1)
    others = [
        column.mean(speed, trust, 0),
        column.mean(speed, trust, 1),
        column.mean(speed, trust, 1, column.above),
        column.mean(speed, trust, 1, column.below),
        (speed * top).sum(1, keepdim=True),
    ]
    return torch.stack([other - speed for other in others], -1) * (trust > 0)[..., None]


def latest_contrasts(window: Window, column: Column) -> Tensor:
    """The `contrasts` of each level's last value."""
    latest = window.mean + window.scale * window.anomaly.gather(-1, window.last)
    return contrasts(latest, window.present, column)


def shape_terms(window: Window, column: Column, pasts: list[Tensor], fit: Tensor, rise: Tensor) -> Tensor:
    """Terms (batch, depth, step, term) for mixing, drift and the cycles' own errors."""
    wave = torch.arange(2 * len(PERIODS) + 1, device=fit.device)
    yearly = wave % len(PERIODS) < YEARLY
    rises = [(fit * yearly) @ rise.mT, (fit * ~yearly) @ rise.mT]
    terms = [
        *rises,
        *(column.mean(part, window.present, 1) - part for part in rises),
        pasts[0].gather(-1, window.last),
        *(past[..., -1:] for past in pasts[1:]),
        window.anomaly.gather(-1, window.last),
        fit[..., -1:],
        *(squash(latest_contrasts(window, column) / window.scale[..., None]) / 2).unbind(-1),
        squash(1 / window.scale) / 2,
        window.present,
    ]
    return torch.stack([term.expand_as(rises[0]) for term in terms], -1)
