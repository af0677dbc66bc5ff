"""Transactions on SQLite or PostgreSQL, in a database of this release's format."""

import logging
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, NullPool, create_engine, func, inspect, make_url, select
from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError

from oceanahead.errors import Unavailable, quoted
from oceanahead.storage.disk import MOST_PAGES_AT_ONCE, RESERVE_BYTES, Disk, is_out_of_space

log = logging.getLogger(__name__)

MIGRATIONS = Path(__file__).parent / "migrations"
FORMATS = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))

_LOCK_SECONDS = 30
_POSTGRESQL_OPTIONS = {"connect_timeout": "3", "tcp_user_timeout": "15000", "keepalives_idle": "10"}
# PostgreSQL's advisory locks are named by two numbers. These are the first, for each kind of lock.
_FORMAT_LOCK, _SITE_LOCK = 0x0CEA0001, 0x0CEA0002
# Alembic keeps its context in a global.
_migrating = threading.Lock()


class Database:
    """Any failure of the database raises `Unavailable`, and the next transaction starts afresh."""

    def __init__(self, url: str) -> None:
        self._engine = _engine_for(url)
        self._is_sqlite = self._engine.name == "sqlite"
        self._is_prepared = False
        self._disk = Disk(Path(self._engine.url.database or "")) if self._is_sqlite else None
        self._free_when_refused: int | None = None

    @property
    def is_full(self) -> bool:
        """Whether there is no room, or the last write did not fit and no space has been freed since."""
        if self._disk is None:
            return self._free_when_refused is not None
        return self._disk.is_full or self._disk.free_bytes <= (self._free_when_refused or 0)

    @property
    def pages_to_spare(self) -> int:
        """How many pages a transaction that frees space may change."""
        return self._disk.pages_to_spare if self._disk else MOST_PAGES_AT_ONCE

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that sees one state throughout, and waits for no writer."""
        with self._connected() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self._is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
            )
            _check_format(connection)
            yield connection

    @contextmanager
    def writing(self, site: str, *, deletes: bool = False) -> Iterator[Connection]:
        """A transaction that is the only one to write to `site`, in any process."""
        with self._connected() as connection:
            if self._disk and not deletes:
                self._disk.keep_reserve()
            self._lock(connection, site)
            _check_format(connection)
            yield connection
            if self._disk and not deletes:
                self._disk.check_room_for(_pragma(connection, "page_count") * _pragma(connection, "page_size"))
            connection.commit()
            self._free_when_refused = None

    def give_space_back(self) -> None:
        """Shrink SQLite's file by its free pages, in steps that a full disk has room for. PostgreSQL does its own."""
        if self._disk is None:
            return
        with self._connected() as connection:
            sqlite: Any = connection.connection.driver_connection
            while _pragma(connection, "auto_vacuum") and _pragma(connection, "freelist_count"):
                # The driver's `execute` would stop after one page.
                sqlite.executescript(f"PRAGMA wal_checkpoint; PRAGMA incremental_vacuum({self.pages_to_spare})")
            sqlite.executescript("PRAGMA busy_timeout = 1000; PRAGMA wal_checkpoint(TRUNCATE)")

    def rebuild_if_it_cannot_shrink(self) -> None:
        """A file of the first format keeps its free pages until it has been copied once, which needs room."""
        if self._disk is None:
            return
        with self._connected() as connection:
            if not _pragma(connection, "auto_vacuum"):
                used = _pragma(connection, "page_count") - _pragma(connection, "freelist_count")
                if self._disk.free_bytes > 2 * used * _pragma(connection, "page_size"):
                    connection.exec_driver_sql("PRAGMA auto_vacuum = INCREMENTAL")
                    connection.exec_driver_sql("VACUUM")

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            if self._disk:
                self._disk.prepare()
            with self._engine.connect() as connection:
                if self._is_sqlite:
                    connection.exec_driver_sql("PRAGMA foreign_keys = ON")
                    connection.exec_driver_sql("PRAGMA synchronous = FULL")
                    # Some builds overwrite all that is deleted, which needs as much room again in the log.
                    connection.exec_driver_sql("PRAGMA secure_delete = FAST")
                if not self._is_prepared:
                    self._prepare(connection)
                yield connection
        except IntegrityError:
            raise  # Our own fault, which waiting does not mend.
        except (DBAPIError, sqlite3.Error, OSError) as error:
            self._is_prepared = False
            log.warning("The database failed: %s", cause := getattr(error, "orig", error))
            if is_out_of_space(cause):
                self._free_when_refused = self._disk.free_bytes + RESERVE_BYTES if self._disk else 0
                raise Unavailable("disk_full", "The database's disk is full. Free space, or delete a site.") from None
            raise Unavailable(
                "database_unavailable", "The database is down or busy. The cause is in the service's log."
            ) from None

    def _prepare(self, connection: Connection) -> None:
        """Migrate an empty or older database. A newer one is left exactly as it is."""
        found = _format_of(connection) if inspect(connection).has_table("alembic_version") else None
        connection.rollback()
        if self._is_sqlite and found is None:
            connection.exec_driver_sql("PRAGMA auto_vacuum = INCREMENTAL")
        if found in (None, *FORMATS[:-1]):
            with _migrating:
                self._lock(connection, None)
                _migrate(connection)
                connection.commit()
        if self._is_sqlite and found in (None, *FORMATS):
            try:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            except OperationalError as error:
                if getattr(error.orig, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                    raise
                return  # This statement waits for no other connection. The next one tries again.
        self._is_prepared = True

    def _lock(self, connection: Connection, site: str | None) -> None:
        """Shut out other writers of `site` or, with none, all writers, until the transaction ends."""
        if self._is_sqlite:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            return
        # Each statement must see what the lock's last holder wrote, whatever the server's default.
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        if site is None:
            connection.execute(select(func.pg_advisory_xact_lock(_FORMAT_LOCK, 0)))
            return
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'")
        # A replica that hangs, or is cut off, must not keep a site locked.
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '15min'")
        connection.execute(
            select(
                func.pg_advisory_xact_lock_shared(_FORMAT_LOCK, 0),
                func.pg_advisory_xact_lock(_SITE_LOCK, zlib.crc32(site.encode()) >> 1),
            )
        )


def _engine_for(text: str) -> Engine:
    url = make_url(text)
    if url.get_backend_name() == "sqlite":
        # The driver's own transactions begin late, and leave reads and schema changes out.
        arguments: dict[str, object] = {"isolation_level": None, "timeout": _LOCK_SECONDS}
    else:
        url = url.set(drivername="postgresql+psycopg", query=_POSTGRESQL_OPTIONS | dict(url.query))
        arguments = {"prepare_threshold": None}
    # A pooled connection to a frozen server would hang for good; a new one times out.
    return create_engine(url, connect_args=arguments, poolclass=NullPool, hide_parameters=True)


def _pragma(connection: Connection, name: str) -> int:
    return int(connection.exec_driver_sql(f"PRAGMA {name}").scalar_one())


def _format_of(connection: Connection) -> str | None:
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _check_format(connection: Connection) -> None:
    """Checked every time, since a newer replica may migrate the database under this one."""
    if (found := _format_of(connection)) != FORMATS[-1]:
        advice = "Restart the service." if found in FORMATS else "It is from a newer release: upgrade."
        raise Unavailable(
            "database_format",
            f"The database has format {quoted(found)}, and this release uses {FORMATS[-1]!r}. {advice}",
        )


def _migrate(connection: Connection) -> None:
    # Most starts have nothing to migrate, and Alembic is slow to import.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", f"{__package__}:migrations")
    command.upgrade(config, "head")
