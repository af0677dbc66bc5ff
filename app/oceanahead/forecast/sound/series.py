"""A series of profiles, through a model, to a forecast on the same levels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.cadence import CADENCE_PROFILES, Cadence, describe_days
from oceanahead.forecast.sound.kriging import closeness
from oceanahead.forecast.sound.seasons import lean_on_seasons
from oceanahead.forecast.sound.sonic_layer import Guides, LayerOdds, keep_duct
from oceanahead.forecast.sound.stale_levels import join_stale_levels, narrow_holes
from oceanahead.forecast.sound.window import ProfileWindow, make_window, on_trained_levels, with_data
from oceanahead.inference.model import Model
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.options import MOST_SSP_STEPS
from oceanahead.ocean.profiles import FASTEST, SLOWEST, Profiles
from oceanahead.ocean.times import DAY, EARLIEST, LATEST, describe
from oceanahead.ocean.types import Float64Array, Times, Values
from oceanahead.physics.ducts import layer_levels

_SPEED, _STD = "sound_speed_next", "sound_speed_std"
# A graph's working memory, in numbers: for each value of its window, and for each level of each lead.
_NUMBERS_FOR_VALUE, _NUMBERS_FOR_LEVEL = 300, 1000
# onnxruntime keeps the most memory that any run has needed, so the leads of a long profile take turns.
_LEVELS_IN_RUN = 25_000


@dataclass(frozen=True)
class LevelForecast:
    """A forecast on (step, depth) at the input's own levels, NaN at those that it does not cover."""

    time: Times
    depth: Float64Array
    sound_speed: Values
    sound_speed_std: Values | None
    notes: tuple[str, ...]
    layer_odds: LayerOdds | None = None

    def covered(self) -> Self:
        """Without the levels that it does not cover."""
        kept = ~np.isnan(self.sound_speed[0])
        std = None if self.sound_speed_std is None else self.sound_speed_std[:, kept]
        return replace(self, depth=self.depth[kept], sound_speed=self.sound_speed[:, kept], sound_speed_std=std)


def forecast_levels(
    profiles: Profiles, model: Model, *, steps: int | None = None, at: Sequence[datetime] | Times = ()
) -> LevelForecast:
    """The forecast of a series, on the levels of `profiles` in rising order.

    The papers' models and persistence are left as they are. A model of any lead with a spread, as `strata` is,
    leans on the atlas's seasons far ahead, and keeps its duct.
    """
    profiles = with_data(profiles)
    forecast = run_model(profiles, model, steps=steps, at=at)
    if forecast.sound_speed_std is None or model.manifest.steps is not None:
        return forecast
    kept = ~np.isnan(forecast.sound_speed[0])
    depth, time = forecast.depth[kept], forecast.time
    speed, std = forecast.sound_speed.copy(), forecast.sound_speed_std.copy()
    mean, notes = lean_on_seasons(profiles.rows(slice(-model.manifest.window, None)), time, depth, speed[:, kept])
    # The model's spread is about its own mean, and in still deep water is far smaller than the atlas's pull.
    std[:, kept] = np.hypot(std[:, kept], mean - speed[:, kept])
    speed[:, kept], odds = keep_duct(depth, mean, std[:, kept], time, profiles.lat, series_guides(profiles, time))
    return LevelForecast(time, forecast.depth, speed, std, forecast.notes + notes, odds)


def series_guides(profiles: Profiles, time: Times) -> Guides:
    observed, speed = profiles.time[-CADENCE_PROFILES:], profiles.sound_speed[-CADENCE_PROFILES:]
    days = (time[:, None] - observed) / DAY
    return Guides(observed, profiles.depth[layer_levels(speed)], closeness(np.zeros(1), days))


def run_model(
    profiles: Profiles, model: Model, *, steps: int | None = None, at: Sequence[datetime] | Times = ()
) -> LevelForecast:
    """The model's own forecast, on the levels of `profiles` in rising order."""
    profiles = with_data(profiles)
    read = on_trained_levels(profiles, model.manifest)
    window = make_window(read, model.manifest)
    numbers = _NUMBERS_FOR_VALUE * window.sound_speed.size + _NUMBERS_FOR_LEVEL * len(window.depth)
    check_decoded_size(numbers, "Running this model", "Send fewer depth levels.")
    time = valid_times(profiles.time, steps or 1, at)
    _check_ahead(time, profiles.time[-1])
    notes: list[str] = []
    if model.manifest.steps is None:
        results = _run_any_lead(window, model, time)
    else:
        time, results, notes = _run_whole_steps(window, model, time, Cadence.of(profiles.time))
    _check_possible(results[_SPEED], model)
    lead, span = (time.max() - window.time[-1]) / DAY, (profiles.time[-1] - profiles.time[0]) / DAY
    if lead > span > 0:
        notes.append(f"The forecast looks {describe_days(lead)} ahead from only {describe_days(span)} of profiles.")

    levels, observed = window.depth, read.sound_speed[-model.manifest.window :, window.levels]
    kept = np.ones(len(levels), bool)
    if (lacking := np.isnan(observed[-1])).any():
        kept = ~narrow_holes(levels, lacking)
        levels, results = levels[kept], {name: values[:, kept] for name, values in results.items()}
        results[_SPEED] = join_stale_levels(results[_SPEED], levels, observed[:, kept])
        notes.append(
            f"The last profile lacks {lacking.sum()} level(s): {(~kept).sum()} come from the levels beside "
            f"them, and {lacking[kept].sum()} rest on earlier profiles."
        )
    depth = profiles.depth
    covered = window.levels[kept] if read is profiles else (depth >= levels[0]) & (depth <= levels[-1])
    on_levels = {name: np.full((len(time), len(depth)), np.nan, np.float32) for name in results}
    for name, values in results.items():
        on_levels[name][:, covered] = at_depths(depth[covered], levels, values)
    return LevelForecast(time, depth, on_levels[_SPEED], on_levels.get(_STD), (*read.notes, *window.notes, *notes))


def valid_times(observed: Times, steps: int, at: Sequence[datetime] | Times) -> Times:
    time = np.array(at, "datetime64[s]") if len(at) else Cadence.of(observed).times(np.arange(1, steps + 1))
    if time.min() < EARLIEST or time.max() >= LATEST:
        raise InvalidInput(
            "bad_time", f"A forecast must be for a time from {describe(EARLIEST)} to {describe(LATEST)}."
        )
    return time


def _check_ahead(time: Times, last: np.datetime64) -> None:
    if time.min() <= last:
        raise InvalidInput(
            "at_not_ahead", f"at is {describe(time.min())}; it must be after the last profile, {describe(last)}."
        )


def _check_possible(speed: Values, model: Model) -> None:
    if not SLOWEST <= speed.min() <= speed.max() <= FASTEST:
        raise InvalidInput(
            "no_forecast",
            f"{model.id.name} gives impossible sound speeds for this window. "
            "Check the profiles, or ask for a nearer time or another model.",
        )


def _run_any_lead(window: ProfileWindow, model: Model, time: Times) -> dict[str, Values]:
    checkpoint(_NUMBERS_FOR_LEVEL * len(window.depth) * (len(time) - 1))
    at_once = max(_LEVELS_IN_RUN // len(window.depth), 1)
    runs = [model.run(window.inputs(time[start : start + at_once])) for start in range(0, len(time), at_once)]
    return {name: np.concatenate([run[name] for run in runs]) for name in model.outputs}


def _run_whole_steps(
    window: ProfileWindow, model: Model, asked: Times, cadence: Cadence
) -> tuple[Times, dict[str, Values], list[str]]:
    """The whole steps nearest to the times `asked` for, their forecasts, and notes on any that moved."""
    per_pass = model.manifest.steps or 1
    step_times = cadence.times(np.arange(1, MOST_SSP_STEPS + per_pass))
    nearest = abs(asked[:, None] - step_times[:MOST_SSP_STEPS]).argmin(axis=1)
    runs: list[dict[str, Values]] = []
    for done in range(0, nearest.max() + 1, per_pass):
        time = step_times[done : done + per_pass]
        run = model.run(window.inputs(time))
        if runs and _STD in run:  # A fed-back profile brings its error with it.
            run[_STD] = np.hypot(run[_STD], runs[-1][_STD][-1])
        runs.append(run)
        window = window.followed_by(time, run[_SPEED], model.manifest.window)
    notes = [
        f"{model.id.name} makes whole steps of {cadence}: for {describe(time)} it gives "
        f"step {step + 1}, {describe(step_times[step])}."
        for time, step in zip(asked, nearest, strict=True)
        if time != step_times[step]
    ]
    results = {name: np.concatenate([run[name] for run in runs])[nearest] for name in model.outputs}
    return step_times[nearest], results, notes


def at_depths(depth: Float64Array, levels: Float64Array, values: Values) -> Values:
    result = np.empty((len(values), len(depth)), np.float32)
    for row, profile in zip(result, values, strict=True):
        row[:] = np.interp(depth, levels, profile)
    return result
