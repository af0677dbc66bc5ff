"""The body of any request to `/plan/...`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from fastapi import Request
from pydantic import BaseModel

from oceanahead.api.bodies import merged_options, read_upload
from oceanahead.api.schema import CURRENTS, Schema
from oceanahead.api.service import service_of
from oceanahead.errors import InvalidInput
from oceanahead.motion.options import SeaOptions
from oceanahead.ocean.field import Forecast
from oceanahead.ocean.options import parse_options
from oceanahead.ocean.times import EARLIEST
from oceanahead.operations.drift import DriftOptions
from oceanahead.operations.planning import PlanRequest, needed_since
from oceanahead.operations.planning_json import read_json_request
from oceanahead.read.inputs import read_wind_beside_currents

if TYPE_CHECKING:
    from oceanahead.sites.forecasts import SiteForecasts

PARTS = ("options", "wind", "surfacings", "keep_out", "bathymetry")


async def read_plan_request(
    request: Request,
    query: Mapping[str, Any],
    *more_parts: str,
    expand: Callable[[PlanRequest], PlanRequest] | None = None,
    is_drift: bool = False,
) -> PlanRequest:
    """From JSON, a file of currents or multipart parts, with a site's forecast looked up.

    Each of `more_parts` that is sent becomes an option that holds its `Source`. `expand` may bring out options
    that lie inside others, before the site is looked up.
    """
    upload = await read_upload(request, *PARTS, *more_parts)
    if not upload.is_multipart and upload.files[0].kind == "json":
        asked = await service_of(request).off_loop(lambda: read_json_request(upload.files[0].read_bytes()))
        asked = replace(asked, options=merged_options(query, asked.options))
    else:
        files = {name: source for name in ("keep_out", "bathymetry", *more_parts) if (source := upload.one(name))}
        options = merged_options(upload.options(query), files)
        site = options.pop("site", None)
        if (site is None) == (upload.get("files") is None):
            raise InvalidInput("missing_field", "Give either parts named files, or site.")
        asked = PlanRequest(
            upload.get("files"),
            options,
            upload.get("surfacings"),
            None if site is None else str(site),
            upload.get("wind"),
        )
    asked = replace(asked, models=service_of(request).registry.get)
    if expand is not None:
        asked = await service_of(request).off_loop(partial(expand, asked))
    return asked if asked.site is None else await _with_site_currents(request, asked, asked.site, is_drift)


async def _with_site_currents(request: Request, asked: PlanRequest, site: str, is_drift: bool) -> PlanRequest:
    """The site forecasts under any wind: the mean over the dive or, for a drift, the levels that it needs."""
    service = service_of(request)
    sea = parse_options(SeaOptions, {name: asked.options.get(name) for name in ("dive_depth", "depart", "now")})
    wind = None if asked.wind is None else await service.off_loop(partial(read_wind_beside_currents, asked.wind))
    # Dives are compared with all the observed frames that the site forecasts from.
    since = needed_since(sea, has_surfacings=False) if asked.surfacings is None else EARLIEST
    levels = None
    if is_drift:
        depth = parse_options(DriftOptions, {"depth": asked.options.get("depth")}).depth
        levels = (depth, depth) if asked.surfacings is None else (0, max(depth, sea.dive_depth))

    def work(forecasts: "SiteForecasts") -> Forecast:
        return forecasts.to_plan_on(site, dive_depth=sea.dive_depth, levels=levels, now=sea.now, since=since, wind=wind)

    return replace(asked, currents=await service.sites.forecast(site, work), wind=None)


def body_schema(options: type[BaseModel]) -> Schema:
    """Of a JSON body with these options."""
    schema = options.model_json_schema()
    schema["properties"] = _inlined(schema["properties"], schema.pop("$defs", {}))
    schema["properties"] |= {
        "currents": CURRENTS | {"description": "A grid in time, such as a forecast as it came"},
        "site": {"type": "string", "description": "In place of `currents`: its latest forecast"},
        "wind": CURRENTS | {"description": "10 m wind; the currents are then forecast with it"},
        "surfacings": {"type": "array", "items": {"type": "object"}, "description": "What the glider measured"},
    }
    return schema


def _inlined(schema: Any, definitions: Schema) -> Any:
    """References into a body's own schema would not resolve in the OpenAPI document."""
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: _inlined(value, definitions) for key, value in schema.items()}
