"""`/plan/drift` and `/plan/reach`: where a glider may be."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.planning import PARTS, body_schema, read_plan_request
from oceanahead.api.query import Query, respond
from oceanahead.api.schema import operation
from oceanahead.api.service import service_of
from oceanahead.ocean.options import Options
from oceanahead.operations.drift import DriftOptions, chart_drift
from oceanahead.operations.planning import read_inputs
from oceanahead.operations.reach import ReachOptions, chart_reach
from oceanahead.write.maps.formats import DRIFT_FORMATS, REACH_FORMATS

router = APIRouter(tags=["routes"])

DRIFT_QUERY = Query(Options, DRIFT_FORMATS)
REACH_QUERY = Query(Options, REACH_FORMATS)


@router.post("/plan/drift", openapi_extra=operation(DRIFT_QUERY, body_schema(DriftOptions), files=True, parts=PARTS))
async def plan_drift(request: Request) -> Response:
    """Where a glider will drift if it stops, and whether it will run aground."""
    query, chosen = DRIFT_QUERY.unchecked(request)
    asked = await read_plan_request(request, query, keep_levels=True)

    def work() -> bytes:
        return chosen.write(chart_drift(read_inputs(DriftOptions, asked, keep_levels=True)), None)

    return respond(await service_of(request).off_loop(work), chosen)


@router.post("/plan/reach", openapi_extra=operation(REACH_QUERY, body_schema(ReachOptions), files=True, parts=PARTS))
async def plan_reach(request: Request) -> Response:
    """Where a glider can be, day by day."""
    query, chosen = REACH_QUERY.unchecked(request)
    asked = await read_plan_request(request, query)

    def work() -> bytes:
        return chosen.write(chart_reach(read_inputs(ReachOptions, asked)), None)

    return respond(await service_of(request).off_loop(work), chosen)
