"""`POST /predict/current`."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.bodies import read_upload
from oceanahead.api.predict import answer
from oceanahead.api.query import Query, RawRoute
from oceanahead.api.schema import CURRENTS, Schema, operation
from oceanahead.api.service import service_of
from oceanahead.operations.current import CurrentOptions, forecast_inputs
from oceanahead.write.currents.formats import CURRENT_FORMATS

router = APIRouter(tags=["forecasts"], route_class=RawRoute)

CURRENT_QUERY = Query(CurrentOptions, CURRENT_FORMATS)
_PARTS = ("wind", "surfacings")
_DIVE: Schema = {
    "type": "object",
    "description": "The mean current from `start` to `time` in m/s, and the fix at `time`",
    "properties": {name: {"type": "string"} for name in ("start", "time")}
    | {name: {"type": "number"} for name in ("lat", "lon", "u", "v")},
}
_BODY: Schema = {
    "type": "object",
    "description": f"{CURRENTS['description']} They may be left out if there are `surfacings`.",
    "properties": CURRENTS["properties"]
    | {
        "wind": CURRENTS | {"description": "The 10 m wind in m/s, on its own grid or at one point"},
        "surfacings": {"type": "array", "items": _DIVE},
    },
}


@router.post("/predict/current", openapi_extra=operation(CURRENT_QUERY, _BODY, files=True, parts=_PARTS))
async def predict_current(request: Request) -> Response:
    """The currents ahead of the last observed frame, by the hour or as daily means."""
    options, chosen = CURRENT_QUERY(request)
    service = service_of(request)
    # The default hourly model is bundled, so the release in the cache's key stands for it.
    model = service.registry.get("current", options.model, options.every or "1d")
    upload = await read_upload(request, *_PARTS)

    def work() -> bytes:
        files, wind, logs = (upload.get(name) for name in ("files", *_PARTS))
        return chosen.write(forecast_inputs(files, options, service.registry.get, wind, logs), options)

    return await answer(service, work, upload, options, model, chosen)
