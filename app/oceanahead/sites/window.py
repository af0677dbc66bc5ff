"""A site's newest observations, as a forecast starts from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oceanahead.demo.ocean import SIMULATED
from oceanahead.forecast.cadence import CADENCE_PROFILES, Cadence, describe_days
from oceanahead.inference.manifest import Task
from oceanahead.inference.model import Model
from oceanahead.ocean.casts import Cast, stack
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Times
from oceanahead.sites.casts import cast_of
from oceanahead.sites.currents import field_of
from oceanahead.storage.cache import cache_key
from oceanahead.storage.packing import Arrays
from oceanahead.storage.series import Record

# After this many steps a newer observation is overdue, and the first step forecast is past.
_STALE_STEPS = 2


@dataclass(frozen=True)
class Age:
    """How old the newest observation is."""

    newest: np.datetime64
    days: float
    step_days: float

    @classmethod
    def of(cls, task: Task, recent: Times) -> "Age":
        step = Cadence.of(recent).days if task == "ssp" and len(recent) > 1 else 1.0
        return cls(recent[-1], float((np.datetime64("now") - recent[-1]) / DAY), step)

    @property
    def is_stale(self) -> bool:
        return self.days > _STALE_STEPS * self.step_days

    @property
    def notes(self) -> tuple[str, ...]:
        age = f"{self.days:,.0f} days" if self.days >= _STALE_STEPS else describe_days(max(self.days, 0))
        note = (
            f"Stale: the site's newest observation, of {describe(self.newest)}, is {age} old. "
            "This forecast starts from then, not from now."
        )
        return (note,) if self.is_stale else ()


@dataclass(frozen=True)
class Window:
    task: Task
    records: Sequence[Record]
    grid: Arrays
    simulated: bool = False

    @property
    def notes(self) -> tuple[str, ...]:
        """What whoever uses a forecast from here must know first."""
        return (SIMULATED,) * self.simulated + self.age.notes

    @property
    def time(self) -> Times:
        return np.array([record.time for record in self.records])

    @cached_property
    def age(self) -> Age:
        return Age.of(self.task, self.time)

    @cached_property
    def field(self) -> Field:
        return field_of(self.records, self.grid)

    @property
    def casts(self) -> list[Cast]:
        return [cast_of(record) for record in self.records]

    @cached_property
    def profiles(self) -> Profiles:
        return stack(self.casts)

    @property
    def digest(self) -> bytes:
        """Equal for equal observations, so that a forecast kept under it is never out of date."""
        axes = (name.encode() + self.grid[name].tobytes() for name in sorted(self.grid))
        return cache_key([self.time.tobytes(), *axes, *(record.data for record in self.records)])


def window_length(model: Model) -> int:
    """How many of the newest observations give `model` all that it reads."""
    return max(model.manifest.window, CADENCE_PROFILES if model.manifest.task == "ssp" else 1)
