"""`oceanahead train`."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from oceanahead.cli.options import Files, Reading, reads_files
from oceanahead.cli.output import console, show_notes, show_table
from oceanahead.cli.progress import progress_bar
from oceanahead.errors import Unavailable

if TYPE_CHECKING:
    from oceanahead_training.train import Outcome

_MODELS = "Currents: gyre, p-att, w-p-att, a-convlstm, convlstm-f, cnn-gru. Sound speed: h-lstm, bp, polynomial, mean"
_PANEL = "Settings (the model's own by default)"
_NAMED_FILES = 5


@reads_files
def train(
    model: Annotated[str, Argument(help=_MODELS, show_default=False)],
    files: Files,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Folder to write; its name names the model")],
    holdout: Annotated[float, Option(metavar="SHARE", help="The last share of the series, kept to score on")] = 0.3,
    seed: Annotated[int, Option(help="The same seed and data give the same model")] = 0,
    omega: Annotated[float | None, Option(help="W-P-ATT's ω, from 0 up to 1", rich_help_panel=_PANEL)] = None,
    epochs: Annotated[int | None, Option(help="Most passes over the data", rich_help_panel=_PANEL)] = None,
    patience: Annotated[int | None, Option(help="Epochs to go on with no gain", rich_help_panel=_PANEL)] = None,
    learning_rate: Annotated[float | None, Option(help="Adam's", rich_help_panel=_PANEL)] = None,
    batch: Annotated[int | None, Option(help="Windows in each step", rich_help_panel=_PANEL)] = None,
    window: Annotated[int | None, Option(help="Days or profiles that it reads", rich_help_panel=_PANEL)] = None,
    hidden: Annotated[int | None, Option(help="Filters or hidden units", rich_help_panel=_PANEL)] = None,
    *,
    reading: Reading,
) -> None:
    """Train a model on your own data, and score it against persistence."""
    if not all(map(find_spec, ("torch", "onnxscript"))):
        raise Unavailable("missing_extra", "Training needs PyTorch: pip install 'oceanahead[train]'.")
    from oceanahead.ocean.options import options_among, parse_options
    from oceanahead.read.inputs import read_currents, read_profiles
    from oceanahead.read.options import ReadOptions
    from oceanahead_training import train as training

    options = options_among(training.TrainOptions, locals())
    read = read_currents if training.check_request(model, options) == "current" else read_profiles
    series = read(files, parse_options(ReadOptions, reading))
    sources = [path.name for path in files[:_NAMED_FILES]] + ["…"] * (len(files) > _NAMED_FILES)
    with progress_bar("Training") as progress:
        outcome = training.train(model, series, output, options, sources, progress)
    show_notes(outcome.notes)
    console.print(f"Wrote {output}, trained on {outcome.model.manifest.training_period}.")
    _show_score(outcome)


def _show_score(outcome: "Outcome") -> None:
    name, score = outcome.model.id.name, outcome.score
    if score is None:
        console.print(f"{name} was not scored on held-out data: nothing shows that it beats persistence.")
        return
    console.print(f"Held out: {outcome.held_out}, {score.forecasts} forecast(s) one step ahead.")
    errors = ((name, score.mae, score.rmse), ("persistence", score.persistence_mae, score.persistence_rmse))
    show_table(("", "MAE m/s", "RMSE m/s"), [(row, f"{mae:.4f}", f"{rmse:.4f}") for row, mae, rmse in errors])
    ratio = f"its RMSE is {score.ratio:.3f} times that of repeating the last observation"
    if score.rmse >= score.persistence_rmse:
        console.print(f"{name} lost to persistence: {ratio}. Do not rely on it.")
    elif score.ratio_interval[1] < 1:
        console.print(f"{name} beat persistence: {ratio}.")
    else:
        console.print(f"{name} is ahead of persistence, but that may be chance: {ratio}.")
