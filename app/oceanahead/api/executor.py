"""Threads for blocking work, behind a queue that is bounded in length and in waiting time."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.types import Receive

from oceanahead.errors import InvalidInput, Unavailable
from oceanahead.ocean.job import Interrupted, Job

Result = TypeVar("Result")

receive_from_client: contextvars.ContextVar[Receive | None] = contextvars.ContextVar("receive", default=None)
"""Of the request that is being answered. Its body must have been read before any work is queued."""

# Most jobs are over sooner, and need not pay for a look at their client.
_UNWATCHED_SECONDS = 0.02
_DISCONNECT = "http.disconnect"


def overloaded() -> Unavailable:
    return Unavailable("overloaded", "The service is at its limit. Try again shortly.")


class BoundedExecutor:
    """Few jobs run at once, which bounds their memory."""

    def __init__(self, name: str, threads: int, most_jobs: int = 512, longest_wait: float = 60) -> None:
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._free_places = most_jobs
        self._longest_wait = longest_wait

    async def run(self, work: Callable[[], Result], job: Job | None = None) -> Result:
        """If the client leaves, work that waits is dropped, and work that has begun stops at its next checkpoint."""
        if not self._free_places:
            raise overloaded()
        self._free_places -= 1
        job, loop = job or Job(), asyncio.get_running_loop()
        # The context carries the request's id into the job's log lines.
        submitted = self._threads.submit(contextvars.copy_context().run, _until_interrupted, job, work)
        to_cancel: list[asyncio.TimerHandle | asyncio.Task[None]] = []

        async def abandon_when_client_leaves(receive: Receive) -> None:
            # A request with no body first gets a message that says so.
            if (await receive())["type"] == _DISCONNECT or (await receive())["type"] == _DISCONNECT:
                job.is_abandoned = True
                submitted.cancel()

        def watch_client() -> None:
            if receive := receive_from_client.get():
                to_cancel.append(loop.create_task(abandon_when_client_leaves(receive)))

        to_cancel.append(loop.call_later(self._longest_wait, submitted.cancel))
        to_cancel.append(loop.call_later(_UNWATCHED_SECONDS, watch_client))
        try:
            return await asyncio.wrap_future(submitted)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise _client_left() if job.is_abandoned else overloaded() from None
        finally:
            for pending in to_cancel:
                pending.cancel()
            self._free_places += 1

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)


def _until_interrupted(job: Job, work: Callable[[], Result]) -> Result:
    try:
        return job.run(work)
    except Interrupted:
        raise _client_left() from None


def _client_left() -> InvalidInput:
    return InvalidInput("client_left", "The connection closed before the answer was ready.")
