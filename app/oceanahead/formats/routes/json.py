"""Route requests and answers as JSON, in both directions."""

from dataclasses import fields
from typing import Any, NamedTuple

import msgspec
import orjson

from oceanahead.errors import InvalidInput, TooLarge, quoted
from oceanahead.formats import json
from oceanahead.formats.arrays import currents_from, name_currents
from oceanahead.limits import MIB
from oceanahead.mission import Mission
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.route import ChartedRoute, Route
from oceanahead.options import parse_options

# Only `currents` is read without a Python object for each number.
_LARGEST_OPTION = 4 * MIB


class RouteRequest(NamedTuple):
    mission: Mission
    currents: CurrentField | str
    """A field, or the name of the site whose latest forecast is meant."""


def read_request(body: bytes) -> RouteRequest:
    members = json.decode(body)
    for name, text in members.items():
        if not isinstance(text, memoryview):
            raise InvalidInput("unknown_option", f"{quoted(name)} belongs inside currents.")
    currents, site = members.pop("currents", None), members.pop("site", None)
    if (currents is None) == (site is None):
        raise InvalidInput("missing_field", "Give either currents or site.")
    mission = parse_options(Mission, {name: read_option(text, quoted(name)) for name, text in members.items()})
    if site is not None:
        return RouteRequest(mission, json.typed(site, str, "site"))
    return RouteRequest(mission, currents_from(json.decode(currents)))


def read_option(text: bytes | memoryview, name: str) -> Any:
    if len(text) > _LARGEST_OPTION:
        raise TooLarge("too_large", f"{name} is over {_LARGEST_OPTION // MIB} MiB.")
    return json.typed(text, Any, name)


def write_request(currents: CurrentField | str, mission: Mission) -> bytes:
    source: dict[str, Any] = {"site": currents}
    if isinstance(currents, CurrentField):
        source = {"currents": orjson.Fragment(json.encode(name_currents(currents)))}
    return orjson.dumps(mission.model_dump(mode="json", exclude_none=True) | source)


def write(planned: ChartedRoute, options: object = None) -> bytes:
    return encode(planned.route)


def encode(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)


def read_route(answer: bytes) -> Route:
    return msgspec.json.decode(answer, type=Route)


def figures(route: Route) -> dict[str, Any]:
    """All of a route but its places."""
    return {f.name: getattr(route, f.name) for f in fields(route) if f.name not in ("waypoints", "track")}
