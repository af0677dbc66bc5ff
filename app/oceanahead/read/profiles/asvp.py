"""Kongsberg `.asvp`: one profile, down to 12,000 m."""

import re
from datetime import datetime

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import DEEPEST
from oceanahead.read.profiles import text
from oceanahead.read.profiles.cleaning import RawCast
from oceanahead.read.profiles.collector import CastCollector
from oceanahead.read.source import Source

_HEADER = re.compile(r"\(\s*SoundVelocity +\S+ +\S+ +(\d{12}(?:\d\d)?) +(\S+) +(\S+) .*?(\d*) *\)", re.IGNORECASE)


def read(source: Source, collector: CastCollector) -> None:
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
        collector.findings.add(f"{source.label} has {len(depth)} of the {int(header[4][:9])} points that it announces.")
    padding = depth >= DEEPEST
    collector.findings.add(
        "Left out the point at 12,000 m, which the format asks for and nobody measured.", padding.any()
    )
    measured = {"depth": depth[~padding], "sound_speed": speed[~padding]}
    collector.add_raw(
        [RawCast(np.datetime64(time, "s"), measured, *text.position(*map(text.degrees, header.group(2, 3))))]
    )
