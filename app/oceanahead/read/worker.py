"""The process that `isolation` hands uploads to. It ends when its parent does.

It loads the libraries once and opens no file itself. A copy of it does the reading, and is replaced
in milliseconds after any file that it could not read, as that may have left its memory damaged.
"""

import faulthandler
import logging
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

from oceanahead.errors import InvalidInput, OceanAheadError, TooLarge
from oceanahead.ocean.limits import MAX_DECODED_BYTES, MIB, check_decoded_size
from oceanahead.read.screening import screen
from oceanahead.read.source import Source

Job = tuple[str, Sequence[Source], Sequence[Any]]

# Seconds of CPU, which a busy machine does not stretch. Sound files need a small part of these.
_SECONDS_TO_OPEN = 2.0
_SECONDS_TO_READ, _SECONDS_FOR_EACH_FILE, _SECONDS_FOR_EACH_MIB = 4.0, 0.1, 0.2
_LONGEST_WAIT = 300
_MOST_MEMORY = 6 * MAX_DECODED_BYTES
_PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


class _Copy:
    def __init__(self) -> None:
        self.channel, theirs = _PROCESSES.Pipe()
        self.process = _PROCESSES.Process(target=_serve, args=(theirs, self.channel), daemon=True)
        self.process.start()
        theirs.close()

    def answer(self, job: Job) -> bytes | None:
        """The pickled result; None if the copy has ended."""
        with suppress(EOFError, OSError):
            self.channel.send(job)
            return bytes(self.channel.recv_bytes())
        self.channel.close()
        self.process.join()
        return None

    @property
    def timed_out(self) -> bool:
        return sys.platform != "win32" and bool(self.process.exitcode == -signal.SIGPROF)


def main() -> None:
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the answers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    resolve_name("oceanahead.read.netcdf")
    copy = None
    while jobs.peek(1):
        reader, sources, _ = job = pickle.load(jobs)
        resolve_name(reader)
        answer = copy.answer(job) if copy else None
        # Only a fresh copy's crash is surely this file's doing.
        if answer is None and not (copy and copy.timed_out):
            answer = (copy := _Copy()).answer(job)
        if answer is None:
            copy, what = None, sources[0].label if len(sources) == 1 else "one of the files"
            answer = pickle.dumps(
                InvalidInput("bad_netcdf", f"Reading {what} crashed or took too long: it is damaged.")
            )
        answers.write(answer)
        answers.flush()
        del job, sources, answer


def _serve(channel: Connection, other_end: Connection) -> None:
    other_end.close()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    refused = False
    with suppress(EOFError, BrokenPipeError):
        while not refused:
            result = _read(*channel.recv())
            channel.send_bytes(pickle.dumps(result, pickle.HIGHEST_PROTOCOL))
            refused = isinstance(result, Exception)
            del result


def _read(reader: str, sources: Sequence[Source], arguments: Sequence[Any]) -> object:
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
        return error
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
