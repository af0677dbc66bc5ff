"""Each input just past its limit, sent to a service that may use 2 GB: `python -m benchmarks.limits`."""

import resource
from collections.abc import Iterator
from typing import Any

import httpx
import netCDF4
import numpy as np
import orjson

from benchmarks.bodies import FIRST_DAY, eddies
from benchmarks.load import cpu_seconds, resident_megabytes
from benchmarks.peers import QUIET
from benchmarks.tables import print_table
from oceanahead.api.bodies import LARGEST_TEXT_PART, MOST_FILES
from oceanahead.demo.ocean import LAT, LON
from oceanahead.ocean.areas import MOST_CORNERS
from oceanahead.ocean.limits import MAX_BODY_BYTES, MIB
from oceanahead.ocean.times import HOUR
from oceanahead.operations.section import MOST_RANGES
from oceanahead.operations.ssp import MOST_MEMBERS
from oceanahead.read.gliders.surfacing import MOST_SURFACINGS
from oceanahead.read.profiles.cleaning import MOST_CASTS
from oceanahead.routing.mission_options import MOST_STATIONS
from oceanahead.routing.options import MOST_WAYPOINTS
from oceanahead.sites.casts import MOST_LEVELS
from oceanahead.sites.changes import MOST_TIMES
from oceanahead.write import safetensors
from oceanahead.write.arrays import name_currents
from tests.missions.logs import dives, stamp
from tests.support import Server

MEMORY_CAP = 2 * 10**9
START, GOAL = f"{LAT},{LON + 0.5}", f"{LAT + 1},{LON + 1.5}"


def empty_netcdf(names: dict[str, str], side: int, hours: range) -> bytes:
    """A small file that announces a large grid: no value is written. `names` gives each variable's units."""
    file = netCDF4.Dataset("in memory", "w", memory=0)
    axes = {
        "time": (hours, f"hours since {FIRST_DAY}"),
        "lat": (np.linspace(LAT - 2, LAT + 2, side), "degrees_north"),
        "lon": (np.linspace(LON - 2, LON + 2, side), "degrees_east"),
    }
    for name, (values, units) in axes.items():
        file.createDimension(name, len(values))
        file.createVariable(name, "f8", [name])[:] = values
        file[name].units = units
    for name, units in names.items():
        file.createVariable(name, "f4", [*axes], "zlib", chunksizes=(1, 100, 100)).units = units
    return bytes(file.close())


def requests() -> Iterator[tuple[str, str, list[tuple[str, Any]]]]:
    """What is too large, a path, and the parts of the body."""
    currents, days = ("files", safetensors.encode(name_currents(eddies(32)))), range(0, 240, 24)
    trip, line = ("options", {"waypoints": [START, GOAL]}), f"waypoints={START}&waypoints={GOAL}"
    one_cast = {"time": stamp(0), "lat": LAT, "lon": LON, "depth": [0, 9], "sound_speed": [1500, 1501]}
    casts, logs = ("files", {"casts": [one_cast]}), ("surfacings", dives(3, start=(LAT, LON + 0.5)))

    yield "The body", "/predict/current", [("files", bytes(MAX_BODY_BYTES))]
    yield "Files", "/inspect", [("files", b"{}")] * (MOST_FILES + 1)
    yield "Options", "/plan/route", [currents, ("options", b"{" + b" " * LARGEST_TEXT_PART + b"}")]
    yield "Daily currents", "/predict/current", [("files", empty_netcdf({"uo": "m/s", "vo": "m/s"}, 3670, days))]
    hourly = empty_netcdf({"uo": "m/s", "vo": "m/s"}, 1001, range(49))
    yield "Hourly currents", "/predict/current", [("files", hourly)]
    yield "Wind", "/predict/current", [currents, ("wind", empty_netcdf({"u10": "m/s", "v10": "m/s"}, 3670, days))]
    yield (
        "Bathymetry",
        "/plan/route",
        [currents, trip, ("bathymetry", empty_netcdf({"elevation": "m"}, 16400, days[:1]))],
    )
    many = dives(MOST_SURFACINGS + 1, own=0j, start=(LAT, LON), hours=0.5, first=-MOST_SURFACINGS)
    yield "Surfacings", "/plan/compare", [currents, ("surfacings", many)]
    angle = np.linspace(0, 2 * np.pi, MOST_CORNERS + 2)
    area = {"type": "Polygon", "coordinates": [np.c_[LON + np.cos(angle) / 9, LAT + np.sin(angle) / 9].round(7)]}
    yield "Corners of keep-out areas", "/plan/route", [currents, trip, ("keep_out", area)]
    yield "Waypoints", "/plan/route", [currents, ("options", {"waypoints": [START, GOAL] * (MOST_WAYPOINTS // 2 + 1)})]
    stations = "".join(f'[[stations]]\nname = "S{n}"\nposition = "{GOAL}"\n' for n in range(MOST_STATIONS + 1))
    yield "Stations", "/plan/mission", [currents, logs, ("mission", stations.encode())]
    yield "A mission's file", "/plan/mission", [currents, logs, ("mission", b"#" * (MIB + 1))]
    for name in ("drift", "reach"):
        yield f"Hours of {name}", f"/plan/{name}", [currents, ("options", {"start": START, "hours": 10_000})]
    yield "Casts", "/predict/ssp", [("files", {"casts": [one_cast] * (MOST_CASTS + 1)})]
    yield "Members", f"/predict/ssp?members={MOST_MEMBERS + 1}", [casts]
    yield "Levels asked for", "/predict/ssp?steps=24&members=200&depth_step=0.01&bottom_depth=11000", [casts]
    yield "Ranges", f"/predict/section?{line}&ranges={MOST_RANGES + 1}", [casts]
    yield "A section's cells", f"/predict/section?{line}&ranges={MOST_RANGES}&depth_step=0.01", [casts]
    yield "A track's file", "/predict/section", [casts, ("track", b"1,2\n" * (MIB + 1))]
    depth = np.arange(MOST_LEVELS + 1) / 10
    deep = {"time": FIRST_DAY[None], "depth": depth, "sound_speed": np.float32(1500 + depth[None] / 100)}
    yield "Levels of a site's cast", "/sites/a/casts", [("files", safetensors.encode(deep))]
    flow = np.full((MOST_TIMES + 1, 1), 0.1, np.float32)
    long = {"time": FIRST_DAY - HOUR * np.arange(len(flow)), "u": flow, "v": flow}
    yield "Times in a push", "/sites/a/currents", [("files", safetensors.encode(long))]


def as_part(name: str, content: Any) -> tuple[str, tuple[str, bytes]]:
    if not isinstance(content, bytes):
        return name, (f"{name}.json", orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY))
    is_safetensors = content[8:9] == b"{"
    return name, (f"{name}.safetensors" if is_safetensors else name, content)


def measure() -> Iterator[tuple[Any, ...]]:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    with Server(preexec_fn=cap, **QUIET) as server, httpx.Client(base_url=server.url, timeout=120) as http:
        for what, path, parts in requests():
            before, answer = cpu_seconds(server), http.post(path, files=[as_part(*part) for part in parts])
            seconds, peak = cpu_seconds(server) - before, resident_megabytes(server, peak=True)
            detail = answer.json()["detail"] if answer.is_error else "Accepted"
            yield what, answer.status_code, f"{seconds:.2f}", f"{peak:.0f}", detail


if __name__ == "__main__":
    print_table(["Past its limit", "Status", "CPU s", "Peak MB so far", "Detail"], measure())
