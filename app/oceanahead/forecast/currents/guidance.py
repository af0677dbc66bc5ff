"""The currents ahead of `now`: a provider's forecast as far as it goes, and a model's from there.

Frames later than `now` are the provider's, and are called guidance.
"""

from contextlib import suppress
from dataclasses import replace
from math import ceil

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.daily import SMALLER, forecast_currents
from oceanahead.forecast.currents.daily_guidance import (
    followed_by,
    rows_before_daily_means,
    split_off_daily_means,
    with_daily_means,
)
from oceanahead.forecast.currents.hourly import forecast_hours
from oceanahead.forecast.currents.interpolation import linear_in_time, smooth_in_time
from oceanahead.forecast.currents.wind import checked_wind, notes_on_reach
from oceanahead.inference.model import Model
from oceanahead.ocean import clock
from oceanahead.ocean.field import FASTEST, Field, Forecast
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.options import MOST_CURRENT_STEPS
from oceanahead.ocean.times import DAY, HOUR, LONGEST_HOURLY_GAP, describe
from oceanahead.ocean.types import Times, Values
from oceanahead.physics.daily import daily_means, whole_days

STEP_LENGTHS = {"1h": HOUR, "1d": DAY}
# Guidance is interpolated across a gap up to this long. In a longer one, the model forecasts.
_LONGEST_GAPS = {"1h": LONGEST_HOURLY_GAP, "1d": 2 * DAY}
# A day ahead, a provider's error is about this share of the daily change; it grows with the root of the lead.
_ERROR_SHARE = 0.4
_SHORTEST_LEAD_DAYS, _LONGEST_LEAD_DAYS = 0.25, 10
# The least daily change that is assumed, where frames are too few or too steady to show one.
_LEAST_CHANGE, _LEAST_CHANGE_OF_SPEED = 0.005, 0.1
_MOST_PAIRS = 48


def observed_rows(field: Field, now: np.datetime64 | None = None) -> int:
    """How many of the frames, which are in order, are not guidance. `now` is the clock by default."""
    if field.time is None or (clock.is_past(field.time[-1]) if now is None else field.time[-1] <= now):
        return len(field.u)
    up_to_now = int(np.searchsorted(field.time, clock.now() if now is None else now, "right"))
    return min(up_to_now, rows_before_daily_means(field))  # Today's mean is no observation of this hour.


def forecast_ahead(
    field: Field, model: Model, days: int, now: np.datetime64 | None = None, wind: Field | None = None
) -> Forecast:
    """`days` days at the model's step, starting where they would if `field`, which is in order, ended at `now`."""
    seen, means = observed_rows(field, now), None
    if seen < len(field.u):
        field, means = split_off_daily_means(_without_empty_guidance(field, seen), seen)
    if wind is not None:
        if field.time is None:
            raise InvalidInput("no_time", "The currents have no time, so the wind cannot be matched to them.")
        first = max(field.time[0], field.time[-1] - model.manifest.window * DAY)
        wind = checked_wind(wind, field.grid, first, max(first, field.time[max(seen, 1) - 1]))

    is_hourly = model.manifest.step == "1h"
    if is_hourly and means is not None:
        assert field.time is not None
        # The last hours' day must be whole, and so must the next, toward which they shift.
        hours = forecast_ahead(field, model, min(days + 2, MOST_CURRENT_STEPS), now, wind)
        return with_daily_means(hours, means, field.time[-1]).frames(slice(24 * days))
    count = 24 * days if is_hourly else days
    if seen == len(field.u) and means is None:
        return run_model(field, model, count, wind)
    series = field if is_hourly else daily_means(field)
    if means is not None:
        series = followed_by(series, means)
    return _guided(field, series, model, count, clock.now() if now is None else now, wind)


def run_model(field: Field, model: Model, count: int, wind: Field | None = None) -> Forecast:
    """`count` hours or days after the last of `field`, whichever the model makes."""
    forecast = forecast_hours if model.manifest.step == "1h" else forecast_currents
    made = forecast(field, model, count, wind=wind)
    return made if wind is None else made.noted(*notes_on_reach(wind, field))


def _without_empty_guidance(field: Field, seen: int) -> Field:
    if field.missing is None:
        return field
    is_empty = np.array([frame.all() for frame in field.missing])
    if is_empty.all():
        raise InvalidInput("no_data", "Every value of the currents is missing.")
    is_empty[:seen] = False
    return field.frames(np.flatnonzero(~is_empty)) if is_empty.any() else field


def _guided(field: Field, series: Field, model: Model, count: int, now: np.datetime64, wind: Field | None) -> Forecast:
    """`series` is `field` as the model reads it: its frames, or their daily means."""
    step = model.manifest.step
    advice = SMALLER if STEP_LENGTHS[step] * count == DAY else f"Ask for fewer steps. {SMALLER}"
    check_decoded_size(4 * count * field.u[0].size, "This forecast", advice)
    assert series.time is not None
    start = _start(field, series.time[0], now, step)
    time = start + STEP_LENGTHS[step] * np.arange(1, count + 1)
    followed = int(np.searchsorted(time, series.time[-1], "right"))

    ahead = {name: np.empty((count, *field.grid.shape), np.float32) for name in ("u", "v", "u_std", "v_std")}
    interpolate = smooth_in_time if step == "1h" else linear_in_time
    for name in "uv":
        ahead[name][:followed] = interpolate(series[name], series.time, time[:followed], _LONGEST_GAPS[step])
        ahead[f"{name}_std"][:] = _provider_spread(series, name, time, min(start, now))
    last_frame = describe(series.time[-1])
    notes = [*series.notes, f"Followed the frames after now, up to {last_frame}, as a provider's forecast."]
    if followed < count:
        notes += _carry_on(ahead, time, followed, series, model, wind)

    past = series.frames(slice(observed_rows(series, start))) if series.time[0] <= start else None
    if past is not None:
        notes += _fill_holes(ahead, time, past, model, wind)
    for name in ahead.keys() & {"u_std", "v_std"}:
        ahead[name] += 0 * ahead[name[0]]  # No spread where there is no current.
    return Forecast(
        model=model.id,
        variables=ahead,
        grid=field.grid,
        time=time,
        frame_span=np.timedelta64(0, "s") if step == "1h" else None,
        last_observed=past and past.last_vectors(),
        notes=tuple(dict.fromkeys(notes)),
    )


def _start(field: Field, first: np.datetime64, now: np.datetime64, step: str) -> np.datetime64:
    """The time one step before the answer's first. With nothing observed, the answer begins at `first`."""
    assert field.time is not None
    seen = field.time[: observed_rows(field, now)]
    if step == "1d" and len(seen):
        seen = whole_days(seen, field.step)
    start: np.datetime64 = seen[-1] if len(seen) else first - STEP_LENGTHS[step]
    return start.astype("datetime64[h]").astype(start.dtype) if step == "1h" and field.step < 0.9 * HOUR else start


def _provider_spread(series: Field, name: str, time: Times, issued: np.datetime64) -> Values:
    """One standard deviation at each `time`. Past the last frame it stays as it was there."""
    assert series.time is not None
    time = np.minimum(time, series.time[-1])
    if f"{name}_std" in series.variables:
        return linear_in_time(series[f"{name}_std"], series.time, time, series.time[-1] - series.time[0])
    lead = ((time - issued) / DAY).clip(_SHORTEST_LEAD_DAYS, _LONGEST_LEAD_DAYS)
    growth = (_ERROR_SHARE * np.sqrt(lead)).astype(np.float32)
    spread: Values = np.multiply.outer(growth, _daily_change(series[name], series.time))
    return spread.clip(max=FASTEST / 2)


def _daily_change(values: Values, time: Times) -> Values:
    """Each cell's RMS change between frames about a day apart."""
    later = np.searchsorted(time, time + DAY - HOUR).clip(max=len(time) - 1)
    rows = np.flatnonzero(abs(time[later] - time - DAY) <= 2 * HOUR)
    squares, pairs = np.zeros((2, *values.shape[1:]), np.float32)
    for row in rows[:: ceil(len(rows) / _MOST_PAIRS) or 1]:
        change = values[later[row]] - values[row]
        squares += np.nan_to_num(change) ** 2
        pairs += np.isfinite(change)
    least = np.fmax(_LEAST_CHANGE_OF_SPEED * np.fmax.reduce(abs(values[-24:])), _LEAST_CHANGE)
    return np.asarray(np.maximum(np.sqrt(squares / pairs.clip(min=1)), least), np.float32)


def _carry_on(
    ahead: dict[str, Values], time: Times, followed: int, series: Field, model: Model, wind: Field | None
) -> list[str]:
    """Fill the frames past the guidance. The model's error comes on top of the guidance's at its end."""
    assert series.time is not None
    step = STEP_LENGTHS[model.manifest.step]
    made = run_model(_values_alone(series), model, min(ceil((time[-1] - series.time[-1]) / step), len(time)), wind)
    for name, values in _at(made, time[followed:]).items():
        ahead[name][followed:] = np.hypot(ahead[name][followed:], values) if name.endswith("_std") else values
    _drop_spread_if_model_has_none(ahead, made)
    return [*made.notes, f"{model.id.name} carries on from {describe(time[followed])}."]


def _fill_holes(ahead: dict[str, Values], time: Times, past: Field, model: Model, wind: Field | None) -> list[str]:
    """Where the guidance has nothing for a cell that was observed, forecast from the observations alone."""
    holes = np.isnan(ahead["u"]) & np.isfinite(past.u[-1])
    if holes.any():
        with suppress(InvalidInput):  # From too short a past, the holes stay empty.
            made = run_model(_values_alone(past), model, len(time), wind)
            for name, values in _at(made, time).items():
                np.copyto(ahead[name], values, where=holes)
            _drop_spread_if_model_has_none(ahead, made)
            return [f"Where the provider's forecast has no value, {model.id.name} forecasts from the observed frames."]
    return []


def _drop_spread_if_model_has_none(ahead: dict[str, Values], made: Forecast) -> None:
    """The provider's spread alone would be far too small for the model's values."""
    for name in ahead.keys() - made.variables.keys():
        del ahead[name]


def _at(made: Forecast, time: Times) -> dict[str, Values]:
    """The model's frames lie up to an hour beside the answer's, if the guidance ends off the answer's hours."""
    own = made.time
    assert own is not None
    return {
        name: linear_in_time(values, own, time.clip(own[0], own[-1]), DAY) for name, values in made.variables.items()
    }


def _values_alone(field: Field) -> Field:
    return field if field.u_std is None else replace(field, variables={name: field[name] for name in "uv"})
