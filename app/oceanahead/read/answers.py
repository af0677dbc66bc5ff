"""A service's safetensors answers as forecasts again."""

import numpy as np

from oceanahead.ocean.field import Forecast
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.times import parse_times
from oceanahead.ocean.types import ModelId
from oceanahead.read.arrays import currents_from
from oceanahead.read.safetensors import decode_answer


def current_answer(body: bytes) -> Forecast:
    named = decode_answer(body)
    field = currents_from(named)
    model, notes = ModelId(**named["model"]), tuple(named["notes"])
    return Forecast(model=model, variables=field.variables, grid=field.grid, time=field.time, notes=notes)


def ssp_answer(body: bytes) -> ProfileForecast:
    named = decode_answer(body)
    layer_ranges = [step.get("sonic_layer_range") for step in named["acoustics"]]
    return ProfileForecast(
        model=ModelId(**named["model"]),
        time=named["time"],
        depth=named["depth"],
        sound_speed=named["sound_speed"],
        sound_speed_std=named.get("sound_speed_std"),
        sound_speed_members=named.get("sound_speed_members"),
        sonic_layer_range=None if None in layer_ranges else np.array(layer_ranges),
        next_cast=parse_times([named["next_cast"]])[0] if named.get("next_cast") else None,
        extended_below=named["extended_below"],
        lat=named["lat"].item() if "lat" in named else None,
        lon=named["lon"].item() if "lon" in named else None,
        notes=tuple(named["notes"]),
    )
