"""The files of a simulated glider mission and a simulated survey, up to the present hour, for the tutorials."""

from collections.abc import Iterator

import numpy as np
import orjson

from oceanahead.demo.glider import simulated_surfacings
from oceanahead.demo.ocean import LAT, LON, simulated_profiles
from oceanahead.demo.site import observed_currents
from oceanahead.ocean.times import HOUR, stamps, start_of_day
from oceanahead.write.currents import netcdf

_MISSION = """\
# A simulated mission.
glider = "slocum"
dive_depth = 1000
keep_out = "keep-out.geojson"

[[stations]]
name = "A1"
position = "35 48.0 N 40 00.0 W"
hold_hours = 12

[[stations]]
name = "Pickup"
position = "36 00.0 N 39 42.0 W"
"""
_KEEP_OUT = [(-39.9, 35.85), (-39.8, 35.85), (-39.8, 35.95), (-39.9, 35.95), (-39.9, 35.85)]
_CASTS, _HOURS_BETWEEN_CASTS = 8, 2


def simulated_files() -> Iterator[tuple[str, bytes]]:
    """Each file's path within a folder, and its content."""
    currents = observed_currents()
    assert currents.time is not None
    days = start_of_day(currents.time)
    for day in np.unique(days):
        frames = currents.frames(np.flatnonzero(days == day))
        yield f"downloads/simulated-{day.astype('datetime64[D]')}.nc", netcdf.write(frames)
    yield "logs/simulated-glider.csv", simulated_surfacings().encode()
    yield "mission.toml", _MISSION.encode()
    yield "keep-out.geojson", orjson.dumps({"type": "Polygon", "coordinates": [_KEEP_OUT]})
    yield from _survey(currents.time[-1])


def _survey(end: np.datetime64) -> Iterator[tuple[str, bytes]]:
    """Casts to 400 m along a line, on which the upper water gets faster toward the east."""
    depth = np.arange(0, 401, 5.0)
    time = end - _HOURS_BETWEEN_CASTS * HOUR * np.arange(_CASTS)[::-1]
    speeds = simulated_profiles(time, depth).sound_speed
    for number, (stamp, speed) in enumerate(zip(stamps(time), speeds, strict=True)):
        lon, faster = LON + 0.1 * number, 0.4 * number * np.exp(-depth / 150)
        rows = [f"{stamp},{LAT},{lon:.1f},{z:g},{c:.2f}" for z, c in zip(depth, speed + faster, strict=True)]
        yield f"casts/simulated-{number + 1}.csv", "\n".join(["time,lat,lon,depth,sound_speed", *rows, ""]).encode()
