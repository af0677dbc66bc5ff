"""A section as a picture: sound speed against range and depth, over the seabed."""

import numpy as np
from matplotlib.axes import Axes

from oceanahead.ocean.section import Section
from oceanahead.ocean.times import describe
from oceanahead.physics.ducts import layer_levels
from oceanahead.write import plotting
from oceanahead.write.profiles.png import UPPER_OCEAN

_SEABED_COLOUR, _MOST_LEVELS = "#8a7b66", 600


def write(section: Section, options: object = None) -> bytes:
    bottom = float(section.depth[-1])
    bottoms = [UPPER_OCEAN, bottom] if bottom > 3 * UPPER_OCEAN else [bottom]
    figure = plotting.figure(10, 2 + 2.5 * len(bottoms))
    panels = figure.subplots(len(bottoms), 1, squeeze=False, sharex=True)[:, 0]
    for axes, deepest in zip(panels, bottoms, strict=True):
        _draw(axes, section, deepest)
    ends = " to ".join(f"{section.lat[end]:.2f}, {section.lon[end]:.2f}" for end in (0, -1))
    plotting.set_title(panels[0], f"Sound speed from {ends}\n{describe(section.time)} UTC, by {section.model.name}")
    panels[-1].set_xlabel("Range (km)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return plotting.to_png(figure)


def _draw(axes: Axes, section: Section, deepest: float) -> None:
    last = min(int(np.searchsorted(section.depth, deepest)), len(section.depth) - 1)
    levels = np.unique(np.linspace(0, last, _MOST_LEVELS).round().astype(int))
    in_water = section.in_water["sound_speed"][:, levels]
    bands = np.linspace(np.nanmin(in_water) - 0.01, np.nanmax(in_water) + 0.01, 25)
    speed = section.sound_speed[:, levels].T.clip(bands[0], bands[-1])
    drawn = axes.contourf(section.range, section.depth[levels], speed, bands, cmap="viridis")
    axes.figure.colorbar(drawn, ax=axes, label="m/s", format="%.1f")
    layer = section.depth[layer_levels(section.in_water["sound_speed"])]
    axes.plot(section.range, np.where(layer > 0, layer, np.nan), color="#e8590c", linewidth=1.2, label="Sonic layer")
    axes.fill_between(section.range, section.seabed, 2 * section.depth[-1], color=_SEABED_COLOUR, label="Seabed")
    axes.set(ylim=(1.03 * deepest if deepest == section.depth[-1] else deepest, 0), ylabel="Depth (m)")
