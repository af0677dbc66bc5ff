"""A site's latest forecast. It is made from the observations as they now stand, by the road of `/predict`."""

from typing import TYPE_CHECKING

from fastapi import APIRouter, Request, Response

from oceanahead.api.query import Query, respond
from oceanahead.api.schema import operation
from oceanahead.api.service import Service, service_of
from oceanahead.api.sites import Name
from oceanahead.ocean.field import Forecast
from oceanahead.ocean.options import MOST_CURRENT_STEPS
from oceanahead.ocean.times import stamps
from oceanahead.operations.current import current_forecast
from oceanahead.operations.ssp import ssp_forecast
from oceanahead.physics.depth_average import depth_average
from oceanahead.sites.grid import at_point
from oceanahead.sites.options import SiteCurrentOptions, SiteSspOptions
from oceanahead.write.currents.formats import CURRENT_FORMATS
from oceanahead.write.profiles.formats import SSP_FORMATS

if TYPE_CHECKING:
    from oceanahead.sites.store import SiteStore
    from oceanahead.sites.window import Window

router = APIRouter(tags=["sites"])

CURRENT_QUERY = Query(SiteCurrentOptions, CURRENT_FORMATS)
SSP_QUERY = Query(SiteSspOptions, SSP_FORMATS)


@router.get("/sites/{name}/current", openapi_extra=operation(CURRENT_QUERY))
async def site_current(request: Request, name: Name) -> Response:
    """Daily mean currents for the days after the site's newest whole day."""
    options, chosen = CURRENT_QUERY(request)
    service = service_of(request)

    def work(store: "SiteStore") -> Response:
        forecast, headers = _currents(service, store, name, options)
        if options.lat is not None and options.lon is not None:
            forecast = at_point(forecast, options.lat, options.lon)
        if options.depth_average is not None:
            forecast = depth_average(forecast, options.depth_average)
        return respond(chosen.write(forecast, options), chosen, headers)

    return await service.sites.forecast(name, work)


@router.get("/sites/{name}/ssp", openapi_extra=operation(SSP_QUERY))
async def site_ssp(request: Request, name: Name) -> Response:
    """Sound speed profiles for times after the site's newest cast."""
    options, chosen = SSP_QUERY(request)
    service = service_of(request)
    model = service.registry.get("ssp", options.model)

    def work(store: "SiteStore") -> Response:
        window = store.window_for(name, model, options.since, options.until)
        forecast = ssp_forecast(window.profiles.noted(*window.notes), options, model)
        return respond(chosen.write(forecast, options), chosen, _headers(window, cached=False))

    return await service.sites.forecast(name, work)


async def latest_currents(request: Request, name: str) -> Forecast:
    """A site's forecast by the default model, as far ahead as there is one, with any levels and spread."""
    service, options = service_of(request), SiteCurrentOptions.model_construct(steps=MOST_CURRENT_STEPS)
    return await service.sites.forecast(name, lambda store: _currents(service, store, name, options)[0])


def _currents(
    service: Service, store: "SiteStore", name: str, options: SiteCurrentOptions
) -> tuple[Forecast, dict[str, str]]:
    model = service.registry.get("current", options.model)
    window = store.window_for(name, model, options.since, options.until)

    def make() -> Forecast:
        return current_forecast(window.field, options.model_copy(update={"depth_average": None}), model)

    key = window.digest, model.id, options.steps, options.box, options.max_depth
    forecast, cached = service.site_forecasts.get(key, make)
    return forecast.noted(before=window.notes), _headers(window, cached=cached)


def _headers(window: "Window", *, cached: bool) -> dict[str, str]:
    """Some formats have no room for notes, so the age goes here too."""
    return {
        "X-Cache": "hit" if cached else "miss",
        "X-Newest-Observation": stamps(window.time[-1:])[0],
        "X-Stale": "true" if window.age.is_stale else "false",
    }
