"""Water parcels carried by the current."""

from math import inf, radians, sin, sqrt
from typing import NamedTuple

import numpy as np

from oceanahead.motion.compiled import compiled
from oceanahead.motion.draws import NO_ERROR, Draw, drawn_from
from oceanahead.motion.glider import advance, longest_step
from oceanahead.motion.sea import Sea, blocked, is_on_grid
from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array, Mask

_FLIGHT_STEPS_IN_STEP = 2
_WGS84_EQUATOR_DEGREE, _WGS84_SQUARED_ECCENTRICITY = 111_319.49, 0.00669438


class Paths(NamedTuple):
    places: Float64Array
    """(parcel, time, lat or lon). A parcel that has stopped stays where it did."""
    stopped: Float64Array
    """Seconds after departure; infinite for a parcel that never does."""
    off_grid: Mask
    """Which of those that stopped left the grid. The others ran aground."""


def carry(
    sea: Sea,
    starts: Float64Array,
    seconds: Float64Array,
    step: float,
    *,
    error: Draw = NO_ERROR,
    origins: Float64Array | None = None,
    stops: bool = True,
) -> Paths:
    """From `starts`, rows of (lat, lon) at `seconds[0]`, in steps of `step` seconds at most, each in its own draw."""
    count = len(starts)
    paths = Paths(np.empty((count, len(seconds), 2)), np.full(count, inf), np.zeros(count, bool))
    paths.places[:, 0] = starts
    _carry(sea, error, np.zeros((count, 3)) if origins is None else origins, seconds, float(step), stops, paths)
    return paths


@compiled
def _carry(
    sea: Sea, error: Draw, origins: Float64Array, seconds: Float64Array, step: float, stops: bool, paths: Paths
) -> None:
    places, stopped, off_grid = paths
    for parcel in range(len(origins)):
        draw = drawn_from(error, origins[parcel])
        lat, lon, time = places[parcel, 0, 0], places[parcel, 0, 1], seconds[0]
        for index in range(1, len(seconds)):
            while time < seconds[index] and stopped[parcel] == inf:
                span = min(step, _FLIGHT_STEPS_IN_STEP * longest_step(sea, time), seconds[index] - time)
                to_lat, to_lon, _, _ = advance(sea, draw, lat, lon, time, 0.0, 0.0, span)
                # The step is on a sphere, whose degrees are up to 0.6% off the Earth's. Eddies magnify that.
                squash = 1 - _WGS84_SQUARED_ECCENTRICITY * sin(radians(lat)) ** 2
                east = METRES_PER_DEGREE * sqrt(squash) / _WGS84_EQUATOR_DEGREE
                north = east * squash / (1 - _WGS84_SQUARED_ECCENTRICITY)
                to_lat, to_lon = lat + north * (to_lat - lat), lon + east * (to_lon - lon)
                if stops and blocked(sea, lat, lon, to_lat, to_lon, 0.0):
                    stopped[parcel], off_grid[parcel] = time, not is_on_grid(sea, to_lat, to_lon)
                else:
                    lat, lon, time = to_lat, to_lon, time + span
            places[parcel, index, 0], places[parcel, index, 1] = lat, lon
