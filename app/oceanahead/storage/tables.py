"""The database as this release sees it. A change here needs a migration.

Times are whole seconds since 1970, UTC. Each `data` but a tile's holds named arrays, as `packing` writes them.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)

SUMS = (
    "weight",
    "absolute",
    "squared",
    "persistence_absolute",
    "persistence_squared",
    "covered",
    "weight_with_spread",
)


def _of_series(name: str, key: dict[str, Any], values: dict[str, Any]) -> Table:
    return Table(
        name,
        metadata,
        Column("series_id", ForeignKey("series.id", ondelete="CASCADE"), primary_key=True),
        *(Column(column, kind, primary_key=True) for column, kind in key.items()),
        *(Column(column, kind, nullable=False) for column, kind in values.items()),
    )


series = Table(
    "series",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", Text, nullable=False),
    Column("task", Text, nullable=False),
    Column("observations", Integer, nullable=False),
    Column("interval_seconds", Integer),
    Column("grid", LargeBinary),
    Column("revision", Text, nullable=False, server_default=""),
    Column("issued_revision", Text, nullable=False, server_default=""),
    UniqueConstraint("site", "task"),
)
"""One task of one site. Currents have a `grid` (shape, depth, lat, lon, seabed) and their last push's interval.

`revision` is new after each change, and `issued_revision` catches up once forecasts have been issued.
Hourly forecasts and their scores belong to a row of their own, with the task `hours`.
"""

frames = _of_series("frames", {"time": BigInteger}, {"data": LargeBinary})
"""Currents finer than daily, as they were pushed: u, v, and any span that they are means over.

Here and in `observations`, stand_in marks what came from `guidance`.
"""

guidance = _of_series("guidance", {"time": BigInteger}, {"data": LargeBinary})
"""A provider's forecast past the newest observation: u, v, its interval, and the time when it was issued."""

tiles = _of_series("tiles", {"timeline": Text, "time": BigInteger, "tile": Integer}, {"data": LargeBinary})
"""u and v of a large grid, whose row in the table named `timeline` then lacks them. See `fields`."""

observations = _of_series("observations", {"time": BigInteger}, {"data": LargeBinary})
"""Daily means (u, v, and any stamp that they were pushed with) and casts (depth, sound_speed, position).

Further casts of the same time are in the same row, as depth.1, sound_speed.1 and so on.
"""

issues = _of_series("issues", {"origin": BigInteger}, {"issued_at": BigInteger, "data": LargeBinary})
"""The newest observation as it stood when forecasts were issued from it: last, and for casts depth and position.

Where only some cells are scored, pick_depth, pick_lat, pick_lon or pick_point say which.
"""

_FORECAST = {"origin": BigInteger, "model": Text, "step": Integer}
forecasts = _of_series(
    "forecasts",
    _FORECAST,
    {
        "model_version": Text,
        "valid_time": BigInteger,
        "valid_from": BigInteger,
        "valid_until": BigInteger,
        "data": LargeBinary,
    },
)
"""One step of one model: its change from the issue's last, and any std, as float16."""
Index("ix_forecasts_valid", forecasts.c.series_id, forecasts.c.valid_until, forecasts.c.valid_from)

scores = _of_series("scores", _FORECAST, {"observed": BigInteger} | dict.fromkeys(SUMS, Double))
"""Each forecast's error sums against the observation at `observed`."""
Index("ix_scores_observed", scores.c.series_id, scores.c.observed)

totals = _of_series("totals", {"model": Text, "step": Integer}, {"forecasts": Integer} | dict.fromkeys(SUMS, Double))
"""The scores, added up as they come, so that the scoreboard costs the same at any age."""
