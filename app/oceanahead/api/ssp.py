"""`POST /predict/ssp`."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.bodies import read_sources
from oceanahead.api.predict import answer
from oceanahead.api.query import Query, RawRoute
from oceanahead.api.schema import PROFILES, operation
from oceanahead.api.service import service_of
from oceanahead.operations.ssp import SspOptions, ssp_forecast
from oceanahead.write.profiles.formats import SSP_FORMATS

router = APIRouter(tags=["forecasts"], route_class=RawRoute)

SSP_QUERY = Query(SspOptions, SSP_FORMATS)


@router.post("/predict/ssp", openapi_extra=operation(SSP_QUERY, PROFILES, files=True))
async def predict_ssp(request: Request) -> Response:
    """Sound speed profiles, from the surface to the bottom, for times after the last one sent."""
    options, chosen = SSP_QUERY(request)
    service = service_of(request)
    model = service.registry.get("ssp", options.model)
    sources = await read_sources(request)

    def work() -> bytes:
        return chosen.write(ssp_forecast(sources, options, model), options)

    return await answer(service, work, sources, options, model, chosen, large_answer=options.depth_step < 1)
