"""Positions in lines that a pilot pastes: from a surface dialog, a log or a waypoint file."""

import re
from contextlib import suppress

from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.positions import from_glider_form, parse_position

_NUMBER = r"[-+]?\d+\.\d+"
# Each gives latitude and then longitude, as degrees × 100 + minutes.
_LABELLED_LINES = (
    re.compile(rf"GPS Location:\s*({_NUMBER})\s*N\s+({_NUMBER})\s*E"),
    re.compile(rf"\$GPS[12]?,\d+,\d+,({_NUMBER}),({_NUMBER})"),
    re.compile(rf"\blat=({_NUMBER})\s+lon=({_NUMBER})"),
)
_BARE_PAIR = re.compile(r"\s*([-+]?\d+\.\d{3,})\s+([-+]?\d+\.\d{3,})\s*(?:#.*)?")


def readings_of(text: str) -> list[Place]:
    """Every place that `text` may mean. A line of a Slocum's list has longitude first, so it may have two."""
    for pattern in _LABELLED_LINES:
        if line := pattern.search(text):
            return _on_earth(_in_glider_form(line[1], line[2]))
    readings: list[Place] = []
    with suppress(ValueError):
        readings.append(parse_position(text.partition("#")[0]))
    if (pair := _BARE_PAIR.fullmatch(text)) and max(abs(float(pair[1])), abs(float(pair[2]))) > 360:
        readings += _in_glider_form(pair[2], pair[1])
    return _on_earth(readings)


def _in_glider_form(lat: str, lon: str) -> list[Place]:
    with suppress(ValueError):
        return [(from_glider_form(lat), from_glider_form(lon))]
    return []


def _on_earth(places: list[Place]) -> list[Place]:
    return [(lat, lon) for lat, lon in dict.fromkeys(places) if abs(lat) <= 90 and abs(lon) <= 360]
