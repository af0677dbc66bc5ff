"""The frames of a field that a mission flies through, on the mission's own clock."""

from dataclasses import dataclass, replace

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, SECOND, describe, frame_interval, start_of_day
from oceanahead.ocean.types import Float64Array
from oceanahead.physics.depth_average import depth_average
from oceanahead.routing.options import RouteOptions


@dataclass(frozen=True)
class Frames:
    field: Field
    """Averaged over the dive. Its `time` is when each frame holds exactly: noon, for a daily mean."""
    depart: np.datetime64
    seconds: Float64Array
    """Of each frame, after departure."""
    end: np.datetime64
    """Where the forecast ends."""


def frames_for(field: Field, mission: RouteOptions) -> Frames:
    _check_layout(field)
    field = _with_data(field.in_time_order())
    assert field.time is not None
    days = start_of_day(field.time)
    daily = frame_interval(field.time, field.frame_span) >= DAY and (days[1:] > days[:-1]).all()
    centres = days + 12 * HOUR if daily else field.time
    first, end = (days[0], days[-1] + DAY) if daily else (field.time[0], field.time[-1])
    depart = first if mission.depart is None else np.datetime64(mission.depart, "s")
    if not first - DAY <= depart < days[-1] + DAY:
        raise InvalidInput(
            "bad_depart",
            f"depart is {describe(depart)}, and the currents run from {describe(first)} to "
            f"{describe(days[-1] if daily else end)}. It may be from a day before the first to the end of the "
            "last day: plan on a forecast that covers it.",
        )
    notes = []
    if depart < first:
        notes.append(f"The first frame is held back for the {(first - depart) / HOUR:.3g} h before the currents begin.")
    used = slice(max(0, int(np.searchsorted(centres, depart, "right")) - 1), None)
    gaps = np.diff(centres[used])
    if len(gaps) and gaps.max() > 1.5 * (DAY if daily else np.median(gaps)):
        notes.append(f"Frames are up to {gaps.max() / HOUR:g} h apart; the current is taken as linear between them.")
    ahead = replace(field, time=centres, notes=(*field.notes, *notes))
    ahead = ahead.frames(used) if used.start else ahead
    return Frames(depth_average(ahead, mission.dive_depth), depart, (centres[used] - depart) / SECOND, end)


def _check_layout(field: Field) -> None:
    if not field.grid.is_rectilinear or field.grid.lat is None or min(field.u.shape[-2:]) < 2:
        raise InvalidInput(
            "not_gridded",
            "A route needs currents on a grid of at least 2 × 2 cells, (time, lat, lon), with lat and lon given.",
        )
    if field.time is None:
        raise InvalidInput("missing_field", "The currents have no time, and a route needs their dates.")


def _with_data(field: Field) -> Field:
    if field.missing is None:
        return field
    empty = field.missing.reshape(len(field.u), -1).all(axis=1)
    if empty.all():
        raise InvalidInput("no_data", "Every value of the currents is missing.")
    if not empty.any():
        return field
    return field.frames(np.flatnonzero(~empty)).noted(f"Left out {empty.sum()} frame(s) with no values.")
