"""The Levitus climatology and the World Ocean Atlas's months, as `physics.atlas` reads them."""

from pathlib import Path

import gsw
import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage
from scipy.interpolate import PchipInterpolator

from oceanahead.ocean.types import Float64Array
from oceanahead.physics.atlas import LEVELS, MISSING, SEASONAL_LEVELS, STEP

# How many cells a change with depth is carried sideways, to columns that end above it.
_CARRIED_CELLS = 4
_CONTRAST_CELLS = 5


def read_water(source: Path) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """The arrays `atlas.ANNUAL` and `atlas.MONTHLY`."""
    depth, in_situ = _read(source / "levitus_climatology.cdf", "TEMP")
    _, salinity = _read(source / "levitus_climatology.cdf", "SALT")
    pressure = gsw.p_from_z(-depth, 45)[:, None, None]
    temperature = gsw.CT_from_t(gsw.SR_from_SP(salinity), in_situ, pressure)
    has_data = np.isfinite(temperature).cumprod(axis=0).astype(bool)
    floor = np.where(has_data, depth[:, None, None], 0).max(axis=0)
    temperature, salinity = (_filled(np.where(has_data, values, np.nan), depth) for values in (temperature, salinity))

    month_depth, months = _read(source / "ocean_atlas_subset.nc", "TEMP")
    months = months[:, np.searchsorted(month_depth, LEVELS[:SEASONAL_LEVELS])]
    anomaly = _spread(months - months.mean(axis=0), steps=3)
    # The months belong with their own mean: on the older one they would turn winter's mixed layer over.
    newer = np.full_like(temperature[:SEASONAL_LEVELS], np.nan)
    newer[:, ::2, ::2] = months.mean(axis=0)
    correction = np.where(floor >= LEVELS[:SEASONAL_LEVELS, None, None], newer - temperature[:SEASONAL_LEVELS], np.nan)
    # Deeper months are mostly the noise of sampling, so they fade out below 150 m.
    share = np.interp(LEVELS[:SEASONAL_LEVELS], [150, 400], [1, 0])[:, None, None]
    temperature[:SEASONAL_LEVELS] += share * np.nan_to_num(_spread(correction, steps=3))

    at_sea = np.where(has_data[0], temperature, np.nan)
    contrast = np.sqrt(
        np.maximum(_mean_around(at_sea**2, _CONTRAST_CELLS) - _mean_around(at_sea, _CONTRAST_CELLS) ** 2, 0)
    )
    doubtful = LEVELS[:, None, None] > np.where(has_data[0], floor, -1)
    annual = np.stack([temperature, salinity, np.round(contrast / 0.05) * 0.05, doubtful * STEP])
    annual[:, :, np.isnan(temperature[0])] = np.nan
    return _packed(annual), _packed(np.round(np.nan_to_num(share * anomaly) / 0.02) * 0.02)


def _read(path: Path, name: str) -> tuple[Float64Array, Float64Array]:
    """Depths, and values on (..., depth, lat, lon) with longitude starting at Greenwich."""
    values = xr.load_dataset(path, decode_times=False)[name]
    depth, _, lon = (values[axis].values for axis in values.dims[-3:])
    return depth, values.values[..., np.argsort(lon % 360)].astype(float)


def _filled(values: Float64Array, depth: Float64Array) -> Float64Array:
    """On `LEVELS`, with every column carried to the last of them, and the sea carried one cell inland.

    Below its seabed a column changes as its neighbours do. With none in reach, it is uniform.
    """
    filled = values.copy()
    filled[0] = _spread(values[0], steps=1)
    is_sea = np.isfinite(values[0])
    for level in range(1, len(depth)):
        change = values[level] - values[level - 1]
        for _ in range(_CARRIED_CELLS):
            change = np.where(is_sea, _spread(change, steps=1), np.nan)
        change = np.nan_to_num(_spread(np.where(is_sea, np.nan_to_num(change), np.nan), steps=1))
        filled[level] = filled[level - 1] + change
    smooth = PchipInterpolator(depth, np.nan_to_num(filled))(LEVELS)
    return np.where(np.isnan(filled[0]), np.nan, smooth)


def _spread(values: Float64Array, steps: int) -> Float64Array:
    """Gaps within `steps` cells of a value take the mean of their neighbours."""
    for _ in range(steps):
        values = np.where(np.isnan(values), _mean_around(values, 3), values)
    return values


def _mean_around(values: Float64Array, cells: int) -> Float64Array:
    """The mean of the known values in a square on the last two axes."""
    total, count = (
        ndimage.uniform_filter(part, cells, mode=["nearest", "wrap"], axes=(-2, -1))
        for part in (np.nan_to_num(values), np.isfinite(values).astype(float))
    )
    return np.asarray(total / np.where(count > 1e-6, count, np.nan))


def _packed(values: Float64Array) -> NDArray[np.int16]:
    """In units of `STEP`, with (lat, lon) first."""
    counts = np.nan_to_num(np.round(values / STEP), nan=MISSING).astype(np.int16)
    return np.moveaxis(counts, (-2, -1), (0, 1))
