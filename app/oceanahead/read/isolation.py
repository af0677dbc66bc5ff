"""Reading uploads in another process, because a damaged file can crash or hang a C library such as HDF5."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.ocean.limits import MIB
from oceanahead.read.source import Source

_Result = TypeVar("_Result")

_READ_IN_C = ("netcdf", "grib", "sqlite")
# Each pass over longer text holds the GIL for long enough to stall other requests.
_LONG_TEXT_BYTES = 16 * MIB
_IDLE_SECONDS = 600


class _Worker:
    """A process that runs `worker`. A pool would copy each upload whole, and hold up the service's other threads."""

    def __init__(self) -> None:
        no_secrets = {name: value for name, value in os.environ.items() if not name.startswith("OCEANAHEAD_")}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "oceanahead.read.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=no_secrets | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
        )

    def ask(self, *request: Any) -> Any:
        assert self.process.stdin and self.process.stdout  # noqa: PT018
        pickle.dump(request, self.process.stdin, pickle.HIGHEST_PROTOCOL)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


# A worker for each upload, so that a crash ends only the request that caused it. Each waits with the timer that
# will stop it. Taking and adding one are atomic.
_idle: dict[_Worker, threading.Timer] = {}


def guarded(reader: Callable[..., _Result], sources: Sequence[Source], *arguments: Any) -> _Result:
    """`reader(sources, *arguments)`: in another process if an upload could crash this one, or hold it up."""
    if any(map(_needs_a_worker, sources)):
        return isolated(reader, sources, *arguments)
    return reader(sources, *arguments)


def _needs_a_worker(source: Source) -> bool:
    if not isinstance(source.content, bytes):
        return False
    return source.kind in _READ_IN_C or (source.kind == "text" and len(source.content) > _LONG_TEXT_BYTES)


def isolated(reader: Callable[..., _Result], sources: Sequence[Source], *arguments: Any) -> _Result:
    worker, is_sound = _idle_worker() or _Worker(), False
    try:
        result: _Result | OceanAheadError = worker.ask(reader, sources, arguments)
        # A damaged file may have left the worker's memory damaged.
        is_sound = not (isinstance(result, OceanAheadError) and result.code == "bad_netcdf")
    except (OSError, EOFError, pickle.UnpicklingError):
        what = sources[0].label if len(sources) == 1 else "one of the files"
        raise InvalidInput("bad_netcdf", f"Reading {what} crashed or took too long: it is damaged.") from None
    finally:
        if is_sound:
            _keep(worker)
        else:
            worker.stop()
    if isinstance(result, OceanAheadError):
        raise result
    return result


def _keep(worker: _Worker) -> None:
    def expire() -> None:
        if _idle.pop(worker, None):
            worker.stop()

    timer = threading.Timer(_IDLE_SECONDS, expire)
    timer.daemon = True
    timer.start()
    _idle[worker] = timer


def _idle_worker() -> _Worker | None:
    with suppress(KeyError):
        while True:
            worker, timer = _idle.popitem()
            timer.cancel()
            if worker.process.poll() is None:
                return worker
            worker.stop()  # It was killed while idle.
    return None


@atexit.register
def _stop_all() -> None:
    while worker := _idle_worker():
        worker.stop()
