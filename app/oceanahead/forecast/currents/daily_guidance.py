"""A provider's daily means that come after frames fine enough to show the tide.

They hold no tide, so they must not pass for the current at one hour. Instead they set each day's mean flow.
"""

from dataclasses import replace

import numpy as np

from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.times import DAY, HOUR, LONGEST_HOURLY_GAP, describe, start_of_day

# After the provider's last day, the model's own mean flow comes back over this long.
_FADING = 5 * DAY


def rows_before_daily_means(field: Field) -> int:
    """How many frames come before those at the end that stand alone, whole days apart. All, if there are none."""
    assert field.time is not None
    gaps = np.diff(field.time)
    if field.is_snapshots or field.step > LONGEST_HOURLY_GAP or not (gaps <= LONGEST_HOURLY_GAP).any():
        return len(field.u)
    rows = int(np.flatnonzero(gaps <= LONGEST_HOURLY_GAP)[-1]) + 2
    return len(field.u) if (gaps[rows:] % DAY).any() else rows


def split_off_daily_means(field: Field, seen: int) -> tuple[Field, Field | None]:
    """`field` less the frames after row `seen` that stand alone, and those of them that are daily means."""
    assert field.time is not None
    if seen in (0, len(field.u)) or field.step > LONGEST_HOURLY_GAP:
        return field, None
    is_close = np.diff(field.time) <= LONGEST_HOURLY_GAP
    if seen < len(is_close):
        is_close[seen - 1] = False  # A mean stamped just after the last observation is still a mean.
    is_lone = ~(np.r_[False, is_close] | np.r_[is_close, False])
    is_lone[:seen] = False
    if not is_lone.any():
        return field, None
    hours, lone = field.frames(np.flatnonzero(~is_lone)), field.frames(np.flatnonzero(is_lone))
    time = field.time[is_lone]
    come_last = is_lone[len(hours.u) :].all()
    if field.is_snapshots or (np.diff(time) % DAY).any() or not come_last:
        note = f"Left out {len(time)} frame(s) after now that are too far apart to show the tide."
        return hours.noted(note), None
    return hours, replace(lone, time=start_of_day(time), frame_span=None)


def followed_by(days: Field, means: Field) -> Field:
    """`days`, and then the provider's means of later days."""
    assert days.time is not None
    assert means.time is not None
    later = means.time > days.time[-1]
    joined = {name: np.concatenate([values, means[name][later]]) for name, values in days.variables.items()}
    return replace(days, variables=joined, time=np.concatenate([days.time, means.time[later]]))


def with_daily_means(hours: Forecast, means: Field, since: np.datetime64) -> Forecast:
    """The `hours` after `since`, shifted smoothly so that each whole day has the provider's mean."""
    assert hours.time is not None
    assert means.time is not None
    in_day = start_of_day(hours.time) == means.time[:, None]
    is_whole = (in_day & (hours.time > since)).sum(axis=1) == 24
    if not is_whole.any():
        return hours.noted("Left out the daily means after now: none is of a whole day that the model forecasts.")
    days, averaging = means.time[is_whole], (in_day[is_whole] / 24).astype(np.float32)

    # The shift runs straight from noon to noon, and is zero at `since`.
    noons = days + DAY // 2
    knots = (np.array([since, *noons, noons[-1] + _FADING]) - since) / HOUR
    ramps = np.stack([np.interp((hours.time - since) / HOUR, knots, one) for one in np.eye(len(knots))[1:-1]], axis=1)
    spreading = (ramps @ np.linalg.inv(averaging @ ramps)).astype(np.float32)
    shifted = {}
    for name in "uv":
        shortfall = np.nan_to_num(means[name][is_whole] - np.tensordot(averaging, hours[name], 1))
        shifted[name] = hours[name] + np.tensordot(spreading, shortfall, 1)
    return hours.with_variables(**shifted).noted(
        f"Took the frames a day apart as a provider's daily means, and followed them from {describe(days[0])} to "
        f"{describe(days[-1])}. The tide about them is {hours.model.name}'s."
    )
