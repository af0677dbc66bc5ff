"""Accuracy of `gyre`: `python -m benchmarks.gyre DATA [TABLE...]`.

The tables are accuracy, moorings, wind and poorer-input, on the last 30% of each series, and left-out,
on the first 70%.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.tables import print_table
from oceanahead.inference.model import Model
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY
from oceanahead.read.inputs import read_wind
from oceanahead.verify.cases import cases_from
from oceanahead.verify.error_sums import error_sums
from oceanahead.verify.rolling import SKIP, backtest, compare, origins
from oceanahead_training.data_folder import read_days, training_files

STEPS = range(1, 11)
WIND_ERROR = 2
Change = Callable[[Field], Field]


def geometric_mean(values: list[float]) -> float:
    return float(np.exp(np.log(values).mean()))


def accuracy(data: Path, model: Model) -> None:
    trained = {path.stem for path in training_files(data / "currents")}
    damped = Registry().get("current", "damped-persistence")
    runs = {name: compare(days, [model, damped], steps=len(STEPS)) for name, days in daily_series(data).items()}
    rows = []
    for name, (run, _) in runs.items():
        first = run.scores[1]
        errors = [f"{first.rmse:.4f}", f"{first.persistence_rmse:.4f}", f"{first.ratio:.3f}"]
        interval = "{:.2f} to {:.2f}".format(*first.ratio_interval)
        seen = "yes" if name in trained else "no"
        rows.append([name, seen, first.forecasts, *errors, interval, f"{first.coverage:.2f}"])
    headings = ["Forecasts", "RMSE (m/s)", "Persistence", "Ratio", "95% interval", "Coverage"]
    print_table(["Day 1", "Earlier part trained on", *headings], rows)
    rows = []
    for step in STEPS:
        ratios = [ours.scores[step].rmse / theirs.scores[step].rmse for ours, theirs in runs.values()]
        scores = [ours.scores[step] for ours, _ in runs.values()]
        over_persistence, coverages = [score.ratio for score in scores], [score.coverage for score in scores]
        figures = [
            *ratios,
            geometric_mean(ratios),
            geometric_mean(over_persistence),
            np.mean(coverages),
            min(coverages),
        ]
        rows.append([step, *(f"{figure:.3f}" for figure in figures)])
    summaries = ["Geometric mean", "The same over persistence", "Mean coverage", "Worst coverage"]
    print_table(["Over damped persistence at day", *runs, *summaries], rows)


def moorings(data: Path, model: Model) -> None:
    """Daily means of the hourly series, on which damped persistence is hardest to beat."""
    damped, rows = Registry().get("current", "damped-persistence"), []
    for path in sorted((data / "hourly").glob("*.nc")):
        if not (data / "currents" / path.name).exists():
            ours, theirs = compare(read_days(path), [model, damped], steps=len(STEPS))
            ratios = [ours.scores[step].rmse / theirs.scores[step].rmse for step in STEPS]
            figures = (ratios[0], ratios[4], ratios[9], max(ratios))
            rows.append([path.stem, ours.scores[1].forecasts, *(f"{figure:.3f}" for figure in figures)])
    print_table(["Over damped persistence", "Forecasts", "Day 1", "Day 5", "Day 10", "Worst day"], rows)


def daily_series(data: Path) -> dict[str, Field]:
    return {path.stem: read_days(path) for path in sorted((data / "currents").glob("*.nc"))}


def with_error(wind: Field) -> Field:
    """The same error everywhere, drawn afresh for each day."""
    day = (wind.time - wind.time[0]) // DAY
    errors = np.random.default_rng(0).normal(0, WIND_ERROR, (2, day[-1] + 1)).astype(np.float32)[:, day]
    return wind.with_variables(
        **{name: (wind[name].T + error).T for name, error in zip(("u10", "v10"), errors, strict=True)}
    )


def wind(data: Path, model: Model) -> None:
    rows = []
    for path in (data / "currents" / "malta-radar.nc", data / "hourly" / "doordewind.nc"):
        days, real = read_days(path), read_wind(data / "wind" / path.name)
        first = origins(len(days.u), SKIP, None, 1)[0]
        days = days.frames(np.flatnonzero(days.time < real.time[-1] - DAY))
        winds = {
            "None": None,
            "As analysed or measured": real,
            f"With an error of {WIND_ERROR} m/s in each component": with_error(real),
            "From 60 days before": replace(real, time=real.time + 60 * DAY),
        }
        for label, given in winds.items():
            scores = backtest(days, model, steps=3, first=first, wind=given).scores
            ratios = (f"{score.ratio:.3f}" for score in scores.values())
            rows.append([path.stem, label, scores[1].forecasts, *ratios, f"{scores[1].coverage:.2f}"])
    print_table(["Series", "Wind", "Forecasts", "Day 1", "Day 2", "Day 3", "Coverage at day 1"], rows)


def left_out(data: Path, model: Model) -> None:
    """Each region under a blend that was fitted without it. The network itself trained on four of them."""
    from oceanahead_training.gyre.blend_fit import fit_blend
    from oceanahead_training.gyre.graph import load_network
    from oceanahead_training.gyre.recipe import blend_series, errors_by_region

    fitted_to = blend_series(data)
    names = {path.stem for path in fitted_to}
    never = [path for kind in ("hourly", "currents") for path in (data / kind).glob("*.nc") if path.stem not in names]
    unseen = {path: read_days(path) for path in {path.stem: path for path in never}.values()}
    regions = errors_by_region(load_network(model), fitted_to | unseen, seed=0)
    rows = []
    for name in sorted(regions.keys() - {"simulated"}):
        blend = fit_blend([regions[other] for other in sorted((names | {"simulated"}) - {name})])
        before, after = (regions[name][0].ratio(one).detach().numpy() for one in (None, blend))
        rows.append(
            [name, *(f"{before[day - 1]:.3f} → {after[day - 1]:.3f}" for day in (1, 5, 10)), f"{after.max():.3f}"]
        )
    print_table(["Left out", "Day 1", "Day 5", "Day 10", "Worst day, blended"], rows)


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


def poorer_input(data: Path, model: Model) -> None:
    """Day 1 again. Each change gets a window that ends with the target day, which the forecast does not see."""
    changes: dict[str, Change] = {
        "30 days": lambda days: days,
        "10 days": last_days(10),
        "3 days": last_days(3),
        "30% of values missing before the last day": with_gaps,
        "No coordinates": lambda days: replace(days, grid=replace(days.grid, lat=None, lon=None)),
        "Cells sent as points": as_points,
    }
    series, rows = daily_series(data), []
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


TABLES = {"accuracy": accuracy, "moorings": moorings, "wind": wind, "poorer-input": poorer_input, "left-out": left_out}

if __name__ == "__main__":
    for table in sys.argv[2:] or TABLES:
        TABLES[table](Path(sys.argv[1]), Registry().get("current", "gyre"))
