"""Under a year of casts does not show the seasons, so a forecast far ahead of them leans on the atlas's."""

import numpy as np

from oceanahead.forecast.sound.kriging import krige
from oceanahead.ocean.casts import unstack
from oceanahead.ocean.places import Points
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY
from oceanahead.ocean.types import Float64Array, Times, Values
from oceanahead.physics import atlas
from oceanahead.physics.relief import is_sea

# On the training series an even blend is best, from these leads on and up to these spans of casts, in days.
_MOST_WEIGHT, _LEADS, _SPANS = 0.5, (15, 30), (300, 420)
_RECENT_CASTS = 12


def lean_on_seasons(
    profiles: Profiles, time: Times, depth: Float64Array, speed: Values
) -> tuple[Values, tuple[str, ...]]:
    """A model's `speed` (step, depth), blended with the atlas and the latest casts' departure from it; and a note."""
    lead, span = (time - profiles.time[-1]) / DAY, (profiles.time[-1] - profiles.time[0]) / DAY
    weight = _MOST_WEIGHT * np.interp(lead, _LEADS, (0, 1)) * np.interp(span, _SPANS, (1, 0))
    if not weight.any() or profiles.position is None:
        return speed, ()
    points = Points.at(profiles.position, time)
    if not (is_sea(points.lat, points.lon).all() and atlas.columns(points.lat, points.lon).known.all()):
        return speed, ()
    casts = [cast.without_gaps() for cast in unstack(profiles)[-_RECENT_CASTS:] if cast.lat is not None]
    kriged = krige(casts, points) if casts else None
    if kriged is None or not kriged.has_atlas:
        return speed, ()
    # Below the casts that count, the difference at their deepest level carries on, so that there is no step.
    reached = depth.clip(max=kriged.depth[-1])
    difference = [
        np.interp(reached, kriged.depth, seasonal) - np.interp(reached, depth, modelled)
        for seasonal, modelled in zip(kriged.sound_speed, speed, strict=True)
    ]
    blended = (speed + weight[:, None] * np.array(difference)).astype(np.float32)
    return blended, ("These profiles do not show a whole year, so the forecast leans on the atlas's seasons.",)
