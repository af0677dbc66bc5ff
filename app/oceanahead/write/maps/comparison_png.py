"""A picture of what the glider measured on each dive, beside each forecast."""

from math import nan

import numpy as np

from oceanahead.ocean.comparison import Comparison
from oceanahead.write.maps.wording import headline
from oceanahead.write.plotting import figure, set_title, to_png
from oceanahead.write.routes.wording import printable


def write(comparison: Comparison, options: object = None) -> bytes:
    dives = comparison.dives
    middles = np.array([dive.start + (dive.time - dive.start) / 2 for dive in dives])
    drawn = figure(9, 6.5)
    panels = drawn.subplots(2, sharex=True)
    for axes, part, label in zip(panels, "uv", ("Eastward", "Northward"), strict=True):
        axes.axhline(0, color="grey", linewidth=0.8)
        lines = axes.plot(middles, [getattr(dive, part) for dive in dives], "o-", color="black", markersize=3)
        for name in comparison.scores:
            lines += axes.plot(middles, [getattr(dive.forecasts[name], part, nan) for dive in dives], ".-")
        axes.set_ylabel(f"{label} (m/s)")
    panels[1].tick_params(axis="x", labelrotation=30)
    labels = [f"{name}: {f'{each.rmse:.3f} m/s' if each else 'no dive'}" for name, each in comparison.scores.items()]
    legend = drawn.legend(
        lines, ["Glider", *map(printable, labels)], loc="outside lower center", ncols=3, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    set_title(panels[0], "\n".join(map(printable, headline(comparison))))
    return to_png(drawn)
