"""`oceanahead inspect`."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from oceanahead.cli.options import Files, Output, Reading, reads_files
from oceanahead.cli.output import check_output, deliver
from oceanahead.formats.writing import CURRENT_FORMATS, SSP_FORMATS, format_of_file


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
    from oceanahead.cli.inspection import read_either, report
    from oceanahead.ocean.currents import CurrentField
    from oceanahead.options import ReadOptions, parse_options

    options = parse_options(ReadOptions, reading)
    data = read_either(files, options, task)
    report(data)
    if output is not None:
        formats = CURRENT_FORMATS if isinstance(data, CurrentField) else SSP_FORMATS
        deliver(format_of_file(formats, output).write(data, options), output)
