"""`oceanahead ssp`. It imports its work late, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from oceanahead.cli.options import FormatName, ModelName, Output, Reading, reads_files
from oceanahead.cli.output import choose_format, deliver
from oceanahead.write.profiles.formats import SSP_FORMATS

Casts = Annotated[
    list[Path] | None, Argument(help="Files or folders; with none, the atlas answers", show_default=False)
]
Bathymetry = Annotated[Path | None, Option(metavar="FILE", help="A GEBCO or ETOPO file to take the seabed from")]
Run = Annotated[str | None, Option(metavar="KIND", help="arrivals, loss or coherent_loss", rich_help_panel="Bellhop")]
Hertz = Annotated[float | None, Option(metavar="HZ", rich_help_panel="Bellhop")]
Metres = Annotated[float | None, Option(metavar="METRES", rich_help_panel="Bellhop")]
Kilometres = Annotated[float | None, Option(metavar="KM", rich_help_panel="Bellhop")]


@reads_files
def ssp(
    files: Casts = None,
    output: Output = None,
    model: ModelName = None,
    steps: Annotated[int | None, Option(help="Steps of the profiles' own cadence, 1 to 24")] = None,
    at: Annotated[list[str] | None, Option(metavar="TIME", help="Any time, also between casts; may repeat")] = None,
    bottom_depth: Annotated[
        str | None, Option(metavar="METRES", help="Extend or cut to this depth, or `chart` for the seabed")
    ] = None,
    bathymetry: Bathymetry = None,
    depth_step: Annotated[float | None, Option(metavar="METRES", help="Spacing of the answer; 1 by default")] = None,
    members: Annotated[int | None, Option(help="Add this many plausible whole profiles, up to 200")] = None,
    beam_angle: Annotated[
        float | None, Option(metavar="DEGREES", help="Say when to cast next, for this beam; 65 by default")
    ] = None,
    tolerance: Annotated[
        float | None, Option(metavar="SHARE", help="Say when to cast next, for this error in depth; 0.005 by default")
    ] = None,
    format_name: FormatName = None,
    run: Run = None,
    frequency: Hertz = None,
    source_depth: Metres = None,
    receiver_depth: Metres = None,
    range_km: Kilometres = None,
    *,
    reading: Reading,
) -> None:
    """Sound speed profiles for a place and time, from casts or from the atlas."""
    chosen = choose_format(SSP_FORMATS, output, format_name, [*(files or ()), *filter(None, [bathymetry])])
    from oceanahead.cli.sound_summary import summarise_profiles
    from oceanahead.inference.local import local_model
    from oceanahead.ocean.options import options_among
    from oceanahead.operations.ssp import SspOptions, ssp_forecast

    options = options_among(SspOptions, locals() | reading)
    forecast = ssp_forecast(files, options, local_model("ssp", options.model), bathymetry)
    if chosen:
        deliver(chosen.write(forecast, options), output, forecast.notes)
    else:
        summarise_profiles(forecast)
