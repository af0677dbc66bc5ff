"""Profiles and sections as xarray Datasets."""

from typing import Any

import numpy as np
import xarray as xr

from oceanahead.ocean.casts import own_positions
from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.ocean.section import Section
from oceanahead.ocean.times import stamp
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
        **_position(profiles),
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
        if profiles.sound_speed_members is not None:
            member = {"long_name": "sound speed of each member", "units": "m s-1"}
            variables["sound_speed_members"] = (("member", "time", "depth"), profiles.sound_speed_members, member)
        if profiles.next_cast is not None:
            attributes["next_cast"] = stamp(profiles.next_cast)
        unknown = np.full((len(profiles.time), 2), np.nan)
        layer_range = unknown if profiles.sonic_layer_range is None else profiles.sonic_layer_range
        described = {"long_name": "5th and 95th percentile of the sonic layer depth", "units": "m"}
        variables["sonic_layer_range"] = (("time", "percentile"), layer_range, described)
        summaries = acoustics.summarise(profiles.depth, profiles.sound_speed)
        for name, units in acoustics.UNITS.items():
            values = np.array([dict(summary)[name] for summary in summaries], np.float64)
            variables[name] = ("time", values, {"long_name": name.replace("_", " "), "units": units})
    return xr.Dataset(variables, coordinates, attributes | {"notes": "\n".join(profiles.notes)})


def _position(profiles: Profiles | ProfileForecast) -> dict[str, Any]:
    """One for all the profiles, or one for each if they were taken at different places."""
    if profiles.lat is None:
        return {}
    own = own_positions(profiles) if isinstance(profiles, Profiles) else None
    dims, (lat, lon) = ((), (profiles.lat, profiles.lon)) if own is None else ("time", own.T)
    return {"lat": (dims, lat, AXIS_ATTRIBUTES["lat"]), "lon": (dims, lon, AXIS_ATTRIBUTES["lon"])}


def section_dataset(section: Section) -> xr.Dataset:
    """A CF Dataset on (range, depth), NaN under the seabed."""
    names = {"sound_speed": _SPEED, "sound_speed_std": f"{_SPEED} standard_error"}
    variables: dict[str, Any] = {
        name: (("range", "depth"), values, {"standard_name": names[name], "units": "m s-1"})
        for name, values in section.in_water.items()
    }
    variables["seabed"] = (
        "range",
        section.seabed,
        {"standard_name": "sea_floor_depth_below_sea_surface", "units": "m"},
    )
    coordinates = {
        "range": ("range", section.range, {"long_name": "distance along the track", "units": "km"}),
        "depth": ("depth", section.depth, AXIS_ATTRIBUTES["depth"]),
        "time": ((), section.time, AXIS_ATTRIBUTES["time"]),
        "lat": ("range", section.lat, {"standard_name": "latitude", "units": "degrees_north"}),
        "lon": ("range", section.lon, {"standard_name": "longitude", "units": "degrees_east"}),
    }
    attributes = {"Conventions": "CF-1.10", "title": "Sound speed section", "source": "OceanAhead"}
    made_by = {"model": section.model.name, "model_version": section.model.version}
    return xr.Dataset(variables, coordinates, attributes | made_by | {"notes": "\n".join(section.notes)})
