"""The bundled coastline: which cells of NOAA's GLOBE, about 1 km across, are land. Lakes count as land."""

from functools import lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.types import Float64Array, Indices, Mask

FILE = "coast.npz"
"""A band for each degree north from the South Pole, with a bit for each cell east from 180° W."""
CELLS_PER_DEGREE = 120
_COLUMNS = 360 * CELLS_PER_DEGREE
_BANDS_KEPT = 32  # 650 kB each.


def centres_between(low: float, high: float) -> Float64Array:
    """The latitudes, or the longitudes, of the cells whose centres lie in that range."""
    return (np.arange(round(low * CELLS_PER_DEGREE), round(high * CELLS_PER_DEGREE)) + 0.5) / CELLS_PER_DEGREE


def is_land(lat: Float64Array, lon: Float64Array) -> Mask:
    """On (lat, lon), for rising latitudes short of the poles. Longitudes wrap around."""
    band_of, row_in_band = np.divmod(_index(lat + 90), CELLS_PER_DEGREE)
    byte, bit = np.divmod(_index(lon + 180) % _COLUMNS, 8)
    needed, place = np.unique(byte, return_inverse=True)
    packed = np.concatenate(
        [_band(band)[np.ix_(row_in_band[band_of == band], needed)] for band in np.unique(band_of).tolist()]
    )
    return np.unpackbits(packed, axis=1).take(8 * place + bit, axis=1).view(bool)


def _index(degrees: Float64Array) -> Indices:
    return np.floor(degrees * CELLS_PER_DEGREE).astype(np.intp)


@lru_cache(_BANDS_KEPT)
def _band(band: int) -> NDArray[np.uint8]:
    with (files("oceanahead_models") / FILE).open("rb") as file, np.load(file) as bands:
        return np.asarray(bands[str(band)])
