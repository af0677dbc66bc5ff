"""When a surveyor should cast again: when the outer beam's soundings are expected to be out of tolerance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oceanahead.forecast.sound.cadence import describe_days
from oceanahead.forecast.sound.members import draw_members
from oceanahead.forecast.sound.scattered import estimate
from oceanahead.forecast.sound.whole_profiles import down_to, on_depths
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.places import Points
from oceanahead.ocean.times import DAY, SECOND, describe
from oceanahead.physics.rays import sounding_error

_MEMBERS = 60
# From the last cast itself, then from five minutes to about four months.
_SECONDS_AHEAD = np.append(0, 300 * 2 ** np.arange(16))


class Beam(NamedTuple):
    angle: float = 65.0
    """Degrees from the vertical."""
    tolerance: float = 0.005
    """As a share of the depth."""


def next_cast(
    casts: Sequence[Cast], position: Place, start: np.datetime64, bottom: float, beam: Beam
) -> tuple[np.datetime64 | None, str]:
    """When the profile for `position` at `start` stops being good enough, if it does, and a note that says so."""
    points = Points.at(position, start + SECOND * _SECONDS_AHEAD)
    forecast = down_to(bottom, estimate(casts, points).with_ducts(points), points)
    assert forecast.sound_speed_std is not None
    members = draw_members(
        forecast.depth, forecast.sound_speed, forecast.sound_speed_std, forecast.layer_odds, _MEMBERS
    )
    depth = np.union1d([0, bottom], forecast.depth[forecast.depth < bottom])
    loaded = on_depths(depth, forecast).sound_speed[0]
    waters = np.array([[np.interp(depth, forecast.depth, profile) for profile in member] for member in members])
    # A beam that never reaches the seabed is counted as wrong by the whole depth.
    errors = np.sqrt(np.mean(sounding_error(depth, waters, loaded, beam.angle).clip(-1, 1) ** 2, axis=0))

    too_far = f"a beam at {beam.angle:g}° is expected to be off by more than {100 * beam.tolerance:g}% of the depth"
    if (errors <= beam.tolerance).all():
        within = f"a beam at {beam.angle:g}° is expected to stay within {100 * beam.tolerance:g}% of the depth"
        return None, f"No cast is due in the next {describe_days((points.time[-1] - start) / DAY)}, in which {within}."
    first = int((errors > beam.tolerance).argmax())
    if first == 0:
        return start, f"Cast now: here {too_far} already ({100 * errors[0]:.2g}%)."
    pair = slice(first - 1, first + 1)
    due = start + SECOND * 60 * round(np.interp(beam.tolerance, errors[pair], _SECONDS_AHEAD[pair]) / 60)
    return due, f"Cast again by {describe(due)}: after that, {too_far} here. Moving away brings it sooner."
