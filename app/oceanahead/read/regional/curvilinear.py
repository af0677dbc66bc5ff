"""A grid of rows and columns that need not run along latitudes and longitudes."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import Box
from oceanahead.ocean.types import Float64Array
from oceanahead.read.regional.weights import FINE_PERCENTILE, Target, Weights, continuous, near_box

# In cells: how far past the outermost centres a point still counts as inside.
_EDGE = 0.02
# In cells: no point inside the grid is further than this from its nearest centre, along either axis.
_FARTHEST = 0.9


class Curvilinear:
    """`lat` and `lon` are (row, column), and NaN where the model gives none."""

    notes: tuple[str, ...] = ()

    def __init__(self, lat: Float64Array, lon: Float64Array, box: Box | None) -> None:
        if lat.ndim != 2 or lat.shape != lon.shape or min(lat.shape) < 2:
            raise InvalidInput("unsupported_grid", "A model's grid needs at least two rows and two columns.")
        self._lat, self._lon = lat, continuous(lon, box)
        self._steps = steps_along(lat, self._lon, axis=0), steps_along(lat, self._lon, axis=1)
        longest_step = np.fmax(*map(np.abs, self._steps))
        self._used = np.flatnonzero(near_box(lat, self._lon, box, 2 * np.nan_to_num(longest_step)))
        lat, lon = lat.flat[self._used], self._lon.flat[self._used]
        self._tree = KDTree(_on_sphere(lat, lon), balanced_tree=False, compact_nodes=False)
        self.target = Target.covering(lat, lon, *self._resolution(lat), box)

    @property
    def angle(self) -> Float64Array:
        """Radians anticlockwise from east to the direction in which the columns count up."""
        return np.asarray(np.angle(self._steps[1]))

    def weights(self, target: Target) -> Weights:
        """Bilinear in the model's own rows and columns."""
        lat, lon = target.centres()
        farthest = np.radians(2 * np.nanmax([np.abs(step.flat[self._used]) for step in self._steps]))
        distance, found = self._tree.query(_on_sphere(lat, lon), distance_upper_bound=farthest)
        targets = np.flatnonzero(np.isfinite(distance))
        nearest = self._used[np.asarray(found)[targets]]
        offset = _offset(self._lat.flat[nearest], self._lon.flat[nearest], lat[targets], lon[targets])
        down, along = _in_cells(offset, *(step.flat[nearest] for step in self._steps))

        rows, columns = self._lat.shape
        row, column = np.divmod(nearest, columns)
        inside = (np.abs(down) < _FARTHEST) & (np.abs(along) < _FARTHEST)
        inside &= (np.abs(row + down - (rows - 1) / 2) <= (rows - 1) / 2 + _EDGE) & (
            np.abs(column + along - (columns - 1) / 2) <= (columns - 1) / 2 + _EDGE
        )
        targets, row, column, down, along = targets[inside], row[inside], column[inside], down[inside], along[inside]
        next_row = np.clip(row + np.where(down < 0, -1, 1), 0, rows - 1)
        next_column = np.clip(column + np.where(along < 0, -1, 1), 0, columns - 1)
        down, along = np.abs(down), np.abs(along)
        sources = np.column_stack([r * columns + c for r in (row, next_row) for c in (column, next_column)])
        shares = np.column_stack([r * c for r in (1 - down, down) for c in (1 - along, along)])
        covered = target.cells_of(self._lat, self._lon)
        return Weights.between(self._lat.shape, target, targets, sources, shares, covered)

    def _resolution(self, lat: Float64Array) -> tuple[float, float]:
        """The steps of latitude and of longitude that each move by one cell."""
        steps = [step.flat[self._used] for step in self._steps]
        cells_in_a_degree = np.hypot(*_in_cells(1j, *steps)), np.hypot(*_in_cells(np.cos(np.radians(lat)), *steps))
        known = np.isfinite(sum(cells_in_a_degree))
        if not known.any():
            return 0, 0
        lat_step, lon_step = (1 / np.percentile(cells[known], 100 - FINE_PERCENTILE) for cells in cells_in_a_degree)
        return float(lat_step), float(lon_step)


def steps_along(lat: Float64Array, lon: Float64Array, axis: int) -> NDArray[np.complex128]:
    """The way from each cell to the next, as `_offset` gives it; one-sided at edges and beside holes."""
    lat, lon = np.moveaxis(lat, axis, 0), np.moveaxis(lon, axis, 0)
    ahead, behind = np.full((2, *lat.shape), np.nan, np.complex128)
    ahead[:-1] = _offset(lat[:-1], lon[:-1], lat[1:], lon[1:])
    behind[1:] = -_offset(lat[1:], lon[1:], lat[:-1], lon[:-1])
    steps = np.where(np.isnan(ahead), behind, np.where(np.isnan(behind), ahead, (ahead + behind) / 2))
    return np.ascontiguousarray(np.moveaxis(steps, 0, axis))


def _offset(lat: Float64Array, lon: Float64Array, to_lat: Float64Array, to_lon: Float64Array) -> NDArray[np.complex128]:
    """East + 1j * north on the plane that touches the globe at the first point, in degrees of latitude."""
    here, there, turn = np.radians(lat), np.radians(to_lat), np.radians(to_lon - lon)
    north = np.sin(there - here) + np.sin(here) * np.cos(there) * (1 - np.cos(turn))
    return np.asarray(np.degrees(np.cos(there) * np.sin(turn)) + 1j * np.degrees(north))


def _in_cells(
    offset: NDArray[np.inexact] | complex, row_step: NDArray[np.complex128], column_step: NDArray[np.complex128]
) -> tuple[Float64Array, Float64Array]:
    """How many rows and how many columns make up an offset."""
    with np.errstate(all="ignore"):
        area = (column_step.conj() * row_step).imag
        return (column_step.conj() * offset).imag / area, -(row_step.conj() * offset).imag / area


def _on_sphere(lat: Float64Array, lon: Float64Array) -> Float64Array:
    lat, lon = np.radians(lat), np.radians(lon)
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
