"""Times, which are always UTC and held as `datetime64[s]`."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Indices, Times

SECOND = np.timedelta64(1, "s")
HOUR = np.timedelta64(3600, "s")
SECONDS_IN_DAY = 86_400
DAY = np.timedelta64(SECONDS_IN_DAY, "s")
YEAR_DAYS = 365.2425
LONGEST_HOURLY_GAP = 7 * HOUR
"""Frames that are further apart do not show the tide."""
_LONGEST_PART_OF_DAY = 18 * HOUR
_EPOCH, _ONE_SECOND = datetime(1970, 1, 1), timedelta(seconds=1)
EARLIEST, LATEST = np.datetime64("1800-01-01", "s"), np.datetime64("2200-01-01", "s")


def parse_time(text: str, name: str = "time") -> datetime:
    """An ISO 8601 date or time as naive UTC. One with no zone is taken to be UTC already."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise InvalidInput(
            "bad_time", f"{name} is {quoted(text)}; write it as 2024-03-01 or 2024-03-01T12:00:00Z."
        ) from None


def parse_times(texts: Sequence[str], name: str = "time[{}]") -> Times:
    # NumPy converts numbers several times faster than dates.
    seconds = [(parse_time(text, name.format(row)) - _EPOCH) // _ONE_SECOND for row, text in enumerate(texts)]
    return np.array(seconds, np.int64).view("datetime64[s]")


def stamps(times: Times) -> list[str]:
    """ISO 8601 text, such as `2024-03-01T00:00:00Z`."""
    return [f"{moment.isoformat()}Z" for moment in times.astype("datetime64[s]").tolist()]


def stamp(time: np.datetime64) -> str:
    return stamps(np.array([time]))[0]


def start_of_day(times: Times) -> Times:
    return times.astype("datetime64[D]").astype("datetime64[s]")


def describe(time: np.datetime64) -> str:
    """A time as a message shows it: the date alone at midnight."""
    return str(time.astype("datetime64[s]")).removesuffix("T00:00:00").replace("T", " ")


def check_times(time: Times, rows: int) -> None:
    if time.shape != (rows,):
        raise InvalidInput("bad_shape", f"time has {time.size} values, and the data have {rows} rows.")
    plausible = (time >= EARLIEST) & (time < LATEST)
    if np.count_nonzero(plausible) < rows:
        raise InvalidInput("bad_time", f"time[{plausible.argmin()}] is not a time between 1800 and 2200.")


def distinct_in_order(time: Times, same: Callable[[int, int], bool]) -> Indices:
    """The rows that put `time` in order, each time once. `same` says whether two rows hold equal data."""
    _, kept, kept_for_row = np.unique(time, return_index=True, return_inverse=True)
    for row in np.setdiff1d(np.arange(len(time)), kept):
        if not same(row, kept[kept_for_row[row]]):
            raise InvalidInput(
                "repeated_time", f"{describe(time[row])} is given twice, with different values. Keep one."
            )
    return kept


def frame_interval(time: Times, span: np.timedelta64 | None = None) -> np.timedelta64:
    """The usual gap between sorted frames that are finer than daily; otherwise one day.

    `span` is what each frame is a mean over, where that is known, and zero for snapshots.
    """
    if span is not None and span > _LONGEST_PART_OF_DAY:
        return DAY
    gaps = np.sort(time[1:] - time[:-1])
    usual: np.timedelta64 = gaps[len(gaps) // 2] if len(gaps) else DAY
    if usual > _LONGEST_PART_OF_DAY or (usual >= DAY // 2 and np.diff(start_of_day(time)).all()):
        return span if span else DAY
    return usual
