"""Forecast profiles as a picture: sound speed against depth, with the last step's uncertainty."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.times import describe
from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead.physics import acoustics
from oceanahead.write import plotting

BLUE, GREY, ORANGE = "#0b5394", "#666666", "#b45f06"
UPPER_OCEAN = 250.0
"""Metres. Most of the change is above here, so a deep profile shows it again, enlarged."""
_MOST_LEVELS, _MEMBERS_DRAWN = 2000, 20
_MARKED = {"sonic_layer_depth": "sonic layer", "channel_axis_depth": "channel axis", "critical_depth": "critical depth"}


def write(forecast: ProfileForecast, options: object = None) -> bytes:
    bottom = float(forecast.depth[-1])
    bottoms = [bottom, UPPER_OCEAN] if bottom > 3 * UPPER_OCEAN else [bottom]
    figure = plotting.figure(3 + 3 * len(bottoms), 7)
    panels = figure.subplots(1, len(bottoms), squeeze=False)[0]
    for axes, deepest in zip(panels, bottoms, strict=True):
        _draw(axes, forecast, deepest)
    place = "" if forecast.lat is None else f" at {forecast.lat:.2f}, {forecast.lon:.2f}"
    title = f"Sound speed{place}\n{describe(forecast.time[-1])} UTC, by {forecast.model.name[:30]}"
    for axes, text in zip(panels, (title, f"The upper {UPPER_OCEAN:g} m"), strict=False):
        plotting.set_title(axes, text)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return plotting.to_png(figure)


def _draw(axes: Axes, forecast: ProfileForecast, deepest: float) -> None:
    last = min(int(np.searchsorted(forecast.depth, deepest)), len(forecast.depth) - 1)
    levels = np.unique(np.linspace(0, last, _MOST_LEVELS).round().astype(int))
    depth, speed = forecast.depth[levels], forecast.sound_speed[:, levels]
    axes.plot(speed[-1], depth, color=BLUE, linewidth=1.8, label="Forecast", zorder=3)
    for step, earlier in enumerate(speed[:-1]):
        shade = colormaps["Greys"](0.3 + 0.4 * step / len(speed))
        axes.plot(earlier, depth, color=shade, linewidth=0.7, label=None if step else "Earlier steps")
    if forecast.sound_speed_members is not None:
        members = forecast.sound_speed_members[:_MEMBERS_DRAWN, -1, levels]
        axes.plot(members.T, depth, color=BLUE, linewidth=0.4, alpha=0.4)[0].set_label("Members")
    if forecast.sound_speed_std is not None:
        reach = SIGMAS_FOR_90 * forecast.sound_speed_std[-1, levels]
        axes.fill_betweenx(depth, speed[-1] - reach, speed[-1] + reach, color=BLUE, alpha=0.2, lw=0, label="90% range")
    if forecast.extended_below is not None and forecast.extended_below < deepest:
        axes.axhspan(forecast.extended_below, deepest, color=GREY, alpha=0.12, lw=0, label="Extended below the data")
    (summary,) = acoustics.summarise(forecast.depth, forecast.sound_speed[-1:])
    for name, at in summary.items():
        if name in _MARKED and isinstance(at, float) and deepest / 40 < at < deepest:
            axes.axhline(at, color=ORANGE, linewidth=0.8, linestyle=":")
            left = name != "channel_axis_depth"  # Where the profile is not.
            axes.text(
                0.02 if left else 0.98,
                at,
                f"{_MARKED[name]} {at:,.0f} m",
                transform=axes.get_yaxis_transform(),
                color=ORANGE,
                ha="left" if left else "right",
                va="bottom",
            )
    axes.set(ylim=(deepest, 0), xlabel="Sound speed (m/s)", ylabel="Depth (m)")
    axes.ticklabel_format(useOffset=False)
    axes.grid(alpha=0.25)
