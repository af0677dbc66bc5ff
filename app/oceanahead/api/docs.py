"""`/docs`, served from installed files so that it works at sea, with examples that run as they are."""

from typing import Any

from fastapi import FastAPI, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.staticfiles import StaticFiles

from oceanahead.write.formats import JSON


def add_docs(app: FastAPI, demo: bool) -> None:
    app.mount("/docs/assets", StaticFiles(packages=[("fastapi_swagger", "resources")]))

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title=app.title,
            swagger_js_url="docs/assets/swagger-ui-bundle.js",
            swagger_css_url="docs/assets/swagger-ui.css",
            swagger_favicon_url="data:,",
            swagger_ui_parameters={"validatorUrl": None},
        )

    describe = app.openapi

    def with_examples() -> dict[str, Any]:
        from oceanahead.demo.samples import example_bodies

        schema = describe()
        for path, body in example_bodies().items():
            if path in schema["paths"]:
                example = {"summary": "Simulated data", "value": body}
                schema["paths"][path]["post"]["requestBody"]["content"][JSON]["examples"] = {"simulated": example}
        for path, methods in schema["paths"].items():
            if path.startswith("/sites/{name}") and "get" in methods:
                _add_site_examples(methods["get"]["parameters"], demo)
        return schema

    app.openapi = with_examples  # type: ignore[method-assign]


def _add_site_examples(parameters: list[dict[str, Any]], demo: bool) -> None:
    """The site `example` exists only once the example of a push has run. The demo's can be read at once."""
    from oceanahead.demo.ocean import LAT, LON
    from oceanahead.demo.site import NAME

    # Each asks for little: showing a whole grid's numbers would freeze the tab.
    track = [f"{LAT},{LON}", f"{LAT},{LON + 0.5}"]
    values = {"lat": LAT, "lon": LON, "last": 1, "waypoints": track, "ranges": 11, "depth_step": 20}
    for parameter in parameters:
        if parameter["name"] == "name" and demo:
            parameter["examples"] = {NAME: {"value": NAME}} | parameter["examples"]
        elif parameter["name"] in values:
            parameter["example"] = values[parameter["name"]]
