"""`oceanahead compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from oceanahead.cli.logs import NeededLogs, sort_out_logs
from oceanahead.cli.options import FormatName, Output, Reading, reads_files
from oceanahead.cli.output import choose_format, console, deliver, show_notes, show_table
from oceanahead.cli.planning import DiveDepth
from oceanahead.write.maps.formats import COMPARE_FORMATS


@reads_files
def compare(
    forecasts: Annotated[list[Path], Argument(help="A file or a folder for each forecast", show_default=False)],
    logs: NeededLogs,
    output: Output = None,
    dive_depth: DiveDepth = None,
    format_name: FormatName = None,
    *,
    reading: Reading,
) -> None:
    """Score forecasts against the currents that a glider measured."""
    chosen = choose_format(COMPARE_FORMATS, output, format_name, [*forecasts, *logs])
    from oceanahead.ocean.options import parse_options
    from oceanahead.operations.compare import CompareOptions, comparison
    from oceanahead.write.maps.wording import headline

    options = parse_options(CompareOptions, reading | {"dive_depth": dive_depth})
    result = comparison(*sort_out_logs(forecasts, logs), options)
    if chosen:
        deliver(chosen.write(result, None), output, result.notes)
        return
    scored = {name: scores for name, scores in result.scores.items() if scores}
    rows = [(name, f"{each.rmse:.3f}", f"{each.bias_u:+.3f}", f"{each.bias_v:+.3f}") for name, each in scored.items()]
    best = next(iter(scored.values()))
    baselines = {"Zero current": best.zero_current_rmse, "The last dive": best.last_dive_rmse}
    rows += [(name, f"{rmse:.3f}", "", "") for name, rmse in baselines.items() if rmse is not None]
    console.print(*headline(result), sep="\n")
    show_table(("Forecast", "RMSE of u and v (m/s)", "Bias east", "Bias north"), rows)
    show_notes(result.notes)
