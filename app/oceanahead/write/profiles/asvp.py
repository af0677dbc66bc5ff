"""Kongsberg `.asvp`: one profile, down to 12,000 m."""

import numpy as np

from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.physics.extension import extend
from oceanahead.write.profiles import text

MOST_POINTS = 999


def write(forecast: ProfileForecast, options: object = None) -> bytes:
    lat, lon = text.stated_position(forecast, "An .asvp file")
    depth, speed = forecast.depth, forecast.sound_speed[-1].astype(np.float64)
    if depth[-1] < DEEPEST:
        deeper = extend(depth, forecast.sound_speed[-1:], DEEPEST, lat, lon)
        depth, speed = np.append(depth, deeper.depth), np.append(speed, deeper.sound_speed[0])
    rows = text.spaced(depth, 2, least=3)
    if len(rows) > MOST_POINTS:
        rows = rows[text.corners(depth[rows], speed[rows], MOST_POINTS)]
    stamp = f"{forecast.time[-1].item():%Y%m%d%H%M}"
    header = f"( SoundVelocity  1.0 0 {stamp} {lat:.8f} {lon:.8f} -1 0 0 OceanAhead P {len(rows):04} )"
    return "".join(f"{line}\n" for line in [header, *(f"{depth[row]:.2f} {speed[row]:.2f}" for row in rows)]).encode()
