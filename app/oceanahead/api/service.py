"""What the routes of one worker share."""

import sys
from collections.abc import Callable, Hashable
from typing import TypeVar

from cachetools import LRUCache
from fastapi import Request

from oceanahead.api.executor import BoundedExecutor
from oceanahead.api.metrics import Metrics
from oceanahead.api.site_stores import SiteStores
from oceanahead.inference.registry import Registry
from oceanahead.ocean.job import Job
from oceanahead.settings import Settings
from oceanahead.storage.cache import open_cache

Result = TypeVar("Result")


class Service:
    def __init__(self, settings: Settings) -> None:
        # The event loop waits this long for a busy thread, several times in each request. Python's own is 5 ms.
        sys.setswitchinterval(0.001)
        self.settings = settings
        self.registry = Registry(settings.model_dir)
        self.cache = open_cache(settings)
        self.sites = SiteStores(settings, self.registry)
        self.metrics = Metrics()
        self.quick_requests = LRUCache[Hashable, bool](1024)
        """The kinds of request that were last answered quickly enough for the event loop."""
        self._heavy = BoundedExecutor("heavy", 2)

    async def off_loop(self, work: Callable[[], Result], job: Job | None = None) -> Result:
        """Run CPU-heavy work so that small requests go on meanwhile. A full queue raises `Unavailable`."""
        return await self._heavy.run(work, job)

    async def close(self) -> None:
        self._heavy.close()
        self.sites.close()
        if self.cache:
            await self.cache.close()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
