"""`strata`: sound speed at any lead, for any site, from the request's own window.

Each level is forecast as fitted cycles (seasons and tides) plus weighted means of what they leave
unexplained. The network sets the regression's priors and the weights, from the whole column's past.
"""

import math

import torch
from torch import Tensor, nn

from oceanahead_training.networks.strata_layers import (
    PERIODS,
    YEAR,
    YEARLY,
    Column,
    ColumnBlock,
    Gated,
    Window,
    cycles,
    fit_cycles,
    squash,
    weighted_mean,
)

WINDOW = 120
# How fast each average of the past fades, per profile, before training changes it.
FADING = (4.0, 1.0, 0.4, 0.15, 0.04, 0.0)
HEADS = len(FADING)
LAG_FEATURES = 16
TERMS = 4 * HEADS + 16


def season(day_of_year: Tensor, lat: Tensor) -> Tensor:
    """The time of year as felt at `lat`: reversed in the south, zero at an unknown latitude."""
    strength = torch.where(lat.isnan(), 0.0, torch.tanh(lat / 15))[:, None]
    phase = 2 * math.pi / YEAR * day_of_year
    yearly = [strength * phase.cos(), strength * phase.sin()]
    return torch.stack([*yearly, yearly[0] * yearly[1], yearly[0] ** 2 - yearly[1] ** 2], -1)


def log_days(days: Tensor) -> Tensor:
    """A length of time, from minutes to years, as a number near 1."""
    return (days + 0.01).log().clamp_max(8) / 3


def with_constant(waves: Tensor) -> Tensor:
    """Add the regression's constant term as the last wave."""
    return torch.cat([waves, torch.ones_like(waves[..., :1])], -1)


def wave_precisions(log_precision: Tensor) -> Tensor:
    """Priors for `with_constant(cycles(...))` from one for each period."""
    precision = (8 * torch.tanh(log_precision / 8)).exp()
    return torch.cat([precision, precision, torch.full_like(precision[..., :1], 0.01)], -1)


class Strata(nn.Module):
    """The network, on a batch of windows. Rows and levels that are all NaN change nothing."""

    def __init__(self, value_width: int = 32, level_width: int = 96, blocks: int = 3) -> None:
        super().__init__()
        self.first_prior = Gated(3, 16, len(PERIODS), gain=0.1)
        self.read_value = Gated(15, 48, value_width)
        self.read_time = Gated(8, 32, value_width)
        self.read_level = nn.Linear(4 * value_width + 2 * len(PERIODS) + 19, level_width)
        self.blocks = nn.ModuleList(ColumnBlock(level_width) for _ in range(blocks))
        self.level_norm = nn.LayerNorm(level_width)
        self.level_to_value = nn.Linear(level_width, value_width)
        self.profile_to_value = nn.Linear(value_width, value_width)
        self.judge_value = Gated(value_width, 32, HEADS + 2, gain=0.1)
        self.prior = Gated(level_width, 32, len(PERIODS), gain=0.1)
        self.read_lead = Gated(6 + 2 * len(PERIODS), 64, level_width)
        self.read_lag = Gated(4 + 2 * len(PERIODS), 48, LAG_FEATURES)
        self.query = Gated(level_width, level_width, HEADS * LAG_FEATURES, gain=0.1)
        self.read_terms = nn.Linear(TERMS + HEADS, level_width)
        self.refine = Gated(level_width, level_width, level_width)
        self.answer_norm = nn.LayerNorm(level_width)
        self.answer = Gated(level_width, level_width, TERMS + 1, gain=0.02)
        self.fading = nn.Buffer(torch.tensor(FADING))
        with torch.no_grad():
            self.answer.out.bias[[0, 2]] = torch.tensor([0.5, 0.3])

    def forward(
        self,
        sound_speed: Tensor,
        time: Tensor,
        depth: Tensor,
        lead: Tensor,
        day_of_year: Tensor,
        lat: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Forecast and standard deviation (batch, step, depth) from (batch, time, depth)."""
        column = Column(depth)
        window = Window.of(sound_speed.transpose(1, 2), column)
        seen = window.seen
        sampled = seen.amax(1)
        rank = sampled.sum(-1, keepdim=True) - sampled.cumsum(-1)
        times = time[:, None].expand_as(seen)
        gap = log_days(window.change(times))
        recent = window.paired * torch.exp(-rank / 12)[:, None]
        cadence = weighted_mean(gap.flatten(1), recent.flatten(1))
        waves = with_constant(cycles(time))
        clock = torch.stack([log_days(-time), log_days(-time) - cadence, rank.log1p() / 2], -1)
        clock = torch.cat([clock, torch.exp(-rank)[..., None]], -1)
        clock = torch.cat([clock, season(day_of_year[:, None] + time, lat)], -1)
        count = sampled.sum(-1, keepdim=True).log1p() / 2 - 1
        sampling = torch.cat([cadence, log_days(-(time * sampled).amin(-1, keepdim=True)), count], -1)

        # A first fit under fixed noise shows the network which cycles this water has.
        prior = wave_precisions(self.first_prior(sampling))[:, None]
        first, certainty = fit_cycles(window, waves, 0.7 * seen, seen, prior)
        values = self._read_values(window, column, first @ waves.mT, gap - cadence[..., None])
        values = values + self.read_time(clock)[:, None]
        context = torch.cat([sampling, _place(day_of_year, lat)], -1)
        levels = self._read_levels(window, column, values, first, certainty, times, rank, context)

        # The second fit uses the network's view of each value's noise and each cycle's size.
        profiles = self.profile_to_value(weighted_mean(values, seen[..., None], 1))
        judged = self.judge_value(values + profiles + self.level_to_value(levels)[:, :, None])
        memory, weight = (judged[..., 0] + 1).sigmoid(), (4 * (judged[..., 1] / 4).tanh()).exp()
        fit, _ = fit_cycles(window, waves, memory, weight, wave_precisions(self.prior(levels)))
        residual = seen * (window.anomaly - fit @ waves.mT)

        ahead = with_constant(cycles(lead))
        when = torch.stack([log_days(lead), log_days(lead) - cadence], -1)
        when = torch.cat([when, season(day_of_year[:, None] + lead, lat), ahead[..., :-1]], -1)
        state = levels[:, :, None] + self.read_lead(when)[:, None]
        attention = self._attend(state, judged[..., 2:], seen, time, lead, rank, cadence)

        pasts = [residual, *column.means(residual, seen)]
        means = attention.flatten(2, 3) @ torch.stack([*pasts, residual.abs()], -1)
        means = means.unflatten(2, (-1, HEADS)).transpose(-1, -2).flatten(-2)
        cycle = fit @ ahead.mT
        terms = torch.cat([means[..., : 4 * HEADS], _shape_terms(window, column, pasts, fit, ahead)], -1)
        state = state + self.read_terms(squash(torch.cat([terms, means[..., 4 * HEADS :]], -1)))
        answer = self.answer(self.answer_norm(state + self.refine(state)))
        anomaly = cycle + (answer[..., :-1] * terms).sum(-1)
        spread = window.scale * (2 * answer[..., -1]).clamp(-6, 8).exp()
        return (window.mean + window.scale * anomaly).mT, spread.mT

    def _read_values(self, window: Window, column: Column, cycle: Tensor, gap: Tensor) -> Tensor:
        """A state for each value, from how it and its neighbours moved."""
        seen, anomaly = window.seen, window.anomaly
        residual = seen * (anomaly - cycle)
        change = window.change(residual)
        features = [
            anomaly,
            window.change(anomaly),
            anomaly - anomaly.gather(-1, window.last),
            residual,
            window.before(residual),
            residual - residual.gather(-1, window.last),
            change,
            window.before(change),
            *column.means(change, window.paired),
            column.mean(residual, seen, 1),
            column.mean(residual, seen, 2),
            3 * gap * window.paired,
            window.paired,
        ]
        values: Tensor = self.read_value(squash(torch.stack(features, -1)))
        return values

    def _read_levels(
        self,
        window: Window,
        column: Column,
        values: Tensor,
        fit: Tensor,
        certainty: Tensor,
        times: Tensor,
        rank: Tensor,
        context: Tensor,
    ) -> Tensor:
        """A state for each level, from its values' states and then from the other levels."""
        seen, scale = window.seen, window.scale
        present = seen.amax(-1, keepdim=True)
        fade = torch.stack([1 / (1 + rank) ** power for power in (0.0, 0.7, 1.5, 4.0)], 1)
        pools = fade[:, None] * seen[:, :, None]
        pooled = (pools / (pools.sum(-1, keepdim=True) + 1e-12)) @ values
        power, evidence = (
            (square[..., : len(PERIODS)] + square[..., len(PERIODS) : -1] + 0.01).log() / 3
            for square in (fit**2, fit**2 * certainty)
        )
        contrasts = _contrasts(window, column)
        features = [
            pooled.flatten(2),
            power,
            evidence,
            column.height[..., None] / 2 - 1,
            scale.log() / 2,
            scale.log() - column.mean(scale.log(), present, 2),
            (weighted_mean(window.anomaly.abs(), seen) + 0.1).log(),
            seen.sum(-1, keepdim=True).log1p() / 2 - 1,
            (log_days(-times.gather(-1, window.last)) - context[:, None, :1]).clamp_min(-1),
            *(squash(contrast) / 2 for contrast in contrasts),
            context[:, None].expand(-1, seen.shape[1], -1),
        ]
        levels: Tensor = self.read_level(torch.cat(features, -1))
        for block in self.blocks:
            levels = block(levels, column, present)
        levels = self.level_norm(levels)
        return levels

    def _attend(
        self,
        state: Tensor,
        keys: Tensor,
        seen: Tensor,
        time: Tensor,
        lead: Tensor,
        rank: Tensor,
        cadence: Tensor,
    ) -> Tensor:
        """Weights (batch, depth, step, head, time) over each level's past values."""
        lag = lead[:, :, None] - time[:, None]
        length = log_days(lag)
        order = (rank.log1p() / 2)[:, None].expand_as(lag)
        lengths = [length, length - cadence[..., None], length - log_days(lead)[..., None], order]
        lags = self.read_lag(torch.cat([torch.stack(lengths, -1), cycles(lag)], -1))
        queries = self.query(state).unflatten(-1, (HEADS, LAG_FEATURES)).transpose(1, 2)
        logits = (queries.flatten(2, 3) @ lags.mT).unflatten(2, (-1, HEADS)).transpose(1, 2)
        bias = keys.mT - self.fading[:, None] * rank[:, None, None] + 1e4 * (seen[:, :, None] - 1)
        return torch.softmax(logits + bias[:, :, None], -1)


def _place(day_of_year: Tensor, lat: Tensor) -> Tensor:
    """The season now, and roughly how far from the equator; too coarse to tell sites apart."""
    unknown = lat.isnan()[:, None]
    poleward = torch.where(unknown, 0.0, torch.tanh(lat[:, None].abs() / 25))
    return torch.cat([season(day_of_year[:, None], lat)[:, 0], poleward, unknown.float()], -1)


def _contrasts(window: Window, column: Column) -> list[Tensor]:
    """How the latest water around, above, below and at the top differs from each level's, in m/s."""
    present = window.seen.amax(-1, keepdim=True)
    latest = window.mean - 1500 + window.scale * window.anomaly.gather(-1, window.last)
    # Less the effect of pressure, a mixed layer is uniform.
    latest = latest - 0.0165 * 30 * torch.expm1(column.height)[..., None]
    top = torch.softmax(1e4 * (present - 1) - 10 * column.height[..., None], 1)
    others = [
        column.mean(latest, present, 1),
        column.mean(latest, present, 1, column.above),
        column.mean(latest, present, 1, column.below),
        (latest * top).sum(1, keepdim=True),
    ]
    return [present * (other - latest) for other in others]


def _shape_terms(window: Window, column: Column, pasts: list[Tensor], fit: Tensor, ahead: Tensor) -> Tensor:
    """Terms (batch, depth, step, term) for mixing, drift and the cycles' own errors."""
    present = window.seen.amax(-1, keepdim=True)
    rise = ahead - with_constant(cycles(torch.zeros_like(ahead[..., 0])))
    yearly = rise.new_tensor(2 * ([1.0] * YEARLY + [0.0] * (len(PERIODS) - YEARLY)) + [0.0])
    rises = [(fit * yearly) @ rise.mT, (fit * (1 - yearly)) @ rise.mT]
    terms = [
        *rises,
        *(column.mean(part, present, 1) - part for part in rises),
        pasts[0].gather(-1, window.last),
        *(past[..., -1:] for past in pasts[1:]),
        window.anomaly.gather(-1, window.last),
        fit[..., -1:],
        *(squash(contrast / window.scale) / 2 for contrast in _contrasts(window, column)),
        squash(1 / window.scale) / 2,
        present,
    ]
    return torch.stack([term.expand_as(rises[0]) for term in terms], -1)


class ServedStrata(nn.Module):
    """`Strata` with the signature that serving feeds: one window, no batch axis."""

    def __init__(self, network: Strata) -> None:
        super().__init__()
        self.network = network

    def forward(
        self,
        sound_speed: Tensor,
        time: Tensor,
        depth: Tensor,
        lead: Tensor,
        day_of_year: Tensor,
        lat: Tensor,
    ) -> tuple[Tensor, Tensor]:
        inputs = (sound_speed, time, depth, lead, day_of_year, lat)
        forecast, spread = self.network(*(value[None] for value in inputs))
        return forecast[0], spread[0]
