"""Whether default routes beside a coast meet real land: `python -m benchmarks.route_coasts DATA`.

The judge is GSHHG's full shoreline, which the planner never sees. It needs `pip install roaring-landmask`.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import shapely
from roaring_landmask import RoaringLandmask
from scipy.ndimage import distance_transform_edt

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import Place
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.routing.options import RouteOptions
from oceanahead.routing.planner import plan

JUNE = slice(61, 91)
DIVE_DEPTH = 200
STEP = 0.0005
"""Degrees between the places of a track that are judged."""


def trips(field: Field, seed: int) -> Iterator[tuple[Place, Place]]:
    """Both ends are a few cells offshore, and the line between them comes within a cell of land."""
    assert field.grid.lat is not None
    assert field.grid.lon is not None
    lat, lon, random = field.grid.lat, field.grid.lon, np.random.default_rng(seed)
    offshore = distance_transform_edt(np.isfinite(field.u).all(axis=0))
    in_the_west_med = (abs(lat[:, None] - 40) < 4) & (lon > 0) & (lon < 15.5)
    cells = np.argwhere((offshore >= 1.5) & (offshore <= 3.5) & in_the_west_med)
    while True:
        start, goal = cells[random.integers(len(cells), size=2)]
        rows, columns = np.linspace(start, goal, 30).round().astype(int).T
        if 6 < np.hypot(*(start - goal)) < 14 and offshore[rows, columns].min() <= 1:
            yield (float(lat[start[0]]), float(lon[start[1]])), (float(lat[goal[0]]), float(lon[goal[1]]))


def fate(field: Field, ends: tuple[Place, Place], land: RoaringLandmask) -> str:
    assert field.time is not None
    asked = RouteOptions.model_validate({"waypoints": ends, "depart": field.time[0], "dive_depth": DIVE_DEPTH})
    try:
        route = plan(field, asked).route
    except InvalidInput as error:
        return error.code
    track = shapely.LineString([(point.lon, point.lat) for point in route.track]).segmentize(STEP)
    lon, lat = np.array(track.xy)
    aground = land.contains_many(lon, lat)
    if aground.any():
        print(f"  From {ends[0]} to {ends[1]}: land at {lat[aground][0]:.4f}, {lon[aground][0]:.4f}", flush=True)
    return "meets land" if aground.any() else "clear"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trips", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    june = read_currents(arguments.data / "currents" / "west-med.nc", ReadOptions()).frames(JUNE)
    shoreline = RoaringLandmask.new()
    print(dict(Counter(fate(june, ends, shoreline) for ends in islice(trips(june, arguments.seed), arguments.trips))))
