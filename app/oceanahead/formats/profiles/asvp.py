"""Kongsberg `.asvp`: one profile, down to 12,000 m."""

import re
from datetime import datetime

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.formats.profiles import text
from oceanahead.formats.profiles.series import Series
from oceanahead.formats.source import Source
from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.cleaning import RawCast
from oceanahead.ocean.extension import extend
from oceanahead.ocean.profiles import ProfileForecast

MOST_POINTS = 999
_HEADER = re.compile(r"\(\s*SoundVelocity +\S+ +\S+ +(\d{12}(?:\d\d)?) +(\S+) +(\S+) .*?(\d*) *\)", re.IGNORECASE)


def read(source: Source, series: Series) -> None:
    content = source.read_text()
    header = _HEADER.search(content[:2000].replace("\t", " "))
    try:
        time = datetime.strptime(header[1].ljust(14, "0") if header else "", "%Y%m%d%H%M%S")
    except ValueError:
        raise InvalidInput(
            "bad_header", f"{source.label} must begin ( SoundVelocity 1.0 0 YYYYMMDDhhmm LAT LON ... COUNT )."
        ) from None
    assert header
    depth, speed = text.rows_of_numbers(content[header.end() :], 2, source.label, 1).T
    if header[4] and len(depth) < int(header[4][:9]):
        series.findings.add(f"{source.label} has {len(depth)} of the {int(header[4][:9])} points that it announces.")
    padding = depth >= DEEPEST
    series.findings.add("Left out the point at 12,000 m, which the format asks for and nobody measured.", padding.any())
    measured = {"depth": depth[~padding], "sound_speed": speed[~padding]}
    series.add_raw(
        [RawCast(np.datetime64(time, "s"), measured, *text.position(*map(text.degrees, header.group(2, 3))))]
    )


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
