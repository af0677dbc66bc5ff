"""The CPU of `oceanahead pilot` beside that of a plain route from the same files: `python -m benchmarks.pilot_speed`.

The currents are simulated, on 240 × 240 cells, and the glider has 500 surface dialogs with a tide in them.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import xarray as xr

from benchmarks.tables import print_table
from tests.missions.logs import T0, dialog, dives, stamp, tide

SIZE, DAYS, SURFACINGS, DIVE_HOURS = 240, 24, 500, 3.0
NOW_HOURS = 14 * 24
RUNS = 3


def write_files(folder: Path) -> tuple[str, str]:
    """Returns the last fix and the station."""
    lat, lon = 20 + np.arange(SIZE) / 12, -55 + np.arange(SIZE) / 12
    phase = 0.1 * np.arange(DAYS)[:, None, None]
    north, east = 3 * lat[:, None] + phase, 3 * lon - phase
    parts = {"uo": 0.15 * np.cos(north) * np.sin(east), "vo": -0.15 * np.sin(north) * np.cos(east)}
    xr.Dataset(
        {name: (("time", "lat", "lon"), values.astype(np.float32), {"units": "m/s"}) for name, values in parts.items()},
        {"time": np.datetime64(T0, "s") + np.arange(DAYS) * np.timedelta64(1, "D"), "lat": lat, "lon": lon},
    ).to_netcdf(folder / "currents.nc")

    first = NOW_HOURS - SURFACINGS * DIVE_HOURS
    log = dives(SURFACINGS, lambda hours: tide(hours, 0.15), 0.28j, (21.0, -45.0), DIVE_HOURS, first)
    (folder / "logs").mkdir()
    for number, row in enumerate(log, 1):
        text = dialog(first + number * DIVE_HOURS, row["lat"], row["lon"], row["u"], row["v"], variation=0.001)
        (folder / "logs" / f"ruby_{number}.log").write_text(text + "Other lines of a dialog\n" * 300)
    fix, station = (f"{log[-1]['lat'] + north:.4f},{log[-1]['lon'] + east:.4f}" for north, east in ((0, 0), (1, 1)))
    (folder / "mission.toml").write_text(f'[[stations]]\nname = "A"\nposition = "{station}"\n')
    return fix, station


def cpu_seconds(arguments: list[str], folder: Path) -> float:
    """The least of a few runs, the first of which may compile."""
    seconds = []
    for _ in range(RUNS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "oceanahead", *arguments], cwd=folder, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fix, station = write_files(folder)
        common = ["currents.nc", "--now", stamp(NOW_HOURS), "-o", "goto_l10.ma"]
        route = cpu_seconds(["route", *common, "--from", fix, "--to", station], folder)
        pilot = cpu_seconds(["pilot", "mission.toml", *common, "--logs", "logs"], folder)
    print_table(
        ["`route` (CPU s)", "`pilot` (CPU s)", "Ratio"], [[f"{route:.2f}", f"{pilot:.2f}", f"{pilot / route:.2f}"]]
    )


if __name__ == "__main__":
    main()
