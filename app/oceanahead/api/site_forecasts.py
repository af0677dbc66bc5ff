"""A site's latest forecast."""

from typing import TYPE_CHECKING, Any

import numpy as np
from fastapi import APIRouter, Request, Response

from oceanahead.api.query import Query, respond
from oceanahead.api.schema import operation
from oceanahead.api.service import service_of
from oceanahead.api.sites import Name
from oceanahead.ocean.times import stamps
from oceanahead.sites.options import SiteCurrentOptions, SiteSectionOptions, SiteSspOptions
from oceanahead.write.currents.formats import CURRENT_FORMATS
from oceanahead.write.formats import Format
from oceanahead.write.profiles.formats import SECTION_FORMATS, SSP_FORMATS

if TYPE_CHECKING:
    from oceanahead.sites.forecasts import Latest

router = APIRouter(tags=["sites"])

CURRENT_QUERY = Query(SiteCurrentOptions, CURRENT_FORMATS)
SSP_QUERY = Query(SiteSspOptions, SSP_FORMATS)
SECTION_QUERY = Query(SiteSectionOptions, SECTION_FORMATS)


@router.get("/sites/{name}/current", openapi_extra=operation(CURRENT_QUERY))
async def site_current(request: Request, name: Name) -> Response:
    """Currents for the hours or days after the site's newest observation, following any provider's forecast."""
    options, chosen = CURRENT_QUERY(request)
    sites = service_of(request).sites
    return await sites.forecast(name, lambda forecasts: _answer(forecasts.current(name, options), options, chosen))


@router.get("/sites/{name}/ssp", openapi_extra=operation(SSP_QUERY))
async def site_ssp(request: Request, name: Name) -> Response:
    """Sound speed profiles from the site's casts."""
    options, chosen = SSP_QUERY(request)
    sites = service_of(request).sites
    return await sites.forecast(name, lambda forecasts: _answer(forecasts.ssp(name, options), options, chosen))


@router.get("/sites/{name}/section", openapi_extra=operation(SECTION_QUERY))
async def site_section(request: Request, name: Name) -> Response:
    """Sound speed along a track, from the site's casts."""
    options, chosen = SECTION_QUERY(request)
    sites = service_of(request).sites
    return await sites.forecast(name, lambda forecasts: _answer(forecasts.section(name, options), options, chosen))


def _answer(latest: "Latest[Any]", options: object, chosen: Format) -> Response:
    # Some formats have no room for notes, so the age goes in the headers too.
    headers = {
        "X-Cache": "hit" if latest.was_cached else "miss",
        "X-Newest-Observation": stamps(np.array([latest.age.newest]))[0],
        "X-Stale": "true" if latest.age.is_stale else "false",
    }
    return respond(chosen.write(latest.forecast, options), chosen, headers)
