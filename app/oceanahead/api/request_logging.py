"""Each request gets an id, a line in the log and a count in the metrics."""

import re
import secrets
from collections.abc import Awaitable
from datetime import UTC, datetime
from itertools import count
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from oceanahead.api.logs import RequestLog, request_id
from oceanahead.api.metrics import Metrics

_CALLERS_ID = re.compile(rb"[A-Za-z0-9._:-]{1,64}")
_PROBES = ("/health", "/ready", "/metrics")
_FOR_BROWSERS = ((b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY"))
_LONGEST_PATH = 200


class RequestLogging:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics, self._log = app, metrics, RequestLog()
        self._ids = map(f"{secrets.token_hex(6)}-{{:x}}".format, count(1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            self._log.flush()
            return
        began, method, path = perf_counter(), scope["method"], scope["path"]
        given = dict(scope["headers"]).get(b"x-request-id")
        name = given.decode() if given and _CALLERS_ID.fullmatch(given) else next(self._ids)
        request_id.set(name)
        status, cached = 500, None

        def sending(message: Message) -> Awaitable[None]:
            nonlocal status, cached
            if message["type"] == "http.response.start":
                headers = message["headers"] = [*message.get("headers", ()), (b"x-request-id", name.encode())]
                status, cached = message["status"], dict(headers).get(b"x-cache")
                if method == "GET":
                    headers += _FOR_BROWSERS
            return send(message)

        try:
            await self._app(scope, receive, sending)
        finally:
            seconds = perf_counter() - began
            self._metrics.count(method, getattr(scope.get("route"), "path", "other"), status, cached, seconds)
            if self._log.is_on and not (status == 200 and path in _PROBES):
                # Neither the query nor any header: a key could be in them.
                self._log.add(
                    {
                        "time": datetime.now(UTC),
                        "level": "info",
                        "request_id": name,
                        "method": method,
                        "path": path[:_LONGEST_PATH],
                        "status": status,
                        "ms": int(seconds * 1e5) / 100,
                        "client": scope["client"][0] if scope.get("client") else None,
                    }
                )
