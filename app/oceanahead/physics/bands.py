"""Bundled global arrays, compressed in bands of latitude so that a look-up unpacks only the rows that it needs."""

from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.types import Float64Array, Indices

FILE = "atlas.npz"
_BANDS_KEPT = 192  # About 100 kB each.


@dataclass(frozen=True)
class GlobalArray:
    """16-bit values on (lat, lon, ...), at even steps north from `south` and east from `west`."""

    name: str
    south: float
    west: float
    cells_per_degree: float
    rows: int
    rows_per_band: int = 1

    @property
    def columns(self) -> int:
        return round(360 * self.cells_per_degree)

    def cells(self, rows: Indices, columns: Indices) -> NDArray[np.int16]:
        """The values at pairs of indices of one shape. Columns wrap around, and rows stop at the poles."""
        band_of, row_in_band = np.divmod(rows.clip(0, self.rows - 1), self.rows_per_band)
        result = np.empty(rows.shape + _band(self.name, int(band_of.flat[0])).shape[2:], np.int16)
        for band in np.unique(band_of).tolist():
            inside = band_of == band
            result[inside] = _band(self.name, band)[row_in_band[inside], columns[inside] % self.columns]
        return result

    def block(self, rows: Indices, columns: Indices) -> NDArray[np.int16]:
        """The values in every one of `columns` for each of the rising `rows`."""
        band_of, row_in_band = np.divmod(rows.clip(0, self.rows - 1), self.rows_per_band)
        bands = np.unique(band_of).tolist()
        return np.concatenate(
            [_band(self.name, band)[np.ix_(row_in_band[band_of == band], columns % self.columns)] for band in bands]
        )

    def around(self, lat: Float64Array, lon: Float64Array) -> tuple[NDArray[np.int16], Float64Array]:
        """The four cells around each point, on (point, 4, ...), and their bilinear weights."""
        row, north = np.divmod((lat[:, None] - self.south) * self.cells_per_degree, 1)
        column, east = np.divmod((lon[:, None] - self.west) * self.cells_per_degree, 1)
        is_north, is_east = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
        weights = np.where(is_north, north, 1 - north) * np.where(is_east, east, 1 - east)
        return self.cells(row.astype(np.intp) + is_north, column.astype(np.intp) + is_east), weights


@lru_cache(_BANDS_KEPT)
def _band(name: str, band: int) -> NDArray[np.int16]:
    with (files("oceanahead_models") / FILE).open("rb") as file, np.load(file) as bands:
        return np.asarray(bands[f"{name}/{band}"])
