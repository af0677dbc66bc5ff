"""`POST /predict/section`."""

from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response

from oceanahead.api.bodies import Upload, merged_options, read_upload
from oceanahead.api.query import Query, RawRoute, respond
from oceanahead.api.schema import PROFILES, Schema, operation
from oceanahead.api.service import service_of
from oceanahead.ocean.options import parse_options
from oceanahead.operations.section import SectionOptions, section_forecast
from oceanahead.read import json
from oceanahead.read.lines import read_line
from oceanahead.read.source import Source
from oceanahead.write.profiles.formats import SECTION_FORMATS

router = APIRouter(tags=["forecasts"], route_class=RawRoute)

SECTION_QUERY = Query(SectionOptions, SECTION_FORMATS)
_PARTS = ("options", "track", "bathymetry")
_POSITION: Schema = {"type": "object", "properties": {"lat": {"type": "number"}, "lon": {"type": "number"}}}
_BODY: Schema = PROFILES | {
    "description": "`waypoints` and any other option, beside casts as `/predict/ssp` takes them, or none",
    "properties": PROFILES["properties"] | {"waypoints": {"type": "array", "items": _POSITION}},
}


@router.post("/predict/section", openapi_extra=operation(SECTION_QUERY, _BODY, files=True, parts=_PARTS))
async def predict_section(request: Request) -> Response:
    """Sound speed on (range, depth) along a track, with the seabed: from casts, a model's field or the atlas."""
    query, chosen = SECTION_QUERY.unchecked(request)
    upload = await read_upload(request, *_PARTS)

    def work() -> bytes:
        files, given = _files_and_options(upload, query)
        options = parse_options(SectionOptions, given)
        return chosen.write(section_forecast(files, options, upload.get("bathymetry")), options)

    return respond(await service_of(request).off_loop(work), chosen)


def _files_and_options(upload: Upload, query: dict[str, Any]) -> tuple[list[Source] | None, dict[str, Any]]:
    files, given = upload.get("files"), upload.options(query)
    more: dict[str, Any] = {}
    if track := upload.one("track"):
        more = {"waypoints": read_line(track)}
    elif files and not upload.is_multipart and files[0].kind == "json":
        members = json.typed(files[0].read_text().encode(), dict[str, msgspec.Raw], "The body")
        names = members.keys() & SectionOptions.model_fields
        more = {name: json.typed(members.pop(name), Any, name) for name in names}
        files = [Source(files[0].name, msgspec.json.encode(members), "json")] if members else None
    return files, merged_options(given, more)
