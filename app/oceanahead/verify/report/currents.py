"""The report's plots of currents."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator

from oceanahead.forecast.currents.layout import Layout
from oceanahead.ocean.axes import west_to_east, wrap_longitude
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, describe
from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead.verify.error_sums import ErrorSums
from oceanahead.verify.examples import CurrentExamples
from oceanahead.verify.report.drawing import (
    TRUTH,
    Entrant,
    Plot,
    Section,
    by_depth,
    by_step,
    finish,
    new_axes,
    show_dates,
)

_LETTERS = "ABC"
_DAYS_SHOWN, _HOURLY_SPAN = 60, 7 * DAY


def current_sections(days: Field, entrants: list[Entrant], examples: CurrentExamples) -> Iterator[Section]:
    layout = Layout(days.grid)
    yield by_step(entrants, "Days ahead")
    if layout.shape[1] * layout.shape[2] > 1:
        yield _maps(days, layout, entrants, examples)
    if days.grid.depth is not None and len(days.grid.depth) > 1:
        yield by_depth(entrants, days.grid.depth, (0, *range(2, days.u.ndim)))
    if examples.traces:
        yield _series(days, entrants, examples)
        yield _histogram(entrants, examples)


def _maps(days: Field, layout: Layout, entrants: list[Entrant], examples: CurrentExamples) -> Section:
    sums = [
        ErrorSums(*(layout.to_model(part).sum((0, 1)) for part in entrant.test.first_tally.cells.parts))
        for entrant in entrants
    ]
    marks = np.full((1, *days.u.shape[1:]), -1, np.float32)
    marks.flat[examples.cells] = range(len(examples.cells))
    marked = layout.to_model(marks).max((0, 1))
    errors = Normalize(0, max(float(np.nanpercentile(cells.rmse, 99)) for cells in sums) or 1)
    ratios = np.concatenate([cells.ratio.ravel() for cells in sums])
    reach = float(np.clip(np.percentile(np.abs(np.append(ratios[np.isfinite(ratios)], 1) - 1), 98), 0.1, 1))
    plots = []
    for entrant, cells in zip(entrants[:-1] or entrants, sums, strict=False):
        plots += [
            _map(layout, cells.rmse, marked, f"{entrant.name}: root mean square error", "m/s", "viridis", errors),
            _map(
                layout,
                cells.ratio,
                marked,
                f"{entrant.name}: ratio to persistence (blue is better, red is worse)",
                "Ratio",
                "RdBu_r",
                Normalize(1 - reach, 1 + reach),
            ),
        ]
    levels = ", over all depths" * (layout.shape[0] > 1)
    text = f"At step {entrants[0].test.first_tally.step}{levels}. Grey has no data; letters mark the series below."
    return Section("Error map", text, plots, key=())


def _map(layout: Layout, values: Any, marked: Any, caption: str, units: str, colours: str, scale: Normalize) -> Plot:
    located = layout.grid.lat is not None and layout.grid.lon is not None
    unlocated = ("Column", "Row") if layout.grid.is_rectilinear else ("Point", "")
    axes = new_axes(*(("Longitude (°E)", "Latitude (°N)") if located else unlocated), height=3.5)
    axes.grid(False)
    axes.set_facecolor("#d5d9de")
    style: dict[str, Any] = {"cmap": colormaps[colours], "norm": scale, "rasterized": True}
    y: Any = np.arange(len(values)) if layout.grid.lat is None else layout.grid.lat
    x: Any = np.arange(values.shape[1]) if layout.grid.lon is None else layout.grid.lon
    if located and not layout.grid.is_rectilinear:
        west = west_to_east(np.unique(x))[1][0]
        x = west + (x - west) % 360
    if layout.grid.is_rectilinear and min(values.shape) > 1:
        drawn: Any = axes.pcolormesh(x, y, values, **style)
        x, y = np.meshgrid(x, y)
    else:
        x, y = np.meshgrid(x, y) if layout.grid.is_rectilinear or not located else (x, y)
        drawn = axes.scatter(x, y, c=values.ravel(), s=np.clip(25_000 / values.size, 1, 120), lw=0, **style)
    if located:
        axes.set_aspect(1 / max(np.cos(np.radians(y.mean())), 0.2), "box" if layout.grid.is_rectilinear else "datalim")
        axes.xaxis.set_major_formatter(lambda lon, _: f"{wrap_longitude(np.array(lon)).round(4):g}".replace("-", "−"))
    elif not layout.grid.is_rectilinear:
        axes.set_yticks([])
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    for cell in np.flatnonzero(marked >= 0):
        badge = {"boxstyle": "circle,pad=0.15", "fc": "white", "lw": 0.5}
        axes.text(x.flat[cell], y.flat[cell], _LETTERS[int(marked.flat[cell])], ha="center", va="center", bbox=badge)
    axes.figure.colorbar(drawn, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label=units, extend="max")
    return finish(axes, caption, cropped=True)


def _series(days: Field, entrants: list[Entrant], examples: CurrentExamples) -> Section:
    rows = np.array(sorted(examples.traces[entrants[0].test.model]))
    if days.time is not None and days.step < DAY:
        unit, rows = "frames", rows[days.time[rows] > days.time[rows[-1]] - _HOURLY_SPAN]
    else:
        unit, rows = "days", rows[-_DAYS_SHOWN:]
    shown = np.arange(rows[0] - 1, rows[-1] + 1)
    time: Any = np.arange(1, len(days.u) + 1) if days.time is None else days.time
    position = time if days.time is None else (days.time - days.time[0]) / max(days.step, HOUR)
    # Lines break at missing days or hours.
    truth_breaks, breaks = (np.flatnonzero(np.diff(position[some]) > 1.5) + 1 for some in (shown, rows))
    until = "" if days.time is None else f", up to {describe(days.time[rows[-1]])}"
    plots = []
    for point, cell in enumerate(examples.cells):
        for part, (name, observed) in enumerate((("Eastward", days.u), ("Northward", days.v))):
            axes = new_axes("Day" * (days.time is None), f"{name} (m/s)", height=2.4)
            at = np.insert(time[rows], breaks, time[rows][breaks])
            for _, colour, test in reversed(entrants[:-1] or entrants):
                values = np.array([examples.traces[test.model][row][:, part, point] for row in rows])
                forecast, std = np.insert(values, breaks, np.nan, axis=0).T
                spread = SIGMAS_FOR_90 * std
                axes.fill_between(at, forecast - spread, forecast + spread, color=colour, alpha=0.18, lw=0)
                axes.plot(at, forecast, ".-", color=colour, ms=2.5, lw=1.1)
            truth = np.insert(observed[shown, *np.unravel_index(cell, observed.shape[1:])], truth_breaks, np.nan)
            axes.plot(np.insert(time[shown], truth_breaks, time[shown][truth_breaks]), truth, color=TRUTH, lw=1.1)
            if days.time is not None:
                show_dates(axes)
            plots.append(finish(axes, f"{_LETTERS[point]}: {_place(days, int(cell))}, {name.lower()}"))
    return Section(
        "Series at three points" if len(examples.cells) == len(_LETTERS) else "Series",
        f"The last {len(rows)} {unit}{until}, each forecast within a day before it, "
        "with the 90% interval where a model gives one. "
        "The points run from calm to lively: they are picked by how much the current changes, not by any score.",
        plots,
        key=("truth", "models" if len(entrants) == 1 else "challengers"),
    )


def _place(days: Field, cell: int) -> str:
    index = dict(zip(days.dims[1:], np.unravel_index(cell, days.u.shape[1:]), strict=True))
    words = []
    if days.grid.lat is not None and days.grid.lon is not None:
        lat, lon = (
            values[index.get(name, index.get("point", 0))]
            for name, values in (("lat", days.grid.lat), ("lon", days.grid.lon))
        )
        lon = wrap_longitude(lon)
        words.append(f"{abs(lat):.2f}°{'S' if lat < 0 else 'N'} {abs(lon):.2f}°{'W' if lon < 0 else 'E'}")
    elif cells := [str(at) for name, at in index.items() if name != "depth"]:
        words.append(f"cell [{', '.join(cells)}]")
    if days.grid.depth is not None:
        words.append(f"{days.grid.depth[index['depth']]:.5g} m")
    return ", ".join(words)


def _histogram(entrants: list[Entrant], examples: CurrentExamples) -> Section:
    plain, tails = (new_axes("Forecast less observed (m/s)", "Share of values (%)") for _ in range(2))
    outside = 0.0
    for _, colour, test in reversed(entrants):
        share = 100 * examples.counts[test.model] / test.first_tally.cells.total().weight
        outside = max(outside, 100 - float(share.sum()))
        for axes in (plain, tails):
            axes.stairs(share, examples.edges, color=colour, lw=1.4, baseline=None)
    plain.set_ylim(bottom=0)
    tails.set_yscale("log")
    tails.yaxis.set_major_formatter("{x:g}")
    tails.minorticks_off()
    return Section(
        "Error histogram",
        "Both components in every cell, for the next day."
        + f" Up to {outside:.2f}% of errors lie off the plots." * (outside >= 0.01),
        [finish(plain, "All errors"), finish(tails, "The same on a log scale, which shows the tails")],
    )
