"""The `oceanahead` command."""

import sys
from typing import Annotated

import typer

from oceanahead.cli import (
    compare,
    current,
    demo,
    evaluate,
    hindcast,
    inspect,
    models,
    outlook,
    pilot,
    route,
    section,
    serve,
    ssp,
    train,
)
from oceanahead.errors import OceanAheadError

app = typer.Typer(
    help="Forecasts of ocean currents and sound speed profiles.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
COMMANDS = (
    serve.serve,
    current.current,
    ssp.ssp,
    section.section,
    inspect.inspect,
    route.route,
    pilot.pilot,
    outlook.drift,
    outlook.reach,
    compare.compare,
    train.train,
    evaluate.evaluate,
    hindcast.hindcast,
    models.models,
    demo.demo,
)
for command in COMMANDS:
    app.command()(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print("OceanAhead", version("oceanahead"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version)
    ] = False,
) -> None:
    pass


def main() -> None:
    """Errors are one line on standard error, with no traceback."""
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        _fail(error.format_message(), 2)
    except (OceanAheadError, OSError) as error:
        _fail(str(error), 1)
    except typer.Abort:
        _fail("Interrupted.", 130)


def _fail(message: str, status: int) -> None:
    if message:
        print("oceanahead:", *message.split(), file=sys.stderr)
    sys.exit(status)
