"""The latitude-longitude grid that a model is put on, and the weights that put it there."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import Box
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Indices, Mask, Values
from oceanahead.read.regional import kernels

Window = tuple[slice, ...]
"""A part of a model's horizontal dimensions."""

FINE_PERCENTILE = 10
"""Cells vary in size. The new grid is as fine as all but this percentage of them."""


class Axis(NamedTuple):
    """Evenly spaced degrees: `length` of them, from step number `first` after `origin`."""

    origin: float
    step: float
    first: int
    length: int

    @classmethod
    def spanning(cls, degrees: Float64Array, step: float, low: float, high: float) -> Self:
        """As much of the range of `degrees` as lies between `low` and `high`."""
        origin = float(degrees.min())
        first = int(np.ceil((max(low, origin) - origin) / step - 1e-3))
        last = int(np.floor((min(high, degrees.max()) - origin) / step + 1e-3))
        return cls(origin, step, first, max(last - first + 1, 0))

    @property
    def degrees(self) -> Float64Array:
        return self.origin + self.step * np.arange(self.first, self.first + self.length, dtype=np.float64)

    def part(self, start: int, stop: int) -> Self:
        return self._replace(first=self.first + start, length=stop - start)

    def nearest(self, degrees: Float64Array) -> Float64Array:
        """The index of the step nearest to each, which may lie past either end."""
        return np.asarray(np.round((degrees - self.origin) / self.step) - self.first)


class Target(NamedTuple):
    lat: Axis
    lon: Axis

    @classmethod
    def covering(cls, lat: Float64Array, lon: Float64Array, lat_step: float, lon_step: float, box: Box | None) -> Self:
        """The grid over these points, inside the box. `lon` is as `continuous` gives it."""
        if not (lat_step > 1e-7 and lon_step > 1e-7):
            raise InvalidInput("bad_coordinate", "The latitudes and longitudes do not differ from cell to cell.")
        south, west, north, east = _edges(box) if box else (-90, lon.min(), 90, lon.max())
        east = min(east, west + 360 - lon_step / 2)
        target = cls(Axis.spanning(lat, lat_step, south, north), Axis.spanning(lon, lon_step, west, east))
        if not target.size:
            raise InvalidInput("no_data", "No cell lies in the box: it is smaller than a cell, or beside the grid.")
        check_decoded_size(40 * target.size, "A grid as fine as the model's", "Read a part, with the box option.")
        return target

    @property
    def size(self) -> int:
        return self.lat.length * self.lon.length

    def centres(self) -> tuple[Float64Array, Float64Array]:
        """Latitude and longitude of each cell, row after row."""
        return np.repeat(self.lat.degrees, self.lon.length), np.tile(self.lon.degrees, self.lat.length)

    def cells_of(self, lat: Float64Array, lon: Float64Array) -> tuple[Indices, Indices]:
        """Which of these points lie on the grid, and in which cell each does."""
        row, column = self.lat.nearest(lat.ravel()), self.lon.nearest(lon.ravel())
        inside = (row >= 0) & (row < self.lat.length) & (column >= 0) & (column < self.lon.length)
        return np.flatnonzero(inside), (row * self.lon.length + column)[inside].astype(np.intp)


@dataclass(frozen=True, eq=False)
class Weights:
    """From the cells in a window of the model to those of a target. Both are counted row after row."""

    window: Window
    size: int
    """How many cells the target has."""
    targets: NDArray[np.uint32]
    """The target cells that lie inside the model."""
    sources: NDArray[np.uint32]
    """For each of those, the model cells around it, the nearest first."""
    shares: Values
    covered: NDArray[np.uint32]
    """Rows of a model cell and the target cell that holds its centre. Land in the first makes land of the second."""

    @classmethod
    def between(
        cls,
        shape: tuple[int, ...],
        target: Target,
        targets: Indices,
        sources: Indices,
        shares: Float64Array,
        covered: tuple[Indices, Indices],
    ) -> Self:
        """`sources` and the first of `covered` count the cells of the whole model, which has this shape."""
        nearest = np.full(target.size, -1)
        nearest[targets] = sources[:, 0]
        inner, outer = covered
        is_extra = (nearest[outer] >= 0) & (nearest[outer] != inner)
        inner, outer = inner[is_extra], outer[is_extra]
        used = np.unravel_index(np.concatenate([sources.ravel(), inner]), shape)
        # One cell more on each side, from which a staggered current is centred.
        window = tuple(
            slice(max(int(index.min()) - 1, 0), min(int(index.max()) + 2, size)) if len(index) else slice(0, 2)
            for index, size in zip(used, shape, strict=True)
        )
        in_window = np.ravel_multi_index(
            [index - span.start for index, span in zip(used, window, strict=True)],
            [span.stop - span.start for span in window],
        ).astype(np.uint32)
        return cls(
            window,
            target.size,
            targets.astype(np.uint32),
            in_window[: sources.size].reshape(sources.shape),
            np.ascontiguousarray(shares, np.float32),
            np.column_stack([in_window[sources.size :], outer.astype(np.uint32)]),
        )

    def apply(self, values: Values, out: Values) -> None:
        """`values` (level, cell of the window) into `out` (level, target cell); NaN is land."""
        kernels.interpolate(values, self.targets, self.sources, self.shares, self.covered, out)

    def least(self, values: Values) -> Values:
        """For each target cell, the least of the model cells that it stands for: no shoal is smoothed away."""
        least = np.full(self.size, np.nan, np.float32)
        least[self.targets] = values[self.sources[:, 0]]
        with np.errstate(invalid="ignore"):
            np.minimum.at(least, self.covered[:, 1], values[self.covered[:, 0]])
        return least


class Geometry(Hashable, Protocol):
    """Where a model's values lie."""

    target: Target
    notes: tuple[str, ...]

    def weights(self, target: Target) -> Weights:
        """To `self.target`, or to a part of it."""


def continuous(lon: Float64Array, box: Box | None) -> Float64Array:
    """Longitudes with no jump of 360° inside the box or, without one, inside the model."""
    if box:
        _, west, _, east = _edges(box)
        middle = (west + east) / 2
    else:
        middle = np.degrees(np.angle(np.nansum(np.exp(1j * np.radians(lon)))))
    return np.asarray(lon - 360 * np.round((lon - middle) / 360))


def near_box(lat: Float64Array, lon: Float64Array, box: Box | None, margin: Float64Array | float) -> Mask:
    """The points within `margin` degrees of latitude of the box. `lon` is as `continuous` gives it."""
    near = (np.abs(lat) <= 90) & np.isfinite(lon)
    if not near.any():
        raise InvalidInput("bad_coordinate", "Latitude and longitude are missing throughout.")
    if box:
        south, west, north, east = _edges(box)
        across = margin / np.maximum(np.cos(np.radians(lat)), 0.01)
        near &= (lat >= south - margin) & (lat <= north + margin) & (lon >= west - across) & (lon <= east + across)
    if not near.any():
        extent = ",".join(f"{end(axis):g}" for end in (np.nanmin, np.nanmax) for axis in (lat, continuous(lon, None)))
        raise InvalidInput("no_data", f"No cell lies in the box. As SOUTH,WEST,NORTH,EAST the data cover {extent}.")
    return np.asarray(near)


def _edges(box: Box) -> tuple[float, float, float, float]:
    """The box with its east east of its west."""
    south, west, north, east = box
    return south, west, north, west + (360 if east - west >= 360 else (east - west) % 360)
