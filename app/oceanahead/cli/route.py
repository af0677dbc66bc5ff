"""`oceanahead route`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from oceanahead.cli import planning
from oceanahead.cli.logs import sort_out_logs
from oceanahead.cli.options import Files, FormatName, Output, Reading, reads_files
from oceanahead.cli.output import choose_format, console, deliver, messages, show_notes, show_table
from oceanahead.write.routes.formats import ROUTE_FORMATS

if TYPE_CHECKING:
    from rich.console import Console

    from oceanahead.ocean.route import Route


@reads_files
def route(
    forecast: Files,
    start: planning.Start,
    goal: Annotated[str | None, Option("--to", metavar="[NAME=]POSITION", help="Where it is to go")] = None,
    via: Annotated[list[str] | None, Option(metavar="[NAME=]POSITION", help="A stop on the way; may repeat")] = None,
    output: Output = None,
    speed: planning.Speed = None,
    depart: planning.Depart = None,
    now: planning.Now = None,
    dive_depth: planning.DiveDepth = None,
    max_waypoints: Annotated[int | None, Option(help="Counting the start and the goal; 7 by default")] = None,
    keep_out: planning.KeepOut = None,
    clearance: planning.Clearance = None,
    radius: Annotated[
        float | None, Option(metavar="METRES", help="From a waypoint, where the glider turns; up to 1,000 by default")
    ] = None,
    bathymetry: planning.Bathymetry = None,
    min_depth: planning.MinDepth = None,
    sea_error: planning.SeaError = None,
    max_risk: Annotated[
        float | None,
        Option(metavar="SHARE", help="Of failed draws, above which no glider file is written; 0.5, or 0.1 in hazards"),
    ] = None,
    loop: Annotated[
        bool | None, Option(help="After the goal a Slocum starts its list again; by default, where that is safe")
    ] = None,
    escape: Annotated[str | None, Option(metavar="NAME|POSITION", help="A Seaglider's escape target")] = None,
    as_given: Annotated[bool, Option("--as-given", help="Fly these waypoints, and search for no others")] = False,
    fly: Annotated[
        Path | None, Option(metavar="FILE", help="Fly this goto_l10.ma or targets, in place of --to")
    ] = None,
    next_name: Annotated[
        str | None, Option("--next", metavar="NAME", help="With --fly: the waypoint that the glider is heading for")
    ] = None,
    logs: planning.Logs = None,
    wind: planning.Wind = None,
    format_name: FormatName = None,
    *,
    reading: Reading,
) -> None:
    """Plan a glider's route through a forecast, or check the file that it is flying."""
    if (goal is None) == (fly is None):
        raise BadParameter("Give either --to, or --fly with a glider's file.")
    files = {"keep_out": keep_out, "bathymetry": planning.bathymetry_option(bathymetry), "fly": fly}
    read = planning.files_read(forecast, logs, wind, *files.values())
    chosen = choose_format(ROUTE_FORMATS, output, format_name, read)
    from oceanahead.operations.planning import PlanRequest
    from oceanahead.operations.route import chart_route, read_route_inputs
    from oceanahead.routing.options import RouteOptions

    forecast, logs = sort_out_logs(forecast, logs)
    options = {name: value for name, value in locals().items() if name in RouteOptions.model_fields}
    options |= {"waypoints": [start, *(via or []), *([] if goal is None else [goal])], "next": next_name}
    inputs = read_route_inputs(PlanRequest(forecast, reading | options | files, logs or None, wind=wind or None))
    charted = chart_route(inputs)
    if chosen:
        deliver(chosen.write(charted, inputs.options), output)
        _show_remarks(charted.route, messages)
    else:
        _show(charted.route)


def _show(planned: "Route") -> None:
    from oceanahead.write.routes.wording import headline, printable, stamp

    depths = ["", *("unknown" if leg.least_depth is None else f"{leg.least_depth:.0f} m" for leg in planned.legs)]
    console.print(*headline(planned), sep="\n")
    show_table(
        ("Waypoint", "Latitude", "Longitude", "Time", "Least depth"),
        (
            (printable(point.name), f"{point.lat:.5f}", f"{point.lon:.5f}", stamp(point.time), depth)
            for point, depth in zip(planned.waypoints, depths, strict=True)
        ),
    )
    _show_remarks(planned, console)


def _show_remarks(planned: "Route", where: "Console") -> None:
    show_notes((note for note in planned.notes if note not in planned.warnings), where)
    for warning in planned.warnings:
        where.print(f"Warning: {warning}")
