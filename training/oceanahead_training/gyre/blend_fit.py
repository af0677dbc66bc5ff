"""Fitting `gyre`'s blend, to the errors of its trained network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from oceanahead_training.gyre.samples import SHORTEST_WINDOW, Series
from oceanahead_training.networks.gyre import STEPS, Gyre
from oceanahead_training.networks.gyre_blend import Blend, Cues, cues_of, damped_persistence
from oceanahead_training.networks.gyre_features import WINDOW
from oceanahead_training.simulate.random_fields import chance, flatten_across, log_uniform, rms, swirls, uniform
from oceanahead_training.simulate.scenes import MISSING, cells

_FIRST_START, _SHORTEST_SERIES = 10, 45
# For each variant of a series: the cells that the network runs on, and those that are kept.
_CELLS_RUN, _CELLS_KEPT, _MOST_POINTS = 120_000, 4_000, 100
_SHARE_CUT_SHORT = 0.1
_STEADY_SEAS, _STEADY_SIZE = 400, 14
# A user judges by a few weeks of a grid or a few months of a mooring, so losing in such a spell is what costs.
_GRID_SPELL_DAYS, _POINT_SPELL_DAYS, _STEADY_SPELLS = 25, 120, 8
# Losing to damped persistence counts this many times over, on top of the error itself.
_COST_OF_LOSING = 8
_RIDGE = 1e-4


@dataclass(frozen=True)
class Errors:
    """The errors of the network and of damped persistence, as (sample, step, u or v, 1, 1); zero where unscored."""

    network: Tensor
    damped: Tensor
    cues: Cues
    spells: Tensor
    """(spell, sample): 1 where a sample is from that run of windows."""

    def squared(self, blend: Blend | None) -> Tensor:
        """(ours or damped persistence's, spell, step), with a blend or without."""
        ours = self.network if blend is None else self.network.lerp(self.damped, blend.share(self.cues))
        return self.spells @ torch.stack([ours, self.damped]).square().flatten(3).sum(3) + 1e-12

    def ratio(self, blend: Blend | None) -> Tensor:
        """For each step, the RMSE over that of damped persistence."""
        return _log_ratio(self.squared(blend).sum(1)).exp()


def fit_blend(regions: Sequence[Sequence[Errors]]) -> Blend:
    """Each region counts alike, however many variants and cells it has."""
    blend = Blend()
    optimiser = torch.optim.LBFGS(blend.parameters(), max_iter=40, line_search_fn="strong_wolfe")

    def cost(errors: Errors) -> Tensor:
        squared = errors.squared(blend)
        return _log_ratio(squared.sum(1)).mean() + _COST_OF_LOSING * _log_ratio(squared).relu().mean()

    def loss() -> Tensor:
        optimiser.zero_grad()
        by_region = [torch.stack([cost(errors) for errors in region]).mean() for region in regions]
        total = torch.stack(by_region).mean() + _RIDGE * torch.cat([blend.alone, blend.linked]).square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return blend


def _log_ratio(squared: Tensor) -> Tensor:
    return (squared[0] / squared[1]).log() / 2


def variants(series: Series, is_seen: bool) -> Iterator[Series]:
    """The series forward and backward, at its own pace and at twice that, as a grid and as points.

    The first is the fairest test: forward, or backward for a series that the network trained on.
    """
    # Reversing time and mirroring east and west leaves the Coriolis force, and the way that waves travel, as they were.
    backward = replace(series, current=series.current.flip(0, 3).conj().resolve_conj())
    for one in (backward, series) if is_seen else (series, backward):
        pairs = one.current[: len(one.current) // 2 * 2].unflatten(0, (-1, 2)).mean(1)
        for paced in [one, replace(one, current=pairs)] if len(pairs) >= _SHORTEST_SERIES else [one]:
            yield paced
            if paced.gridded:
                yield _as_points(paced)


def errors_on(network: Gyre, series: Series) -> Errors:
    days = len(series.current)
    count = min(days - _FIRST_START, max(_CELLS_RUN // series.current[0].numel(), 16))
    starts = torch.linspace(_FIRST_START, days - 1, count).round().long()
    padded = pad(series.current, (0, 0, 0, 0, 0, 0, WINDOW, STEPS), value=torch.nan)
    spans = torch.cat([padded[start : start + WINDOW + STEPS].transpose(0, 1) for start in starts])
    spells = round(days / (_GRID_SPELL_DAYS if series.gridded else _POINT_SPELL_DAYS))
    return _errors(network, spans, series, max(spells, 1))


def errors_on_steady_seas(network: Gyre) -> list[Errors]:
    """Simulated: a fixed flow and changes that are soon forgotten, which the network's own simulator never draws."""
    count, days = _STEADY_SEAS, WINDOW + STEPS
    one = torch.ones(count, 1, 1, 1)
    place = cells(_STEADY_SIZE, _STEADY_SIZE) * one
    memory = log_uniform(count, 0.5, 8).sort(0).values  # So that a spell holds seas of one kind.
    changes = swirls(place, days, log_uniform(count, 2, 30), memory, uniform(count, 1, 1.6), 0j * one)
    steady = swirls(place, days, log_uniform(count, 3, 30), one, one, 0j * one)[:, :1]
    current = flatten_across(changes / rms(changes), steady.sgn(), uniform(count, 0, 1))
    current = current + steady / rms(steady) * log_uniform(count, 0.15, 6)
    nowhere = torch.full((2, _STEADY_SIZE, _STEADY_SIZE), torch.nan)
    places = (Series(current, nowhere[0], nowhere, gridded) for gridded in (True, False))
    return [_errors(network, current, place, _STEADY_SPELLS) for place in places]


def _as_points(series: Series) -> Series:
    often = (series.current[:, 0].isfinite().float().mean(0) > 0.5).flatten().nonzero()[:, 0]
    chosen = often[torch.randperm(len(often))[:_MOST_POINTS]]
    current, lat, size = (v.flatten(-2)[..., None, chosen] for v in (series.current, series.lat, series.cell_km))
    return Series(current, lat, size * torch.nan, gridded=False)


@torch.no_grad()
def _errors(network: Gyre, spans: Tensor, place: Series, spells: int) -> Errors:
    """`spans` are (window, day, y, x): each a window and then its days ahead."""
    count = len(spans)
    days = torch.where(chance(count, _SHARE_CUT_SHORT), log_uniform(count, SHORTEST_WINDOW, WINDOW), WINDOW)
    is_sent = torch.arange(WINDOW, -STEPS, -1)[:, None, None] <= days
    spans = spans.where(spans.isfinite() & is_sent, MISSING)
    kept_share = _CELLS_KEPT / spans[:, WINDOW - 1].isfinite().sum()
    spell = one_hot(torch.arange(count) * spells // count).float()
    parts = []
    for rows in torch.arange(count).split(max(10_000 // spans[0, 0].numel(), 1)):
        window, truth = spans[rows, :WINDOW], torch.view_as_real(spans[rows, WINDOW:]).movedim(-1, 2)
        lat, cell_km = (values.expand(len(rows), -1, -1, -1) for values in (place.lat[None], place.cell_km))
        reading = network.reader(window.real, window.imag, lat, cell_km, torch.tensor(float(place.gridded)))
        mean, std = network.forecast(reading)
        damped = damped_persistence(reading, STEPS)
        by_cell = (mean - truth).nan_to_num(), (damped - truth).nan_to_num(), *cues_of(reading, damped - mean, std)
        kept = window[:, -1].isfinite() & (torch.rand(window[:, -1].shape) < kept_share)
        parts.append(
            [
                spell[rows[kept.nonzero()[:, 0]]],
                *(values.permute(0, 3, 4, 1, 2)[kept][..., None, None] for values in by_cell),
            ]
        )
    in_spell, network_errors, damped_errors, *cues = (torch.cat(values) for values in zip(*parts, strict=True))
    return Errors(network_errors, damped_errors, Cues(*cues), in_spell.T)
