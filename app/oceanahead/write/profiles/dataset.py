"""Profiles as xarray Datasets."""

from typing import Any

import numpy as np
import xarray as xr

from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.physics import acoustics
from oceanahead.write.netcdf import AXIS_ATTRIBUTES

_SPEED = "speed_of_sound_in_sea_water"


def to_dataset(profiles: Profiles | ProfileForecast) -> xr.Dataset:
    """A CF Dataset on (time, depth). A forecast adds its uncertainty and its acoustics."""
    speed = {"standard_name": _SPEED, "long_name": "sound speed", "units": "m s-1"}
    variables: dict[str, Any] = {"sound_speed": (("time", "depth"), profiles.sound_speed, speed)}
    coordinates = {
        "time": ("time", profiles.time, AXIS_ATTRIBUTES["time"]),
        "depth": ("depth", profiles.depth, AXIS_ATTRIBUTES["depth"]),
        **{
            name: ((), at, AXIS_ATTRIBUTES[name])
            for name in ("lat", "lon")
            if (at := getattr(profiles, name)) is not None
        },
    }
    attributes: dict[str, Any] = {"Conventions": "CF-1.10", "title": "Sound speed profiles", "source": "OceanAhead"}
    if isinstance(profiles, ProfileForecast):
        attributes |= {
            "title": "Sound speed forecast",
            "model": profiles.model.name,
            "model_version": profiles.model.version,
        }
        if profiles.extended_below is not None:
            attributes["extended_below"] = profiles.extended_below
        if profiles.sound_speed_std is not None:
            speed["ancillary_variables"] = "sound_speed_std"
            error = {"standard_name": f"{_SPEED} standard_error", "units": "m s-1"}
            variables["sound_speed_std"] = (("time", "depth"), profiles.sound_speed_std, error)
        summaries = acoustics.summarise(profiles.depth, profiles.sound_speed)
        for name, units in acoustics.UNITS.items():
            values = np.array([dict(summary)[name] for summary in summaries], np.float64)
            variables[name] = ("time", values, {"long_name": name.replace("_", " "), "units": units})
    return xr.Dataset(variables, coordinates, attributes | {"notes": "\n".join(profiles.notes)})
