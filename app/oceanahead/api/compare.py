"""`/plan/compare`: currents against what a glider measured."""

from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from pydantic import Field

from oceanahead.api.planning import body_schema, read_plan_request
from oceanahead.api.query import Query, respond
from oceanahead.api.schema import operation
from oceanahead.api.service import service_of
from oceanahead.errors import InvalidInput
from oceanahead.ocean.options import Options, parse_options
from oceanahead.operations.compare import CompareOptions, Forecasts, comparison
from oceanahead.write.maps.formats import COMPARE_FORMATS

router = APIRouter(tags=["routes"])

COMPARE_QUERY = Query(Options, COMPARE_FORMATS)


class _Options(CompareOptions):
    each_file: bool = Field(False, description="Each part named files is a forecast of its own, named as the file")


_BODY = body_schema(_Options)


@router.post(
    "/plan/compare", openapi_extra=operation(COMPARE_QUERY, _BODY, files=True, parts=("options", "surfacings"))
)
async def compare(request: Request) -> Response:
    """The error of the currents on each of a glider's dives, beside zero current and the last dive."""
    query, chosen = COMPARE_QUERY.unchecked(request)
    asked = await read_plan_request(request, query)
    options = parse_options(_Options, asked.options)

    def work() -> bytes:
        assert asked.currents is not None
        forecasts: Forecasts = {asked.site or "currents": asked.currents}
        if options.each_file and isinstance(asked.currents, list):
            forecasts = {PurePath(file.label).stem: [file] for file in asked.currents}
            if len(forecasts) < len(asked.currents):
                raise InvalidInput("bad_option", "With each_file, every file needs a name of its own.")
        return chosen.write(comparison(forecasts, asked.surfacings, options), None)

    return respond(await service_of(request).off_loop(work), chosen)
