"""A lean HTTP client for loading a server on loopback, and what that costs the server."""

import asyncio
import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

import psutil

from tests.support import Listener

Burst = Callable[[int], object]


class Call(NamedTuple):
    server: Listener
    path: str
    body: bytes = b""
    media_type: str = "application/json"

    async def repeat(self, count: int, pause: float = 0) -> tuple[list[float], bytes]:
        """Seconds for each of `count` requests on one connection, and the last answer. Any but a 200 raises."""
        head = (
            f"{'POST' if self.body else 'GET'} {self.path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Content-Type: {self.media_type}\r\nContent-Length: {len(self.body)}\r\n\r\n"
        )
        message, seconds = head.encode() + self.body, []
        began = time.perf_counter()
        reader, writer = await asyncio.open_connection("127.0.0.1", self.server.port, limit=2**24)
        try:
            for _ in range(count):
                writer.write(message)
                headers = (await reader.readuntil(b"\r\n\r\n")).lower()
                answer = await reader.readexactly(int(headers.partition(b"content-length:")[2].split()[0]))
                if not headers.startswith(b"http/1.1 200"):
                    raise ConnectionError(f"{self.path}: {headers[:30]!r} {answer[:200]!r}")
                seconds.append(time.perf_counter() - began)
                if pause:
                    await asyncio.sleep(pause)
                began = time.perf_counter()
        finally:
            writer.close()
        return seconds, answer

    def __call__(self, count: int = 1) -> bytes:
        return asyncio.run(self.repeat(count))[1]


def cpu_milliseconds(contenders: Mapping[str, tuple[Listener, Burst]], rounds: int = 7) -> dict[str, float]:
    """Server CPU for each request: the median of rounds in which the contenders take turns."""
    counts = {}
    for name, (_, burst) in contenders.items():
        burst(2)
        began = time.perf_counter()
        burst(3)
        # Long enough that the clock's 10 ms tick hardly matters.
        counts[name] = max(2, round(3 * 0.4 / (time.perf_counter() - began)))
    costs: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, (server, burst) in contenders.items():
            process = psutil.Process(server.process.pid)
            before, done = sum(process.cpu_times()[:2]), 0
            while (spent := sum(process.cpu_times()[:2]) - before) < 0.5:
                burst(counts[name])
                done += counts[name]
            costs[name].append(1000 * spent / done)
    return {name: statistics.median(values) for name, values in costs.items()}


def cpu_seconds(server: Listener | None = None) -> float:
    """Of a server with the processes that read its uploads, or else of this process with the commands that it ran."""
    if server is None:
        return sum(psutil.Process().cpu_times()[:4])
    service = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:4]) for process in (service, *service.children(recursive=True)))


def resident_megabytes(server: Listener, peak: bool = False) -> float:
    """Of the server and its children. Peaks are read from Linux's /proc."""
    process = psutil.Process(server.process.pid)
    field = "VmHWM:" if peak else "VmRSS:"
    total = 0
    for member in (process, *process.children(recursive=True)):
        with open(f"/proc/{member.pid}/status") as status:  # noqa: PTH123
            total += sum(int(line.split()[1]) for line in status if line.startswith(field))
    return total / 1024
