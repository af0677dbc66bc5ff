"""Times and positions as profilers' headers spell them."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.read.profiles.text import degrees

# The first letters of each month in English and, for Sea & Sun, in German.
_MONTHS = ("jan", "feb", "mar|m.{1,2}rz", "apr", "ma[iy]", "jun", "jul", "aug", "sep", "o[ck]t", "nov", "de[cz]")
_CLOCK = re.compile(r"(\d\d?):(\d\d?)(?::(\d\d?))?(?:[.,]\d+)? *([AP]M)?", re.IGNORECASE)


def moment(text: str, order: str) -> np.datetime64:
    """A date and a time of day. `order` settles 07/08/2002; a date that only one order fits needs none."""
    clock = _CLOCK.search(text := text[:100].strip())
    date = text[: clock.start()] + " " + text[clock.end() :] if clock else text
    numbers = re.findall(r"\d+", date)
    month = next((number for number, name in enumerate(_MONTHS, 1) if re.search(rf"(?i)\b(?:{name})", date)), None)
    with suppress(ValueError, IndexError, OverflowError):
        if month:
            day, year = map(int, numbers[1::-1] if len(numbers[0]) == 4 else numbers[:2])
        elif len(numbers[0]) == 4:
            year, month, day = map(int, numbers[:3])
        else:
            first, second, year = map(int, numbers[:3])
            is_day_first = first > 12 or (order == "dmy" and second <= 12)
            day, month = (first, second) if is_day_first else (second, first)
        if clock:
            hour = int(clock[1]) % 12 + 12 * (clock[4].upper() == "PM") if clock[4] else int(clock[1])
            year += 0 if year >= 100 else 2000 if year < 70 else 1900
            return np.datetime64(datetime(year, month, day, hour, int(clock[2]), int(clock[3] or 0)), "s")
    raise InvalidInput("bad_time", f"{quoted(text)} is no date and time. Give the cast's with the option cast_time.")


def is_ambiguous(text: str) -> bool:
    """Whether a date would be another one with its day and month exchanged."""
    numbers = re.match(r"(\d\d?)[-/.](\d\d?)[-/.]", text)
    return numbers is not None and int(numbers[1]) != int(numbers[2]) and max(map(int, numbers.groups())) <= 12


def angle(text: str, *, nmea: bool) -> float | None:
    """None for anything else, such as `no lock`."""
    text = text.strip(' \t",;')
    if not nmea:
        return degrees(text.replace("\ufffd", " "))
    parts = re.fullmatch(r"(\d{1,3})(\d\d\.?\d*)\W+([NSEW])", text.upper())
    return degrees(" ".join(parts.groups())) if parts else None
