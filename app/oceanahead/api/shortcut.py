"""A way round FastAPI's layers for the busiest routes, where they cost a sixth of a small request."""

from collections.abc import Iterable

from fastapi import FastAPI, Request
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from oceanahead.api.problems import problem_from, problem_from_fault
from oceanahead.api.query import RawRoute
from oceanahead.errors import OceanAheadError


class Shortcut:
    """Calls the endpoint of each of these POST routes itself, and leaves all other requests to `rest`."""

    def __init__(self, app: FastAPI, routes: Iterable[BaseRoute], rest: ASGIApp) -> None:
        self._app, self._rest = app, rest
        self._routes = {route.path: route for route in routes if isinstance(route, RawRoute)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = self._routes.get(scope["path"]) if scope.get("method") == "POST" else None
        if route is None:
            await self._rest(scope, receive, send)
            return
        scope["app"], scope["route"] = self._app, route
        try:
            response = await route.endpoint(Request(scope, receive))
        except OceanAheadError as error:
            response = problem_from(error)
        except MemoryError as error:
            response = problem_from_fault(error)
        except Exception as error:
            await problem_from_fault(error)(scope, receive, send)
            raise  # For the server to log.
        await response(scope, receive, send)
