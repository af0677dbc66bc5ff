"""What is stored for one task of one site, inside one transaction."""

import secrets
from functools import cached_property
from typing import Any, Self

import numpy as np
from sqlalchemy import Connection, Table, delete, insert, select, update

from oceanahead.ocean.grid import Grid
from oceanahead.storage import tables
from oceanahead.storage.fields import FieldTimeline
from oceanahead.storage.ledger import Ledger
from oceanahead.storage.packing import pack, unpack
from oceanahead.storage.timelines import Rows, Timeline

_HOURS = "hours"
# No site's name can begin like this.
_DELETED = "/"
_series = tables.series


class SiteData:
    def __init__(self, connection: Connection, row: Any) -> None:
        self._connection, self._packed_grid = connection, row.grid
        self.id: int = row.id
        self.site: str = row.site
        self.task = row.task
        self.count: int = row.observations
        self.interval = None if row.interval_seconds is None else np.timedelta64(row.interval_seconds, "s")
        self.revision: str = row.revision
        self.is_issued: bool = row.issued_revision == row.revision
        self.observations = Timeline(connection, row.id, tables.observations)
        self.ledger = Ledger(connection, row.id)

    @classmethod
    def all(cls, connection: Connection, site: str | None = None) -> list[Self]:
        named = ~_series.c.site.startswith(_DELETED) if site is None else _series.c.site == site
        query = select(_series).where(named, _series.c.task != _HOURS).order_by(_series.c.task)
        return [cls(connection, row) for row in connection.execute(query).all()]

    @classmethod
    def find(cls, connection: Connection, site: str, task: str) -> Self | None:
        row = connection.execute(select(_series).filter_by(site=site, task=task)).one_or_none()
        return None if row is None else cls(connection, row)

    @classmethod
    def find_or_create(cls, connection: Connection, site: str, task: str) -> Self:
        create = insert(_series).values(site=site, task=task, observations=0).returning(_series)
        return cls.find(connection, site, task) or cls(connection, connection.execute(create).one())

    @property
    def has_grid(self) -> bool:
        return self._packed_grid is not None

    @cached_property
    def grid(self) -> Grid:
        stored = unpack(self._packed_grid)
        return Grid(tuple(stored.pop("shape").tolist()), **stored)

    @cached_property
    def days(self) -> FieldTimeline:
        """The `observations`, where they are currents."""
        return self._fields(tables.observations)

    @cached_property
    def frames(self) -> FieldTimeline:
        return self._fields(tables.frames)

    @cached_property
    def guidance(self) -> FieldTimeline:
        return self._fields(tables.guidance)

    def hourly_ledger(self) -> Ledger | None:
        hours = SiteData.find(self._connection, self.site, _HOURS) if self.task == "current" else None
        return None if hours is None else hours.ledger

    def start_hourly_ledger(self) -> Ledger:
        return SiteData.find_or_create(self._connection, self.site, _HOURS).ledger

    def set_grid(self, grid: Grid) -> None:
        self.grid = grid
        self._packed_grid = pack({"shape": np.array(grid.shape, np.int64), "seabed": grid.seabed, **grid.coordinates})
        self._update(grid=self._packed_grid)

    def set_interval(self, interval: np.timedelta64) -> None:
        self.interval = interval
        self._update(interval_seconds=int(interval / np.timedelta64(1, "s")))

    def mark_changed(self, added: int, outdates_forecasts: bool) -> None:
        # Random, so that a site that is deleted and made again never repeats one.
        self.count, self.revision = self.count + added, secrets.token_hex(8)
        self._update(observations=self.count, revision=self.revision)
        if self.is_issued and not outdates_forecasts:
            self.mark_issued()

    def mark_issued(self) -> None:
        self._update(issued_revision=self.revision)

    def _fields(self, table: Table) -> FieldTimeline:
        return FieldTimeline(self._connection, self.id, table, self.grid)

    def _update(self, **values: Any) -> None:
        self._connection.execute(update(_series).where(_series.c.id == self.id).values(values))


def mark_deleted(connection: Connection, site: str) -> bool:
    """Take a site out of sight at once, if there is one. `purge` then removes its rows."""
    hide = update(_series).where(_series.c.site == site).values(site=_DELETED + secrets.token_hex(8))
    return bool(connection.execute(hide).rowcount)


def purge(connection: Connection, most_rows: int) -> bool:
    """Remove some rows of deleted sites. Returns whether there were any."""
    series_id = connection.scalar(select(_series.c.id).where(_series.c.site.startswith(_DELETED)).limit(1))
    if series_id is None:
        return False
    rows = Rows(connection, series_id)
    for table in tables.metadata.tables.values():
        if table is not _series and most_rows:
            most_rows -= rows.delete_some(table, most_rows)
    if most_rows:
        connection.execute(delete(_series).where(_series.c.id == series_id))
    return True
