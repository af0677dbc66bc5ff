"""The split of a series by time."""

from typing import TypeVar

from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import describe

HOLDOUT = 0.3

Series = TypeVar("Series", bound=Field | Profiles)


def length(series: Field | Profiles) -> int:
    return len(series.time) if isinstance(series, Profiles) else len(series.u)


def training_period(series: Series, holdout: float = HOLDOUT) -> Series:
    """All but the last share, `holdout`, of an ordered series."""
    rows = slice(max(int(round((1 - holdout) * length(series), 6)), 1))
    return series.rows(rows) if isinstance(series, Profiles) else series.frames(rows)


def describe_period(series: Field | Profiles, rows: slice = slice(None)) -> str:
    if series.time is None:
        numbers = range(1, length(series) + 1)[rows]
        return f"days {numbers[0]} to {numbers[-1]}"
    return f"{describe(series.time[rows][0])} to {describe(series.time[rows][-1])}"
