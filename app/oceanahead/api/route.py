"""`/plan/route`: glider routes."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.bodies import media_type_of, read_body
from oceanahead.api.query import Query, respond
from oceanahead.api.schema import CURRENTS, Schema, operation
from oceanahead.api.service import service_of
from oceanahead.api.site_forecasts import latest_currents
from oceanahead.ocean.options import Options
from oceanahead.operations.route import chart_route, read_request
from oceanahead.routing.options import RouteOptions
from oceanahead.write.formats import JSON
from oceanahead.write.routes.formats import ROUTE_FORMATS

router = APIRouter(tags=["routes"])

ROUTE_QUERY = Query(Options, ROUTE_FORMATS)


def _body_schema() -> Schema:
    number = {"type": "number"}
    schema = RouteOptions.model_json_schema()
    schema["properties"]["waypoints"]["items"] = {
        "type": "object",
        "required": ["lat", "lon"],
        "properties": {"lat": number, "lon": number},
    }
    schema["properties"]["currents"] = CURRENTS | {"description": "A grid in time, such as a forecast as it came"}
    schema["properties"]["site"] = {"type": "string", "description": "In place of `currents`: its latest forecast"}
    return schema


@router.post("/plan/route", openapi_extra=operation(ROUTE_QUERY, _body_schema()))
async def plan_route(request: Request) -> Response:
    """The quickest waypoints for a glider through a field of currents, and when it will arrive."""
    _, chosen = ROUTE_QUERY(request)
    service = service_of(request)
    media_type_of(request, JSON)
    body = await read_body(request)
    mission, currents = await service.off_loop(lambda: read_request(body))
    field = await latest_currents(request, currents) if isinstance(currents, str) else currents
    return respond(await service.off_loop(lambda: chosen.write(chart_route(field, mission), mission)), chosen)
