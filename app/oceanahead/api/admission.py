"""A bound on the memory that bodies and answers hold while they travel.

A request is charged for the bytes that have arrived, not those that it announces, so one that stalls
holds little. When room runs out, slow transfers lose theirs first; failing that, the newcomer gets 503.
"""

import asyncio
from collections.abc import Awaitable
from time import monotonic
from typing import TypeVar

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from oceanahead.api.executor import overloaded, receive_from_client
from oceanahead.api.problems import problem_from
from oceanahead.errors import Unavailable
from oceanahead.ocean.limits import MAX_BODY_BYTES, MIB

Result = TypeVar("Result")

# Bodies and answers up to this size have a reserve of their own, which large ones cannot use up.
_SMALL_BYTES = MIB
_RESERVE_BYTES = 128 * MIB
# A transfer is slow once it has taken longer than this grace and this rate allow.
_GRACE_SECONDS, _FAIR_BYTES_PER_SECOND = 2.0, 4 * MIB


class ByteBudget:
    """The bytes that one worker holds, and the transfers that wait on their clients."""

    def __init__(self, most_bytes: int, stall_seconds: float) -> None:
        self.waiting: dict[Transfer, float] = {}
        self.held = 0
        self._most_bytes, self._stall_seconds = most_bytes, stall_seconds
        self._sweep: asyncio.TimerHandle | None = None

    def allows(self, transfer: "Transfer", size: int) -> bool:
        """Whether `transfer` may hold `size` bytes, if need be at the cost of slow ones."""
        is_small = max(size, transfer.announced) <= _SMALL_BYTES
        most = self._most_bytes + (_RESERVE_BYTES if is_small else 0)

        def fits() -> bool:
            return self.held - transfer.held + size <= most

        if fits():
            return True
        for other in sorted(self.waiting, key=lambda other: -other.held):
            if other.held and other.is_slow and not fits():
                other.cut_off()
        return fits()

    def watch(self, transfer: "Transfer") -> None:
        # One timer for all is much cheaper than one for each wait.
        self.waiting[transfer] = monotonic()
        if self._sweep is None:
            self._sweep = asyncio.get_running_loop().call_later(self._stall_seconds / 4, self._cut_stalled)

    def _cut_stalled(self) -> None:
        for transfer, since in list(self.waiting.items()):
            if monotonic() - since > self._stall_seconds:
                transfer.cut_off()
        later = asyncio.get_running_loop().call_later
        self._sweep = later(self._stall_seconds / 4, self._cut_stalled) if self.waiting else None


class Transfer:
    """One request's `receive` and `send`, with what they carry charged to the budget."""

    def __init__(self, budget: ByteBudget, scope: Scope, receive: Receive, send: Send) -> None:
        self._budget, self._scope, self._receive, self._send = budget, scope, receive, send
        self._task: asyncio.Task[object] | None = None
        self._began, self._moved = monotonic(), 0
        self._has_body = self._answer_is_large = self._is_cut_off = self._is_ended = False
        self.held, self.announced = 0, _length(scope)

    @property
    def is_slow(self) -> bool:
        return monotonic() - self._began > _GRACE_SECONDS + self._moved / _FAIR_BYTES_PER_SECOND

    def hold(self, size: int) -> None:
        self._budget.held += size - self.held
        self.held = size

    def cut_off(self) -> None:
        self._is_cut_off = True
        self.hold(0)
        del self._budget.waiting[self]
        if self._task:
            self._task.cancel()

    async def receive(self) -> Message:
        if self._has_body:  # Only the client's leaving is left to wait for.
            return await self._receive()
        if not self._moved and not self._may_hold(self.announced):
            raise overloaded()
        message = await self._wait_for(self._receive())
        self._moved += len(message.get("body", b""))
        self._has_body = not message.get("more_body", False)
        if not self._may_hold(self._moved):
            raise overloaded()
        self.hold(min(self._moved, MAX_BODY_BYTES))
        return message

    async def send(self, message: Message) -> None:
        if self._is_ended:
            return
        if self._answer_is_large:
            await self._send_in_slices(message)
        elif (size := _length(message)) <= _SMALL_BYTES:
            await self._send(message)
        # An answer is made before its size is known. One that is past the largest body counts as that.
        elif self._may_hold(size := max(self.held, min(size, MAX_BODY_BYTES))):
            self.hold(size)
            self._answer_is_large, self._has_body, self._began, self._moved = True, True, monotonic(), 0
            await self._send(message)
        else:
            self._is_ended = True
            await problem_from(overloaded())(self._scope, self._receive, self._send)

    async def _send_in_slices(self, message: Message) -> None:
        """The server would take it all at once, and keep it for a client that never reads."""
        body = message.get("body", b"")
        try:
            for start in range(0, len(body) or 1, _SMALL_BYTES):
                part = body[start : start + _SMALL_BYTES]
                more = start + len(part) < len(body) or message.get("more_body", False)
                await self._wait_for(self._send({**message, "body": part, "more_body": more}))
                self._moved += len(part)
        except Unavailable:
            self._is_ended = True  # The server closes a connection whose answer is unfinished.

    def _may_hold(self, size: int) -> bool:
        """A body that is past the limit goes on, to be refused for that."""
        return size > MAX_BODY_BYTES or self._budget.allows(self, size)

    async def _wait_for(self, client: Awaitable[Result]) -> Result:
        self._task = asyncio.current_task()
        self._budget.watch(self)
        try:
            return await client
        except asyncio.CancelledError:
            if self._is_cut_off and self._task and not self._task.uncancel():
                raise Unavailable("too_slow", "The body stalled, or came too slowly for a busy service.") from None
            raise
        finally:
            self._budget.waiting.pop(self, None)


class Admission:
    def __init__(self, app: ASGIApp, most_bytes: int, stall_seconds: float = 30) -> None:
        self._app, self._budget = app, ByteBudget(most_bytes, stall_seconds)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        transfer = Transfer(self._budget, scope, receive, send)
        receive_from_client.set(receive)
        try:
            return await self._app(scope, transfer.receive, transfer.send)
        finally:
            transfer.hold(0)


def _length(message: Message) -> int:
    stated = dict(message.get("headers", ())).get(b"content-length", b"")
    return int(stated) if stated.isdigit() else 0
