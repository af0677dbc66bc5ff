"""ETOPO5 as depths of sea water, and the sills of its small basins."""

from pathlib import Path

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from oceanahead.ocean.types import Mask
from oceanahead.physics.relief import CELLS_PER_DEGREE

# Seas that the climatology leaves out and that no channel of ETOPO5 joins to the ocean.
OTHER_SEAS = {"Black Sea": (43.0, 34.0)}
SILL_DEPTHS = np.geomspace(120, 2700, 48).round().astype(int)
# The climatology is smoothed over about 700 km, so it fills a smaller basin with the water outside it.
LARGEST_BASIN_KM2, SMALLEST_BASIN_KM2 = 250_000, 400
# Behind a deep sill, as in the Caribbean, the water of a whole sea is uniform.
DEEP_SILL, LARGEST_SEA_KM2 = 2000, 2_500_000
# A hollow counts as a basin if it is this many times as deep as its sill. ETOPO5 has many that are not real.
LEAST_DEEPENING = 1.7
_CELL_KM2 = (111.2 / CELLS_PER_DEGREE) ** 2


def read_seabed(source: Path, charted: Mask) -> NDArray[np.int16]:
    """Metres of sea. Hollows in the land are 0: the sea is what reaches a 1° cell that is `charted`."""
    depth = -xr.load_dataset(source / "etopo5.cdf").ROSE.values.astype(np.int16)
    bodies, _ = ndimage.label(depth > 0, np.ones((3, 3)))
    rows = np.minimum(np.arange(len(depth)) // CELLS_PER_DEGREE, len(charted) - 1)
    seas = set(np.unique(bodies[charted[rows].repeat(CELLS_PER_DEGREE, axis=1)]))
    seas |= {
        bodies[int((lat + 90) * CELLS_PER_DEGREE), int(lon * CELLS_PER_DEGREE)] for lat, lon in OTHER_SEAS.values()
    }
    depth = np.where(np.isin(bodies, list(seas - {0})), depth, 0)
    # Rounded toward the surface, by 1% at most, which halves the file.
    step = np.select([depth >= 2000, depth >= 1000, depth >= 500], [20, 10, 5], 1)
    return np.asarray(depth // step * step, np.int16)


def find_sills(seabed: NDArray[np.int16]) -> NDArray[np.int16]:
    """For each cell of a small basin, the first of `SILL_DEPTHS` at which it is cut off; elsewhere 0."""
    margin = 45 * CELLS_PER_DEGREE  # So that the meridian of Greenwich cuts no basin in two.
    depth = np.pad(seabed, ((0, 0), (margin, margin)), "wrap")
    cell_area = np.broadcast_to(_CELL_KM2 * np.cos(np.radians(np.linspace(-90, 90, len(depth))))[:, None], depth.shape)
    sills = np.zeros_like(depth)
    for sill in SILL_DEPTHS:
        bodies, count = ndimage.label(depth > sill)
        area = np.bincount(bodies.ravel(), cell_area.ravel())
        deepens = np.bincount(bodies[depth > LEAST_DEEPENING * sill], minlength=count + 1) > 0
        largest = LARGEST_SEA_KM2 if sill >= DEEP_SILL else LARGEST_BASIN_KM2
        is_basin = deepens & (area > SMALLEST_BASIN_KM2) & (area < largest)
        sills[is_basin[bodies] & (sills == 0)] = sill
    return sills[:, margin:-margin]
