"""Latitude, longitude and depth axes."""

from typing import TypeVar

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.types import Float64Array, Indices, Mask, is_rising

KM_PER_DEGREE = 111.195
DEEPEST = 12_000.0
# Some providers run longitude on past 360, to keep a basin in one piece.
RANGES = {"lat": (-90.0, 90.0), "lon": (-360.0, 720.0), "depth": (0.0, DEEPEST)}
# Closer than this, two coordinates are one: about 10 m, which is more than float32 rounds a longitude by.
SAME_DEGREES, SAME_METRES = 1e-4, 0.01
UNITS = {"lat": "degrees north", "lon": "degrees east", "depth": "metres, positive down"}

Degrees = TypeVar("Degrees", float, Float64Array)
Box = tuple[float, float, float, float]
"""South, west, north and east."""


def check_range(name: str, values: Float64Array | float) -> None:
    low, high = RANGES[name]
    values = np.asarray(values)
    if not low <= values.min() <= values.max() <= high:
        index = int(((values >= low) & (values <= high)).argmin())
        where = f"{name}[{index}]" if values.ndim else name
        raise InvalidInput(
            "bad_coordinate",
            f"{where} is {values.flat[index]:g}; it must be from {low:g} to {high:g} ({UNITS[name]}).",
        )


def check_distinct(name: str, values: Float64Array) -> None:
    ordered = np.sort(values)
    repeated = ordered[1:] == ordered[:-1]
    if repeated.any():
        raise InvalidInput("bad_coordinate", f"{name} holds {ordered[repeated.argmax()]:g} twice.")


def check_axis(name: str, values: Float64Array) -> None:
    """An axis is in range, and holds no value twice."""
    low, high = RANGES[name]
    if is_rising(values) and low <= values[0] and values[-1] <= high:
        return
    check_range(name, values)
    check_distinct(name, values)


def wrap_longitude(lon: Degrees) -> Degrees:
    """The same longitudes, from -180 up to 180."""
    return (lon + 180) % 360 - 180


def west_to_east(lon: Float64Array) -> tuple[Indices, Float64Array]:
    """The order that runs a grid's columns west to east, and their longitudes rising across the dateline."""
    order = np.argsort(lon, kind="stable")
    gaps = np.diff(lon[order], append=lon[order[0]] + 360)
    widest = int(gaps.argmax())
    # Sorted numbers put the two halves of a grid that straddles their seam at opposite ends.
    if gaps[-1] > 0 and gaps[widest] > 1.5 * gaps[-1]:
        order = np.roll(order, -widest - 1)
        return order, np.where(lon[order] < lon[order[0]], lon[order] + 360, lon[order])
    return order, lon[order]


def circles_the_globe(rising_lon: Float64Array) -> bool:
    """Whether the last column's eastern neighbour is the first column."""
    if len(rising_lon) < 3:
        return False
    spacing = rising_lon[1] - rising_lon[0]
    return bool(abs(rising_lon[0] + 360 - rising_lon[-1] - spacing) < spacing / 2)


def within_latitudes(lat: Float64Array, box: Box | None) -> Mask:
    if box is None:
        return np.ones(lat.shape, bool)
    if box[0] > box[2]:
        raise InvalidInput("bad_option", "box: its south is north of its north. Give SOUTH,WEST,NORTH,EAST.")
    return (lat >= box[0] - SAME_DEGREES) & (lat <= box[2] + SAME_DEGREES)


def within_longitudes(lon: Float64Array, box: Box | None) -> Mask:
    """From the box's western edge eastward to its eastern one, in any longitude convention."""
    if box is None or box[3] - box[1] >= 360:
        return np.ones(lon.shape, bool)
    return (lon - box[1] + SAME_DEGREES) % 360 <= (box[3] - box[1]) % 360 + 2 * SAME_DEGREES
