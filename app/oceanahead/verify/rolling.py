"""The rolling backtest: forecast from many moments of a series, and score each on what came next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.inference.model import Model
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import Profiles
from oceanahead.physics.daily import daily_means
from oceanahead.verify.cases import LEAST_HISTORY, Case, Series, cases_from
from oceanahead.verify.periods import length
from oceanahead.verify.scores import StepScore, Tally

SKIP = 0.7
# A tally's eleven float64 sums for a value, counted as float32 numbers.
_NUMBERS_PER_VALUE = 22


@dataclass(frozen=True)
class Backtest:
    model: Model
    scores: dict[int, StepScore]
    """By step. A step that never had a true value is absent."""
    tallies: dict[int, Tally]
    rows: range
    """From the first to the last row of the series that was scored."""
    notes: tuple[str, ...]

    @property
    def first_tally(self) -> Tally:
        return self.tallies[min(self.tallies)]


def backtest(series: Series, model: Model, **how: Any) -> Backtest:
    """`compare`, for one model."""
    return compare(series, [model], **how)[0]


def compare(
    series: Series,
    models: Sequence[Model],
    *,
    steps: int = 1,
    skip: float = SKIP,
    first: int | None = None,
    most: int = 400,
    progress: Callable[[int, int], None] | None = None,
    watch: Callable[[Model, Case], None] | None = None,
) -> list[Backtest]:
    """Score every model on the same forecasts: at `most` so many, spread evenly.

    They begin after the share `skip` of the series, or else at its row `first`; rows are those of
    `as_scored(series)`. `progress` is told (done, of), and `watch` sees each scored case.
    """
    series = as_scored(series)
    values = len(series.depth) if isinstance(series, Profiles) else 2 * series.u[0].size
    check_decoded_size(
        _NUMBERS_PER_VALUE * values * steps * len(models),
        "These scores",
        "Ask for fewer steps, fewer models or a smaller area.",
    )
    tallies: list[dict[int, Tally]] = [{} for _ in models]
    rows: set[int] = set()
    refusal, refused = None, 0
    chosen = origins(length(series), skip, first, most)
    for done, origin in enumerate(chosen):
        if progress:
            progress(done, len(chosen))
        try:
            made = [cases_from(series, origin, model, steps) for model in models]
        except InvalidInput as error:
            refusal, refused = refusal or error.with_traceback(None), refused + 1
            continue
        for model, by_step, cases in zip(models, tallies, made, strict=True):
            for case in cases:
                rows.add(case.row)
                if case.step in by_step:
                    by_step[case.step].add(case)
                else:
                    by_step[case.step] = Tally(case)
                if watch:
                    watch(model, case)
    if progress:
        progress(len(chosen), len(chosen))
    if not rows:
        raise refusal or InvalidInput(
            "nothing_to_score", "In the period to score, no time with data is followed by another."
        )
    notes = [f"Left out {refused} forecast(s) that a model refused. The first: {refusal}"] * bool(refused)
    return [
        Backtest(
            model,
            {step: by_step[step].score() for step in sorted(by_step)},
            by_step,
            range(min(rows), max(rows) + 1),
            tuple(notes),
        )
        for model, by_step in zip(models, tallies, strict=True)
    ]


def as_scored(series: Series) -> Series:
    """Daily means, or profiles in order."""
    if isinstance(series, Profiles):
        return series.in_order()
    return daily_means(series if series.u_std is None else series.with_variables(u_std=None, v_std=None))


def origins(rows: int, skip: float, first: int | None, most: int) -> list[int]:
    """For each forecast, the first of the `rows` that it does not see."""
    if first is None:
        first = LEAST_HISTORY + int(skip * max(rows - LEAST_HISTORY, 0))
    if not 0 < first < rows:
        raise InvalidInput(
            "nothing_to_score",
            f"The series has {rows} days or profiles, which leaves none to score after the first {first}.",
        )
    return sorted({round(row) for row in np.linspace(first, rows - 1, min(most, rows - first)).tolist()})
