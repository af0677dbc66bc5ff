"""Forecasts from one moment of a series, each beside what then happened.

An origin is the first row that a forecast does not see.
"""

from dataclasses import dataclass

import numpy as np

from oceanahead.forecast.currents.guidance import forecast_ahead
from oceanahead.forecast.sound.cadence import CADENCE_PROFILES
from oceanahead.forecast.sound.place import forecast_profiles
from oceanahead.forecast.sound.series import forecast_levels
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, LATEST
from oceanahead.ocean.types import Float64Array, Indices, Values
from oceanahead.physics.layers import layer_thickness

Series = Field | Profiles

# Rows that every forecast has behind it, unless the caller names the first origin.
LEAST_HISTORY = 10
_DAYS_SENT = 30
# A profile that comes this many usual gaps late follows a break in the record, and is not a next step.
_LONGEST_GAP = 3


@dataclass(frozen=True)
class Case:
    """One step of one forecast. Currents are (u and v, *cells); profiles are (depth,).

    A step of an hourly forecast has many frames: then all but `last` begin with an axis for its `rows`.
    """

    step: int
    row: int
    """Where `truth` is in the series."""
    truth: Values
    forecast: Values
    std: Values | None
    last: Values
    weight: Float64Array | float = 1.0
    rows: Indices | None = None


def cases_from(series: Series, origin: int, model: Model, steps: int, wind: Field | None = None) -> list[Case]:
    """The steps that can be scored. `series` is daily means, or profiles in order."""
    if isinstance(series, Profiles):
        return _profile_cases(series, origin, model, steps)
    return _current_cases(series, origin, model, steps, wind)


def _current_cases(days: Field, origin: int, model: Model, steps: int, wind: Field | None) -> list[Case]:
    last = _vectors(days, origin - 1)
    targets = {}
    for row in range(origin, min(origin + steps, len(days.u))):
        step = row - origin + 1 if days.time is None else int((days.time[row] - days.time[origin - 1]) // DAY)
        if step <= steps and _overlap(days.u[row], last[0]):
            targets[step] = row
    if not targets:
        return []
    window = days.frames(slice(max(origin - max(_DAYS_SENT, model.manifest.window), 0), origin))
    made = forecast_ahead(window, model, max(targets), LATEST, wind)
    std = None if made.u_std is None or made.v_std is None else np.stack([made.u_std, made.v_std], 1)
    return [
        Case(step, row, _vectors(days, row), _vectors(made, step - 1), _step_of(std, step), last)
        for step, row in targets.items()
    ]


def _profile_cases(profiles: Profiles, origin: int, model: Model, steps: int) -> list[Case]:
    time, speed = profiles.time, profiles.sound_speed
    last, gaps = speed[origin - 1], np.diff(time[origin - 1 : origin + steps]) / DAY
    recent = np.diff(time[max(origin - LEAST_HISTORY, 0) : origin]) / DAY
    unbroken = np.logical_and.accumulate(gaps <= _LONGEST_GAP * np.median(recent if len(recent) else gaps))
    rows = [row for row in range(origin, origin + int(unbroken.sum())) if _overlap(speed[row], last)]
    if not rows:
        return []
    window = profiles.rows(slice(max(origin - max(CADENCE_PROFILES, model.manifest.window), 0), origin))
    forecast, std = _on_levels(window, model, time[rows])
    weight = layer_thickness(profiles.depth)
    return [
        Case(row - origin + 1, row, speed[row], forecast[index], _step_of(std, index + 1), last, weight)
        for index, row in enumerate(rows)
    ]


def _on_levels(window: Profiles, model: Model, at: np.ndarray) -> tuple[Values, Values | None]:
    """The model's own levels and, at any that it leaves out, the whole profile that a user would get."""
    made = forecast_levels(window, model, at=at)
    speed, std = made.sound_speed, made.sound_speed_std
    left_out = np.isnan(speed[0]) & np.isfinite(window.sound_speed[-1])
    if left_out.any():
        whole = forecast_profiles(window, model, at=at.tolist(), bottom_depth=float(window.depth[-1]))
        for ours, theirs in ((speed, whole.sound_speed), (std, whole.sound_speed_std)):
            if ours is not None and theirs is not None:
                ours[:, left_out] = [np.interp(window.depth[left_out], whole.depth, row) for row in theirs]
    return speed, std


def _vectors(field: Field, row: int) -> Values:
    return np.stack([field.u[row], field.v[row]])


def _step_of(values: Values | None, step: int) -> Values | None:
    return None if values is None else values[step - 1]


def _overlap(a: Values, b: Values) -> bool:
    return bool(np.isfinite(a + b).any())
