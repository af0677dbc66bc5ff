"""Fitting `gyre`'s blend, to the errors of its trained network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import pad

from oceanahead_training.gyre.samples import SHORTEST_WINDOW, Series
from oceanahead_training.networks.gyre import STEPS, Gyre
from oceanahead_training.networks.gyre_blend import Blend, cues, damped_persistence
from oceanahead_training.networks.gyre_features import WINDOW
from oceanahead_training.simulate.random_fields import chance, flatten_across, log_uniform, rms, swirls, uniform
from oceanahead_training.simulate.scenes import MISSING, cells

_FIRST_START, _SHORTEST_SERIES = 10, 45
# For each variant of a series: the cells that the network runs on, and those that are kept.
_CELLS_RUN, _CELLS_KEPT, _MOST_POINTS = 120_000, 4_000, 100
_SHARE_CUT_SHORT = 0.3
_STEADY_SEAS, _STEADY_SIZE = 200, 14
# Losing to damped persistence counts this many times over, on top of the error itself.
_COST_OF_LOSING = 1.5
_RIDGE = 3e-4


@dataclass(frozen=True)
class Errors:
    """The errors of the network and of damped persistence, as (sample, step, u or v); zero where unscored."""

    network: Tensor
    damped: Tensor
    cues: dict[str, Tensor]

    def ratio(self, blend: Blend | None) -> Tensor:
        """For each step, the RMSE over that of damped persistence, with a blend or without."""
        error = self.network if blend is None else self.network.lerp(self.damped, blend.share(self.cues))
        return (error.square().sum((0, 2)) / self.damped.square().sum((0, 2))).sqrt()


def fit_blend(regions: Sequence[Sequence[Errors]]) -> Blend:
    """Each region counts alike, however many variants and cells it has."""
    blend = Blend()
    optimiser = torch.optim.LBFGS(blend.parameters(), max_iter=25, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        by_region = [torch.stack([errors.ratio(blend).log() for errors in region]) for region in regions]
        costs = [(ratios + _COST_OF_LOSING * ratios.relu()).mean() for ratios in by_region]
        total = torch.stack(costs).mean() + _RIDGE * torch.stack(list(blend.weights.values())).square().mean()
        total.backward()
        return total

    optimiser.step(loss)
    return blend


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
    return _errors(network, spans, series)


def errors_on_steady_seas(network: Gyre) -> list[Errors]:
    """Simulated: a fixed flow and changes that are soon forgotten, which the network's own simulator never draws."""
    count, days = _STEADY_SEAS, WINDOW + STEPS
    one = torch.ones(count, 1, 1, 1)
    place = cells(_STEADY_SIZE, _STEADY_SIZE) * one
    changes = swirls(
        place, days, log_uniform(count, 2, 30), log_uniform(count, 0.5, 5), uniform(count, 1, 1.6), 0j * one
    )
    steady = swirls(place, days, log_uniform(count, 3, 30), one, one, 0j * one)[:, :1]
    current = flatten_across(changes / rms(changes), steady.sgn(), uniform(count, 0, 1))
    current = current + steady / rms(steady) * log_uniform(count, 0.3, 4)
    nowhere = torch.full((2, _STEADY_SIZE, _STEADY_SIZE), torch.nan)
    return [_errors(network, current, Series(current, nowhere[0], nowhere, gridded)) for gridded in (True, False)]


def _as_points(series: Series) -> Series:
    often = (series.current[:, 0].isfinite().float().mean(0) > 0.5).flatten().nonzero()[:, 0]
    chosen = often[torch.randperm(len(often))[:_MOST_POINTS]]
    current, lat, size = (v.flatten(-2)[..., None, chosen] for v in (series.current, series.lat, series.cell_km))
    return Series(current, lat, size * torch.nan, gridded=False)


@torch.no_grad()
def _errors(network: Gyre, spans: Tensor, place: Series) -> Errors:
    """`spans` are (window, day, y, x): each a window and then its days ahead."""
    count = len(spans)
    days = torch.where(chance(count, _SHARE_CUT_SHORT), log_uniform(count, SHORTEST_WINDOW, WINDOW), WINDOW)
    is_sent = torch.arange(WINDOW, -STEPS, -1)[:, None, None] <= days
    spans = spans.where(spans.isfinite() & is_sent, MISSING)
    kept_share = _CELLS_KEPT / spans[:, WINDOW - 1].isfinite().sum()
    parts = []
    for some in spans.split(max(10_000 // spans[0, 0].numel(), 1)):
        window, truth = some[:, :WINDOW], torch.view_as_real(some[:, WINDOW:]).movedim(-1, 2)
        lat, cell_km = (values.expand(len(some), -1, -1, -1) for values in (place.lat[None], place.cell_km))
        reading = network.reader(window.real, window.imag, lat, cell_km, torch.tensor(float(place.gridded)))
        mean, std = network.forecast(reading)
        misses = [(forecast - truth).nan_to_num() for forecast in (mean, damped_persistence(reading, STEPS))]
        kept = window[:, -1].isfinite() & (torch.rand(window[:, -1].shape) < kept_share)
        named = cues(reading, std)
        by_cell = misses + [cue.expand_as(mean[:, :, :1]) for cue in named.values()]
        parts.append([values.permute(0, 3, 4, 1, 2)[kept] for values in by_cell])
    network_errors, damped_errors, *cue_values = (torch.cat(values) for values in zip(*parts, strict=True))
    return Errors(network_errors, damped_errors, dict(zip(named, cue_values, strict=True)))
