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
    FrozenAStar(field.u[0], field.v[0], field.grid.lat, field.grid.lon, SPEED).waypoints(*mission.waypoints)


def closed_forms() -> None:
    def error(case: Case, most: int) -> float:
        mission = RouteOptions(waypoints=tuple(case.waypoints), max_waypoints=most)
        return plan(case.field, mission).route.duration_hours / case.least_hours - 1

    print("| Current | Cases | Largest error, 7 waypoints | 9 waypoints |\n|---|---|---|---|")
    for kind, group in groupby(all_cases(), lambda case: case.kind):
        cases = list(group)
        few, more = (max(abs(error(case, most)) for case in cases) for most in (7, 9))
        print(f"| {kind} | {len(cases)} | {few:.2%} | {more:.2%} |")


def speed() -> None:
    print("\n| Trip | RMS current, m/s | Frozen A*, ms | Planner, ms | Times faster | With the range, ms |")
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
                ours, ranged = (cpu_ms(partial(plan, each, mission)) for each in (field, uncertain))
                rows.append((theirs, ours, theirs / ours, ranged))
            theirs, ours, ratio, ranged = (median(column) for column in zip(*rows, strict=True))
            least = min(row[2] for row in rows)
            print(
                f"| {trip} | {typical_speed} | {theirs:.0f} | {ours:.0f} | {ratio:.0f} (least {least:.0f}) "
                f"| {ranged:.0f} |"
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
            start, goal = ("{},{}".format(*place) for place in mission.waypoints)
            began = sum(os.times()[2:4])
            command = [sys.executable, "-m", "oceanahead", "route", str(path), "--from", start, "--to", goal]
            subprocess.run(command, check=True, capture_output=True)
            seconds = sum(os.times()[2:4]) - began
            print(f"| {cells} × {cells} | {len(body) / 2**20:.1f} | {as_json:.0f} | {as_png:.0f} | {seconds:.1f} |")


if __name__ == "__main__":
    closed_forms()
    speed()
    memory()
    interfaces()
