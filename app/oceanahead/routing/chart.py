"""A field and a mission, checked against each other and laid out for the compiled loops."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from oceanahead.errors import InvalidInput
from oceanahead.ocean.areas import Area
from oceanahead.ocean.axes import circles_the_globe, west_to_east, wrap_longitude
from oceanahead.ocean.geodesy import METRES_PER_DEGREE, toward
from oceanahead.ocean.types import Float64Array, Indices, Mask, Values
from oceanahead.routing import walls
from oceanahead.routing.axis import cell_edges, make_axis
from oceanahead.routing.frames import Frames
from oceanahead.routing.glider import Glider
from oceanahead.routing.options import LEAST_CLEARANCE, RouteOptions
from oceanahead.routing.sea import Bounds, Sea
from oceanahead.routing.terrain import Terrain, survey

HIGHEST_LATITUDE = 88.0
_USUAL_CLEARANCE = 1000.0
_SHORTEST_STAGE = 100.0
_STEPS_IN_ROUTE = 200


@dataclass(frozen=True)
class Chart:
    sea: Sea
    terrain: Terrain
    glider: Glider
    stops: Float64Array
    """The pilot's own waypoints as rows of (lat, lon), in the grid's longitudes."""
    spread: Values | None
    """The error's standard deviations, laid out as `Sea.flow`."""
    notes: tuple[str, ...]


def make_chart(frames: Frames, mission: RouteOptions, keep_out: tuple[Area, ...]) -> Chart:
    field = frames.field
    assert field.grid.lat is not None
    assert field.grid.lon is not None
    rows = np.argsort(field.grid.lat)
    lat = field.grid.lat[rows]
    columns, lon = _columns(field.grid.lon, mission)
    lat_edges, lon_edges = cell_edges(lat).tolist(), cell_edges(lon).tolist()
    bounds = max(lat_edges[0], -HIGHEST_LATITUDE), lon_edges[0], min(lat_edges[-1], HIGHEST_LATITUDE), lon_edges[-1]
    stops = _place_stops(mission, bounds)

    missing = np.zeros((1, len(lat), len(lon)), bool) if field.missing is None else field.missing
    wet, land = np.stack([~missing.any(axis=0), missing.all(axis=0)])[:, rows][:, :, columns]
    shapes, elsewhere = walls.on_grid(keep_out, bounds)
    coasts = walls.coasts(wet, lat, lon)
    fences = walls.fences(shapes, bounds, min(np.median(np.diff(lat)), np.median(np.diff(lon))))
    for index, stop in enumerate(stops):
        cell_of = np.searchsorted(lat_edges[1:-1], stop[0]), np.searchsorted(lon_edges[1:-1], stop[1])
        _check_stop(mission.name_of(index), stop, wet[cell_of], land[cell_of], coasts, fences, shapes)

    stages = [toward(*here, *there)[0] for here, there in pairwise(stops.tolist())]
    _check_stages(mission, stages)
    squeeze = np.cos(np.radians(stops[:, 0].mean()))
    cell = float(METRES_PER_DEGREE * min(np.median(np.diff(lat)), squeeze * np.median(np.diff(lon))))
    clearance = mission.clearance or max(LEAST_CLEARANCE, round(min(_USUAL_CLEARANCE, cell / 4, min(stages) / 20)))
    step = min(max(sum(stages) / _STEPS_IN_ROUTE, cell / 8), cell / 1.5, min(stages) / 8)

    flow = _laid_out(field.u, field.v, rows, columns, wet)
    seconds = frames.seconds if len(frames.seconds) > 1 else frames.seconds[0] + np.array([0, 86400])
    sea = Sea(
        make_axis(lat),
        make_axis(lon),
        make_axis(seconds),
        bounds,
        flow,
        np.ascontiguousarray(wet, np.float32),
        walls.index_walls(np.concatenate([coasts, fences]), lat, lon, float(clearance), stops),
        np.zeros(1, np.int64),
    )
    spread = None
    if field.u_std is not None and field.v_std is not None:
        spread = _laid_out(_without_gaps(field.u_std), _without_gaps(field.v_std), rows, columns, wet)
    notes = []
    if gappy := np.count_nonzero(~wet & ~land):
        notes.append(f"{gappy} cell(s) have no current at some times, and are avoided like land.")
    if elsewhere:
        notes.append(
            f"{elsewhere} keep-out polygon(s) lie off the grid and have no effect. "
            "GeoJSON gives longitude first, then latitude."
        )
    glider = Glider(mission.speed, float(clearance), max(step, sum(stages) / 20_000), 1.0)
    fenced = np.zeros(wet.shape, bool)
    fenced.flat[walls.cells_of(fences, lat, lon)] = True
    terrain = survey(flow, seconds, wet, fenced, cell, mission.speed, max(stages))
    return Chart(sea, terrain, glider, stops, spread, tuple(notes))


def _columns(lon: Float64Array, mission: RouteOptions) -> tuple[Indices, Float64Array]:
    """West to east. A grid that circles the globe is cut on the far side from the mission."""
    order, rising = west_to_east(lon)
    once = rising < rising[0] + 360
    order, rising = order[once], rising[once]
    if len(rising) < 2:
        raise InvalidInput("bad_coordinate", "lon holds the same meridian twice, and no other.")
    if not circles_the_globe(rising):
        return order, rising
    course = np.unwrap([lon for _, lon in mission.waypoints], period=360)
    middle = (course.min() + course.max()) / 2
    return order[np.argsort(wrap_longitude(rising - middle))], np.sort(wrap_longitude(rising - middle)) + middle


def _place_stops(mission: RouteOptions, bounds: Bounds) -> Float64Array:
    south, west, north, east = bounds
    stops = np.array(mission.waypoints)
    stops[:, 1] -= 360 * ((stops[:, 1] - west) // 360)
    outside = (stops[:, 0] < south) | (stops[:, 0] > north) | (stops[:, 1] > east)
    if outside.any():
        span = (
            "" if east - west > 359 else " and longitude {:g} to {:g}".format(*wrap_longitude(np.array([west, east])))
        )
        raise InvalidInput(
            "off_grid",
            f"{mission.name_of(int(outside.argmax())).capitalize()} is off the grid, which covers "
            f"latitude {south:g} to {north:g}{span}.",
        )
    return stops


def _check_stop(
    name: str,
    stop: Float64Array,
    wet: bool,
    land: bool,
    coasts: Float64Array,
    fences: Float64Array,
    shapes: list[shapely.Polygon],
) -> None:
    name = name.capitalize()
    if land:
        raise InvalidInput("on_land", f"{name} is on land: its cell of the grid has no current.")
    if not wet:
        raise InvalidInput("on_land", f"{name} is in a cell that has no current at some times, and may be land.")
    if (walls.distances(coasts[np.abs(coasts[:, 0] - stop[0]) < 10], *stop) < LEAST_CLEARANCE).any():
        raise InvalidInput("on_land", f"{name} is on the very edge of a cell of land.")
    inside = bool(shapes) and shapely.intersects_xy(shapes, stop[1], stop[0]).any()
    if inside or (walls.distances(fences, *stop) < LEAST_CLEARANCE).any():
        raise InvalidInput("in_keep_out", f"{name} is inside a keep-out area, or on its edge.")


def _check_stages(mission: RouteOptions, stages: list[float]) -> None:
    if min(stages) < _SHORTEST_STAGE:
        index = stages.index(min(stages))
        raise InvalidInput(
            "bad_waypoints",
            f"{mission.name_of(index).capitalize()} and {mission.name_of(index + 1)} are under "
            f"{_SHORTEST_STAGE:g} m apart, so there is no leg to plan.",
        )


def _laid_out(east: Values, north: Values, rows: Indices, columns: Indices, wet: Mask) -> Values:
    """As `Sea.flow`, with two frames at least."""
    laid = np.empty((max(2, len(east)), *wet.shape, 2), np.float32)
    for part, values in enumerate((east, north)):
        for axis, order in ((1, rows), (2, columns)):
            if not np.array_equal(order, np.arange(values.shape[axis])):
                values = values.take(order, axis)
        laid[..., part] = values
    laid[:, ~wet] = 0
    return laid


def _without_gaps(std: Values) -> Values:
    """An error that is not stated is taken to be the largest that is, not none."""
    largest = np.fmax.reduce(std, axis=0)
    largest = np.where(np.isnan(largest), np.nan_to_num(np.fmax.reduce(largest, axis=None)), largest)
    return np.where(np.isnan(std), largest, std)
