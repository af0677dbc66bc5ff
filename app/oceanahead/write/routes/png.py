"""A picture of the route over the currents at the middle of the trip."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from oceanahead.ocean.areas import Area
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.field import Field
from oceanahead.ocean.route import ChartedRoute, Located
from oceanahead.ocean.types import Float64Array, Indices
from oceanahead.physics import coast
from oceanahead.write.currents.png import LAND, draw_map
from oceanahead.write.plotting import figure, set_title, to_png
from oceanahead.write.routes.wording import headline, printable, stamp

TRACK, KEEP_OUT, COAST = "#d9480f", "#9c1c6b", "#5c4b33"
_WIDEST_WITH_COAST = 30
"""Degrees of latitude."""
_COAST_CELLS_ACROSS = 1000
_MOST_LABELS = 12


def write(planned: ChartedRoute, options: object = None) -> bytes:
    route = planned.route
    track = _places(route.track, route.track[0].lon)
    drawn = figure(9, 7.5)
    axes = drawn.subplots()
    halfway = route.track[0].time + timedelta(hours=route.duration_hours / 2)
    shown = draw_currents(axes, planned.currents, halfway, track)
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    marks = _places(route.waypoints, route.track[0].lon)
    handles = [
        *axes.plot(*track.T, color=TRACK, linewidth=2.5, label="Track"),
        *axes.plot(*marks.T, "o--", color="black", linewidth=0.8, markerfacecolor="white", label="Legs"),
    ]
    for index, (point, mark) in enumerate(zip(route.waypoints, marks, strict=True)):
        if len(marks) <= _MOST_LABELS or index in (0, len(marks) - 1):
            backing = {"boxstyle": "round,pad=0.15", "color": "white", "alpha": 0.8}
            axes.annotate(
                printable(point.name),
                mark,
                (6, 6),
                textcoords="offset points",
                fontsize=8,
                bbox=backing,
                parse_math=False,
            )
    style: dict[str, Any] = {"edgecolor": KEEP_OUT, "facecolor": (KEEP_OUT, 0.2), "hatch": "//"}
    if planned.keep_out:
        axes.add_artist(PathPatch(outlines(planned.keep_out), **style))
    axes.set(**limits)
    areas = [Patch(label="Keep out", **style)] if planned.keep_out else []
    drawn.legend(handles=[*handles, *areas], loc="outside lower center", ncols=3, frameon=False, fontsize=8)
    set_title(axes, "\n".join([*headline(route), f"Currents at {shown}. Not a nautical chart."]))
    return to_png(drawn)


def _places(points: Sequence[Located], first_lon: float) -> Float64Array:
    """Rows of (lon, lat) that run on across the dateline."""
    lon = np.unwrap([first_lon, *(point.lon for point in points)], period=360)[1:]
    return np.column_stack([lon, [point.lat for point in points]])


def draw_currents(axes: Axes, field: Field, time: datetime, track: Float64Array) -> str:
    """The part of the field around `track`, rows of (lon, lat), nearest to `time`. Returns the time that it shows."""
    assert field.time is not None
    assert field.grid.lat is not None
    assert field.grid.lon is not None
    (middle_lon, middle_lat), (width, height) = (track.min(axis=0) + track.max(axis=0)) / 2, np.ptp(track, axis=0)
    squeeze = np.cos(np.radians(middle_lat))
    reach = 0.75 * max(width * squeeze, height)
    lon = middle_lon + wrap_longitude(field.grid.lon - middle_lon)
    rows, columns = _within(field.grid.lat, middle_lat, reach), _within(lon, middle_lon, reach / squeeze)
    frame = np.abs(field.time - np.datetime64(time.replace(tzinfo=None), "s")).argmin()
    cells = np.ix_(rows, columns)
    avoided = np.isnan(field.u[:, rows[:, None], columns]).any(axis=0)
    u, v = (np.where(avoided, np.nan, values[frame][cells]) for values in (field.u, field.v))
    draw_map(axes, field.grid.lat[rows], lon[columns], u, v)
    _draw_coastline(axes)
    return stamp(field.time[frame].item())


def _draw_coastline(axes: Axes) -> None:
    """The capes and islands that routes avoid, though the currents may have sea there."""
    (west, east), (south, north) = axes.get_xlim(), np.clip(axes.get_ylim(), -89, 89)
    if not 2 / coast.CELLS_PER_DEGREE < north - south < _WIDEST_WITH_COAST or east - west < 2 / coast.CELLS_PER_DEGREE:
        return
    lat, lon = coast.centres_between(south, north), coast.centres_between(west, east)
    lat, lon = (axis[:: ceil(len(axis) / _COAST_CELLS_ACROSS)] for axis in (lat, lon))
    land = coast.is_land(lat, lon)
    if land.any() and not land.all():
        axes.contourf(lon, lat, land, [0.5, 1], colors=LAND, alpha=0.8)
        axes.contour(lon, lat, land, [0.5], colors=COAST, linewidths=0.7)


def _within(axis: Float64Array, middle: float, reach: float) -> Indices:
    """In rising order, each value once, with two more on either side."""
    values, order = np.unique(axis, return_index=True)
    first, last = np.searchsorted(values, [middle - reach, middle + reach])
    return order[max(0, first - 2) : last + 2]


def outlines(areas: Sequence[Area]) -> Path:
    """One path for all, with a copy a turn of the globe to either side."""
    rings = [_wound(ring, is_hole=index > 0) for area in areas for index, ring in enumerate(area)]
    turns = np.array([[-360, 0], [0, 0], [360, 0]])
    return Path.make_compound_path(*(Path(ring + turn, closed=True) for ring in rings for turn in turns))


def _wound(ring: Float64Array, is_hole: bool) -> Float64Array:
    """A hole is left unfilled only if it turns the other way from its outline."""
    is_clockwise = np.trapezoid(ring[:, 1], ring[:, 0]) > 0
    return ring if is_clockwise == is_hole else ring[::-1]
