"""Reading uploaded NetCDF in another process, because a damaged file can crash or hang the HDF5 library."""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from oceanahead.errors import Unavailable
from oceanahead.read.source import Source

_Worker = subprocess.Popen[bytes]
_Result = TypeVar("_Result")
_READ_IN_C = ("netcdf", "grib", "sqlite")

# As many as there have been threads reading at once. Taking and adding one are atomic.
_idle: list[_Worker] = []


def guarded(reader: Callable[..., _Result], sources: Sequence[Source], *arguments: Any) -> _Result:
    """`reader(sources, *arguments)`: in another process if a C library is to read an upload."""
    if any(isinstance(source.content, bytes) and source.kind in _READ_IN_C for source in sources):
        return isolated(reader, sources, *arguments)
    return reader(sources, *arguments)


def isolated(reader: Callable[..., _Result], sources: Sequence[Source], *arguments: Any) -> _Result:
    return cast("_Result", read(f"{reader.__module__}:{reader.__name__}", sources, *arguments))


def read(reader: str, sources: Sequence[Source], *arguments: Any) -> Any:
    """What the function named `reader` returns or raises, given the sources and arguments."""
    worker = _take()
    jobs, answers = cast("tuple[IO[bytes], IO[bytes]]", (worker.stdin, worker.stdout))
    try:
        pickle.dump((reader, sources, arguments), jobs, pickle.HIGHEST_PROTOCOL)
        jobs.flush()
        result = pickle.load(answers)
    except BaseException as error:
        _stop(worker)
        if isinstance(error, EOFError | pickle.UnpicklingError | OSError):
            raise Unavailable("no_reader", "The process that reads NetCDF stopped. Try again.") from error
        raise
    _idle.append(worker)
    if isinstance(result, Exception):
        raise result
    return result


def _take() -> _Worker:
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _stop(worker)
        return worker
    # Not multiprocessing: it would fork a process with threads, or import the user's main script again.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OCEANAHEAD_")}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "oceanahead.read.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=inherited | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
    )


def _stop(worker: _Worker) -> None:
    worker.kill()
    with suppress(OSError), worker:  # Closes its pipes and waits for it.
        pass


@atexit.register
def _stop_all() -> None:
    while _idle:
        _stop(_idle.pop())
