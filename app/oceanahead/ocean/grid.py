"""Where a field's cells are, and when two cells are the same."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import (
    KM_PER_DEGREE,
    SAME_DEGREES,
    SAME_METRES,
    UNITS,
    Box,
    check_axis,
    check_range,
    circles_the_globe,
    west_to_east,
    within_latitudes,
    within_longitudes,
    wrap_longitude,
)
from oceanahead.ocean.types import Float64Array, Indices, Mask, Values, is_rising

Picks = dict[str, Indices]
"""Which cells to take along some of a grid's dimensions, and in what order."""

_HORIZONTAL_DIMS = ((), ("point",), ("lat", "lon"))
# Between files, a coordinate may have been rounded by this much, unless its cells are too close for that.
_ROUNDED_DEGREES, _ROUNDED_METRES = 1e-3, 0.05
_NEAR_A_POINT_KM = 10


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of one frame, in the order that the user gave.

    `shape` is depth if `depth` is given, then (lat, lon), (point) or nothing. `lat` and `lon` are the axes of a
    rectilinear grid, the positions of scattered points, or one position. They are None where unknown.
    """

    shape: tuple[int, ...]
    depth: Float64Array | None = None
    lat: Float64Array | None = None
    lon: Float64Array | None = None
    seabed: Values | None = None
    """Metres of water in each horizontal cell, where the source says."""

    def __post_init__(self) -> None:
        if len(self.shape) not in ((1, 2) if self.depth is None else (1, 2, 3)):
            raise InvalidInput(
                "bad_shape",
                f"The data have {len(self.shape) + 1} dimension(s). They must be (time, point) or (time, lat, lon) "
                "or, with depth given, (time, depth), (time, depth, point) or (time, depth, lat, lon).",
            )
        if (self.lat is None) != (self.lon is None):
            raise InvalidInput("missing_field", "Give both lat and lon, or neither.")
        sizes = dict(zip(self.dims, self.shape, strict=True))
        for name, values in self.coordinates.items():
            needed = sizes.get(name, sizes.get("point", 1))
            if values.shape != (needed,):
                raise InvalidInput(
                    "bad_shape",
                    f"{name} has shape {values.shape}, and the data, read as (time, {', '.join(self.dims)}) "
                    f"with frames of {self.shape}, need {needed} value(s).",
                )
            check = check_axis if name in sizes else check_range
            check(name, values)

    def __str__(self) -> str:
        return " × ".join(f"{size} {dim}" for dim, size in zip(self.dims, self.shape, strict=True))

    @property
    def horizontal_shape(self) -> tuple[int, ...]:
        return self.shape if self.depth is None else self.shape[1:]

    @property
    def dims(self) -> tuple[str, ...]:
        horizontal = _HORIZONTAL_DIMS[len(self.horizontal_shape)]
        return horizontal if self.depth is None else ("depth", *horizontal)

    @property
    def is_rectilinear(self) -> bool:
        """Whether neighbouring cells lie side by side, in rows and columns."""
        return len(self.horizontal_shape) == 2

    @property
    def coordinates(self) -> dict[str, Float64Array]:
        """Those of `depth`, `lat` and `lon` that are known."""
        axes = {"depth": self.depth, "lat": self.lat, "lon": self.lon}
        return {name: values for name, values in axes.items() if values is not None}

    @property
    def layered_shape(self) -> tuple[int, int, int]:
        """(layer, y, x), which any grid can be seen as: scattered points are one row."""
        rows, columns = (1, 1, *self.horizontal_shape)[-2:]
        return 1 if self.depth is None else len(self.depth), rows, columns

    @cached_property
    def compass_order(self) -> Picks:
        """What puts rows south to north and columns west to east. Empty if they are so already."""
        if not self.is_rectilinear or self.lat is None or self.lon is None:
            return {}
        if is_rising(self.lat) and is_rising(self.lon) and self.lon[-1] - self.lon[0] < 180:
            return {}  # Most grids, and much cheaper to tell than by sorting.
        orders = {"lat": np.argsort(self.lat), "lon": west_to_east(self.lon)[0]}
        return {dim: order for dim, order in orders.items() if (np.diff(order) != 1).any()}

    def in_compass_order(self) -> Self:
        """South to north and west to east, with longitudes that keep rising across the dateline."""
        if not self.compass_order and (not self.is_rectilinear or self.lon is None or is_rising(self.lon)):
            return self
        assert self.lon is not None
        ordered = self.select(self.compass_order)
        return type(self)(self.shape, self.depth, ordered.lat, west_to_east(self.lon)[1], ordered.seabed)

    @property
    def circles_the_globe(self) -> bool:
        """Whether the grid's two ends meet, so that it has no eastern or western edge."""
        return self.is_rectilinear and self.lon is not None and circles_the_globe(west_to_east(self.lon)[1])

    @cached_property
    def latitudes(self) -> Values:
        """(y, x) in degrees, NaN if unknown."""
        lat = np.full(1, np.nan) if self.lat is None else self.lat
        by_cell = lat[:, None] if self.is_rectilinear else lat
        return np.broadcast_to(by_cell.astype(np.float32), self.layered_shape[1:])

    @cached_property
    def cell_km(self) -> Values:
        """(2, y, x): each cell's height and width, for a grid in compass order. NaN if unknown."""
        size = np.full((2, *self.layered_shape[1:]), np.nan, np.float32)
        if self.is_rectilinear and self.lat is not None and self.lon is not None:
            size[0] = KM_PER_DEGREE * _spacing(self.lat)[:, None]
            size[1] = KM_PER_DEGREE * np.cos(np.radians(self.lat))[:, None] * _spacing(self.lon)
        return size

    def select(self, picks: Picks) -> Self:
        """Some of the cells, or all in another order. `take` picks the same ones from an array."""
        shape = tuple(
            len(picks[dim]) if dim in picks else size for dim, size in zip(self.dims, self.shape, strict=True)
        )
        coordinates = {}
        for name, values in self.coordinates.items():
            dim = name if name in self.dims else "point"
            coordinates[name] = values[picks[dim]] if dim in picks else values
        horizontal = {dim: cells for dim, cells in picks.items() if dim != "depth"}
        return type(self)(
            shape, seabed=None if self.seabed is None else self.take(self.seabed, horizontal), **coordinates
        )

    def take(self, values: Values, picks: Picks) -> Values:
        """The picked cells of an array whose last dimensions are this grid's."""
        for dim, cells in picks.items():
            values = values.take(cells, self.dims.index(dim) - len(self.dims))
        return values

    def within(self, box: Box | None = None, max_depth: float | None = None) -> Picks:
        """The cells in a box and no deeper than `max_depth`. It is an error if there are none."""
        picks = {} if box is None else self._within_box(box)
        if max_depth is not None and self.depth is not None:
            picks["depth"] = np.flatnonzero(self.depth <= max_depth + SAME_METRES)
            if not len(picks["depth"]):
                raise InvalidInput("no_data", f"The shallowest level, at {self.depth.min():g} m, is below max_depth.")
        return picks

    def cell_at(self, lat: float, lon: float) -> Picks:
        """The cell that holds a position or, of scattered points, the nearest."""
        if self.lat is None or self.lon is None:
            raise InvalidInput("no_coordinates", "These data have no lat and lon.")
        north, east = abs(self.lat - lat), abs(wrap_longitude(self.lon - lon))
        if self.is_rectilinear:
            row, column = int(north.argmin()), int(east.argmin())
            is_inside = _is_in_cell(self.lat, row, north[row]) and _is_in_cell(self.lon, column, east[column])
            picks = {"lat": np.array([row]), "lon": np.array([column])}
        else:
            km = KM_PER_DEGREE * np.hypot(north, east * np.cos(np.radians(lat)))
            row = column = int(km.argmin())
            is_inside = km[row] <= _NEAR_A_POINT_KM
            picks = {"point": np.array([row])} if "point" in self.dims else {}
        if not is_inside:
            nearest = f"{self.lat[row]:.4f},{self.lon[column]:.4f}"
            raise InvalidInput("off_grid", f"{lat:g},{lon:g} is outside the data. Their nearest cell is {nearest}.")
        return picks

    def order_like(self, other: "Grid") -> Picks:
        """What puts these cells in the order of `other`'s. Raises `DifferentGrids` unless they are the same cells."""
        if (self.shape, self.coordinates.keys()) != (other.shape, other.coordinates.keys()):
            raise DifferentGrids(f"it is {self._outline}, not {other._outline}")
        picks = {}
        for name, ours in self.coordinates.items():
            theirs = other.coordinates[name]
            if name in self.dims and not _are_same(name, ours, theirs).all():
                picks[name] = np.empty(len(ours), np.intp)
                picks[name][_sorting(name, theirs, theirs[0])] = _sorting(name, ours, theirs[0])
                ours = ours[picks[name]]
            if not (same := _are_same(name, ours, theirs)).all():
                first = same.argmin()
                raise DifferentGrids(f"its {name} differs: {ours[first]:.7g}, not {theirs[first]:.7g} ({UNITS[name]})")
        return picks

    @property
    def _outline(self) -> str:
        return f"{self} with {', '.join(self.coordinates) or 'no coordinates'}"

    def _within_box(self, box: Box) -> Picks:
        if self.lat is None or self.lon is None:
            raise InvalidInput("bad_option", "box: these data have no latitude and longitude to crop by.")
        rows, columns = within_latitudes(self.lat, box), within_longitudes(self.lon, box)
        kept = {"lat": rows, "lon": columns} if self.is_rectilinear else {"point": rows & columns}
        if not all(cells.any() for cells in kept.values()):
            extent = ",".join(f"{end(axis):g}" for end in (np.min, np.max) for axis in (self.lat, self.lon))
            raise InvalidInput("no_data", f"No cell lies in the box. As SOUTH,WEST,NORTH,EAST the data cover {extent}.")
        picks = {dim: np.flatnonzero(cells) for dim, cells in kept.items() if dim in self.dims}
        if "lon" in picks and (np.diff(picks["lon"]) > 1).any():  # The box holds the seam of a global grid.
            picks["lon"] = picks["lon"][_sorting("lon", self.lon[picks["lon"]], box[1])]
        return picks


class DifferentGrids(Exception):
    """Its text says how they differ, for a caller to put in a sentence of its own."""


def _are_same(name: str, ours: Float64Array, theirs: Float64Array) -> Mask:
    least, most = (SAME_METRES, _ROUNDED_METRES) if name == "depth" else (SAME_DEGREES, _ROUNDED_DEGREES)
    closest = np.diff(np.unique(theirs)).min(initial=np.inf)
    offset = wrap_longitude(ours - theirs) if name == "lon" else ours - theirs
    return np.asarray(abs(offset) <= np.clip(closest / 10, least, most))


def _sorting(name: str, values: Float64Array, west: float) -> Indices:
    """Longitudes are sorted eastward from just before `west`, where rounding puts no column on the wrong side."""
    return np.argsort((values - west + _ROUNDED_DEGREES) % 360 if name == "lon" else values)


def _is_in_cell(axis: Float64Array, index: int, distance: float) -> bool:
    """Whether a point this many degrees from a cell's middle is in the cell."""
    to_neighbours = np.sort(abs(wrap_longitude(axis - axis[index])))[1:3]
    if not len(to_neighbours):
        return distance * KM_PER_DEGREE <= _NEAR_A_POINT_KM
    is_at_edge = to_neighbours[-1] > 1.5 * to_neighbours[0]
    width = to_neighbours[0] if is_at_edge else to_neighbours[-1]
    return bool(distance <= 0.501 * width)


def _spacing(axis: Float64Array) -> Float64Array:
    return np.gradient(axis) if len(axis) > 1 else np.full(1, np.nan)
