"""CARIS `.svp`: any number of casts, each with its time and position."""

import re
from datetime import datetime

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.read.profiles import text
from oceanahead.read.profiles.cleaning import RawCast, check_count
from oceanahead.read.profiles.collector import CastCollector
from oceanahead.read.source import Source

_SECTION = re.compile(r"^[ \t]*(Section\b.*)$", re.IGNORECASE | re.MULTILINE)
# Files joined end to end repeat the version and the file name.
_PREFACE = re.compile(r"\[SVP_VERSION_2\].*(?:\n(?![ \t]*Section\b).*)?", re.IGNORECASE)


def read(source: Source, collector: CastCollector) -> None:
    content = _PREFACE.sub(lambda preface: "\n" * preface[0].count("\n"), source.read_text())
    before, *parts = _SECTION.split(content)
    if not parts:
        raise InvalidInput("no_data", f"{source.label} has no Section line, with which each cast begins.")
    check_count(len(parts) // 2)
    line = before.count("\n") + 1
    for header, body in zip(parts[::2], parts[1::2], strict=True):
        time, lat, lon = _section(header, f"{source.label}, line {line}")
        depth, speed = text.rows_of_numbers(body, 2, source.label, line).T
        collector.add_raw([RawCast(time, {"depth": depth, "sound_speed": speed}, *text.position(lat, lon))])
        line += body.count("\n")


def _section(header: str, where: str) -> tuple[np.datetime64, float | None, float | None]:
    _, day, clock, lat, lon = [*header.split(), "", "", "", ""][:5]
    try:
        time = datetime.strptime(f"{day} {(clock + ':00')[: 8 if clock[2:3] == ':' else 7]}", "%Y-%j %H:%M:%S")
    except ValueError:
        raise InvalidInput("bad_header", f"{where} must read Section YYYY-DDD HH:MM:SS DD:MM:SS DDD:MM:SS.") from None
    return np.datetime64(time, "s"), text.degrees(lat), text.degrees(lon)
