"""A Seaglider's `p*.log` files. Its NetCDF files are read in `netcdf`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from math import cos, nan, radians, sin

from oceanahead.read.gliders.surfacing import Surfacing, from_ddmm, is_fix

_NUMBER = r" {0,9}(-?\d{1,9}(?:\.\d{0,20})?)"
_LINES = re.compile(
    rf"\$(?:ID,(\d{{1,9}})|(GPS2?),(\d{{6}},\d{{6}}),{_NUMBER},{_NUMBER},|CURRENT,{_NUMBER},{_NUMBER},1\b)"
)


def is_log(text: str) -> bool:
    return "$GPS" in text


def name_of(number: object) -> str:
    return f"sg{number:0>3}"


def surfacings_in(text: str) -> Iterator[Surfacing]:
    """A dive runs from `$GPS2` to `$GPS`. `$CURRENT` is its speed and its direction toward, in degrees true."""
    glider, start, u, v = None, nan, nan, nan
    for line in _LINES.finditer(text):
        number, fix, clock, lat, lon, speed, direction = line.groups()
        if number:
            glider, start, u, v = name_of(number), nan, nan, nan
        elif speed:
            u, v = (float(speed) * part(radians(float(direction))) for part in (sin, cos))
        else:
            with suppress(ValueError):  # With no fix, the date is zeros.
                time = datetime.strptime(clock, "%d%m%y,%H%M%S").replace(tzinfo=UTC).timestamp()
                place = from_ddmm(float(lat)), from_ddmm(float(lon))
                if fix == "GPS2":
                    start = time
                elif is_fix(*place) and not time <= start:
                    yield Surfacing(time, *place, u, v, start, glider)
