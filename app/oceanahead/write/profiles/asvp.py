"""Kongsberg `.asvp`: one profile, down to 12,000 m."""

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.physics.extension import extend
from oceanahead.write.profiles import text

# What Kongsberg's datagram takes, in m/s, and the points that several of its sounders hold.
SLOWEST, FASTEST, MOST_POINTS = 1400.0, 1700.0, 570


def write(forecast: ProfileForecast, options: object = None) -> bytes:
    lat, lon = text.stated_position(forecast, "An .asvp file")
    depth, speed = forecast.depth, forecast.sound_speed[-1].astype(np.float64)
    if (outside := (speed < SLOWEST) | (speed > FASTEST)).any():
        raise InvalidInput(
            "outside_sonar_limits",
            f"An .asvp file takes {SLOWEST:,.0f} to {FASTEST:,.0f} m/s, and this profile has "
            f"{speed[outside][0]:,.1f} at {depth[outside][0]:,g} m. Give the real bottom_depth.",
        )
    if depth[-1] < DEEPEST:
        deeper = extend(depth, forecast.sound_speed[-1:], DEEPEST, lat, lon, time=forecast.time[-1:])
        # Only warm seas pass the limit, and only kilometres under their seabeds.
        depth, speed = np.append(depth, deeper.depth), np.append(speed, deeper.sound_speed[0].clip(SLOWEST, FASTEST))
    rows = text.sonar_rows(depth, speed, MOST_POINTS, least=3)
    stamp = f"{forecast.time[-1].item():%Y%m%d%H%M}"
    header = f"( SoundVelocity  1.0 0 {stamp} {lat:.8f} {lon:.8f} -1 0 0 OceanAhead P {len(rows):04} )"
    return text.lines([header, *(f"{depth[row]:.2f} {speed[row]:.2f}" for row in rows)])
