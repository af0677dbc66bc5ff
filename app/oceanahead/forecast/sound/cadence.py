"""The step of a series of profiles: a fixed time, or the calendar month."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.ocean.times import DAY, SECOND, SECONDS_IN_DAY, YEAR_DAYS, start_of_day
from oceanahead.ocean.types import Times

# Every model steps by the same recent profiles, so that their forecasts share valid times.
CADENCE_PROFILES = 120
_MONTHLY_DAYS = (27, 33)


@dataclass(frozen=True)
class Cadence:
    """Whole steps from the `last` profile."""

    last: np.datetime64
    days: float
    monthly: bool = False
    month_ends: bool = False

    @classmethod
    def of(cls, time: Times) -> Self:
        """The median gap of the recent `time`s, which rise. From 27 to 33 days it is the month."""
        if len(time) < 2:
            raise InvalidInput("no_cadence", "One profile does not show how long a step is. Send at least two.")
        gaps = np.sort(np.diff(time[-CADENCE_PROFILES:]) / DAY)
        days = float(gaps[len(gaps) // 2] + gaps[(len(gaps) - 1) // 2]) / 2
        if not _MONTHLY_DAYS[0] <= days <= _MONTHLY_DAYS[1]:
            return cls(time[-1], days)
        next_days = start_of_day(time[-3:]) + DAY
        return cls(time[-1], YEAR_DAYS / 12, True, bool((next_days.astype("datetime64[M]") == next_days).all()))

    def times(self, steps: NDArray[np.int_]) -> Times:
        """The time of each step; zero is the last profile, and negative steps are before it."""
        if not self.monthly:
            return np.asarray(self.last + SECOND * round(self.days * SECONDS_IN_DAY) * steps)
        month, day = self.last.astype("datetime64[M]"), self.last.astype("datetime64[D]")
        firsts, nexts = ((month + shift).astype("datetime64[D]") for shift in (steps, steps + 1))
        days = nexts - 1 if self.month_ends else np.minimum(firsts + (day - month), nexts - 1)
        return np.asarray(days + (self.last - day), "datetime64[s]")

    def position(self, time: Times) -> NDArray[np.float64]:
        """How many steps each time is after the last profile, as a fraction."""
        return np.asarray((time - self.last) / DAY / self.days)

    def __str__(self) -> str:
        return "1 calendar month" if self.monthly else describe_days(self.days)


def describe_days(days: float) -> str:
    """A length of time as a message shows it."""
    if days >= 1:
        return f"{days:.4g} day(s)"
    return f"{24 * days:.3g} hour(s)" if days >= 1 / 24 else f"{1440 * days:.3g} minute(s)"
