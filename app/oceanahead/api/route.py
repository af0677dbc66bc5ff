"""`/plan/route`: glider routes."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.planning import PARTS, body_schema, read_plan_request
from oceanahead.api.query import Query, respond
from oceanahead.api.schema import operation
from oceanahead.api.service import service_of
from oceanahead.ocean.options import Options
from oceanahead.operations.route import chart_route, read_route_inputs
from oceanahead.routing.options import RouteOptions
from oceanahead.write.routes.formats import ROUTE_FORMATS

router = APIRouter(tags=["routes"])

ROUTE_QUERY = Query(Options, ROUTE_FORMATS)


@router.post(
    "/plan/route", openapi_extra=operation(ROUTE_QUERY, body_schema(RouteOptions), files=True, parts=(*PARTS, "fly"))
)
async def plan_route(request: Request) -> Response:
    """The quickest safe waypoints for a glider through a field of currents, and when it will arrive."""
    query, chosen = ROUTE_QUERY.unchecked(request)
    asked = await read_plan_request(request, query, "fly")

    def work() -> bytes:
        inputs = read_route_inputs(asked)
        return chosen.write(chart_route(inputs), inputs.options)

    return respond(await service_of(request).off_loop(work), chosen)
