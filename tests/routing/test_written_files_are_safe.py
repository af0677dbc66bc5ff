"""The written files, read back and flown by code that shares nothing with the planner."""

import re
from math import cos, hypot, radians, sqrt

import numpy as np
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.write.routes import seaglider, slocum
from tests.routing.support import charted, read_seaglider, read_slocum

SPEED, CELLS, CELL, DAYS, DEGREE = 0.3, 20, 0.03, 4, 111_195


def random_sea(random, lat, lon, strength):
    """Currents, a finer seabed, keep-out areas, and all that must be missed as shapes in degrees."""
    lats, lons = lat + CELL * np.arange(CELLS), lon + CELL * np.arange(CELLS)
    height = gaussian_filter(random.standard_normal((CELLS, CELLS)), 1)
    land = height > np.quantile(height, 0.88)
    flow = gaussian_filter(random.standard_normal((2, DAYS, CELLS, CELLS)), (0, 1, 3, 3))
    u, v = np.where(land, np.nan, strength * flow / np.hypot(*flow).max()).astype(np.float32)
    time = np.datetime64("2024-03-01", "s") + np.timedelta64(1, "D") * np.arange(DAYS)

    fine_lats, fine_lons = (first - CELL + CELL / 3 * np.arange(3 * CELLS + 6) for first in (lat, lon))
    banks = gaussian_filter(random.standard_normal((len(fine_lats), len(fine_lons))), 2)
    shallow = banks > np.quantile(banks, 0.95)
    seabed = Field.of(seabed=np.where(shallow, 5, 2000).astype(np.float32)[None], lat=fine_lats, lon=fine_lons)

    middles = np.array([lon, lat]) + random.uniform(0, CELL * CELLS, (3, 1, 2))
    areas = shapely.polygons(middles + random.uniform(-0.08, 0.08, (3, 3, 2)))
    hazards = [*areas, *cells(land, lats, lons, CELL), *cells(shallow, fine_lats, fine_lons, CELL / 3)]
    keep_out = shapely.geometry.mapping(shapely.MultiPolygon(list(areas)))
    return Field.of(u=u, v=v, time=time, lat=lats, lon=lons), seabed, keep_out, shapely.union_all(hazards)


def cells(mask, lats, lons, side):
    y, x = np.nonzero(mask)
    return shapely.box(lons[x] - side / 2, lats[y] - side / 2, lons[x] + side / 2, lats[y] + side / 2)


def random_stops(random, field, hazards):
    """Some lie close beside a hazard, where turning early matters most."""
    grid, stops = field.grid, []
    while len(stops) < 3:
        point = shapely.Point(random.uniform(*grid.lon[[1, -2]]), random.uniform(*grid.lat[[1, -2]]))
        if random.random() < 0.5 and not hazards.intersects(point):
            point = shapely.shortest_line(hazards, point).interpolate(random.uniform(0.002, 0.006))
        if hazards.distance(point) > 0.0015:
            stops.append((point.y, point.x))
    return stops


def current_at(field, lat, lon, seconds):
    """Linear between the noons, and between the nodes that have water."""
    place = (seconds / 86400 - 0.5, (lat - field.grid.lat[0]) / CELL, (lon - field.grid.lon[0]) / CELL)
    t, y, x = (
        np.maximum(0, 1 - abs(np.arange(size) - min(max(at, 0), size - 1)))
        for at, size in zip(place, field.u.shape, strict=True)
    )
    weights = t[:, None, None] * y[:, None] * x * np.isfinite(field.u)
    return (np.nansum(weights * part) / weights.sum() for part in (field.u, field.v))


def fly(field, start, targets, radius):
    """The path as (lon, lat), and the hours at each target. It turns as soon as it is within the radius."""
    (lat, lon), seconds, path, hours = start, 0.0, [start[::-1]], []
    for to_lat, to_lon in targets:
        to_lon = lon + (to_lon - lon + 180) % 360 - 180
        while True:
            width = DEGREE * cos(radians(lat))
            left = hypot(dx := (to_lon - lon) * width, dy := (to_lat - lat) * DEGREE)
            if left <= radius + 0.5:
                break
            u, v = current_at(field, lat, lon, seconds)
            along, across = (u * dx + v * dy) / left, (v * dx - u * dy) / left
            share = min(400, left - radius) / left
            seconds += share * left / (along + sqrt(SPEED**2 - across**2))
            lat, lon = lat + share * dy / DEGREE, lon + share * dx / width
            path.append((lon, lat))
        hours.append(seconds / 3600)
    return shapely.LineString([*path, (lon, lat)]), hours


@settings(max_examples=20, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    lat=st.floats(-65, 65),
    lon=st.sampled_from([-40.0, -0.3, 179.7]),
    strength=st.floats(0, 0.28),
    margins=st.sampled_from([{}, {}, {"clearance": 100}, {"radius": 1500}, {"clearance": 1500, "radius": 200}]),
)
def test_no_written_file_leads_into_land_shallows_or_a_keep_out_area(seed, lat, lon, strength, margins):
    random = np.random.default_rng(seed)
    field, seabed, keep_out, hazards = random_sea(random, lat, lon, strength)
    stops = random_stops(random, field, hazards)
    try:
        planned = charted(field, stops, keep_out=keep_out, bathymetry=seabed, max_waypoints=9, **margins)
    except InvalidInput as error:
        assume(error.code not in ("unreachable", "too_few_waypoints"))
        raise
    assume(planned.route.file_refusal is None)

    for writer, read in ((slocum, read_slocum), (seaglider, read_seaglider)):
        written = writer.write(planned)
        targets = read(written)
        radius = float(re.search(rb"(?:wpt_dist\(m\) |radius=)(\d+)", written)[1])
        laps = 2 if b"num_legs_to_run(nodim) -1" in written else 1
        path, hours = fly(field, stops[0], laps * targets, radius)
        assert not path.intersects(hazards)
        assert abs(hours[len(targets) - 1] - planned.route.duration_hours) < 0.1 + 0.03 * planned.route.duration_hours
        for stop in stops[1:]:
            assert path.distance(shapely.Point(stop[::-1])) * DEGREE * cos(radians(stop[0])) < 1.02 * radius + 15
