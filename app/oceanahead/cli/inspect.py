"""`oceanahead inspect`."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from oceanahead.cli.options import Files, Output, Reading, reads_files
from oceanahead.cli.output import check_output, deliver
from oceanahead.errors import InvalidInput
from oceanahead.write.currents.formats import CURRENT_FORMATS
from oceanahead.write.formats import format_of_file
from oceanahead.write.profiles.formats import SSP_FORMATS


class Task(StrEnum):
    current = "current"
    ssp = "ssp"
    wind = "wind"
    surfacings = "surfacings"
    bathymetry = "bathymetry"


@reads_files
def inspect(
    files: Files,
    output: Output = None,
    task: Annotated[
        Task | None, Option(help="What to read from files that hold several things", show_default=False)
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Show what files hold, what was converted or dropped, and whether it is enough to forecast from.

    With -o, write currents or casts as they were read, as NetCDF or CSV, or wind as NetCDF.
    """
    if output is not None:
        check_output(output, files)
        format_of_file({name: CURRENT_FORMATS[name] for name in ("netcdf", "csv")}, output)
    from oceanahead.cli.inspection import report
    from oceanahead.ocean.field import Field
    from oceanahead.ocean.options import parse_options
    from oceanahead.ocean.profiles import Profiles
    from oceanahead.operations.inspect import read_whatever
    from oceanahead.read.options import ReadOptions

    options = parse_options(ReadOptions, reading)
    data, *others = read_whatever(files, options, task, surveys=output is None)
    for found in (data, *others):
        report(found)
    if output is None:
        return
    if isinstance(data, Profiles):
        deliver(format_of_file(SSP_FORMATS, output).write(data, options), output)
    elif isinstance(data, Field) and "u" in data.variables:
        deliver(format_of_file(CURRENT_FORMATS, output).write(data, options), output)
    elif isinstance(data, Field) and "u10" in data.variables:
        deliver(format_of_file({"netcdf": CURRENT_FORMATS["netcdf"]}, output).write(data, options), output)
    else:
        raise InvalidInput("bad_option", "-o writes currents, wind or casts, and these files hold none of them.")
