"""What routes, missions, drift and reach share: their inputs, however they came, and the currents to plan on."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import msgspec
import numpy as np
import orjson

from oceanahead.errors import InvalidInput, TooLarge, quoted
from oceanahead.motion.options import SeaOptions
from oceanahead.ocean.field import Field
from oceanahead.ocean.limits import MIB
from oceanahead.ocean.options import parse_options
from oceanahead.ocean.times import SECOND, SECONDS_IN_DAY
from oceanahead.ocean.track import Track
from oceanahead.read import json
from oceanahead.read.arrays import currents_from, required
from oceanahead.read.gliders import Logs, read_surfacings
from oceanahead.read.inputs import Data, read_currents
from oceanahead.read.json_arrays import check_rows, count_bytes, parse_array
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from oceanahead.write.arrays import name_currents
from oceanahead.write.json import encode

# Only arrays are read without a Python object for each number.
_LARGEST_OPTION = 4 * MIB
_GRID_KEYS = ("u", "v", "u_std", "v_std", "time", "lat", "lon")

_Seconds = Annotated[int, msgspec.Meta(ge=0, le=366 * SECONDS_IN_DAY)]

Asked = TypeVar("Asked", bound=SeaOptions)


@dataclass(frozen=True)
class PlanRequest:
    """As it came: nothing is read or checked."""

    currents: "Data | Field | None"
    options: Mapping[str, Any] = field(default_factory=dict)
    """With the reading options. `keep_out` and `bathymetry` may be a `Path` or a `Source`."""
    surfacings: "Logs | None" = None
    site: str | None = None
    """In place of `currents`, for a service to look up."""


@dataclass(frozen=True)
class PlanInputs(Generic[Asked]):
    options: Asked
    currents: Field | None
    track: Track | None = None


def read_inputs(kind: type[Asked], request: PlanRequest) -> PlanInputs[Asked]:
    """The options are checked before the large files are read."""
    given = dict(request.options)
    reading = parse_options(ReadOptions, {name: given.pop(name, None) for name in ReadOptions.model_fields})
    if isinstance(keep_out := given.get("keep_out"), PathLike | Source):
        source = keep_out if isinstance(keep_out, Source) else Source.at(Path(keep_out))
        given["keep_out"] = read_option(source.read_bytes().removeprefix(BOM_UTF8), source.label)
    options = parse_options(kind, given)
    track = None if request.surfacings is None else read_surfacings(request.surfacings)
    currents = None if request.currents is None else read_currents(request.currents, reading)
    return PlanInputs(options, currents, track)


def currents_to_fly(inputs: PlanInputs[Asked]) -> tuple[Field, Asked]:
    """The currents, corrected by any surfacings, and the options with what those measured where none was given."""
    from oceanahead.forecast.correction import learn
    from oceanahead.physics.seabed import with_seabed

    currents, options, track = inputs.currents, inputs.options, inputs.track
    if currents is None:
        raise InvalidInput("missing_field", "Give either currents or site.")
    if track is None:
        return currents, options
    if options.now is not None:
        track = track.until(np.datetime64(options.now, "s"))
    learned = learn(with_seabed(currents, options.dive_depth), track, options.dive_depth)
    measured = {"sea_error": learned.sea_error, "speed": learned.speed}
    open_to_change = type(options).model_fields.keys() - options.model_fields_set
    changes = {name: value for name, value in measured.items() if value is not None and name in open_to_change}
    notes = [f"{name} is {value:.2f} m/s, as the surfacings measured it." for name, value in changes.items()]
    return learned.field.noted(*notes), options.model_copy(update=changes)


def read_json_request(body: bytes) -> PlanRequest:
    """A JSON object of options, with `currents` or `site`."""
    check_rows(count_bytes(memoryview(body), b":"), "The body")
    raw = json.typed(body.removeprefix(BOM_UTF8), dict[str, msgspec.Raw], "The body")
    members = {name: memoryview(text) for name, text in raw.items() if memoryview(text) != b"null"}
    if misplaced := next((name for name in _GRID_KEYS if name in members), None):
        raise InvalidInput("unknown_option", f"{quoted(misplaced)} belongs inside currents.")
    currents, site = members.pop("currents", None), members.pop("site", None)
    if (currents is None) == (site is None):
        raise InvalidInput("missing_field", "Give either currents or site.")
    surfacings = members.pop("surfacings", None)
    options = {
        name: _bathymetry_from(text) if name == "bathymetry" and text[:1] == b"{" else read_option(text, quoted(name))
        for name, text in members.items()
    }
    return PlanRequest(
        None if currents is None else _currents_from(currents),
        options,
        surfacings,
        None if site is None else json.typed(site, str, "site"),
    )


def write_json_request(inputs: PlanInputs[Any], site: str | None = None) -> bytes:
    """What `read_json_request` reads. Options that were left out stay so."""
    options, currents = inputs.options, inputs.currents
    members = options.model_dump(mode="json", exclude_unset=True, exclude_none=True, exclude={"bathymetry"})
    members |= {"site": site, "bathymetry": options.bathymetry}
    if isinstance(seabed := options.bathymetry, Field):
        members["bathymetry"] = orjson.Fragment(encode({**seabed.grid.coordinates, "seabed": seabed["seabed"][0]}))
    if currents is not None:
        named = name_currents(currents)
        if currents.grid.seabed is not None:
            named["seabed"] = currents.grid.seabed
        if currents.frame_span is not None:
            named["frame_seconds"] = int(currents.frame_span // SECOND)
        members["currents"] = orjson.Fragment(encode(named))
    if inputs.track is not None:
        members["surfacings"] = inputs.track.records()
    return orjson.dumps(members)


def read_option(text: bytes | memoryview, name: str) -> Any:
    if len(text) > _LARGEST_OPTION:
        raise TooLarge("too_large", f"{name} is over {_LARGEST_OPTION // MIB} MiB.")
    return json.typed(text, Any, name)


def _currents_from(text: memoryview) -> Field:
    """Beside the contract's arrays, they may give their `seabed`, and `frame_seconds`: 0 for snapshots."""
    named = json.decode(bytes(text))
    seabed, seconds = named.pop("seabed", None), named.pop("frame_seconds", None)
    currents = currents_from(named)
    if seconds is not None:
        currents = replace(currents, frame_span=json.typed(seconds, _Seconds, "frame_seconds") * SECOND)
    if seabed is None:
        return currents
    depths = parse_array(seabed, "seabed", np.float32)
    if depths.shape != currents.grid.horizontal_shape:
        raise InvalidInput("bad_shape", f"seabed has shape {depths.shape}, and the grid is {currents.grid}.")
    return replace(currents, grid=replace(currents.grid, seabed=depths))


def _bathymetry_from(text: memoryview) -> Field:
    """`lat`, `lon`, and `seabed` on them in metres below sea level."""
    named = json.decode(bytes(text))
    seabed = parse_array(memoryview(required(named, "seabed")), "seabed", np.float32)
    return Field.of(seabed=seabed[None], lat=required(named, "lat"), lon=required(named, "lon"))
