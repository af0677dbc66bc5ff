"""`oceanahead route`."""

from codecs import BOM_UTF8
from pathlib import Path
from typing import Annotated

from typer import Option

from oceanahead.cli.options import Files, FormatName, Output, Reading, reads_files
from oceanahead.cli.output import choose_format, console, deliver, show_notes, show_table
from oceanahead.write.routes.formats import ROUTE_FORMATS


@reads_files
def route(
    forecast: Files,
    start: Annotated[str, Option("--from", metavar="LAT,LON", help="Where the glider is")],
    goal: Annotated[str, Option("--to", metavar="LAT,LON", help="Where it is to go")],
    via: Annotated[list[str] | None, Option(metavar="LAT,LON", help="A stop on the way; may repeat")] = None,
    output: Output = None,
    speed: Annotated[float | None, Option(metavar="M/S", help="Through the water; 0.3 by default")] = None,
    depart: Annotated[str | None, Option(metavar="TIME", help="The forecast's first time by default")] = None,
    dive_depth: Annotated[float | None, Option(metavar="METRES", help="1,000 by default")] = None,
    max_waypoints: Annotated[int | None, Option(help="Counting the start and the goal; 7 by default")] = None,
    keep_out: Annotated[Path | None, Option(metavar="FILE", help="GeoJSON polygons to avoid")] = None,
    clearance: Annotated[
        float | None, Option(metavar="METRES", help="From land and keep-out areas; up to 1,000 by default")
    ] = None,
    format_name: FormatName = None,
    *,
    reading: Reading,
) -> None:
    """Plan a glider's route through a forecast."""
    chosen = choose_format(ROUTE_FORMATS, output, format_name, [*forecast, *([keep_out] if keep_out else [])])
    from oceanahead.operations.route import chart_route, read_mission, read_option
    from oceanahead.write.routes.wording import headline, stamp

    options = {
        "speed": speed,
        "depart": depart,
        "dive_depth": dive_depth,
        "max_waypoints": max_waypoints,
        "keep_out": keep_out and read_option(keep_out.read_bytes().removeprefix(BOM_UTF8), keep_out.name),
        "clearance": clearance,
    }
    field, mission = read_mission(forecast, [start, *(via or []), goal], reading | options)
    charted = chart_route(field, mission)
    planned = charted.route
    if chosen:
        deliver(chosen.write(charted, mission), output, planned.notes)
        return
    console.print(*headline(planned), sep="\n")
    show_table(
        ("Waypoint", "Latitude", "Longitude", "Time"),
        ((point.name, f"{point.lat:.5f}", f"{point.lon:.5f}", stamp(point.time)) for point in planned.waypoints),
    )
    show_notes(planned.notes)
