"""Forecasts are issued from the newest observation alone, and scored as later ones arrive."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.cadence import Cadence
from oceanahead.forecast.current import forecast_currents
from oceanahead.forecast.ssp import forecast_levels
from oceanahead.inference.model import Model
from oceanahead.ocean.options import MOST_CURRENT_STEPS, MOST_SSP_STEPS
from oceanahead.ocean.times import DAY
from oceanahead.ocean.types import Float64Array, Times, Values
from oceanahead.physics.layers import layer_thickness
from oceanahead.sites.window import Window, window_length
from oceanahead.storage.ledger import Ledger, Span, Step, Total
from oceanahead.storage.packing import Arrays
from oceanahead.storage.series import Series
from oceanahead.storage.tables import SUMS
from oceanahead.verify.error_sums import ErrorSums, error_sums


def issue(series: Series, models: Sequence[Model]) -> tuple[list[str], list[str]]:
    """Keep each model's forecast from the newest observation. Returns the names of those that made one, and notes.

    It replaces one from the same observation: nothing later is known yet, so that is no hindsight.
    """
    window = Window(series.task, series.observations.last(max(map(window_length, models))), series.grid)
    if series.task == "current":
        basis, steps_of = {"last": np.stack([window.field.u[-1], window.field.v[-1]])}, _current_steps
    else:
        basis = {"last": window.profiles.sound_speed[-1], "depth": window.profiles.depth}
        steps_of = _profile_steps
    names, notes = [], []

    def steps() -> Iterator[Step]:
        for model in models:
            try:
                yield from steps_of(window, model, basis["last"])
                names.append(model.id.name)
            except (InvalidInput, TooLarge) as refusal:  # The observations are worth keeping all the same.
                notes.append(f"No forecast from {model.id.name}: {refusal.detail}")

    Ledger(series.connection, series.id).issue(window.time[-1], basis, steps())
    return names, notes


def score(series: Series, changed: Times) -> int:
    """Score, or score again, the forecasts for the `changed` times, which rise. Returns how many."""
    ledger, scored = Ledger(series.connection, series.id), 0
    basis_of = lru_cache(1)(ledger.basis)
    for span in ledger.spans(changed[0], changed[-1]):
        if np.searchsorted(changed, span.start) == np.searchsorted(changed, span.end):
            continue
        observed = series.observations.nearest(span.time, span.start, span.end)
        if observed is not None and observed.time in changed:
            results = (
                (issued, _sums(observed.arrays, basis_of(issued.origin), issued.arrays))
                for issued in ledger.issued_for(span)
            )
            scored += ledger.score(observed.time, results)
    return scored


def skill(series: Series, days: int | None) -> list[dict[str, Any]]:
    """A row for each model and step: over all time, or over the last `days` of observations."""
    newest = series.observations.times(1, newest=True)
    since = newest[0] - days * DAY + 1 if days and len(newest) else None
    totals = Ledger(series.connection, series.id).totals(since)
    return [{"task": series.task} | _row(total) for total in sorted(totals, key=lambda total: total[:2])]


def _current_steps(window: Window, model: Model, last: Values) -> Iterator[Step]:
    made = forecast_currents(window.field, model, MOST_CURRENT_STEPS)
    for row, day in enumerate(window.time[-1] + DAY * np.arange(1, MOST_CURRENT_STEPS + 1)):
        spread = None if made.u_std is None or made.v_std is None else (made.u_std[row], made.v_std[row])
        arrays = _stored(np.stack([made.u[row], made.v[row]]) - last, spread)
        yield Step(model.id, row + 1, Span(day, day, day + DAY), arrays)


def _profile_steps(window: Window, model: Model, last: Values) -> Iterator[Step]:
    made = forecast_levels(window.profiles, model, steps=MOST_SSP_STEPS)
    time = Cadence.of(window.time).times(np.arange(MOST_SSP_STEPS + 2))
    # Casts keep no timetable, so a step stands for all the time that is nearer to it than to another.
    edges = time[1:] - np.diff(time) // 2
    for row, speed in enumerate(made.sound_speed):
        arrays = _stored(speed - last, None if made.sound_speed_std is None else made.sound_speed_std[row])
        yield Step(model.id, row + 1, Span(edges[row], time[row + 1], edges[row + 1]), arrays)


def _stored(change: Values, std: Any) -> Arrays:
    """A change is small, so float16 holds it to a thousandth of itself, and persistence exactly."""
    return {"change": change.astype(np.float16)} | ({} if std is None else {"std": np.array(std, np.float16)})


def _sums(observed: Arrays, basis: Arrays, forecast: Arrays) -> Float64Array:
    last = basis["last"]
    made = last + forecast["change"]
    std = forecast["std"].astype(np.float32) if "std" in forecast else None
    weight: Float64Array | float = 1.0
    if "depth" in basis:
        depth, truth = observed["depth"], observed["sound_speed"]
        weight = layer_thickness(depth)
        last, made = (_at_depths(depth, basis["depth"], values) for values in (last, made))
        std = None if std is None else _at_depths(depth, basis["depth"], std)
    else:
        truth = np.stack([observed["u"], observed["v"]])
    total = error_sums(np.where(np.isnan(made), np.nan, truth), made, std, last, weight).total()
    spread = {"covered": 0, "weight_with_spread": 0} if std is None else {"weight_with_spread": total.weight}
    sums = asdict(total) | spread
    return np.array([sums[name] for name in SUMS], np.float64)


def _at_depths(depth: Float64Array, levels: Float64Array, values: Values) -> Values:
    """The forecast moves to the cast's depths, so that no truth is made up."""
    return np.interp(depth, levels, values, np.nan, np.nan).astype(np.float32)


def _row(total: Total) -> dict[str, Any]:
    # Taking a revised day's old score out of a total may leave it a rounding error below zero.
    named = {name: max(value, 0.0) for name, value in total.sums.items()}
    with_spread = named.pop("weight_with_spread")
    sums = ErrorSums(**named)
    return {
        "model": total.model,
        "step": total.step,
        "forecasts": total.forecasts,
        "rmse": sums.rmse,
        "persistence_rmse": sums.persistence_rmse,
        "coverage": min(sums.covered / with_spread, 1.0) if with_spread else None,
        "mae": sums.mae,
        "persistence_mae": sums.persistence_mae,
    }
