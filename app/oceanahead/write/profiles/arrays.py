"""Profiles under the contract's keys, which JSON and safetensors both carry."""

from typing import Any

import numpy as np

from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.physics import acoustics


def name_profiles(profiles: Profiles | ProfileForecast) -> dict[str, Any]:
    named: dict[str, Any] = {"time": profiles.time, "depth": profiles.depth, "sound_speed": profiles.sound_speed}
    if profiles.lat is not None and profiles.lon is not None:
        named |= {"lat": np.array(profiles.lat), "lon": np.array(profiles.lon)}
    if isinstance(profiles, ProfileForecast):
        if profiles.sound_speed_std is not None:
            named["sound_speed_std"] = profiles.sound_speed_std
        named = {
            "model": profiles.model._asdict(),
            **named,
            "extended_below": profiles.extended_below,
            "acoustics": acoustics.summarise(profiles.depth, profiles.sound_speed),
        }
    return named | {"notes": profiles.notes}
