"""The service, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from oceanahead.api import predict, routes, system
from oceanahead.api.docs import add_docs
from oceanahead.api.problems import handle_errors
from oceanahead.api.service import Service
from oceanahead.settings import Settings, load_settings


def create_app(settings: Settings | None = None) -> FastAPI:
    service = Service(settings or load_settings())

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await service.close()

    app = FastAPI(
        title="OceanAhead",
        summary="Forecasts of ocean currents and sound speed profiles",
        version=version("oceanahead"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    handle_errors(app)
    for group in (predict, routes, system):
        app.include_router(group.router)
    add_docs(app)
    return app
