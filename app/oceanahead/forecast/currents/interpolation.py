"""Frames at other times than their own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.times import DAY, HOUR
from oceanahead.ocean.types import Float64Array, Times, Values
from oceanahead.physics.tides import CONSTITUENTS

# Frames 6 hours apart can all fall near slack water, and it takes a week of them to show the whole tide.
_REACHES = (18 * HOUR, 7 * DAY)
_SHOWS_THE_TIDE = np.timedelta64(210, "m")
_TIDES = {"M2": 0.2, "K1": 0.06}


def linear_in_time(values: NDArray[Any], time: Times, wanted: Times, longest_gap: np.timedelta64) -> NDArray[Any]:
    """`values` at the `wanted` times. NaN before the first frame, after the last, and within a longer gap."""
    after = np.searchsorted(time, wanted).clip(max=len(time) - 1)
    is_exact = time[after] == wanted
    result: NDArray[Any] = values[after]
    if is_exact.all():
        return result
    before = np.where(is_exact, after, (after - 1).clip(min=0))
    gap = time[after] - time[before]
    is_between = (time[before] < wanted) & (wanted < time[after]) & (gap <= longest_gap)
    for row in np.flatnonzero(is_between):
        share = float((time[after[row]] - wanted[row]) / gap[row])
        result[row] += share * (values[before[row]] - result[row])
    result[~(is_exact | is_between)] = np.nan
    return result


def smooth_in_time(values: Values, time: Times, wanted: Times, longest_gap: np.timedelta64) -> Values:
    """As `linear_in_time`, but keeping the tide, of which straight lines between frames 3 hours apart cut a quarter."""
    result: Values = linear_in_time(values, time, wanted, longest_gap)
    after = np.searchsorted(time, wanted).clip(max=len(time) - 1)
    gap = time[after] - time[(after - 1).clip(min=0)]
    is_curved = (wanted < time[after]) & (gap > HOUR) & (gap <= longest_gap)
    if len(time) < 3 or not is_curved.any():
        return result
    at = wanted[is_curved]
    one_an_hour = np.unique(time.astype("datetime64[h]"), return_index=True)[1]
    # A cell with a missing value within a reach keeps what the shorter one gave it, or its straight lines.
    for reach in _REACHES if gap[is_curved].max() > _SHOWS_THE_TIDE else _REACHES[:1]:
        near = one_an_hour[(time[one_an_hour] >= at[0] - reach) & (time[one_an_hour] <= at[-1] + reach)]
        curved = np.tensordot(_weights((time[near] - at[0]) / HOUR, (at - at[0]) / HOUR), values[near], 1)
        result[is_curved] = np.where(np.isnan(curved), result[is_curved], curved)
    return result


def _weights(known: Float64Array, wanted: Float64Array) -> Values:
    """(wanted, known), by optimal interpolation between times in hours. Each row adds up to 1."""
    weights = np.linalg.solve(_covariance(known[:, None] - known), _covariance(known[:, None] - wanted)).T
    return np.asarray(weights + (1 - weights.sum(1, keepdims=True)) / len(known), np.float32)


def _covariance(lag: Float64Array) -> Float64Array:
    """Of a mean, weather over days, tides that keep their phase for weeks, and motions of a few hours."""
    lag = np.abs(lag)
    tides = sum(share * np.cos(2 * np.pi * CONSTITUENTS[name].frequency * lag) for name, share in _TIDES.items())
    return np.asarray(10 + (1 + lag / 24) * np.exp(-lag / 24) + tides * np.exp(-lag / 400) + 0.03 * np.exp(-lag / 3))
