"""A service's safetensors answers as forecasts again."""

from oceanahead.ocean.field import Forecast
from oceanahead.ocean.profiles import ProfileForecast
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
    return ProfileForecast(
        model=ModelId(**named["model"]),
        time=named["time"],
        depth=named["depth"],
        sound_speed=named["sound_speed"],
        sound_speed_std=named.get("sound_speed_std"),
        extended_below=named["extended_below"],
        lat=named["lat"].item() if "lat" in named else None,
        lon=named["lon"].item() if "lon" in named else None,
        notes=tuple(named["notes"]),
    )
