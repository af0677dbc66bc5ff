"""Fits the network that places the sonic layer: `python -m oceanahead_training.strata.ducts DATA`.

Its cases are forecasts of real casts by each means that serving uses, within the first 70% of the training series.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import save
from torch.nn.utils.rnn import pad_sequence

from oceanahead.forecast.sound import sonic_layer
from oceanahead.forecast.sound.scattered import estimate
from oceanahead.forecast.sound.series import LevelForecast, run_model, series_guides
from oceanahead.forecast.sound.sonic_layer import Guides
from oceanahead.inference.model import Model
from oceanahead.inference.registry import BUNDLED_DIR
from oceanahead.ocean.casts import Cast, unstack
from oceanahead.ocean.places import Points
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.types import Values
from oceanahead.physics.ducts import layer_levels
from oceanahead.verify.periods import training_period
from oceanahead_training.data_folder import read_casts, training_files

CASTS_PER_SERIES = 140
WIDTH, STEPS, BATCH = 12, 1000, 256


class Case(NamedTuple):
    inputs: Values
    """On (candidate, feature)."""
    answer: int


def cases_of(profiles: Profiles, model: Model, rng: np.random.Generator) -> Iterator[Case]:
    """For each cast, a forecast from the one before, and one more: from further back, or from a few casts, or none."""
    casts = unstack(profiles)
    for row in np.unique(np.linspace(3, len(casts) - 1, CASTS_PER_SERIES).astype(int)):
        cast = casts[row].without_gaps()
        if len(cast.depth) < 8 or cast.depth[0] > sonic_layer.DEEPEST_TOP or cast.lat is None:
            continue
        points = Points.of([cast])
        longer = rng.random() < 0.4
        for end in {row, max(row - rng.integers(1, 24), 3) if longer else row}:
            window = profiles.rows(slice(max(end - rng.choice([6, 24, 120, 120]), 0), end))
            forecast = run_model(window, model, at=points.time).covered()
            yield _case(forecast, series_guides(window, points.time), cast)
        if not longer:
            around = [
                casts[:0],
                casts[row - 1 : row],
                casts[row - 3 : row - 1],
                casts[row - 3 : row] + casts[row + 1 :][:3],
            ]
            scattered = estimate(around[rng.integers(len(around))], points)
            yield _case(scattered.mean, scattered.guides, cast)


def _case(forecast: LevelForecast, guides: Guides, truth: Cast) -> Case:
    depth, std = forecast.depth, forecast.sound_speed_std
    assert std is not None
    inputs = sonic_layer.features(depth, forecast.sound_speed, std, forecast.time, truth.lat, guides)[0]
    level = layer_levels(truth.sound_speed)
    layer = truth.depth[level] if level else 0
    return Case(inputs, int(abs(depth[sonic_layer.candidates(depth)] - layer).argmin()))


def fit_layers(cases: Sequence[Case], seed: int = 0, steps: int = STEPS) -> dict[str, Values]:
    """Weights that make the real layers most probable."""
    generator = torch.Generator().manual_seed(seed)
    inputs = pad_sequence([torch.from_numpy(case.inputs) for case in cases], batch_first=True)
    is_padding = torch.arange(inputs.shape[1]) >= torch.tensor([len(case.inputs) for case in cases])[:, None]
    answers, features = torch.tensor([case.answer for case in cases]), inputs.shape[2]
    weights = {
        "hidden": torch.randn(features, WIDTH, generator=generator) / features**0.5,
        "bias": torch.zeros(WIDTH),
        "output": torch.zeros(WIDTH),
        "direct": torch.zeros(features),
    }
    optimizer = torch.optim.AdamW([weight.requires_grad_() for weight in weights.values()], weight_decay=0.7)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(cases), (BATCH,), generator=generator)
        scores = sonic_layer.score(inputs[rows], weights, torch).masked_fill(is_padding[rows], -1e4)
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(scores, answers[rows]).backward()
        optimizer.step()
        schedule.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def build_layers(series: Iterable[Profiles], model: Model, path: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    cases = [case for profiles in series for case in cases_of(profiles, model, rng)]
    path.write_bytes(save(fit_layers(cases, seed)))


def series_with_ducts(data: Path) -> Iterator[Profiles]:
    # The World Ocean Database's series were rebuilt from isotherms, and so have no mixed layer.
    for path in training_files(data / "ssp"):
        if not path.stem.startswith("wod-"):
            yield training_period(read_casts(path))


if __name__ == "__main__":
    strata = Model(BUNDLED_DIR / "strata")
    build_layers(series_with_ducts(Path(sys.argv[1])), strata, BUNDLED_DIR / sonic_layer.WEIGHTS_FILE, seed=0)
