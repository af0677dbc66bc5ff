"""Whether a glider can stay at a station."""

from math import hypot

from oceanahead.motion.compiled import compiled, toward
from oceanahead.motion.draws import NO_ERROR, Draw
from oceanahead.motion.glider import advance
from oceanahead.motion.sea import Sea, blocked, current, is_on_grid

_STEP = 900.0


def hold(sea: Sea, place: tuple[float, float], speed: float, seconds: float) -> tuple[float, bool]:
    """The most metres by which the current sets it off from the sea's time zero on, and whether it meets a hazard."""
    return _hold(sea, NO_ERROR, place, speed, float(seconds))


@compiled
def _hold(sea: Sea, draw: Draw, place: tuple[float, float], speed: float, seconds: float) -> tuple[float, bool]:
    lat, lon = place
    time = farthest = 0.0
    while time < seconds:
        metres, east, north = toward(lat, lon, place[0], place[1])
        farthest = max(farthest, metres)
        u, v = current(sea, lat, lon, time + _STEP / 2)
        own_u, own_v = east * metres / _STEP - u, north * metres / _STEP - v
        share = min(1.0, speed / (hypot(own_u, own_v) + 1e-12))
        to_lat, to_lon, _, _ = advance(sea, draw, lat, lon, time, share * own_u, share * own_v, _STEP)
        if blocked(sea, lat, lon, to_lat, to_lon, 0.0):
            return farthest, is_on_grid(sea, to_lat, to_lon)
        lat, lon, time = to_lat, to_lon, time + _STEP
    return farthest, False
