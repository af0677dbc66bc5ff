"""All that can be done with sites. Each call is one transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput, NotFound, quoted
from oceanahead.forecast.cadence import CADENCE_PROFILES
from oceanahead.inference.manifest import Task
from oceanahead.inference.model import Model
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import HOUR, stamps
from oceanahead.sites import scoreboard
from oceanahead.sites.casts import cast_of, keep_casts
from oceanahead.sites.changes import Changes
from oceanahead.sites.currents import keep_currents
from oceanahead.sites.options import SITE_NAME, check_site_name
from oceanahead.sites.window import Age, Window, window_length
from oceanahead.storage.database import Database
from oceanahead.storage.series import Series

Described = dict[str, Any]

_OBSERVED = {"current": "whole day of currents", "ssp": "cast"}


class SiteStore:
    def __init__(self, url: str, registry: Registry, *, simulated: bool = False) -> None:
        self._database = Database(url)
        self._registry = registry
        self._simulated = simulated

    def check(self) -> None:
        """Migrate the database if it needs that, and raise `Unavailable` if it cannot be used."""
        with self._database.reading():
            pass

    def push(self, name: str, observed: Field | Profiles, interval: np.timedelta64 | None = None) -> Described:
        """Keep observations, score earlier forecasts against them and issue the next: all of it, or none."""
        if isinstance(observed, Profiles):
            return self._push(name, "ssp", lambda series: keep_casts(series, observed), observed.notes)
        field, days = observed, window_length(self._registry.get("current"))
        check_decoded_size(2 * days * field.u[0].size, f"{days} days of this grid", "Push a smaller area.")
        return self._push(name, "current", lambda series: keep_currents(series, field, interval), field.notes)

    def delete(self, name: str) -> None:
        with self._database.writing(_possible(name)) as connection:
            for series in _found(name, list(Series.all(connection, name))):
                series.delete()

    def sites(self) -> list[Described]:
        by_name: dict[str, list[Series]] = {}
        with self._database.reading() as connection:
            for series in Series.all(connection):
                by_name.setdefault(series.site, []).append(series)
            return [self._described(by_name[name], axes=False) for name in sorted(by_name)]

    def describe(self, name: str) -> Described:
        with self._site(name) as site:
            return self._described(site, axes=True)

    def skill(self, name: str, days: int | None = None) -> list[Described]:
        with self._site(name) as site:
            return [row for series in site for row in scoreboard.skill(series, days)]

    def window(
        self, name: str, task: Task, length: int, since: datetime | None = None, until: datetime | None = None
    ) -> Window:
        """The newest `length` observations of a period."""
        with self._site(name) as site:
            series = next((series for series in site if series.task == task), None)
            if series is None or not series.count:
                kind = NotFound if series is None else InvalidInput
                raise kind("no_observations", f"The site {name} has no {_OBSERVED[task]} yet.")
            cells = int(np.prod(series.grid.get("shape", 0)))
            check_decoded_size(2 * cells * min(length, series.count), "These days", "Ask for fewer.")
            records = series.observations.last(length, None if until is None else np.datetime64(until, "s"))
        records = [record for record in records if since is None or record.time >= np.datetime64(since, "s")]
        if not records:
            raise InvalidInput("no_data", f"The site {name} has no {_OBSERVED[task]} in that period.")
        return Window(task, records, series.grid, self._simulated)

    def window_for(self, name: str, model: Model, since: datetime | None, until: datetime | None) -> Window:
        return self.window(name, model.manifest.task, window_length(model), since, until)

    def _push(self, name: str, task: Task, keep: Callable[[Series], Changes], notes: tuple[str, ...]) -> Described:
        models = [model for model in self._registry.bundled if model.manifest.task == task]
        scored, issued, refusals = 0, list[str](), list[str]()
        with self._database.writing(check_site_name(name)) as connection:
            series = Series.find_or_create(connection, name, task)
            changes = keep(series)
            if len(changed := changes.times):
                series.count_in(len(changes.added))
                scored = scoreboard.score(series, changed)
                issued, refusals = scoreboard.issue(series, models)
            newest = stamps(series.observations.times(1, newest=True))
        return {
            "site": name,
            "task": task,
            "added": len(changes.added),
            "revised": len(changes.revised),
            "unchanged": changes.unchanged,
            "frames": changes.frames,
            "last": newest[0] if newest else None,
            "scored": scored,
            "issued": issued,
            "notes": [*notes, *changes.notes, *refusals],
        }

    @contextmanager
    def _site(self, name: str) -> Iterator[list[Series]]:
        with self._database.reading() as connection:
            yield _found(name, list(Series.all(connection, _possible(name))))

    def _described(self, site: list[Series], *, axes: bool) -> Described:
        tasks = {series.task: _period(series) | _place(series, axes) for series in site}
        flags = {"simulated": self._simulated, "read_only": self._simulated}
        return {"name": site[0].site, **flags, "tasks": list(tasks), "current": None, "ssp": None} | tasks


def _possible(name: str) -> str:
    """A name that no site can have need not reach the database, which refuses some letters."""
    if not SITE_NAME.fullmatch(name):
        raise _unknown(name)
    return name


def _found(name: str, site: list[Series]) -> list[Series]:
    if not site:
        raise _unknown(name)
    return site


def _unknown(name: str) -> NotFound:
    return NotFound("unknown_site", f"There is no site {quoted(name)}.")


def _period(series: Series) -> Described:
    if not series.count:
        return {"observations": 0, "first": None, "last": None, "age_days": None, "stale": False}
    recent = series.observations.times(CADENCE_PROFILES if series.task == "ssp" else 1, newest=True)
    first, last = stamps(np.append(series.observations.times(1, newest=False), recent[-1]))
    age = Age.of(series.task, recent)
    cadence = {"cadence_days": age.step_days if len(recent) > 1 else None} if series.task == "ssp" else {}
    ages = {"age_days": round(age.days, 3), "stale": age.is_stale}
    return {"observations": series.count, "first": first, "last": last} | ages | cadence


def _place(series: Series, axes: bool) -> Described:
    if series.task == "ssp":
        cast = cast_of(series.observations.last(1)[0])
        deepest = float(cast.depth[np.isfinite(cast.sound_speed)][-1])
        return {"lat": cast.lat, "lon": cast.lon, "deepest": deepest}
    grid = series.grid
    vertical = ["depth"] * ("depth" in grid)
    horizontal = ([], ["point"], ["lat", "lon"])[len(grid["shape"]) - len(vertical)]
    hours = None if series.interval is None else float(series.interval / HOUR)
    place = {"dims": vertical + horizontal, "shape": grid["shape"].tolist(), "interval_hours": hours}
    listed = {name: grid[name].tolist() if name in grid else None for name in ("depth", "lat", "lon")}
    return place | listed if axes else place
