"""Providers' forecasts, large grids in tiles, and a revision for each series. No stored row is rewritten."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("revision", "issued_revision"):
        op.add_column("series", sa.Column(name, sa.Text, nullable=False, server_default=""))
    _create("guidance", {"time": sa.BigInteger})
    _create("tiles", {"timeline": sa.Text, "time": sa.BigInteger, "tile": sa.Integer})
    if op.get_bind().dialect.name == "postgresql":
        # Its own compression would cost much time, and save little.
        op.execute("ALTER TABLE tiles ALTER COLUMN data SET STORAGE EXTERNAL")


def _create(table: str, key: dict[str, Any]) -> None:
    columns = {"series_id": sa.Integer} | key | {"data": sa.LargeBinary}
    op.create_table(
        table,
        *(sa.Column(name, kind, nullable=False) for name, kind in columns.items()),
        sa.PrimaryKeyConstraint("series_id", *key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["series_id"], ["series.id"], f"fk_{table}_series_id", ondelete="CASCADE"),
    )
