"""One generated global 1/12° day through `oceanahead hindcast`: time and memory with one worker and with two.

python -m benchmarks.hindcast [MODEL]
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import xarray as xr
import zarr

from benchmarks.bodies import FIRST_DAY
from benchmarks.tables import print_table
from oceanahead.inference.local import local_model
from oceanahead.ocean.times import DAY, describe
from tests.support import COMMAND

LAT, LON = np.linspace(-80, 90, 2041), np.arange(4320) / 12 - 180


def generate(path: Path, days: int) -> None:
    """Drifting eddies, packed in 16 bits as providers do. Islands cover 30%, so that no block is skipped as land."""
    xr.Dataset(coords={"time": FIRST_DAY + DAY * np.arange(days), "lat": LAT, "lon": LON}).to_zarr(path, zarr_format=2)
    y, x = np.radians(LAT)[:, None].astype(np.float32), np.radians(LON).astype(np.float32)
    land = np.sin(9 * x) * np.cos(11 * y) > 0.25
    for name, turn in (("u", 0), ("v", np.pi / 2)):
        array = zarr.open_group(path, use_consolidated=False).create_array(
            name,
            shape=(days, len(LAT), len(LON)),
            chunks=(1, 512, 540),
            dtype="int16",
            fill_value=-32767,
            attributes={"_ARRAY_DIMENSIONS": ["time", "lat", "lon"], "units": "m/s", "scale_factor": 0.001},
        )
        for day in range(days):
            flow = 400 * np.sin(130 * x + 0.15 * day + turn) * np.cos(110 * y - 0.1 * day - turn)
            array[day] = np.where(land, -32767, flow).astype(np.int16)
    zarr.consolidate_metadata(path)


def measure(*arguments: object) -> tuple[float, float, float]:
    """Seconds from start to exit, the workers' CPU seconds, and the highest peak of any worker in GB (Linux)."""
    began, peak, cpu = time.perf_counter(), 0, {}
    with subprocess.Popen([*COMMAND, "hindcast", *map(str, arguments)], stdout=subprocess.DEVNULL) as command:
        while command.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):
                for worker in psutil.Process(command.pid).children():
                    cpu[worker.pid] = sum(worker.cpu_times()[:2])
                    status = Path(f"/proc/{worker.pid}/status").read_text()
                    peak = max(peak, int(status.partition("VmHWM:")[2].split()[0]) * 1024)
            time.sleep(0.25)
    if command.returncode:
        raise SystemExit(command.returncode)
    return time.perf_counter() - began, sum(cpu.values()), peak / 1e9


def main(name: str | None = None) -> None:
    model = local_model("current", name)
    days = model.manifest.window
    with TemporaryDirectory() as folder:
        store = Path(folder) / "global.zarr"
        generate(store, days)
        asked = (store, "--model", name or model.id.name, "--from", describe(FIRST_DAY + (days - 1) * DAY))
        runs = {count: measure(*asked, "-o", Path(folder) / f"{count}.zarr", "--workers", count) for count in (1, 2)}
    print(f"{model.id.name}, one day ahead on {len(LON):,} × {len(LAT):,} cells, from {days} days:\n")
    print_table(
        ("Workers", "Seconds", "Speed-up", "Workers' CPU seconds", "Peak GB in a worker"),
        (
            (count, f"{seconds:.1f}", f"{runs[1][0] / seconds:.2f}", f"{cpu:.1f}", f"{peak:.2f}")
            for count, (seconds, cpu, peak) in runs.items()
        ),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
