"""Where a file's cells are: on a grid, at scattered points or at one position."""

from collections.abc import Collection
from math import prod
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import KM_PER_DEGREE, SAME_DEGREES, Box, within_latitudes, within_longitudes, wrap_longitude
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Indices
from oceanahead.read import blocks, names
from oceanahead.read.variables import Variable

REGRID = (
    "Regrid it to eastward and northward components on latitude, longitude and depth in metres "
    "(with xESMF or CDO, say), or use the provider's regular-grid product."
)
# A surface mooring in deep water swings this far around its anchor.
_WATCH_CIRCLE_KM = 5.0
_POINT_DIMENSIONS = ("point", "points", "station", "stations", "site", "node")


class Places(NamedTuple):
    picks: dict[str, Indices]
    """What to read of each horizontal dimension: none, one of points, or latitude's and longitude's."""
    lat: Float64Array | None = None
    lon: Float64Array | None = None


def located(lat: Variable, lon: Variable, time_dims: Collection[str], box: Box | None, findings: Findings) -> Places:
    sizes = lat.sizes | lon.sizes
    if lat.ndim == lon.ndim == 1 and lat.dims != lon.dims and sizes.keys().isdisjoint(time_dims):
        return _grid(blocks.whole(sizes), lat.values, lon.values, findings)
    check_decoded_size(4 * prod(sizes.values()), "The cells' positions", "Give a smaller area.")
    along_time = {dim: size for dim, size in sizes.items() if dim in time_dims}
    picks = blocks.whole(along_time | sizes)
    lats, lons = np.broadcast_arrays(blocks.read(lat, picks), blocks.read(lon, picks))
    if along_time:
        lats, lons = fixed_position(lats, lons)
        picks = {dim: pick for dim, pick in picks.items() if dim not in along_time}
    if len(picks) > 2:
        raise InvalidInput("unsupported_grid", "Latitude and longitude do not describe the same cells.")
    if len(picks) == 2:
        return _two_dimensional(picks, lats, lons, box, findings)
    lats, lons = np.atleast_1d(lats, lons)
    if not len(placed := np.flatnonzero(np.isfinite(lats + lons))):
        raise InvalidInput("bad_coordinate", "Latitude and longitude are empty or missing throughout.")
    return Places(dict.fromkeys(picks, placed), lats[placed], lons[placed])


def unlocated(sizes: dict[str, int]) -> Places:
    """Cells with no positions, which only their dimensions' names can tell apart."""
    offered: dict[str, dict[str, str]] = {dim: {} for dim in sizes}
    lat, lon = names.find("lat", offered), names.find("lon", offered)
    points = [dim for dim in sizes if names.plain(dim) in _POINT_DIMENSIONS]
    return Places({dim: np.arange(sizes[dim]) for dim in ([lat, lon] if lat and lon else points[:1])})


def fixed_position(lat: Float64Array, lon: Float64Array) -> tuple[Float64Array, Float64Array]:
    """The one position that a series of them (along the first axis) keeps to."""
    known = np.isfinite(lat + lon).reshape(len(lat), -1).all(axis=1)
    if not known.any():
        raise InvalidInput("bad_coordinate", "Latitude and longitude are missing throughout.")
    lat, lon = lat[known], lon[known]
    east = wrap_longitude(lon - lon[0])
    middle_lat, middle_east = np.median(lat, axis=0), np.median(east, axis=0)
    strays = KM_PER_DEGREE * np.hypot(lat - middle_lat, (east - middle_east) * np.cos(np.radians(middle_lat)))
    if strays.max() > _WATCH_CIRCLE_KM:
        raise moving_platform(f"The position moves by {strays.max():,.0f} km")
    return middle_lat, lon[0] + middle_east


def moving_platform(sign: str) -> InvalidInput:
    return InvalidInput(
        "moving_platform",
        f"{sign}: a moving platform, such as a ship, glider or drifter, gives no series at one place. "
        "Use a mooring, radar or model field.",
    )


def _grid(picks: dict[str, Indices], lat: Float64Array, lon: Float64Array, findings: Findings) -> Places:
    """Some global grids repeat their first columns at the far end, a turn of the globe later."""
    if not (len(lat) and len(lon)):
        raise InvalidInput("bad_coordinate", "Latitude and longitude are empty or missing throughout.")
    repeats = lon - lon.min() >= 360 - SAME_DEGREES
    findings.add("Dropped {n} longitude(s) that repeat others.", repeats.sum())
    (row_dim, rows), (column_dim, columns) = picks.items()
    return Places({row_dim: rows, column_dim: columns[~repeats]}, lat, lon[~repeats])


def _two_dimensional(
    picks: dict[str, Indices], lat: Float64Array, lon: Float64Array, box: Box | None, findings: Findings
) -> Places:
    """A grid if, where the box is, its rows run along latitudes and its columns along longitudes."""
    inside = within_latitudes(lat, box) & within_longitudes(lon, box) & np.isfinite(lat + lon)
    if not inside.any():
        raise InvalidInput("no_data", "No cell with a position lies in the box.")
    spans = {dim: np.flatnonzero(inside.any(axis=1 - axis)) for axis, dim in enumerate(picks)}
    block = np.ix_(*spans.values())
    transposed = dict(reversed(spans.items()))
    for order, north, east in ((spans, lat[block], lon[block]), (transposed, lat[block].T, lon[block].T)):
        offsets = (north - north[:, :1], wrap_longitude(east - east[:1]))
        if all((np.abs(offset) <= SAME_DEGREES).all() for offset in offsets):
            return _grid(order, north[:, 0], east[0], findings)
    raise InvalidInput("unsupported_grid", f"The data lie on a rotated or projected grid. {REGRID}")
