"""Keeping a site's currents: frames at any rate, their daily means, and a provider's forecast."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean import clock
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, LATEST, SECOND, describe, frame_interval, start_of_day
from oceanahead.ocean.types import Times, Values
from oceanahead.physics.daily import daily_means
from oceanahead.sites.cells import on_grid
from oceanahead.sites.changes import MOST_TIMES, Changes, check_times
from oceanahead.sites.options import interval_of_means
from oceanahead.sites.window import guidance_interval, stored_field
from oceanahead.storage.fields import FieldTimeline
from oceanahead.storage.packing import Arrays
from oceanahead.storage.site_data import SiteData
from oceanahead.storage.timelines import seconds

MOST_GUIDANCE_DAYS = 16
_MIDNIGHT_AND_NOON = 12 * 3600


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
    seen = int(np.searchsorted(time, now, "right"))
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
    if seen:
        observed = field if seen == len(time) else field.frames(slice(seen))
        (_keep_days if interval == DAY else _keep_frames)(site, observed, time[:seen], interval, changes)
        # An old push that is sent again must not change how later ones are read.
        if site.interval != interval and changes:
            site.set_interval(interval)
    if seen < len(time):
        _keep_guidance(site, field.frames(slice(seen, None)), interval, now, changes)
    if (overtaken := _observed_until(site)) is not None:
        site.guidance.delete_until(overtaken)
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


def _keep_days(site: SiteData, field: Field, time: Times, interval: np.timedelta64, changes: Changes) -> None:
    days = daily_means(field, interval)
    dates, rows = np.unique(start_of_day(time), return_index=True)
    if not (observed := _rows_with_values(days)):
        raise InvalidInput("no_data", "Every current in the push is missing.")
    pushed = (Frame(dates[day], _vectors(days, day), {"stamp": np.array(seconds(time[rows[day]]))}) for day in observed)
    _keep(site.days, pushed, changes)
    if empty := len(dates) - len(observed):
        changes.notes.append(f"Left out {empty} day(s) with no value.")


def _keep_frames(site: SiteData, field: Field, time: Times, interval: np.timedelta64, changes: Changes) -> None:
    details = {} if field.frame_span is None else {"span": np.array(field.frame_span // SECOND)}
    pushed = (Frame(moment, _vectors(field, row), details) for row, moment in enumerate(time))
    changes.frames = list(_keep(site.frames, pushed, Changes()).times)
    revised = set(start_of_day(np.array(changes.frames, "datetime64[s]")))
    open_days: list[np.datetime64] = []

    def whole_days() -> Iterator[Frame]:
        # A day that lacks its first or last frame becomes whole once the record runs past it.
        for day in np.unique(start_of_day(_with_neighbours(site.frames, time, time[0], time[-1]))):
            if day in revised or not len(site.days.oldest_times(1, day, day)):
                if (vectors := _mean_of_day(site, day, interval)) is not None:
                    yield Frame(day, vectors, {})
                elif time[0] < day + DAY and day <= time[-1]:
                    open_days.append(day)

    _keep(site.days, whole_days(), changes)
    if open_days:
        changes.notes.append(
            f"{len(open_days)} day(s) are not whole yet, the last being {describe(open_days[-1])}. "
            f"A day counts once frames {_hours(interval)} apart cover it."
        )


def _keep_guidance(
    site: SiteData, field: Field, interval: np.timedelta64, now: np.datetime64, changes: Changes
) -> None:
    """Where runs overlap, the one with the later `now` wins."""
    field = daily_means(field, DAY) if interval == DAY else field
    assert field.time is not None
    if (earlier := guidance_interval(site)) is not None and (earlier == DAY) != (interval == DAY):
        site.guidance.delete_until(LATEST)  # Daily means and finer frames do not make one series.
    observed_until = _observed_until(site)
    details = {"issued": np.array(seconds(now)), "interval": np.array(interval // SECOND)}
    for row in _rows_with_values(field):
        time, vectors = field.time[row], _vectors(field, row)
        stored = site.guidance.at([time]).get(time)
        is_outdated = stored is not None and stored.arrays["issued"] > seconds(now)
        if not is_outdated and (observed_until is None or time > observed_until):
            changes.guidance += stored is None or not _same(site.guidance.vectors(np.array([time]))[:, 0], vectors)
            site.guidance.put_frame(time, vectors, details)
    changes.notes.append(f"Took the frames after {describe(now)} as a provider's forecast, not as observations.")


def _observed_until(site: SiteData) -> np.datetime64 | None:
    """Guidance up to this time has been overtaken by observations."""
    last_day_ends = site.days.newest_times(1) + DAY - SECOND
    ends = [*last_day_ends] if guidance_interval(site) == DAY else [*last_day_ends, *site.frames.newest_times(1)]
    return max(ends, default=None)


def _keep(timeline: FieldTimeline, pushed: Iterable[Frame], changes: Changes) -> Changes:
    """Store the frames that are not there yet, or are there with other values."""
    for time, vectors, details in pushed:
        stored = timeline.oldest_times(1, time, time)
        if len(stored) and _same(timeline.vectors(stored)[:, 0], vectors):
            changes.unchanged += 1
        else:
            timeline.put_frame(time, vectors, details)
            (changes.revised if len(stored) else changes.added).append(time)
    return changes


def _with_neighbours(frames: FieldTimeline, time: Times, first: np.datetime64, last: np.datetime64) -> Times:
    return np.concatenate([frames.newest_times(1, first - SECOND), time, frames.oldest_times(1, last + SECOND)])


def _mean_of_day(site: SiteData, day: np.datetime64, interval: np.timedelta64) -> Values | None:
    """The mean that the whole record of frames would give for `day`, if it gives one."""
    end = day + DAY - SECOND
    time = _with_neighbours(site.frames, site.frames.oldest_times(2 * MOST_TIMES, day, end), day, end)
    try:
        means = daily_means(stored_field(site.grid, [(site.frames, time)]), interval)
    except InvalidInput:  # No day is whole.
        return None
    rows = np.flatnonzero(means.time == day)
    return _vectors(means, rows[0]) if len(rows) and not np.isnan(means.u[rows[0]]).all() else None


def _rows_with_values(field: Field) -> list[int]:
    return [row for row, frame in enumerate(field.u) if not np.isnan(frame).all()]


def _vectors(field: Field, row: int) -> Values:
    return np.stack([field.u[row], field.v[row]])


def _same(a: Values, b: Values | None) -> bool:
    return b is not None and np.array_equal(a, b, equal_nan=True)


def _hours(interval: np.timedelta64) -> str:
    return f"{interval / HOUR:.4g}h"
