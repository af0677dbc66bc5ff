"""The web page at `/`, and its files under `/static/`."""

import mimetypes
from pathlib import Path
from string import Template
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from oceanahead.ocean.limits import MAX_BODY_BYTES
from oceanahead.settings import Settings

_FOLDER = Path(__file__).parents[1] / "web"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    # Or a browser could mix one release's modules with another's.
    "Cache-Control": "no-cache",
}


class _PageFiles(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(_HEADERS)
        return response


def add_page(app: FastAPI, settings: Settings) -> None:
    app.mount("/static", _PageFiles(directory=_FOLDER))

    if settings.demo:

        @app.get("/simulated-glider.csv", include_in_schema=False)
        def simulated_glider() -> Response:
            from oceanahead.demo.glider import simulated_surfacings

            attachment = {"Content-Disposition": 'attachment; filename="simulated-glider.csv"'}
            return Response(simulated_surfacings(), headers=attachment, media_type="text/csv")

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which browsers will not run.
        html = Template((_FOLDER / "index.html").read_text("utf-8"))
        filled = html.substitute(access="key" if settings.api_keys else "open", largest_body=MAX_BODY_BYTES)
        return HTMLResponse(filled, headers=_HEADERS)
