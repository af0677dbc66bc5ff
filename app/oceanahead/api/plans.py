"""`/plan/...`: routes, missions, drift, reach, and what they are planned on."""

from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from pydantic import Field

from oceanahead.api.plan_requests import PARTS, body_schema, read_plan_request
from oceanahead.api.query import Query, respond
from oceanahead.api.schema import Schema, operation
from oceanahead.api.service import service_of
from oceanahead.errors import InvalidInput
from oceanahead.motion.options import SeaOptions
from oceanahead.ocean.options import Options, parse_options
from oceanahead.operations.compare import CompareOptions, Forecasts, comparison
from oceanahead.operations.drift import DriftOptions, chart_drift
from oceanahead.operations.mission import chart_mission, read_mission, with_mission_keys
from oceanahead.operations.planning import read_inputs
from oceanahead.operations.reach import ReachOptions, chart_reach
from oceanahead.operations.route import chart_route, read_route_inputs
from oceanahead.operations.seabed import seabed_map
from oceanahead.routing.mission_options import Mission
from oceanahead.routing.options import RouteOptions
from oceanahead.write.maps.formats import COMPARE_FORMATS, DRIFT_FORMATS, REACH_FORMATS
from oceanahead.write.mission import write_mission
from oceanahead.write.routes.formats import ROUTE_FORMATS
from oceanahead.write.seabed import SEABED_FORMATS

router = APIRouter(tags=["routes"])

ROUTE_QUERY = Query(Options, ROUTE_FORMATS)
MISSION_QUERY = Query(Options, ROUTE_FORMATS)
DRIFT_QUERY = Query(Options, DRIFT_FORMATS)
REACH_QUERY = Query(Options, REACH_FORMATS)
COMPARE_QUERY = Query(Options, COMPARE_FORMATS)
SEABED_QUERY = Query(Options, SEABED_FORMATS)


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


def _mission_schema() -> Schema:
    mission = body_schema(Mission)
    beside = {name: mission["properties"].pop(name) for name in ("currents", "site", "surfacings", "now")}
    del mission["properties"]["depart"]
    return {"type": "object", "required": ["mission", "surfacings"], "properties": {"mission": mission, **beside}}


@router.post(
    "/plan/mission", openapi_extra=operation(MISSION_QUERY, _mission_schema(), files=True, parts=(*PARTS, "mission"))
)
async def plan_mission(request: Request) -> Response:
    """The way on from a glider's last fix through the stations that it has not passed."""
    query, chosen = MISSION_QUERY.unchecked(request)
    asked = await read_plan_request(request, query, "mission", expand=with_mission_keys)

    def work() -> bytes:
        return write_mission(chart_mission(read_mission(asked)), chosen)

    return respond(await service_of(request).off_loop(work), chosen)


@router.post("/plan/drift", openapi_extra=operation(DRIFT_QUERY, body_schema(DriftOptions), files=True, parts=PARTS))
async def plan_drift(request: Request) -> Response:
    """Where a glider will drift if it stops, and whether it will run aground."""
    query, chosen = DRIFT_QUERY.unchecked(request)
    asked = await read_plan_request(request, query, is_drift=True)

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


class _CompareOptions(CompareOptions):
    each_file: bool = Field(False, description="Each part named files is a forecast of its own, named as the file")


@router.post(
    "/plan/compare",
    openapi_extra=operation(COMPARE_QUERY, body_schema(_CompareOptions), files=True, parts=("options", "surfacings")),
)
async def compare(request: Request) -> Response:
    """The error of the currents on each of a glider's dives, beside zero current and the last dive."""
    query, chosen = COMPARE_QUERY.unchecked(request)
    asked = await read_plan_request(request, query)
    options = parse_options(_CompareOptions, asked.options)

    def work() -> bytes:
        assert asked.currents is not None
        forecasts: Forecasts = {asked.site or "currents": asked.currents}
        if options.each_file and isinstance(asked.currents, list):
            forecasts = {PurePath(file.label).stem: [file] for file in asked.currents}
            if len(forecasts) < len(asked.currents):
                raise InvalidInput("bad_option", "With each_file, every file needs a name of its own.")
        return chosen.write(comparison(forecasts, asked.surfacings, options), None)

    return respond(await service_of(request).off_loop(work), chosen)


@router.post("/plan/seabed", openapi_extra=operation(SEABED_QUERY, body_schema(SeaOptions), files=True, parts=PARTS))
async def plan_seabed(request: Request) -> Response:
    """The depth of water that a route through these currents would be planned on, and `min_depth`."""
    query, chosen = SEABED_QUERY.unchecked(request)
    asked = await read_plan_request(request, query)

    def work() -> bytes:
        return chosen.write(vars(seabed_map(read_inputs(SeaOptions, asked))), None)

    return respond(await service_of(request).off_loop(work), chosen)
