"""`oceanahead inspect`."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from oceanahead.cli.options import Files, Output, Reading, reads_files
from oceanahead.cli.output import check_output, deliver
from oceanahead.write.currents.formats import CURRENT_FORMATS
from oceanahead.write.formats import format_of_file
from oceanahead.write.profiles.formats import SSP_FORMATS


class Task(StrEnum):
    current = "current"
    ssp = "ssp"


@reads_files
def inspect(
    files: Files,
    output: Output = None,
    task: Annotated[Task | None, Option(help="What to read from files that hold both", show_default=False)] = None,
    *,
    reading: Reading,
) -> None:
    """Show what files hold, what was converted or dropped, and whether it is enough to forecast from.

    With -o, write the data as they were read, as NetCDF or CSV.
    """
    if output is not None:
        check_output(output, files)
        format_of_file({name: CURRENT_FORMATS[name] for name in ("netcdf", "csv")}, output)
    from oceanahead.cli.inspection import report
    from oceanahead.ocean.field import Field
    from oceanahead.ocean.options import parse_options
    from oceanahead.operations.inspect import read_either
    from oceanahead.read.options import ReadOptions

    options = parse_options(ReadOptions, reading)
    data = read_either(files, options, task)
    report(data)
    if output is not None:
        formats = CURRENT_FORMATS if isinstance(data, Field) else SSP_FORMATS
        deliver(format_of_file(formats, output).write(data, options), output)
