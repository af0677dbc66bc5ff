"""Reading files: `python -m benchmarks.reading`.

The currents are simulated, in files laid out as Copernicus's daily ones: packed, compressed, with
temperature and salinity beside the currents.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import netCDF4
import numpy as np
import xarray as xr

from benchmarks.regional_download import unpacking_seconds, write_download
from benchmarks.tables import print_table
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions

LEAST_SPEED_UP = 2.0
# Reading ten years may take this much more memory than reading their last month.
MOST_EXTRA_MIB = 30
VARIABLES = {
    "uo": ("eastward_sea_water_velocity", "m s-1"),
    "vo": ("northward_sea_water_velocity", "m s-1"),
    "thetao": ("sea_water_potential_temperature", "degrees_C"),
    "so": ("sea_water_salinity", "1e-3"),
}
FORECAST = """
import sys, time
import oceanahead, oceanahead.read.fields.files
oceanahead.forecast_current(sys.argv[2])
start = time.process_time()
forecast = oceanahead.forecast_current(sys.argv[1])
peak = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(time.process_time() - start, int(peak) / 1024, float(forecast.u.sum()))
"""


def write(path: Path, days: range, size: int, names: tuple[str, ...] = tuple(VARIABLES)) -> Path:
    axes = {
        "time": (24 * np.array(days) + 12, "hours since 2015-01-01"),
        "depth": ([0.494], "m"),
        "latitude": (np.arange(size) / 12, "degrees_north"),
        "longitude": (np.arange(size) / 12, "degrees_east"),
    }
    y, x = np.indices((size, size)) / 9
    with netCDF4.Dataset(path, "w") as file:
        for name, (values, units) in axes.items():
            file.createDimension(name, len(values))
            file.createVariable(name, "f4", [name])[:] = values
            file[name].setncatts({"standard_name": name, "units": units})
        for shift, name in enumerate(names):
            chunks = (1, 1, size, size)
            packed = file.createVariable(name, "i2", [*axes], "zlib", 1, fill_value=-32767, chunksizes=chunks)
            packed.setncatts(dict(zip(("standard_name", "units"), VARIABLES[name], strict=True)))
            packed.scale_factor = 0.00061
            for row, day in enumerate(days):
                packed[row, 0] = np.sin(x + day / 9 + shift) * np.cos(y - day / 14) / 2
    return path


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def daily_files(folder: Path, passed: list[bool]) -> Iterator[list[str]]:
    for size, names in ((8, tuple(VARIABLES)), (120, ("uo", "vo"))):
        files = [write(folder / f"{day:03}.nc", range(day, day + 1), size, names) for day in range(365)]

        def by_xarray(files: list[Path] = files) -> xr.Dataset:
            with xr.open_mfdataset(files) as dataset:
                return dataset.load()

        def by_oceanahead(files: list[Path] = files) -> np.ndarray:
            return read_currents(files, ReadOptions()).u

        np.testing.assert_allclose(by_oceanahead(files[:9]), by_xarray(files[:9]).uo, atol=1e-6)
        theirs, ours = np.min([(cpu_seconds(by_xarray), cpu_seconds(by_oceanahead)) for _ in range(2)], axis=0)
        passed.append(theirs / ours >= LEAST_SPEED_UP)
        yield [f"{size} × {size}, {len(names)} variables", f"{theirs:.2f}", f"{ours:.2f}", f"{theirs / ours:.1f}×"]


def archives(folder: Path, passed: list[bool]) -> Iterator[list[str]]:
    size, names, days = 160, ("uo", "vo"), 3653
    month = write(folder / "month.nc", range(days - 31, days), size, names)
    (folder / "years").mkdir()
    for start in range(0, days, 366):
        write(folder / "years" / f"{start}.nc", range(start, min(start + 366, days)), size, names)
    cases = {
        "The last month alone": (month, 31),
        "Ten years in one file": (write(folder / "decade.nc", range(days), size, names), days),
        "Ten years in ten files": (folder / "years", days),
    }
    results = []
    for label, (path, count) in cases.items():
        printed = subprocess.run([sys.executable, "-c", FORECAST, path, month], capture_output=True, check=True)
        results.append([float(word) for word in printed.stdout.split()])
        seconds, peak, total = results[-1]
        passed.append(total == results[0][2] and peak < results[0][1] + MOST_EXTRA_MIB)
        yield [label, f"{count * size**2 * 8 / 2**20:,.0f}", f"{seconds:.2f}", f"{peak:.0f}"]


def command_cost(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak memory in MiB, the least of three runs."""
    command = [sys.executable, "-m", "oceanahead", *map(str, arguments)]
    runs = [os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0) for _ in range(3)]
    if any(status for _, status, _ in runs):
        sys.exit(f"{' '.join(command)} failed")
    return min((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024) for *_, usage in runs)


def inspecting(folder: Path) -> Iterator[list[str]]:
    """Two days of 8 × 8 cells take no time to read, so they show what the command spends on starting."""
    files = write_download(folder / "regional", 240)
    unpacking = min(unpacking_seconds(files) for _ in range(3))
    yield ["Unpacking the regional download", f"{unpacking:.2f}", "1.0", ""]
    tiny = write(folder / "tiny.nc", range(2), 8)
    for label, path in (("`inspect` of it", folder / "regional"), ("`inspect` of a tiny file", tiny)):
        seconds, peak = command_cost("inspect", path)
        yield [label, f"{seconds:.2f}", f"{seconds / unpacking:.1f}", f"{peak:.0f}"]


def main() -> int:
    passed: list[bool] = []
    with tempfile.TemporaryDirectory() as folder:
        # First, because a command's peak memory starts from that of this process.
        print_table(["", "CPU (s)", "Over unpacking", "Peak memory (MiB)"], inspecting(Path(folder)))
        headings = ["365 daily files", "open_mfdataset().load() (CPU s)", "OceanAhead (CPU s)", "Speed-up"]
        print_table(headings, daily_files(Path(folder), passed))
        headings = ["Forecast from (160 × 160)", "Decoded (MiB)", "CPU (s)", "Peak memory (MiB)"]
        print_table(headings, archives(Path(folder), passed))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
