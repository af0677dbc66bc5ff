"""`oceanahead ssp`. It imports its work late, so that `--help` is quick."""

from typing import Annotated

from typer import Option

from oceanahead.cli.options import Files, FormatName, ModelName, Output, Reading, reads_files
from oceanahead.cli.output import choose_format, deliver
from oceanahead.write.profiles.formats import SSP_FORMATS


@reads_files
def ssp(
    files: Files,
    output: Output = None,
    model: ModelName = None,
    steps: Annotated[int | None, Option(help="Steps of the profiles' own cadence, 1 to 24")] = None,
    at: Annotated[list[str] | None, Option(metavar="TIME", help="A time to forecast for; may repeat")] = None,
    bottom_depth: Annotated[float | None, Option(metavar="METRES", help="Extend or cut to this depth")] = None,
    depth_step: Annotated[float | None, Option(metavar="METRES", help="Spacing of the answer; 1 by default")] = None,
    format_name: FormatName = None,
    frequency: Annotated[float | None, Option(metavar="HZ", rich_help_panel="Bellhop")] = None,
    source_depth: Annotated[float | None, Option(metavar="METRES", rich_help_panel="Bellhop")] = None,
    receiver_depth: Annotated[float | None, Option(metavar="METRES", rich_help_panel="Bellhop")] = None,
    range_km: Annotated[float | None, Option(metavar="KM", rich_help_panel="Bellhop")] = None,
    *,
    reading: Reading,
) -> None:
    """Forecast sound speed profiles."""
    chosen = choose_format(SSP_FORMATS, output, format_name, files)
    from oceanahead.cli.summary import summarise_profiles
    from oceanahead.inference.local import local_model
    from oceanahead.ocean.options import parse_options
    from oceanahead.operations.ssp import SspOptions, ssp_forecast

    asked = {"model": model, "steps": steps, "at": at, "bottom_depth": bottom_depth, "depth_step": depth_step}
    run = {
        "frequency": frequency,
        "source_depth": source_depth,
        "receiver_depth": receiver_depth,
        "range_km": range_km,
    }
    options = parse_options(SspOptions, reading | asked | run)
    forecast = ssp_forecast(files, options, local_model("ssp", options.model))
    if chosen:
        deliver(chosen.write(forecast, options), output, forecast.notes)
    else:
        summarise_profiles(forecast)
