"""Accuracy of `gyre` on the last 30% of every series: `python -m benchmarks.gyre DATA`."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.tables import print_table
from oceanahead.inference.model import Model
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.verify.cases import cases_from
from oceanahead.verify.error_sums import error_sums
from oceanahead.verify.rolling import SKIP, backtest, origins
from oceanahead_training.data_folder import read_days, training_files

STEPS = range(1, 11)
Change = Callable[[Field], Field]


def geometric_mean(values: list[float]) -> float:
    return float(np.exp(np.log(values).mean()))


def accuracy(series: Mapping[str, Field], trained: set[str], model: Model) -> None:
    runs = {name: backtest(days, model, steps=len(STEPS)).scores for name, days in series.items()}
    rows = []
    for name, run in runs.items():
        first = run[1]
        errors = [f"{first.rmse:.4f}", f"{first.persistence_rmse:.4f}", f"{first.ratio:.3f}"]
        interval = "{:.2f} to {:.2f}".format(*first.ratio_interval)
        seen = "yes" if name in trained else "no"
        rows.append([name, seen, first.forecasts, *errors, interval, f"{first.coverage:.2f}"])
    headings = ["Forecasts", "RMSE (m/s)", "Persistence", "Ratio", "95% interval", "Coverage"]
    print_table(["Day 1", "Earlier part trained on", *headings], rows)
    rows = []
    for step in STEPS:
        ratios, coverages = ([getattr(run[step], what) for run in runs.values()] for what in ("ratio", "coverage"))
        figures = [*ratios, geometric_mean(ratios), np.mean(coverages), min(coverages)]
        rows.append([step, *(f"{figure:.3f}" for figure in figures)])
    print_table(["Ratio at day", *runs, "Geometric mean", "Mean coverage", "Worst coverage"], rows)


def last_days(count: int) -> Change:
    return lambda days: days.frames(slice(-count - 1, None))


def with_gaps(days: Field) -> Field:
    gaps = np.random.default_rng(0).random(days.u.shape) < 0.3
    gaps[-2:] = False
    return days.mapped(lambda values: np.where(gaps, np.nan, values))


def as_points(days: Field) -> Field:
    if not days.grid.is_rectilinear:
        return days
    u, v = (values.reshape(*values.shape[:-2], -1) for values in (days.u, days.v))
    lat, lon = (axis.ravel() for axis in np.meshgrid(days.grid.lat, days.grid.lon, indexing="ij"))
    return Field.of(u=u, v=v, time=days.time, depth=days.grid.depth, lat=lat, lon=lon)


def poorer_input(series: Mapping[str, Field], model: Model) -> None:
    """Day 1 again. Each change gets a window that ends with the target day, which the forecast does not see."""
    changes: dict[str, Change] = {
        "30 days": lambda days: days,
        "10 days": last_days(10),
        "3 days": last_days(3),
        "30% of values missing before the last day": with_gaps,
        "No coordinates": lambda days: replace(days, grid=replace(days.grid, lat=None, lon=None)),
        "Cells sent as points": as_points,
    }
    rows = []
    for label, change in changes.items():
        totals = [first_day(days, change, model) for days in series.values()]
        ratios, coverages = [total.ratio for total in totals], [total.coverage for total in totals]
        figures = (geometric_mean(ratios), max(ratios), np.mean(coverages), min(coverages))
        rows.append([label, *(f"{figure:.3f}" for figure in figures)])
    print_table(["Input", "Ratio at day 1", "Worst ratio", "Mean coverage", "Worst coverage"], rows)


def first_day(days: Field, change: Change, model: Model):
    sums = []
    for origin in origins(len(days.u), SKIP, None, 400):
        window = change(days.frames(slice(max(origin - 30, 0), origin + 1)))
        for case in cases_from(window, len(window.u) - 1, model, 1):
            sums.append(error_sums(case.truth, case.forecast, case.std, case.last, case.weight).total())
    return sum(sums[1:], sums[0])


def main(data: Path) -> None:
    model = Registry().get("current", "gyre")
    series = {path.stem: read_days(path) for path in sorted((data / "currents").glob("*.nc"))}
    accuracy(series, {path.stem for path in training_files(data / "currents")}, model)
    poorer_input(series, model)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
