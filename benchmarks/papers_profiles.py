"""The sound speed paper's comparison of four methods."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from oceanahead.inference.model import Model
from oceanahead.inference.registry import Registry
from oceanahead.ocean.profiles import Profiles
from oceanahead.verify.periods import length, training_period
from oceanahead.verify.rolling import backtest, compare
from oceanahead_training.export import export
from oceanahead_training.papers.site import fit_site

METHODS = ("mean", "polynomial", "bp", "h-lstm")
BUNDLED = ("h-lstm", "persistence")
SINGLE_FORECASTS = 12
# For each series: the profiles that the paper learns from, and its H-LSTM's RMSE on its own data.
PUBLISHED = {"ligurian-monthly": (48, 0.2637), "ooi-osb-2021": (13, 0.1530)}
SPLIT_HEADINGS = ("Model", "Forecasts", "MAE", "RMSE", "Ratio (95% interval)")
SINGLE_HEADINGS = ("Model", "RMSE", "Best forecast", "Worst forecast")

Row = Sequence[str]


def split_rows(profiles: Profiles) -> Iterator[Row]:
    """Trained on the first 70%, and scored one step ahead on the rest."""
    seen = training_period(profiles)
    models = _models(seen)
    for name, test in zip(models, compare(profiles, list(models.values()), first=length(seen)), strict=True):
        score = test.scores[1]
        ratio = "{:.3f} ({:.2f} to {:.2f})".format(score.ratio, *score.ratio_interval)
        yield name, str(score.forecasts), f"{score.mae:.3f}", f"{score.rmse:.3f}", ratio


def single_rows(profiles: Profiles, learned_from: int) -> Iterator[Row]:
    """As the paper does: trained afresh on a few profiles, for one forecast of the next."""
    gaps = np.diff(profiles.time)
    regular = [
        origin
        for origin in range(length(training_period(profiles)), length(profiles))
        if gaps[origin - 1] < 1.5 * np.median(gaps)
    ]
    errors: dict[str, list[float]] = {}
    # A stride of 5 takes each calendar month once.
    for origin in regular[::-5][:SINGLE_FORECASTS]:
        series = profiles.rows(slice(origin - learned_from, origin + 1))
        for name, model in _models(series.rows(slice(-1))).items():
            errors.setdefault(name, []).append(backtest(series, model, first=learned_from).scores[1].rmse)
    for name, each in errors.items():
        yield name, *(f"{value:.3f}" for value in (np.sqrt(np.mean(np.square(each))), min(each), max(each)))


def _models(seen: Profiles) -> dict[str, Model]:
    with tempfile.TemporaryDirectory() as scratch:
        models = {kind: export(*fit_site(kind, seen, {}), Path(scratch) / kind) for kind in METHODS}
    return models | {f"Bundled {name}": Registry().get("ssp", name) for name in BUNDLED}
