"""Sample request bodies. `python -m oceanahead.demo.samples examples` writes them to that folder."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from oceanahead.demo.ocean import LAT, LON, simulated_currents, simulated_profiles
from oceanahead.ocean.times import DAY
from oceanahead.write import json
from oceanahead.write.arrays import name_currents
from oceanahead.write.profiles.arrays import name_profiles

FILES = {"/predict/current": "currents.json", "/predict/ssp": "profiles.json", "/plan/route": "route.json"}


def example_bodies() -> dict[str, Any]:
    """A JSON body for each route that takes one."""
    days = np.datetime64("2024-03-01", "s") + DAY * np.arange(10)
    months = np.arange("2022-03", "2024-03", dtype="datetime64[M]").astype("datetime64[s]")
    depth = np.array([0, 20, 50, 100, 150, 200, 300, 500, 750, 1000, 1500, 2000.0])
    currents = orjson.loads(json.encode(name_currents(simulated_currents(days, 6, 8, spacing=0.25))))
    profiles = orjson.loads(json.encode(name_profiles(simulated_profiles(months, depth))))
    waypoints = [{"lat": LAT - 0.25, "lon": LON - 0.25}, {"lat": LAT + 0.25, "lon": LON + 0.5}]
    dive = {"start": "2024-03-02T00:00:00Z", "time": "2024-03-02T04:00:00Z", **waypoints[0], "u": 0.1, "v": 0.05}
    mission = {"glider": "slocum", "speed": 0.3, "stations": [{"name": "A1", **waypoints[1]}]}
    outlook = {"currents": currents, "start": waypoints[0], "hours": 24}
    return {
        "/predict/current": currents,
        "/predict/ssp": profiles,
        "/plan/route": {"currents": currents, "waypoints": waypoints, "speed": 0.3},
        "/predict/section": {"waypoints": waypoints, "ranges": 11},
        "/plan/mission": {"currents": currents, "mission": mission, "surfacings": [dive], "now": dive["time"]},
        "/plan/compare": {"currents": currents, "surfacings": [dive]},
        "/plan/drift": outlook,
        "/plan/reach": outlook,
        "/plan/seabed": {"currents": currents},
        "/inspect": currents,
        "/sites/{name}/currents": currents,
        "/sites/{name}/casts": profiles,
    }


if __name__ == "__main__":
    bodies = example_bodies()
    for route, name in FILES.items():
        Path(sys.argv[1], name).write_bytes(orjson.dumps(bodies[route], option=orjson.OPT_APPEND_NEWLINE))
