"""When a connection is closed: never under a refused body, and always once it is silent between requests.

This builds on the insides of uvicorn's protocol, so uvicorn's version has an upper bound.
"""

import asyncio
import sys
from contextlib import suppress

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_SILENT_SECONDS = 20.0
_LARGEST_HEAD = 64 * 1024
_OPEN_FILES = 65_536
# Twice asyncio's own, so that a usual body arrives in one piece and is copied less.
_ONE_READ = 512 * 1024


class Connection(HttpToolsProtocol):
    _head_bytes: int | None = None
    _is_last = False
    _plain_head = b""
    """A request's head less its offer to upgrade, until that has been parsed in its place."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.max_size = _ONE_READ  # type: ignore[attr-defined]
        self._close_if_silent()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        if self.parser.should_upgrade() and b"upgrade" in dict(self.headers):
            line = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
            headers = (name + b": " + value for name, value in self.headers if name != b"upgrade")
            self._plain_head = b"\r\n".join([line, *headers, b"", b""])
            return
        super().on_headers_complete()
        # Closing on an unread body resets the connection, and the client never sees why it was refused.
        self._is_last, self.cycle.keep_alive = not self.cycle.keep_alive, True

    def on_body(self, body: bytes) -> None:
        """Most pieces are taken before the next comes. Those need no copy, and no pause in reading."""
        if self.cycle.body or self.cycle.response_complete:
            if isinstance(self.cycle.body, bytes):
                self.cycle.body = bytearray(self.cycle.body)
            super().on_body(body)
        else:
            self.cycle.body = body  # type: ignore[assignment]
            self.cycle.message_event.set()

    def on_message_complete(self) -> None:
        if self._plain_head:
            return
        super().on_message_complete()
        if self._is_last:
            self.cycle.keep_alive = False
            if self.cycle.response_complete:
                self.transport.close()

    def data_received(self, data: bytes) -> None:
        if self.timeout_keep_alive_task is not None:
            self.timeout_keep_alive_task.cancel()
        self._parse(data)
        if self.cycle is not None and not self.cycle.response_complete:
            return
        self._close_if_silent()
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > _LARGEST_HEAD and not self.transport.is_closing():
                self.send_400_response("The request's headers are too long.")

    def _parse(self, data: bytes) -> None:
        """An offer such as `Upgrade: h2c` is declined. The parser would take the body for the new protocol's."""
        while data:
            try:
                self.parser.feed_data(data)
                return
            except httptools.HttpParserUpgrade as offer:
                data, self._plain_head = self._plain_head and self._plain_head + data[offer.args[0] :], b""
                self.parser = httptools.HttpRequestParser(self)
            except httptools.HttpParserError:
                self.send_400_response("The request is not valid HTTP/1.1.")
                return

    def _close_if_silent(self) -> None:
        self.timeout_keep_alive_task = self.loop.call_later(_SILENT_SECONDS, self.timeout_keep_alive_handler)


def allow_many_connections() -> None:
    """The usual allowance of 1,024 open files would let that many stalled clients shut out the rest."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(most, _OPEN_FILES)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))
