"""The bundled `h-lstm`: one LSTM for every layer of any site."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import numpy as np
import torch
from torch import Tensor, nn

from oceanahead.forecast.sound.cadence import Cadence
from oceanahead.inference.manifest import Manifest
from oceanahead.ocean.profiles import Profiles
from oceanahead_training.networks.h_lstm import SharedLstm
from oceanahead_training.networks.members import LEAST_SPREAD
from oceanahead_training.papers.fit import Schedule, fit
from oceanahead_training.papers.samples import Samples, first_for_validation, profile_windows
from oceanahead_training.papers.site import Trained

WINDOW, SHORTEST_WINDOW, HIDDEN = 48, 3, 32
SCHEDULE = Schedule(epochs=30, patience=8, learning_rate=0.003, batch=256, loss="rmse")
# Rows drawn from each series, to train on and to validate. Monthly series are few, so they give more.
_ROWS = (3000, 500)
_MONTHLY_FACTOR = 3
_FEWEST_TARGETS = 10
# In usual steps. A target farther than this from the last value is a bad cast, and would rule the loss.
_WILDEST_TARGET = 8


def fit_any_site(series: Sequence[Profiles], seed: int) -> Trained:
    torch.manual_seed(seed)
    manifest = Manifest(
        name="h-lstm",
        task="ssp",
        description="H-LSTM: an LSTM on each depth layer's series, with one set of weights for all sites.",
        window=WINDOW,
        shortest_window=SHORTEST_WINDOW,
        steps=1,
        takes_gaps=False,
        rank=1,
        training_data=["Simulated cycles, drifts and spikes"],
        settings=asdict(SCHEDULE) | {"hidden": HIDDEN, "seed": seed},
    )
    parts = [rows for profiles in series for view in _views(profiles) if (rows := _rows(view, manifest))]
    training, validation = (
        _as_samples(_with_bad_casts(_with_smooth_signals(torch.cat(rows)))) for rows in zip(*parts, strict=True)
    )
    network = SharedLstm(HIDDEN)
    fit(_Varied(network), training, validation, SCHEDULE)
    shapes = ((WINDOW, 5), (SHORTEST_WINDOW, 1))
    return Trained(network, [{"sound_speed": 1500 + torch.randn(shape)} for shape in shapes], manifest)


class _Varied(nn.Module):
    """The network as one member. In training, half its batches have shorter windows."""

    def __init__(self, network: SharedLstm) -> None:
        super().__init__()
        self.network = network

    def forward(self, windows: Tensor) -> Tensor:
        if self.training and torch.rand(()) < 0.5:
            windows = windows[:, -int(SHORTEST_WINDOW * (WINDOW / SHORTEST_WINDOW) ** torch.rand(())) :]
        forecast: Tensor = self.network(windows[0, ..., 0])[0]
        return forecast[..., None]


def _views(profiles: Profiles) -> Iterator[Profiles]:
    """The series at its own cadence and, if that is finer, as monthly means."""
    yield profiles
    months, starts = np.unique(profiles.time.astype("datetime64[M]"), return_index=True)
    if len(months) > WINDOW and not Cadence.of(profiles.time).monthly:
        totals = np.add.reduceat(np.nan_to_num(profiles.sound_speed), starts)
        counts = np.add.reduceat(np.isfinite(profiles.sound_speed).astype(np.float32), starts)
        means = totals / np.where(counts > 0, counts, np.nan)
        yield replace(profiles, time=months.astype("datetime64[s]"), sound_speed=means.astype(np.float32))


def _rows(profiles: Profiles, manifest: Manifest) -> tuple[Tensor, Tensor] | None:
    """Single layers' windows, each with its target last: earlier ones to train on, later to validate."""
    cases = [
        np.vstack([window.sound_speed, target]).T[~np.isnan(target)]
        for window, target in profile_windows(profiles, manifest)
        if len(window.time) == WINDOW
    ]
    if len(cases) < _FEWEST_TARGETS:
        return None
    cut, factor = first_for_validation(len(cases)), _MONTHLY_FACTOR ** Cadence.of(profiles.time).monthly
    early, late = (torch.from_numpy(np.concatenate(part)) for part in (cases[:cut], cases[cut:]))
    return _drawn(early, factor * _ROWS[0]), _drawn(late, factor * _ROWS[1])


def _drawn(rows: Tensor, count: int) -> Tensor:
    """Rows by how much they vary, as lively layers make most of the error, then all brought to one size."""
    rows = rows - rows[:, -2:-1]
    size = _step_size(rows)
    # A window that is mostly interpolation is far smoother than what follows it.
    size = size.clamp(min=size.median())
    chosen = torch.multinomial(size, count, replacement=True)
    sign = 2 * torch.randint(2, (count,)) - 1
    drawn = rows[chosen] * (sign / size[chosen])[:, None]
    return drawn[drawn[:, -1].abs() < _WILDEST_TARGET]


def _with_smooth_signals(rows: Tensor) -> Tensor:
    """The rows, half of them under a simulated cycle and drift.

    The real series are casts, which are noisy. Users also send gridded products, which are smooth.
    """
    count, step = len(rows), torch.arange(WINDOW + 1)

    def between(low: float, high: float) -> Tensor:
        return low * (high / low) ** torch.rand(count, 1)

    period = torch.where(torch.rand(count, 1) < 0.5, 12, between(4, 100))
    angle = 2 * torch.pi * step / period
    harmonics = [torch.randn(count, 1) / k**2 * (k * angle + 7 * torch.rand(count, 1)).cos() for k in (1, 2, 3)]
    shocks, memory = torch.randn(count, WINDOW + 2), 1 - between(0.02, 0.5)
    drift = shocks[:, 1:] + torch.rand(count, 1) * shocks[:, :-1]
    for now in step[1:]:
        drift[:, now] += memory[:, 0] * drift[:, now - 1]
    signal = _unit(torch.stack(harmonics).sum(0)) + between(0.1, 3) * _unit(drift)
    return torch.where(torch.rand(count, 1) < 0.5, rows, _unit(_unit(signal) + between(0.03, 1) * rows))


def _with_bad_casts(rows: Tensor) -> Tensor:
    """The rows, a tenth of them with a spike before the last profile, which the forecast must not follow."""
    count = len(rows)
    size = 40 ** torch.rand(count, 1) * torch.randn(count, 1).sign() * (torch.rand(count, 1) < 0.1)
    return rows.scatter_add(1, torch.randint(WINDOW - 1, (count, 1)), size)


def _unit(rows: Tensor) -> Tensor:
    return rows / _step_size(rows)[:, None]


def _step_size(rows: Tensor) -> Tensor:
    """The RMS change from step to step in each window."""
    return rows[:, :-1].diff().square().mean(1).sqrt() + LEAST_SPREAD


def _as_samples(rows: Tensor) -> Samples:
    values = rows.T.contiguous()[None, :, :, None]
    return Samples(values[:, :-1], values[:, -1], torch.ones_like(values[:, -1]))
