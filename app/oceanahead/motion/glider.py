"""How a glider moves through the sea. Every time that a route reports comes from here."""

from math import atan2, cos, degrees, inf, radians, sqrt
from typing import NamedTuple

import numpy as np

from oceanahead.motion.axis import between
from oceanahead.motion.compiled import compiled, inner, toward
from oceanahead.motion.draws import Draw, drawn_current
from oceanahead.motion.sea import Sea, blocked, is_on_grid
from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array

Velocity = tuple[float, float]

_STALLED = 0.005
_THERE = 0.5
_STEPS_IN_FRAME = 4
_SHORTEST_STEP = 60.0

ARRIVED, LATE, HAZARD, OFF_GRID = range(4)
"""How a leg can end."""
NO_TRACK = np.empty((0, 4))


class Glider(NamedTuple):
    speed: float
    radius: float
    """Metres from a waypoint within which it counts as reached."""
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
def moved(lat: float, lon: float, east: float, north: float, at_lat: float) -> tuple[float, float]:
    """A short way on, in metres. Meridians are as far apart as they are at `at_lat`."""
    return lat + north / METRES_PER_DEGREE, lon + east / (METRES_PER_DEGREE * cos(radians(at_lat)))


@inner
def longest_step(sea: Sea, time: float) -> float:
    """Seconds that one step may take and still follow the field's changes."""
    frames = sea.time.nodes
    if time >= frames[-1]:
        return inf
    frame, _ = between(sea.time, time)
    span = (frames[frame + 1] - frames[frame]) / _STEPS_IN_FRAME
    return float(max(_SHORTEST_STEP, min(span, frames[frame + 1] - time)))


@inner
def advance_from(
    sea: Sea, draw: Draw, start: tuple[float, float, float], flow: Velocity, own: Velocity, span: float
) -> tuple[float, float, float, float]:
    """As `advance`, for a caller that knows roughly the current at `start` (lat, lon, time)."""
    lat, lon, time = start
    half_lat, half_lon = moved(lat, lon, (flow[0] + own[0]) * span / 2, (flow[1] + own[1]) * span / 2, lat)
    u, v = drawn_current(sea, draw, half_lat, half_lon, time + span / 2)
    to_lat, to_lon = moved(lat, lon, (u + own[0]) * span, (v + own[1]) * span, half_lat)
    return to_lat, to_lon, u, v


@inner
def advance(
    sea: Sea, draw: Draw, lat: float, lon: float, time: float, own_u: float, own_v: float, span: float
) -> tuple[float, float, float, float]:
    """One midpoint step of `span` seconds at a fixed velocity through the water, whatever is in the way.

    Returns the place at its end, and the current at its middle.
    """
    return advance_from(sea, draw, (lat, lon, time), drawn_current(sea, draw, lat, lon, time), (own_u, own_v), span)


@compiled
def fly_leg(
    sea: Sea,
    glider: Glider,
    draw: Draw,
    start: tuple[float, float, float],
    target: tuple[float, float, float],
    deadline: float,
    track: Float64Array,
) -> tuple[float, float, float, float, int, int]:
    """Fly from `start` (lat, lon, time), always correcting for the current on the bearing to `target`.

    `target` is (lat, lon, metres from it at which the glider turns). With 0 metres, the glider goes on inside its
    radius for as long as it can make good the bearing.

    Returns lat, lon and time at the end, metres set sideways, the steps taken, and how the leg ended.
    `track` gets a row of (lat, lon, time, heading) for each step that fits.
    """
    lat, lon, time = start
    to_lat, to_lon, turn_within = target
    slipped, steps = 0.0, 0
    while time <= deadline and sea.work[0] > 0:
        left, u, v, slip, holds, own_u, own_v = _motion(sea, draw, glider.speed, lat, lon, time, to_lat, to_lon)
        ground, to_go = sqrt(u * u + v * v), left - turn_within
        if to_go < _THERE:
            return lat, lon, time, slipped, steps, ARRIVED
        if left <= glider.radius and (not holds or ground < _STALLED * glider.speed):
            return lat, lon, time, slipped + left, steps, ARRIVED
        if steps < len(track):
            track[steps, 0], track[steps, 1], track[steps, 2] = lat, lon, time
            track[steps, 3] = degrees(atan2(own_u, own_v))
        steps += 1
        stride = to_go if holds else max(to_go / 2, glider.radius / 16)
        span = min(glider.step / max(ground, glider.speed), stride / ground, longest_step(sea, time))
        half_lat, half_lon = moved(lat, lon, u * span / 2, v * span / 2, lat)
        _, u, v, slip, holds, _, _ = _motion(
            sea, draw, glider.speed, half_lat, half_lon, time + span / 2, to_lat, to_lon
        )
        ground = sqrt(u * u + v * v)
        if holds and ground * span > 0.9 * to_go:  # The last step ends exactly at the turn.
            share, span = to_go / left, to_go / ground
            next_lat, next_lon = lat + share * (to_lat - lat), lon + share * (to_lon - lon)
        else:
            next_lat, next_lon = moved(lat, lon, u * span, v * span, half_lat)
        if blocked(sea, lat, lon, next_lat, next_lon, glider.berth):
            return lat, lon, time, slipped, steps, HAZARD if is_on_grid(sea, next_lat, next_lon) else OFF_GRID
        lat, lon, time = next_lat, next_lon, time + span
        slipped += slip * span
    return lat, lon, time, slipped, steps, LATE
