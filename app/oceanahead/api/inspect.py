"""`POST /inspect`."""

from fastapi import APIRouter, Request, Response

from oceanahead.api.bodies import read_sources
from oceanahead.api.query import JsonQuery, RawRoute
from oceanahead.api.schema import operation
from oceanahead.api.service import service_of
from oceanahead.operations.inspect import InspectOptions, describe_files
from oceanahead.write.formats import JSON
from oceanahead.write.json import encode

router = APIRouter(tags=["files"], route_class=RawRoute)

INSPECT_QUERY = JsonQuery(InspectOptions)


@router.post("/inspect", openapi_extra=operation(INSPECT_QUERY, {"type": "object"}, files=True))
async def inspect(request: Request) -> Response:
    """What each file holds: currents, casts, wind, surfacings, bathymetry or keep-out areas."""
    options = INSPECT_QUERY(request)
    files = await read_sources(request)
    content = await service_of(request).off_loop(lambda: encode(describe_files(files, options)))
    return Response(content, media_type=JSON)
