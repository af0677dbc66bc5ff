"""`GET /positions`: a position as a person typed or pasted it."""

import pydantic
from fastapi import APIRouter, Request

from oceanahead.api.query import JsonQuery
from oceanahead.api.schema import operation
from oceanahead.ocean.options import Options
from oceanahead.ocean.pasted import readings_of

router = APIRouter(tags=["routes"])


class PositionOptions(Options):
    text: str = pydantic.Field(
        "", max_length=300, description="A position, or a line of a surface dialog, a log or a waypoint file"
    )


QUERY = JsonQuery(PositionOptions)


@router.get("/positions", openapi_extra=operation(QUERY))
async def positions(request: Request) -> dict[str, list[dict[str, float]]]:
    """Each place that the text may mean: none, one, or two if it is not clear which number is the latitude."""
    return {"positions": [{"lat": lat, "lon": lon} for lat, lon in readings_of(QUERY(request).text)]}
