"""How a glider flies to a waypoint. Every time that the planner reports comes from here."""

from math import atan2, cos, degrees, inf, radians, sqrt
from typing import NamedTuple

import numpy as np

from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array
from oceanahead.routing.axis import between
from oceanahead.routing.compiled import compiled, inner, toward
from oceanahead.routing.sea import Draw, Sea, blocked, drawn_current

_STALLED = 0.005
_STEPS_IN_FRAME = 4
_SHORTEST_STEP = 60.0

_NOTHING = np.empty((0, 0, 0, 2), np.float32)
NO_ERROR = Draw(_NOTHING, _NOTHING, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
NO_TRACK = np.empty((0, 4))


class Glider(NamedTuple):
    speed: float
    radius: float
    """Metres from a waypoint within which it counts as reached, if the glider can get no closer."""
    step: float
    """Metres in one step of the integration."""
    berth: float
    """The share of the clearance that the flight must keep: 1 for planning, 0 to fail only by touching."""


@inner
def _steer(along: float, across: float, speed: float) -> tuple[float, float, bool]:
    """Velocity through the water, along and across the bearing, and whether it makes good that bearing."""
    squared = along * along + across * across
    if squared < speed * speed or (along > 0 and abs(across) <= speed):
        return sqrt(max(0.0, speed * speed - across * across)), -across, True
    if along <= 0:
        return speed, 0.0, False
    # The ferry angle: of all the courses that it can make good, the nearest to the bearing.
    against = speed * speed / squared
    sideways = speed * sqrt(squared - speed * speed) / squared * (1 if across > 0 else -1)
    return sideways * across - against * along, -sideways * along - against * across, False


@inner
def _motion(
    sea: Sea, draw: Draw, speed: float, lat: float, lon: float, time: float, to_lat: float, to_lon: float
) -> tuple[float, float, float, float, bool, float, float]:
    """Distance left, velocity over the ground, sideways slip, whether it holds, and velocity in the water."""
    left, east, north = toward(lat, lon, to_lat, to_lon)
    u, v = drawn_current(sea, draw, lat, lon, time)
    across = v * east - u * north
    ahead, aside, holds = _steer(u * east + v * north, across, speed)
    own_u, own_v = ahead * east - aside * north, ahead * north + aside * east
    return left, u + own_u, v + own_v, abs(across + aside), holds, own_u, own_v


@inner
def moved(lat: float, lon: float, east: float, north: float, squeeze: float) -> tuple[float, float]:
    """A short way on, in metres. `squeeze` is the cosine of the latitude."""
    return lat + north / METRES_PER_DEGREE, lon + east / (METRES_PER_DEGREE * squeeze)


@inner
def longest_step(sea: Sea, time: float) -> float:
    """Seconds that one step may take and still follow the field's changes."""
    frames = sea.time.nodes
    if time >= frames[-1]:
        return inf
    frame, _ = between(sea.time, time)
    span = (frames[frame + 1] - frames[frame]) / _STEPS_IN_FRAME
    return float(max(_SHORTEST_STEP, min(span, frames[frame + 1] - time)))


@compiled
def fly_leg(
    sea: Sea,
    glider: Glider,
    draw: Draw,
    start: tuple[float, float, float],
    target: tuple[float, float],
    deadline: float,
    track: Float64Array,
) -> tuple[float, float, float, float, int]:
    """Fly from `start` (lat, lon, time), always correcting for the current on the bearing to `target`.

    Returns lat, lon and time at the end, metres set sideways, and the steps taken. The time is infinite if
    the glider is blocked or late. `track` gets a row of (lat, lon, time, heading) for each step that fits.
    """
    lat, lon, time = start
    to_lat, to_lon = target
    slipped, steps = 0.0, 0
    while time <= deadline and sea.work[0] > 0:
        left, u, v, slip, holds, own_u, own_v = _motion(sea, draw, glider.speed, lat, lon, time, to_lat, to_lon)
        ground = sqrt(u * u + v * v)
        if left < 0.01 or (left <= glider.radius and (not holds or ground < _STALLED * glider.speed)):
            return lat, lon, time, slipped + left, steps
        if steps < len(track):
            track[steps, 0], track[steps, 1], track[steps, 2] = lat, lon, time
            track[steps, 3] = degrees(atan2(own_u, own_v))
        steps += 1
        stride = left if holds else max(left, glider.radius) / 2
        span = min(glider.step / max(ground, glider.speed), stride / ground, longest_step(sea, time))
        half_lat, half_lon = moved(lat, lon, u * span / 2, v * span / 2, cos(radians(lat)))
        _, u, v, slip, holds, _, _ = _motion(
            sea, draw, glider.speed, half_lat, half_lon, time + span / 2, to_lat, to_lon
        )
        ground = sqrt(u * u + v * v)
        if holds and ground * span > 0.9 * left:
            next_lat, next_lon, span = to_lat, to_lon, left / ground
        else:
            next_lat, next_lon = moved(lat, lon, u * span, v * span, cos(radians(half_lat)))
        if blocked(sea, lat, lon, next_lat, next_lon, glider.berth):
            break
        lat, lon, time = next_lat, next_lon, time + span
        slipped += slip * span
    return lat, lon, inf, slipped, steps
