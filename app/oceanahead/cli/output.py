"""Where a command's result goes."""

import os
import secrets
import stat
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table

from oceanahead.errors import InvalidInput
from oceanahead.write.formats import Format, format_named, format_of_file

# File names and notes are users' text, never markup.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
messages = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def choose_format(
    formats: Mapping[str, Format], output: Path | None, name: str | None, inputs: Sequence[Path] = ()
) -> Format | None:
    """Checked before the work, so that none is wasted. None means a summary for a person."""
    if output is not None:
        check_output(output, inputs)
    if name is not None:
        return format_named(formats, name)
    return None if output is None else format_of_file(formats, output)


def check_output(output: Path, inputs: Sequence[Path] = ()) -> None:
    if output.is_dir() or not output.parent.is_dir():
        raise InvalidInput("bad_output", f"{output} must name a file in a folder that exists.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InvalidInput("bad_output", f"{output} is one of the inputs. Write to another file.")


def deliver(content: bytes, output: Path | None, notes: Iterable[str] = ()) -> None:
    """To the file, whole or not at all; with none, to standard output."""
    if output is None:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():
        output.write_bytes(content)  # A pipe or a device must not be replaced.
    else:
        _replace(output.resolve(), content)
    show_notes(notes, messages)
    if output is not None:
        messages.print(f"Wrote {output}")


def _replace(target: Path, content: bytes) -> None:
    """A file that is there keeps its permissions, and what replaces it is never open to more people."""
    earlier = target.stat() if target.exists() else None
    partial = target.with_name(f".oceanahead-{secrets.token_hex(4)}.partial")
    try:
        partial.touch(0o600 if earlier else 0o666, exist_ok=False)
        partial.write_bytes(content)
        if earlier:
            with suppress(PermissionError, AttributeError):  # Only root may give a file away, and Windows cannot.
                os.chown(partial, -1, earlier.st_gid)
                os.chown(partial, earlier.st_uid, -1)
            partial.chmod(stat.S_IMODE(earlier.st_mode))
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
    finally:
        partial.unlink(missing_ok=True)


def show_notes(notes: Iterable[str], where: Console = console) -> None:
    for note in notes:
        where.print(f"Note: {note}")


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(
        *(Column(heading, overflow="fold") for heading in headings),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*row)
    console.print(table)
