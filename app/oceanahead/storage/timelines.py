"""A site's rows, and its records by time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sqlalchemy import Connection, Select, Table, delete, func, select, tuple_
from sqlalchemy.dialects import postgresql, sqlite

from oceanahead.ocean.types import Times
from oceanahead.storage.packing import Arrays, pack, unpack

Query = Select[*tuple[Any, ...]]

TIMES_IN_QUERY = 1000


def seconds(time: np.datetime64) -> int:
    return int(time.astype("datetime64[s]").astype(np.int64))


@dataclass(frozen=True)
class Record:
    """A frame, a daily mean, or the casts of one time."""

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

    def delete_some(self, table: Table, most: int, *conditions: Any) -> int:
        """Returns how many rows went."""
        chosen = self._select(table, *table.primary_key).where(*conditions).limit(most)
        return self._connection.execute(delete(table).where(tuple_(*table.primary_key).in_(chosen))).rowcount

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

    def at(self, times: Sequence[np.datetime64] | Times) -> dict[np.datetime64, Record]:
        found = []
        for start in range(0, len(times), TIMES_IN_QUERY):
            wanted = [seconds(time) for time in times[start : start + TIMES_IN_QUERY]]
            found += self._fetch(self._records.where(self._time.in_(wanted)))
        return {record.time: record for record in found}

    def nearest(self, time: np.datetime64, start: np.datetime64, end: np.datetime64) -> Record | None:
        order = func.abs(self._time - seconds(time)), self._time
        is_within = self._time.between(seconds(start), seconds(end) - 1)
        nearest = self._select(self._table, self._time).where(is_within).order_by(*order)
        found = self._fetch(self._records.where(self._time == nearest.limit(1).correlate(None).scalar_subquery()))
        return found[0] if found else None

    def newest_times(self, count: int, until: np.datetime64 | None = None, since: np.datetime64 | None = None) -> Times:
        """Oldest first."""
        return self._times(count, self._time.desc(), since, until)[::-1]

    def oldest_times(self, count: int, since: np.datetime64 | None = None, until: np.datetime64 | None = None) -> Times:
        return self._times(count, self._time, since, until)

    def _times(self, count: int, order: Any, since: np.datetime64 | None, until: np.datetime64 | None) -> Times:
        query = self._select(self._table, self._time).order_by(order).limit(count)
        if since is not None:
            query = query.where(self._time >= seconds(since))
        if until is not None:
            query = query.where(self._time <= seconds(until))
        return np.array(self._connection.scalars(query).all(), "datetime64[s]")

    def _fetch(self, query: Query) -> list[Record]:
        return [Record(np.datetime64(time, "s"), data) for time, data in self._connection.execute(query)]
