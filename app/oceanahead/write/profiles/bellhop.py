"""A Bellhop environment file that runs as it is: arrivals from one source at one receiver."""

import re

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.times import stamps
from oceanahead.write.profiles import text
from oceanahead.write.profiles.options import BellhopOptions

# Older builds of Bellhop hold 2,001 points, and each point is a stop for every ray.
MOST_POINTS = 2000
FREQUENCY = 1000.0
# Sand, from Jensen and others, Computational Ocean Acoustics: m/s, shear m/s, g/cm³, dB per wavelength.
SEABED = "1650.0 0.0 1.9 0.8"


def write(forecast: ProfileForecast, options: BellhopOptions) -> bytes:
    rows = text.spaced(forecast.depth, 3)
    depth, speed = forecast.depth[rows], forecast.sound_speed[-1, rows].astype(np.float64)
    bottom = float(f"{depth[-1]:.3f}")
    # The default path is steep enough that no profile can bend it away from the receiver.
    source = min(50, round(bottom / 10, 4)) if options.source_depth is None else options.source_depth
    receiver = bottom / 2 if options.receiver_depth is None else options.receiver_depth
    range_km = options.range_km or min(1.0, round(bottom / 1000, 6))
    if not 0 < source < bottom:
        raise InvalidInput("bad_option", f"source_depth must lie in the water, between 0 and {bottom:g} m.")
    if receiver > bottom:
        raise InvalidInput("bad_option", f"receiver_depth is below the bottom, at {bottom:g} m. Give bottom_depth.")
    model = re.sub(r"[^\w.-]+", "_", forecast.model.name, flags=re.ASCII)[:24]
    lines = [
        f"'OceanAhead {model} {stamps(forecast.time)[-1]}'",
        f"{options.frequency or FREQUENCY}",
        "1",
        "'CVW'",
        f"0 0.0 {bottom:.3f}",
        *(f"{depth[row]:.3f} {speed[row]:.3f} /" for row in text.corners(depth, speed, MOST_POINTS)),
        "'A' 0.0",
        f"{bottom:.3f} {SEABED} /",
        *(line for value in (source, receiver, range_km) for line in ("1", f"{float(value)} /")),
        "'A'",
        "0",
        "-89.0 89.0 /",
        f"0.0 {bottom * 1.05 + 1:.3f} {range_km * 1.05:.6g}",
    ]
    return "".join(f"{line}\n" for line in lines).encode()
