"""`drift` beside OpenDrift, and its areas on held-out days: `python -m benchmarks.drift DATA`.

OpenDrift is installed in a temporary environment, unless OPENDRIFT_PYTHON names one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import shapely
import xarray as xr
from scipy.ndimage import binary_erosion
from shapely.geometry import shape

import oceanahead
from benchmarks.opendrift_check import install_opendrift
from benchmarks.tables import print_table
from oceanahead.inference.local import local_model
from oceanahead.motion.drift import PARTICLES
from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import toward
from oceanahead.operations.current import CurrentOptions, currents_to_plan_on
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions

DAYS, STARTS = 10, 20
COVERAGE_HOURS, COVERAGE_DAYS, DRIFTS_IN_DAY = 72, 12, 10
AS_GIVEN = {"sea_error": 0, "bathymetry": "none"}
RANDOM = np.random.default_rng(0)


def open_water(field: Field) -> Iterator[tuple[float, float]]:
    rows, columns = np.nonzero(binary_erosion(np.isfinite(field.u).all(axis=0), iterations=2))
    while True:
        cell = RANDOM.integers(len(rows))
        yield float(field.grid.lat[rows[cell]]), float(field.grid.lon[columns[cell]])


def opendrift(python: str | Path, runs: list[dict]) -> list[dict]:
    script, lines = Path(__file__).with_name("opendrift_cloud.py"), "\n".join(map(json.dumps, runs))
    printed = subprocess.run([python, "-P", script], input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line[4:]) for line in printed.splitlines() if line.startswith("END ")]


def beside_opendrift(name: str, series: Field, python: str | Path, folder: Path) -> list[str]:
    """Both read one file. It has daily means at noon, since OpenDrift takes a stamp at its word."""
    field, path = series.frames(slice(-DAYS - 1, None)), folder / f"{name}.nc"
    noons = field.time.astype("datetime64[D]") + np.timedelta64(12, "h")
    parts = {"u": "eastward_sea_water_velocity", "v": "northward_sea_water_velocity"}
    xr.Dataset(
        {key: (field.dims, field[key], {"units": "m/s", "standard_name": name}) for key, name in parts.items()},
        {
            "time": ("time", noons.astype("datetime64[s]"), {"standard_name": "time"}),
            "lat": ("lat", field.grid.lat, {"standard_name": "latitude"}),
            "lon": ("lon", field.grid.lon, {"standard_name": "longitude"}),
        },
    ).to_netcdf(path)
    depart, hours = str(noons[0].astype("datetime64[s]")), 24 * DAYS
    drifts = (oceanahead.drift(path, start, hours=hours, depart=depart, **AS_GIVEN) for start in open_water(field))
    tracks = list(islice((drift.track for drift in drifts if len(drift.track) > hours), STARTS))

    start = tracks[0][0]
    began = time.process_time()
    oceanahead.drift(path, (start.lat, start.lon), hours=hours, depart=depart)
    ours = time.process_time() - began
    run = {"path": str(path), "start": depart, "hours": hours}
    singly = {"lat": [track[0].lat for track in tracks], "lon": [track[0].lon for track in tracks], "error": 0}
    together = {"lat": [start.lat] * PARTICLES, "lon": [start.lon] * PARTICLES, "error": 0.1}
    ends, cloud = opendrift(python, [run | singly, run | together])
    apart = [
        toward(track[-1].lat, track[-1].lon, *end)[0]
        / sum(toward(a.lat, a.lon, b.lat, b.lon)[0] for a, b in pairwise(track))
        for track, *end in zip(tracks, ends["lat"], ends["lon"], strict=True)
    ]
    agreement = (
        f"{np.median(apart):.2%}",
        f"{sum(share < 0.01 for share in apart)} of {len(apart)}",
        f"{max(apart):.2%}",
    )
    return [name, *agreement, f"{ours:.2f}", f"{cloud['seconds']:.2f}", f"{cloud['seconds'] / ours:.0f}×"]


def coverage(name: str, series: Field) -> list[list[str]]:
    """The areas come from each day's forecast, and the glider drifts through the days that followed."""
    inside: dict[str, list[list[bool]]] = {"default": [], "0": []}
    for day in np.linspace(np.ceil(0.7 * len(series.u)), len(series.u) - 5, COVERAGE_DAYS).astype(int):
        forecast = currents_to_plan_on(series.frames(slice(0, day)), CurrentOptions(steps=4), local_model)
        when = {"hours": COVERAGE_HOURS, "depart": str(series.time[day]), "bathymetry": "none"}
        for start in islice(open_water(series), DRIFTS_IN_DAY):
            end = oceanahead.drift(series.frames(slice(day - 1, day + 5)), start, sea_error=0, **when).track[-1]
            for label, sea_error in (("default", None), ("0", 0)):
                areas = oceanahead.drift(forecast, start, sea_error=sea_error, **when).areas["features"]
                inside[label].append(
                    [shape(area["geometry"]).intersects(shapely.Point(end.lon, end.lat)) for area in areas]
                )
    return [
        [name, label, str(len(held)), *(f"{share:.0%}" for share in np.mean(held, axis=0))]
        for label, held in inside.items()
    ]


def main(data: Path) -> None:
    series = {name: read_currents(data / "currents" / f"{name}.nc", ReadOptions()) for name in ("agulhas", "west-med")}
    with tempfile.TemporaryDirectory() as folder:
        python = os.environ.get("OPENDRIFT_PYTHON") or install_opendrift(Path(folder, "environment"))
        rows = [beside_opendrift(*each, python, Path(folder)) for each in series.items()]
    agreement = ["Ends apart, of the distance: median", "Within 1%", "Worst"]
    print_table(["Currents", *agreement, "`drift` (CPU s)", "OpenDrift (CPU s)", "Ratio"], rows)
    rows = [row for each in series.items() for row in coverage(*each)]
    print_table(["Currents", "`sea_error`", "Drifts", "In the 50% area", "In the 90% area"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
