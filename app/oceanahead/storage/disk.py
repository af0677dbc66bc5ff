"""The disk under an SQLite database. Even reading and deleting need a little room, so some is held back for them."""

import errno
import os
import shutil
import sqlite3
from pathlib import Path

from oceanahead.ocean.limits import MIB

RESERVE_BYTES = 4 * MIB
MOST_PAGES_AT_ONCE = 16_384
_FEWEST_PAGES_AT_ONCE = 16
# Each page of 4 KiB that is changed may change a few others.
_BYTES_FOR_PAGE = 16 * 1024
_POSTGRESQL_DISK_FULL = "53100"


class Disk:
    def __init__(self, database: Path) -> None:
        self._database, self._folder = database, database.parent
        self._reserve = database.with_name(f"{database.name}-reserve")

    @property
    def free_bytes(self) -> int:
        return shutil.disk_usage(self._folder).free

    @property
    def is_full(self) -> bool:
        """Whether too little is left for the reserve, and as much again to work in."""
        return self.free_bytes < RESERVE_BYTES * (1 if self._reserve.exists() else 2)

    @property
    def pages_to_spare(self) -> int:
        return min(max(self.free_bytes // _BYTES_FOR_PAGE, _FEWEST_PAGES_AT_ONCE), MOST_PAGES_AT_ONCE)

    def prepare(self) -> None:
        """Before each connection."""
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        if self.is_full:
            self._reserve.unlink(missing_ok=True)

    def keep_reserve(self) -> None:
        """Before anything is added."""
        if self.is_full:
            raise _no_space()
        if not self._reserve.exists():
            self._reserve.write_bytes(os.urandom(RESERVE_BYTES))  # Zeros take no room on a disk that compresses.

    def check_room_for(self, database_bytes: int) -> None:
        """Before a commit. It goes to the write-ahead log, which can be emptied only if the file has room to grow."""
        if database_bytes - self._database.stat().st_size > self.free_bytes - RESERVE_BYTES:
            raise _no_space()


def _no_space() -> OSError:
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def is_out_of_space(error: BaseException) -> bool:
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL
    )
