"""Capes and islands that a coarse grid of currents takes for sea."""

import numpy as np

from oceanahead.motion.axis import cell_edges
from oceanahead.motion.seabed import GIVEN, DepthMap, Seabed, is_another_coast
from oceanahead.ocean.types import Float64Array, Indices, Mask
from oceanahead.physics import coast

COASTLINE = "the bundled coastline"
OFFING = 3000.0
"""Metres from it that a route keeps where it can: it misses islets and rocks, and those lie mostly off capes."""
_FINEST_GRID = 2 / coast.CELLS_PER_DEGREE
"""Degrees. Finer currents know their own coast as well as this does."""
_DEGREES_AROUND = 4
_MOST_CELLS = 40_000_000
_HIGHEST_LATITUDE = 89
_STRAY_SHARE = 0.1


def missed_land(
    lat: Float64Array, lon: Float64Array, wet: Mask, seabed: Seabed, places: Float64Array
) -> tuple[DepthMap | None, tuple[str, ...]]:
    """The land around `places` inside cells that have a current, as a depth of 0; or why it is left out."""
    rows, columns = _around(lat, places[:, 0]), _around(lon, places[:, 1])
    lat_edges, lon_edges = cell_edges(lat)[rows[0] : rows[-1] + 2], cell_edges(lon)[columns[0] : columns[-1] + 2]
    lat_edges = lat_edges.clip(-_HIGHEST_LATITUDE, _HIGHEST_LATITUDE)
    if min(np.diff(lat_edges).min(), np.diff(lon_edges).min()) < _FINEST_GRID:
        return None, ()
    fine_lat, fine_lon = coast.centres_between(*lat_edges[[0, -1]]), coast.centres_between(*lon_edges[[0, -1]])
    if len(fine_lat) * len(fine_lon) > _MOST_CELLS:
        return None, ("The trip is too long for the bundled coastline: it may cross capes or islands.",)
    land = coast.is_land(fine_lat, fine_lon)
    if not land.any():
        return None, ()

    first_rows, first_columns = np.searchsorted(fine_lat, lat_edges), np.searchsorted(fine_lon, lon_edges)
    all_land, any_land = (
        each.reduceat(each.reduceat(land, first_columns[:-1], axis=1), first_rows[:-1])
        for each in (np.logical_and, np.logical_or)
    )
    wet = wet[np.ix_(rows, columns)]
    if not is_another_coast(wet & all_land, all_land):
        # A whole cell of land with a current is a lake or a lagoon.
        land &= (wet & ~all_land).repeat(np.diff(first_rows), axis=0).repeat(np.diff(first_columns), axis=1)
    elif not _is_filled_sea(wet, any_land, places):
        return None, ("The bundled coastline has land where the currents have water, so it is left out.",)
    for surveyed in (each for each in seabed.maps if each.source == GIVEN):
        y, x = np.nonzero(land)
        land[y, x] = np.isnan(surveyed.at(fine_lat[y], fine_lon[x]))
    if not land.any():
        return None, ()
    return DepthMap(COASTLINE, fine_lat, fine_lon, np.where(land, np.float32(0), np.float32(np.nan))), ()


def _is_filled_sea(wet: Mask, any_land: Mask, places: Float64Array) -> bool:
    """Whether the currents were carried on over the land. Another coast has land of its own, and a lake no sea."""
    has_own_land = np.count_nonzero(~wet & ~any_land) > _STRAY_SHARE * np.count_nonzero(~wet)
    return not has_own_land and not all(coast.is_land(place[:1], place[1:]) for place in places)


def _around(axis: Float64Array, places: Float64Array) -> Indices:
    first, last = np.searchsorted(axis, [places.min() - _DEGREES_AROUND, places.max() + _DEGREES_AROUND])
    return np.arange(max(0, first - 1), min(len(axis), last + 1))
