"""Picking one water column out of gridded temperature and salinity, before anything large is loaded."""

from math import hypot, prod

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import within_latitudes, within_longitudes, wrap_longitude
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.places import km_between
from oceanahead.ocean.types import Float64Array
from oceanahead.read import cf
from oceanahead.read.profiles.collector import CastCollector
from oceanahead.read.profiles.quantities import VERTICALS
from oceanahead.read.profiles.samples import Samples

_CELLS_TRIED = 9


def at_position(samples: Samples, collector: CastCollector) -> Samples:
    """The nearest cell with water. Data of one place, or of a moving platform, come back as they are."""
    if not samples.placing.keys() >= {"lat", "lon"}:
        return samples
    vertical = samples[samples.vertical]
    other = {*samples["time"].dims, *(vertical.dims if vertical.ndim == 1 else ())}
    placing = {*samples["lat"].dims, *samples["lon"].dims}
    dims = tuple(dim for dim in samples.sizes if dim in placing - other)
    sizes = [samples.sizes[dim] for dim in dims]
    if not dims or placing & other or (vertical.ndim > 1 and placing >= {*vertical.dims}):
        return samples
    if prod(sizes) == 1:
        return samples.part(dict.fromkeys(dims, 0))
    check_decoded_size(8 * prod(sizes), "This grid", "Cut a region out of it first.")
    lat, lon = (samples.degrees(axis, dims) for axis in ("lat", "lon"))
    box, position = collector.options.box, collector.options.position
    if position is None and box and (inside := within_latitudes(lat, box) & within_longitudes(lon, box)).sum() == 1:
        position = lat[inside][0], lon[inside][0]
    if position is None:
        raise InvalidInput(
            "missing_position",
            f"The data are of {prod(sizes):,} places ({_extent(lat, lon)}). Pick one with the option position=LAT,LON.",
        )
    east = wrap_longitude(lon - position[1]) * np.cos(np.radians(position[0]))
    apart = np.nan_to_num(np.hypot(lat - position[0], east), nan=np.inf).ravel()
    nearest = np.argpartition(apart, min(_CELLS_TRIED, len(apart)) - 1)[:_CELLS_TRIED]
    cells = [np.unravel_index(cell, sizes) for cell in nearest[np.argsort(apart[nearest], kind="stable")]]
    places = [(float(lat[cell]), float(lon[cell])) for cell in cells if np.isfinite(lat[cell] + lon[cell])]
    cell_km = _diagonal(lat, lon, cells[0])
    if not places or km_between(position, places[0]) > 0.75 * cell_km:
        raise InvalidInput("outside_data", f"The position is outside the data ({_extent(lat, lon)}).")
    for tried, (cell, place) in enumerate(zip(cells, places, strict=False)):
        column = samples.part(dict(zip(dims, map(int, cell), strict=True)))
        if (away := km_between(position, place)) <= 1.25 * cell_km and _is_wet(column):
            with_water = " with water" if tried else ""
            collector.findings.add(
                f"Read the nearest cell{with_water}, {place[0]:.3f},{place[1]:.3f}, {away:.1f} km away."
            )
            return column
    raise InvalidInput("on_land", "The data have no water at that position, nor in the cells beside it.")


def _diagonal(lat: Float64Array, lon: Float64Array, cell: tuple[np.intp, ...]) -> float:
    """Kilometres across a cell."""
    beside = [
        (*cell[:axis], abs(index - 1), *cell[axis + 1 :]) for axis, index in enumerate(cell) if lat.shape[axis] > 1
    ]
    known = [other for other in beside if np.isfinite(lat[other] + lon[other] + lat[cell] + lon[cell])]
    return hypot(*(km_between((lat[cell], lon[cell]), (lat[other], lon[other])) for other in known))


def _is_wet(column: Samples) -> bool:
    values = column[next(quantity for quantity in column.found if quantity not in VERTICALS)]
    ends = {dim: slice(None, None, max(values.sizes[dim] - 1, 1)) for dim in column["time"].dims}
    numbers = cf.numbers(values.isel(ends))
    return bool(((np.abs(numbers) < 9000) & (numbers != 0)).any())


def _extent(lat: Float64Array, lon: Float64Array) -> str:
    south, north, west, east = (end.reduce(axis, None) for axis in (lat, lon) for end in (np.fmin, np.fmax))
    return f"latitude {south:g} to {north:g}, longitude {west:g} to {east:g}"
