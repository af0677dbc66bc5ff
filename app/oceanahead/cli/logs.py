"""`--logs`: the option where it is needed, and the files that a shell leaves loose beside it."""

from pathlib import Path
from typing import Annotated

from typer import Option

NeededLogs = Annotated[list[Path], Option(metavar="FILES", help="The glider's logs: files, or folders")]


def sort_out_logs(files: list[Path], logs: list[Path] | None) -> tuple[list[Path], list[Path]]:
    """A shell turns `--logs logs/*` into one log and many loose files. This puts those back with the logs."""
    from oceanahead.read.gliders import is_glider_log
    from oceanahead.read.source import Source

    folders = {log.parent for log in logs or () if log.is_file()}
    loose = [path for path in files if path.parent in folders and path.is_file() and is_glider_log(Source.at(path))]
    return [path for path in files if path not in loose], [*(logs or ()), *loose]
