"""Routes for the service, the command line and Python callers. Numba loads when the first is planned."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from oceanahead.errors import InvalidInput, TooLarge, quoted
from oceanahead.ocean.field import Field
from oceanahead.ocean.limits import MIB
from oceanahead.ocean.options import parse_options
from oceanahead.ocean.route import ChartedRoute, Route
from oceanahead.read import json
from oceanahead.read.arrays import currents_from
from oceanahead.read.inputs import Data, read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.routing.options import RouteOptions
from oceanahead.write.arrays import name_currents
from oceanahead.write.json import encode

Waypoints = Sequence[Sequence[float] | Mapping[str, float] | str]


def read_mission(dataset: Data, waypoints: Waypoints, options: Mapping[str, Any]) -> tuple[Field, RouteOptions]:
    reading = {name: value for name, value in options.items() if name in ReadOptions.model_fields}
    asked = {name: value for name, value in options.items() if name not in reading}
    mission = parse_options(RouteOptions, asked | {"waypoints": waypoints})
    return read_currents(dataset, parse_options(ReadOptions, reading)), mission


def chart_route(field: Field, mission: RouteOptions) -> ChartedRoute:
    from oceanahead.routing.planner import plan

    return plan(field, mission)


def plan_route(dataset: Data, waypoints: Waypoints, **options: Any) -> Route:
    """The quickest route found through the currents in `dataset`: an xarray Dataset, a path or several.

    `waypoints` are the start, any stops and the goal, each `(lat, lon)` or `{"lat": ..., "lon": ...}`.
    Options are `speed`, `depart`, `dive_depth`, `max_waypoints`, `keep_out` (GeoJSON as a dict),
    `clearance` and the reading options.
    """
    return chart_route(*read_mission(dataset, waypoints, options)).route


# Only `currents` is read without a Python object for each number.
_LARGEST_OPTION = 4 * MIB


class RouteRequest(NamedTuple):
    mission: RouteOptions
    currents: Field | str
    """A field, or the name of the site whose latest forecast is meant."""


def read_request(body: bytes) -> RouteRequest:
    members = json.decode(body)
    for name, text in members.items():
        if not isinstance(text, memoryview):
            raise InvalidInput("unknown_option", f"{quoted(name)} belongs inside currents.")
    currents, site = members.pop("currents", None), members.pop("site", None)
    if (currents is None) == (site is None):
        raise InvalidInput("missing_field", "Give either currents or site.")
    mission = parse_options(RouteOptions, {name: read_option(text, quoted(name)) for name, text in members.items()})
    if site is not None:
        return RouteRequest(mission, json.typed(site, str, "site"))
    return RouteRequest(mission, currents_from(json.decode(currents)))


def read_option(text: bytes | memoryview, name: str) -> Any:
    if len(text) > _LARGEST_OPTION:
        raise TooLarge("too_large", f"{name} is over {_LARGEST_OPTION // MIB} MiB.")
    return json.typed(text, Any, name)


def write_request(currents: Field | str, mission: RouteOptions) -> bytes:
    source: dict[str, Any] = {"site": currents}
    if isinstance(currents, Field):
        source = {"currents": orjson.Fragment(encode(name_currents(currents)))}
    return orjson.dumps(mission.model_dump(mode="json", exclude_none=True) | source)
