"""`oceanahead drift` and `oceanahead reach`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
    files_read,
)
from oceanahead.write.formats import Format
from oceanahead.write.maps.formats import DRIFT_FORMATS, REACH_FORMATS

if TYPE_CHECKING:
    from oceanahead.ocean.outlook import ChartedOutlook
    from oceanahead.operations.outlook import Outlook
    from oceanahead.operations.planning import PlanInputs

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
    chosen = choose_format(DRIFT_FORMATS, output, format_name, files_read(forecast, logs, wind, keep_out, bathymetry))
    from oceanahead.operations.drift import DriftOptions, chart_drift

    _present(chart_drift(_inputs(DriftOptions, **locals())), chosen, output)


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
    chosen = choose_format(REACH_FORMATS, output, format_name, files_read(forecast, logs, wind, keep_out, bathymetry))
    from oceanahead.operations.reach import ReachOptions, chart_reach

    _present(chart_reach(_inputs(ReachOptions, **locals())), chosen, output)


def _inputs(
    kind: type["Outlook"],
    forecast: list[Path],
    logs: list[Path] | None,
    wind: list[Path] | None,
    reading: Reading,
    **arguments: Any,
) -> "PlanInputs[Outlook]":
    from oceanahead.operations.outlook import outlook_inputs

    forecast, logs = sort_out_logs(forecast, logs)
    options = {name: value for name, value in arguments.items() if name in kind.model_fields}
    return outlook_inputs(kind, forecast, logs or None, wind or None, **reading, **options)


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
