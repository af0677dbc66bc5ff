"""Request bodies as raw bytes, within the limit."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from fastapi import Request
from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from oceanahead.errors import InvalidInput, TooLarge, UnsupportedFormat, quoted
from oceanahead.ocean.limits import MAX_BODY_BYTES, MIB
from oceanahead.read import json
from oceanahead.read.source import Kind, Source
from oceanahead.write.formats import CSV, JSON, NETCDF, SAFETENSORS

MULTIPART = "multipart/form-data"
MOST_FILES = 20_000
KINDS: dict[str, Kind] = {JSON: "json", SAFETENSORS: "safetensors", NETCDF: "netcdf", CSV: "text"}
LARGEST_TEXT_PART = 4 * MIB
_PARSED_AT_ONCE = 32 * 1024


@dataclass(frozen=True)
class Upload:
    """A request's data by part. A body that is not multipart counts as one part named `files`."""

    parts: Mapping[str, list[Source]]
    is_multipart: bool

    @property
    def files(self) -> list[Source]:
        if "files" not in self.parts:
            raise InvalidInput("no_data", "The multipart body has no part named files.")
        return self.parts["files"]

    def get(self, name: str) -> list[Source] | None:
        return self.parts.get(name)

    def one(self, name: str) -> Source | None:
        if len(sources := self.parts.get(name, [])) > 1:
            raise InvalidInput("bad_multipart", f"There are {len(sources)} parts named {name}. Send one.")
        return sources[0] if sources else None

    def options(self, query: Mapping[str, Any]) -> dict[str, Any]:
        """The query string's options together with those in the JSON part named `options`, all unchecked."""
        if (part := self.one("options")) is None:
            return dict(query)
        if len(text := part.read_bytes()) > LARGEST_TEXT_PART:
            raise TooLarge("too_large", f"The part named options is over {LARGEST_TEXT_PART // MIB} MiB.")
        given = json.typed(text.removeprefix(BOM_UTF8), dict[str, Any], "options")
        return merged_options(query, given)


def merged_options(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    if twice := first.keys() & second.keys():
        raise InvalidInput("bad_option", f"{quoted(min(twice))} is given twice. Give it in one place.")
    return {**first, **second}


def media_type_of(request: Request, *accepted: str) -> str:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in accepted:
        raise UnsupportedFormat(
            "unknown_media_type",
            f"Content-Type is {quoted(media_type)}; it must be one of {', '.join(accepted)}.",
        )
    if request.headers.get("content-encoding", "identity") != "identity":
        raise UnsupportedFormat("unknown_encoding", "Send the body as it is, with no Content-Encoding.")
    return media_type


async def read_body(request: Request) -> bytes:
    stated = request.headers.get("content-length", "")
    _check_size(int(stated) if stated.isdecimal() else 0)
    # Joining a large body's chunks at its end would hold up other requests. One chunk alone is not copied.
    body = BytesIO()
    try:
        async for chunk in request.stream():
            _check_size(body.tell() + len(chunk))
            if body.tell():
                body.write(chunk)
            else:
                body = BytesIO(chunk)
                body.seek(len(chunk))
    except ClientDisconnect:
        raise InvalidInput("truncated_body", "The connection closed before the body ended.") from None
    if not body.tell():
        raise InvalidInput("no_data", "The body is empty.")
    return body.getvalue()


async def read_upload(request: Request, *accepted: str) -> Upload:
    """The body, or its parts: `files`, and those with the `accepted` names."""
    media_type = media_type_of(request, *KINDS, MULTIPART)
    body = await read_body(request)
    if media_type != MULTIPART:
        return Upload({"files": [Source("the body", body, KINDS[media_type])]}, is_multipart=False)
    return Upload(await _parts(request, body, ("files", *accepted)), is_multipart=True)


async def read_sources(request: Request) -> list[Source]:
    """The body, or each of its parts named `files`."""
    return (await read_upload(request)).files


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise TooLarge("too_large", f"The body is over {MAX_BODY_BYTES // MIB} MiB. Send a smaller area or period.")


async def _parts(request: Request, body: bytes, accepted: tuple[str, ...]) -> dict[str, list[Source]]:
    async def in_slices() -> AsyncGenerator[bytes, None]:
        for start in range(0, len(body), _PARSED_AT_ONCE):
            yield body[start : start + _PARSED_AT_ONCE]
            await asyncio.sleep(0)  # Other requests go on meanwhile.

    try:
        parser = MultiPartParser(
            request.headers, in_slices(), max_files=MOST_FILES, max_fields=16, max_part_size=LARGEST_TEXT_PART
        )
        parser.spool_max_size = MAX_BODY_BYTES  # The body is in memory already, and the disk may be full.
        form = await parser.parse()
    except (MultiPartException, FormParserError, LookupError) as error:
        raise InvalidInput("bad_multipart", f"The multipart body cannot be read: {str(error)[:100]}") from None
    try:
        # Its parser passes over a last part that was cut short.
        if not body[-256:].rstrip().endswith(b"--"):
            raise InvalidInput("truncated_body", "The multipart body ends before its closing boundary.")
        parts: dict[str, list[Source]] = {}
        for name, part in form.multi_items():
            _check_name(name, accepted)
            parts.setdefault(name, []).append(await _source(name, part))
            await asyncio.sleep(0)
        if not parts:
            raise InvalidInput("no_data", "The multipart body has no part named files.")
        return parts
    finally:
        await form.close()


def _check_name(name: str, accepted: tuple[str, ...]) -> None:
    if name not in accepted:
        where = "in the query string, or as JSON in options" if "options" in accepted else "in the query string"
        raise InvalidInput(
            "bad_multipart", f"Part {quoted(name)} is not one of {', '.join(accepted)}. Options go {where}."
        )


async def _source(name: str, part: UploadFile | str) -> Source:
    if isinstance(part, UploadFile):
        return Source((part.filename or name)[-100:], await part.read())
    if not part.lstrip().startswith(("{", "[")):
        raise InvalidInput(
            "bad_multipart", f"Part {quoted(name)} is not a file, nor JSON. With curl, write -F {name}=@FILE."
        )
    return Source(name, part.encode(errors="replace"), "json")
