"""`/plan/mission`: a glider's next file, from its mission and its surfacings."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.planning import PARTS, body_schema, read_plan_request
from oceanahead.api.query import Query, respond
from oceanahead.api.schema import Schema, operation
from oceanahead.api.service import service_of
from oceanahead.ocean.options import Options
from oceanahead.operations.mission import chart_mission, read_mission, with_mission_keys
from oceanahead.routing.mission_options import Mission
from oceanahead.write.mission import write_mission
from oceanahead.write.routes.formats import ROUTE_FORMATS

router = APIRouter(tags=["routes"])

MISSION_QUERY = Query(Options, ROUTE_FORMATS)


def _body_schema() -> Schema:
    mission = body_schema(Mission)
    beside = {name: mission["properties"].pop(name) for name in ("currents", "site", "surfacings", "now")}
    del mission["properties"]["depart"]
    return {"type": "object", "required": ["mission", "surfacings"], "properties": {"mission": mission, **beside}}


@router.post(
    "/plan/mission", openapi_extra=operation(MISSION_QUERY, _body_schema(), files=True, parts=(*PARTS, "mission"))
)
async def plan_mission(request: Request) -> Response:
    """The way on from a glider's last fix through the stations that it has not passed."""
    query, chosen = MISSION_QUERY.unchecked(request)
    asked = await read_plan_request(request, query, "mission", expand=with_mission_keys)

    def work() -> bytes:
        return write_mission(chart_mission(read_mission(asked)), chosen)

    return respond(await service_of(request).off_loop(work), chosen)
