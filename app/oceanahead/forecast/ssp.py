"""Sound speed: a window of profiles, through a model, to a forecast."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from oceanahead.inference.model import Model
from oceanahead.ocean.profiles import ProfileForecast, Profiles


def forecast_profiles(
    profiles: Profiles,
    model: Model,
    *,
    steps: int | None = None,
    at: Sequence[datetime] = (),
    bottom_depth: float | None = None,
    depth_step: float = 1.0,
) -> ProfileForecast:
    """The next profile, from the surface to `bottom_depth`."""
    profiles = profiles.in_order()
    speed = model.run({"sound_speed": profiles.sound_speed})["sound_speed_next"][0]
    known = np.isfinite(speed)
    bottom = bottom_depth or profiles.depth[known][-1]
    depth = np.append(np.arange(0, bottom, depth_step), bottom)
    return ProfileForecast(
        model=model.id,
        time=profiles.time[-1:] + np.median(np.diff(profiles.time)),
        depth=depth,
        sound_speed=np.interp(depth, profiles.depth[known], speed[known]).astype(np.float32)[None],
        lat=profiles.lat,
        lon=profiles.lon,
        notes=profiles.notes,
    )
