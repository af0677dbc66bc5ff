"""Currents at any cadence from minutes to six hours, as the consecutive hours that an hourly model reads."""

import numpy as np

from oceanahead.ocean.times import HOUR
from oceanahead.ocean.types import Indices, Mask, Times, Values
from oceanahead.physics.tides import CONSTITUENTS

FEWEST_VALUES = 6
SHORTEST_SPAN_HOURS = 36
OLDEST_LAST_VALUE_HOURS = 48
# Between values further apart than this, the slope says nothing about the tide.
_LONGEST_SLOPE_HOURS = 3.5
# Gaps follow the tide if it explains this share of their variance, and Rayleigh's statistic rules out chance.
_DRYING_SHARE, _DRYING_RAYLEIGH = 0.1, 13


class HourlyWindow:
    """Which frames fall in each of `length` hours. The last is `end`."""

    def __init__(self, time: Times, step: np.timedelta64, length: int) -> None:
        on_the_clock = time[-1].astype("datetime64[h]").astype(time.dtype)
        self.end: np.datetime64 = on_the_clock if step < 0.9 * HOUR else time[-1]
        self.length = length
        position = (time - self.end) / HOUR + length - 1
        nearest = np.floor(position + 0.5).astype(np.intp)
        self.frames = slice(*np.searchsorted(nearest, [0, length]))
        self._offsets = (position - nearest)[self.frames].astype(np.float32)
        self.hours, self._starts = np.unique(nearest[self.frames], return_index=True)

    def on_hours(self, frames: Values) -> Values:
        """(frame, cell), for the frames in the window, as (cell, hour) with NaN in gaps."""
        if self._offsets.any():
            frames = self._at_stamps(frames)
        hourly = np.full((frames.shape[1], self.length), np.nan, np.float32)
        hourly[:, self.hours] = frames.T
        return hourly

    def _at_stamps(self, frames: Values) -> Values:
        """Each hour's mean, moved along its slope to the hour itself: half an hour is a quarter of a tide's speed."""
        seen = np.isfinite(frames)
        with np.errstate(invalid="ignore"):
            count = np.add.reduceat(seen, self._starts, dtype=np.float32)
            mean = np.add.reduceat(np.where(seen, frames, 0), self._starts) / count
            offset = np.add.reduceat(seen * self._offsets[:, None], self._starts) / count
        apart = np.diff(self.hours[:, None] + offset, axis=0)
        usable = apart <= _LONGEST_SLOPE_HOURS
        rise, run = (_on_both_sides(np.where(usable, x, 0)) for x in (np.diff(mean, axis=0), apart))
        return np.asarray(mean - offset * rise / np.maximum(run, 0.5), np.float32)

    def dries(self, seen: Mask) -> Mask:
        """Whether each cell's gaps come and go with the tide, as on a mudflat. `seen` is (cell, hour)."""
        wet = seen[:, self.hours].astype(np.float32)
        anomaly = wet - wet.mean(1, keepdims=True)
        angle = (2 * np.pi * CONSTITUENTS["M2"].frequency * self.hours).astype(np.float32)
        tidal_power = (anomaly @ np.cos(angle)) ** 2 + (anomaly @ np.sin(angle)) ** 2
        least = max(_DRYING_RAYLEIGH, _DRYING_SHARE * len(self.hours) / 2)
        return np.asarray(tidal_power > least * np.einsum("ch,ch->c", anomaly, anomaly))


def has_enough(seen: Mask) -> Mask:
    """Whether each cell has values enough, for long enough and lately enough. `seen` is (cell, hour)."""
    first: Indices = seen.argmax(1)
    age: Indices = seen[:, ::-1].argmax(1)
    span = seen.shape[1] - 1 - age - first
    return np.asarray((seen.sum(1) >= FEWEST_VALUES) & (span >= SHORTEST_SPAN_HOURS) & (age < OLDEST_LAST_VALUE_HOURS))


def _on_both_sides(between: Values) -> Values:
    """For each hour, the sum of what lies between it and its two neighbours."""
    padded = np.pad(between, ((1, 1), (0, 0)))
    return padded[1:] + padded[:-1]
