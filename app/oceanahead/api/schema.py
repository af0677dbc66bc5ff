"""OpenAPI descriptions for routes that read their own bodies and query strings."""

from collections.abc import Sequence
from typing import Any

from oceanahead.api.bodies import KINDS, MULTIPART
from oceanahead.api.problems import PROBLEM
from oceanahead.api.query import JsonQuery, Query
from oceanahead.write.formats import JSON

Schema = dict[str, Any]

_BYTES: Schema = {"type": "string", "format": "binary"}
_NUMBERS: Schema = {"type": "array", "items": {"type": "number"}}
_NUMBER_OR_NUMBERS: Schema = {"anyOf": [{"type": "number"}, _NUMBERS]}
_TIMES: Schema = {"type": "array", "items": {"type": "string"}, "description": "ISO 8601, UTC unless it says"}
_PROBLEM: Schema = {
    "description": "`code` is stable; `detail` names the first fault",
    "content": {
        PROBLEM: {
            "schema": {
                "type": "object",
                "required": ["code", "detail"],
                "properties": {"code": {"type": "string"}, "detail": {"type": "string"}},
            }
        }
    },
}


def _nested(dimensions: int) -> Schema:
    return {"type": "array", "items": _nested(dimensions - 1)} if dimensions else {"type": ["number", "null"]}


_COMPONENT: Schema = {"anyOf": [_nested(n) for n in (2, 3, 4)], "description": "m/s; null where missing"}
CURRENTS: Schema = {
    "type": "object",
    "required": ["u", "v"],
    "description": "`u` and `v` are (time, point) or (time, lat, lon); with `depth`, it follows time.",
    "properties": {
        "time": _TIMES,
        "lat": _NUMBERS,
        "lon": _NUMBERS,
        "depth": _NUMBERS,
        "frame_seconds": {"type": "integer", "minimum": 0, "description": "What each frame is a mean over"},
        "u": _COMPONENT,
        "v": _COMPONENT,
    },
}
_MEASURED = ("sound_speed", "temperature", "salinity")
_CAST: Schema = {
    "type": "object",
    "properties": {"time": {"type": "string"}, "lat": {"type": "number"}, "lon": {"type": "number"}}
    | dict.fromkeys(("depth", "pressure", *_MEASURED), _nested(1)),
}
PROFILES: Schema = {
    "type": "object",
    "description": "`sound_speed`, or `temperature` and `salinity` with a position, on (time, depth); or `casts`.",
    "properties": {"time": _TIMES, "depth": _NUMBERS, "lat": _NUMBER_OR_NUMBERS, "lon": _NUMBER_OR_NUMBERS}
    | dict.fromkeys(_MEASURED, _nested(2))
    | {"casts": {"type": "array", "items": _CAST}},
}


def operation(
    query: Query[Any] | JsonQuery[Any], body: Schema | None = None, *, files: bool = False, parts: Sequence[str] = ()
) -> Schema:
    """A route's `openapi_extra`. `body` is its JSON body's schema.

    With `files`, any supported file will do as the body. `parts` names what a multipart body may hold beside files.
    """
    parameters = [_parameter(name, field) for name, field in query.options.model_json_schema()["properties"].items()]
    formats = query.formats if isinstance(query, Query) else {}
    if formats:
        choice = {"type": "string", "enum": list(formats), "description": "`Accept` works too"}
        parameters.append(_parameter("format", choice))
    answers: Schema = {f.media_type: {"schema": _BYTES} for f in formats.values()} | {JSON: {"schema": {}}}
    described: Schema = {
        "parameters": parameters,
        "responses": {"200": {"content": answers}, "4XX": _PROBLEM, "503": _PROBLEM},
    }
    if body is not None:
        content: Schema = {JSON: {"schema": body}}
        if files:
            content |= {kind: {"schema": _BYTES} for kind in KINDS if kind != JSON}
        if files or parts:
            properties = {name: {"type": "array", "items": _BYTES} for name in ("files", *parts)}
            content[MULTIPART] = {"schema": {"type": "object", "properties": properties}}
        described["requestBody"] = {"required": True, "content": content}
    return described


def _parameter(name: str, field: Schema) -> Schema:
    schema = {key: value for key, value in field.get("anyOf", [field])[0].items() if key != "title"}
    if name == "waypoints":
        schema = {"type": "array", "items": {"type": "string", "description": "LAT,LON"}}
    elif schema.get("type") == "object" or "prefixItems" in schema:
        schema = {"type": "string"}  # Written with commas.
    return {"name": name, "in": "query", "description": field.get("description", ""), "schema": schema}
