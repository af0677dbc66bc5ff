"""How old a site's newest observation is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from oceanahead.forecast.sound.cadence import Cadence, describe_days
from oceanahead.inference.manifest import Task
from oceanahead.ocean import clock
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Times

# After this many steps a newer observation is overdue, and the first step forecast is past.
_STALE_STEPS = 2


@dataclass(frozen=True)
class Age:
    newest: np.datetime64
    days: float
    step_days: float

    @classmethod
    def of(cls, task: Task, recent: Times) -> Self:
        step = Cadence.of(recent).days if task == "ssp" and len(recent) > 1 else 1.0
        return cls(recent[-1], float((clock.now() - recent[-1]) / DAY), step)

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
