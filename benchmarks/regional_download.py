"""A simulated regional download: `python -m benchmarks.regional_download FOLDER [--size 240] [--days 30]`.

Daily files laid out as Copernicus's: 35 levels, packed as int16 and deflated, with a coast and a sloping seabed.
Eddies drift west and weaken with depth.
"""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path

import netCDF4
import numpy as np

DEPTH = np.round(0.5 + 1060 * np.linspace(0, 1, 35) ** 3.2 + np.arange(35), 3)
FIRST_DAY = np.datetime64("2024-03-01")
SOUTH, WEST, DEGREES = 20.0, -70.0, 1 / 12
STANDARD_NAMES = {"uo": "eastward_sea_water_velocity", "vo": "northward_sea_water_velocity"}
_SCALE, _FILL = 0.00061, -32767


def write_download(folder: Path, size: int = 240, days: int = 30) -> list[Path]:
    """The files, in order of time. Those that are there already are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"currents_{FIRST_DAY + day}.nc" for day in range(days)]
    for day, path in enumerate(paths):
        if not path.exists():
            _write_day(path, day, size)
    return paths


def unpacking_seconds(paths: Iterable[Path]) -> float:
    """The CPU time that netCDF4 takes to unpack the currents, which no reader of all of them can beat."""
    began = time.process_time()
    for path in paths:
        with netCDF4.Dataset(path) as file:
            for name in STANDARD_NAMES:
                file[name][:]
    return time.process_time() - began


def _currents(day: int, size: int) -> list[np.ndarray]:
    """u and v on (depth, lat, lon), from a stream function of waves some 20 to 70 cells long."""
    waves = np.random.default_rng(0)
    y, x = np.indices((size, size))
    layers = np.zeros((2, 2, size, size))
    for wave in range(24):
        heading, phase = waves.uniform(0, 2 * np.pi, 2)
        number = 2 * np.pi / waves.uniform(20, 70)
        east, north = number * np.cos(heading), number * np.sin(heading)
        speed = 0.08 * np.cos(east * (x + 0.5 * day) + north * y + phase + waves.normal(0, 0.08) * day)
        layers[wave % 2] += -np.sin(heading) * speed, np.cos(heading) * speed
    shallow, deep = (np.exp(-DEPTH / scale)[:, None, None] for scale in (150, 700))
    return [shallow * layers[0, part] + deep * layers[1, part] for part in range(2)]


def _is_dry(size: int) -> np.ndarray:
    """Land along the western edge, and a seabed that falls away from it."""
    y, x = np.indices((size, size)) / size
    offshore = x - 0.08 - 0.04 * np.sin(9 * y)
    return DEPTH[:, None, None] > np.where(offshore > 0, 20 + 60_000 * offshore**2, -1)


def _write_day(path: Path, day: int, size: int) -> None:
    axes = {
        "time": ([24 * day + 12], f"hours since {FIRST_DAY}"),
        "depth": (DEPTH, "m"),
        "latitude": (SOUTH + DEGREES * np.arange(size) * min(1, 480 / size), "degrees_north"),
        "longitude": (WEST + DEGREES * np.arange(size) * min(1, 480 / size), "degrees_east"),
    }
    with netCDF4.Dataset(path, "w") as file:
        file.title = "Simulated currents"
        for name, (values, units) in axes.items():
            file.createDimension(name, len(values))
            file.createVariable(name, "f4", [name])[:] = values
            file[name].setncatts({"standard_name": name, "units": units})
        for (name, standard_name), values in zip(STANDARD_NAMES.items(), _currents(day, size), strict=True):
            packed = file.createVariable(
                name, "i2", [*axes], "zlib", 1, fill_value=_FILL, chunksizes=(1, 1, size, size)
            )
            packed.setncatts({"standard_name": standard_name, "units": "m s-1", "scale_factor": np.float32(_SCALE)})
            packed.set_auto_maskandscale(False)
            packed[0] = np.where(_is_dry(size), _FILL, np.rint(values / _SCALE)).astype(np.int16)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=240)
    parser.add_argument("--days", type=int, default=30)
    asked = parser.parse_args()
    files = write_download(asked.folder, asked.size, asked.days)
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(f"{len(files)} files, {megabytes:.0f} MB; unpacking takes {unpacking_seconds(files):.2f} CPU seconds")
