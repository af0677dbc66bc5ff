"""`POST /plan/seabed`."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.planning import PARTS, body_schema, read_plan_request
from oceanahead.api.query import Query, respond
from oceanahead.api.schema import operation
from oceanahead.api.service import service_of
from oceanahead.motion.options import SeaOptions
from oceanahead.ocean.options import Options
from oceanahead.operations.planning import read_inputs
from oceanahead.operations.seabed import seabed_map
from oceanahead.write.seabed import SEABED_FORMATS

router = APIRouter(tags=["routes"])

SEABED_QUERY = Query(Options, SEABED_FORMATS)


@router.post("/plan/seabed", openapi_extra=operation(SEABED_QUERY, body_schema(SeaOptions), files=True, parts=PARTS))
async def plan_seabed(request: Request) -> Response:
    """The depth of water that a route through these currents would be planned on, and `min_depth`."""
    query, chosen = SEABED_QUERY.unchecked(request)
    asked = await read_plan_request(request, query)

    def work() -> bytes:
        return chosen.write(vars(seabed_map(read_inputs(SeaOptions, asked))), None)

    return respond(await service_of(request).off_loop(work), chosen)
