"""`POST /predict/current`."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.bodies import read_sources
from oceanahead.api.predict import answer
from oceanahead.api.query import Query, RawRoute
from oceanahead.api.schema import CURRENTS, operation
from oceanahead.api.service import service_of
from oceanahead.operations.current import CurrentOptions, current_forecast
from oceanahead.write.currents.formats import CURRENT_FORMATS

router = APIRouter(tags=["forecasts"], route_class=RawRoute)

CURRENT_QUERY = Query(CurrentOptions, CURRENT_FORMATS)


@router.post("/predict/current", openapi_extra=operation(CURRENT_QUERY, CURRENTS, files=True))
async def predict_current(request: Request) -> Response:
    """Daily mean currents for the days after the last one sent."""
    options, chosen = CURRENT_QUERY(request)
    service = service_of(request)
    model = service.registry.get("current", options.model)
    sources = await read_sources(request)

    def work() -> bytes:
        return chosen.write(current_forecast(sources, options, model), options)

    return await answer(service, work, sources, options, model, chosen)
