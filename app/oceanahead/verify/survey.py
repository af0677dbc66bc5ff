"""A survey's casts, each left out in turn and estimated from the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.scattered import estimate
from oceanahead.forecast.sound.whole_profiles import down_to
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.places import Points
from oceanahead.ocean.types import SIGMAS_FOR_90, Float64Array
from oceanahead.physics.layers import layer_thickness

_MOST_CASTS = 150


@dataclass(frozen=True)
class SurveyScore:
    """RMSEs in m/s, over the depths that a cast shares with both of its nearest neighbours."""

    casts: int
    rmse: float
    nearest_in_time_rmse: float
    nearest_in_distance_rmse: float
    coverage: float

    def describe(self) -> str:
        return (
            f"With each of {self.casts} casts left out in turn, the profile for its place and time has an RMSE of "
            f"{self.rmse:.2f} m/s, and its 90% interval holds {self.coverage:.0%}. The cast nearest in time has "
            f"{self.nearest_in_time_rmse:.2f}, and the nearest in distance {self.nearest_in_distance_rmse:.2f}."
        )


def score_survey(casts: Sequence[Cast], most: int = _MOST_CASTS) -> SurveyScore | None:
    """None unless the casts are from several places, and some can be compared."""
    casts = [measured for cast in casts if cast.lat is not None and len((measured := cast.without_gaps()).depth) > 1]
    if len({(cast.lat, cast.lon) for cast in casts}) < 3:
        return None
    rows = np.unique(np.linspace(0, len(casts) - 1, min(most, _MOST_CASTS)).round().astype(int))
    scored = [found for row in rows if (found := _errors(casts[row], casts[:row] + casts[row + 1 :])) is not None]
    if not scored:
        return None
    *errors, std, weight = np.hstack(scored)
    ours, in_time, in_distance = (float(np.sqrt(np.average(error**2, weights=weight))) for error in errors)
    coverage = float(np.average(abs(errors[0]) <= SIGMAS_FOR_90 * std, weights=weight))
    return SurveyScore(len(scored), ours, in_time, in_distance, coverage)


def _errors(cast: Cast, others: list[Cast]) -> Float64Array | None:
    """By depth: our error, those of the nearest in time and in distance, our spread, and the depth's weight."""
    here = Points.of([cast])
    km, days = here.apart_from(Points.of(others))
    neighbours = others[days.argmin()], others[km.argmin()]
    shared = cast.depth <= min(neighbour.depth[-1] for neighbour in neighbours)
    depth, truth = cast.depth[shared], cast.sound_speed[shared]
    if len(depth) < 2:
        return None
    try:
        made = down_to(depth[-1], estimate(others, here).with_ducts(here), here)
    except InvalidInput:  # It is alone in water that the atlas lacks.
        return None
    assert made.sound_speed_std is not None
    guesses = [(made.depth, made.sound_speed[0]), *((near.depth, near.sound_speed) for near in neighbours)]
    errors = [np.interp(depth, *guess) - truth for guess in guesses]
    return np.array([*errors, np.interp(depth, made.depth, made.sound_speed_std[0]), layer_thickness(depth)])
