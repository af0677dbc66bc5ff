"""The contract's named arrays, which JSON and safetensors both carry, to and from the ocean types."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.ocean import seawater
from oceanahead.ocean.currents import CurrentField, CurrentForecast
from oceanahead.ocean.profiles import ProfileForecast, Profiles

DATA = ("u", "v", "u_std", "v_std", "sound_speed", "sound_speed_std", "temperature", "salinity")
"""Decoded as float32."""
COORDINATES = ("depth", "lat", "lon")
"""Decoded as float64; `time` is decoded as `datetime64[s]`."""


def currents_from(named: Mapping[str, Any]) -> CurrentField:
    return CurrentField(
        u=_required(named, "u"),
        v=_required(named, "v"),
        u_std=named.get("u_std"),
        v_std=named.get("v_std"),
        time=named.get("time"),
        **{name: np.atleast_1d(named[name]) for name in COORDINATES if name in named},
    )


def profiles_from(named: Mapping[str, Any]) -> Profiles:
    time, depth = _required(named, "time"), _required(named, "depth")
    lat, lon = (float(named[name].flat[-1]) if name in named else None for name in ("lat", "lon"))
    speed = named.get("sound_speed")
    if speed is None:
        temperature, salinity = _required(named, "temperature"), _required(named, "salinity")
        speed = seawater.sound_speed(
            temperature, salinity, depth, _required(named, "lat"), _required(named, "lon")
        )
    return Profiles(time=time, depth=depth, sound_speed=speed, lat=lat, lon=lon)


def name_currents(field: CurrentField) -> dict[str, Any]:
    """A field under the contract's keys; a forecast names its model too."""
    named: dict[str, Any] = {"model": field.model._asdict()} if isinstance(field, CurrentForecast) else {}
    if field.time is not None:
        named["time"] = field.time
    return named | field.coordinates | field.components | {"notes": field.notes}


def name_profiles(profiles: Profiles | ProfileForecast) -> dict[str, Any]:
    named: dict[str, Any] = {
        "time": profiles.time,
        "depth": profiles.depth,
        "sound_speed": profiles.sound_speed,
    }
    if profiles.lat is not None and profiles.lon is not None:
        named |= {"lat": np.array(profiles.lat), "lon": np.array(profiles.lon)}
    if isinstance(profiles, ProfileForecast):
        if profiles.sound_speed_std is not None:
            named["sound_speed_std"] = profiles.sound_speed_std
        named = {"model": profiles.model._asdict(), **named, "extended_below": profiles.extended_below}
    return named | {"notes": profiles.notes}


def _required(named: Mapping[str, Any], name: str) -> NDArray[Any]:
    if name not in named:
        raise InvalidInput("missing_field", f"The body has no {name}.")
    values: NDArray[Any] = named[name]
    return values
