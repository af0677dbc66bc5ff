"""What is stored for one task of one site, inside one transaction."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from sqlalchemy import Connection, Select, Table, delete, func, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite

from oceanahead.ocean.types import Times
from oceanahead.storage import tables
from oceanahead.storage.packing import Arrays, pack, unpack

Query = Select[*tuple[Any, ...]]


def seconds(time: np.datetime64) -> int:
    return int(time.astype("datetime64[s]").astype(np.int64))


@dataclass(frozen=True)
class Record:
    """A frame, a daily mean or a cast."""

    time: np.datetime64
    data: bytes

    @cached_property
    def arrays(self) -> Arrays:
        return unpack(self.data)


class Rows:
    """One series' share of the tables."""

    def __init__(self, connection: Connection, series_id: int) -> None:
        self._connection, self._series_id = connection, series_id

    def _select(self, table: Table, *columns: Any) -> Query:
        return select(*columns).where(table.c.series_id == self._series_id)

    def _put(self, table: Table, rows: Sequence[Mapping[str, Any]], *, add: bool = False) -> None:
        """Insert rows. One whose key is there already replaces its values or, with `add`, adds to them."""
        if not rows:
            return
        dialect = sqlite if self._connection.dialect.name == "sqlite" else postgresql
        statement = dialect.insert(table)
        values = {
            column.name: column + statement.excluded[column.name] if add else statement.excluded[column.name]
            for column in table.columns
            if not column.primary_key
        }
        self._connection.execute(
            statement.on_conflict_do_update(index_elements=table.primary_key, set_=values),
            [{"series_id": self._series_id, **row} for row in rows],
        )


class Timeline(Rows):
    """Records by time. Every look-up goes through the key, so none slows as the site ages."""

    def __init__(self, connection: Connection, series_id: int, table: Table) -> None:
        super().__init__(connection, series_id)
        self._table, self._time = table, table.c.time
        self._records = self._select(table, table.c.time, table.c.data)

    def put(self, arrays: Mapping[np.datetime64, Arrays]) -> None:
        self._put(self._table, [{"time": seconds(time), "data": pack(a)} for time, a in arrays.items()])

    def at(self, times: Sequence[np.datetime64]) -> dict[np.datetime64, Record]:
        found = self._fetch(self._records.where(self._time.in_([seconds(time) for time in times])))
        return {record.time: record for record in found}

    def between(self, start: np.datetime64, end: np.datetime64) -> list[Record]:
        return self._fetch(self._records.where(self._within(start, end)).order_by(self._time))

    def last(self, count: int, until: np.datetime64 | None = None) -> list[Record]:
        """The newest `count`, oldest first."""
        query = self._records if until is None else self._records.where(self._time <= seconds(until))
        return self._fetch(query.order_by(self._time.desc()).limit(count))[::-1]

    def first(self, since: np.datetime64) -> list[Record]:
        """The oldest from `since` on, if there is one."""
        return self._fetch(self._records.where(self._time >= seconds(since)).order_by(self._time).limit(1))

    def nearest(self, time: np.datetime64, start: np.datetime64, end: np.datetime64) -> Record | None:
        order = func.abs(self._time - seconds(time)), self._time
        nearest = self._select(self._table, self._time).where(self._within(start, end)).order_by(*order)
        found = self._fetch(self._records.where(self._time == nearest.limit(1).correlate(None).scalar_subquery()))
        return found[0] if found else None

    def times(self, count: int, *, newest: bool) -> Times:
        """The oldest or newest `count` times, in order."""
        query = self._select(self._table, self._time).order_by(self._time.desc() if newest else self._time)
        return np.sort(np.array(self._connection.scalars(query.limit(count)).all(), "datetime64[s]"))

    def _within(self, start: np.datetime64, end: np.datetime64) -> Any:
        return self._time.between(seconds(start), seconds(end) - 1)

    def _fetch(self, query: Query) -> list[Record]:
        return [Record(np.datetime64(time, "s"), data) for time, data in self._connection.execute(query)]


class Series:
    def __init__(self, connection: Connection, row: Any) -> None:
        self.connection = connection
        self.id: int = row.id
        self.site: str = row.site
        self.task = row.task
        self.count: int = row.observations
        self.interval = None if row.interval_seconds is None else np.timedelta64(row.interval_seconds, "s")
        self.grid: Arrays = {} if row.grid is None else unpack(row.grid)
        self.frames = Timeline(connection, row.id, tables.frames)
        self.observations = Timeline(connection, row.id, tables.observations)

    @classmethod
    def all(cls, connection: Connection, site: str | None = None) -> Iterator[Self]:
        query = select(tables.series).order_by(tables.series.c.task)
        rows = connection.execute(query if site is None else query.where(tables.series.c.site == site))
        return (cls(connection, row) for row in rows.all())

    @classmethod
    def find_or_create(cls, connection: Connection, site: str, task: str) -> Self:
        if found := next((series for series in cls.all(connection, site) if series.task == task), None):
            return found
        create = insert(tables.series).values(site=site, task=task, observations=0)
        return cls(connection, connection.execute(create.returning(tables.series)).one())

    def set_grid(self, grid: Arrays) -> None:
        self.grid = grid
        self._update(grid=pack(grid))

    def set_interval(self, interval: np.timedelta64) -> None:
        self.interval = interval
        self._update(interval_seconds=int(interval / np.timedelta64(1, "s")))

    def count_in(self, added: int) -> None:
        self.count += added
        self._update(observations=self.count)

    def delete(self) -> None:
        self.connection.execute(delete(tables.series).where(tables.series.c.id == self.id))

    def _update(self, **values: Any) -> None:
        self.connection.execute(update(tables.series).where(tables.series.c.id == self.id).values(values))
