"""Accuracy of `strata` on the last 30% of every series: `python -m benchmarks.strata DATA`."""

import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from benchmarks.tables import print_table
from oceanahead.forecast.sound.series import forecast_levels
from oceanahead.inference.model import Model
from oceanahead.inference.registry import Registry
from oceanahead.ocean.profiles import Profiles
from oceanahead.physics.layers import layer_thickness
from oceanahead.verify.cases import Case
from oceanahead.verify.error_sums import error_sums
from oceanahead.verify.periods import length, training_period
from oceanahead.verify.rolling import SKIP, backtest
from oceanahead.verify.scores import StepScore
from oceanahead_training.data_folder import read_casts, training_files

STEPS = (1, 2, 3, 6, 12, 24)
WINDOWS = (3, 6, 12, 48)
MONTHLY_SERIES = ("ligurian-monthly", "cariaco", "papa-mooring")
# A score from fewer forecasts than this says too little to be a series' worst.
FEWEST_FORECASTS = 10


def summary(ratios: list[float], coverages: list[float]) -> list[str]:
    figures = [np.exp(np.log(ratios).mean()), max(ratios), np.mean(coverages), min(coverages)]
    return [str(len(ratios)), *(f"{figure:.3f}" for figure in figures)]


def next_profile(series: Mapping[str, Profiles], trained: set[str], model: Model) -> None:
    scores = {name: backtest(profiles, model).scores[1] for name, profiles in series.items()}
    print_table(
        ["Series", "Earlier part trained on", "Forecasts", "RMSE (m/s)", "Persistence", "Ratio", "Coverage"],
        [[name, "yes" if name in trained else "no", *_figures(score)] for name, score in scores.items()],
    )
    print(f"Geometric mean of the ratios: {np.exp(np.mean([np.log(s.ratio) for s in scores.values()])):.3f}\n")


def _figures(score: StepScore) -> list[object]:
    errors = (score.rmse, score.persistence_rmse, score.ratio)
    return [score.forecasts, *(f"{error:.3f}" for error in errors), f"{score.coverage:.2f}"]


def further_steps(series: Mapping[str, Profiles], model: Model) -> None:
    runs = [backtest(profiles, model, steps=max(STEPS), most=80).scores for profiles in series.values()]
    rows = []
    for step in STEPS:
        scores = [run[step] for run in runs if step in run and run[step].forecasts >= FEWEST_FORECASTS]
        rows.append([step, *summary([s.ratio for s in scores], [s.coverage for s in scores])])
    print_table(["Step", "Series", "Ratio", "Worst ratio", "Coverage", "Worst coverage"], rows)


def short_windows(series: Mapping[str, Profiles], model: Model) -> None:
    """The next-profile forecasts again, from the last few profiles alone."""
    totals = {window: [] for window in WINDOWS}
    for profiles in series.values():
        cases: list[Case] = []
        backtest(profiles, model, most=80, watch=lambda _, case, cases=cases: cases.append(case))
        for window in WINDOWS:
            sums = []
            for case in cases:
                past = profiles.rows(slice(max(case.row - window, 0), case.row))
                made = forecast_levels(past, model, at=profiles.time[case.row : case.row + 1])
                sums.append(
                    error_sums(case.truth, made.sound_speed[0], made.sound_speed_std[0], case.last, case.weight).total()
                )
            totals[window].append(sum(sums[1:], sums[0]))
    print_table(
        ["Profiles sent", "Series", "Ratio", "Worst ratio", "Coverage", "Worst coverage"],
        [
            [window, *summary([t.rmse / t.persistence_rmse for t in each], [t.coverage for t in each])]
            for window, each in totals.items()
        ],
    )


def year_ahead(profiles: Profiles, model: Model) -> list[str]:
    """RMSE 12 months ahead: of the model, of the mean of that month in all earlier years, and of persistence."""
    months = profiles.time.astype("datetime64[M]").astype(int)
    speed, errors = profiles.sound_speed, []
    for row in range(length(training_period(profiles, 1 - SKIP)), len(months)):
        known = np.flatnonzero(months <= months[row] - 12)
        if months[known[-1]] < months[row] - 12:
            continue
        made = forecast_levels(profiles.rows(known), model, at=profiles.time[row : row + 1])
        same_month = np.ma.masked_invalid(speed[known[months[known] % 12 == months[row] % 12]]).mean(axis=0)
        errors.append([made.sound_speed[0], same_month.filled(np.nan), speed[known[-1]]] - speed[row])
    squares = np.array(errors) ** 2
    weight = np.isfinite(squares).all(axis=1, keepdims=True) * layer_thickness(profiles.depth)
    pooled = np.sqrt((np.nan_to_num(squares) * weight).sum(axis=(0, 2)) / weight.sum())
    return [str(len(errors)), *(f"{error:.3f}" for error in pooled)]


def main(data: Path) -> None:
    model = Registry().get("ssp", "strata")
    series = {path.stem: read_casts(path) for path in sorted((data / "ssp").glob("*.nc"))}
    next_profile(series, {path.stem for path in training_files(data / "ssp")}, model)
    further_steps(series, model)
    short_windows(series, model)
    print_table(
        ["12 months ahead, RMSE (m/s)", "Forecasts", "strata", "Same-month mean", "Persistence"],
        [[name, *year_ahead(series[name], model)] for name in MONTHLY_SERIES],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
