"""A site's currents: frames at any rate come in, and whole days are kept."""

from collections.abc import Iterator, Sequence

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, SECOND, describe, frame_interval, start_of_day
from oceanahead.ocean.types import Times
from oceanahead.physics.daily import daily_means
from oceanahead.sites.changes import Changes, check_times, keep
from oceanahead.sites.grid import on_grid, packed, unpacked
from oceanahead.sites.options import interval_of_means
from oceanahead.storage.packing import Arrays
from oceanahead.storage.series import Record, Series, seconds

_MIDNIGHT_AND_NOON = 12 * 3600


def field_of(records: Sequence[Record], grid: Arrays) -> Field:
    variables = {name: np.stack([record.arrays[name] for record in records]) for name in "uv"}
    return Field(variables=variables, grid=unpacked(grid), time=np.array([record.time for record in records]))


def keep_currents(series: Series, field: Field, interval: np.timedelta64 | None) -> Changes:
    """Store a field, and tell which whole days that adds or revises."""
    field = field.with_variables(u_std=None, v_std=None).in_time_order()
    if (time := field.time) is None:
        raise InvalidInput("missing_field", "A site keeps currents by date, so the push needs time.")
    check_times(time)
    if not series.grid:
        series.set_grid(packed(field.grid))
    field = on_grid(field, unpacked(series.grid))
    notes = []
    if interval is None:
        interval = _interval(time, field.frame_span, series.interval)
        if interval == DAY and len(time) == 1 and not field.frame_span:
            _check_lone_frame(series, time[0], _vectors(field, 0))
            if seconds(time[0]) % _MIDNIGHT_AND_NOON:
                notes.append(f"Took the frame of {describe(time[0])} as its day's mean. If it is not, give interval.")
    is_daily = interval == DAY
    changes = _keep_days(series, field, time) if is_daily else _keep_frames(series, field, time, interval)
    # An old push that is sent again must not change how later ones are read.
    if series.interval != interval and (changes.frames or len(changes.times)):
        series.set_interval(interval)
    changes.notes += notes
    return changes


def _interval(time: Times, span: np.timedelta64 | None, earlier: np.timedelta64 | None) -> np.timedelta64:
    """The time between a push's frames, as its time bounds, its times and the site's earlier pushes show."""
    if span:
        return interval_of_means(time, span)
    shown = frame_interval(time)
    if earlier is None or earlier == DAY:
        return shown
    if len(time) > 1 and shown == DAY:
        raise InvalidInput(
            "unclear_interval",
            f"These frames are a day apart, and the site's earlier ones {_hours(earlier)}. "
            f"Give interval=1d if they are daily means, or else interval={_hours(earlier)}.",
        )
    return min(shown, earlier)


def _check_lone_frame(series: Series, time: np.datetime64, vectors: Arrays) -> None:
    """An hourly job that forgot `interval` would pass each frame off as a revised daily mean."""
    day = start_of_day(np.array([time]))[0]
    stored = series.observations.at([day]).get(day)
    if stored is None or _same(stored.arrays, vectors):
        return
    stamps = {seconds(time), int(stored.arrays.get("stamp", seconds(day)))}
    if len(stamps) > 1 and any(stamp % _MIDNIGHT_AND_NOON for stamp in stamps):
        raise InvalidInput(
            "unclear_interval",
            f"{describe(day)} already has a daily mean, stamped with another time than {describe(time)}. "
            "If these are frames of a day, push them all with their interval, such as interval=1h. "
            "To revise the mean, give interval=1d.",
        )


def _keep_days(series: Series, field: Field, time: Times) -> Changes:
    days = daily_means(field, DAY)
    dates, rows = np.unique(start_of_day(time), return_index=True)
    observed = np.flatnonzero(~np.isnan(days.u).reshape(len(dates), -1).all(axis=1)).tolist()
    if not observed:
        raise InvalidInput("no_data", "Every current in the push is missing.")
    pushed = ((dates[day], _vectors(days, day) | {"stamp": np.array(seconds(time[rows[day]]))}) for day in observed)
    changes = keep(series.observations, pushed, _same)
    if empty := len(dates) - len(observed):
        changes.notes.append(f"Left out {empty} day(s) with no value.")
    return changes


def _keep_frames(series: Series, field: Field, time: Times, interval: np.timedelta64) -> Changes:
    frames = keep(series.frames, ((moment, _vectors(field, row)) for row, moment in enumerate(time)), _same)
    # A day that lacks its first or last frame becomes whole once the record runs past it.
    beside = series.frames.last(1, time[0] - SECOND) + series.frames.first(time[-1] + SECOND)
    revised = set(start_of_day(frames.times))
    open_days: list[np.datetime64] = []

    def whole_days() -> Iterator[tuple[np.datetime64, Arrays]]:
        for day in np.unique(start_of_day(np.array([*time, *(record.time for record in beside)]))):
            if day in revised or not series.observations.at([day]):
                if vectors := _mean_of_day(series, day, interval):
                    yield day, vectors
                elif time[0] < day + DAY and day <= time[-1]:
                    open_days.append(day)

    changes = keep(series.observations, whole_days(), _same)
    changes.frames = len(frames.times)
    if open_days:
        changes.notes.append(
            f"{len(open_days)} day(s) are not whole yet, the last being {describe(open_days[-1])}. "
            f"A day counts once frames {_hours(interval)} apart cover it."
        )
    return changes


def _mean_of_day(series: Series, day: np.datetime64, interval: np.timedelta64) -> Arrays | None:
    """The mean that the whole record of frames would give for `day`, if it gives one."""
    frames = series.frames
    field = field_of(
        frames.last(1, day - SECOND) + frames.between(day, day + DAY) + frames.first(day + DAY), series.grid
    )
    try:
        means = daily_means(field, interval)
    except InvalidInput:  # No day is whole.
        return None
    rows = np.flatnonzero(means.time == day)
    return _vectors(means, rows[0]) if len(rows) and not np.isnan(means.u[rows[0]]).all() else None


def _vectors(field: Field, row: int) -> Arrays:
    return {"u": field.u[row], "v": field.v[row]}


def _same(a: Arrays, b: Arrays) -> bool:
    return all(np.array_equal(a[name], b[name], equal_nan=True) for name in "uv")


def _hours(interval: np.timedelta64) -> str:
    return f"{interval / HOUR:.4g}h"
