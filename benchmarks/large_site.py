"""A site of the regional download, in the service's CPU seconds: `python -m benchmarks.large_site [FOLDER]`."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import httpx

from benchmarks.load import cpu_seconds
from benchmarks.regional_download import DEPTH, write_download
from benchmarks.tables import print_table
from oceanahead.settings import sqlite_url
from tests.support import Server

SIZE, HISTORY = 240, 28
ROUTES = [[(25, -62), (26, -60.5)], [(33, -58), (31.8, -56.5)], [(28, -55), (29, -53.6)]]


def measure(server: Server, http: httpx.Client, files: list[Path], database: Path) -> Iterator[tuple[str, str, str]]:
    def cost(request: Callable[[], httpx.Response]) -> float:
        before, response = cpu_seconds(server), request()
        assert response.is_success, response.text
        return cpu_seconds(server) - before

    def upload(path: str, paths: list[Path], **query: Any) -> float:
        parts = [("files", (file.name, file.read_bytes())) for file in paths]
        return cost(lambda: http.post(path, files=parts, params=query))

    def route(site: str, waypoints: list[tuple[float, float]]) -> float:
        body = {"site": site, "waypoints": [{"lat": lat, "lon": lon} for lat, lon in waypoints]}
        return cost(lambda: http.post("/plan/route", json=body))

    def point(**query: Any) -> float:
        return cost(lambda: http.get("/sites/large/current", params=query))

    # Libraries load, and the planner is compiled, on a site of one level.
    upload("/sites/warm/currents", files[:3], max_depth=DEPTH[1] + 1)
    http.post("/plan/route", json={"site": "warm", "waypoints": ROUTES[2], "bathymetry": "none"})
    yield f"First push, of {HISTORY} days", f"{upload('/sites/large/currents', files[:HISTORY]):.2f}", ""
    upload("/sites/large/currents", files[HISTORY : HISTORY + 1])
    before = database.stat().st_size
    push = upload("/sites/large/currents", files[HISTORY + 1 :])
    grown = (database.stat().st_size - before) / (2 * 4 * len(DEPTH) * SIZE**2)
    yield "One more day", f"{push:.2f}", f"The file grew by {grown:.2f} of the day's float32, before any pruning"
    first = route("large", ROUTES[0])
    yield "First route", f"{first:.2f}", ""
    for name, seconds in (
        ("Another route", lambda: route("large", ROUTES[1])),
        ("One point, 1 day", lambda: point(lat=30, lon=-60)),
        ("One point, 10 days", lambda: point(lat=32, lon=-57, steps=10)),
        ("One point, 10 days, averaged to 200 m", lambda: point(lat=27, lon=-58, steps=10, depth_average=200)),
        ("The same point again", lambda: point(lat=27, lon=-58, steps=10, depth_average=200)),
    ):
        yield name, f"{(taken := seconds()):.2f}", f"{taken / first:.3f} of the first route"
    whole = point(steps=10, format="safetensors")
    yield "The whole forecast, 10 days", f"{whole:.2f}", f"One more day costs {push / whole:.2f} of it"
    before = database.stat().st_size
    deleting = cost(lambda: http.delete("/sites/large"))
    yield "Deleting", f"{deleting:.2f}", f"{before / 1e6:.0f} MB to {database.stat().st_size / 1e6:.0f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        download = write_download(Path(sys.argv[1] if sys.argv[1:] else temporary), SIZE, HISTORY + 2)
        file = Path(temporary, "sites.db")
        env = {"OCEANAHEAD_DATABASE_URL": sqlite_url(file), "OCEANAHEAD_LOG_LEVEL": "warning"}
        with Server(env=env) as running, httpx.Client(base_url=running.url, timeout=600) as client:
            print_table(["Request", "CPU seconds", ""], measure(running, client, download, file))
