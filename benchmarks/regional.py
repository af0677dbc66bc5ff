"""Reading a regional model: `python -m benchmarks.regional`.

The model is simulated: 30 daily ROMS files of 300 × 300 cells and 20 layers, deflated as ROMS writes them, on a
grid that is turned by 60° and reaches from a coast to 2,000 m. Unpacking `u`, `v` and `zeta` with netCDF4 is the floor.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import netCDF4
import numpy as np

from benchmarks.tables import print_table

MOST_TIMES_UNPACKING, MOST_GIB = 3.0, 1.5e9 / 2**30
DAYS, SIZE, LAYERS = 30, 300, 20
TIMED = """
import sys, time
from pathlib import Path
{prepare}
start = time.process_time()
{work}
peak = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(time.process_time() - start, time.process_time(), int(peak) / 2**20)
"""
UNPACK = TIMED.format(
    prepare="import netCDF4",
    work="kept = [[file[name][:] for name in ('u', 'v', 'zeta')] for file in map(netCDF4.Dataset, sys.argv[1:])]",
)
READ = TIMED.format(
    prepare="""
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
read_currents(sys.argv[1], ReadOptions(box=(38, -70, 38.1, -69.9)))  # Loads SciPy and Numba, as a service has.
""",
    work="field = read_currents(sys.argv[1:], ReadOptions())",
)


def write_day(path: Path, day: int) -> Path:
    row, column = np.indices((SIZE, SIZE))
    place = 0.02 * (column + 1j * row) * np.exp(1j * np.radians(60))
    s = (np.arange(LAYERS) + 0.5) / LAYERS - 1
    water = column > 15 + 10 * np.sin(row / 20)
    cells = ("eta_rho", "xi_rho")
    lat = 35 + place.imag
    variables = {
        "ocean_time": (("ocean_time",), [86400.0 * day + 43200]),
        "s_rho": (("s_rho",), s),
        "Cs_r": (("s_rho",), -(s**2)),
        "hc": ((), 50.0),
        "Vtransform": ((), 2.0),
        "lat_rho": (cells, lat),
        "lon_rho": (cells, -70 + place.real / np.cos(np.radians(38))),
        "angle": (cells, np.full(lat.shape, np.radians(60))),
        "h": (cells, 10 + 1990 * (column / SIZE) ** 2),
        "mask_rho": (cells, water * 1.0),
    }
    eddies = np.sin(column / 17 + day / 9) * np.cos(row / 23 - day / 14) * np.exp(2 * s)[:, None, None] / 2
    for name, dims, values in (
        ("zeta", cells, eddies[-1]),
        ("u", ("s_rho", "eta_u", "xi_u"), (eddies * water)[..., 1:]),
        ("v", ("s_rho", "eta_v", "xi_v"), (eddies[:, ::-1] * water)[:, 1:]),
    ):
        variables[name] = (("ocean_time", *dims), values[None].astype(np.float32))
    with netCDF4.Dataset(path, "w") as file:
        for name, (dims, values) in variables.items():
            for dim, size in zip(dims, np.shape(values), strict=True):
                if dim not in file.dimensions:
                    file.createDimension(dim, size)
            file.createVariable(name, np.asarray(values).dtype, dims, "zlib", 1)[:] = values
        file["ocean_time"].units = "seconds since 2024-01-01"
        file["u"].units = file["v"].units = "meter second-1"
    return path


def measured(program: str, files: list[Path]) -> list[float]:
    """CPU seconds of the work, CPU seconds of the whole process, and peak GiB: the best of three runs."""
    command = [sys.executable, "-c", program, *map(str, files)]
    runs = [subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() for _ in range(3)]
    return list(np.array(runs, float).min(axis=0))


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        files = [write_day(Path(folder) / f"ocean_avg_{day:04}.nc", day) for day in range(DAYS)]
        floor, ours = measured(UNPACK, files), measured(READ, files)
    rows = [
        [name, f"{work:.2f}", f"{work / floor[0]:.1f}×", f"{whole:.2f}", f"{whole / floor[1]:.1f}×", f"{peak:.2f}"]
        for name, (work, whole, peak) in (("Unpacking with netCDF4", floor), ("Reading with OceanAhead", ours))
    ]
    print_table(["", "CPU seconds", "Times unpacking", "With start-up", "Times unpacking", "Peak GiB"], rows)
    return bool(ours[0] <= MOST_TIMES_UNPACKING * floor[0] and ours[2] <= MOST_GIB)


if __name__ == "__main__":
    sys.exit(not main())
