"""Arguments and options that several commands share. Nothing here imports NumPy, so `--help` is quick."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Files = Annotated[list[Path], Argument(help="Files, or folders of them", show_default=False)]
Output = Annotated[Path | None, Option("--output", "-o", help="File to write; its extension picks the format")]
FormatName = Annotated[str | None, Option("--format", help="Output format; without -o, written to standard output")]
ModelName = Annotated[str | None, Option(help="Model name or folder; the most accurate bundled one by default")]

Reading = dict[str, Any]
"""The reading options as typed, for `parse_options`."""

# Each option's value as --help shows it, or None for a flag, and its help.
_READING = {
    "units": ("UNITS", "Units that the files leave out, such as cm/s"),
    "variables": ("ROLE=NAME,...", "Which variable or column is which, such as u=east,v=north"),
    "position": ("LAT,LON", "Where the profiles are, or the place to take from a grid"),
    "box": ("S,W,N,E", "Read only what lies inside"),
    "max_depth": ("METRES", "Read nothing deeper"),
    "since": ("DATE", "Read nothing earlier"),
    "until": ("DATE", "Read nothing later"),
    "date_order": ("dmy|mdy", "How to read a date such as 01/03/2024"),
    "cast_time": ("TIME", "When one cast was taken, if its file has no time or a wrong one"),
    "prefer_measured": (None, "Use a file's own sound speed where TEOS-10 could compute one"),
}


def _annotation(name: str, metavar: str | None, text: str) -> Any:
    option = Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, rich_help_panel="Reading")
    return Annotated[str | None, option] if metavar else Annotated[bool | None, option]


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options. It receives them together, as its keyword-only `reading`."""

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        reading = {name: arguments.pop(name) for name in _READING}
        command(**arguments, reading=reading)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=_annotation(name, metavar, text),
        )
        for name, (metavar, text) in _READING.items()
    ]
    gathered.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    gathered.__annotations__ = {p.name: p.annotation for p in own + added}
    return gathered
