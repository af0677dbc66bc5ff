"""What the routes of one worker share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import Request

from oceanahead.inference.registry import Registry
from oceanahead.settings import Settings
from oceanahead.storage.cache import open_cache

Result = TypeVar("Result")

_HEAVY_THREADS = 2


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.registry = Registry(settings.model_dir)
        self.cache = open_cache(settings)
        self._threads = ThreadPoolExecutor(_HEAVY_THREADS, thread_name_prefix="heavy")

    async def off_loop(self, work: Callable[[], Result]) -> Result:
        """Run CPU-heavy work so that small requests go on meanwhile. Few run at once, which bounds memory."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def close(self) -> None:
        self._threads.shutdown()
        if self.cache:
            await self.cache.close()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
