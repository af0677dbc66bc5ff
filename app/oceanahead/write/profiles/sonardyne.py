"""Sonardyne `.pro`: one profile, under its title, date (day first), time, probe and a comment."""

import numpy as np

from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.write.profiles import text

MOST_POINTS = 1000


def write(forecast: ProfileForecast, options: object = None) -> bytes:
    depth, speed = forecast.depth, forecast.sound_speed[-1].astype(np.float64)
    rows = text.sonar_rows(depth, speed, MOST_POINTS)
    time = forecast.time[-1].item()
    place = "" if forecast.lat is None else f" for {forecast.lat:.5f},{forecast.lon:.5f}"
    header = ["OceanAhead", f"{time:%d/%m/%Y}", f"{time:%H:%M:%S}", "No probe", f"An estimate{place}, not a cast"]
    # The last two columns are salinity and temperature, which the format leaves at 0 when they are unknown.
    return text.lines([*header, *(f"{depth[row]:12.4f}{speed[row]:12.4f}{0:12.4f}{0:12.4f}" for row in rows)])
