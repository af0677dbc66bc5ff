"""What `ebb` costs beside UTide, and a route through its tide: `python -m benchmarks.ebb_speed DATA`."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import xarray as xr

import oceanahead
from benchmarks.ebb import EBB, WINDOW, utide_forecast, vectors
from benchmarks.tables import print_table
from oceanahead.forecast.currents.hourly import forecast_hours
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import HOUR
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.write.currents.dataset import to_dataset

START = np.datetime64("2024-03-01", "s")


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        before = time.process_time()
        work()
        seconds.append(time.process_time() - before)
    return float(np.median(seconds))


def beside_utide(path: Path, repeats: int) -> list[object]:
    """48 hours from the month with the most values. UTide gets the cells that `ebb` forecasts, and no others."""
    series = read_currents(path, ReadOptions())
    counts = np.isfinite(series.u).reshape(len(series.u), -1).sum(1)
    first = int(np.convolve(counts, np.ones(WINDOW), "valid").argmax())
    window = series.frames(slice(first, first + WINDOW))
    cells = np.flatnonzero(np.isfinite(forecast_hours(window, EBB, 48).u[0]))
    currents, lat = vectors(window), float(window.grid.lat.mean())
    utide_forecast(window.time, currents[:, cells[0]], lat, 48)
    ours = cpu_seconds(lambda: forecast_hours(window, EBB, 48), max(repeats, 5))
    theirs = cpu_seconds(lambda: [utide_forecast(window.time, currents[:, cell], lat, 48) for cell in cells], repeats)
    return [path.stem, len(cells), f"{1000 * ours:,.1f}", f"{1000 * theirs:,.1f}", f"{theirs / ours:.0f}×"]


def tidal_sea(hours: np.ndarray, cells: int, noise: float = 0) -> xr.Dataset:
    """Simulated: 0.6 m/s of M2 on a square of one degree, a little later toward the east."""
    axis = np.linspace(0, 1, cells)
    angle = (2 * np.pi * hours[:, None, None] / 12.4206 - 0.5 * axis).astype("f4")
    jitter = noise * np.random.default_rng(0).standard_normal((len(hours), cells, cells), "f4")
    u, v = 0.03 + 0.15 * np.cos(angle) + jitter, 0.6 * np.sin(angle) + jitter[::-1]
    return to_dataset(Field.of(time=START + HOUR * hours, lat=50 + axis, lon=axis, u=u, v=v, frame_span=0 * HOUR))


def large_grid(steps: int, folder: Path) -> list[object]:
    command = [sys.executable, "-m", "oceanahead", "current", "in.nc", "--steps", str(steps), "-o", f"{steps}.nc"]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return [steps, f"{usage.ru_utime + usage.ru_stime:.0f}", f"{usage.ru_maxrss / 2**20:.2f}"]


def route(name: str, start: tuple[float, float], goal: tuple[float, float], days: int) -> list[object]:
    past, truth = tidal_sea(np.arange(-24 * days, 0), 21, noise=0.03), tidal_sea(np.arange(-1, 240), 21)
    forecast = oceanahead.forecast_current(past, steps=10)
    options = {"speed": 0.3, "depart": f"{START + 2 * HOUR}Z", "bathymetry": "none"}
    ours, true = (oceanahead.plan_route(sea, [start, goal], **options).duration_hours for sea in (forecast, truth))
    return [name, days, f"{ours:.1f}", f"{true:.1f}", f"{ours / true - 1:+.1%}"]


def main(data: Path) -> None:
    series = (("german-bight", 30), ("malta-radar", 1))
    print_table(
        ["Series", "Cells", "`ebb` (CPU ms)", "UTide", "Ratio"],
        (beside_utide(data / "hourly" / f"{name}.nc", repeats) for name, repeats in series),
    )
    with TemporaryDirectory() as name:
        folder = Path(name)
        trips = {"Along the tide": ((50.3, 0.5), (50.7, 0.5)), "Across it": ((50.5, 0.2), (50.5, 0.8))}
        print_table(
            ["Route", "Days of input", "Hours on the forecast", "On the true hours", "Difference"],
            (route(trip, *ends, days) for trip, ends in trips.items() for days in (20, 3)),
        )
        tidal_sea(np.arange(240), 300, noise=0.03).to_netcdf(folder / "in.nc")
        print_table(["300 × 300: days ahead", "CPU (s)", "Peak (GB)"], (large_grid(steps, folder) for steps in (2, 10)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
