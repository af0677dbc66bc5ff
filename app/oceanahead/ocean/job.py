"""What running work and the service that waits for it can tell each other. Elsewhere, all of this does nothing."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from typing import TypeVar

Result = TypeVar("Result")


class Interrupted(BaseException):
    """The job is larger than it was allowed to be, or nobody waits for it. It is no error for the work to handle."""


@dataclass
class Job:
    values_left: float = inf
    """How many more numbers it may announce."""
    is_abandoned: bool = False
    has_read_clock: bool = False
    """If so, the same request may have another answer later."""

    def run(self, work: Callable[[], Result]) -> Result:
        token = current_job.set(self)
        try:
            return work()
        finally:
            current_job.reset(token)


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)


def checkpoint(values: float = 0) -> None:
    """A place where long work may be stopped, before it goes on to handle about `values` numbers."""
    if job := current_job.get():
        job.values_left -= values
        if job.is_abandoned or job.values_left < 0:
            raise Interrupted
