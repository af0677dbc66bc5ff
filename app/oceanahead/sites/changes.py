"""What is new in a push."""

from dataclasses import dataclass, field

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.ocean import clock
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Times

MOST_TIMES = 50_000


@dataclass
class Changes:
    """`added`, `revised` and `unchanged` are whole days or casts."""

    added: list[np.datetime64] = field(default_factory=list)
    revised: list[np.datetime64] = field(default_factory=list)
    unchanged: int = 0
    frames: list[np.datetime64] = field(default_factory=list)
    """New or revised frames that are finer than daily, in order."""
    guidance: int = 0
    """New, revised or replaced frames of a provider's forecast."""
    has_new_seabed: bool = False
    notes: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.revised or self.frames or self.guidance or self.has_new_seabed)

    @property
    def times(self) -> Times:
        """Of the days or casts that are new or revised, in order."""
        return np.unique(np.array(self.added + self.revised, "datetime64[s]"))


def check_times(time: Times, days_ahead: int, advice: str) -> None:
    if len(time) > MOST_TIMES:
        raise TooLarge("too_large", f"A push holds {MOST_TIMES:,} times at most. Send these in parts.")
    # One mistyped year would stay the newest observation, and every forecast would start from it.
    if len(time) and time.max() > clock.now() + days_ahead * DAY:
        raise InvalidInput("future_time", f"{describe(time.max())} is in the future. {advice}")
