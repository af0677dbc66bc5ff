"""Finding a current's time, depth, latitude and longitude among a Dataset's variables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.axes import KM_PER_DEGREE, wrap_longitude
from oceanahead.ocean.types import Float64Array, Times
from oceanahead.read import cf, names
from oceanahead.read.units import conversion

REGRID = (
    "Regrid it to eastward and northward components on latitude, longitude and depth in metres "
    "(with xESMF or CDO, say), or use the provider's regular-grid product."
)
# A surface mooring in deep water swings this far around its anchor.
_WATCH_CIRCLE_KM = 5.0
_DEGREES = {"lat": ("degrees_north", "degree_north", "degrees_n"), "lon": ("degrees_east", "degree_east", "degrees_e")}
_NOT_AXES = ("forecast_reference_time", "grid_latitude", "grid_longitude", "sea_floor", "ocean_s", "projection_")

Variables = Mapping[Any, xr.Variable]


def attached(variables: Variables, current: xr.Variable) -> dict[Any, xr.Variable]:
    """The variables, with those that a file gives dimensions of their own tied to the current's."""
    tied = dict(variables)
    time = names.find("time", {dim: {} for dim in current.dims})
    for name, variable in variables.items():
        apart = [dim for dim in variable.dims if dim not in current.dims]
        if lone := [dim for dim in apart if variable.sizes[dim] == 1]:
            tied[name] = variable.isel(dict.fromkeys(lone, 0))
        elif (
            time
            and apart
            and variable.shape == (current.sizes[time],)
            and names.plain(name) in ("latitude", "longitude")
        ):
            # OceanSITES and Copernicus in-situ files: one position for each time.
            tied[name] = xr.Variable(time, cf.numbers(variable), {"standard_name": names.plain(name)})
    return tied


def find_axes(current: xr.Variable, beside: Variables, stated: Mapping[str, str] | None) -> dict[str, str]:
    """The variable for each of time, depth, lat and lon that `current` has."""
    usable = {n: v for n, v in beside.items() if not cf.text(v, "standard_name").startswith(_NOT_AXES)}
    listed = f"{cf.text(current, 'coordinates')} {current.encoding.get('coordinates', '')}".split()
    own = {name: v for name, v in usable.items() if v.ndim and (name in listed or name in current.dims)}
    found = {}
    for axis in ("time", "depth", "lat", "lon"):
        if stated and axis in stated:
            name = names.find(axis, {name: v.attrs for name, v in beside.items()}, stated)
        else:
            name = _find(axis, own) or _find(axis, usable)
        if name is not None:
            found[axis] = name
    return found


def depths(variable: xr.Variable, name: str) -> Float64Array:
    return as_depths(cf.numbers(variable), name, cf.text(variable, "units"), cf.text(variable, "positive"))


def as_depths(values: Float64Array, name: str, units: str | None, positive: str = "") -> Float64Array:
    """Metres, positive down, whichever way they were counted."""
    called_depth, to_metres = names.plain(name).startswith("dep"), in_metres(name, units)
    if to_metres is None:
        raise InvalidInput(
            "unsupported_grid",
            f"The levels {quoted(name)} are {f'in {quoted(units)}' if units else 'without units'}, "
            "and must be depths in metres. Interpolate the currents to fixed depths.",
        )
    above = (values > 0).any()
    if above and ((values < 0).any() or (positive.lower() == "up" and not called_depth)):
        raise InvalidInput("bad_coordinate", f"{quoted(name)} holds heights, not depths below the surface. Convert it.")
    return np.asarray(np.abs(values) * to_metres)


def in_metres(name: str, units: str | None) -> float | None:
    """What turns levels into metres; None if they are no lengths."""
    if units:
        return found.scale if (found := conversion(units, "m")) else None
    return 1.0 if names.plain(name).startswith("dep") or names.plain(name) == "z" else None


def frame_times(time: xr.Variable, variables: Variables) -> tuple[Times, np.timedelta64 | None]:
    """Each frame's time, and what the frames are means over if CF bounds say."""
    stamps = cf.times(time).ravel()
    bounds = variables.get(cf.text(time, "bounds") or time.encoding.get("bounds", ""))
    if bounds is None or bounds.shape != (*time.shape, 2) or not stamps.size:
        return stamps, None
    start, end = np.sort(cf.times(bounds, time).reshape(-1, 2)).T
    if not ((start < end) & (start <= stamps) & (stamps <= end)).all():
        return stamps, None
    # A mean that is stamped with its end would fall into the day after it.
    return np.where(stamps == end, start + (end - start) // 2, stamps), np.sort(end - start)[len(end) // 2]


def fixed_position(lat: Float64Array, lon: Float64Array) -> tuple[Float64Array, Float64Array]:
    """The one position that a series of them (along the first axis) keeps to."""
    known = np.isfinite(lat + lon).reshape(len(lat), -1).all(axis=1)
    if not known.any():
        raise InvalidInput("bad_coordinate", "Latitude and longitude are missing throughout.")
    lat, lon = lat[known], lon[known]
    east = wrap_longitude(lon - lon[0])
    middle_lat, middle_east = np.median(lat, axis=0), np.median(east, axis=0)
    strays = KM_PER_DEGREE * np.hypot(lat - middle_lat, (east - middle_east) * np.cos(np.radians(middle_lat)))
    if strays.max() > _WATCH_CIRCLE_KM:
        raise moving_platform(f"The position moves by {strays.max():,.0f} km")
    return middle_lat, lon[0] + middle_east


def moving_platform(sign: str) -> InvalidInput:
    return InvalidInput(
        "moving_platform",
        f"{sign}: a moving platform, such as a ship, glider or drifter, gives no series at one place. "
        "Use a mooring, radar or model field.",
    )


def _find(axis: str, variables: Variables) -> str | None:
    name = names.find(axis, {name: variable.attrs for name, variable in variables.items()})
    described = [name for name, variable in variables.items() if _describes(axis, variable)]
    return name or (described[0] if len(described) == 1 else None)


def _describes(axis: str, variable: xr.Variable) -> bool:
    units = cf.text(variable, "units").lower()
    if axis == "time":
        return variable.dtype.kind == "M" or (" since " in units and "analysis" not in units)
    if axis == "depth":
        return variable.ndim == 1 and (cf.text(variable, "axis") == "Z" or "positive" in variable.attrs)
    return units in _DEGREES[axis]
