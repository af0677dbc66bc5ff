"""Request bodies as raw bytes, within the limit."""

from collections.abc import AsyncGenerator

from fastapi import Request
from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from oceanahead.errors import InvalidInput, TooLarge, UnsupportedFormat, quoted
from oceanahead.ocean.limits import MAX_BODY_BYTES, MIB
from oceanahead.read.source import Kind, Source
from oceanahead.write.formats import CSV, JSON, NETCDF, SAFETENSORS

MULTIPART = "multipart/form-data"
MOST_FILES = 4000
KINDS: dict[str, Kind] = {JSON: "json", SAFETENSORS: "safetensors", NETCDF: "netcdf", CSV: "text"}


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
    chunks, size = [], 0
    try:
        async for chunk in request.stream():
            _check_size(size := size + len(chunk))
            if chunk:
                chunks.append(chunk)
    except ClientDisconnect:
        raise InvalidInput("truncated_body", "The connection closed before the body ended.") from None
    if not chunks:
        raise InvalidInput("no_data", "The body is empty.")
    return b"".join(chunks)


async def read_sources(request: Request) -> list[Source]:
    """The body, or each of its parts named `files`."""
    media_type = media_type_of(request, *KINDS, MULTIPART)
    body = await read_body(request)
    if media_type == MULTIPART:
        return await _parts(request, body)
    return [Source("the body", body, KINDS[media_type])]


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise TooLarge("too_large", f"The body is over {MAX_BODY_BYTES // MIB} MiB. Send a smaller area or period.")


async def _parts(request: Request, body: bytes) -> list[Source]:
    async def in_slices() -> AsyncGenerator[bytes, None]:
        for start in range(0, len(body), MIB):
            yield body[start : start + MIB]

    try:
        parser = MultiPartParser(request.headers, in_slices(), max_files=MOST_FILES, max_fields=16)
        form = await parser.parse()
    except (MultiPartException, FormParserError, LookupError) as error:
        raise InvalidInput("bad_multipart", f"The multipart body cannot be read: {str(error)[:100]}") from None
    try:
        # Its parser passes over a last part that was cut short.
        if not body[-256:].rstrip().endswith(b"--"):
            raise InvalidInput("truncated_body", "The multipart body ends before its closing boundary.")
        sources = []
        for name, part in form.multi_items():
            if name != "files" or not isinstance(part, UploadFile):
                raise InvalidInput(
                    "bad_multipart",
                    f"Part {quoted(name)} is not a file named files. Options go in the query string.",
                )
            sources.append(Source((part.filename or "a part")[-100:], await part.read()))
        if not sources:
            raise InvalidInput("no_data", "The multipart body has no part named files.")
        return sources
    finally:
        await form.close()
