"""The times of several files, and which file gives each where they overlap."""

from collections.abc import Sequence

import numpy as np

from oceanahead.ocean.times import DAY, LONGEST_HOURLY_GAP, start_of_day
from oceanahead.ocean.types import Mask, Times
from oceanahead.read.fields.stored import StoredField


def stamped_alike(times: list[Times]) -> list[Times]:
    """Daily means stamped 00:00 in one file and 12:00 in another are the same days, not half days."""
    gaps = [np.diff(np.sort(time)).min() for time in times if len(time) > 1]
    if len(times) > 1 and gaps and min(gaps) >= DAY:
        stamps = np.concatenate(times)
        if np.ptp(stamps - start_of_day(stamps)) > 0:
            return [start_of_day(time) for time in times]
    return times


def with_means_at_noon(fields: Sequence[StoredField], times: Sequence[Times]) -> tuple[list[Times], list[Mask]]:
    """Beside finer files, a daily mean at 00:00 would pass for that hour's tide. Also the means that hours cover."""
    covered = [np.zeros(len(time), bool) for time in times]
    if not (fine := [time for time in times if _is_fine(time)]):
        return list(times), covered
    first, last = min(time.min() for time in fine), max(time.max() for time in fine)
    later = np.unique([time[0] for time in times if len(time) == 1 and time[0] > last])
    stamped = list(times)
    for at, (field, time) in enumerate(zip(fields, times, strict=True)):
        # A file of one frame is judged with the others like it.
        series = later if len(time) == 1 and time[0] > last else np.sort(time)
        is_daily = len(series) > 1 and not (np.diff(series) % DAY).any()
        if is_daily if field.frame_span is None else field.frame_span >= DAY:
            stamped[at] = noon = start_of_day(time) + DAY // 2
            covered[at] = (noon >= first - LONGEST_HOURLY_GAP) & (noon <= last + LONGEST_HOURLY_GAP)
    return stamped, covered


def _is_fine(time: Times) -> bool:
    return len(time) > 1 and bool(np.median(np.diff(np.sort(time))) <= LONGEST_HOURLY_GAP)


def superseded(fields: Sequence[StoredField], times: Sequence[Times]) -> list[Mask]:
    """For each field, the frames that a later forecast run gives again."""
    dropped = [np.zeros(len(time), bool) for time in times]
    spans = sorted((time.min(), time.max(), at) for at, time in enumerate(times) if len(time))
    for place, (_, end, first) in enumerate(spans):
        for start, _, second in spans[place + 1 :]:
            if start > end:
                break
            for earlier, later in ((first, second), (second, first)):
                if _is_later_run(fields[later], times[later], fields[earlier], times[earlier]):
                    dropped[earlier] |= _covered(times[earlier], np.sort(times[later]))
    return dropped


def _is_later_run(field: StoredField, time: Times, other: StoredField, other_time: Times) -> bool:
    """By the times of issue. Failing those, a run starts a step or more later, and ends no sooner."""
    if field.names[0] != other.names[0] or (_is_fine(other_time) and len(time) > 1 and not _is_fine(time)):
        return False
    if field.issued is not None and other.issued is not None:
        return bool(field.issued > other.issued)
    if min(len(time), len(other_time)) < 2:
        return False
    step = np.diff(np.sort(time)).min()
    return bool(time.min() - other_time.min() > step / 2 and time.max() >= other_time.max())


def _covered(time: Times, run: Times) -> Mask:
    """Runs that are finer than daily need not share their stamps: each frame speaks for half a step either way."""
    step = np.diff(run).min() if len(run) > 1 else DAY
    if step >= DAY:
        return np.isin(time, run)
    after = np.searchsorted(run, time).clip(1, len(run) - 1)
    nearest = np.minimum(abs(run[after] - time), abs(time - run[after - 1]))
    return np.asarray((nearest <= step / 2) & (time >= run[0]) & (time <= run[-1]))
