"""A route as JSON."""

from dataclasses import fields
from typing import Any

import orjson

from oceanahead.ocean.route import ChartedRoute, Route


def write(planned: ChartedRoute, options: object = None) -> bytes:
    return encode(planned.route)


def encode(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)


def figures(route: Route) -> dict[str, Any]:
    """All of a route but its places."""
    return {f.name: getattr(route, f.name) for f in fields(route) if f.name not in ("waypoints", "track")}
