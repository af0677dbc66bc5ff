"""What guarding a request costs, and the service under overload: python -m benchmarks.operations"""

import asyncio
import logging
import os
import statistics
import subprocess
import time
from collections import Counter
from contextlib import redirect_stderr
from tempfile import TemporaryDirectory, TemporaryFile
from unittest.mock import patch

import httpx

from benchmarks.bodies import bare_points
from benchmarks.load import Call, resident_megabytes
from benchmarks.tables import print_table
from oceanahead.ocean.limits import MIB
from oceanahead.settings import Settings
from oceanahead.write import safetensors
from oceanahead.write.formats import SAFETENSORS
from tests.support import Server

REQUESTS, FLOOD_SECONDS = 5000, 10
HEADERS = {"host": "localhost:8000", "accept": "*/*", "content-length": "160000", "authorization": "Bearer key"}


async def route(scope, receive, send):
    """Reads a body that comes in two pieces, as a small forecast's does, and answers."""
    await receive()
    await receive()
    headers = [(b"x-cache", b"miss"), (b"content-length", b"2"), (b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": b"{}"})


async def microseconds(app) -> float:
    headers = [(name.encode(), value.encode()) for name, value in HEADERS.items()]
    scope = {"type": "http", "method": "POST", "path": "/predict/current", "headers": headers, "client": ("::1", 1)}
    piece = {"type": "http.request", "body": bytes(80_000)}

    async def receive():
        return piece

    async def send(message):
        assert message.get("status", 200) == 200

    began = time.process_time()
    for _ in range(REQUESTS):
        await app(scope, receive, send)
    await asyncio.sleep(0.2)  # The log is written.
    return 1e6 * (time.process_time() - began) / REQUESTS


def guard_costs():
    with (
        TemporaryDirectory() as shared,
        # The dearer way to count, which several workers need. The library reads this when it is imported.
        patch.dict(os.environ, PROMETHEUS_MULTIPROC_DIR=shared),
        TemporaryFile("w", 1) as log,
        redirect_stderr(log),
    ):
        from oceanahead.api.app import guarded
        from oceanahead.api.metrics import Metrics

        logging.getLogger("oceanahead").setLevel(logging.INFO)
        for name, keys in (("No keys", ""), ("Three keys", "a,b,key")):
            app = guarded(route, Settings(api_keys=keys), Metrics())
            added = [asyncio.run(microseconds(app)) - asyncio.run(microseconds(route)) for _ in range(5)]
            yield name, f"{statistics.median(added):.1f}"


async def flood(server: Server, clients: int, points: int, stalled: int) -> tuple:
    """`clients` post for a while, waiting as a 503 asks, beside stalled uploads and one client of small bodies."""
    body, statuses = safetensors.encode(bare_points(points)), Counter()
    end = time.monotonic() + FLOOD_SECONDS
    head = f"POST /predict/current HTTP/1.1\r\nHost: localhost\r\nContent-Type: {SAFETENSORS}\r\n"
    idle = [(await asyncio.open_connection("127.0.0.1", server.port))[1] for _ in range(stalled)]
    for writer in idle:
        writer.write(f"{head}Content-Length: {100 * MIB}\r\n\r\n".encode() + bytes(MIB // 2))

    async def pieces():
        for start in range(0, len(body), MIB):
            yield body[start : start + MIB]

    async def client(http):
        headers = {"Content-Type": SAFETENSORS, "Accept": SAFETENSORS, "Content-Length": str(len(body))}
        while time.monotonic() < end:
            response = await http.post("/predict/current?model=w-p-att", content=pieces(), headers=headers)
            statuses[response.status_code] += 1
            await asyncio.sleep(int(response.headers.get("Retry-After", 0)))

    small = Call(server, "/predict/current?model=w-p-att", safetensors.encode(bare_points(100)), SAFETENSORS)
    async with httpx.AsyncClient(base_url=server.url, timeout=120, limits=httpx.Limits(max_connections=None)) as http:
        (seconds, _), *_ = await asyncio.gather(small.repeat(50, 0.1), *(client(http) for _ in range(clients)))
    for writer in idle:
        writer.close()
    return (
        f"{clients} × {len(body) / 1e6:.0f} MB" + f", and {stalled} stalled uploads" * bool(stalled),
        ", ".join(f"{count} × {status}" for status, count in sorted(statuses.items())),
        f"{1000 * statistics.median(seconds):.0f}",
        f"{resident_megabytes(server, peak=True):.0f}",
    )


def floods():
    for load in ((2, 1_250_000, 0), (16, 1_250_000, 0), (64, 1_250_000, 0), (2, 1_250_000, 800)):
        with Server(env={"OCEANAHEAD_CACHE": "false"}, stderr=subprocess.DEVNULL) as server:
            yield asyncio.run(flood(server, *load))


if __name__ == "__main__":
    print_table(["Access, id, log line, metrics and admission", "CPU µs for each request"], list(guard_costs()))
    print_table(["Clients", "Their answers", "A small request meanwhile, median ms", "Peak MB"], floods())
