"""The frames of a field that a glider flies through, on the glider's own clock."""

from dataclasses import dataclass, replace

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.motion.options import SeaOptions
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, LONGEST_HOURLY_GAP, SECOND, describe, start_of_day
from oceanahead.ocean.types import Float64Array, Times, is_rising
from oceanahead.physics.depth_average import depth_average
from oceanahead.physics.seabed import with_seabed

_LONG_GAP = 1.5
_TIDAL_DAY = 25 * HOUR
# Springs and neaps soon change the tide, so only its mean is held after these.
_TIDAL_DAYS_REPEATED = 2


@dataclass(frozen=True)
class Frames:
    field: Field
    """Averaged over the dive. Its `time` is when each frame holds exactly: noon, for a daily mean."""
    depart: np.datetime64
    seconds: Float64Array
    """Of each frame, after departure."""
    end: np.datetime64
    """Where the forecast ends."""
    stale: str | None
    """Why the departure is not the present, if no other was asked for."""
    hide_the_tide: bool
    """Whether they are mostly means over too long a time to hold it."""
    is_tidal: bool
    """Whether the last are close enough to hold it."""

    def holding(self, hours: float) -> str:
        """What stands in for the currents in so many `hours` after their end."""
        ended = f"The currents end at {describe(self.end)}; their last day is held for the last {hours:.1f} h."
        return f"{ended} Its tide is repeated for {_TIDAL_DAYS_REPEATED} days at most." if self.is_tidal else ended


def frames_for(field: Field, options: SeaOptions) -> Frames:
    _check_layout(field)
    field = without_empty_frames(field.in_time_order())
    assert field.time is not None
    days = start_of_day(field.time)
    is_daily = not field.is_snapshots and bool(field.step >= DAY) and is_rising(days)
    starts, centres = (days, days + 12 * HOUR) if is_daily else (field.time, field.time)
    first, end = starts[0], starts[-1] + DAY if is_daily else starts[-1]
    covered = f"the currents run from {describe(first)} to {describe(starts[-1])}"

    stale = None
    depart: np.datetime64
    if options.depart is not None:
        depart = np.datetime64(options.depart, "s")
    elif first - DAY <= (now := options.present()) < end:
        depart = now
    else:
        depart = starts[_first_forecast(field)]
        stale = f"It is now {describe(now)}, and {covered}."
    if not first - DAY <= depart < days[-1] + DAY:
        raise InvalidInput(
            "bad_depart",
            f"depart is {describe(depart)}, and {covered}. It may be from a day before the first to the end of the "
            "last day: plan on a forecast that covers it.",
        )

    notes = []
    if depart < first:
        notes.append(f"The first frame is held back for the {(first - depart) / HOUR:.3g} h before the currents begin.")
    is_tidal = len(centres) > 1 and bool(centres[-1] - centres[-2] < _TIDAL_DAY // 4)
    needed_from = min(depart, centres[-1] - _TIDAL_DAY) if is_tidal else depart
    used = slice(max(0, int(np.searchsorted(centres, needed_from, "right")) - 1), None)
    if gap := _longest_gap(centres[used], is_daily):
        notes.append(f"Frames are up to {gap:g} h apart; the current is taken as linear between them.")
    ahead = replace(field.frames(used) if used.start else field, time=centres[used]).noted(*notes)
    if ahead.grid.depth is not None or ahead.grid.seabed is None:  # Else it was averaged as it was read.
        ahead = depth_average(with_seabed(ahead, options.dive_depth), options.dive_depth)
    hide_the_tide = is_daily or _are_long_means(ahead)
    if is_tidal:
        ahead = _carried_on(ahead)
    assert ahead.time is not None
    return Frames(ahead, depart, (ahead.time - depart) / SECOND, end, stale, hide_the_tide, is_tidal)


def _check_layout(field: Field) -> None:
    if not field.grid.is_rectilinear or field.grid.lat is None or min(field.grid.horizontal_shape) < 2:
        raise InvalidInput(
            "not_gridded",
            "A route needs currents on a grid of at least 2 × 2 cells, (time, lat, lon), with lat and lon given.",
        )
    if field.time is None:
        raise InvalidInput("missing_field", "The currents have no time, and a route needs their dates.")


def without_empty_frames(field: Field) -> Field:
    if field.missing is None:
        return field
    empty = field.missing.reshape(len(field.u), -1).all(axis=1)
    if empty.all():
        raise InvalidInput("no_data", "Every value of the currents is missing.")
    if not empty.any():
        return field
    return field.frames(np.flatnonzero(~empty)).noted(f"Left out {empty.sum()} frame(s) with no values.")


def _are_long_means(field: Field) -> bool:
    """Frames that do not say what they are pass for means over the time between them."""
    assert field.time is not None
    if field.frame_span is not None:
        return bool(field.frame_span > LONGEST_HOURLY_GAP)
    gaps = np.diff(field.time) / HOUR
    return bool(gaps[gaps > LONGEST_HOURLY_GAP / HOUR].sum() > gaps.sum() / 2)


def _carried_on(field: Field) -> Field:
    """With the last day's tide repeated, and then its mean to hold. The last frame would hold one phase for ever."""
    assert field.time is not None
    last_day, step = field.time > field.time[-1] - _TIDAL_DAY, field.time[-1] - field.time[-2]
    is_whole_day = field.time[-1] - field.time[0] + step >= _TIDAL_DAY
    repeats = _TIDAL_DAYS_REPEATED if is_whole_day else 0
    variables = {
        name: np.concatenate([values, *[values[last_day]] * repeats, values[last_day].mean(axis=0, keepdims=True)])
        for name, values in field.variables.items()
    }
    time = np.concatenate([field.time, *(field.time[last_day] + _TIDAL_DAY * (day + 1) for day in range(repeats))])
    return replace(field, variables=variables, time=np.append(time, time[-1] + step))


def _first_forecast(field: Field) -> int:
    """A forecast may begin with the last observed frame, which has no spread."""
    spreads = () if field.u_std is None else field.u_std
    return next((index for index, spread in enumerate(spreads) if (spread > 0).any()), 0)


def _longest_gap(times: Times, is_daily: bool) -> float:
    """Hours of the longest gap that stands out from those beside it; 0 if none does."""
    gaps = np.diff(times) / HOUR
    if not len(gaps):
        return 0.0
    beside = np.pad(gaps, 1, mode="reflect")
    usual = DAY / HOUR if is_daily else np.maximum(beside[:-2], beside[2:])
    return float(gaps[gaps > _LONG_GAP * usual].max(initial=0))
