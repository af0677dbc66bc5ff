"""`/sites`: observations that the service keeps, and the record of its forecasts for them."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import orjson
from fastapi import APIRouter, Path, Request, Response

from oceanahead.api.bodies import read_sources
from oceanahead.api.query import JsonQuery, Query, respond
from oceanahead.api.schema import CURRENTS, PROFILES, operation
from oceanahead.api.service import service_of
from oceanahead.ocean.options import Options
from oceanahead.ocean.places import km_between
from oceanahead.ocean.times import stamps
from oceanahead.read.inputs import read_currents, read_profiles
from oceanahead.sites.options import CastPushOptions, PushOptions, RecentOptions, SkillOptions, interval_seconds
from oceanahead.write.currents.formats import CURRENT_FORMATS
from oceanahead.write.formats import JSON

if TYPE_CHECKING:
    from oceanahead.sites.forecasts import SiteForecasts
    from oceanahead.sites.store import SiteStore

router = APIRouter(tags=["sites"])

Name = Annotated[
    str,
    Path(
        description="Letters, digits, dots, dashes and underscores", openapi_examples={"example": {"value": "example"}}
    ),
]

NO_QUERY = JsonQuery(Options)
CURRENTS_QUERY = JsonQuery(PushOptions)
CASTS_QUERY = JsonQuery(CastPushOptions)
SKILL_QUERY = JsonQuery(SkillOptions)
DAYS_QUERY = Query(RecentOptions, {name: CURRENT_FORMATS[name] for name in ("json", "safetensors")})
RECENT_QUERY = JsonQuery(RecentOptions)
PROBLEMS = {status: answer for status, answer in operation(NO_QUERY)["responses"].items() if status != "200"}


@router.get("/sites", openapi_extra=operation(NO_QUERY))
async def list_sites(request: Request) -> Response:
    """Each site's description, less its coordinates."""
    NO_QUERY(request)
    return _json({"sites": await service_of(request).sites.sites()})


@router.get("/sites/{name}", openapi_extra=operation(NO_QUERY))
async def describe_site(request: Request, name: Name) -> Response:
    """A site's tasks, its grid, the period that it has observed, and whether that is stale."""
    NO_QUERY(request)
    return _json(await service_of(request).sites.look_up(name, lambda store: store.describe(name)))


@router.delete("/sites/{name}", status_code=204, openapi_extra={"responses": PROBLEMS})
async def delete_site(request: Request, name: Name) -> None:
    """Remove a site for good, with all its observations, forecasts and scores."""
    NO_QUERY(request)  # Whoever writes `?until=` does not mean all of it.
    await service_of(request).sites.change(name, lambda store: store.delete(name))


@router.post("/sites/{name}/currents", openapi_extra=operation(CURRENTS_QUERY, CURRENTS, files=True))
async def push_currents(request: Request, name: Name) -> Response:
    """Add currents, creating the site. Earlier forecasts are scored against them, and the next is issued."""
    options = CURRENTS_QUERY(request)
    interval = np.timedelta64(interval_seconds(options.interval), "s") if options.interval else None
    now = None if options.now is None else np.datetime64(options.now, "s")
    sources = await read_sources(request)

    def keep(store: "SiteStore") -> dict[str, Any]:
        return store.keep(name, read_currents(sources, options), interval, now)

    return _json(await service_of(request).sites.push(name, keep))


@router.post("/sites/{name}/casts", openapi_extra=operation(CASTS_QUERY, PROFILES, files=True))
async def push_casts(request: Request, name: Name) -> Response:
    """Add casts, creating the site. Earlier forecasts are scored against them, and the next is issued."""
    options = CASTS_QUERY(request)
    sources = await read_sources(request)

    def keep(store: "SiteStore") -> dict[str, Any]:
        profiles = read_profiles(sources, options)
        if options.position and profiles.position and km_between(profiles.position, options.position) > 0.001:
            profiles = profiles.noted("The casts keep the positions that their files state. Correct a wrong one there.")
        return store.keep(name, profiles)

    return _json(await service_of(request).sites.push(name, keep))


@router.get("/sites/{name}/currents", openapi_extra=operation(DAYS_QUERY))
async def recent_currents(request: Request, name: Name) -> Response:
    """The newest daily means that were observed."""
    options, chosen = DAYS_QUERY(request)

    def work(forecasts: "SiteForecasts") -> bytes:
        return chosen.write(forecasts.store.recent_days(name, options.last), options)

    return respond(await service_of(request).sites.forecast(name, work), chosen)


@router.get("/sites/{name}/casts", openapi_extra=operation(RECENT_QUERY))
async def recent_casts(request: Request, name: Name) -> Response:
    """The newest casts, oldest first."""
    options = RECENT_QUERY(request)

    def work(store: "SiteStore") -> Response:
        casts = store.recent_casts(name, options.last)
        times = stamps(np.array([cast.time for cast in casts]))
        return _json({"casts": [vars(cast) | {"time": time} for cast, time in zip(casts, times, strict=True)]})

    return await service_of(request).sites.look_up(name, work)


@router.get("/sites/{name}/skill", openapi_extra=operation(SKILL_QUERY))
async def site_skill(request: Request, name: Name) -> Response:
    """How right each bundled model has been here at each step, beside persistence on the same forecasts."""
    options = SKILL_QUERY(request)
    scores = await service_of(request).sites.look_up(name, lambda store: store.skill(name, options.days))
    return _json({"scores": scores})


def _json(content: Any) -> Response:
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), media_type=JSON)
