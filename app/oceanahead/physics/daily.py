"""Currents at any rate as daily means."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, describe, frame_interval, start_of_day
from oceanahead.ocean.types import Indices, Mask, Times, Values

# With less of a day than this, the tide would be left in its mean.
LEAST_SHARE_OF_DAY = 0.75


class _Days(NamedTuple):
    """The UTC days that sorted frames fall on."""

    days: Times
    starts: Indices
    whole: Mask
    gappy: Mask


def daily_means(field: Field, interval: np.timedelta64 | None = None) -> Field:
    """One frame for each whole UTC day, in order and stamped 00:00.

    `interval` is the time between frames, for a caller who knows better than their stamps.
    """
    field = field.in_time_order()
    if field.time is None:
        return field
    time = field.time
    if interval is None:
        interval = frame_interval(time, field.frame_span)
        interval = DAY if interval == DAY // 2 and _is_stamped_twice(field, time) else interval
    if interval >= DAY:
        day = start_of_day(time)
        return field if (day == time).all() else replace(field, time=day).in_time_order()

    days, starts, whole, gappy = _days(time, interval)
    rate = f"frames {interval / HOUR:.3g} h apart"
    if not whole.any():
        raise InvalidInput(
            "too_few_days",
            f"The {rate}, from {describe(time[0])} to {describe(time[-1])}, cover no whole UTC day.",
        )
    notes = [f"Averaged {rate} into daily means (UTC days)."]
    if not whole.all():
        notes.append(f"Dropped incomplete day(s): {_listed(days[~whole])}.")
    if gappy.any():
        notes.append(f"Some frames are missing from the mean of {_listed(days[gappy])}.")
    spans = list(zip(starts[whole], np.append(starts[1:], len(time))[whole], strict=True))
    least = LEAST_SHARE_OF_DAY * _frames_in_day(interval)
    means = {name: np.stack([_mean(values[a:b], least) for a, b in spans]) for name, values in field.variables.items()}
    return replace(field, time=days[whole], frame_span=None, notes=(*field.notes, *notes), variables=means)


def whole_days(time: Times, interval: np.timedelta64) -> Times:
    """The UTC days that `daily_means` makes of sorted frames that are `interval` apart."""
    days, _, whole, _ = _days(time, interval)
    return days if interval >= DAY else days[whole]


def start_of_window(time: Times, last_days: int, span: np.timedelta64 | None = None) -> np.datetime64:
    """The earliest of these frames that a forecast from `last_days` days needs, to be as if it had all."""
    time = np.unique(time)
    interval = frame_interval(time, span)
    # Frames 12 h apart may turn out to be daily means that are stamped twice.
    readings = (interval, DAY) if interval == DAY // 2 else (interval,)
    row = min(_first_row(time, last_days, reading) for reading in readings)
    start: np.datetime64 = time[row if frame_interval(time[row:], span) == interval else 0]
    return start


def _first_row(time: Times, last_days: int, interval: np.timedelta64) -> int:
    days, starts, whole, _ = _days(time, interval)
    days, starts = (days, starts) if interval >= DAY else (days[whole], starts[whole])
    if not len(days):
        return 0
    # If the window's first day is missing, one from before it shows that the window is not short.
    first = max(int(np.searchsorted(days, days[-1] - (last_days - 1) * DAY, "right")) - 1, 0)
    if len(days) > 1:
        # The closest two days show whether the series is daily at all.
        first = min(first, len(days) - 2 - int(np.diff(days)[::-1].argmin()))
    row = int(starts[first])
    # An hourly model also reads the incomplete days at the start of a short series.
    row = min(row, int(np.searchsorted(time, days[-1] - (last_days - 1) * DAY)))
    # A day that starts late counts as whole only when something comes before it.
    return row - bool(row and interval < DAY and time[row] - days[first] >= interval)


def _days(time: Times, interval: np.timedelta64) -> _Days:
    days, starts = np.unique(start_of_day(time), return_index=True)
    # Clocks and rounding shift stamps a little, and frames bunched together cover no more than one does.
    slack = interval // 10
    covers = np.minimum(np.diff(time, prepend=time[0] - interval) / (interval - slack), 1)
    covers[starts] = 1
    held, expected = np.add.reduceat(covers, starts), _frames_in_day(interval)
    whole = held >= LEAST_SHARE_OF_DAY * expected
    whole[0] &= time[0] - days[0] < interval
    whole[-1] &= time[-1] - days[-1] >= DAY - interval - slack
    return _Days(days, starts, whole, whole & (held < expected))


def _frames_in_day(interval: np.timedelta64) -> int:
    return int(DAY / interval + 0.1)


def _is_stamped_twice(field: Field, time: Times) -> bool:
    """Whether these are daily means, each given once or twice, at 00:00 and at 12:00."""
    day = start_of_day(time)
    return not ((time - day) % (DAY // 2)).any() and all(
        np.allclose(values[row], values[row + 1], 0, 1e-6, equal_nan=True)
        for row in np.flatnonzero(day[1:] == day[:-1])
        for values in (field.u, field.v)
    )


def _mean(frames: Values, least_count: float) -> Values:
    count = np.isfinite(frames).sum(axis=0)
    mean = np.nansum(frames, axis=0) / np.where(count >= least_count, count, np.nan)
    return np.asarray(mean, np.float32)


def _listed(days: Times, most: int = 3) -> str:
    rest = f" and {len(days) - most} more" if len(days) > most else ""
    return ", ".join(describe(day) for day in days[:most]) + rest
