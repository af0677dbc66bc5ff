"""What the water is taken to be before any cast is weighed: the atlas or, where there is none, the casts' mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.places import Points
from oceanahead.ocean.types import Float64Array, Mask
from oceanahead.physics import atlas, coast
from oceanahead.physics.relief import is_sea, seabed_at
from oceanahead.physics.seawater import PRESSURE_GRADIENT

# A cast shows that there is water this near it, whatever the relief says. In a lake it speaks for a wider area.
SHORE_KM, LAKE_KM = 5.0, 50.0
# The coastline is a cell or so off, so a place is inland only if the cells around it are. The relief is shallower than
# this many metres at any island that it misses.
_CELLS_AROUND, _NO_ISLAND_M = np.arange(-1, 2) / coast.CELLS_PER_DEGREE, 2000
# With no atlas, in m/s: the unknown seasons, which fade over some metres; the weather; and the deep sea.
_SEASONS, _SEASONS_M, _WEATHER, _WEATHER_M, _DEEP = 9.0, 80.0, 4.0, 700.0, 0.5


@dataclass(frozen=True)
class Background:
    """Sound speed and its standard deviation, on (cast, depth) and (point, depth)."""

    at_casts: Float64Array
    spread_at_casts: Float64Array
    at_points: Float64Array
    spread_at_points: Float64Array
    is_atlas: bool


def background(casts: Sequence[Cast], places: Points, points: Points, depth: Float64Array) -> Background:
    count, everywhere = len(casts), places.followed_by(points)
    usual = atlas.columns(everywhere.lat, everywhere.lon, everywhere.time) if everywhere.is_placed else None
    if is_atlas := usual is not None and bool(usual.known.all() and is_sea(points.lat, points.lon).any()):
        assert usual is not None
        speed, spread = usual.sound_speed(depth), usual.spread(depth)
    else:
        mean = np.mean([_whole(cast, depth) for cast in casts], axis=0)
        varies = np.hypot(_SEASONS * np.exp(-depth / _SEASONS_M), _DEEP + _WEATHER * np.exp(-depth / _WEATHER_M))
        speed, spread = (np.broadcast_to(row, (len(everywhere.time), len(depth))) for row in (mean, varies))
    return Background(speed[:count], spread[:count], speed[count:], spread[count:], is_atlas)


def usable_casts(casts: Sequence[Cast], points: Points) -> list[Cast]:
    """The casts that may speak for the points, without their gaps. Raises if a point has neither casts nor atlas."""
    casts = [measured for cast in casts if len((measured := cast.without_gaps()).depth)]
    if not points.is_placed:
        return casts
    casts = [cast for cast in casts if cast.lat is not None]
    places = Points.of(casts)
    km = points.apart_from(places)[0]
    uncharted = ~atlas.columns(points.lat, points.lon).known
    if (lost := uncharted & (km.min(axis=1, initial=np.inf) > 4 * LAKE_KM)).any():
        raise InvalidInput(
            "no_atlas",
            f"The atlas does not cover the water at {points.describe(lost.argmax())}, and no cast is within "
            f"{4 * LAKE_KM:g} km. Send casts from there.",
        )
    if not casts:
        return casts
    # Water that the atlas lacks, such as a lake's, is too unlike the sea's for one to speak for the other.
    is_near = km.min(axis=0) <= (4 * LAKE_KM if uncharted.any() else SHORE_KM)
    kept = is_near if uncharted.any() else is_near | atlas.columns(places.lat, places.lon).known
    return [cast for cast, keep in zip(casts, kept, strict=True) if keep]


def on_land(points: Points, casts: Sequence[Cast]) -> Mask:
    """Where the bundled relief or coastline has no sea, and no cast shows water."""
    dry = ~is_sea(points.lat, points.lon)
    for point in np.flatnonzero(~dry & (seabed_at(points.lat, points.lon) < _NO_ISLAND_M)):
        dry[point] = coast.is_land(points.lat[point] + _CELLS_AROUND, points.lon[point] + _CELLS_AROUND).all()
    places = Points.of([cast for cast in casts if cast.lat is not None])
    if dry.any() and len(places.time):
        inland = ~atlas.columns(places.lat, places.lon).known & ~is_sea(places.lat, places.lon)
        km = points.take(dry).apart_from(places)[0]
        dry[dry] = (km > np.where(inland, LAKE_KM, SHORE_KM)).all(axis=1)
    return dry


def _whole(cast: Cast, depth: Float64Array) -> Float64Array:
    """The cast at every depth, as uniform water beyond its ends."""
    uniform = np.interp(depth, cast.depth, cast.sound_speed - PRESSURE_GRADIENT * cast.depth)
    return np.asarray(uniform + PRESSURE_GRADIENT * depth)
