"""Forecasts of the hours after one moment, beside the frames that then came. A step is 24 of those hours."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oceanahead.forecast.currents.guidance import forecast_ahead
from oceanahead.forecast.currents.interpolation import linear_in_time
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field
from oceanahead.ocean.options import MOST_CURRENT_STEPS
from oceanahead.ocean.times import DAY, HOUR, LATEST, start_of_day
from oceanahead.ocean.types import Times, Values
from oceanahead.verify.cases import Case
from oceanahead.verify.hourly_baselines import Baseline

Forecaster = Model | Baseline


def hourly_cases(
    series: Field, origin: int, models: Sequence[Forecaster], steps: int, wind: Field | None
) -> list[list[Case]]:
    """For each model, its steps. A cell counts only if every model forecasts it."""
    time = series.time
    assert time is not None
    start = time[origin - 1]
    first, stop = np.searchsorted(time, [start + HOUR, start + steps * DAY + HOUR // 60])
    # Of frames finer than hourly, the first in each hour.
    rows = first + np.unique((time[first:stop] - start) // HOUR, return_index=True)[1]
    if not len(rows) or np.isnan(series.u[origin - 1]).all():
        return [[] for _ in models]
    window = series.frames(slice(np.searchsorted(time, start - max(m.manifest.window for m in models) * DAY), origin))
    made = [_forecast(window, model, steps, time[rows], wind) for model in models]
    truth = np.stack([series.u[rows], series.v[rows]], axis=1)
    for forecast, _ in made:
        truth[np.isnan(forecast)] = np.nan
    last = np.stack([window.u[-1], window.v[-1]])
    step_of_row = np.ceil((time[rows] - start) / DAY).astype(int).clip(max=steps)

    cases: list[list[Case]] = [[] for _ in models]
    for step in np.unique(step_of_row).tolist():
        hours = step_of_row == step
        if np.isfinite(truth[hours] + last).any():
            shared = Case(step, int(rows[hours][-1]), truth[hours], truth[hours], None, last, rows=rows[hours])
            for own, (forecast, std) in zip(cases, made, strict=True):
                own.append(replace(shared, forecast=forecast[hours], std=None if std is None else std[hours]))
    return cases


def _forecast(
    window: Field, model: Forecaster, steps: int, wanted: Times, wind: Field | None
) -> tuple[Values, Values | None]:
    """The mean and any spread, as (time, u or v, *cells). A daily model's mean stands for each hour of its day."""
    if isinstance(model, Baseline):
        return model.forecast(window, wanted), None
    if model.manifest.step == "1d":
        wanted, steps = start_of_day(wanted), min(steps + 1, MOST_CURRENT_STEPS)
    made = forecast_ahead(window, model, steps, LATEST, wind)
    assert made.time is not None
    at = {name: linear_in_time(values, made.time, wanted, HOUR) for name, values in made.variables.items()}
    mean = np.stack([at["u"], at["v"]], axis=1)
    return mean, np.stack([at["u_std"], at["v_std"]], axis=1) if "u_std" in at else None
