"""ROMS files as OceanAhead reads them, against xroms: `python -m benchmarks.xroms_check [DATA]`.

xroms centres and turns the currents and gives each layer's depth. SciPy then interpolates those to our depths and
cells, away from land. xroms is installed in a temporary environment, unless XROMS_PYTHON names one.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import numpy as np
from scipy.interpolate import griddata

from benchmarks.tables import print_table
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions

MOST_RELATIVE_ERROR = 0.08
XROMS = """
import sys
import numpy as np, xarray as xr, xroms
model = xr.open_dataset(sys.argv[1]).isel(ocean_time=[-1]).load()
rows, columns = model.h.shape
model = model.isel(xi_u=slice(columns - 1), xi_psi=slice(columns - 1), eta_v=slice(rows - 1), eta_psi=slice(rows - 1))
model["u"], model["v"] = model.u.where(model.mask_u > 0.5), model.v.where(model.mask_v > 0.5)
model, grid = xroms.roms_dataset(model)
east, north = xroms.rotate_vectors(model.u, model.v, model.angle, xgrid=grid, hcoord="rho", reference="xaxis")
order = ("ocean_time", "s_rho", "eta_rho", "xi_rho")
depth = (model.zeta - model.z_rho).transpose(*order)[0]
currents = (east + 1j * north).transpose(*order)[0]
np.savez(sys.argv[2], currents=currents, depth=depth, lat=model.lat_rho, lon=model.lon_rho, seabed=model.h)
"""


def xroms_python(folder: Path) -> str:
    if given := os.environ.get("XROMS_PYTHON"):
        return given
    venv.create(folder / "xroms", with_pip=True)
    python = str(folder / "xroms" / "bin" / "python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "xroms", "netCDF4"], check=True)
    return python


def main(data: Path) -> bool:
    path = data / "files" / "currents" / "roms-staggered.nc"
    with tempfile.TemporaryDirectory() as name:
        answer = Path(name) / "xroms.npz"
        subprocess.run([xroms_python(Path(name)), "-W", "ignore", "-c", XROMS, path, answer], check=True)
        theirs = dict(np.load(answer))
    field = read_currents(path, ReadOptions())
    assert field.grid.depth is not None
    shrink = np.cos(np.radians(theirs["lat"].mean()))
    lat, lon = np.meshgrid(field.grid.lat, field.grid.lon, indexing="ij")
    depths, currents = (theirs[name][::-1].reshape(len(theirs[name]), -1).T for name in ("depth", "currents"))
    rows, errors = [], []
    for depth in (0, 10, 50, 100, 200):
        level = np.array([np.interp(depth, *column) for column in zip(depths, currents, strict=True)])
        level[theirs["seabed"].ravel() < depth] = np.nan
        expected = griddata((theirs["lat"].ravel(), shrink * theirs["lon"].ravel()), level, (lat, shrink * lon))
        at = field.grid.depth.tolist().index(depth)
        apart = field.u[-1, at] + 1j * field.v[-1, at] - expected
        known = np.isfinite(apart)
        error, size = (np.sqrt(np.mean(abs(values[known]) ** 2)) for values in (apart, expected))
        errors.append(error / size)
        rows.append([depth, known.sum(), f"{100 * size:.1f}", f"{100 * error:.2f}"])
    print_table(["Depth (m)", "Cells", "RMS current (cm/s)", "RMS difference (cm/s)"], rows)
    return bool(max(errors) <= MOST_RELATIVE_ERROR)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")))
