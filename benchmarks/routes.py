"""The route planner against closed forms and against a frozen A*: `python -m benchmarks.routes`."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from fastapi.testclient import TestClient
from scipy.ndimage import gaussian_filter

from benchmarks.frozen_astar import FrozenAStar
from benchmarks.regional_download import unpacking_seconds, write_download
from benchmarks.route_cases import FIRST_DAY, SPEED, Case, all_cases
from oceanahead.api.app import create_app
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY
from oceanahead.operations.planning import PlanInputs
from oceanahead.operations.planning_json import write_json_request
from oceanahead.routing.options import RouteOptions
from oceanahead.routing.planner import plan
from oceanahead.settings import Settings
from oceanahead.write.currents.formats import CURRENT_FORMATS
from oceanahead.write.formats import JSON

_SEEDS = range(3)
_CELLS_IN_DEGREE = 12


def eddies(cells: int, seed: int, typical_speed: float) -> Field:
    """Ten simulated days of drifting eddies, about 200 km across, among islands, at 1/12°."""
    random = np.random.default_rng(seed)
    stream = gaussian_filter(random.standard_normal((10, cells, cells), np.float32), (6, 7, 7), mode="reflect")
    u, v = -np.gradient(stream, axis=1), np.gradient(stream, axis=2)
    scale = typical_speed / np.sqrt(np.mean(u**2 + v**2))
    height = gaussian_filter(random.standard_normal((cells, cells)), 6)
    land = height > np.quantile(height, 0.95)
    land[: cells // 6, : cells // 6] = land[-cells // 6 :, -cells // 6 :] = False
    u, v = (np.where(land, np.nan, scale * part).astype(np.float32) for part in (u, v))
    axis = (np.arange(cells) - cells / 2) / _CELLS_IN_DEGREE
    return Field.of(u=u, v=v, time=FIRST_DAY + DAY * np.arange(10), lat=axis + 20, lon=axis - 50)


def crossing(field: Field, cells: int) -> RouteOptions:
    """North-east from near the south-west corner, by `cells` each way."""
    assert field.grid.lat is not None
    assert field.grid.lon is not None
    ends = [(float(field.grid.lat[k]), float(field.grid.lon[k])) for k in (15, 15 + cells)]
    return RouteOptions(waypoints=tuple(ends), speed=SPEED)


def cpu_ms(work: Callable[[], object], repeats: int = 2) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(1000 * (time.process_time() - start))
    return min(times)


def frozen_astar(field: Field, mission: RouteOptions) -> None:
    assert field.grid.lat is not None
    assert field.grid.lon is not None
    FrozenAStar(field.u[0], field.v[0], field.grid.lat, field.grid.lon, SPEED).waypoints(
        *(stop.place for stop in mission.waypoints)
    )


def closed_forms() -> None:
    def error(case: Case, most: int, radius: float | None) -> float:
        mission = RouteOptions(waypoints=tuple(case.waypoints), max_waypoints=most, radius=radius, bathymetry="none")
        return plan(case.field, mission).route.duration_hours / case.least_hours - 1

    print("| Current | Cases | Largest error, 7 waypoints | 9 waypoints | 7, default radius |\n|---|---|---|---|---|")
    for kind, group in groupby(all_cases(), lambda case: case.kind):
        cases = list(group)
        # The closed forms are times to a point. With the default radius, the glider is there up to 1 km sooner.
        errors = (max((error(case, *way) for case in cases), key=abs) for way in ((7, 10), (9, 10), (7, None)))
        print(f"| {kind} | {len(cases)} | {' | '.join(f'{each:+.2%}' for each in errors)} |")


def speed() -> None:
    print("\n| Trip | RMS current, m/s | Frozen A*, ms | Planner, ms | With the range, ms | Times faster, with it |")
    print("|---|---|---|---|---|---|")
    for trip, cells in (("250 km", 20), ("Across the grid, 3,400 km", 269)):
        for typical_speed in (0.1, 0.25):
            rows = []
            for seed in _SEEDS:
                field = eddies(300, seed, typical_speed)
                mission = crossing(field, cells)
                std = np.full_like(field.u, typical_speed / 4)
                uncertain = field.with_variables(u_std=std, v_std=std)
                theirs = cpu_ms(partial(frozen_astar, field, mission), 1)
                ours = cpu_ms(partial(plan, field, mission.model_copy(update={"sea_error": 0.0})))
                ranged = cpu_ms(partial(plan, uncertain, mission))
                rows.append((theirs, ours, theirs / ranged, ranged))
            theirs, ours, ratio, ranged = (median(column) for column in zip(*rows, strict=True))
            least = min(row[2] for row in rows)
            print(
                f"| {trip} | {typical_speed} | {theirs:.0f} | {ours:.0f} | {ranged:.0f} "
                f"| {ratio:.0f} (least {least:.0f}) |"
            )


def memory() -> None:
    print("\n| Grid | The field, MiB | Planner's peak, MiB |\n|---|---|---|")
    for cells in (150, 300, 600, 1200):
        field = eddies(cells, 0, 0.1)
        tracemalloc.start()
        plan(field, crossing(field, 119))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        print(f"| {cells} × {cells} | {2 * field.u.nbytes / 2**20:.0f} | {peak / 2**20:.0f} |")


def interfaces() -> None:
    print("\n| Grid | Body, MiB | HTTP json, ms | HTTP png, ms | Command line, s |\n|---|---|---|---|---|")
    with TestClient(create_app(Settings()), base_url="http://127.0.0.1") as http, TemporaryDirectory() as folder:
        for cells in (60, 300):
            field = eddies(cells, 0, 0.1)
            mission = crossing(field, 20)
            body = write_json_request(PlanInputs(mission, field))

            def post(name: str, body: bytes = body) -> None:
                http.post(f"/plan/route?format={name}", content=body, headers={"Content-Type": JSON}).raise_for_status()

            as_json, as_png = (cpu_ms(partial(post, name)) for name in ("json", "png"))
            path = Path(folder, "field.nc")
            path.write_bytes(CURRENT_FORMATS["netcdf"].write(field, None))
            start, goal = ("{},{}".format(*stop.place) for stop in mission.waypoints)
            seconds = command_seconds("route", str(path), "--from", start, "--to", goal)
            print(f"| {cells} × {cells} | {len(body) / 2**20:.1f} | {as_json:.0f} | {as_png:.0f} | {seconds:.1f} |")


def regional() -> None:
    print("\n| From the regional download to a Slocum file | CPU s | Unpacking, s | Ratio |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        paths = write_download(Path(folder))
        unpacking = unpacking_seconds(paths)
        for dive_depth in (1000, 200):
            trip = f"--from 28,-62 --to 29.5,-60 --depart 2024-03-20 --dive-depth {dive_depth} --format slocum"
            seconds = command_seconds("route", folder, *trip.split())
            print(f"| Diving to {dive_depth} m | {seconds:.1f} | {unpacking:.1f} | {seconds / unpacking:.1f} |")


def command_seconds(*arguments: str) -> float:
    began = sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", "oceanahead", *arguments], check=True, capture_output=True)
    return sum(os.times()[2:4]) - began


if __name__ == "__main__":
    closed_forms()
    speed()
    memory()
    interfaces()
    regional()
