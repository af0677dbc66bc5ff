"""Hypack `.vel`: one profile, under a line with its position and time."""

import numpy as np

from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.write.profiles import text

MOST_POINTS = 1000


def write(forecast: ProfileForecast, options: object = None) -> bytes:
    lat, lon = text.stated_position(forecast, "A .vel file")
    depth, speed = forecast.depth, forecast.sound_speed[-1].astype(np.float64)
    rows = text.sonar_rows(depth, speed, MOST_POINTS)
    header = f"FTP NEW 3 {lat:.9f} {lon:.9f} {forecast.time[-1].item():%H:%M %m/%d/%Y}"
    return text.lines([header, *(f"{depth[row]:.2f} {speed[row]:.2f}" for row in rows)])
