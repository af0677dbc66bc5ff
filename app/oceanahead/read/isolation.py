"""Reading uploads in another process, because a damaged file can crash or hang a C library such as HDF5."""

import atexit
import os
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor
from typing import Any, TypeVar

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.read.source import Source

_Result = TypeVar("_Result")

_READ_IN_C = ("netcdf", "grib", "sqlite")
_IDLE_SECONDS = 600

# A process each, so that a crash ends only the request that caused it. Taking and adding one are atomic.
_idle: list[Executor] = []


def guarded(reader: Callable[..., _Result], sources: Sequence[Source], *arguments: Any) -> _Result:
    """`reader(sources, *arguments)`: in another process if a C library is to read an upload."""
    if any(isinstance(source.content, bytes) and source.kind in _READ_IN_C for source in sources):
        return isolated(reader, sources, *arguments)
    return reader(sources, *arguments)


def isolated(reader: Callable[..., _Result], sources: Sequence[Source], *arguments: Any) -> _Result:
    from oceanahead.read.worker import read_within_limits

    try:
        process = _idle.pop()
    except IndexError:
        process = _new_process()
    try:
        future = process.submit(read_within_limits, reader, sources, arguments)
    except BrokenExecutor:  # It was killed while idle.
        future = (process := _new_process()).submit(read_within_limits, reader, sources, arguments)
    try:
        result = future.result()
    except BrokenExecutor:
        what = sources[0].label if len(sources) == 1 else "one of the files"
        raise InvalidInput("bad_netcdf", f"Reading {what} crashed or took too long: it is damaged.") from None
    if isinstance(result, OceanAheadError) and result.code == "bad_netcdf":
        process.shutdown(wait=False)  # The file may have left its memory damaged.
    else:
        _idle.append(process)
    if isinstance(result, OceanAheadError):
        raise result
    return result


def _new_process() -> Executor:
    # Not the standard library's pool: it would fork a process with threads, or import the user's main script again.
    from loky import ProcessPoolExecutor

    no_secrets = {name: "" for name in os.environ if name.startswith("OCEANAHEAD_")}
    environment = no_secrets | {"PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1"}
    pool: Executor = ProcessPoolExecutor(max_workers=1, timeout=_IDLE_SECONDS, env=environment)
    return pool


@atexit.register
def _stop_all() -> None:
    """Left to the interpreter's last moments, loky prints an error as it is collected."""
    while _idle:
        _idle.pop().shutdown()
