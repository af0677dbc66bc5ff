"""What tests share, such as the service and Redis as real processes, each on a free loopback port."""

import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from oceanahead.ocean.field import Field

COMMAND = [sys.executable, "-m", "oceanahead"]
EXAMPLES = Path(__file__).parents[1] / "examples"


def need(present, what):
    """Skip where something is absent. CI installs everything, so there it is a failure."""
    if not present:
        (pytest.fail if os.environ.get("OCEANAHEAD_TEST_STRICT") else pytest.skip)(f"needs {what}")


def changed(data, **changes):
    """`dataclasses.replace`, with a field's variables and coordinates as keywords too."""
    if not isinstance(data, Field):
        return replace(data, **changes)
    coordinates = data.grid.coordinates | {
        name: changes.pop(name) for name in ("depth", "lat", "lon") if name in changes
    }
    given = {name: changes.pop(name) for name in ("u", "v", "u_std", "v_std") if name in changes}
    loose = Field.of(**coordinates, **{**data.variables, **given})
    return replace(data, variables=loose.variables, grid=loose.grid, **changes)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def run_cli(*arguments, env=None, cwd=None):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), cwd=cwd, timeout=300)


class Listener:
    """A process that is up once its port accepts connections."""

    def __init__(self, command, port, **popen):
        self.command, self.port, self.popen = command, port, popen

    def start(self):
        self.process = subprocess.Popen(self.command, **self.popen)
        wait_until(self._listens)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _listens(self):
        assert self.process.poll() is None, f"{self.command} ended at start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    __enter__ = start

    def __exit__(self, *error):
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.kill()


class Server(Listener):
    """`oceanahead serve`, with an empty database of its own unless `env` names one."""

    def __init__(self, *arguments, env=None, **popen):
        port, self._folder = free_port(), TemporaryDirectory()
        self.url = f"http://127.0.0.1:{port}"
        env = os.environ | {"OCEANAHEAD_DATABASE_URL": f"sqlite:///{self._folder.name}/sites.db"} | (env or {})
        super().__init__([*COMMAND, "serve", "--port", str(port), *arguments], port, env=env, **popen)


class RedisServer(Listener):
    def __init__(self):
        need(shutil.which("redis-server"), "redis-server")
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        super().__init__(command, port, stdout=subprocess.DEVNULL)
