"""What a Slocum prints at the surface, as a dock server logs it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import inf, nan
from typing import NamedTuple

from oceanahead.read.gliders.magnetic import to_true_north
from oceanahead.read.gliders.surfacing import Surfacing, from_ddmm, is_fix

_NUMBER = r"[-+]?\d{1,20}(?:\.\d{0,30})?(?:[eE][-+]?\d{1,3})?"
_AGE = rf" {{1,60}}({_NUMBER}) secs ago"
# Nothing is tied to the start of a line, where loggers put a prefix of their own.
_LINES = re.compile(
    r"Vehicle Name: {0,9}([\w.-]{1,60})\s"
    r"|Curr Time: {0,9}\w{3} (\w{3} {1,2}\d{1,2} \d\d:\d\d:\d\d \d{4})"
    rf"|GPS Location: {{0,20}}({_NUMBER}) N {{1,20}}({_NUMBER}) E measured{_AGE}"
    rf"|sensor:(m_water_v[xy]|m_gps_mag_var)\([\w/]{{1,9}}\) ?= ?({_NUMBER}){_AGE}"
)
_NEVER = 1e9
_SHORTEST_DIVE = 15 * 60
_LONGEST_DIVE = 24 * 3600
_CURRENT_TO_FIX = 3600
"""Seconds. A current that was measured further from the fix is of another surfacing."""


class _Reading(NamedTuple):
    time: float
    value: float


@dataclass
class Block:
    """One printing of the dialog. Its readings say how long before `clock` they were made."""

    clock: float
    glider: str | None
    fix: Surfacing | None = None
    sensors: dict[str, _Reading] = field(default_factory=dict)


def is_dialog(text: str) -> bool:
    return "Curr Time:" in text or "Vehicle Name:" in text


def blocks_in(text: str) -> list[Block]:
    blocks: list[Block] = []
    glider = block = None
    for line in _LINES.finditer(text):
        name, clock, lat, lon, fix_age, sensor, value, age = line.groups()
        if name:
            glider, block = name, None
        elif clock:
            block = None
            with suppress(ValueError):  # The line was garbled on its way.
                block = Block(datetime.strptime(clock, "%b %d %H:%M:%S %Y").replace(tzinfo=UTC).timestamp(), glider)
                blocks.append(block)
        elif block and lat:
            place = from_ddmm(float(lat)), from_ddmm(float(lon))
            if block.fix:  # It is of the next block, whose clock was lost.
                block = None
            elif is_fix(*place) and 0 <= float(fix_age) < _NEVER:
                block.fix = Surfacing(block.clock - float(fix_age), *place, glider=block.glider, rank=1)
        elif block and 0 <= float(age) < _NEVER:
            block.sensors.setdefault(sensor, _Reading(block.clock - float(age), float(value)))
    return blocks


def surfacings_of(blocks: list[Block]) -> Iterator[Surfacing]:
    """One for each spell at the surface that has a new fix: its last fix and its last current."""
    dived = -inf
    for spell in _spells(blocks):
        fixes = [block.fix for block in spell if block.fix and block.fix.time > dived]
        sensors = {name: reading for block in spell for name, reading in block.sensors.items()}
        if fixes:
            yield _with_current(max(fixes, key=lambda fix: fix.time), sensors, dived)
        dived = spell[-1].clock


def has_variation(blocks: list[Block]) -> bool:
    return all("m_gps_mag_var" in block.sensors for block in blocks if "m_water_vx" in block.sensors)


def _spells(blocks: list[Block]) -> list[list[Block]]:
    spells: list[list[Block]] = []
    for block in sorted(blocks, key=lambda block: block.clock):
        last = spells[-1][-1] if spells else None
        if last and block.clock - last.clock < _SHORTEST_DIVE and block.glider == last.glider:
            spells[-1].append(block)
        else:
            spells.append([block])
    return spells


def _with_current(fix: Surfacing, sensors: dict[str, _Reading], dived: float) -> Surfacing:
    east, north = sensors.get("m_water_vx"), sensors.get("m_water_vy")
    # A glider prints its old current again until it has worked out a new one.
    if not (east and north and east.time > dived + 1 and abs(east.time - fix.time) < _CURRENT_TO_FIX):
        return fix
    start = dived if fix.time - dived < _LONGEST_DIVE else nan
    variation = sensors["m_gps_mag_var"].value if "m_gps_mag_var" in sensors else nan
    return to_true_north(fix._replace(u=east.value, v=north.value, start=start), variation)
