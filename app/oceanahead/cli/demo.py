"""`oceanahead demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from oceanahead.cli.output import messages
from oceanahead.errors import InvalidInput


def demo(folder: Annotated[Path, Argument(help="A folder to make", show_default=False)]) -> None:
    """Write the simulated currents, glider logs and casts that the tutorials use."""
    if folder.exists():
        raise InvalidInput("bad_output", f"{folder} exists already. Name a new folder.")
    from oceanahead.demo.files import simulated_files

    for name, content in simulated_files():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    messages.print(f"Wrote simulated data to {folder}. Nothing in it was observed.")
