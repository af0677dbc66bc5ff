"""Distance and direction on the sphere. Plain scalar maths, so that the route planner can compile it."""

from math import asin, atan2, cos, degrees, radians, sin, sqrt

from oceanahead.ocean.axes import KM_PER_DEGREE

METRES_PER_DEGREE = 1000 * KM_PER_DEGREE

Place = tuple[float, float]
"""Latitude and longitude in degrees."""


def toward(lat: float, lon: float, to_lat: float, to_lon: float) -> tuple[float, float, float]:
    """Metres along the great circle, and the east and north parts of its direction at the start."""
    here, there, across = radians(lat), radians(to_lat), radians(to_lon - lon)
    east = cos(there) * sin(across)
    level = cos(there) * cos(across)
    north = cos(here) * sin(there) - sin(here) * level
    sine, cosine = sqrt(east * east + north * north), sin(here) * sin(there) + cos(here) * level
    if sine == 0:
        return (0.0 if cosine > 0 else 180 * METRES_PER_DEGREE), 0.0, 1.0
    return degrees(atan2(sine, cosine)) * METRES_PER_DEGREE, east / sine, north / sine


def travel(lat: float, lon: float, east: float, north: float, metres: float) -> tuple[float, float]:
    """Where the great circle that leaves in the unit direction (`east`, `north`) is after `metres`."""
    here, arc = radians(lat), radians(metres / METRES_PER_DEGREE)
    up = sin(here) * cos(arc) + cos(here) * sin(arc) * north
    across = atan2(sin(arc) * east, cos(here) * cos(arc) - sin(here) * sin(arc) * north)
    return degrees(asin(max(-1.0, min(1.0, up)))), lon + degrees(across)
