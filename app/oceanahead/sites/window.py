"""The stored currents that a forecast starts from, on the cells that it needs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.ocean.grid import Grid, Picks
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.options import MOST_CURRENT_STEPS
from oceanahead.ocean.times import DAY, HOUR, SECOND, start_of_day
from oceanahead.ocean.types import Times
from oceanahead.physics.daily import daily_means
from oceanahead.sites.changes import MOST_TIMES
from oceanahead.storage.fields import FieldTimeline
from oceanahead.storage.site_data import SiteData

_RECENT_FRAMES = 100
_DAYS_FOLLOWED = (MOST_CURRENT_STEPS + 1) * DAY
NO_TIMES = np.array([], "datetime64[s]")


@dataclass(frozen=True)
class Period:
    since: np.datetime64 | None = None
    until: np.datetime64 | None = None
    now: np.datetime64 | None = None
    """Observations after it count as guidance."""

    @property
    def observed_until(self) -> np.datetime64 | None:
        return min((end for end in (self.until, self.now) if end is not None), default=None)


@dataclass(frozen=True)
class Window:
    field: Field
    """Observed frames, and then any guidance."""
    observed: int
    """How many of the frames are observed."""

    @property
    def now(self) -> np.datetime64:
        """Stored guidance stays guidance, however old it gets."""
        assert self.field.time is not None
        moment: np.datetime64 = self.field.time[self.observed - 1] if self.observed else self.field.time[0] - SECOND
        return moment


def stored_field(grid: Grid, parts: Sequence[tuple[FieldTimeline, Times]], picks: Picks | None = None) -> Field:
    """The frames of each timeline at its times, one after the other."""
    picked, time = grid.select(picks or {}), np.concatenate([time for _, time in parts])
    check_decoded_size(
        2 * len(time) * prod(picked.shape),
        f"The {len(time):,} stored frames that this needs",
        "Ask for less with box, max_depth or since.",
    )
    read = [timeline.vectors(time, picks) for timeline, time in parts if len(time)]
    u, v = read[0] if len(read) == 1 else np.concatenate(read, axis=1)
    return Field(variables={"u": u, "v": v}, grid=picked, time=time)


def guidance_interval(site: SiteData) -> np.timedelta64 | None:
    for record in site.guidance.at(site.guidance.newest_times(1)).values():
        return np.timedelta64(int(record.arrays["interval"]), "s")
    return None


def cadence_of(site: SiteData, period: Period) -> Field | None:
    """A field that has only the times of the newest frames, if those are finer than daily."""
    end = period.observed_until
    frames, day = site.frames.newest_times(_RECENT_FRAMES, end), site.days.newest_times(1, end)
    if len(frames) < 2 and not len(day) and guidance_interval(site) not in (None, DAY):
        frames = np.append(frames, site.guidance.oldest_times(_RECENT_FRAMES))
    if not len(frames) or (len(day) and frames[-1] < day[0]):
        return None
    return Field.of(blank=np.zeros((len(frames), 1), np.float32), time=frames)


def hourly_window(site: SiteData, days: int, period: Period, picks: Picks) -> Window:
    """The frames of the last `days` days, and any guidance. Daily means of guidance are stamped at noon."""
    past = site.frames.newest_times(1, period.observed_until)
    if len(past):
        past = site.frames.newest_times(MOST_TIMES, past[0], since=past[0] - days * DAY - HOUR)
        past = _from(past, period.since)
    observed = np.append(past, _times_after_now(site.frames, period))
    ahead, is_daily = _guidance_times(site, site.frames, period), guidance_interval(site) == DAY
    if is_daily:
        ahead = ahead[ahead > observed[-1]] if len(observed) else NO_TIMES
    _check_some(site, "frame of currents", observed, ahead, period)
    field = stored_field(site.grid, [(site.frames, observed), (site.guidance, ahead)], picks)
    for newest in site.frames.at(past[-1:]).values():
        if "span" in newest.arrays:
            field = replace(field, frame_span=np.timedelta64(int(newest.arrays["span"]), "s"))
    if is_daily:  # At midnight, a mean could pass for the hour after the last frame.
        field = replace(field, time=np.append(observed, ahead + DAY // 2))
    return Window(field, len(past))


def daily_window(site: SiteData, days: int, period: Period, picks: Picks) -> Window:
    """The last `days` whole days, and the daily means of any guidance."""
    period = replace(period, now=_before_open_day(site, period.now), until=_before_open_day(site, period.until))
    past = _from(site.days.newest_times(days, period.observed_until), period.since)
    observed = np.append(past, _times_after_now(site.days, period))
    ahead, interval = _guidance_times(site, site.days, period), guidance_interval(site)
    _check_some(site, "whole day of currents", observed, ahead, period)
    if not len(ahead) or interval == DAY:
        return Window(stored_field(site.grid, [(site.days, observed), (site.guidance, ahead)], picks), len(past))

    # Today's mean is part observed and part forecast.
    today = site.frames.oldest_times(MOST_TIMES, observed[-1] + DAY if len(observed) else None, ahead[0] - SECOND)
    finer = stored_field(site.grid, [(site.frames, today), (site.guidance, ahead)], picks)
    if not len(observed):
        return Window(daily_means(finer, interval), 0)
    field = stored_field(site.grid, [(site.days, observed)], picks)
    with suppress(InvalidInput):  # The guidance may complete no day.
        means = daily_means(finer, interval)
        assert means.time is not None
        joined = {name: np.concatenate([field[name], means[name]]) for name in "uv"}
        field = replace(field, variables=joined, time=np.append(observed, means.time))
    return Window(field, len(past))


def _before_open_day(site: SiteData, end: np.datetime64 | None) -> np.datetime64 | None:
    """A day's mean is not known until its last frame is."""
    if end is None:
        return None
    midnight = start_of_day(np.array([end]))[0]
    return midnight - SECOND if len(site.frames.oldest_times(1, end + SECOND, midnight + DAY - SECOND)) else end


def _from(time: Times, since: np.datetime64 | None) -> Times:
    return time if since is None else time[time >= since]


def _times_after_now(timeline: FieldTimeline, period: Period) -> Times:
    if period.now is None:
        return NO_TIMES
    end = period.now + _DAYS_FOLLOWED
    time = timeline.oldest_times(
        MOST_TIMES, period.now + SECOND, end if period.until is None else min(end, period.until)
    )
    return _from(time, period.since)


def _guidance_times(site: SiteData, observed: FieldTimeline, period: Period) -> Times:
    """No guidance is stored for times that have been observed, so it belongs to no earlier `now`."""
    if period.now is not None and len(observed.oldest_times(1, period.now + SECOND)):
        return NO_TIMES
    return site.guidance.oldest_times(MOST_TIMES, period.since, period.until)


def _check_some(site: SiteData, what: str, observed: Times, ahead: Times, period: Period) -> None:
    if not len(observed) + len(ahead):
        if period == Period():
            raise InvalidInput("no_observations", f"The site {site.site} has no {what} yet.")
        raise InvalidInput("no_data", f"The site {site.site} has no {what} in that period.")
