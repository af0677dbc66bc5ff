"""`strata`: sound speed at any lead, for any site, from the request's own window.

Each level is forecast as fitted cycles (seasons and tides) plus weighted means of what they leave
unexplained. The network sets the regression's priors and the weights, from the whole column's past.
"""

import torch
from torch import Tensor, nn

from oceanahead_training.networks import strata_features as features
from oceanahead_training.networks.strata_features import Timing
from oceanahead_training.networks.strata_layers import (
    PERIODS,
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
# How fast each mean of the past fades, per profile, before the network bends it.
FADING = (4.0, 1.0, 0.4, 0.15, 0.04, 0.0)
HEADS = len(FADING)
POOLING = (0.0, 0.7, 1.5, 4.0)
LAG_WIDTH = 16
MEANS = HEADS * (1 + len(Column.WIDTHS))
TERMS = MEANS + features.SHAPE_TERMS


class Strata(nn.Module):
    """The network, on a batch of windows. Leading rows and last levels that are all NaN change nothing."""

    def __init__(self, value_width: int = 32, width: int = 96, blocks: int = 3) -> None:
        super().__init__()
        self.first_prior = Gated(features.SAMPLING, 16, len(PERIODS), gain=0.1)
        self.read_value = Gated(features.VALUE + features.CLOCK, 48, value_width)
        self.read_level = nn.Linear(len(POOLING) * value_width + features.LEVEL, width)
        self.blocks = nn.ModuleList(ColumnBlock(width) for _ in range(blocks))
        self.level_norm = nn.LayerNorm(width)
        self.level_to_value = nn.Linear(width, value_width)
        self.profile_to_value = nn.Linear(value_width, value_width)
        self.judge_value = Gated(value_width, 24, HEADS + 2, gain=0.1)
        self.prior = Gated(width, 32, len(PERIODS), gain=0.1)
        self.read_lead = Gated(features.LEAD, 64, width)
        self.read_lag = Gated(features.LAG, 48, LAG_WIDTH)
        self.query = Gated(width, 64, HEADS * LAG_WIDTH, gain=0.1)
        self.read_terms = nn.Linear(TERMS + HEADS, width)
        self.refine = Gated(width, width, width)
        self.answer_norm = nn.LayerNorm(width)
        self.answer = Gated(width, width, TERMS + 1, gain=0.02)
        self.mix = Gated(width + 2 * features.CONTRASTS, 64, features.CONTRASTS + 4, gain=0.02)
        self.fading = nn.Buffer(torch.tensor(FADING))
        with torch.no_grad():  # Start as a blend of the last profile and the last few.
            self.answer.out.bias[[0, 2]] = torch.tensor([0.5, 0.3])

    def forward(
        self, sound_speed: Tensor, time: Tensor, depth: Tensor, lead: Tensor, day_of_year: Tensor, lat: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Forecast and standard deviation (batch, step, depth) from (batch, time, depth)."""
        column = Column(depth)
        window = Window.of(sound_speed.transpose(1, 2), column)
        timing = Timing.of(window, time, day_of_year, lat)
        waves, ahead, seen = _waves(time), _waves(lead), window.seen
        values, levels = self._read(window, column, timing, waves)

        # The cycles are fitted with the network's view of each value's noise and each cycle's size.
        profiles = self.profile_to_value(weighted_mean(values, seen[..., None], 1))
        judged = self.judge_value(values + profiles + self.level_to_value(levels)[:, :, None])
        memory, weight = (judged[..., 0] + 1).sigmoid(), (4 * (judged[..., 1] / 4).tanh()).exp()
        fit, _ = fit_cycles(window, waves, memory, weight, _precisions(self.prior(levels)))
        residual = seen * (window.anomaly - fit @ waves.mT)

        state = levels[:, :, None] + self.read_lead(timing.leads(lead))[:, None]
        attention = self._attend(state, judged[..., 2:], seen, timing, lead)
        pasts = [residual, *column.means(residual, seen)]
        means = attention.flatten(2, 3) @ torch.stack([*pasts, residual.abs()], -1)
        means = means.unflatten(2, (-1, HEADS)).mT.flatten(-2)
        shapes = features.shape_terms(window, column, pasts, fit, ahead - waves[:, -1:])
        state = state + self.read_terms(squash(torch.cat([means, shapes], -1)))
        state = self.answer_norm(state + self.refine(state))
        answer = self.answer(state)
        terms = torch.cat([means[..., :MEANS], shapes], -1)
        forecast = window.mean + window.scale * (fit @ ahead.mT + (answer[..., :-1] * terms).sum(-1))

        # Last, each level may lean on surer neighbours, as a mixed layer or a poorly sampled level must.
        trust = window.present * (3 * answer[..., -1].tanh()).exp()
        contrasts = features.contrasts(forecast, trust, column)
        shown = [state, squash(contrasts) / 2, squash(squash(contrasts / window.scale[..., None]))]
        mix = self.mix(torch.cat(shown, -1))
        gates, drift, doubts = mix.split([features.CONTRASTS + 1, 1, 2], -1)
        # Drift and the second doubt are in m/s: a quiet week does not show what a season will do.
        forecast = forecast + ((3 * gates - 5).sigmoid() * torch.cat([contrasts, 30 * drift], -1)).sum(-1)
        doubts = (4 * doubts).clamp(-16.0, 16.0).exp()
        variance = window.scale**2 * doubts[..., 0] + 1e-3 * doubts[..., 1]
        return forecast.mT, variance.sqrt().mT

    def _read(self, window: Window, column: Column, timing: Timing, waves: Tensor) -> tuple[Tensor, Tensor]:
        """A state for each value, and one for each level."""
        seen = window.seen
        # A first fit, under fixed noise, shows which cycles this water has.
        prior = _precisions(self.first_prior(timing.sampling()))[:, None]
        fit, certainty = fit_cycles(window, waves, 0.7 * seen, seen, prior)
        moves = features.value_features(window, column, timing, fit @ waves.mT)
        values = self.read_value(torch.cat([moves, timing.clock()[:, None].expand(*seen.shape, -1)], -1))

        pools = torch.stack([(1 + timing.rank) ** -power for power in POOLING], 1)[:, None] * seen[:, :, None]
        pooled = pools @ values / (pools.sum(-1, keepdim=True) + 1e-12)
        own = features.level_features(window, column, timing, fit, certainty)
        levels = self.read_level(torch.cat([pooled.flatten(2), own], -1))
        for block in self.blocks:
            levels = block(levels, column, window.present)
        return values, self.level_norm(levels)

    def _attend(self, state: Tensor, keys: Tensor, seen: Tensor, timing: Timing, lead: Tensor) -> Tensor:
        """Weights (batch, depth, step, head, time) over each level's past values."""
        lags = self.read_lag(timing.lags(lead))
        queries = self.query(state).unflatten(-1, (HEADS, LAG_WIDTH)).transpose(1, 2)
        logits = (queries.flatten(2, 3) @ lags.mT).unflatten(2, (-1, HEADS)).transpose(1, 2)
        bias = keys.mT - self.fading[:, None] * timing.rank[:, None, None] + 1e4 * (seen[:, :, None] - 1)
        return torch.softmax(logits + bias[:, :, None], -1)


class ServedStrata(nn.Module):
    """`Strata` with the signature that serving feeds: one window, no batch axis."""

    def __init__(self, network: Strata) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, sound_speed: Tensor, time: Tensor, depth: Tensor, lead: Tensor, day_of_year: Tensor, lat: Tensor
    ) -> tuple[Tensor, Tensor]:
        inputs = (sound_speed, time, depth, lead, day_of_year, lat)
        forecast, spread = self.network(*(value[None] for value in inputs))
        return forecast[0], spread[0]


def _waves(days: Tensor) -> Tensor:
    """What each level is regressed on: the cycles, then a constant."""
    return torch.cat([cycles(days), torch.ones_like(days[..., None])], -1)


def _precisions(log_precision: Tensor) -> Tensor:
    """Priors for `_waves`, from one for each period."""
    precision = (8 * torch.tanh(log_precision / 8)).exp()
    return torch.cat([precision, precision, torch.full_like(precision[..., :1], 0.01)], -1)
