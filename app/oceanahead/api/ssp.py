"""`POST /predict/ssp`."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.bodies import read_upload
from oceanahead.api.predict import answer
from oceanahead.api.query import Query, RawRoute
from oceanahead.api.schema import PROFILES, operation
from oceanahead.api.service import service_of
from oceanahead.operations.ssp import SspOptions, ssp_forecast
from oceanahead.write.profiles.formats import SSP_FORMATS

router = APIRouter(tags=["forecasts"], route_class=RawRoute)

SSP_QUERY = Query(SspOptions, SSP_FORMATS)


@router.post("/predict/ssp", openapi_extra=operation(SSP_QUERY, PROFILES, files=True, parts=("bathymetry",)))
async def predict_ssp(request: Request) -> Response:
    """Whole sound speed profiles for any place and time. With `{"casts": []}` the atlas answers."""
    options, chosen = SSP_QUERY(request)
    service = service_of(request)
    model = service.registry.get("ssp", options.model)
    upload = await read_upload(request, "bathymetry")

    def work() -> bytes:
        return chosen.write(ssp_forecast(upload.get("files"), options, model, upload.get("bathymetry")), options)

    return await answer(service, work, upload, options, model, chosen)
