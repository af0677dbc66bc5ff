"""The shortest way out for a glider that starts in a hazard."""

from dataclasses import replace

import numpy as np
import shapely

from oceanahead.errors import InvalidInput
from oceanahead.motion import walls
from oceanahead.motion.chart import Chart, capitalised
from oceanahead.motion.hazards import HAZARD_NAMES, KEEP_OUT, LAND, OPEN, SHALLOWS, SHALLOWS_ADVICE
from oceanahead.motion.options import LEAST_CLEARANCE
from oceanahead.motion.sea import Sea
from oceanahead.ocean.geodesy import METRES_PER_DEGREE, Place
from oceanahead.ocean.types import Float64Array
from oceanahead.routing.flight import Fix, FlightSimulator, Mark, Role

_BEARINGS = np.radians(np.arange(0, 360, 5))
_DISTANCES = np.geomspace(LEAST_CLEARANCE, 300_000, 330)
_WORK = 100_000_000
_SLOWEST = 5
_COAST_DOUBT = 0.015
"""Degrees around a fix on the bundled coastline's land within which that is taken to be wrong."""
_CODES = {LAND: "on_land", SHALLOWS: "too_shallow", KEEP_OUT: "in_keep_out"}


def sea_for_leaving(chart: Chart, start: Place, kind: int) -> Sea:
    """Without the walls of what the start is in. The glider may still not meet water that is much shallower."""
    hazards, (lat, lon) = chart.hazards, start
    point = shapely.Point(lon, lat)
    edge = LEAST_CLEARANCE / (METRES_PER_DEGREE * np.cos(np.radians(lat)))
    others = tuple(shape for shape in hazards.shapes if shape.distance(point) > edge)
    depth = float(hazards.seabed.at(np.array(lat), np.array(lon)))
    near_shallows = walls.distances(hazards.outlines[SHALLOWS], lat, lon).min(initial=np.inf) < LEAST_CLEARANCE
    min_depth = hazards.min_depth
    if depth < min_depth or near_shallows:
        min_depth = float(np.fmin(depth, min_depth)) / 2
    wet, coast = hazards.wet.copy(), hazards.coast
    if kind == LAND:
        wet[hazards.cell_of(np.array(lat), np.array(lon))] = True
        coast = coast and coast.without(np.hypot(coast.lat[:, None] - lat, coast.lon - lon) < _COAST_DOUBT)
    remaining = replace(hazards, wet=wet, coast=coast, min_depth=min_depth, shapes=others).pieces
    remaining = remaining[walls.distances(remaining, lat, lon) >= LEAST_CLEARANCE]
    return chart.sea._replace(
        walls=walls.index_walls(remaining, hazards.lat, hazards.lon, chart.clearance, np.array([start]))
    )


def shortest_way_out(chart: Chart, simulator: FlightSimulator, start: Place, name: str, kind: int) -> Mark:
    """The nearest waypoint that makes the glider turn in open water, at the full clearance from every hazard."""
    simulator.allow(_WORK)
    begin = Fix(*start, 0.0)
    for metres, lat, lon in _open_water_around(chart, start, kind).tolist():
        waypoint = simulator.beyond(start, (lat, lon))
        if simulator.spent:
            break
        if not simulator.is_clear((lat, lon), Mark(waypoint)):
            continue
        mark = Mark(waypoint, Role.WAY_OUT)
        deadline = _SLOWEST * (metres + simulator.glider.radius) / simulator.glider.speed
        if simulator.is_clear(start, mark) and (end := simulator.leg(begin, mark, deadline)).time < deadline:
            is_out = chart.hazards.at(np.array([end.lat]), np.array([end.lon]))[0] == OPEN
            if is_out and simulator.is_clear((end.lat, end.lon), Mark(waypoint)):
                return mark
    advice = f" {SHALLOWS_ADVICE}" if kind == SHALLOWS else ""
    raise InvalidInput(
        _CODES[kind],
        f"{capitalised(name)} is in {HAZARD_NAMES[kind]}, and no straight way out can be flown.{advice}",
    )


def _open_water_around(chart: Chart, start: Place, kind: int) -> Float64Array:
    """Rows of (metres from the start, lat, lon), nearest first."""
    distances = _DISTANCES[2 * chart.cell + chart.clearance > _DISTANCES] if kind == LAND else _DISTANCES
    metres, bearing = (values.ravel() for values in np.meshgrid(distances, _BEARINGS, indexing="ij"))
    lat = start[0] + metres * np.cos(bearing) / METRES_PER_DEGREE
    lon = start[1] + metres * np.sin(bearing) / (METRES_PER_DEGREE * np.cos(np.radians(start[0])))
    return np.column_stack([metres, lat, lon]).compress(chart.hazards.at(lat, lon) == OPEN, axis=0)
