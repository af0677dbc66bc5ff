"""Scoring models on a past series."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Self

import numpy as np
import pydantic

from oceanahead.errors import InvalidInput
from oceanahead.inference.local import local_model
from oceanahead.inference.manifest import Task
from oceanahead.ocean.casts import every_cast
from oceanahead.ocean.field import Field
from oceanahead.ocean.options import MOST_CURRENT_STEPS, MOST_SSP_STEPS, Moment, options_among
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import describe
from oceanahead.operations.current import CurrentOptions, Every, check_step, choose_model
from oceanahead.operations.inspect import read_whatever
from oceanahead.read.inputs import Data, read_currents, read_profiles, read_wind_beside_currents, sources_of
from oceanahead.read.options import ReadOptions
from oceanahead.verify.cases import Series
from oceanahead.verify.evaluation import Evaluation
from oceanahead.verify.examples import CurrentExamples, ProfileExamples
from oceanahead.verify.hourly_baselines import HARMONIC_FIT, LAST_HOUR
from oceanahead.verify.hourly_cases import Forecaster
from oceanahead.verify.rolling import SKIP, as_scored, compare, is_hourly, origins_in
from oceanahead.verify.survey import score_survey

_DEFAULT_STEPS = {"current": 5, "ssp": 3}


class EvaluateOptions(ReadOptions):
    model: tuple[str, ...] = ()
    task: Task | None = None
    steps: int | None = pydantic.Field(None, ge=1, le=MOST_SSP_STEPS)
    every: Every | None = None
    skip: float | None = pydantic.Field(None, ge=0, lt=1)
    start: Moment | None = pydantic.Field(None, alias="from")
    most: int = pydantic.Field(400, ge=1)

    @pydantic.model_validator(mode="after")
    def _one_beginning(self) -> Self:
        if self.skip is not None and self.start is not None:
            raise ValueError("give skip or from, not both")
        return self


def evaluate(
    dataset: Data,
    *,
    model: str | Sequence[str] | None = None,
    steps: int | None = None,
    every: str | None = None,
    wind: "Data | None" = None,
    skip: float | None = None,
    from_: str | date | None = None,
    most: int = 400,
    task: str | None = None,
    units: str | None = None,
    variables: Mapping[str, str] | str | None = None,
    position: tuple[float, float] | str | None = None,
    box: tuple[float, float, float, float] | str | None = None,
    max_depth: float | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    date_order: str | None = None,
    prefer_measured: bool = False,
) -> Evaluation:
    """Replay a series: forecast from many past moments, and score each on what came next, beside simple baselines.

    The result's `scores[name][step]` has `rmse`, `ratio` to persistence, `coverage` and more.

    Args:
        dataset: Currents or profiles: an xarray Dataset, a path or several paths.
        model: One or more models, by name or folder. By default, the one that would forecast this data.
        steps: Days or profiles ahead. By default 5 days or 3 profiles.
        every: "1h" to score hours or "1d" to score daily means. Hours by default, if the currents show the tide.
        wind: The 10 m wind over the whole period, which the models may use.
        skip: The leading share of the series that is not scored. By default 0.7.
        from_: The first time to score, in place of `skip`.
        most: The most forecasts to make, spread evenly.
        task: "current" or "ssp", for data that hold both.
        units: Units that the data leave out, such as "cm/s".
        variables: Which variable or column is which, such as `{"u": "east", "v": "north"}`.
        position: `(lat, lon)` of the profiles, or of the place to take from a grid.
        box: `(south, west, north, east)`: read only what lies inside.
        max_depth: Read nothing deeper, in metres.
        since: Read nothing earlier.
        until: Read nothing later. A date includes that whole day.
        date_order: "dmy" or "mdy", for dates such as 01/03/2024.
        prefer_measured: Use a file's own sound speed where TEOS-10 could compute one.
    """
    names = [str(model)] if isinstance(model, str | Path) else model and [str(name) for name in model]
    return evaluation_of(dataset, options_among(EvaluateOptions, locals() | {"model": names, "from": from_}), wind)


def evaluation_of(
    data: Data, options: EvaluateOptions, wind: "Data | None" = None, progress: Callable[[int, int], None] | None = None
) -> Evaluation:
    files = [] if hasattr(data, "data_vars") else [Path(source.name) for source in sources_of(data)]
    series = _read(data, options, _task_asked(options))
    task: Task = "ssp" if isinstance(series, Profiles) else "current"
    steps = options.steps or _DEFAULT_STEPS[task]
    if task == "current" and steps > MOST_CURRENT_STEPS:
        raise InvalidInput("bad_option", f"steps: currents are forecast up to {MOST_CURRENT_STEPS} days ahead.")
    if task == "ssp" and (options.every or wind is not None):
        raise InvalidInput("bad_option", "every and wind are for currents, and these are profiles.")
    models, baselines = _contestants(series, options)
    everyone = [*models, *baselines]
    hourly = is_hourly(everyone)
    series = as_scored(series, hourly)
    skip = SKIP if options.skip is None else options.skip
    rows = origins_in(series, skip, _first_row(series, options), options.most)
    examples = ProfileExamples(series, rows) if isinstance(series, Profiles) else CurrentExamples(series, rows[0])
    backtests = compare(
        series,
        everyone,
        steps=steps,
        first=rows[0],
        most=options.most,
        wind=None if wind is None else read_wind_beside_currents(wind),
        progress=progress,
        watch=examples.watch,
    )
    survey = score_survey(every_cast(series), options.most) if isinstance(series, Profiles) else None
    return Evaluation(files, series, backtests, len(baselines), examples, survey)


def _read(data: Data, options: EvaluateOptions, task: Task | None) -> Series:
    if not hasattr(data, "data_vars"):
        found = read_whatever(data, options, task)[0]
        if isinstance(found, Profiles) or (isinstance(found, Field) and "u" in found.variables):
            return found
        raise InvalidInput("nothing_to_score", "These files hold no series of currents or of profiles to score.")
    if task is None:
        with suppress(InvalidInput):
            return read_currents(data, options)
    return read_currents(data, options) if task == "current" else read_profiles(data, options)


def _task_asked(options: EvaluateOptions) -> Task | None:
    """The task that was named, or the only one that has the models; None where the data must tell."""
    tasks: list[Task] = [options.task] if options.task else ["current", "ssp"]
    faults = {}
    for task in tasks:
        try:
            for name in options.model:
                local_model(task, name)
        except InvalidInput as error:
            faults[task] = error.detail
    if not (fitting := [task for task in tasks if task not in faults]):
        raise InvalidInput("unknown_model", " ".join(faults.values()))
    return fitting[0] if len(fitting) == 1 else None


def _contestants(series: Series, options: EvaluateOptions) -> tuple[list[Forecaster], list[Forecaster]]:
    """The models that were asked for, each once, and the baselines. Persistence is the last of those."""
    names: Sequence[str | None] = options.model or [None]
    baselines: list[Forecaster]
    if isinstance(series, Field):
        models = [choose_model(series, CurrentOptions(model=name, every=options.every), local_model) for name in names]
        for model in models:
            check_step(model, options.every)
        daily = [local_model("current", name) for name in ("damped-persistence", "persistence")]
        baselines = [HARMONIC_FIT, LAST_HOUR] if is_hourly(models) else [*daily]
    else:
        models, baselines = [local_model("ssp", name) for name in names], [local_model("ssp", "persistence")]
    taken = {baseline.id.name for baseline in baselines}
    return list({model.id: model for model in models if model.id.name not in taken}.values()), baselines


def _first_row(series: Series, options: EvaluateOptions) -> int | None:
    if options.start is None:
        return None
    if series.time is None:
        raise InvalidInput("no_time", "from: these currents have no times. Use skip.")
    row = int(np.searchsorted(series.time, np.datetime64(options.start)))
    if row == len(series.time):
        raise InvalidInput("nothing_to_score", f"from: the series ends on {describe(series.time[-1])}.")
    return max(row, 1)
