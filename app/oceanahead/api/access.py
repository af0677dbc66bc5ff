"""Who may ask: holders of a key or, where there are no keys, programs and pages of this host alone."""

import hashlib
import hmac
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from ipaddress import ip_address
from typing import Any

from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from oceanahead.api.problems import problem_from
from oceanahead.errors import Forbidden, OceanAheadError, Unauthorized, quoted
from oceanahead.settings import Settings

# These hold no data. Any other path is closed, so a new route cannot be left open by mistake.
OPEN_PATHS = frozenset({"/", "/docs", "/openapi.json", "/favicon.ico", "/health", "/ready"})
_OPEN_FOLDERS = ("/docs/", "/static/")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:\[\]/@]+?)\.?)(?::[0-9]*)?")

Headers = dict[bytes, bytes]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Access:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._keys = [_digest(key.get_secret_value().encode()) for key in settings.api_keys]
        self._hosts = [_host_name(host) or host for host in settings.allowed_hosts]
        if self._keys and not self._hosts:
            self._hosts = ["*"]
        self._serves = lru_cache(64)(self._serves_host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (self._app if refusal is None else problem_from(refusal))(scope, receive, send)

    def _refusal(self, scope: Scope) -> OceanAheadError | None:
        headers: Headers = dict(scope["headers"])
        host = headers.get(b"host", b"localhost")  # Every browser sends one.
        # Another site can point its own name at this address; its pages then count as the same origin.
        if not self._serves(host):
            return Forbidden(
                "unknown_host",
                f"This service does not answer to the host {quoted(host.decode('latin-1'))}. "
                "If it should, add the name to OCEANAHEAD_ALLOWED_HOSTS.",
            )
        if self._keys:
            if not (_is_open(scope) or self._has_key(headers)):
                return Unauthorized("no_key", "Send a valid key, as the header Authorization: Bearer KEY.")
        elif _is_from_elsewhere(headers, host) and not _is_link_to_page(scope, headers):
            return Forbidden("other_origin", "A page from another origin may not use this service.")
        return None

    def _serves_host(self, host: bytes) -> bool:
        name = _host_name(host.decode("latin-1"))
        return is_loopback(name) or any(fnmatchcase(name, pattern) for pattern in self._hosts)

    def _has_key(self, headers: Headers) -> bool:
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        given = _digest(key.strip())
        # Digests are all one length, and every key is tried, so the time taken tells nothing.
        return sum(hmac.compare_digest(given, known) for known in self._keys) > 0 and scheme.lower() == b"bearer"


def describe_keys(app: FastAPI) -> None:
    """Give `/docs` its Authorize button. A dependency would do it too, at a cost to every request."""
    describe = app.openapi

    def with_keys() -> dict[str, Any]:
        schema = describe()
        schema.setdefault("components", {})["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for path in schema["paths"].keys() - OPEN_PATHS:
            for operation in schema["paths"][path].values():
                operation["security"] = [{"key": []}]
        return schema

    app.openapi = with_keys  # type: ignore[method-assign]


def _digest(key: bytes) -> bytes:
    return hashlib.blake2b(key).digest()


def _host_name(host: str) -> str:
    written = _HOST.fullmatch(host.lower())
    return written[1] or written[2] if written else ""


def _is_open(scope: Scope) -> bool:
    path = scope["path"]
    return scope["method"] in ("GET", "HEAD") and (path in OPEN_PATHS or path.startswith(_OPEN_FOLDERS))


def _is_from_elsewhere(headers: Headers, host: bytes) -> bool:
    """Browsers say so in Sec-Fetch-Site; over plain HTTP to another machine, in Origin alone."""
    if site := headers.get(b"sec-fetch-site"):
        return site not in (b"same-origin", b"none")
    origin = headers.get(b"origin")
    return origin is not None and origin.partition(b"://")[2].lower() != host.lower()


def _is_link_to_page(scope: Scope, headers: Headers) -> bool:
    return _is_open(scope) and headers.get(b"sec-fetch-dest") == b"document"
