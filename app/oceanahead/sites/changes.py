"""Keeping what a push brings, and telling what is new in it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Times
from oceanahead.storage.packing import Arrays
from oceanahead.storage.series import Timeline

MOST_TIMES = 50_000
_BATCH = 32


@dataclass
class Changes:
    added: list[np.datetime64] = field(default_factory=list)
    revised: list[np.datetime64] = field(default_factory=list)
    unchanged: int = 0
    frames: int = 0
    """New or revised frames that are finer than daily."""
    notes: list[str] = field(default_factory=list)

    @property
    def times(self) -> Times:
        """Of all that is new or revised, in order."""
        return np.sort(np.array(self.added + self.revised, "datetime64[s]"))


def check_times(time: Times) -> None:
    if len(time) > MOST_TIMES:
        raise TooLarge("too_large", f"A push holds {MOST_TIMES:,} times at most. Send these in parts.")
    # One mistyped year would stay the newest observation, and every forecast would start from it.
    if time.max() > np.datetime64("now") + DAY:
        raise InvalidInput(
            "future_time",
            f"{describe(time.max())} is in the future, and a site keeps observations. "
            "Check the date, or leave a provider's forecast days out with until.",
        )


def keep(
    timeline: Timeline, pushed: Iterable[tuple[np.datetime64, Arrays]], same: Callable[[Arrays, Arrays], bool]
) -> Changes:
    """Store what is not there yet, or is there and not the `same`."""
    changes = Changes()
    for batch in _batches(iter(pushed)):
        stored = timeline.at(list(batch))
        differing = {
            time: arrays
            for time, arrays in batch.items()
            if time not in stored or not same(stored[time].arrays, arrays)
        }
        timeline.put(differing)
        changes.unchanged += len(batch) - len(differing)
        for time in differing:
            (changes.revised if time in stored else changes.added).append(time)
    return changes


def _batches(pushed: Iterator[tuple[np.datetime64, Arrays]]) -> Iterator[dict[np.datetime64, Arrays]]:
    while batch := dict(islice(pushed, _BATCH)):
        yield batch
