"""An evaluation in words and rows, the same in the terminal and in the report."""

from collections.abc import Iterator
from math import isnan
from typing import Literal, NamedTuple

from oceanahead.inference.model import Model
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import describe
from oceanahead.verify.evaluation import Evaluation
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
        what = f"Daily currents at {' × '.join(sizes) if series.u[0].size > 1 else 'one point'}"
    if time is None:
        return f"{what}, scored on days {rows[0] + 1} to {rows[-1] + 1}."
    return f"{what}, scored from {describe(time[0])} to {describe(time[-1])}."


def label(evaluation: Evaluation, model: Model) -> str:
    """A model's name, with its version where two share the name."""
    namesakes = sum(test.model.id.name == model.id.name for test in evaluation.backtests)
    name = "".join(letter if letter.isprintable() else " " for letter in model.id.name)
    return name if namesakes == 1 else f"{name} {model.id.version}"


def rows(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    for name, score in _by_step(evaluation):
        low, high = score.ratio_interval
        ratio = _number(score.ratio, 3) + f" ({low:.3f}-{high:.3f})" * (low < high)
        covered = "-" if isnan(score.coverage) else f"{score.coverage:.0%}"
        errors = _number(score.mae, 4), _number(score.rmse, 4), _number(score.per_point.r, 3)
        yield name, str(score.step), str(score.forecasts), *errors, ratio, covered


def point_rows(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    for name, score in _by_step(evaluation):
        point = score.per_point
        yield name, str(score.step), _number(point.mae, 4), _number(point.rmse, 4), _number(score.r, 3)


def verdicts(evaluation: Evaluation) -> Iterator[Verdict]:
    for test in evaluation.backtests[:-1]:
        name, first = label(evaluation, test.model), next(iter(test.scores.values()))
        low, high = first.ratio_interval
        if isnan(first.ratio):
            yield Verdict("unsure", f"The data never change, so {name} cannot be compared with persistence.")
            continue
        size = f"its RMSE at step {first.step} is {abs(1 - first.ratio):.1%} {'lower' if first.ratio < 1 else 'higher'}"
        lost = [str(score.step) for score in test.scores.values() if score.ratio_interval[0] > 1]
        later = f" It loses at step(s) {', '.join(lost)}." * bool(lost)
        if high < 1:
            yield Verdict("better", f"{name} beats persistence: {size}.{later}")
        elif low > 1:
            yield Verdict("worse", f"{name} loses to persistence: {size}.")
        else:
            why = f"{first.forecasts} forecast(s) are too few to judge" if isnan(low) else "chance could explain that"
            yield Verdict("unsure", f"{name} is not shown to differ from persistence: {size}, but {why}.{later}")


def _by_step(evaluation: Evaluation) -> list[tuple[str, StepScore]]:
    scores = [(label(evaluation, test.model), score) for test in evaluation.backtests for score in test.scores.values()]
    return sorted(scores, key=lambda named: named[1].step)


def _number(value: float, decimals: int) -> str:
    return "-" if isnan(value) else f"{value:.{decimals}f}"
