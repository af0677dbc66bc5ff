"""Every error as `application/problem+json`."""

import errno
from collections.abc import Mapping
from http import HTTPStatus

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from oceanahead.errors import OceanAheadError

PROBLEM = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    # A user's text in `detail` may hold lone surrogates, which JSON cannot.
    text = detail.encode(errors="replace").decode()
    body = {"title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": text}
    return Response(orjson.dumps(body), status, headers or _HEADERS.get(status), PROBLEM)


def problem_from(error: OceanAheadError) -> Response:
    return problem(error.status, error.code, error.detail)


def problem_from_fault(error: Exception) -> Response:
    """For what was not raised on purpose."""
    if isinstance(error, MemoryError):
        return problem(503, "out_of_memory", "The service has too little memory for this now. Ask for less, or later.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return problem(503, "disk_full", "The service's disk is full.")
    return problem(500, "internal_error", "OceanAhead failed. The cause is in the service's log.")


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(OceanAheadError)
    async def ours(request: Request, error: OceanAheadError) -> Response:
        return problem_from(error)

    @app.exception_handler(HTTPException)
    async def routing(request: Request, error: HTTPException) -> Response:
        return problem(error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def parameters(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return problem(422, "bad_option", f"{fault['loc'][-1]}: {fault['msg']}.")

    @app.exception_handler(MemoryError)
    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> Response:
        return problem_from_fault(error)
