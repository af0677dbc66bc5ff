"""Reading uploaded NetCDF in another process, because a damaged file can crash or hang the HDF5 library."""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any, cast

from oceanahead.errors import InvalidInput, OceanAheadError, Unavailable
from oceanahead.formats.source import Source
from oceanahead.limits import MIB

# The library leaks what it was given when it fails, so a worker takes only so much damage.
_MOST_DAMAGE = 256 * MIB


class _Worker:
    def __init__(self) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("OCEANAHEAD_")}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "oceanahead.formats.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=inherited | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
        )
        self.damage = 0
        self._started = False

    def call(self, *job: Any) -> Any:
        jobs, answers = cast("tuple[IO[bytes], IO[bytes]]", (self.process.stdin, self.process.stdout))
        if not self._started:
            if not answers.read(1):
                raise Unavailable("no_reader", "The process that reads NetCDF did not start. Try again.")
            self._started = True
        pickle.dump(job, jobs, pickle.HIGHEST_PROTOCOL)
        jobs.flush()
        return pickle.load(answers)

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # Closes its pipes and waits for it.
            pass


# As many as there have been threads reading at once. Taking and adding one are atomic.
_idle: list[_Worker] = []


def read(reader: str, sources: Sequence[Source], *arguments: Any) -> Any:
    """What the function named `reader` returns or raises, given the sources and arguments."""
    worker = _take()
    try:
        result = worker.call(reader, sources, arguments)
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        worker.damage = _MOST_DAMAGE
        what = sources[0].label if len(sources) == 1 else "one of the files"
        result = InvalidInput("bad_netcdf", f"Reading {what} crashed or took too long: it is damaged.")
    except BaseException:
        worker.stop()
        raise
    if isinstance(result, OceanAheadError) and result.code == "bad_netcdf":
        worker.damage += MIB + sum(len(source.read_bytes()) for source in sources)
    if worker.damage >= _MOST_DAMAGE:
        worker.stop()
        worker = _Worker()  # It loads its libraries while nobody waits.
    _idle.append(worker)
    if isinstance(result, Exception):
        raise result
    return result


def _take() -> _Worker:
    with suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.stop()
        return worker
    return _Worker()


@atexit.register
def _stop_all() -> None:
    while _idle:
        _idle.pop().stop()
