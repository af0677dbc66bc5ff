"""Each feature through each interface, on simulated inputs of 1, 10 and 100 times the size.

python -m benchmarks.features [WORD...]    only the rows whose names hold one of the words

A figure is the CPU time of the caller and the service together. HTTP uploads the files that the command reads.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import httpx
import numpy as np
import orjson
import xarray as xr

import oceanahead
from benchmarks.bodies import FIRST_DAY, eddies, monthly_profiles
from benchmarks.load import cpu_seconds
from benchmarks.peers import QUIET
from benchmarks.tables import print_table
from oceanahead.demo.ocean import LAT, LON, simulated_currents, with_tide
from oceanahead.ocean.times import HOUR
from oceanahead.write import json, safetensors
from oceanahead.write.arrays import name_currents
from oceanahead.write.currents.dataset import to_dataset as currents_dataset
from oceanahead.write.currents.formats import CURRENT_FORMATS
from oceanahead.write.profiles.arrays import name_profiles
from oceanahead.write.profiles.dataset import to_dataset as profiles_dataset
from oceanahead.write.profiles.formats import SSP_FORMATS
from tests.missions.logs import dives, stamp
from tests.support import Server, run_cli

INTERFACES = ("HTTP", "Client", "Python", "Command")
START, GOAL, NOW = (LAT, LON + 0.5), (LAT + 1, LON + 1.5), stamp(48)
LINE = ["{},{}".format(*end) for end in (START, GOAL)]

Job = tuple[str, str, Callable[[], object]]
"""A row's name, an interface, and the work."""


class Size(NamedTuple):
    side: int
    """Of a grid of daily currents."""
    levels: int
    count: int
    """Of surfacings or casts."""


SIZES = Size(32, 37, 20), Size(101, 370, 200), Size(320, 3700, 2000)


def write_inputs(size: Size) -> None:
    currents_dataset(eddies(size.side)).to_netcdf("days.nc")
    currents_dataset(eddies(size.side, 60)).to_netcdf("series.nc")
    hours = FIRST_DAY + HOUR * np.arange(240)
    currents_dataset(with_tide(simulated_currents(hours, size.side // 3, size.side // 3))).to_netcdf("hours.nc")
    flow = currents_dataset(eddies(size.side, 20)).fillna(0)
    wind = {f"{name}10": (flow.u.dims, 20 * flow[name].values, {"units": "m/s"}) for name in "uv"}
    xr.Dataset(wind, flow.coords).to_netcdf("wind.nc")
    profiles_dataset(monthly_profiles(48, size.levels)).to_netcdf("profiles.nc")

    places = np.random.default_rng(0).uniform(-1, 2, (size.count, 2)) + START
    one = monthly_profiles(1, 200)
    casts = [
        {
            "time": stamp(row / 10),
            "lat": lat,
            "lon": lon,
            "depth": one.depth,
            "sound_speed": one.sound_speed[0] + lat / 9,
        }
        for row, (lat, lon) in enumerate(places)
    ]
    Path("casts.json").write_bytes(json.encode({"casts": casts}))

    # The glider holds its place, against a steady current.
    logs = dives(size.count, 0.1 + 0j, -0.1 + 0j, START, first=48 - 4 * size.count)
    Path("logs.json").write_bytes(orjson.dumps(logs))
    Path("mission.toml").write_text(f'speed = 0.5\n[[stations]]\nname = "A"\nposition = "{LINE[1]}"\n')
    angle = np.linspace(0, 2 * np.pi, 10 * size.count)
    ring = np.c_[LON + 1 + 0.15 * np.cos(angle), LAT + 0.5 + 0.15 * np.sin(angle)].round(7).tolist()
    Path("area.geojson").write_bytes(orjson.dumps({"type": "Polygon", "coordinates": [ring]}))
    lat, lon = (np.linspace(middle - 2, middle + 2, 6 * size.side) for middle in (LAT, LON))
    seabed = (("lat", "lon"), (-2000 + 500 * np.sin(9 * lat)[:, None] * np.cos(9 * lon)).astype("i2"), {"units": "m"})
    xr.Dataset({"elevation": seabed}, {"lat": lat, "lon": lon}).to_netcdf("chart.nc")


class Interfaces:
    def __init__(self, url: str) -> None:
        self.http, self.client = httpx.Client(base_url=url, timeout=600), oceanahead.Client(url)

    def post(self, path: str, options: dict[str, Any] | None = None, **files: str) -> None:
        parts = [(part, (name, Path(name).read_bytes())) for part, name in files.items()]
        extra = [("options", ("options.json", orjson.dumps(options)))] if options else []
        self.send(path, files=parts + extra)

    def send(self, path: str, **request: Any) -> None:
        response = self.http.post(path, **request)
        assert response.is_success, response.text

    def all(self, name: str, post: Callable[[], None], call: Callable[[Any], object], line: str) -> Iterator[Job]:
        """`call` takes the client or the package, whose functions are alike."""
        works = post, partial(call, self.client), partial(call, oceanahead), partial(command, line)
        yield from ((name, interface, work) for interface, work in zip(INTERFACES, works, strict=True))


def command(line: str) -> None:
    result = run_cli(*line.split())
    assert result.returncode == 0, result.stderr


def forecasts(via: Interfaces) -> Iterator[Job]:
    current = "/predict/current?format=netcdf&steps="
    yield from via.all(
        "Daily currents",
        partial(via.post, f"{current}10", files="days.nc"),
        lambda api: api.forecast_current("days.nc", steps=10),
        "current days.nc --steps 10 -o out.nc",
    )
    yield from via.all(
        "With wind and logs",
        partial(via.post, f"{current}10", files="days.nc", wind="wind.nc", surfacings="logs.json"),
        lambda api: api.forecast_current("days.nc", steps=10, wind="wind.nc", surfacings="logs.json"),
        "current days.nc --steps 10 --wind wind.nc --logs logs.json -o out.nc",
    )
    yield from via.all(
        "Hourly currents",
        partial(via.post, f"{current}2", files="hours.nc"),
        lambda api: api.forecast_current("hours.nc", steps=2),
        "current hours.nc --steps 2 -o out.nc",
    )
    yield from via.all(
        "Sound speed",
        partial(via.post, "/predict/ssp?format=netcdf", files="profiles.nc"),
        lambda api: api.forecast_ssp("profiles.nc"),
        "ssp profiles.nc -o out.nc",
    )
    yield from via.all(
        "From a survey",
        partial(via.post, f"/predict/ssp?format=netcdf&position={LINE[0]}", files="casts.json"),
        lambda api: api.forecast_ssp("casts.json", position=START),
        f"ssp casts.json --position {LINE[0]} -o out.nc",
    )
    yield from via.all(
        "Section",
        partial(via.post, "/predict/section?format=netcdf", {"waypoints": LINE}, files="casts.json"),
        lambda api: api.forecast_section("casts.json", [START, GOAL]),
        f"section casts.json --from {LINE[0]} --to {LINE[1]} -o out.nc",
    )


def plans(via: Interfaces) -> Iterator[Job]:
    trip, route = {"waypoints": LINE, "speed": 0.5}, f"route days.nc --from {LINE[0]} --to {LINE[1]} --speed 0.5"
    yield from via.all(
        "Route",
        partial(via.post, "/plan/route", trip, files="days.nc"),
        lambda api: api.plan_route("days.nc", **trip),
        route,
    )
    yield from via.all(
        "With chart and keep-out",
        partial(via.post, "/plan/route", trip, files="days.nc", bathymetry="chart.nc", keep_out="area.geojson"),
        lambda api: api.plan_route("days.nc", **trip, bathymetry="chart.nc", keep_out="area.geojson"),
        f"{route} --bathymetry chart.nc --keep-out area.geojson",
    )
    yield from via.all(
        "Mission",
        partial(
            via.post, "/plan/mission", {"now": NOW}, files="days.nc", mission="mission.toml", surfacings="logs.json"
        ),
        lambda api: api.plan_mission("days.nc", "mission.toml", "logs.json", now=NOW),
        f"pilot mission.toml days.nc --logs logs.json --now {NOW}",
    )
    for name in ("drift", "reach"):
        yield from via.all(
            name.title(),
            partial(via.post, f"/plan/{name}", {"start": LINE[0]}, files="days.nc"),
            lambda api, name=name: getattr(api, name)("days.nc", START),
            f"{name} days.nc --from {LINE[0]}",
        )
    yield from via.all(
        "Compare",
        partial(via.post, "/plan/compare", files="days.nc", surfacings="logs.json"),
        lambda api: api.compare(["days.nc"], "logs.json"),
        "compare days.nc --logs logs.json",
    )


def sites(via: Interfaces, size: Size) -> Iterator[Job]:
    client, name = via.client, f"side-{size.side}"
    for what, push, read, dataset in (
        ("currents", client.push_currents, client.site_current, currents_dataset(eddies(size.side, 40))),
        ("casts", client.push_casts, client.site_ssp, profiles_dataset(monthly_profiles(40, size.levels))),
    ):
        # The first run, which is not counted, pushes the history.
        pushes = (dataset.isel(time=rows) for rows in (slice(30), *([row] for row in range(30, 40))))
        yield f"Site: push {what}", "Client", lambda push=push, pushes=pushes: push(name, next(pushes))
        yield f"Site: forecast from {what}", "Client", partial(read, name)


def formats(via: Interfaces, size: Size) -> Iterator[Job]:
    field, profiles = eddies(size.side), monthly_profiles(48, size.levels)
    for task, observed, named, known in (
        ("current", field, name_currents(field), CURRENT_FORMATS),
        ("ssp", profiles, name_profiles(profiles), SSP_FORMATS),
    ):
        bodies = {"json": json.encode(named), "safetensors": safetensors.encode(named)}
        bodies |= {name: known[name].write(observed, None) for name in ("netcdf", "csv")}
        pairs = [(given, "safetensors") for given in bodies] + [("safetensors", wanted) for wanted in known]
        for given, wanted in dict.fromkeys(pairs):
            request = {"content": bodies[given], "headers": {"Content-Type": known[given].media_type}}
            work = partial(via.send, f"/predict/{task}?format={wanted}", **request)
            yield f"Format: {task}, {given} to {wanted}", "HTTP", work


def jobs(via: Interfaces, size: Size) -> Iterator[Job]:
    yield from forecasts(via)
    yield from plans(via)
    yield "Inspect", "HTTP", partial(via.post, "/inspect", files="series.nc")
    yield "Inspect", "Command", partial(command, "inspect series.nc")
    yield "Evaluate", "Python", partial(oceanahead.evaluate, "series.nc")
    yield "Evaluate", "Command", partial(command, "evaluate series.nc -o report.html")
    yield "Train", "Command", lambda: command(f"train w-p-att series.nc --epochs 3 -o model-{time.time_ns()}")
    yield from sites(via, size)
    yield from formats(via, size)


def milliseconds(work: Callable[[], object], server: Server, warms_up: bool) -> float:
    """The mean of enough runs that the clock's 10 ms tick hardly matters."""
    if warms_up:
        work()
    before, runs = cpu_seconds(server) + cpu_seconds(), 0
    while (spent := cpu_seconds(server) + cpu_seconds() - before) < 0.3 and runs < 9:
        work()
        runs += 1
    return 1000 * spent / runs


if __name__ == "__main__":
    words, cells = sys.argv[1:] or [""], defaultdict(list)
    with TemporaryDirectory() as folder, Server(env={"OCEANAHEAD_CACHE": "false"}, **QUIET) as server, chdir(folder):
        via = Interfaces(server.url)
        for size in SIZES:
            write_inputs(size)
            for name, interface, work in jobs(via, size):
                if any(word in f"{name} {interface}" for word in words):
                    cell = cells[name, interface]
                    is_cold = name.startswith("Site: push") or not (cell or interface == "Command")
                    cell.append(f"{milliseconds(work, server, is_cold):.0f}")
                    print(name, interface, *cell, file=sys.stderr)
    print_table(
        ("CPU ms at 1×/10×/100×", *INTERFACES),
        (
            (name, *("/".join(cells.get((name, interface), ())) for interface in INTERFACES))
            for name in dict.fromkeys(name for name, _ in cells)
        ),
    )
