"""The command's process: its threads, signals and output streams, set up before anything slow is imported."""

import gc
import os
import signal
import sys
from types import FrameType

_ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def main() -> None:
    # Our matrices are small: more threads save no time, and spin on the other cores between calls.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        received.append(number)
        raise KeyboardInterrupt  # So that unfinished files are removed on the way out.

    for number in _ENDING_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, interrupt)
    try:
        _run()
    except BaseException:  # A library that is interrupted may raise anything, such as ImportError.
        if not received:
            raise
    finally:
        for number in _ENDING_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        gc.freeze()  # Or Python spends a tenth of a short command collecting its libraries at exit.
    if received:
        if received[0] == signal.SIGINT:
            print("oceanahead: Interrupted.", file=sys.stderr)
        sys.exit(128 + received[0])


def _run() -> None:
    descriptor = sys.stdout.fileno() if sys.stdout else os.devnull
    # Unbuffered, a write to a full disk is cut short with no error. And a locale may lack some letters.
    encoding = getattr(sys.stdout, "encoding", None)
    sys.stdout = output = open(descriptor, "w", 1, encoding, "replace", closefd=not sys.stdout)  # noqa: SIM115
    from oceanahead.cli.main import main as run_command

    try:
        run_command()
    except SystemExit as end:
        try:
            output.flush()
        except OSError as error:
            # What is left in the buffer must not fail again when Python exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())
            sys.exit(end.code or f"oceanahead: {error}")
        raise


if __name__ == "__main__":
    main()
