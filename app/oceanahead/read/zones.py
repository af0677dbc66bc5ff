"""Time zones, as files name them."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.read import remarks
from oceanahead.read.names import plain

NAME = re.compile(
    r"(time_?zone|tz)(_(name|cd|offset|hours))?|(utc|gmt|time)_?offset(_(h|hours|min|minutes|s|seconds))?"
    r"|(hours|offset)_from_(utc|gmt)"
)
"""Of a column or an attribute that gives the zone."""
FROM_UTC = r"(?:utc|gmt) ?[-+] ?[\d:.]+"

_LOCAL = re.compile(
    r"local|(?:^|\b(?:utc|gmt) ?)[-+] ?0*[1-9]|^0*[1-9][\d.]*$"
    r"|\b(?![celm]ast|test|dist)(?:[a-z]{1,2}[sd]t|[cwe]et|lt|msk|(?-i:(?!GMT)[A-Z]{2}T))\b"
    r"|\b(?:africa|america|asia|atlantic|australia|europe|pacific|eastern|central|mountain)\b",
    re.IGNORECASE,
)
_UTC = re.compile(r"\b(utc|gmt|universal|greenwich|zulu)\b")
_OFFSET = re.compile(r"(?:utc?|gmt|z)? ?(?:([-+]?)(\d\d?)(?::?([0-5]\d)(?::00)?|(\.\d+))?)?")
_TIMES_ARE_IN = re.compile(
    r"(?im)(?:^\W{0,9}(?:note\W+)?(?=local time)"
    r"|(?<!local )\b(?:time(?:s|stamps?| reference| base)?|clock)\W+(?:(?:are|is|given|recorded|set|in|to) )*)"
    r"(local|(?:utc|gmt)(?: ?[-+] ?[\d:.]*\d)?|(?-i:[A-Z]{1,2}[SD]T)|\w+ (?:standard|daylight) time)\b"
)


def is_local(text: str) -> bool:
    return bool(_LOCAL.search(text[:200]))


def check_not_local(zone: str | None, where: str) -> None:
    if zone and is_local(zone) and " since " not in zone:
        raise InvalidInput("bad_time", f"{where} is in {quoted(zone)}. Give UTC, or its offset, such as +02:00.")


def stated(attributes: Mapping[str, Any]) -> str | None:
    """The zone that an attribute is named for, or else the first that a sentence says the times are in."""
    named = [str(zone) for name, zone in attributes.items() if NAME.fullmatch(plain(name))]
    # A bare `Zone: -8` may count either way, as a ship's log does, so it is kept in words that give no offset.
    bare = str(attributes.get("zone", ""))
    named += [f"zone {bare}" if bare[0] in "+-" else bare] if is_local(bare) and not bare[0].isdigit() else []
    texts = [text for name, text in attributes.items() if isinstance(text, str) and name != "history"]
    said = [match[1] for text in texts if (match := _TIMES_ARE_IN.search(text[: remarks.LONGEST]))]
    return next(iter(named + said), None)


def ahead_of_utc(zone: object, where: str) -> np.timedelta64:
    """Of a zone such as `UTC`, `-8`, `+05:30` or `GMT+2`."""
    text = str(zone).strip().lower().replace("−", "-")[:40].removesuffix(" (utc)")
    match = _OFFSET.fullmatch("utc" if _UTC.search(text) and not re.search("[1-9]|local", text) else text)
    if not match or int(match[2] or 0) > 14:
        raise InvalidInput(
            "bad_time", f"{where}: the times are in {quoted(zone)}. Give UTC, or an offset such as +02:00."
        )
    sign, hours, minutes, fraction = match.groups("0")
    seconds = round(3600 * (int(hours) + float(fraction)) + 60 * int(minutes))
    return np.timedelta64(-seconds if sign == "-" else seconds, "s")
