"""The currents paper's Table 2 and ω sweep, and two experiments that explain the gap to its figures."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import torch

from oceanahead.forecast.currents.daily import forecast_currents
from oceanahead.forecast.currents.layout import Layout
from oceanahead.ocean.field import Field
from oceanahead.verify.cases import Case
from oceanahead.verify.periods import length, training_period
from oceanahead.verify.scores import Tally
from oceanahead_training.export import export
from oceanahead_training.networks.p_att import PureAttention
from oceanahead_training.networks.signature import SiteCells
from oceanahead_training.papers.catalogue import DESIGNS
from oceanahead_training.papers.fit import fit
from oceanahead_training.papers.samples import current_samples
from oceanahead_training.papers.site import Trained, current_example, fit_site, site_manifest

POINTS = 2010
_MOST_THREADS = 4
OMEGAS = (0.0, 0.3, 0.6, 0.7, 0.8, 0.9)
BASELINES = ("cnn-gru", "convlstm-f", "a-convlstm")
SETTINGS = DESIGNS["p-att"].defaults
HEADINGS = ("Model", "MAE u", "RMSE u", "r u", "MAE v", "RMSE v", "r v", "Ratio (95% interval)", "Epochs")
# Table 2 of the paper, on its own data.
PUBLISHED = {
    "cnn-gru": (0.0434, 0.0563, 0.6215, 0.0468, 0.0607, 0.5881),
    "convlstm-f": (0.0387, 0.0508, 0.6499, 0.0426, 0.0557, 0.6155),
    "a-convlstm": (0.0172, 0.0232, 0.9091, 0.0145, 0.0193, 0.9240),
    "p-att": (0.0028, 0.0061, 0.9899, 0.0026, 0.0059, 0.9908),
    "w-p-att, ω = 0.7": (0.0017, 0.0051, 0.9901, 0.0014, 0.0049, 0.9916),
}

Row = Sequence[str]


def sea_points(days: Field) -> Field:
    """The first 2,010 cells, row by row, that have data on every day of the training period."""
    assert days.grid.lat is not None
    assert days.grid.lon is not None
    y, x = (index[:POINTS] for index in np.isfinite(training_period(days).u).all(axis=0).nonzero())
    return Field.of(u=days.u[:, y, x], v=days.v[:, y, x], time=days.time, lat=days.grid.lat[y], lon=days.grid.lon[x])


def reference_rows(days: Field) -> Iterator[Row]:
    """Persistence, and the best that any weighted average of the window could do, knowing the answer."""
    vectors = np.stack([days.u, days.v], 1)
    windows = np.stack([vectors[day - SETTINGS.window : day] for day in _test_days(days)])
    yield _row("persistence", days, windows[:, -1])
    truth = vectors[_test_days(days)]
    bound = truth.clip(windows.min(axis=1), windows.max(axis=1))
    yield _row(f"Bound for any weighted average (off on {np.mean(bound != truth):.0%} of values)", days, bound)


def baseline_row(kind: str, days: Field, epochs: int) -> Row:
    trained = fit_site(kind, training_period(days), {"epochs": epochs})
    return _row(kind, days, _forecasts(trained, days), trained.manifest.settings["epochs_run"])


def attention_rows(days: Field, target_in_window: bool) -> Iterator[Row]:
    """One trained P-ATT at each ω."""
    seen = training_period(days)
    trained = _fit_with_target_in_window(seen) if target_in_window else fit_site("p-att", seen, {})
    for omega in OMEGAS:
        trained.module.network.omega = omega
        name = (f"w-p-att, ω = {omega}" if omega else "p-att") + ", target in the window" * target_in_window
        forecasts = _forecasts(trained, days, days_too_many=int(target_in_window))
        yield _row(name, days, forecasts, trained.manifest.settings["epochs_run"])


def _fit_with_target_in_window(days: Field) -> Trained:
    """Not a forecast: the window's last day is the day to be "predicted"."""
    torch.manual_seed(SETTINGS.seed)
    manifest = site_manifest("p-att", SETTINGS)
    samples, groups = current_samples(days, manifest)
    network = PureAttention(samples.members, SETTINGS.window)
    epochs = fit(network, *replace(samples, targets=samples.windows[:, -1]).split(), SETTINGS)
    layout = Layout(days.grid)
    return Trained(
        SiteCells(network, groups, days.u[0].size),
        [current_example(SETTINGS.window, *layout.shape)],
        msgspec.structs.replace(manifest, place=layout.place, settings={"epochs_run": epochs}),
    )


def _test_days(days: Field) -> range:
    return range(length(training_period(days)), length(days))


def _forecasts(trained: Trained, days: Field, days_too_many: int = 0) -> np.ndarray:
    """The exported model's forecast for each test day, on (day, component, point)."""
    with tempfile.TemporaryDirectory() as scratch:
        model = export(*trained, Path(scratch) / "model")
    windows = [days.frames(slice(day + days_too_many)) for day in _test_days(days)]
    forecast_currents(windows[0], model)  # Loads the graph, once.
    # A 256-filter model of 2,010 points takes seconds for each forecast.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        made = pool.map(lambda window: forecast_currents(window, model), windows)
    return np.array([[forecast.u[0], forecast.v[0]] for forecast in made])


def _row(name: str, days: Field, forecasts: np.ndarray, epochs: int | str = "") -> Row:
    vectors = np.stack([days.u, days.v], 1)
    scores = []
    for part in (0, 1, slice(None)):
        first, *rest = (
            Case(1, day, vectors[day, part], forecast[part], None, vectors[day - 1, part])
            for day, forecast in zip(_test_days(days), forecasts, strict=True)
        )
        tally = Tally(first)
        for case in rest:
            tally.add(case)
        scores.append(tally.score())
    u, v, both = scores
    figures = [f"{value:.4f}" for each in (u.per_point, v.per_point) for value in (each.mae, each.rmse, each.r)]
    return name, *figures, "{:.3f} ({:.2f} to {:.2f})".format(both.ratio, *both.ratio_interval), str(epochs)
