"""OpenDrift on the NetCDF that `oceanahead current` writes: `python -m benchmarks.opendrift_check [DATA]`.

OpenDrift's reader fails silently, so the check is where a particle ends, against an integration here of
the JSON answer. OpenDrift is installed in a temporary environment, unless OPENDRIFT_PYTHON names one.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray as xr
from pyproj import Geod
from scipy.interpolate import RegularGridInterpolator

from benchmarks.tables import print_table

TOLERANCE = 0.01
EARTH = Geod(ellps="WGS84")


class Case(NamedTuple):
    label: str
    currents: xr.Dataset
    lat: float
    lon: float
    depth: float = 0
    days: int = 1
    model: str | None = "persistence"


def uniform(u: object, v: object, lat: np.ndarray, lon: np.ndarray, depth: list[float] | None = None) -> xr.Dataset:
    """Simulated currents that are the same everywhere on each level."""
    axes = {"time": np.arange("2024-03-01", "2024-03-15", dtype="M8[D]"), "depth": depth, "lat": lat, "lon": lon}
    axes = {name: values for name, values in axes.items() if values is not None}
    shape = [len(values) for values in axes.values()]
    parts = {"u": u, "v": v}
    return xr.Dataset(
        {n: ([*axes], np.broadcast_to(np.reshape(x, (-1, 1, 1)), shape), {"units": "m/s"}) for n, x in parts.items()},
        axes,
    )


def cases(data: Path | None) -> list[Case]:
    span = np.linspace(-2, 2, 17)
    found = [
        Case("0.5 m/s east (43.2 km)", uniform(0.5, 0, 30 + span, 140 + span), 30, 140),
        Case("North, latitude descending", uniform(0, 0.5, -40 - span, span), -40, 0),
        Case("Across the dateline", uniform(0.5, 0.1, span, (span + 360) % 360 - 180), 0, 179.8),
        Case("Across Greenwich, given as 0 to 360", uniform(0.5, 0.1, 50 + span, span % 360), 50, -0.2),
        Case("Longitudes 0 to 360", uniform(-0.3, 0.2, 35 + span, 290 + span), 35, -70),
        Case("At 100 m of three levels", uniform([0.5, -0.2, 0], [0, 0.2, 0], span, span, [0, 100, 500]), 0, 0, 100),
        Case("Default model, 3 days", uniform(0.3, -0.2, 30 + span, 140 + span), 30, 140, days=3, model=None),
    ]
    if data:
        agulhas = xr.load_dataset(data / "currents" / "agulhas.nc")
        found.append(Case("Agulhas (real), default model, 3 days", agulhas, -33.6, 28.4, days=3, model=None))
    return found


def expected_end(case: Case, answer: dict) -> tuple[float, float]:
    """From the last observed day on, linear between frames and cells, by the midpoint rule."""
    last = case.currents.isel(time=-1)
    frames = np.stack([[last[name].values, *np.array(answer[name], float)] for name in "uv"], axis=-1)
    if "depth" in answer:
        frames = frames[:, answer["depth"].index(case.depth)]
    lons = np.unwrap(answer["lon"], period=360)
    current = RegularGridInterpolator((np.arange(len(frames)), answer["lat"], lons), frames)

    def moved(start: tuple[float, float], at: tuple[float, float], day: float, days: float) -> tuple[float, float]:
        u, v = current((day, at[0], (at[1] - lons[0]) % 360 + lons[0]))
        lon, lat, _ = EARTH.fwd(start[1], start[0], np.degrees(np.arctan2(u, v)), np.hypot(u, v) * days * 86400)
        return lat, lon

    position, step = (case.lat, case.lon), 1 / 96
    for day in np.arange(0, case.days, step):
        position = moved(position, moved(position, position, day, step / 2), day + step / 2, step)
    return position


def forecast(case: Case, path: Path) -> dict:
    case.currents.to_netcdf(observed := path.with_name("observed.nc"))
    command = [sys.executable, "-m", "oceanahead", "current", observed, f"--steps={case.days}"]
    command += [f"--model={case.model}"] if case.model else []
    subprocess.run([*command, "-o", path], check=True)
    return json.loads(subprocess.run([*command, "--format=json"], check=True, capture_output=True).stdout)


def install_opendrift(folder: Path) -> Path:
    venv.create(folder, with_pip=True)
    subprocess.run([folder / "bin" / "pip", "install", "-q", "opendrift==1.14.13"], check=True)
    return folder / "bin" / "python"


def main(data: Path | None) -> int:
    chosen, runs, expected = cases(data), [], []
    with tempfile.TemporaryDirectory() as name:
        python = os.environ.get("OPENDRIFT_PYTHON") or install_opendrift(Path(name, "environment"))
        for number, case in enumerate(chosen):
            path = Path(name, f"{number}.nc")
            expected.append(expected_end(case, forecast(case, path)))
            start = str(case.currents.time.values[-1].astype("M8[s]"))
            runs.append({"path": str(path), "start": start} | {key: getattr(case, key) for key in Case._fields[2:]})
        script = Path(__file__).with_name("opendrift_drift.py")
        lines = "\n".join(map(json.dumps, runs))
        printed = subprocess.run([python, "-P", script], input=lines, stdout=subprocess.PIPE, text=True, check=True)
    ends = [
        [float(word) for word in line.split()[1:]] for line in printed.stdout.splitlines() if line.startswith("END")
    ]
    rows, passed = [], []
    for case, (lat, lon), (right_lat, right_lon) in zip(chosen, ends, expected, strict=True):
        drifted, right = (EARTH.inv(case.lon, case.lat, *end)[2] for end in ((lon, lat), (right_lon, right_lat)))
        apart = EARTH.inv(lon, lat, right_lon, right_lat)[2]
        rows.append([case.label, f"{drifted / 1000:.2f}", f"{right / 1000:.2f}", f"{apart:.0f}"])
        passed.append(apart < TOLERANCE * right)
    print_table(["Case", "OpenDrift (km)", "Expected (km)", "Ends apart (m)"], rows)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else None))
