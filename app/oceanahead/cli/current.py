"""`oceanahead current`. It imports its work late, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from oceanahead.cli.logs import sort_out_logs
from oceanahead.cli.options import FormatName, Output, Reading, reads_files
from oceanahead.cli.output import choose_format, deliver
from oceanahead.write.currents.formats import CURRENT_FORMATS


@reads_files
def current(
    files: Annotated[
        list[Path] | None, Argument(help="Files of currents, or folders of them; none with --logs", show_default=False)
    ] = None,
    output: Output = None,
    model: Annotated[
        str | None, Option(help="Model name or folder; ebb for hours and gyre for days by default")
    ] = None,
    steps: Annotated[int, Option(help="Days ahead, 1 to 10")] = 1,
    every: Annotated[
        str | None, Option(metavar="1h|1d", help="Hours or daily means; hours by default, if the files show the tide")
    ] = None,
    now: Annotated[
        str | None, Option(metavar="TIME", help="Later frames are a provider's forecast; the clock by default")
    ] = None,
    wind: Annotated[list[Path] | None, Option(help="A file or folder of 10 m wind; may repeat")] = None,
    logs: Annotated[list[Path] | None, Option(help="A glider's log, or a folder of them; may repeat")] = None,
    depth_average: Annotated[float | None, Option(metavar="METRES", help="Average down to this dive depth")] = None,
    format_name: FormatName = None,
    *,
    reading: Reading,
) -> None:
    """Forecast currents, by the hour or by the day."""
    chosen = choose_format(CURRENT_FORMATS, output, format_name, [*(files or ()), *(wind or ()), *(logs or ())])
    from oceanahead.cli.summary import summarise_currents
    from oceanahead.inference.local import local_model
    from oceanahead.ocean.options import options_among
    from oceanahead.operations.current import CurrentOptions, forecast_inputs

    if logs:
        files, logs = sort_out_logs(files or [], logs)
    options = options_among(CurrentOptions, locals() | reading)
    forecast = forecast_inputs(files or None, options, local_model, wind or None, logs or None)
    if chosen:
        deliver(chosen.write(forecast, options), output, forecast.notes)
    else:
        summarise_currents(forecast)
