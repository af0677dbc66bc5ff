"""A real PostgreSQL server for tests, on a free loopback port."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support import Listener, free_port, need, wait_until


class PostgresServer(Listener):
    def __init__(self, fsync=False):
        # Debian keeps the server's programs off the PATH.
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        need(initdb, "PostgreSQL")
        self.programs, self._password = Path(initdb).resolve().parent, secrets.token_hex(8)
        self._folder = Path(tempfile.mkdtemp(prefix="oceanahead-postgres-"))
        (self._folder / "password").write_text(self._password)
        popen = {"cwd": self._folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            popen["user"] = "nobody"
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, "nobody")
        options = "-D data -U tester --pwfile password -A password -E UTF8 --no-locale --no-sync"
        subprocess.run([initdb, *options.split()], check=True, **popen)
        port = free_port()
        command = [self.programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        super().__init__([*command, "-c", f"fsync={fsync}"], port, **popen)

    def start(self):
        super().start()
        ready = [self.programs / "pg_isready", "-q", "-d", self._url("postgres")]
        wait_until(lambda: subprocess.run(ready).returncode == 0)
        return self

    def stop(self):
        super().__exit__()

    def new_database(self):
        """The URL of an empty database."""
        import psycopg

        name = f"sites_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://tester:{self._password}@127.0.0.1:{self.port}/{database}"

    __enter__ = start

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self._folder)
