"""A request to `/plan/...` as JSON, in both directions."""

from codecs import BOM_UTF8
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import orjson

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.field import Field
from oceanahead.operations.planning import PlanInputs, PlanRequest, read_option
from oceanahead.read import json
from oceanahead.read.arrays import currents_from, required
from oceanahead.read.inputs import read_wind
from oceanahead.read.json_arrays import check_rows, count_bytes, parse_array
from oceanahead.write.arrays import name_currents, name_frame_span
from oceanahead.write.json import encode

_GRID_KEYS = ("u", "v", "u_std", "v_std", "time", "lat", "lon")


def read_json_request(body: bytes) -> PlanRequest:
    """A JSON object of options, with `currents` or `site`."""
    check_rows(count_bytes(memoryview(body), b":"), "The body")
    raw = json.typed(body.removeprefix(BOM_UTF8), dict[str, msgspec.Raw], "The body")
    members = {name: memoryview(text) for name, text in raw.items() if bytes(memoryview(text)[:5]) != b"null"}
    if misplaced := next((name for name in _GRID_KEYS if name in members), None):
        raise InvalidInput("unknown_option", f"{quoted(misplaced)} belongs inside currents.")
    currents, site = members.pop("currents", None), members.pop("site", None)
    if (currents is None) == (site is None):
        raise InvalidInput("missing_field", "Give either currents or site.")
    surfacings, wind = members.pop("surfacings", None), members.pop("wind", None)
    options = {
        name: _bathymetry_from(text)
        if name == "bathymetry" and bytes(text[:1]) == b"{"
        else read_option(text, quoted(name))
        for name, text in members.items()
    }
    return PlanRequest(
        None if currents is None else _currents_from(currents),
        options,
        surfacings,
        None if site is None else json.typed(site, str, "site"),
        None if wind is None else read_wind(json.decode(bytes(wind))),
    )


def write_json_request(inputs: PlanInputs[Any], site: str | None = None) -> bytes:
    """What `read_json_request` reads. Options that were left out stay so."""
    options, currents = inputs.options, inputs.currents
    members = options.model_dump(mode="json", exclude_unset=True, exclude_none=True, exclude={"bathymetry"})
    members |= {"site": site, "bathymetry": options.bathymetry}
    if isinstance(seabed := options.bathymetry, Field):
        members["bathymetry"] = orjson.Fragment(encode({**seabed.grid.coordinates, "seabed": seabed["seabed"][0]}))
    if currents is not None:
        named = name_currents(currents) | name_frame_span(currents)
        if currents.grid.seabed is not None:
            named["seabed"] = currents.grid.seabed
        members["currents"] = orjson.Fragment(encode(named))
    if (wind := inputs.wind) is not None:
        named = {"time": wind.time, **wind.grid.coordinates, "u": wind["u10"], "v": wind["v10"]}
        members["wind"] = orjson.Fragment(encode(named))
    if inputs.track is not None:
        members["surfacings"] = inputs.track.records()
    return orjson.dumps(members)


def _currents_from(text: memoryview) -> Field:
    """Beside the contract's arrays, they may give their `seabed`."""
    named = json.decode(bytes(text))
    seabed = named.pop("seabed", None)
    currents = currents_from(named)
    if seabed is None:
        return currents
    depths = parse_array(seabed, "seabed", np.float32)
    if depths.shape != currents.grid.horizontal_shape:
        raise InvalidInput("bad_shape", f"seabed has shape {depths.shape}, and the grid is {currents.grid}.")
    return replace(currents, grid=replace(currents.grid, seabed=depths))


def _bathymetry_from(text: memoryview) -> Field:
    """`lat`, `lon`, and `seabed` on them in metres below sea level."""
    named = json.decode(bytes(text))
    required(named, "seabed")
    seabed = parse_array(named["seabed"], "seabed", np.float32)
    return Field.of(seabed=seabed[None], lat=required(named, "lat"), lon=required(named, "lon"))
