"""What the client has read, as the parts of a request."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import orjson

from oceanahead.ocean.casts import Cast, stack
from oceanahead.ocean.field import Field
from oceanahead.ocean.track import Track
from oceanahead.write import json, safetensors
from oceanahead.write.arrays import name_currents
from oceanahead.write.formats import SAFETENSORS
from oceanahead.write.profiles.arrays import name_profiles

Part = tuple[str, tuple[str, bytes]]
"""A part's name, and its file's name and bytes, as httpx takes them."""
Parts = list[Part]

NO_CASTS: Part = "files", ("casts.json", b'{"casts": []}')


def body_of(parts: Parts) -> dict[str, Any]:
    """Keywords for httpx. One set of arrays goes as the plain body, which the service reads fastest."""
    if len(parts) == 1 and parts[0][1][0].endswith(".safetensors"):
        return {"content": parts[0][1][1], "headers": {"Content-Type": SAFETENSORS}}
    return {"files": parts}


def arrays_part(name: str, named: dict[str, Any]) -> Part:
    return "files", (f"{name}.safetensors", safetensors.encode(named))


def currents_part(name: str, field: Field) -> Part:
    return arrays_part(name, name_currents(field))


def cast_parts(casts: Iterable[Cast]) -> Parts:
    """One for each run of casts that share depths and position, so that each arrives as it was measured."""
    runs = groupby(casts, lambda cast: (cast.depth.tobytes(), cast.lat, cast.lon))
    return [arrays_part("casts", name_profiles(stack(list(run)))) for _, run in runs]


def grid_part(name: str, field: Field, variable: str, attributes: dict[str, str]) -> Part:
    """One variable of a field, as NetCDF."""
    import xarray as xr

    from oceanahead.write.netcdf import AXIS_ATTRIBUTES, to_bytes

    axes = field.grid.coordinates | ({} if field.time is None else {"time": field.time})
    values = xr.DataArray(field[variable], dims=("time", *field.grid.dims), attrs=attributes)
    coordinates = {axis: (axis, at, AXIS_ATTRIBUTES[axis]) for axis, at in axes.items()}
    dataset = xr.Dataset({variable: values if "time" in axes else values[0]}, coordinates)
    return name, (f"{variable}.nc", to_bytes(dataset))


def wind_part(wind: Field) -> Part:
    named = {"time": wind.time, **wind.grid.coordinates, "u": wind["u10"], "v": wind["v10"]}
    return "wind", ("wind.json", json.encode(named))


def surfacings_part(track: Track) -> Part:
    return "surfacings", ("surfacings.json", orjson.dumps(track.records()))
