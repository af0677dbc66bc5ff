"""Currents at any rate as daily means."""

from dataclasses import replace

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.times import DAY, HOUR, describe, start_of_day
from oceanahead.ocean.types import Times, Values

# With less of a day than this, the tide would be left in its mean.
LEAST_SHARE_OF_DAY = 0.75
_LONGEST_PART_OF_DAY = 18 * HOUR


def frame_interval(time: Times) -> np.timedelta64:
    """The usual gap between sorted frames that are finer than daily; otherwise one day."""
    gaps = np.sort(time[1:] - time[:-1])
    usual: np.timedelta64 = gaps[len(gaps) // 2] if len(gaps) else DAY
    return usual if usual <= _LONGEST_PART_OF_DAY else DAY


def daily_means(field: CurrentField, interval: np.timedelta64 | None = None) -> CurrentField:
    """One frame for each whole UTC day, in order and stamped 00:00.

    `interval` is the time between frames, for a caller who knows better than their stamps.
    """
    field = field.in_time_order()
    if field.time is None:
        return field
    interval = frame_interval(field.time) if interval is None else interval
    day_of_frame = start_of_day(field.time)
    if interval >= DAY:
        return (
            field if (day_of_frame == field.time).all() else replace(field, time=day_of_frame).in_time_order()
        )

    days, starts = np.unique(day_of_frame, return_index=True)
    ends = np.append(starts[1:], len(day_of_frame))
    slot = (field.time - day_of_frame) // interval
    slots_in_day = DAY // interval
    held = np.array([len(np.unique(slot[a:b])) for a, b in zip(starts, ends, strict=True)])
    whole = held >= LEAST_SHARE_OF_DAY * slots_in_day
    whole[0] &= slot[0] == 0
    whole[-1] &= slot[-1] >= slots_in_day - 1
    rate = f"frames {interval / HOUR:g} h apart"
    if not whole.any():
        raise InvalidInput(
            "too_few_days",
            f"The {rate}, from {describe(field.time[0])} to {describe(field.time[-1])}, cover no whole UTC day.",
        )
    notes = [f"Averaged {rate} into daily means (UTC days)."]
    if not whole.all():
        notes.append(f"Dropped incomplete day(s): {_listed(days[~whole])}.")
    if (gappy := whole & (held < slots_in_day)).any():
        notes.append(f"Some frames are missing from the mean of {_listed(days[gappy])}.")
    spans = list(zip(starts[whole], ends[whole], strict=True))
    means = {
        name: np.stack([_mean(values[a:b], LEAST_SHARE_OF_DAY * slots_in_day) for a, b in spans])
        for name, values in field.components.items()
    }
    return replace(field, time=days[whole], notes=(*field.notes, *notes), **means)  # type: ignore[arg-type]


def _mean(frames: Values, least_count: float) -> Values:
    count = np.isfinite(frames).sum(axis=0)
    mean = np.nansum(frames, axis=0) / np.where(count >= least_count, count, np.nan)
    return np.asarray(mean, np.float32)


def _listed(days: Times, most: int = 3) -> str:
    rest = f" and {len(days) - most} more" if len(days) > most else ""
    return ", ".join(describe(day) for day in days[:most]) + rest
