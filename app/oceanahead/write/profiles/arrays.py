"""Profiles under the contract's keys, which JSON and safetensors both carry."""

from typing import Any

import numpy as np

from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.ocean.times import stamp
from oceanahead.physics import acoustics


def name_profiles(profiles: Profiles | ProfileForecast) -> dict[str, Any]:
    named: dict[str, Any] = {"time": profiles.time, "depth": profiles.depth, "sound_speed": profiles.sound_speed}
    if profiles.lat is not None and profiles.lon is not None:
        named |= {"lat": np.array(profiles.lat), "lon": np.array(profiles.lon)}
    if isinstance(profiles, ProfileForecast):
        optional = {"sound_speed_std": profiles.sound_speed_std, "sound_speed_members": profiles.sound_speed_members}
        named |= {name: values for name, values in optional.items() if values is not None}
        named = {
            "model": profiles.model._asdict(),
            **named,
            "extended_below": profiles.extended_below,
            "acoustics": acoustics.summarise(profiles.depth, profiles.sound_speed, profiles.sonic_layer_range),
            "next_cast": None if profiles.next_cast is None else stamp(profiles.next_cast),
        }
    elif profiles.positions is not None:
        named |= {"lat": profiles.positions[:, 0], "lon": profiles.positions[:, 1]}
    return named | {"notes": profiles.notes}
