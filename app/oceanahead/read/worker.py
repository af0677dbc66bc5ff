"""What runs in the process that `isolation` hands uploads to: a reader, within limits of CPU and memory."""

import faulthandler
import logging
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from oceanahead.errors import InvalidInput, OceanAheadError, TooLarge
from oceanahead.ocean.limits import MAX_DECODED_BYTES, MIB, check_decoded_size
from oceanahead.read.source import Source

_Result = TypeVar("_Result")

# Seconds of CPU, which a busy machine does not stretch. Sound files need a small part of these.
_SECONDS_TO_OPEN = 2.0
_SECONDS_TO_READ, _SECONDS_FOR_EACH_FILE, _SECONDS_FOR_EACH_MIB = 4.0, 0.1, 0.2
_LONGEST_WAIT = 300
_MOST_MEMORY = 6 * MAX_DECODED_BYTES


def _serve() -> None:
    """Answer each pickled request on standard input, until that closes."""
    _limit_this_process()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # What a library prints must not get into an answer.
        while True:
            pickle.dump(_read_within_limits(*pickle.load(sys.stdin.buffer)), answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()


def _read_within_limits(
    reader: Callable[..., _Result], sources: Sequence[Source], arguments: Sequence[Any]
) -> _Result | OceanAheadError:
    from oceanahead.read.screening import screen  # The service itself must not load HDF5.

    faulthandler.dump_traceback_later(_LONGEST_WAIT, exit=True)
    try:
        size = 0
        for source in sources:
            _allow(_SECONDS_TO_OPEN)
            size += screen(source) if source.kind == "netcdf" else len(source.read_bytes())
            check_decoded_size(size / 4, "Once unpacked, the upload", "Send a smaller area or period.")
        _allow(_SECONDS_TO_READ + _SECONDS_FOR_EACH_FILE * len(sources) + _SECONDS_FOR_EACH_MIB * size / MIB)
        return reader(sources, *arguments)
    except OceanAheadError as error:
        return error
    except MemoryError:
        return TooLarge("too_large", "The upload unpacks to more memory than the limit allows.")
    except Exception:
        # A file can be valid HDF5 and nonsense inside, in more ways than a reader foresees.
        logging.getLogger(__name__).exception("Could not read an upload")
        return InvalidInput("bad_netcdf", "The file is damaged, or its variables do not fit together.")
    finally:
        _allow(0)
        faulthandler.cancel_dump_traceback_later()


def _limit_this_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))


@contextmanager
def untimed() -> Iterator[None]:
    """Stop an upload's clock for work that does not depend on the upload, such as loading a library."""
    left = 0 if sys.platform == "win32" else signal.getitimer(signal.ITIMER_PROF)[0]
    if left:
        _allow(0)
    try:
        yield
    finally:
        if left:
            _allow(left)


def _allow(seconds: float) -> None:
    """End this process after so much more CPU time, even inside a C library; 0 lifts the limit."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


if __name__ == "__main__":
    _serve()
