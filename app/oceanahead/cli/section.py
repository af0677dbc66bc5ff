"""`oceanahead section`. It imports its work late, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

from typer import Option

from oceanahead.cli.options import FormatName, Output, Reading, reads_files
from oceanahead.cli.output import check_output, choose_format, deliver
from oceanahead.cli.ssp import Bathymetry, Casts, Hertz, Kilometres, Metres, Run
from oceanahead.errors import InvalidInput
from oceanahead.write.profiles.formats import SECTION_FORMATS

_BELLHOP_SUFFIXES = (".env", ".ssp", ".bty")


@reads_files
def section(
    files: Casts = None,
    start: Annotated[str | None, Option("--from", metavar="LAT,LON", help="Where the track starts")] = None,
    end: Annotated[str | None, Option("--to", metavar="LAT,LON", help="Where it ends")] = None,
    via: Annotated[list[str] | None, Option(metavar="LAT,LON", help="A turn on the way; may repeat")] = None,
    track: Annotated[Path | None, Option(metavar="FILE", help="A route's file, in place of --from and --to")] = None,
    output: Output = None,
    at: Annotated[str | None, Option(metavar="TIME", help="The last cast's time by default, or now")] = None,
    ranges: Annotated[int | None, Option(help="How many profiles along the track; 101 by default")] = None,
    depth_step: Annotated[float | None, Option(metavar="METRES", help="The data's own levels by default")] = None,
    bottom_depth: Annotated[float | None, Option(metavar="METRES", help="A level seabed, for the chart's")] = None,
    bathymetry: Bathymetry = None,
    format_name: FormatName = None,
    run: Run = None,
    frequency: Hertz = None,
    source_depth: Metres = None,
    receiver_depth: Metres = None,
    range_km: Kilometres = None,
    *,
    reading: Reading,
) -> None:
    """Sound speed along a track, from casts, a model's field or the atlas. `-o NAME.env` writes Bellhop's files."""
    inputs = [*(files or ()), *filter(None, [track, bathymetry])]
    bellhop_paths = _bellhop_paths(output, format_name, inputs)
    chosen = None if bellhop_paths else choose_format(SECTION_FORMATS, output, format_name, inputs)
    if (start or via or end) if track else not (start and end):
        raise InvalidInput("bad_option", "Give either --from and --to, or --track FILE.")
    from oceanahead.cli.sound_summary import summarise_section
    from oceanahead.ocean.options import options_among
    from oceanahead.operations.section import SectionOptions, section_forecast
    from oceanahead.read.lines import read_line
    from oceanahead.read.source import Source
    from oceanahead.write.profiles.bellhop import section_files

    waypoints = read_line(Source.at(track)) if track else [start, *(via or ()), end]
    options = options_among(SectionOptions, locals() | reading)
    made = section_forecast(files, options, bathymetry)
    if bellhop_paths:
        for suffix, content in section_files(made, options).items():
            deliver(content, bellhop_paths[suffix], made.notes if suffix == ".env" else ())
    elif chosen:
        deliver(chosen.write(made, options), output, made.notes)
    else:
        summarise_section(made)


def _bellhop_paths(output: Path | None, format_name: str | None, inputs: list[Path]) -> dict[str, Path]:
    """Bellhop's three files by suffix, if they are asked for side by side and not as one zip."""
    if output is None or output.suffix.lower() == ".zip":
        return {}
    if not (format_name.lower() == "bellhop" if format_name else output.suffix.lower() == ".env"):
        return {}
    stem = output.name.removesuffix(output.suffix) if output.suffix.lower() == ".env" else output.name
    paths = {suffix: output.with_name(stem + suffix) for suffix in _BELLHOP_SUFFIXES}
    for path in paths.values():
        check_output(path, inputs)
    return paths
