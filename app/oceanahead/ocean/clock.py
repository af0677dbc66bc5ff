"""The present time. An answer that depends on it is never cached."""

import numpy as np

from oceanahead.ocean.job import current_job


def now() -> np.datetime64:
    if job := current_job.get():
        job.has_read_clock = True
    return np.datetime64("now", "s")


def is_past(time: np.datetime64) -> bool:
    """What is past stays so, and an answer that needs to know no more than that can be cached."""
    return bool(time <= np.datetime64("now", "s") or time <= now())
