"""`oceanahead current`. It imports its work late, so that `--help` is quick."""

from typing import Annotated

from typer import Option

from oceanahead.cli.options import Files, FormatName, ModelName, Output, Reading, reads_files
from oceanahead.cli.output import choose_format, deliver
from oceanahead.write.currents.formats import CURRENT_FORMATS


@reads_files
def current(
    files: Files,
    output: Output = None,
    model: ModelName = None,
    steps: Annotated[int, Option(help="Days ahead, 1 to 10")] = 1,
    depth_average: Annotated[float | None, Option(metavar="METRES", help="Average down to this dive depth")] = None,
    format_name: FormatName = None,
    *,
    reading: Reading,
) -> None:
    """Forecast daily currents."""
    chosen = choose_format(CURRENT_FORMATS, output, format_name, files)
    from oceanahead.cli.summary import summarise_currents
    from oceanahead.inference.local import local_model
    from oceanahead.ocean.options import parse_options
    from oceanahead.operations.current import CurrentOptions, current_forecast

    options = parse_options(CurrentOptions, reading | {"model": model, "steps": steps, "depth_average": depth_average})
    forecast = current_forecast(files, options, local_model("current", options.model))
    if chosen:
        deliver(chosen.write(forecast, options), output, forecast.notes)
    else:
        summarise_currents(forecast)
