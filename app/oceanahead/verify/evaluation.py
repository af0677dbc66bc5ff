"""What `oceanahead evaluate` does: a series and model names in, scores with their caveats out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import orjson
from pydantic import Field, model_validator

from oceanahead.errors import InvalidInput
from oceanahead.inference.local import local_model
from oceanahead.inference.manifest import Task
from oceanahead.inference.model import Model
from oceanahead.ocean.options import MOST_CURRENT_STEPS, MOST_SSP_STEPS, Moment
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import describe, stamps
from oceanahead.ocean.types import Times
from oceanahead.read.options import ReadOptions
from oceanahead.verify.cases import Series
from oceanahead.verify.examples import CurrentExamples, ProfileExamples
from oceanahead.verify.overlap import overlap_warning
from oceanahead.verify.periods import length
from oceanahead.verify.rolling import SKIP, Backtest, as_scored, compare, origins

BASELINE = "persistence"
_DEFAULT_STEPS = {"current": 5, "ssp": 3}


class EvaluateOptions(ReadOptions):
    model: tuple[str, ...] = ()
    task: Task | None = None
    steps: int | None = Field(None, ge=1, le=MOST_SSP_STEPS)
    skip: float | None = Field(None, ge=0, lt=1)
    start: Moment | None = Field(None, alias="from")
    most: int = Field(400, ge=1)

    @model_validator(mode="after")
    def _one_beginning(self) -> Self:
        if self.skip is not None and self.start is not None:
            raise ValueError("give skip or from, not both")
        return self


@dataclass(frozen=True)
class Evaluation:
    files: Sequence[Path]
    series: Series
    backtests: list[Backtest]
    """Persistence is last."""
    examples: CurrentExamples | ProfileExamples

    @property
    def scored_times(self) -> Times | None:
        time, rows = self.series.time, self.backtests[0].rows
        return None if time is None else time[rows.start : rows.stop]

    @property
    def warnings(self) -> list[str]:
        found = (overlap_warning(test.model, self.files, self.scored_times) for test in self.backtests)
        return [warning for warning in found if warning]

    @property
    def notes(self) -> tuple[str, ...]:
        return self.series.notes + self.backtests[0].notes

    def to_json(self) -> bytes:
        """What cannot be known is null."""
        time = self.scored_times
        scores = [
            {"model": test.model.id.name, "version": test.model.id.version, **vars(score)}
            for test in self.backtests
            for score in test.scores.values()
        ]
        return orjson.dumps(
            {
                "task": self.backtests[0].model.manifest.task,
                "files": [file.name for file in self.files],
                "scored": None if time is None else stamps(time[[0, -1]]),
                "scores": scores,
                "warnings": self.warnings,
                "notes": self.notes,
            },
            option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE,
        )


def task_asked(options: EvaluateOptions) -> Task | None:
    """The task that was named, or the only one that has the models; None where the files must tell."""
    tasks: list[Task] = [options.task] if options.task else ["current", "ssp"]
    faults = {}
    for task in tasks:
        try:
            _models(task, options.model)
        except InvalidInput as error:
            faults[task] = error.detail
    if not (fitting := [task for task in tasks if task not in faults]):
        raise InvalidInput("unknown_model", " ".join(faults.values()))
    return fitting[0] if len(fitting) == 1 else None


def evaluate_series(
    series: Series, files: Sequence[Path], options: EvaluateOptions, progress: Callable[[int, int], None] | None = None
) -> Evaluation:
    """`files` are those that `series` was read from."""
    task: Task = "ssp" if isinstance(series, Profiles) else "current"
    models = _models(task, options.model)
    steps = options.steps or _DEFAULT_STEPS[task]
    if task == "current" and steps > MOST_CURRENT_STEPS:
        raise InvalidInput("bad_option", f"steps: currents are forecast up to {MOST_CURRENT_STEPS} days ahead.")
    series = as_scored(series)
    rows = origins(
        length(series), SKIP if options.skip is None else options.skip, _first_row(series, options), options.most
    )
    examples = ProfileExamples(series, rows) if isinstance(series, Profiles) else CurrentExamples(series, rows[0])
    backtests = compare(
        series, models, steps=steps, first=rows[0], most=options.most, progress=progress, watch=examples.watch
    )
    return Evaluation(files, series, backtests, examples)


def _models(task: Task, names: Sequence[str]) -> list[Model]:
    asked = [local_model(task, name) for name in names] or [local_model(task, None)]
    baseline = local_model(task, BASELINE)
    distinct = {model.id: model for model in asked if model.id != baseline.id}
    return [*distinct.values(), baseline]


def _first_row(series: Series, options: EvaluateOptions) -> int | None:
    if options.start is None:
        return None
    if series.time is None:
        raise InvalidInput("no_time", "from: these currents have no times. Use skip.")
    row = int(np.searchsorted(series.time, np.datetime64(options.start)))
    if row == len(series.time):
        raise InvalidInput("nothing_to_score", f"from: the series ends on {describe(series.time[-1])}.")
    return max(row, 1)
