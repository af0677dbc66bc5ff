"""Threads for blocking work, behind a queue that is bounded in length and in waiting time."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from oceanahead.errors import Unavailable

Result = TypeVar("Result")


def overloaded() -> Unavailable:
    return Unavailable("overloaded", "The service is at its limit. Try again shortly.")


class Lane:
    """Few jobs run at once, which bounds their memory. One that has begun is always finished."""

    def __init__(self, name: str, threads: int, most_jobs: int = 512, longest_wait: float = 60) -> None:
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._room = most_jobs
        self._longest_wait = longest_wait

    async def run(self, work: Callable[[], Result]) -> Result:
        if not self._room:
            raise overloaded()
        self._room -= 1
        # The context carries the request's id into the job's log lines.
        job = self._threads.submit(contextvars.copy_context().run, work)
        give_up = asyncio.get_running_loop().call_later(self._longest_wait, job.cancel)
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise overloaded() from None
        finally:
            give_up.cancel()
            self._room += 1

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
