"""`oceanahead drift` and `oceanahead reach`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from oceanahead.cli.logs import sort_out_logs
from oceanahead.cli.options import Files, FormatName, Output, Reading, reads_files
from oceanahead.cli.output import choose_format, console, deliver, show_notes, show_table
from oceanahead.cli.planning import (
    Bathymetry,
    Clearance,
    Depart,
    DiveDepth,
    KeepOut,
    Logs,
    MinDepth,
    Now,
    SeaError,
    Speed,
    Wind,
)
from oceanahead.write.formats import Format
from oceanahead.write.maps.formats import DRIFT_FORMATS, REACH_FORMATS

if TYPE_CHECKING:
    from oceanahead.ocean.outlook import ChartedOutlook

Start = Annotated[str | None, Option("--from", metavar="POSITION", help="Where the glider is; else the logs' last fix")]
Hours = Annotated[float | None, Option(help="For how long; 72 by default")]


@reads_files
def drift(
    forecast: Files,
    start: Start = None,
    hours: Hours = None,
    output: Output = None,
    depart: Depart = None,
    depth: Annotated[float | None, Option(metavar="METRES", help="At which it drifts; the surface by default")] = None,
    logs: Logs = None,
    wind: Wind = None,
    dive_depth: DiveDepth = None,
    sea_error: SeaError = None,
    keep_out: KeepOut = None,
    bathymetry: Bathymetry = None,
    now: Now = None,
    format_name: FormatName = None,
    *,
    reading: Reading,
) -> None:
    """Where a glider will drift if it stops, and whether it will run aground."""
    chosen = choose_format(DRIFT_FORMATS, output, format_name, [*forecast, *(logs or ()), *filter(None, [keep_out])])
    from oceanahead.operations.drift import DriftOptions, chart_drift, outlook_inputs

    when = {"start": start, "hours": hours, "depart": depart, "now": now}
    sea = {"depth": depth, "dive_depth": dive_depth, "sea_error": sea_error}
    hazards = {"keep_out": keep_out, "bathymetry": bathymetry}
    forecast, logs = sort_out_logs(forecast, logs)
    inputs = outlook_inputs(DriftOptions, forecast, logs or None, wind or None, **reading, **when, **sea, **hazards)
    _present(chart_drift(inputs), chosen, output)


@reads_files
def reach(
    forecast: Files,
    start: Start = None,
    hours: Hours = None,
    output: Output = None,
    depart: Depart = None,
    speed: Speed = None,
    dive_depth: DiveDepth = None,
    logs: Logs = None,
    wind: Wind = None,
    keep_out: KeepOut = None,
    clearance: Clearance = None,
    bathymetry: Bathymetry = None,
    min_depth: MinDepth = None,
    now: Now = None,
    format_name: FormatName = None,
    *,
    reading: Reading,
) -> None:
    """Where a glider can be, day by day."""
    chosen = choose_format(REACH_FORMATS, output, format_name, [*forecast, *(logs or ()), *filter(None, [keep_out])])
    from oceanahead.operations.drift import outlook_inputs
    from oceanahead.operations.reach import ReachOptions, chart_reach

    flight = {"start": start, "hours": hours, "depart": depart, "now": now, "speed": speed, "dive_depth": dive_depth}
    seabed = {"bathymetry": bathymetry, "min_depth": min_depth}
    forecast, logs = sort_out_logs(forecast, logs)
    options = reading | flight | seabed | {"keep_out": keep_out, "clearance": clearance}
    _present(chart_reach(outlook_inputs(ReachOptions, forecast, logs or None, wind or None, **options)), chosen, output)


def _present(result: "ChartedOutlook", chosen: Format | None, output: Path | None) -> None:
    from oceanahead.write.maps.wording import headline

    answer = result.answer
    if chosen:
        deliver(chosen.write(result, None), output, answer.notes)
        return
    console.print(*headline(answer), sep="\n")
    areas = (feature["properties"] for feature in answer.areas["features"])
    show_table(("Area", "km²", "Time"), ((area["name"], f"{area['area_km2']:,.0f}", area["time"]) for area in areas))
    show_notes(answer.notes)
