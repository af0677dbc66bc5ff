"""`oceanahead evaluate`. It imports its work late, so that `--help` is quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from oceanahead.cli.options import Files, Reading, reads_files
from oceanahead.cli.output import check_output, console, deliver, show_notes, show_table
from oceanahead.cli.progress import progress_bar
from oceanahead.errors import InvalidInput, quoted

if TYPE_CHECKING:
    from oceanahead.verify.evaluation import Evaluation


@reads_files
def evaluate(
    files: Files,
    output: Annotated[Path | None, Option("--output", "-o", help="REPORT.html, or SCORES.json")] = None,
    model: Annotated[
        list[str] | None, Option(help="Model name or folder; may repeat. The most accurate bundled one by default")
    ] = None,
    steps: Annotated[int | None, Option(help="Steps ahead to score; 5 days or 3 profiles by default")] = None,
    every: Annotated[
        str | None,
        Option(metavar="1h|1d", help="Score hours or daily means; hours by default, if the files show the tide"),
    ] = None,
    wind: Annotated[list[Path] | None, Option(help="A file or folder of 10 m wind; may repeat")] = None,
    skip: Annotated[
        float | None, Option(metavar="SHARE", help="Leading share of the series that is not scored; 0.7 by default")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="DATE", help="Score from here on, in place of --skip")
    ] = None,
    most: Annotated[int, Option(help="Most forecasts to make, spread evenly")] = 400,
    task: Annotated[str | None, Option(help="current or ssp, for files that hold both")] = None,
    format_name: Annotated[
        str | None, Option("--format", help="html or json; without -o, written to standard output")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Score models on past data, beside simple baselines."""
    kind = _choose_format(output, format_name, [*files, *(wind or ())])
    from oceanahead.ocean.options import options_among
    from oceanahead.operations.evaluate import EvaluateOptions, evaluation_of

    options = options_among(EvaluateOptions, locals() | reading | {"from": start})
    with progress_bar("Forecasts") as advance:
        evaluation = evaluation_of(files, options, wind or None, advance)
    if output is not None or kind is None:
        _summarise(evaluation)
    if kind == "json":
        deliver(evaluation.to_json(), output)
    elif kind == "html":
        from oceanahead.verify.report.page import write_report

        deliver(write_report(evaluation), output)


def _choose_format(output: Path | None, name: str | None, files: list[Path]) -> str | None:
    if output is not None:
        check_output(output, files)
        name = name or output.suffix.removeprefix(".")
    if name is not None and name.lower() not in ("html", "json"):
        raise InvalidInput("unknown_format", f"A report is html or json, not {quoted(name)}. Use -o REPORT.html.")
    return name and name.lower()


def _summarise(evaluation: "Evaluation") -> None:
    from oceanahead.verify import wording

    console.print(wording.subject(evaluation), "Errors are in m/s.", end="\n\n")
    show_table(wording.HEADINGS, wording.rows(evaluation))
    console.print("Ratio: RMSE over persistence's. Cover: truths inside the model's 90% interval.", end="\n\n")
    for verdict in wording.verdicts(evaluation):
        console.print(verdict.text)
    for warning in evaluation.warnings:
        console.print(f"Warning: {warning}", style="bold")
    show_notes(evaluation.notes)
