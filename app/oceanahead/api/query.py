"""A request's options and the format that it asks for."""

from collections.abc import Callable, Coroutine, Mapping
from functools import lru_cache
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qsl

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.options import parse_options
from oceanahead.write.formats import JSON, SAFETENSORS, TEXT, Format, format_named

Parsed = TypeVar("Parsed", bound=BaseModel)

_MAY_REPEAT = {"at", "waypoints"}


class RawRoute(APIRoute):
    """For a route that reads the request itself, and so need not pay for FastAPI's look at it."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return self.endpoint


class Query(Generic[Parsed]):
    """Reads one route's query string. Clients repeat theirs, so each is checked once."""

    def __init__(self, options: type[Parsed], formats: Mapping[str, Format]) -> None:
        self.options, self.formats = options, formats
        self._parse = lru_cache(256)(self._parse_anew)

    def __call__(self, request: Request) -> tuple[Parsed, Format]:
        query = request.scope["query_string"]
        parse = self._parse_anew if _names_the_present(query) else self._parse
        return parse(query, request.headers.get("accept", ""))

    def unchecked(self, request: Request) -> tuple[dict[str, Any], Format]:
        """For a route whose body may hold more options."""
        return self._split(request.scope["query_string"], request.headers.get("accept", ""))

    def _parse_anew(self, query: bytes, accept: str) -> tuple[Parsed, Format]:
        given, chosen = self._split(query, accept)
        return parse_options(self.options, given), chosen

    def _split(self, query: bytes, accept: str) -> tuple[dict[str, Any], Format]:
        given = _given(query)
        chosen = format_named(self.formats, given.pop("format")) if "format" in given else self._accepted(accept)
        return given, chosen

    def _accepted(self, accept: str) -> Format:
        # Plain text names no one format.
        offered = {f.media_type: f for f in self.formats.values() if f.media_type != TEXT}
        offered["*/*"] = self.formats["json"]
        ranges = sorted((entry.lower().replace(" ", "").split(";") for entry in accept.split(",")), key=_preference)
        return next((offered[media_type] for media_type, *_ in ranges if media_type in offered), offered["*/*"])


class JsonQuery(Generic[Parsed]):
    """Reads the query string of a route that has no formats to choose from."""

    def __init__(self, options: type[Parsed]) -> None:
        self.options = options

    def __call__(self, request: Request) -> Parsed:
        given = _given(request.scope["query_string"])
        if (name := given.pop("format", "json")).lower() != "json":
            raise InvalidInput("unknown_format", f"There is no format {quoted(name)} here. The answer is json.")
        return parse_options(self.options, given)


@lru_cache(256)
def _names_the_present(query: bytes) -> bool:
    return any("now" in value.lower() for _, value in parse_qsl(query.decode(errors="replace")))


def _given(query: bytes) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for name, value in parse_qsl(query.decode(errors="replace"), keep_blank_values=True):
        if name in _MAY_REPEAT:
            given.setdefault(name, []).append(value)
        elif given.setdefault(name, value) != value:
            raise InvalidInput("bad_option", f"{quoted(name)} is given twice, with different values.")
    return given


def _preference(entry: list[str]) -> tuple[float, bool]:
    weight = next((part[2:] for part in entry if part.startswith("q=")), "1")
    return -float(weight if weight.replace(".", "", 1).isdecimal() else 0), entry[0] == "*/*"


def respond(content: bytes, chosen: Format, headers: dict[str, str] | None = None) -> Response:
    headers = headers or {}
    if chosen.media_type not in (JSON, SAFETENSORS):
        headers["Content-Disposition"] = f'attachment; filename="{chosen.file_name}"'
    return Response(content, headers=headers, media_type=chosen.media_type)
