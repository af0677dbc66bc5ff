"""A service's safetensors answers as forecasts again."""

from oceanahead.formats.arrays import COORDINATES
from oceanahead.formats.safetensors import decode_answer
from oceanahead.ocean.currents import CurrentForecast
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.types import ModelId


def current_answer(body: bytes) -> CurrentForecast:
    named = decode_answer(body)
    arrays = {name: named.get(name) for name in ("time", *COORDINATES, "u_std", "v_std")}
    return CurrentForecast(
        model=ModelId(**named["model"]), u=named["u"], v=named["v"], notes=tuple(named["notes"]), **arrays
    )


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
