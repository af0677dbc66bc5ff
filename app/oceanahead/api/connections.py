"""When a connection is closed: never under a refused body, and always once it is silent between requests."""

import asyncio
import sys
from contextlib import suppress

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_SILENT_SECONDS = 20.0
_LARGEST_HEAD = 64 * 1024
_OPEN_FILES = 65_536
# Twice asyncio's own, so that a usual body arrives in one piece and is copied less.
_ONE_READ = 512 * 1024


class Connection(HttpToolsProtocol):
    _head_bytes: int | None = None
    _is_last = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.max_size = _ONE_READ  # type: ignore[attr-defined]
        self._close_if_silent()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()
        # Closing on an unread body resets the connection, and the client never sees why it was refused.
        self._is_last, self.cycle.keep_alive = not self.cycle.keep_alive, True

    def on_message_complete(self) -> None:
        super().on_message_complete()
        if self._is_last:
            self.cycle.keep_alive = False
            if self.cycle.response_complete:
                self.transport.close()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.cycle is not None and not self.cycle.response_complete:
            return
        self._close_if_silent()
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > _LARGEST_HEAD and not self.transport.is_closing():
                self.send_400_response("The request's headers are too long.")

    def _close_if_silent(self) -> None:
        # Uvicorn cancels this timer whenever bytes arrive.
        self.timeout_keep_alive_task = self.loop.call_later(_SILENT_SECONDS, self.timeout_keep_alive_handler)


def allow_many_connections() -> None:
    """The usual allowance of 1,024 open files would let that many stalled clients shut out the rest."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(most, _OPEN_FILES)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))
