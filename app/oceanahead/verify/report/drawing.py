"""What every plot of the report shares."""

import base64
import io
import warnings
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from oceanahead.ocean.types import Float64Array
from oceanahead.verify.evaluation import Evaluation
from oceanahead.verify.rolling import Backtest

TRUTH, BASELINE = "#16202a", "#8b95a1"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_SHALLOW_M = 300
# For ticks a year, month, day, hour, minute and second apart, and for those that begin the next larger unit.
_TICKS = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S"]
_FIRST_TICKS = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"]

STYLE: dict[Any, Any] = {
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.edgecolor": BASELINE,
    "font.size": 9.5,
    "grid.color": "#e8ebee",
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "svg.hashsalt": "oceanahead",
    "text.parse_math": False,
}


class Entrant(NamedTuple):
    """A model as the plots show it. Names appear only in the page, never inside an image."""

    name: str
    colour: str
    test: Backtest


class Plot(NamedTuple):
    caption: str
    address: str


class Section(NamedTuple):
    title: str
    text: str
    plots: list[Plot]
    key: tuple[str, ...] = ("models",)
    """Which colours to explain: any of `truth`, `models` and `challengers` (all but persistence)."""


def entrants_of(evaluation: Evaluation) -> list[Entrant]:
    """Persistence is last."""
    *models, baseline = evaluation.backtests
    coloured = [*zip(cycle(_COLOURS), models), (BASELINE, baseline)]
    return [Entrant(evaluation.label(test.model), colour, test) for colour, test in coloured]


def new_axes(x_label: str, y_label: str, width: float = 5.0, height: float = 3.1) -> Axes:
    return Figure((width, height), layout="constrained").add_subplot(xlabel=x_label, ylabel=y_label)


def finish(axes: Axes, caption: str, cropped: bool = False) -> Plot:
    image, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure is not None
    with warnings.catch_warnings(action="ignore"):  # Of axes that have a single value, or none.
        figure.savefig(
            image,
            format="svg",
            dpi=160,
            bbox_inches="tight" if cropped else None,
            metadata={"Date": None, "Creator": None},
        )
    return Plot(caption, f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}")


def show_dates(axes: Axes) -> None:
    """The library's corner label names the last tick's year, which misleads; the section's text has the dates."""
    locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, None, _TICKS, _FIRST_TICKS, show_offset=False))  # type: ignore[no-untyped-call]


def depth_axes(x_label: str, depth: Float64Array, width: float = 5.0) -> Axes:
    """Depth downward. A deep column is stretched near the surface, where the changes are."""
    axes = new_axes(x_label, "Depth (m)", width, 4.0)
    deepest = float(depth.max()) or 1.0
    if deepest > _SHALLOW_M:
        axes.set_yscale("function", functions=(lambda z: np.sign(z) * np.sqrt(abs(z)), lambda z: z * abs(z)))
        ticks = np.array([0, 20, 50, 100, 200, 500, 1000, 2000, 4000, 8000])
        axes.set_yticks(ticks[(ticks <= deepest) & ((ticks == 0) | (ticks > deepest / 200))])
    axes.set_ylim(1.02 * deepest, 0)
    return axes


def by_step(entrants: list[Entrant], step_name: str) -> Section:
    error, ratio = (new_axes(step_name, name) for name in ("RMSE (m/s)", "RMSE over that of persistence"))
    for place, (_, colour, test) in reversed(list(enumerate(entrants))):
        steps, scores = np.array(list(test.scores)), test.scores.values()
        error.plot(steps, [score.rmse for score in scores], "o-", color=colour)
        steps = steps + 0.08 * (place - (len(entrants) - 2) / 2) * (colour != BASELINE)  # Bars side by side.
        ratio.plot(steps, [score.ratio for score in scores], "o-", color=colour)
        low, high = np.array([score.ratio_interval for score in scores]).T
        ratio.vlines(steps, low, high, colour, lw=5, alpha=0.3)
    ratio.update_datalim([(1, 0.9), (1, 1.02)])  # So that a trifling gain does not look large.
    error.set_ylim(0, 1.08 * error.get_ylim()[1])
    for axes in (error, ratio):
        axes.set_xlim(0.6, max(entrants[0].test.scores) + 0.4)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return Section(
        "Error by step",
        "How the error grows with the time ahead. Below 1 is skill; the bars are 95% intervals.",
        [finish(error, "Root mean square error"), finish(ratio, "Ratio to persistence")],
    )


def by_depth(entrants: list[Entrant], depth: Float64Array, other_axes: tuple[int, ...] = ()) -> Section:
    error, ratio = (depth_axes(name, depth) for name in ("RMSE (m/s)", "RMSE over that of persistence"))
    order = np.argsort(depth)
    for _, colour, test in reversed(entrants):
        cells = test.first_tally.cells
        sums = type(cells)(*(part.sum(other_axes)[order] for part in cells.parts))
        scored = sums.weight > 0
        for axes, values in ((error, sums.rmse), (ratio, sums.ratio)):
            axes.plot(values[scored], depth[order][scored], ".-" if len(depth) < 40 else "-", color=colour)
    error.set_xlim(left=0)
    return Section(
        "Error by depth",
        f"At step {entrants[0].test.first_tally.step}.",
        [finish(error, "Root mean square error"), finish(ratio, "Ratio to persistence")],
    )
