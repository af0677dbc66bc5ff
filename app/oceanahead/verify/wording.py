"""An evaluation in words and rows, the same in the terminal and in the report."""

from collections.abc import Iterator
from math import isnan
from typing import Literal, NamedTuple

from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import describe
from oceanahead.verify.evaluation import Evaluation
from oceanahead.verify.rolling import Backtest
from oceanahead.verify.scores import CONFIDENCE, StepScore

HEADINGS = ("Model", "Step", "N", "MAE", "RMSE", "r", f"Ratio ({CONFIDENCE:.0%})", "Cover")
POINT_HEADINGS = ("Model", "Step", "MAE by point", "RMSE by point", "Pooled r")
_PLURALS = {"depth": "depths", "lat": "latitudes", "lon": "longitudes", "point": "points"}


class Verdict(NamedTuple):
    outcome: Literal["better", "unsure", "worse"]
    text: str


def subject(evaluation: Evaluation) -> str:
    series, time, rows = evaluation.series, evaluation.scored_times, evaluation.backtests[0].rows
    if isinstance(series, Profiles):
        what = f"Sound speed at {len(series.depth):,} depths from {series.depth[0]:.0f} to {series.depth[-1]:,.0f} m"
    else:
        sizes = (f"{size:,} {_PLURALS[dim]}" for dim, size in zip(series.dims[1:], series.u.shape[1:], strict=True))
        where = " × ".join(sizes) if series.u[0].size > 1 else "one point"
        what = f"{'Hourly' if evaluation.is_hourly else 'Daily'} currents at {where}"
    if time is None:
        return f"{what}, scored on days {rows[0] + 1} to {rows[-1] + 1}."
    return f"{what}, scored from {describe(time[0])} to {describe(time[-1])}."


def rows(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    for name, score in _by_step(evaluation):
        ratio = _ratio(score.ratio, score.ratio_interval)
        covered = "-" if isnan(score.coverage) else f"{score.coverage:.0%}"
        errors = _number(score.mae, 4), _number(score.rmse, 4), _number(score.per_point.r, 3)
        yield name, str(score.step), str(score.forecasts), *errors, ratio, covered


def point_rows(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    for name, score in _by_step(evaluation):
        point = score.per_point
        yield name, str(score.step), _number(point.mae, 4), _number(point.rmse, 4), _number(score.r, 3)


def verdicts(evaluation: Evaluation) -> Iterator[Verdict]:
    count = evaluation.baseline_count
    models, baselines = evaluation.backtests[:-count], evaluation.backtests[-count:]
    for test in models:
        yield _against_persistence(evaluation.label(test.model), test)
        for baseline in baselines[:-1]:
            yield _against_baseline(evaluation.label(test.model), test, baseline)
        if layers := evaluation.sonic_layers.get(name := evaluation.label(test.model)):
            yield Verdict("unsure", layers.describe(name))
    if evaluation.survey:
        yield Verdict("unsure", evaluation.survey.describe())


def _against_persistence(name: str, test: Backtest) -> Verdict:
    first = next(iter(test.scores.values()))
    low, high = first.ratio_interval
    if isnan(first.ratio):
        return Verdict("unsure", f"The data never change, so {name} cannot be compared with persistence.")
    size = f"its RMSE at step {first.step} is {abs(1 - first.ratio):.1%} {'lower' if first.ratio < 1 else 'higher'}"
    lost = [str(score.step) for score in test.scores.values() if score.ratio_interval[0] > 1]
    later = f" It loses at step(s) {', '.join(lost)}." if lost else ""
    if high < 1:
        return Verdict("better", f"{name} beats persistence: {size}.{later}")
    if low > 1:
        return Verdict("worse", f"{name} loses to persistence: {size}.")
    why = f"{first.forecasts} forecast(s) are too few to judge" if isnan(low) else "chance could explain that"
    return Verdict("unsure", f"{name} is not shown to differ from persistence: {size}, but {why}.{later}")


def _against_baseline(name: str, test: Backtest, baseline: Backtest) -> Verdict:
    """At the first step and the last. The outcome is that of the first."""
    ends = dict.fromkeys((min(test.scores), max(test.scores)))
    ratios = {step: test.tallies[step].ratio_to(baseline.tallies[step]) for step in ends}
    figures = ", and ".join(f"{_ratio(*ratio)} at step {step}" for step, ratio in ratios.items())
    _, (low, high) = ratios[min(ends)]
    text = f"The RMSE of {name} over that of {baseline.model.id.name} is {figures}."
    return Verdict("better" if high < 1 else "worse" if low > 1 else "unsure", text)


def _ratio(ratio: float, interval: tuple[float, float]) -> str:
    low, high = interval
    return _number(ratio, 3) + (f" ({low:.3f}-{high:.3f})" if low < high else "")


def _by_step(evaluation: Evaluation) -> list[tuple[str, StepScore]]:
    scores = [(evaluation.label(test.model), score) for test in evaluation.backtests for score in test.scores.values()]
    return sorted(scores, key=lambda named: named[1].step)


def _number(value: float, decimals: int) -> str:
    return "-" if isnan(value) else f"{value:.{decimals}f}"
