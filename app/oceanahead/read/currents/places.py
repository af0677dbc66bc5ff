"""Where a Dataset's cells are: a grid, scattered points or one position, cut to the box asked for."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from math import prod

import numpy as np
import xarray as xr

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.axes import SAME_DEGREES, Box, within_latitudes, within_longitudes, wrap_longitude
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Indices, Mask
from oceanahead.read import cf, names
from oceanahead.read.currents.axes import fixed_position

_POINT_DIMENSIONS = ("point", "points", "station", "stations", "site", "node")


@dataclass(frozen=True)
class Places:
    picks: dict[Hashable, Indices] = field(default_factory=dict)
    """What to read of each horizontal dimension, latitude first."""
    lat: Float64Array | None = None
    lon: Float64Array | None = None
    gridded: bool = False
    cells: Indices | None = None
    """Of a curvilinear grid: which cells of the picked block, once flattened, are the points."""
    notes: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.picks.values())) if self.cells is None else (len(self.cells),)


def located(lat: xr.Variable, lon: xr.Variable, time_dims: Sequence[Hashable], box: Box | None) -> Places:
    lat, lon = (xr.Variable(variable.dims, cf.numbers(variable)) for variable in (lat, lon))
    if moving := [dim for dim in time_dims if dim in lat.dims + lon.dims]:
        sizes = {moving[0]: 0} | {**lat.sizes, **lon.sizes}
        fixed = fixed_position(_spread(lat, sizes), _spread(lon, sizes))
        lat, lon = (xr.Variable([*sizes][1:], values) for values in fixed)
    if lat.ndim == lon.ndim == 1 and lat.dims != lon.dims:
        return _grid((lat.dims[0], lon.dims[0]), lat.values, lon.values, box)
    if max(lat.ndim, lon.ndim) > 2 or (lat.ndim == lon.ndim and set(lat.dims) != set(lon.dims)):
        raise InvalidInput("unsupported_grid", "Latitude and longitude do not describe the same cells.")
    sizes = dict(lat.sizes if lat.ndim >= lon.ndim else lon.sizes)
    lats, lons = _spread(lat, sizes), _spread(lon, sizes)
    if len(sizes) == 2:
        return _curvilinear(tuple(sizes), lats, lons, box)
    lats, lons = np.atleast_1d(lats, lons)
    kept = _chosen(
        within_latitudes(lats, box) & within_longitudes(lons, box) & np.isfinite(lats + lons), lats, lons, box
    )
    return Places(dict.fromkeys(sizes, kept), lats[kept], lons[kept])


def unlocated(sizes: dict[Hashable, int], box: Box | None) -> Places:
    """Cells with no positions, which only their dimensions' names can tell apart."""
    if box is not None:
        raise InvalidInput("bad_option", "box: these currents have no latitude and longitude to crop by.")
    offered: dict[Hashable, dict[str, str]] = {dim: {} for dim in sizes}
    grid: list[Hashable] = [names.find("lat", offered), names.find("lon", offered)]
    points = [dim for dim in sizes if names.plain(dim) in _POINT_DIMENSIONS]
    return Places({dim: np.arange(sizes[dim]) for dim in (grid if all(grid) else points[:1])}, gridded=all(grid))


def at_position(cells: Places, position: tuple[float, float]) -> Places:
    """The `position` option places a series that has no position of its own."""
    if cells.lat is not None or cells.gridded or prod(cells.shape) > 1:
        raise InvalidInput(
            "bad_option",
            "position places a mooring whose data do not. To read a part of other currents, give box.",
        )
    return replace(cells, lat=np.array(position[:1]), lon=np.array(position[1:]))


def inside(lat: Float64Array, lon: Float64Array, box: Box | None) -> Mask:
    return within_latitudes(lat, box) & within_longitudes(lon, box)


def _grid(dims: tuple[Hashable, ...], lat: Float64Array, lon: Float64Array, box: Box | None) -> Places:
    # Some global grids repeat their first columns at the far end, a turn of the globe later.
    fresh = ~(lon - lon.min(initial=np.inf) >= 360 - SAME_DEGREES)
    rows, columns = (
        _chosen(kept, lat, lon, box) for kept in (within_latitudes(lat, box), within_longitudes(lon, box) & fresh)
    )
    if box is not None and (np.diff(columns) > 1).any():
        columns = columns[np.argsort((lon[columns] - box[1] + SAME_DEGREES) % 360)]
    notes = () if fresh.all() else (f"Dropped {np.count_nonzero(~fresh)} longitude(s) that repeat others.",)
    return Places({dims[0]: rows, dims[1]: columns}, lat[rows], lon[columns], True, notes=notes)


def _curvilinear(dims: tuple[Hashable, ...], lat: Float64Array, lon: Float64Array, box: Box | None) -> Places:
    kept = inside(lat, lon, box) & np.isfinite(lat + lon)
    spans = [_chosen(np.asarray(kept.any(axis=1 - axis)), lat, lon, box) for axis in (0, 1)]
    block = np.ix_(*spans)
    for along, (rows, columns) in enumerate(((lat[block], lon[block]), (lat[block].T, lon[block].T))):
        offsets = (rows - rows[:, :1], wrap_longitude(columns - columns[:1]))
        if all((np.abs(offset) <= SAME_DEGREES).all() for offset in offsets):
            order = slice(None, None, -1 if along else 1)
            grid = _grid(dims[order], rows[:, 0], columns[0], box)
            picks = {dim: span[grid.picks[dim]] for dim, span in zip(dims[order], spans[order], strict=True)}
            return Places(picks, grid.lat, grid.lon, True, notes=grid.notes)
    note = "The grid's rows do not run along latitudes, so its cells are read as separate points."
    picks = dict(zip(dims, spans, strict=True))
    lon = np.where(np.abs(lon) > 360, lon % 360, lon)
    return Places(picks, lat[kept], lon[kept], cells=np.flatnonzero(kept[block]), notes=(note,))


def _spread(variable: xr.Variable, sizes: dict[Hashable, int]) -> Float64Array:
    check_decoded_size(4 * prod(sizes.values()), "The cells' positions", "Give a smaller area.")
    return np.asarray(variable.set_dims(sizes))  # type: ignore[no-untyped-call]


def _chosen(kept: Mask, lat: Float64Array, lon: Float64Array, box: Box | None) -> Indices:
    if kept.any():
        return np.flatnonzero(kept)
    if box is None or not (np.isfinite(lat).any() and np.isfinite(lon).any()):
        raise InvalidInput("bad_coordinate", "Latitude and longitude are empty or missing throughout.")
    extent = ",".join(f"{end(axis):g}" for end in (np.nanmin, np.nanmax) for axis in (lat, lon))
    raise InvalidInput(
        "no_data", f"No cell lies in the box. As SOUTH,WEST,NORTH,EAST the currents cover {quoted(extent, 60)}."
    )
