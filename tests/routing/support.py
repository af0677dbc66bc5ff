"""Independent checks of a route: nothing here uses the planner's own geometry or flight."""

import re
from itertools import pairwise

import msgspec
import numpy as np
import pytest
import shapely
from pyproj import Geod
from scipy.interpolate import RegularGridInterpolator

from oceanahead.errors import InvalidInput
from oceanahead.ocean.options import parse_options
from oceanahead.ocean.route import Route
from oceanahead.routing.options import RouteOptions
from oceanahead.routing.planner import plan

SPHERE = Geod(a=6_371_000, f=0)
ACROSS = [(0, -0.5), (0, 0.5)]
STILL_HOURS = 111_195 / 0.3 / 3600


def charted(field, waypoints=ACROSS, **options):
    """Unless a test says otherwise, its made-up sea is exact and deep, and its first day is today."""
    made_up = {"now": "2024-03-01", "sea_error": 0, "bathymetry": "none"}
    return plan(field, parse_options(RouteOptions, made_up | options | {"waypoints": waypoints}))


def route(field, waypoints=ACROSS, **options):
    return charted(field, waypoints, **options).route


def refusal(field, waypoints=ACROSS, **options):
    with pytest.raises(InvalidInput) as caught:
        route(field, waypoints, **options)
    return caught.value


def still(day, y, x):
    return 0, 0


def with_land(is_land, u=0, v=0):
    return lambda day, y, x: (np.where(is_land(y, x), np.nan, u), v)


def box(south, west, north, east):
    return shapely.geometry.mapping(shapely.box(west, south, east, north))


def places(points):
    return [(point.lat, point.lon) for point in points]


def drawn_legs(waypoints, near_lon=0):
    """Each leg as a great circle and as a straight line, in longitudes near `near_lon`."""
    lines = []
    for a, b in pairwise(waypoints):
        for points in ([a[::-1], b[::-1]], [a[::-1], *SPHERE.npts(*a[::-1], *b[::-1], 100), b[::-1]]):
            lines.append([((lon - near_lon + 180) % 360 - 180 + near_lon, lat) for lon, lat in points])
    return shapely.MultiLineString(lines)


def land_of(field):
    y, x = np.nonzero(np.isnan(field.u).any(axis=0))
    half = (field.grid.lat[1] - field.grid.lat[0]) / 2
    return shapely.box(
        field.grid.lon[x] - half, field.grid.lat[y] - half, field.grid.lon[x] + half, field.grid.lat[y] + half
    )


def hours_holding_legs(field, waypoints, speed=0.3):
    """Small steps along each great circle, from 00:00 of the first day, for a field with no land."""
    noons = (np.arange(len(field.u)) + 0.5) * 86400
    current = RegularGridInterpolator((noons, field.grid.lat, field.grid.lon), np.stack([field.u, field.v], axis=-1))
    time, ends = 0.0, []
    for a, b in pairwise(waypoints):
        bearing, _, length = SPHERE.inv(*a[::-1], *b[::-1])
        for share in (np.arange(100) + 0.5) / 100:
            lon, lat, back = SPHERE.fwd(*a[::-1], bearing, share * length)
            east, north = -np.sin(np.radians(back)), -np.cos(np.radians(back))
            step = 0.0
            for _ in range(2):
                u, v = current((np.clip(time + step / 2, noons[0], noons[-1]), lat, lon))
                step = length / 100 / (u * east + v * north + np.sqrt(speed**2 - (v * east - u * north) ** 2))
            time += step
        ends.append(time / 3600)
    return ends


def _degrees(text):
    whole, minutes = divmod(abs(float(text)), 100)
    assert minutes < 60
    return (whole + minutes / 60) * (-1 if text.startswith("-") else 1)


def read_slocum(content):
    rows = content.decode("ascii").split("<start:waypoints>\n")[1].split("<end:waypoints>")[0].splitlines()
    return [(_degrees(lat), _degrees(lon)) for lon, lat in map(str.split, rows)]


def read_seaglider(content):
    """The targets in the order that their `goto`s give."""
    rows = [line for line in content.decode("ascii").splitlines() if not line.startswith("/")]
    pattern = r"(\w+) lat=(-?\d{4}\.\d\d) lon=(-?\d{5}\.\d\d) radius=\d+ goto=(\w+) escape=\w+"
    targets = {name: rest for name, *rest in (re.fullmatch(pattern, row).groups() for row in rows)}
    name, visited = next(iter(targets)), {}
    while name not in visited:
        lat, lon, following = targets[name]
        visited[name], name = (_degrees(lat), _degrees(lon)), following
    assert name == list(visited)[-1]
    return list(visited.values())


def read_route(answer):
    return msgspec.json.decode(answer, type=Route)
