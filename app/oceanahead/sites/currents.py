"""Keeping a site's currents: frames at any rate, their daily means, and a provider's forecast."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.guidance import observed_rows
from oceanahead.ocean import clock
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import (
    DAY,
    EARLIEST,
    HOUR,
    LATEST,
    LONGEST_HOURLY_GAP,
    SECOND,
    describe,
    frame_interval,
    start_of_day,
)
from oceanahead.ocean.types import Mask, Times, Values
from oceanahead.physics.daily import daily_means
from oceanahead.sites.cells import on_grid
from oceanahead.sites.changes import MOST_TIMES, Changes, check_times
from oceanahead.sites.options import interval_of_means
from oceanahead.sites.window import guidance_interval, stored_field
from oceanahead.storage.fields import STAND_IN, FieldTimeline
from oceanahead.storage.packing import Arrays
from oceanahead.storage.site_data import SiteData
from oceanahead.storage.timelines import seconds

MOST_GUIDANCE_DAYS = 16
_MIDNIGHT_AND_NOON = 12 * 3600
_RECENT = 3 * DAY
_STAND_IN: Arrays = {STAND_IN: np.array(True)}


class Frame(NamedTuple):
    time: np.datetime64
    vectors: Values
    """u and v, stacked."""
    details: Arrays


def keep_currents(site: SiteData, field: Field, interval: np.timedelta64 | None, now: np.datetime64 | None) -> Changes:
    """Store a field, and tell what that changes. Frames after `now`, which is the clock by default, are guidance."""
    field = field.with_variables(u_std=None, v_std=None).in_time_order()
    if (time := field.time) is None:
        raise InvalidInput("missing_field", "A site keeps currents by date, so the push needs time.")
    now = clock.now() if now is None else now
    seen = observed_rows(field, now)
    check_times(time, MOST_GUIDANCE_DAYS, f"A forecast may reach {MOST_GUIDANCE_DAYS} days ahead: crop it with until.")
    check_times(time[:seen], 1, "Frames up to now are observations: check now.")
    if not site.has_grid:
        site.set_grid(field.grid)
    field, changes = on_grid(field, site.grid), Changes()
    if field.grid.seabed is not None and not _same(field.grid.seabed, site.grid.seabed):
        site.set_grid(field.grid)
        changes.has_new_seabed = True
    if interval is None:
        interval = _interval(time, field.frame_span, site.interval)
        if interval == DAY and len(time) == seen == 1 and not field.frame_span:
            changes.notes += _check_lone_frame(site, time[0], _vectors(field, 0))
    if interval == DAY and start_of_day(time)[-1] + DAY > now and _has_recent_frames(site, now):
        _keep_guidance(site, field, interval, now, changes)
        return changes
    if seen < len(time):
        _keep_stand_ins(site, min(now, time[0] - SECOND), changes)
    if seen:
        observed = field if seen == len(time) else field.frames(slice(seen))
        if interval == DAY:
            _keep_days(site, observed, time[:seen], changes)
        else:
            details = {} if field.frame_span is None else {"span": np.array(field.frame_span // SECOND)}
            pushed = (Frame(moment, _vectors(observed, row), details) for row, moment in enumerate(time[:seen]))
            _keep_frames(site, pushed, time[:seen], interval, changes)
        # An old push that is sent again must not change how later ones are read.
        if site.interval != interval and changes:
            site.set_interval(interval)
    if seen < len(time):
        is_joined = seen > 0 and time[seen] - time[seen - 1] <= LONGEST_HOURLY_GAP
        ahead = field.frames(slice(seen, None))
        _keep_guidance(site, ahead, interval, now, changes, follows=time[seen - 1] if is_joined else None)
    if (overtaken := _observed_until(site)) is not None:
        site.guidance.delete(EARLIEST, overtaken)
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


def _has_recent_frames(site: SiteData, now: np.datetime64) -> bool:
    """Beside those, a provider's daily means are all guidance. As observations, they would take the tide's place."""
    return bool((site.frames.newest_times(1) > now - _RECENT).any())


def _check_lone_frame(site: SiteData, time: np.datetime64, vectors: Values) -> list[str]:
    """An hourly job that forgot `interval` would pass each frame off as a revised daily mean. Returns notes."""
    day = start_of_day(np.array([time]))
    if (stored := site.days.at(day).get(day[0])) and not _same(site.days.vectors(day)[:, 0], vectors):
        stamps = {seconds(time), int(stored.arrays.get("stamp", seconds(day[0])))}
        if len(stamps) > 1 and any(stamp % _MIDNIGHT_AND_NOON for stamp in stamps):
            raise InvalidInput(
                "unclear_interval",
                f"{describe(day[0])} already has a daily mean, stamped with another time than {describe(time)}. "
                "If these are frames of a day, push them all with their interval, such as interval=1h. "
                "To revise the mean, give interval=1d.",
            )
    if seconds(time) % _MIDNIGHT_AND_NOON:
        return [f"Took the frame of {describe(time)} as its day's mean. If it is not, give interval."]
    return []


def _keep_days(site: SiteData, field: Field, time: Times, changes: Changes) -> None:
    days = daily_means(field, DAY)
    dates, rows = np.unique(start_of_day(time), return_index=True)
    if not (observed := _rows_with_values(days)):
        raise InvalidInput("no_data", "Every current in the push is missing.")
    pushed = (Frame(dates[day], _vectors(days, day), {"stamp": np.array(seconds(time[rows[day]]))}) for day in observed)
    _keep(site.days, pushed, changes)
    if empty := len(dates) - len(observed):
        changes.notes.append(f"Left out {empty} day(s) with no value.")


def _keep_stand_ins(site: SiteData, until: np.datetime64, changes: Changes) -> None:
    """Many providers' runs hold no past. For the time up to a new run, the run before it is all that is known."""
    interval = guidance_interval(site)
    time = site.guidance.oldest_times(MOST_TIMES, until=until - DAY + SECOND if interval == DAY else until)
    if interval is None or not len(time):
        return
    frames = (Frame(moment, site.guidance.vectors(np.array([moment]))[:, 0], _STAND_IN) for moment in time)
    if interval == DAY:
        _keep(site.days, frames, changes)
    else:
        _keep_frames(site, frames, time, interval, changes)
    # Any note about a day that is not whole yet was premature.
    changes.notes = [f"{len(time)} frame(s) of the earlier run stand in for observations. None is scored against."]


def _keep_frames(
    site: SiteData, pushed: Iterable[Frame], time: Times, interval: np.timedelta64, changes: Changes
) -> None:
    changed = _keep(site.frames, pushed, Changes()).times
    changes.frames += list(changed)
    revised = set(start_of_day(changed))
    open_days: list[np.datetime64] = []

    def whole_days() -> Iterator[Frame]:
        # A day that lacks its first or last frame becomes whole once the record runs past it.
        for day in np.unique(start_of_day(_with_neighbours(site.frames, time, time[0], time[-1]))):
            if day in revised or not len(site.days.oldest_times(1, day, day)):
                if (mean := _mean_of_day(site, day, interval)) is not None:
                    yield mean
                elif time[0] < day + DAY and day <= time[-1]:
                    open_days.append(day)

    _keep(site.days, whole_days(), changes)
    if open_days:
        changes.notes.append(
            f"{len(open_days)} day(s) are not whole yet, the last being {describe(open_days[-1])}. "
            f"A day counts once frames {_hours(interval)} apart cover it."
        )


def _keep_guidance(
    site: SiteData,
    field: Field,
    interval: np.timedelta64,
    now: np.datetime64,
    changes: Changes,
    follows: np.datetime64 | None = None,
) -> None:
    """Where runs overlap, the one with the later `now` wins. A run reaches back to the frame that it `follows`."""
    field = daily_means(field, DAY) if interval == DAY else field
    assert field.time is not None
    if (earlier := guidance_interval(site)) is not None and (earlier == DAY) != (interval == DAY):
        site.guidance.delete(EARLIEST, LATEST)  # Daily means and finer frames do not make one series.
    stored = site.guidance.oldest_times(MOST_TIMES)
    is_newer = np.array([site.guidance.details(time)["issued"] > seconds(now) for time in stored], bool)
    is_wanted = ~_is_within(field.time, stored[is_newer])
    if (observed_until := _observed_until(site)) is not None:
        is_wanted &= field.time > observed_until
    rows = [row for row in _rows_with_values(field) if is_wanted[row]]
    # Runs need not share their stamps, and two that were interleaved would zigzag.
    covered = field.time[rows] if follows is None else np.insert(field.time[rows], 0, follows + SECOND)
    for time in np.setdiff1d(stored[~is_newer & _is_within(stored, covered)], field.time[rows]):
        site.guidance.delete(time, time)
        changes.guidance += 1
    details = {"issued": np.array(seconds(now)), "interval": np.array(interval // SECOND)}
    for row in rows:
        time, vectors = field.time[row], _vectors(field, row)
        changes.guidance += time not in stored or not _same(site.guidance.vectors(np.array([time]))[:, 0], vectors)
        site.guidance.put_frame(time, vectors, details)
    first = describe(field.time[0])
    changes.notes.append(f"Took the frames from {first} on as a provider's forecast, not as observations.")


def _is_within(time: Times, run: Times) -> Mask:
    return (time >= run[0]) & (time <= run[-1]) if len(run) else np.zeros(len(time), bool)


def _observed_until(site: SiteData) -> np.datetime64 | None:
    """Guidance up to this time has been overtaken by observations."""
    last_day_ends = site.days.newest_times(1) + DAY - SECOND
    ends = [*last_day_ends] if guidance_interval(site) == DAY else [*last_day_ends, *site.frames.newest_times(1)]
    return max(ends, default=None)


def _keep(timeline: FieldTimeline, pushed: Iterable[Frame], changes: Changes) -> Changes:
    """Store the frames that are not there yet, or are there with other values."""
    for time, vectors, details in pushed:
        stored = timeline.at([time]).get(time)
        is_alike = stored is not None and (STAND_IN in stored.arrays) == (STAND_IN in details)
        if is_alike and _same(timeline.vectors(np.array([time]))[:, 0], vectors):
            changes.unchanged += 1
        else:
            timeline.put_frame(time, vectors, details)
            (changes.revised if stored else changes.added).append(time)
    return changes


def _with_neighbours(frames: FieldTimeline, time: Times, first: np.datetime64, last: np.datetime64) -> Times:
    return np.concatenate([frames.newest_times(1, first - SECOND), time, frames.oldest_times(1, last + SECOND)])


def _mean_of_day(site: SiteData, day: np.datetime64, interval: np.timedelta64) -> Frame | None:
    """The mean that the whole record of frames would give for `day`, if it gives one."""
    end = day + DAY - SECOND
    own = site.frames.oldest_times(2 * MOST_TIMES, day, end)
    time = _with_neighbours(site.frames, own, day, end)
    try:
        means = daily_means(stored_field(site.grid, [(site.frames, time)]), interval)
    except InvalidInput:  # No day is whole.
        return None
    rows = np.flatnonzero(means.time == day)
    if not len(rows) or np.isnan(means.u[rows[0]]).all():
        return None
    return Frame(day, _vectors(means, rows[0]), {} if len(site.frames.measured(own)) == len(own) else _STAND_IN)


def _rows_with_values(field: Field) -> list[int]:
    return [row for row, frame in enumerate(field.u) if not np.isnan(frame).all()]


def _vectors(field: Field, row: int) -> Values:
    return np.stack([field.u[row], field.v[row]])


def _same(a: Values, b: Values | None) -> bool:
    return b is not None and np.array_equal(a, b, equal_nan=True)


def _hours(interval: np.timedelta64) -> str:
    return f"{interval / HOUR:.4g}h"
