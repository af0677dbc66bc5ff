"""`oceanahead pilot`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from oceanahead.cli.logs import NeededLogs, sort_out_logs
from oceanahead.cli.options import FormatName, Reading, reads_files
from oceanahead.cli.output import check_output, choose_format, console, deliver, messages, show_notes, show_table
from oceanahead.cli.planning import Now, Wind
from oceanahead.write.formats import Format
from oceanahead.write.mission import GLIDER_FORMATS, write_mission
from oceanahead.write.routes.formats import ROUTE_FORMATS

if TYPE_CHECKING:
    from oceanahead.ocean.mission import MissionRoute

_MOST_STATIONS_SHOWN = 6
_SIGNATURE = b"OceanAhead route."


@reads_files
def pilot(
    mission: Annotated[Path, Argument(help="The mission, as TOML", show_default=False)],
    currents: Annotated[list[Path], Argument(help="Downloads or a forecast: files, or folders", show_default=False)],
    logs: NeededLogs,
    output: Annotated[
        Path | None, Option("--output", "-o", help="File or folder to write to; the glider's file, here, by default")
    ] = None,
    now: Now = None,
    wind: Wind = None,
    format_name: FormatName = None,
    *,
    reading: Reading,
) -> None:
    """Write a glider's next file, from its mission, the currents and its logs."""
    to_stdout = format_name is not None and output is None
    folder = output if output and output.is_dir() else Path() if output is None and not to_stdout else None
    chosen = choose_format(ROUTE_FORMATS, None if folder else output, format_name, [mission, *currents, *logs])
    candidates = [folder / each.file_name for each in ([chosen] if chosen else GLIDER_FORMATS)] if folder else []

    with _old_files_set_aside([output] if output and not folder and chosen in GLIDER_FORMATS else candidates):
        from oceanahead.operations.mission import chart_mission, mission_request, read_mission, with_mission_keys

        currents, logs = sort_out_logs(currents, logs)
        request = with_mission_keys(mission_request(currents, mission, logs, wind or None, now=now, **reading))
        if output and not folder:
            named_in_mission = [value for value in request.options.values() if isinstance(value, Path)]
            check_output(output, [*(wind or ()), *named_in_mission])
        inputs = read_mission(request)
        charted = chart_mission(inputs)
        written: Format = chosen or ROUTE_FORMATS[inputs.options.glider]
        if not to_stdout:
            _show(charted.answer)
        target = folder / written.file_name if folder else output
        deliver(write_mission(charted, written), target, charted.answer.warnings if to_stdout else ())


@contextmanager
def _old_files_set_aside(paths: list[Path]) -> Iterator[None]:
    """After any failure, an earlier plan must not be uploaded as if it were this one. A pilot's own file is left."""
    try:
        yield
    except BaseException:
        for path in paths:
            if path.is_file() and _SIGNATURE in path.read_bytes()[:200]:
                old = path.replace(path.with_name(f"{path.name}.old"))
                messages.print(f"Moved the last plan to {old}")
        raise


def _show(plan: "MissionRoute") -> None:
    from oceanahead.write.routes.wording import printable, stamp

    fix, scores = plan.waypoints[0], plan.scores
    console.print(
        f"{printable(plan.glider_name or 'The glider')} at {fix.lat:.5f}, {fix.lon:.5f}: "
        f"fix of {stamp(fix.time)}, {plan.fix_age_hours:.1f} h old"
    )
    age = "of unstated age" if plan.forecast_age_hours is None else f"{plan.forecast_age_hours:.0f} h old"
    console.print(f"Forecast {age}, with {plan.forecast_hours_left:.0f} h left; speed {plan.speed:.2f} m/s")
    if scores:
        repeated = "" if scores.last_dive_rmse is None else f", last dive {scores.last_dive_rmse:.2f}"
        console.print(
            f"Currents off by {scores.rmse:.2f} m/s on {scores.dives} dives "
            f"(no current {scores.zero_current_rmse:.2f}{repeated})"
        )
    else:
        console.print("No dive could be compared with the currents")
    show_table(
        ("Next", "Latitude", "Longitude", "Time"),
        ((printable(p.name), f"{p.lat:.5f}", f"{p.lon:.5f}", stamp(p.time)) for p in plan.next_waypoints),
    )

    passed = [station for station in plan.stations if station.passed]
    left = [station for station in plan.stations if not station.passed]
    if passed:
        console.print(f"Passed {len(passed)} of {len(plan.stations)} stations, the last {printable(passed[-1].name)}")
    for station in left if len(left) <= _MOST_STATIONS_SHOWN else (*left[: _MOST_STATIONS_SHOWN - 1], left[-1]):
        verb = "arrived" if station.arrival and station.arrival <= fix.time else "arrives"
        arrival = f"{verb} {stamp(station.arrival)}" if station.arrival else "not planned"
        hold = f", holds until {stamp(station.hold_until)}" if station.hold_until else ""
        console.print(f"{printable(station.name)}: {arrival}{hold}")
    planned = [station for station in left if station.arrival]
    if planned and plan.arrival_earliest and plan.arrival_latest:
        between = f"between {stamp(plan.arrival_earliest)} and {stamp(plan.arrival_latest)}"
        console.print(f"At {printable(planned[-1].name)} {between}")
    for warning in plan.warnings:
        console.print(f"Warning: {printable(warning)}")
    refusal = plan.file_refusal and plan.file_refusal.detail
    show_notes(printable(note) for note in plan.notes if note not in plan.warnings and note != refusal)
    if plan.file_refusal:
        console.print(f"Not for upload: {plan.file_refusal.code.replace('_', ' ')}")
