"""Currents as a picture: a map of speed, arrows and land, a mooring's profile, or one place's hours."""

from collections.abc import Mapping
from math import ceil, prod

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.dates import ConciseDateFormatter
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from oceanahead.ocean.axes import west_to_east, wrap_longitude
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Float64Array, Times, Values
from oceanahead.write.plotting import figure, set_title, to_png

LAND = "#cfc6b8"
# The dark end of the scale is left off, so that arrows and a route show on the fastest water.
_SPEEDS = ListedColormap(colormaps["YlGnBu"](np.linspace(0, 0.72, 256))).with_extremes(bad=LAND)
_COMPONENTS = (("u", "Eastward"), ("v", "Northward"))
_ARROWS_ACROSS = 32
_CELLS_ACROSS = 600
_MOST_POINTS = 20_000


def write(field: Field, options: object = None) -> bytes:
    """The shallowest level: at the last time or, for one place's hours, throughout. Daily moorings show all levels."""
    drawn = figure(9, 6.5)
    axes = drawn.subplots()
    when = f"day {len(field.u)}" if field.time is None else describe(field.time[-1])
    title = f"Currents, {when}"
    is_hours_at_one_place = field.step < DAY and prod(field.grid.horizontal_shape) == 1
    if field.grid.depth is not None and field.u.ndim == 2 and not is_hours_at_one_place:
        _draw_profile(axes, field, field.grid.depth)
    else:
        top, level = _shallowest(field, getattr(options, "depth_average", None))
        if is_hours_at_one_place:
            assert field.time is not None
            title = f"Currents to {when}"
            _draw_hours(axes, field.time, top)
        else:
            draw_map(axes, field.grid.lat, field.grid.lon, top["u"][-1], top["v"][-1])
        title += level
    set_title(axes, title + (f": forecast by {field.model.name}" if isinstance(field, Forecast) else ""))
    return to_png(drawn)


def _shallowest(field: Field, dive_depth: float | None) -> tuple[Mapping[str, Values], str]:
    """The variables of the shallowest level that has any values, and what a title says of it."""
    depth = field.grid.depth
    if depth is None:
        return field.variables, f", mean down to {dive_depth:g} m" if dive_depth else ""
    is_empty = np.isnan(field.u[-1]).reshape(len(depth), -1).all(axis=1)
    level = np.lexsort((depth, is_empty))[0]
    return {name: values[:, level] for name, values in field.variables.items()}, f", at {depth[level]:.4g} m"


def draw_map(axes: Axes, lat: Float64Array | None, lon: Float64Array | None, u: Values, v: Values) -> None:
    """Speed, arrows and land, for a grid (lat, lon) or for points.

    The x axis is longitude as `west_to_east` gives it: rising, and past 180 across the dateline.
    """
    y = np.arange(len(u), dtype=float) * (u.ndim - 1) if lat is None else lat
    x = np.arange(u.shape[-1], dtype=float) if lon is None else lon
    fastest = float(np.nanmax(np.hypot(u, v), initial=0.01))
    colours = (_draw_grid if u.ndim == 2 else _draw_points)(axes, y, x, u, v, fastest, lon is not None)
    axes.figure.colorbar(colours, ax=axes, label="Speed (m/s)", shrink=0.85)
    if np.isnan(u).any():
        land = Patch(color=LAND, label="Land or no data")
        axes.legend(handles=[land], loc="lower right", bbox_to_anchor=(1, -0.13), frameon=False, fontsize=8)
    if lat is None:
        axes.set(xlabel="Column" if u.ndim == 2 else "Point", ylabel="Row" if u.ndim == 2 else "")
        return
    axes.set_aspect(1 / max(np.cos(np.radians((lat.min() + lat.max()) / 2)), 0.2))
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda at, _: _degrees(float(wrap_longitude(at)), "EW")))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda at, _: _degrees(at, "NS")))


def _draw_grid(
    axes: Axes, y: Float64Array, x: Float64Array, u: Values, v: Values, fastest: float, on_globe: bool
) -> ScalarMappable:
    rows = np.argsort(y)
    columns, x = west_to_east(x) if on_globe else (np.arange(len(x)), x)
    thin = slice(None, None, ceil(max(u.shape) / _CELLS_ACROSS))
    y, x, cells = y[rows][thin], x[thin], np.ix_(rows[thin], columns[thin])
    u, v = u[cells], v[cells]
    step = max((float(np.ptp(axis)) / (len(axis) - 1) for axis in (x, y) if len(axis) > 1), default=0.1)
    colours = axes.pcolorfast(_edges(x, step), _edges(y, step), np.hypot(u, v), cmap=_SPEEDS, vmin=0, vmax=fastest)
    every = ceil(max(u.shape) / _ARROWS_ACROSS)
    down, across = (slice(min(every // 2, size - 1), None, every) for size in u.shape)
    _draw_arrows(axes, x[across], y[down], u[down, across], v[down, across], fastest, max(u.shape) / every)
    return colours


def _draw_points(
    axes: Axes, y: Float64Array, x: Float64Array, u: Values, v: Values, fastest: float, on_globe: bool
) -> ScalarMappable:
    shown = slice(None, None, ceil(len(u) / _MOST_POINTS))
    y, x, u, v = y[shown], x[shown], u[shown], v[shown]
    if on_globe:
        order, x = west_to_east(x)
        y, u, v = y[order], u[order], v[order]
    size = np.clip(60_000 / len(u), 3, 160)
    colours = axes.scatter(x, y, size, np.hypot(u, v), cmap=_SPEEDS, vmin=0, vmax=fastest, plotnonfinite=True)
    # One arrow for each square of the map, however the points crowd.
    square = max(np.ptp(x), np.ptp(y), 1e-9) / _ARROWS_ACROSS
    wet = np.flatnonzero(~np.isnan(u))
    some = wet[np.unique(x[wet] // square + 1j * (y[wet] // square), return_index=True)[1]]
    _draw_arrows(axes, x[some], y[some], u[some], v[some], fastest, 1.5 * np.sqrt(len(some)))
    margin = 0.1 * _ARROWS_ACROSS * square + 0.02
    axes.set(xlim=(x.min() - margin, x.max() + margin), ylim=(y.min() - margin, y.max() + margin))
    return colours


def _draw_arrows(
    axes: Axes, x: Float64Array, y: Float64Array, u: Values, v: Values, fastest: float, across: float
) -> None:
    """Arrows point where the water goes. They grow as the root of speed, or a jet would dwarf all others."""
    inches = 1.5 * 5.5 / max(across, 12)
    shrink = np.sqrt(np.maximum(np.hypot(u, v), 1e-9) * fastest)
    axes.quiver(
        x,
        y,
        u / shrink,
        v / shrink,
        units="inches",
        scale=1 / inches,
        scale_units="inches",
        width=0.014,
        color="#16222e",
        pivot="middle",
    )


def _draw_profile(axes: Axes, field: Field, depth: Float64Array) -> None:
    order = np.argsort(depth)
    order = order[~np.isnan(field.u[-1, order])]
    for name, label in _COMPONENTS:
        values = field.variables[name][-1, order]
        (line,) = axes.plot(values, depth[order], marker="o", label=label)
        if (std := field.variables.get(f"{name}_std")) is not None:
            spread = std[-1, order]
            axes.fill_betweenx(
                depth[order],
                values - spread,
                values + spread,
                color=line.get_color(),
                alpha=0.2,
                label="± 1 standard deviation",
            )
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set(xlabel="Current (m/s)", ylabel="Depth (m)")
    axes.invert_yaxis()
    axes.legend()


def _draw_hours(axes: Axes, time: Times, variables: Mapping[str, Values]) -> None:
    for name, label in _COMPONENTS:
        values = variables[name].ravel()
        (line,) = axes.plot(time, values, label=label)
        if (std := variables.get(f"{name}_std")) is not None:
            low, high = values - std.ravel(), values + std.ravel()
            axes.fill_between(time, low, high, color=line.get_color(), alpha=0.2, label="± 1 standard deviation")
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))  # type: ignore[no-untyped-call]
    axes.set(xlabel="Time (UTC)", ylabel="Current (m/s)")
    axes.legend()


def _edges(centres: Float64Array, step: float) -> Float64Array:
    if len(centres) == 1:
        return np.array([centres[0] - step / 2, centres[0] + step / 2])
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([2 * centres[:1] - middles[:1], middles, 2 * centres[-1:] - middles[-1:]])


def _degrees(value: float, hemispheres: str) -> str:
    return f"{abs(round(value, 4)):g}°{hemispheres[int(value < 0)] if round(value, 4) % 180 else ''}"
