"""CARIS `.svp`: any number of casts, each with its time and position."""

import re
from datetime import datetime

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.formats.profiles import text
from oceanahead.formats.profiles.series import Series
from oceanahead.formats.source import Source
from oceanahead.limits import check_decoded_size
from oceanahead.ocean.cleaning import RawCast, check_count
from oceanahead.ocean.profiles import ProfileForecast

_SECTION = re.compile(r"^[ \t]*(Section\b.*)$", re.IGNORECASE | re.MULTILINE)
# Files joined end to end repeat the version and the file name.
_PREFACE = re.compile(r"\[SVP_VERSION_2\].*(?:\n(?![ \t]*Section\b).*)?", re.IGNORECASE)


def read(source: Source, series: Series) -> None:
    content = _PREFACE.sub(lambda preface: "\n" * preface[0].count("\n"), source.read_text())
    before, *parts = _SECTION.split(content)
    if not parts:
        raise InvalidInput("no_data", f"{source.label} has no Section line, with which each cast begins.")
    check_count(len(parts) // 2)
    line = before.count("\n") + 1
    for header, body in zip(parts[::2], parts[1::2], strict=True):
        time, lat, lon = _section(header, f"{source.label}, line {line}")
        depth, speed = text.rows_of_numbers(body, 2, source.label, line).T
        series.add_raw([RawCast(time, {"depth": depth, "sound_speed": speed}, *text.position(lat, lon))])
        line += body.count("\n")


def write(forecast: ProfileForecast, options: object = None) -> bytes:
    """Every step is a section."""
    lat, lon = text.stated_position(forecast, "An .svp file")
    check_decoded_size(30 * forecast.sound_speed.size, "This .svp file", "Ask for a larger depth_step.")
    rows = text.spaced(forecast.depth, 2)
    lines = ["[SVP_VERSION_2]", "forecast.svp"]
    for time, speed in zip(forecast.time.tolist(), forecast.sound_speed, strict=True):
        lines.append(f"Section {time:%Y-%j %H:%M:%S} {_sexagesimal(lat, 2)} {_sexagesimal(lon, 3)}")
        lines += map("{:.2f} {:.2f}".format, forecast.depth[rows].tolist(), speed[rows].tolist())
    return "\r\n".join([*lines, ""]).encode()


def _section(header: str, where: str) -> tuple[np.datetime64, float | None, float | None]:
    _, day, clock, lat, lon = [*header.split(), "", "", "", ""][:5]
    try:
        time = datetime.strptime(f"{day} {(clock + ':00')[: 8 if clock[2:3] == ':' else 7]}", "%Y-%j %H:%M:%S")
    except ValueError:
        raise InvalidInput("bad_header", f"{where} must read Section YYYY-DDD HH:MM:SS DD:MM:SS DDD:MM:SS.") from None
    return np.datetime64(time, "s"), text.degrees(lat), text.degrees(lon)


def _sexagesimal(angle: float, digits: int) -> str:
    """Rounded once, as a whole, so that seconds never print as 60."""
    total = round(abs(angle) * 360_000)
    minutes, hundredths = divmod(total, 6000)
    return f"{'-' * (angle < 0 < total)}{minutes // 60:0{digits}}:{minutes % 60:02}:{hundredths / 100:05.2f}"
