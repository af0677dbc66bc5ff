"""Loading one or many files as a series, and only the days that are wanted."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from math import prod
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import describe
from oceanahead.ocean.types import Indices, Times
from oceanahead.physics.daily import start_of_window
from oceanahead.read.currents.blocks import dropped_notes
from oceanahead.read.currents.pieces import Piece, as_field, shared_span, stamped_alike
from oceanahead.read.currents.stored import READ_LESS, StoredCurrents


class Part(NamedTuple):
    name: str
    open: Callable[[], AbstractContextManager[StoredCurrents]]


def join(parts: Sequence[Part], last_days: int | None) -> Field:
    """With `last_days`, only what a forecast from that many days needs is loaded."""
    series = _Series(alone=len(parts) == 1, last_days=last_days)
    if last_days is not None and not series.alone:
        parts, series.start = _within_window(parts, last_days, series.skipped)
    for part in parts:
        with _skipping(part, series.skipped), part.open() as stored:
            series.add(part.name, stored)
    if not series.pieces:
        raise _nothing_read(series.covered, series.skipped)
    notes = [*dict.fromkeys(series.notes), *dropped_notes(series.dropped)]
    if skipped := series.skipped:
        notes.append(f"Skipped {len(skipped)} file(s) with no currents, such as {next(iter(skipped))}.")
    return as_field(series.pieces, notes)


class _Series:
    """What is loaded so far."""

    def __init__(self, alone: bool, last_days: int | None) -> None:
        self.alone, self.last_days = alone, last_days
        self.start: np.datetime64 | None = None
        self.pieces: list[Piece] = []
        self.notes: list[str] = []
        self.dropped: Counter[str] = Counter()
        self.skipped: dict[str, InvalidInput] = {}
        self.covered: list[Times] = []
        self._values = 0

    def add(self, name: str, stored: StoredCurrents) -> None:
        if not len(rows := self._wanted(name, stored)):
            return
        self._values += len(rows) * prod(stored.frame_shape) * len(stored.components)
        check_decoded_size(self._values, "The currents", READ_LESS)
        loaded = stored.load(rows)
        time = None if stored.time is None else stored.time[rows]
        axes = {name: axis for name in ("depth", "lat", "lon") if (axis := getattr(stored, name)) is not None}
        self.pieces.append(Piece(name, time, loaded.arrays, axes, stored.gridded, stored.frame_span))
        self.notes += stored.notes
        self.dropped += loaded.dropped

    def _wanted(self, name: str, stored: StoredCurrents) -> Indices:
        rows = np.arange(len(stored))
        if stored.time is None or stored.all_times is None:
            if not self.alone:
                raise InvalidInput("no_time", f"{name} has no times, so it cannot be joined with other files.")
            return rows[-(self.last_days or 0) :]
        self.covered.append(stored.all_times)
        if self.alone and self.last_days is not None and len(rows):
            self.start = start_of_window(stored.time, self.last_days, stored.frame_span)
        return rows if self.start is None else rows[stored.time >= self.start]


@contextmanager
def _skipping(part: Part, skipped: dict[str, InvalidInput]) -> Iterator[None]:
    """A download often has files of temperature beside those of currents."""
    try:
        yield
    except InvalidInput as error:
        if error.code != "no_currents":
            raise
        skipped[part.name] = error


def _within_window(
    parts: Sequence[Part], last_days: int, skipped: dict[str, InvalidInput]
) -> tuple[Sequence[Part], np.datetime64 | None]:
    """The parts that reach into the last days, and when those start, from their headers alone."""
    headers = []
    for part in parts:
        with _skipping(part, skipped), part.open() as stored:
            headers.append((part, stored.time, stored.frame_span))
    times = [time for _, time, _ in headers if time is not None]
    if len(times) < len(headers) or not sum(map(len, times)):
        return parts, None
    times = stamped_alike(times)
    start = start_of_window(np.concatenate(times), last_days, shared_span([span for *_, span in headers]))
    return [part for (part, *_), time in zip(headers, times, strict=True) if (time >= start).any()], start


def _nothing_read(covered: list[Times], skipped: dict[str, InvalidInput]) -> InvalidInput:
    if not covered and skipped:
        return next(iter(skipped.values()))
    if not sum(map(len, covered)):
        return InvalidInput("no_data", "The currents have no frames.")
    time = np.concatenate(covered)
    return InvalidInput(
        "no_data",
        f"Nothing lies between since and until: the currents run from {describe(time.min())} "
        f"to {describe(time.max())}.",
    )
