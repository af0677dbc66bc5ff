"""How long heavy requests hold up `/health`, and the memory that they leave held: `python -m benchmarks.stalls`."""

import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks.bodies import eddies, monthly_profiles
from benchmarks.regional_download import write_download
from benchmarks.tables import print_table
from oceanahead.ocean.times import DAY
from oceanahead.write import json, safetensors
from oceanahead.write.arrays import name_currents
from oceanahead.write.currents.formats import CURRENT_FORMATS
from oceanahead.write.formats import CSV, JSON, SAFETENSORS
from oceanahead.write.profiles.arrays import name_profiles
from tests.support import Server

LONGEST_STALL_SECONDS = 0.1


def requests(folder: Path) -> Iterator[tuple[str, str, dict[str, Any]]]:
    def body(named: dict[str, Any], media_type: str = SAFETENSORS) -> dict[str, Any]:
        encode = json.encode if media_type == JSON else safetensors.encode
        return {"content": encode(named), "headers": {"Content-Type": media_type}}

    def profiles(count: int, levels: int) -> dict[str, Any]:
        named = name_profiles(monthly_profiles(count, 40))
        many = named["depth"][-1] * (1 + np.arange(levels)) / levels
        speed = named["sound_speed"][:, named["depth"].searchsorted(many).clip(max=39)]
        return body(named | {"depth": many, "sound_speed": speed})

    for _ in range(2):  # These make the next one's kind a quick one.
        yield "1,300 profiles of 58 levels", "/predict/ssp?steps=24&depth_step=50", profiles(1300, 58)
    yield "3 profiles of 25,000 levels", "/predict/ssp?steps=24&depth_step=50", profiles(3, 25_000)
    yield "3 profiles of 250,000 levels", "/predict/ssp?steps=8", profiles(3, 250_000)
    deep = "/predict/ssp?steps=24&depth_step=0.01&bottom_depth=11000"
    for name in ("json", "safetensors", "netcdf"):
        yield f"Centimetres to 11,000 m, as {name}", f"{deep}&format={name}", profiles(6, 30)
    decimetres = "/predict/ssp?steps=24&depth_step=0.1&bottom_depth=11000"
    yield "Decimetres to 11,000 m, as csv", f"{decimetres}&format=csv", profiles(6, 30)
    grid = name_currents(eddies(500))
    yield "500 × 500 × 10 days of JSON", "/predict/current?steps=3", body(grid, JSON)
    for name in ("csv", "png"):
        yield f"The same of safetensors, as {name}", f"/predict/current?format={name}", body(grid)
    one = monthly_profiles(1, 2000)
    casts = [
        {"time": f"{one.time[0] - day * DAY}", "depth": one.depth, "sound_speed": one.sound_speed[0]}
        for day in range(1000)
    ]
    yield "1,000 casts of 2,000 samples, as JSON", "/predict/ssp", body({"casts": casts}, JSON)
    table = {"content": CURRENT_FORMATS["csv"].write(eddies(320), None), "headers": {"Content-Type": CSV}}
    yield "320 × 320 × 10 days of CSV", "/predict/current", table
    files = [("files", (path.name, path.read_bytes())) for path in write_download(folder)]
    yield "The regional download", "/predict/current?steps=10&depth_average=1000&format=netcdf", {"files": files}


def send(url: str, arguments: dict[str, Any]) -> tuple[int, int]:
    with httpx.stream("POST", url, timeout=300, **arguments) as response:
        return response.status_code, sum(map(len, response.iter_raw()))


def probe(server: Server, http: httpx.Client) -> tuple[float, float]:
    """How long `/health` took, and the service's CPU time meanwhile, which other programs' load does not stretch."""
    service = psutil.Process(server.process.pid)
    before, seconds = sum(service.cpu_times()[:2]), http.get("/health", timeout=60).elapsed.total_seconds()
    return seconds, sum(service.cpu_times()[:2]) - before


def megabytes(server: Server, name: str) -> int:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition(f"{name}:")[2].split()[0]) // 1024


def measure(folder: Path) -> Iterator[tuple[Any, ...]]:
    env = {"OCEANAHEAD_CACHE": "false", "OCEANAHEAD_LOG_LEVEL": "warning"}
    with Server(env=env) as server, httpx.Client(base_url=server.url) as http, ProcessPoolExecutor(1) as sender:
        for name, path, arguments in requests(folder):
            sent, probes = sender.submit(send, server.url + path, arguments), [(0.0, 0.0)]
            while not sent.done():
                probes.append(probe(server, http))
                time.sleep(0.01)
            longest, busy = np.max(probes, axis=0)
            status, size = sent.result()
            verdict = "" if min(longest, busy) <= LONGEST_STALL_SECONDS else "missed"
            yield (
                name,
                status,
                f"{size / 1e6:.1f}",
                f"{longest:.3f}",
                f"{busy:.2f}",
                megabytes(server, "VmRSS"),
                verdict,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        rows = measure(Path(sys.argv[1] if sys.argv[1:] else temporary))
        print_table(
            ["Request", "Status", "Answer, MB", "Longest /health, s", "In CPU s", "Held afterwards, MB", ""], rows
        )
