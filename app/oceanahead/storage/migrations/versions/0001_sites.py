"""The first format: sites' observations, forecasts and scores."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SUMS = "weight absolute squared persistence_absolute persistence_squared covered weight_with_spread"


def upgrade() -> None:
    op.create_table(
        "series",
        sa.Column("id", sa.Integer),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("task", sa.Text, nullable=False),
        sa.Column("observations", sa.Integer, nullable=False),
        sa.Column("interval_seconds", sa.Integer),
        sa.Column("grid", sa.LargeBinary),
        sa.PrimaryKeyConstraint("id", name="pk_series"),
        sa.UniqueConstraint("site", "task", name="uq_series_site"),
    )
    time, data = sa.BigInteger, {"data": sa.LargeBinary}
    step = {"model": sa.Text, "step": sa.Integer}
    valid = dict.fromkeys(("valid_time", "valid_from", "valid_until"), time)
    sums = dict.fromkeys(SUMS.split(), sa.Double)
    _create("frames", {"time": time}, data)
    _create("observations", {"time": time}, data)
    _create("issues", {"origin": time}, {"issued_at": time, **data})
    _create("forecasts", {"origin": time, **step}, {"model_version": sa.Text, **valid, **data})
    _create("scores", {"origin": time, **step}, {"observed": time, **sums})
    _create("totals", step, {"forecasts": sa.Integer, **sums})
    op.create_index("ix_forecasts_valid", "forecasts", ["series_id", "valid_until", "valid_from"])
    op.create_index("ix_scores_observed", "scores", ["series_id", "observed"])


def _create(table: str, key: dict[str, Any], values: dict[str, Any]) -> None:
    columns = {"series_id": sa.Integer} | key | values
    op.create_table(
        table,
        *(sa.Column(name, kind, nullable=False) for name, kind in columns.items()),
        sa.PrimaryKeyConstraint("series_id", *key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["series_id"], ["series.id"], f"fk_{table}_series_id", ondelete="CASCADE"),
    )
