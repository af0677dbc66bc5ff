"""OceanAhead beside MLServer and a plain pydantic route, all running the bundled P-ATT graph.

python -m benchmarks.servers MLSERVER_ENVIRONMENT [SECTION...]
"""

import asyncio
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson

from benchmarks.bodies import bare_points, eddies, monthly_profiles, realistic_grid
from benchmarks.load import Burst, Call, cpu_milliseconds, resident_megabytes
from benchmarks.peers import HERE, QUIET, MLServer, PydanticRoute
from benchmarks.tables import print_table
from oceanahead.write import json, safetensors
from oceanahead.write.arrays import name_currents
from oceanahead.write.formats import SAFETENSORS
from oceanahead.write.profiles.arrays import name_profiles
from tests.support import Server

P_ATT = "/predict/current?model=p-att"
GRIDS = {2010: (30, 67), 100_000: (250, 400)}


class Bench:
    def __init__(self, stack: ExitStack, environment: Path) -> None:
        self.scratch = Path(stack.enter_context(TemporaryDirectory()))
        self.environment = environment
        self.mlserver = stack.enter_context(MLServer(environment, self.scratch))
        self.pydantic = stack.enter_context(PydanticRoute())
        self.ours = stack.enter_context(uncached())

    def as_json(self, named: dict, path: str = P_ATT) -> Call:
        return Call(self.ours, path, json.encode(named))

    def as_binary(self, named: dict) -> Call:
        return Call(self.ours, f"{P_ATT}&format=safetensors", safetensors.encode(named), SAFETENSORS)

    def plain_route(self, named: dict) -> Call:
        return Call(self.pydantic, self.pydantic.path, json.encode(named))

    def rest(self, named: dict) -> Call:
        inputs = [{"name": n, "datatype": "FP32", "shape": x.shape, "data": x.ravel()} for n, x in named.items()]
        return Call(self.mlserver, MLServer.path, orjson.dumps({"inputs": inputs}, option=orjson.OPT_SERIALIZE_NUMPY))

    @contextmanager
    def grpc(self, named: dict, packing: str) -> Iterator[Burst]:
        arrays = self.scratch / f"{packing}.npz"
        np.savez(arrays, **named)
        command = [self.mlserver.python, HERE / "mlserver_grpc_load.py", str(self.mlserver.grpc_port), arrays, packing]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:

            def burst(count: int) -> None:
                print(count, file=driver.stdin, flush=True)
                if driver.stdout.readline() != "done\n":
                    raise ConnectionError("MLServer's gRPC did not answer")

            yield burst


def uncached() -> Server:
    return Server(env={"OCEANAHEAD_CACHE": "false"}, **QUIET)


def costs(**calls: Call) -> dict[str, float]:
    return cpu_milliseconds({name: (call.server, call) for name, call in calls.items()})


def cpu(bench: Bench) -> None:
    measured = {}
    for points, grid in GRIDS.items():
        bare, realistic = bare_points(points), realistic_grid(*grid)
        calls = {
            "FastAPI with pydantic lists": bench.plain_route(bare),
            "MLServer, REST": bench.rest(bare),
            "OceanAhead, JSON": bench.as_json(bare),
            "OceanAhead, JSON, realistic": bench.as_json(realistic),
            "OceanAhead, safetensors": bench.as_binary(bare),
            "OceanAhead, safetensors, realistic": bench.as_binary(realistic),
        }
        theirs = orjson.loads(calls["MLServer, REST"]())["outputs"][0]["data"]
        np.testing.assert_allclose(orjson.loads(calls["OceanAhead, JSON"]())["u"][0], theirs, atol=1e-6)
        with bench.grpc(bare, "raw") as raw, bench.grpc(bare, "typed") as typed:
            grpc = {"raw": (bench.mlserver, raw), "typed": (bench.mlserver, typed)}
            cost = cpu_milliseconds({name: (call.server, call) for name, call in calls.items()} | grpc)
        cost["MLServer, gRPC"] = min(cost.pop("raw"), cost.pop("typed"))
        measured[f"{points:,} points"] = cost

    def ratio(over: str, under: str) -> list[str]:
        return [f"{cost[over] / cost[under]:.2f}×" for cost in measured.values()]

    print_table(
        ("Server CPU for each request, ms", *measured),
        ((name, *(f"{cost[name]:.3g}" for cost in measured.values())) for name in sorted(cost)),
    )
    print_table(
        ("Ratio", *measured, "Target"),
        [
            ("MLServer REST over our JSON", *ratio("MLServer, REST", "OceanAhead, JSON"), "2.5× and 3.5× or more"),
            (
                "MLServer gRPC over our safetensors",
                *ratio("MLServer, gRPC", "OceanAhead, safetensors"),
                "3× and 8× or more",
            ),
            *(
                (
                    f"Realistic over bare, {kind}",
                    *ratio(f"OceanAhead, {kind}, realistic", f"OceanAhead, {kind}"),
                    "1.4× or less",
                )
                for kind in ("JSON", "safetensors")
            ),
        ],
    )


def defaults(bench: Bench) -> None:
    currents, profiles = name_currents(eddies(45)), name_profiles(monthly_profiles(48, 58))
    with Server(**QUIET) as cached:
        gyre, strata = bench.as_json(currents, "/predict/current"), bench.as_json(profiles, "/predict/ssp")
        calls = {
            "P-ATT in a plain pydantic route, 2,010 points": bench.plain_route(bare_points(2010)),
            "`gyre`, 45 × 45": gyre,
            "`gyre`, 45 × 45, cache hit": gyre._replace(server=cached),
            "`gyre`, 142 × 142": bench.as_json(name_currents(eddies(142)), "/predict/current"),
            "`gyre`, 450 × 450": bench.as_json(name_currents(eddies(450)), "/predict/current"),
            "`strata`, 48 profiles × 58 levels": strata,
            "`strata`, 48 profiles × 58 levels, cache hit": strata._replace(server=cached),
            "`strata`, 48 profiles × 580 levels": bench.as_json(
                name_profiles(monthly_profiles(48, 580)), "/predict/ssp"
            ),
        }
        print_table(
            ("JSON request, one step", "Server CPU, ms"), ((n, f"{ms:.3g}") for n, ms in costs(**calls).items())
        )


def crowd(bench: Bench) -> None:
    async def together(call: Call) -> tuple[str, ...]:
        results = await asyncio.gather(*(call.repeat(10) for _ in range(200)), return_exceptions=True)
        seconds = [s for result in results if not isinstance(result, BaseException) for s in result[0]]
        failed = sum(isinstance(result, BaseException) for result in results)
        return (*(f"{1000 * value:.0f}" for value in np.percentile(seconds, [50, 99])), str(failed))

    async def beside_large(probe: Call) -> tuple[str, ...]:
        large = asyncio.create_task(bench.as_json(bare_points(100_000)).repeat(40))
        seconds = []
        while not large.done():
            seconds += (await probe.repeat(20, pause=0.002))[0]
        await large
        return (*(f"{1000 * value:.1f}" for value in np.percentile(seconds, [50, 99])), "0")

    small = bare_points(2010)
    runs = {
        "200 clients, MLServer REST": together(bench.rest(small)),
        "200 clients, OceanAhead JSON": together(bench.as_json(small)),
        "`/health` during 100,000-point requests": beside_large(Call(bench.ours, "/health")),
        "2,010 points during 100,000-point requests": beside_large(bench.as_json(small)),
    }
    print_table(("Latency, ms", "Median", "p99", "Failed clients"), ((n, *asyncio.run(run)) for n, run in runs.items()))


def footprint(bench: Bench) -> None:
    def started(server: Server | MLServer, call: Call) -> tuple[str, str]:
        began = time.perf_counter()
        with server:
            while True:
                try:
                    call._replace(server=server)()
                    break
                except ConnectionError:  # MLServer listens before its model is loaded.
                    time.sleep(0.02)
                    if time.perf_counter() - began > 60:
                        raise
            return f"{time.perf_counter() - began:.2f}", f"{resident_megabytes(server):.0f}"

    def peak(call: Call, decoded: int) -> tuple[str, str]:
        with uncached() as server:
            bench.as_json(bare_points(10))._replace(server=server)()
            idle = resident_megabytes(server)
            answer = call._replace(server=server)(3)
            growth, size = (
                resident_megabytes(server, peak=True) - idle,
                (len(call.body) + decoded + len(answer)) / 2**20,
            )
        return f"{growth:.0f}", f"{growth / size:.1f}×"

    tiny = bare_points(10)
    print_table(
        ("Server", "Seconds to the first answer", "Idle MB"),
        [
            ("MLServer", *started(MLServer(bench.environment, bench.scratch), bench.rest(tiny))),
            ("OceanAhead", *started(uncached(), bench.as_json(tiny))),
        ],
    )
    large, huge, grid = bare_points(100_000), bare_points(800_000), name_currents(eddies(900))
    calls = {
        "P-ATT, JSON, 100,000 points": (bench.as_json(large), large),
        "P-ATT, JSON, 800,000 points": (bench.as_json(huge), huge),
        "P-ATT, safetensors, 800,000 points": (bench.as_binary(huge), huge),
        "`gyre`, JSON, 900 × 900, 10 steps": (bench.as_json(grid, "/predict/current?steps=10"), grid),
    }
    print_table(
        ("Request", "Peak MB over idle", "Over body + decoded input + answer"),
        ((name, *peak(call, 2 * named["u"].nbytes)) for name, (call, named) in calls.items()),
    )


if __name__ == "__main__":
    sections = {section.__name__: section for section in (cpu, defaults, crowd, footprint)}
    with ExitStack() as stack:
        bench = Bench(stack, Path(sys.argv[1]))
        for name in sys.argv[2:] or sections:
            sections[name](bench)
