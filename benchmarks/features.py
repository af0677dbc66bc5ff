"""Each feature through each interface, on simulated inputs of 1, 10 and 100 times the size.

python -m benchmarks.features [WORD...]    only the rows whose names hold one of the words
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

import oceanahead
from benchmarks.bodies import eddies, monthly_profiles
from benchmarks.peers import QUIET
from benchmarks.tables import print_table
from oceanahead.inference.registry import Registry
from oceanahead.operations.planning import PlanInputs
from oceanahead.operations.planning_json import write_json_request
from oceanahead.routing.options import RouteOptions
from oceanahead.write import json, safetensors
from oceanahead.write.arrays import name_currents
from oceanahead.write.currents.dataset import to_dataset as currents_dataset
from oceanahead.write.currents.formats import CURRENT_FORMATS
from oceanahead.write.formats import JSON
from oceanahead.write.profiles.arrays import name_profiles
from oceanahead.write.profiles.dataset import to_dataset as profiles_dataset
from oceanahead.write.profiles.formats import SSP_FORMATS
from tests.support import Server, run_cli

# A grid's side and a profile's levels, for 1, 10 and 100 times the values.
SIZES = {"1×": (32, 37), "10×": (101, 370), "100×": (320, 3700)}
Jobs = Iterator[tuple[str, Callable[[], object]]]


class Interfaces:
    def __init__(self, url: str, folder: Path) -> None:
        self.http, self.client, self.folder = httpx.Client(base_url=url, timeout=600), oceanahead.Client(url), folder

    def post(self, path: str, body: bytes, media_type: str = JSON, **params: object) -> None:
        self.http.post(path, content=body, params=params, headers={"Content-Type": media_type}).raise_for_status()

    def command(self, *arguments: object) -> None:
        result = run_cli(*arguments, cwd=self.folder)
        assert result.returncode == 0, result.stderr


def forecasts(via: Interfaces, task: str, observed, named: dict, dataset, formats: dict) -> Jobs:
    post = partial(via.post, f"/predict/{task}")
    bodies = {"json": json.encode(named), "safetensors": safetensors.encode(named)}
    bodies |= {name: formats[name].write(observed, None) for name in ("netcdf", "csv")}
    binary = partial(post, bodies["safetensors"], formats["safetensors"].media_type)
    (via.folder / f"{task}.nc").write_bytes(bodies["netcdf"])
    for model in Registry():
        if model.manifest.task == task:
            yield f"{task}: HTTP, `{model.id.name}`", partial(binary, model=model.id.name, format="safetensors")
    yield f"{task}: HTTP, 10 steps", partial(binary, steps=10, format="safetensors")
    for name in ("json", "netcdf", "csv"):
        yield f"{task}: HTTP, {name} in", partial(post, bodies[name], formats[name].media_type, format="safetensors")
    for name in formats:
        if name != "safetensors":
            yield f"{task}: HTTP, {name} out", partial(binary, format=name)
    yield f"{task}: client", partial(getattr(via.client, f"forecast_{task}"), dataset)
    yield f"{task}: Python", partial(getattr(oceanahead, f"forecast_{task}"), dataset)
    yield f"{task}: command", partial(via.command, task, f"{task}.nc", "-o", "out.nc")


def routes(via: Interfaces, side: int) -> Jobs:
    field = eddies(side)
    dataset = currents_dataset(field)
    ends = [(float(field.grid.lat[side * n // 10]), float(field.grid.lon[side * n // 10])) for n in (4, 7)]
    dataset.to_netcdf(via.folder / "field.nc")
    start, goal = ("{},{}".format(*end) for end in ends)
    request = write_json_request(PlanInputs(RouteOptions(waypoints=ends, speed=0.5), field))
    yield "route: HTTP", partial(via.post, "/plan/route", request)
    yield "route: client", partial(via.client.plan_route, dataset, ends, speed=0.5)
    yield "route: Python", partial(oceanahead.plan_route, dataset, ends, speed=0.5)
    yield "route: command", partial(via.command, "route", "field.nc", "--from", start, "--to", goal, "--speed", 0.5)


def sites(via: Interfaces, side: int, levels: int) -> Jobs:
    name = f"side-{side}"
    for task, push, read, dataset in (
        ("current", via.client.push_currents, via.client.site_current, currents_dataset(eddies(side, 40))),
        ("ssp", via.client.push_casts, via.client.site_ssp, profiles_dataset(monthly_profiles(40, levels))),
    ):
        newer = (dataset.isel(time=[row]) for row in range(30, 40))
        yield "", partial(push, name, dataset.isel(time=slice(30)))
        yield f"site: client, push one more {task}", lambda push=push, newer=newer: push(name, next(newer))
        yield f"site: client, read {task}", partial(read, name)


def long_commands(via: Interfaces, side: int) -> Jobs:
    currents_dataset(eddies(side, 60)).to_netcdf(via.folder / "series.nc")
    yield "evaluate: command, 60 days, report", partial(via.command, "evaluate", "series.nc", "-o", "report.html")
    train = partial(via.command, "train", "w-p-att", "series.nc", "--epochs", 3)
    yield "train: command, `w-p-att`, 60 days, 3 epochs", lambda: train("-o", f"model-{time.time_ns()}")


def jobs(via: Interfaces, side: int, levels: int) -> Jobs:
    field, profiles = eddies(side), monthly_profiles(48, levels)
    yield from forecasts(via, "current", field, name_currents(field), currents_dataset(field), CURRENT_FORMATS)
    yield from forecasts(via, "ssp", profiles, name_profiles(profiles), profiles_dataset(profiles), SSP_FORMATS)
    yield from routes(via, side)
    yield from sites(via, side, levels)
    yield from long_commands(via, side)


def milliseconds(job: Callable[[], object], is_warm: bool) -> float:
    """The best of up to five runs; fewer of a slow job."""
    seconds: list[float] = []
    while len(seconds) < 2 - is_warm or (len(seconds) < 5 and sum(seconds) < 1):
        began = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - began)
    return 1000 * min(seconds)


if __name__ == "__main__":
    words, times = sys.argv[1:] or [""], {}
    with TemporaryDirectory() as folder:
        os.environ["OCEANAHEAD_CACHE"] = "false"
        with Server(**QUIET) as server:
            via = Interfaces(server.url, Path(folder))
            for size in SIZES.values():
                for name, job in jobs(via, *size):
                    if not name and any(word in "site" for word in words):
                        job()
                    elif name and any(word in name for word in words):
                        row = times.setdefault(name, [])
                        row.append(milliseconds(job, is_warm=bool(row)))
    print_table(
        ("Wall time, ms", *SIZES), ((name, *(f"{ms:,.{int(ms < 20)}f}" for ms in row)) for name, row in times.items())
    )
