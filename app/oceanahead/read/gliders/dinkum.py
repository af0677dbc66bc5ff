"""The Slocum's binary format: a text header, a list of sensors, then a cycle of values every few seconds.

A cycle is `d`, two bits for each sensor (0: not updated; 1: updated to the same value; 2: a new value follows),
then the new values. The list of sensors is often left out, and kept in a `.cac` file named by its checksum.
"""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

import lz4.block
import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Indices, Mask

SIGNATURE = b"dbd_label:"
_HEADER_BYTES = 2048
_TAG = re.compile(rb"^(\w+): +(\S+)\r?\n", re.MULTILINE)
_SENSOR = re.compile(rb"^s: T +\d+ +\d+ ([1248]) (\w+) ", re.MULTILINE)
_TYPES = {1: "i1", 2: "i2", 4: "f4", 8: "f8"}
_BYTE_ORDERS = {b"sa\x12\x34": ">", b"sa\x34\x12": "<"}
_KNOWN_BYTES = 16
_SAME, _NEW = 1, 2
_BLOCK_BYTES = 32 * 1024


class Sensor(NamedTuple):
    values: Float64Array
    """The latest at each cycle; NaN before the first."""
    updated: Mask
    """The first cycle repeats every sensor's last value, however old, and so updates none."""


class Segment(NamedTuple):
    name: str
    """As `GLIDER-YEAR-DAY-MISSION-SEGMENT`."""
    sensors: dict[str, Sensor]


def decompress(content: bytes) -> bytes:
    """Newer gliders send LZ4 blocks, each after its length. A block that is cut short ends the file."""
    blocks: list[bytes] = []
    position = 0
    while position + 2 < len(content):
        check_decoded_size(len(blocks) * _BLOCK_BYTES, "Once unpacked and read, the file", "Give its .sbd file.")
        end = position + 2 + int.from_bytes(content[position : position + 2])
        try:
            blocks.append(lz4.block.decompress(content[position + 2 : end], _BLOCK_BYTES))
        except lz4.block.LZ4BlockError:
            break
        position = end
    return b"".join(blocks)


def listed_sensors(text: bytes) -> dict[str, int]:
    """The bytes in a value of each sensor that is logged, in the order of a cycle."""
    return {name.decode(): int(size) for size, name in _SENSOR.findall(text)}


def read_segment(content: bytes, wanted: Collection[str], cached: Callable[[str], dict[str, int]]) -> Segment:
    """Those of `wanted` that the file logs. `cached` gives the sensors listed under a checksum."""
    tags = {name.decode(): value.decode("latin-1") for name, value in _TAG.findall(content[:_HEADER_BYTES])}
    data = re.search(b"\n(" + b"|".join(map(re.escape, _BYTE_ORDERS)) + b")", content)
    if not content.startswith(SIGNATURE) or not data or tags.get("encoding_ver") != "5":
        raise InvalidInput("bad_log", "It is not a Slocum binary file, or is cut short.")
    sizes = listed_sensors(content[: data.start()]) or cached(tags.get("sensor_list_crc", "").lower())
    if str(len(sizes)) != tags.get("sensors_per_cycle"):
        raise InvalidInput("bad_log", "Its list of sensors is damaged, here or in its .cac file.")

    widths = np.array(list(sizes.values()), np.uint8)
    raw = np.frombuffer(content, np.uint8)
    cycles = _cycle_starts(content, data.start(1) + _KNOWN_BYTES, widths)
    check_decoded_size(len(cycles) * (2 * len(widths) + 8), "Once read, the file", "Give its .sbd file.")
    state_bytes = -(-len(widths) // 4)
    states = _states(raw[cycles[:, None] + np.arange(1, 1 + state_bytes)], len(widths))
    sent = (states == _NEW) * widths
    sensors = {}
    for column, (name, size) in enumerate(sizes.items()):
        if name in wanted:
            is_new = states[:, column] == _NEW
            first_bytes = cycles[is_new] + 1 + state_bytes + sent[is_new, :column].sum(axis=1, dtype=np.intp)
            news = raw[first_bytes[:, None] + np.arange(size)].view(_BYTE_ORDERS[data[1]] + _TYPES[size])
            updated = is_new | (states[:, column] == _SAME)
            updated[:1] = False
            with np.errstate(invalid="ignore"):
                sensors[name] = Sensor(np.r_[np.nan, news.ravel()][np.cumsum(is_new)], updated)
    return Segment(tags.get("full_filename", ""), sensors)


def _states(packed: NDArray[np.uint8], count: int) -> NDArray[np.uint8]:
    pairs = packed[..., None] >> np.array([6, 4, 2, 0], np.uint8) & 3
    return np.asarray(pairs.reshape(*packed.shape[:-1], 4 * packed.shape[-1])[..., :count], np.uint8)


def _cycle_starts(content: bytes, position: int, widths: NDArray[np.uint8]) -> Indices:
    """Of the whole cycles: a file is often cut short by a dropped call."""
    head, size = 1 + -(-len(widths) // 4), len(content)
    lengths: dict[bytes, int] = {}
    starts = []
    while True:
        tag_and_states = content[position : position + head]
        length = lengths.get(tag_and_states)
        if length is None:
            if len(tag_and_states) < head or not tag_and_states.startswith(b"d"):
                break
            states = _states(np.frombuffer(tag_and_states, np.uint8, offset=1), len(widths))
            length = lengths[tag_and_states] = head + int(widths[states == _NEW].sum())
        if position + length > size:
            break
        starts.append(position)
        position += length
    return np.array(starts, np.intp)
