"""Pushing to sites, looking at them and deleting them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from math import prod
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput, NotFound, Unavailable, quoted
from oceanahead.forecast.sound.cadence import CADENCE_PROFILES
from oceanahead.inference.manifest import Task
from oceanahead.inference.registry import Registry
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.field import Field
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import HOUR, stamps
from oceanahead.ocean.types import Times
from oceanahead.sites import issuing, scoreboard
from oceanahead.sites.age import Age
from oceanahead.sites.casts import casts_at, keep_casts
from oceanahead.sites.changes import Changes
from oceanahead.sites.currents import keep_currents
from oceanahead.sites.options import SITE_NAME, check_site_name
from oceanahead.sites.window import stored_field
from oceanahead.storage.database import Database
from oceanahead.storage.site_data import SiteData, mark_deleted, purge

Described = dict[str, Any]

_OBSERVED = {"current": "currents", "ssp": "cast"}


class SiteStore:
    def __init__(self, url: str, registry: Registry, *, simulated: bool = False) -> None:
        self._database = Database(url)
        self.registry, self.is_simulated = registry, simulated

    def state(self) -> str:
        """`up` or `full`. Migrates the database if it needs that, and raises `Unavailable` if it cannot be used."""
        with self._database.reading():
            return "full" if self._database.is_full else "up"

    def push(self, name: str, observed: Field | Profiles, interval: np.timedelta64 | None = None) -> Described:
        return self.issue(self.keep(name, observed, interval))

    def keep(
        self,
        name: str,
        observed: Field | Profiles,
        interval: np.timedelta64 | None = None,
        now: np.datetime64 | None = None,
    ) -> Described:
        """Store observations and score earlier forecasts against them: all of it, or none. Returns a receipt."""
        if isinstance(observed, Profiles):
            return self._keep(name, "ssp", lambda site: keep_casts(site, observed), observed.notes)
        field, days = observed, self.registry.get("current").manifest.window
        check_decoded_size(2 * days * field.u[0].size, f"{days} days of this grid", "Push a smaller area.")
        return self._keep(name, "current", lambda site: keep_currents(site, field, interval, now), field.notes)

    def issue(self, receipt: Described) -> Described:
        """Make and keep the forecasts that are due after `keep`, and complete its receipt.

        No lock is held while the models run. If this is cut short, the next push makes up for it.
        """
        try:
            issues = self._issue(receipt["site"], receipt["task"], has_new_frames=bool(receipt["frames"]))
        except Unavailable as error:  # The observations are stored all the same.
            issues = [issuing.Issue(notes=[f"No forecast was kept for the scoreboard. {error.detail}"])]
        names = dict.fromkeys(step.model.name for issue in issues for step in issue.steps)
        notes = [note for issue in issues for note in issue.notes]
        return receipt | {"issued": list(names), "notes": receipt["notes"] + notes}

    def delete(self, name: str) -> None:
        with self._database.writing(_possible(name), deletes=True) as connection:
            if not mark_deleted(connection, name):
                raise _unknown(name)
        with suppress(Unavailable):  # The site is gone, and the next deletion or start goes on from here.
            self.finish_deleting()
            self._database.rebuild_if_it_cannot_shrink()

    def finish_deleting(self) -> None:
        """Remove deleted sites' rows in steps, between which other pushes get their turn and the disk its space."""
        while True:
            with self._database.writing("", deletes=True) as connection:
                if not purge(connection, most_rows=self._database.pages_to_spare // 4):
                    return
            self._database.give_space_back()

    def sites(self) -> list[Described]:
        by_name: dict[str, list[SiteData]] = {}
        with self._database.reading() as connection:
            for site in SiteData.all(connection):
                by_name.setdefault(site.site, []).append(site)
            return [self._described(by_name[name], axes=False) for name in sorted(by_name)]

    def describe(self, name: str) -> Described:
        with self._tasks(name) as tasks:
            return self._described(tasks, axes=True)

    def skill(self, name: str, days: int | None = None) -> list[Described]:
        with self._tasks(name) as tasks:
            return [row for site in tasks for row in scoreboard.skill(site, days)]

    def recent_days(self, name: str, count: int) -> Field:
        with self.reading(name, "current") as site:
            if not site.count:
                raise InvalidInput("no_observations", f"The site {name} has no whole day of currents yet.")
            check_decoded_size(2 * prod(site.grid.shape) * min(count, site.count), "These days", "Ask for fewer.")
            return stored_field(site.grid, [(site.days, site.days.newest_times(count))])

    def recent_casts(self, name: str, count: int) -> list[Cast]:
        with self.reading(name, "ssp") as site:
            return casts_at(site, site.observations.newest_times(count))[-count:]

    @contextmanager
    def reading(self, name: str, task: Task) -> Iterator[SiteData]:
        with self._tasks(name) as tasks:
            if (site := next((site for site in tasks if site.task == task), None)) is None:
                raise NotFound("no_observations", f"The site {name} has no {_OBSERVED[task]} yet.")
            yield site

    def _keep(self, name: str, task: Task, keep: Callable[[SiteData], Changes], notes: tuple[str, ...]) -> Described:
        scored = 0
        with self._database.writing(check_site_name(name)) as connection:
            site = SiteData.find_or_create(connection, name, task)
            if changes := keep(site):
                site.mark_changed(len(changes.added), bool(changes.added or changes.revised or changes.guidance))
                scored = scoreboard.score(site, changes)
                scoreboard.prune(site, changes)
            newest = site.observations.newest_times(1)
        return {
            "site": name,
            "task": task,
            "added": len(changes.added),
            "revised": len(changes.revised),
            "unchanged": changes.unchanged,
            "frames": len(changes.frames),
            "guidance": changes.guidance,
            "last": _stamp(newest),
            "scored": scored,
            "issued": [],
            "notes": [*notes, *changes.notes],
        }

    def _issue(self, name: str, task: Task, has_new_frames: bool) -> list[issuing.Issue]:
        with self._database.reading() as connection:
            read = SiteData.find(connection, name, task)
            if read is None or (read.is_issued and not has_new_frames):
                return []
            prepared = issuing.prepare(read, [model for model in self.registry.bundled if model.manifest.task == task])
        issues = [make() for make in prepared]
        if read.is_issued and all(issue.origin is None for issue in issues):
            return issues
        with self._database.writing(name) as connection:
            site = SiteData.find(connection, name, task)
            if site is None or site.revision != read.revision:
                return []  # A later push issues its own.
            for issue in issues:
                if issue.origin is not None:
                    # It replaces any from the same observation: nothing later is known yet, so that is no hindsight.
                    ledger = site.start_hourly_ledger() if issue.is_hourly else site.ledger
                    ledger.issue(issue.origin, issue.basis, issue.steps)
            site.mark_issued()
        return issues

    @contextmanager
    def _tasks(self, name: str) -> Iterator[list[SiteData]]:
        with self._database.reading() as connection:
            if not (tasks := SiteData.all(connection, _possible(name))):
                raise _unknown(name)
            yield tasks

    def _described(self, tasks: list[SiteData], *, axes: bool) -> Described:
        described = {
            site.task: _period(site) | (_casts(site) if site.task == "ssp" else _currents(site, axes)) for site in tasks
        }
        flags = {"simulated": self.is_simulated, "read_only": self.is_simulated}
        return {"name": tasks[0].site, **flags, "tasks": list(described), "current": None, "ssp": None} | described


def _possible(name: str) -> str:
    """A name that no site can have need not reach the database, which refuses some letters."""
    if not SITE_NAME.fullmatch(name):
        raise _unknown(name)
    return name


def _unknown(name: str) -> NotFound:
    return NotFound("unknown_site", f"There is no site {quoted(name)}.")


def _stamp(times: Times) -> str | None:
    return stamps(times)[-1] if len(times) else None


def _period(site: SiteData) -> Described:
    recent = site.observations.newest_times(CADENCE_PROFILES if site.task == "ssp" else 1)
    first = site.observations.oldest_times(1)
    period = {"revision": site.revision, "observations": site.count, "first": _stamp(first), "last": _stamp(recent)}
    if site.task == "current":
        recent = np.union1d(recent, site.frames.newest_times(1))
    if not len(recent):
        return period | {"age_days": None, "stale": False}
    age = Age.of(site.task, recent)
    cadence = {"cadence_days": age.step_days if len(recent) > 1 else None} if site.task == "ssp" else {}
    return period | {"age_days": round(age.days, 3), "stale": age.is_stale} | cadence


def _casts(site: SiteData) -> Described:
    cast = casts_at(site, site.observations.newest_times(1))[-1]
    return {"lat": cast.lat, "lon": cast.lon, "deepest": float(cast.depth[np.isfinite(cast.sound_speed)][-1])}


def _currents(site: SiteData, axes: bool) -> Described:
    described = {
        "dims": list(site.grid.dims),
        "shape": list(site.grid.shape),
        "interval_hours": None if site.interval is None else float(site.interval / HOUR),
        "last_frame": _stamp(site.frames.newest_times(1)),
        "guidance_until": _stamp(site.guidance.newest_times(1)),
    }
    known = {name: values.tolist() for name, values in site.grid.coordinates.items()}
    return described | dict.fromkeys(("depth", "lat", "lon")) | known if axes else described
