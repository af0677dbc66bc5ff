"""The way from the event loop to the sites. SQLAlchemy loads here, and only once there are sites to serve."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from contextvars import Context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

from oceanahead.api.executor import BoundedExecutor
from oceanahead.demo import site as demo
from oceanahead.errors import Forbidden, Unavailable
from oceanahead.inference.registry import Registry
from oceanahead.ocean.job import Job
from oceanahead.settings import Settings, sqlite_url

if TYPE_CHECKING:
    from oceanahead.sites.forecasts import SiteForecasts
    from oceanahead.sites.store import SiteStore

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Work = Callable[["SiteStore"], Result]

_PROBE_SECONDS = 2.0


class SiteStores:
    """The user's database and, with `--demo`, a private temporary one that holds the simulated site."""

    def __init__(self, settings: Settings, registry: Registry) -> None:
        self._settings, self._registry = settings, registry
        # Threads of their own: a database that hangs must not hold up `/predict`, nor a push a look-up.
        self._pushes = BoundedExecutor("push", 2)
        self._forecasts = BoundedExecutor("forecast", 2)
        self._lookups = BoundedExecutor("lookup", 2)
        # Issuing takes little memory, and a small site's must not wait for large ones'.
        self._issues = BoundedExecutor("issue", 8)
        self._probes = BoundedExecutor("probe", 1)
        self._own: SiteForecasts | None = None
        self._demo: SiteForecasts | None = None
        self._opening, self._filling = threading.Lock(), threading.Lock()
        self._temporary = ExitStack()
        self._probe: asyncio.Task[str] | None = None

    def start(self) -> None:
        """Migrate the database and fill the demo site in the background, so that forecasts are served meanwhile."""
        if self._is_in_use:
            self._start_probe()
            self._tidied = asyncio.create_task(self._pushes.run(self._finish_deleting))
        if self._settings.demo:
            self._demo_filled = asyncio.create_task(self._pushes.run(self._demo_sites))

    async def change(self, name: str, work: Work[Result]) -> Result:
        if self._is_demo(name):
            raise Forbidden("read_only", f"{name} is the simulated demo site. Push to a site of your own.")
        # A job of its own is not stopped when its client leaves: one that timed out would never get its push in.
        return await self._pushes.run(lambda: Job().run(lambda: work(self._own_sites().store)))

    async def push(self, name: str, keep: Work[dict[str, Any]]) -> dict[str, Any]:
        receipt = await self.change(name, keep)
        return await self._issues.run(lambda: Job().run(lambda: self._own_sites().store.issue(receipt)))

    async def forecast(self, name: str, work: Callable[["SiteForecasts"], Result]) -> Result:
        return await self._forecasts.run(lambda: work(self._sites_with(name)))

    async def look_up(self, name: str, work: Work[Result]) -> Result:
        return await self._lookups.run(lambda: work(self._sites_with(name).store))

    async def sites(self) -> list[dict[str, Any]]:
        def listed() -> list[dict[str, Any]]:
            own = self._own_sites().store.sites() if self._is_in_use else []
            simulated = self._demo_sites().store.sites() if self._settings.demo else []
            return [site for site in own if not self._is_demo(site["name"])] + simulated

        return await self._lookups.run(listed)

    async def state(self) -> str:
        """`up`, `full`, `down`, `newer`, or `unused` for an SQLite file that nothing has been pushed to."""
        if not self._is_in_use:
            return "unused"
        with suppress(TimeoutError):
            return await asyncio.wait_for(asyncio.shield(self._start_probe()), _PROBE_SECONDS)
        return "down"

    def close(self) -> None:
        for executor in (self._pushes, self._issues, self._forecasts, self._lookups, self._probes):
            executor.close()
        self._temporary.close()

    @property
    def _is_in_use(self) -> bool:
        file = self._settings.database_file
        return file is None or self._own is not None or file.exists()

    def _start_probe(self) -> "asyncio.Task[str]":
        """Callers share one probe, so that they do not pile up on a database that hangs."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._probes.run(self._check), context=Context())
        return self._probe

    def _check(self) -> str:
        try:
            return self._own_sites().store.state()
        except Unavailable as error:
            if error.code == "database_format":
                log.error("%s", error)
            return {"database_format": "newer", "disk_full": "full"}.get(error.code, "down")

    def _finish_deleting(self) -> None:
        with suppress(Unavailable):
            self._own_sites().store.finish_deleting()

    def _is_demo(self, name: str) -> bool:
        return self._settings.demo and name == demo.NAME

    def _sites_with(self, name: str) -> "SiteForecasts":
        return self._demo_sites() if self._is_demo(name) else self._own_sites()

    def _own_sites(self) -> "SiteForecasts":
        if self._own is None:
            self._own = self._open(self._settings.database_url)
        return self._own

    def _demo_sites(self) -> "SiteForecasts":
        with self._filling:
            if self._demo is None:
                folder = self._temporary.enter_context(TemporaryDirectory(prefix="oceanahead-demo-"))
                opened = self._open(sqlite_url(Path(folder, "demo.db")), simulated=True)
                for observed in demo.pushes():
                    opened.store.push(demo.NAME, observed)
                self._demo = opened
            return self._demo

    def _open(self, url: str, *, simulated: bool = False) -> "SiteForecasts":
        with self._opening:  # SQLAlchemy's circular imports are not safe from two threads at once.
            from oceanahead.sites.forecasts import SiteForecasts
            from oceanahead.sites.store import SiteStore

            cache_bytes = self._settings.cache_bytes // 2 if self._settings.cache else 0
            return SiteForecasts(SiteStore(url, self._registry, simulated=simulated), cache_bytes)
