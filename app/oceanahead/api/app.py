"""The service, put together."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from starlette.types import ASGIApp

from oceanahead.api import current, inspect, plans, positions, section, site_forecasts, sites, ssp, system
from oceanahead.api.access import Access, describe_keys
from oceanahead.api.admission import Admission
from oceanahead.api.docs import add_docs
from oceanahead.api.metrics import Metrics
from oceanahead.api.page import add_page
from oceanahead.api.problems import handle_errors
from oceanahead.api.request_logging import RequestLogging
from oceanahead.api.service import Service
from oceanahead.api.shortcut import Shortcut
from oceanahead.settings import Settings, load_settings


def guarded(app: ASGIApp, settings: Settings, metrics: Metrics) -> ASGIApp:
    return RequestLogging(Access(Admission(app, settings.buffer_bytes), settings), metrics)


class GuardedApp(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        """Outside FastAPI's own layers, so that even a 500 gets its id and is counted."""
        service: Service = self.state.service
        routes = Shortcut(self, [*current.router.routes, *ssp.router.routes], super().build_middleware_stack())
        return guarded(routes, service.settings, service.metrics)


def create_app(settings: Settings | None = None) -> FastAPI:
    service = Service(settings or load_settings())

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        # A full collection would go through all that the libraries hold, and stop every request meanwhile.
        gc.freeze()
        service.sites.start()
        yield
        gc.unfreeze()
        await service.close()

    app = GuardedApp(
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
    for group in (current, ssp, section, inspect, plans, positions, site_forecasts, sites, system):
        app.include_router(group.router)
    add_docs(app, service.settings.demo)
    add_page(app, service.settings)
    if service.settings.api_keys:
        describe_keys(app)
    return app
