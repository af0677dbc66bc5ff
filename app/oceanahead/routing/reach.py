"""Every place that a glider can fly to in a given time.

The area where it can be is carried by the current and widened by the glider's own speed, in turns.
"""

from itertools import pairwise
from math import ceil

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from oceanahead.motion.chart import Chart
from oceanahead.motion.drift import beyond_forecast, chart_around, chart_notes, position, stamp_at, step_on
from oceanahead.motion.drift_paths import carry
from oceanahead.motion.frames import Frames
from oceanahead.motion.hazards import SHALLOWS
from oceanahead.motion.options import SeaOptions
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.local_map import LocalMap, polygons_in
from oceanahead.ocean.outlook import ChartedOutlook, Reach
from oceanahead.ocean.types import Float64Array

_HOUR = 3600.0
_MOST_STEPS_IN_HOUR = 4
_TOLERANCE = 0.01
"""Of the way flown in one step, by which an outline is simplified."""
_SHOWN_TOLERANCE = 0.001


def reach_from(
    frames: Frames, options: SeaOptions, start: tuple[float, float], hours: float, speed: float
) -> ChartedOutlook:
    chart = chart_around(frames, options, start)
    local = LocalMap(*chart.places[0])
    hourly_move = _HOUR * (speed + _fastest_current(chart, local, speed, hours))
    # A wall's margin is wider than one step, so that the area cannot jump it.
    margin = max(chart.clearance, hourly_move / _MOST_STEPS_IN_HOUR)
    walls, grid = _walls(chart, local, margin, hourly_move * hours), _grid(chart, local)
    shapely.prepare([walls, grid])

    area: BaseGeometry = shapely.Point(0, 0)
    reached, features, leaves_grid = [], [], False
    for hour in range(ceil(hours)):
        checkpoint()
        end = min(hour + 1, hours)
        is_near_wall = shapely.dwithin(walls, area, hourly_move)
        steps = ceil(hourly_move / margin) if is_near_wall else 1
        for seconds in pairwise(_HOUR * np.linspace(hour, end, steps + 1)):
            area = _spread(area, chart, local, speed, np.array(seconds))
            if is_near_wall:
                area = polygons_in(area - walls)
            if not (area.is_empty or grid.contains(area)):
                area, leaves_grid = polygons_in(area & grid), True
            reached.append(area)
        if end % 24 == 0 or end == hours:
            reached = [shapely.union_all(reached)]
            shown = reached[0].simplify(min(_SHOWN_TOLERANCE * speed * _HOUR * end, margin / 10))
            features.append(local.feature(shown, name=f"{end:g} h", hours=end, time=stamp_at(frames, _HOUR * end)))

    beyond, held = beyond_forecast(frames, hours)
    notes = [*chart_notes(frames, chart), *held, "The areas take the currents as given, with no allowance for error."]
    if len(chart.hazards.outlines[SHALLOWS]):
        notes.append(f"They keep out of water shallower than {options.shallowest:g} m (min_depth).")
    if leaves_grid:
        notes.append("The areas are cut at the edge of the grid.")
    answer = Reach(
        start=position(frames, chart.places[0], 0),
        speed=speed,
        areas={"type": "FeatureCollection", "features": features},
        hours_beyond_forecast=beyond,
        notes=tuple(notes),
    )
    return ChartedOutlook(answer, frames.field, chart.keep_out)


def _spread(area: BaseGeometry, chart: Chart, local: LocalMap, speed: float, seconds: Float64Array) -> BaseGeometry:
    """The area at the second of two times, from that at the first."""

    def carried(metres: Float64Array) -> Float64Array:
        paths = carry(chart.sea, local.places(metres), seconds, step_on(chart), stops=False)
        return local.metres(paths.places[:, -1])

    flown = speed * float(seconds[1] - seconds[0])
    widened = area.buffer(flown).simplify(_TOLERANCE * flown)
    moved = shapely.transform(widened.segmentize(chart.cell / 2), carried)
    return moved if moved.is_valid else shapely.make_valid(moved, method="structure")


def _fastest_current(chart: Chart, local: LocalMap, speed: float, hours: float) -> float:
    """Anywhere that the glider might get to."""
    flow = chart.sea.flow[: np.searchsorted(chart.sea.time.nodes, _HOUR * hours) + 1]
    strongest = np.sqrt((flow[..., 0] ** 2 + flow[..., 1] ** 2).max(axis=0)).ravel()
    cells = np.stack(np.meshgrid(chart.hazards.lat, chart.hazards.lon, indexing="ij"), axis=-1).reshape(-1, 2)
    distance = np.hypot(*local.metres(cells).T)
    within = distance <= (speed + strongest.max()) * _HOUR * hours + 2 * max(chart.cell, distance.min())
    return float(strongest[within].max())


def _walls(chart: Chart, local: LocalMap, margin: float, farthest: float) -> BaseGeometry:
    """The outlines of hazards with a margin, which narrows beside the start if it must."""
    ends = local.metres(chart.hazards.pieces.reshape(-1, 2)).reshape(-1, 2, 2)
    pieces = np.asarray(shapely.linestrings(ends))
    near = pieces[shapely.dwithin(pieces, shapely.Point(0, 0), farthest + margin)]
    lines = shapely.line_merge(shapely.MultiLineString(list(near)))
    walls = shapely.union_all(shapely.buffer(shapely.get_parts(lines), margin, quad_segs=3))
    if not walls.intersects(start := shapely.Point(0, 0)):
        return walls
    # Only the water on the start's own side of the wall is opened.
    room = start.distance(lines)
    sides = shapely.get_parts(start.buffer(2 * margin) - lines.buffer(room / 2))
    own_side: BaseGeometry = next(side for side in sides if side.intersects(start))
    return walls - own_side


def _grid(chart: Chart, local: LocalMap) -> BaseGeometry:
    """Its part within a quarter of the globe, beyond which the map does not hold."""
    south, west, north, east = chart.sea.bounds
    box = shapely.box(
        max(south, local.lat - 45), max(west, local.lon - 90), min(north, local.lat + 45), min(east, local.lon + 90)
    )
    return shapely.transform(box.segmentize(0.2), local.metres)
