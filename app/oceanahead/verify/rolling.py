"""The rolling backtest: forecast from many moments of a series, and score each on what came next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.hourly import is_fine_enough
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import start_of_day
from oceanahead.physics.daily import daily_means
from oceanahead.verify.cases import LEAST_HISTORY, Case, Series, cases_from
from oceanahead.verify.hourly_cases import Forecaster, hourly_cases
from oceanahead.verify.periods import length
from oceanahead.verify.scores import StepScore, Tally

SKIP = 0.7
# What a forecast has behind it, at least, in a series as short as a day of survey casts.
_FEWEST_ROWS = 3
# A tally's eleven float64 sums for a value, counted as float32 numbers.
_NUMBERS_PER_VALUE = 22


@dataclass(frozen=True)
class Backtest:
    model: Forecaster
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
    models: Sequence[Forecaster],
    *,
    steps: int = 1,
    skip: float = SKIP,
    first: int | None = None,
    most: int = 400,
    wind: Field | None = None,
    progress: Callable[[int, int], None] | None = None,
    watch: Callable[[Forecaster, Case], None] | None = None,
) -> list[Backtest]:
    """Score every model on the same forecasts: at `most` so many, spread evenly.

    They begin after the share `skip` of the series, or else at its row `first`; rows are those of
    `as_scored`. If any model is hourly, all are scored by the hour. `progress` is told (done, of), and `watch`
    sees each scored case.
    """
    series = as_scored(series, is_hourly(models))
    values = len(series.depth) if isinstance(series, Profiles) else 2 * series.u[0].size
    check_decoded_size(
        _NUMBERS_PER_VALUE * values * steps * len(models),
        "These scores",
        "Ask for fewer steps, fewer models or a smaller area.",
    )
    tallies: list[dict[int, Tally]] = [{} for _ in models]
    rows: set[int] = set()
    refusal, refused = None, 0
    chosen = origins_in(series, skip, first, most)
    for done, origin in enumerate(chosen):
        if progress:
            progress(done, len(chosen))
        try:
            made = _cases(series, origin, models, steps, wind)
        except InvalidInput as error:
            refusal, refused = refusal or error.with_traceback(None), refused + 1
            continue
        for model, by_step, cases in zip(models, tallies, made, strict=True):
            for case in cases:
                rows.update([case.row] if case.rows is None else case.rows.tolist())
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
    notes = [f"Left out {refused} forecast(s) that a model refused. The first: {refusal}"] if refused else []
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


def _cases(
    series: Series, origin: int, models: Sequence[Forecaster], steps: int, wind: Field | None
) -> list[list[Case]]:
    if isinstance(series, Field) and is_hourly(models):
        return hourly_cases(series, origin, models, steps, wind)
    return [cases_from(series, origin, model, steps, wind) for model in models if isinstance(model, Model)]


def is_hourly(models: Sequence[Forecaster]) -> bool:
    return any(model.manifest.step == "1h" for model in models)


def as_scored(series: Series, hourly: bool = False) -> Series:
    """Profiles or `hourly` currents in order, and other currents as daily means."""
    if isinstance(series, Profiles):
        return series.in_order()
    observed = series if series.u_std is None else series.with_variables(u_std=None, v_std=None)
    if not hourly:
        return daily_means(observed)
    observed = observed.in_time_order()
    if not is_fine_enough(observed):
        raise InvalidInput("not_hourly", "Scoring by the hour needs frames 6 hours apart or less. Use a daily model.")
    return observed


def origins_in(series: Series, skip: float, first: int | None, most: int) -> list[int]:
    """Of currents, about one a day at most: closer forecasts would repeat each other."""
    chosen = origins(length(series), skip, first, most)
    if isinstance(series, Field) and series.time is not None:
        days = len(np.unique(start_of_day(series.time[chosen[0] :])))
        return origins(length(series), skip, first, min(most, days))
    return chosen


def origins(rows: int, skip: float, first: int | None, most: int) -> list[int]:
    """For each forecast, the first of the `rows` that it does not see."""
    if first is None:
        history = LEAST_HISTORY if rows > LEAST_HISTORY else max(rows // 2, _FEWEST_ROWS)
        first = history + int(skip * max(rows - history, 0))
    if not 0 < first < rows:
        raise InvalidInput(
            "nothing_to_score",
            f"The series has {rows} days or profiles, which leaves none to score after the first {first}.",
        )
    return sorted({round(row) for row in np.linspace(first, rows - 1, min(most, rows - first)).tolist()})
