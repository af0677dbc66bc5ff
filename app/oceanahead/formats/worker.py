"""The process that `isolation` reads uploads in. It ends when its parent does, or when a job runs too long."""

import faulthandler
import logging
import os
import pickle
import signal
import sys
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from oceanahead.errors import InvalidInput, OceanAheadError, TooLarge
from oceanahead.formats.screening import screen
from oceanahead.formats.source import Source
from oceanahead.limits import MAX_DECODED_BYTES, MIB, check_decoded_size

# Seconds of CPU, which a busy machine does not stretch. Sound files need a tenth of these or less.
_SECONDS_TO_OPEN = 2.0
_SECONDS_TO_READ, _SECONDS_FOR_EACH_FILE, _SECONDS_FOR_EACH_MIB = 4.0, 0.1, 0.2
_LONGEST_WAIT = 300
_MOST_MEMORY = 6 * MAX_DECODED_BYTES


def main() -> None:
    jobs, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the answers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    resolve_name("oceanahead.formats.netcdf")
    answers.write(b"!")
    answers.flush()
    while jobs.peek(1):
        pickle.dump(_answer(*pickle.load(jobs)), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


def _answer(reader: str, sources: Sequence[Source], arguments: Sequence[Any]) -> object:
    read = resolve_name(reader)
    faulthandler.dump_traceback_later(_LONGEST_WAIT, exit=True)
    try:
        size = 0
        for source in sources:
            _allow(_SECONDS_TO_OPEN)
            size += screen(source) if source.kind == "netcdf" else len(source.read_bytes())
            check_decoded_size(size / 4, "Once unpacked, the upload", "Send a smaller area or period.")
        _allow(_SECONDS_TO_READ + _SECONDS_FOR_EACH_FILE * len(sources) + _SECONDS_FOR_EACH_MIB * size / MIB)
        return read(sources, *arguments)
    except OceanAheadError as error:
        return error.with_traceback(None)
    except MemoryError:
        return TooLarge("too_large", "The upload unpacks to more memory than the limit allows.")
    except Exception:
        # A file can be valid HDF5 and nonsense inside, in more ways than a reader foresees.
        logging.getLogger(__name__).exception("Could not read an upload")
        return InvalidInput("bad_netcdf", "The NetCDF is damaged, or its variables do not fit together.")
    finally:
        _allow(0)
        faulthandler.cancel_dump_traceback_later()


def _allow(seconds: float) -> None:
    """End this process after so much more CPU time, even inside a C library; 0 lifts the limit."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


if __name__ == "__main__":
    main()
