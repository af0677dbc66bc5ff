"""Frames at other times than their own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.times import HOUR
from oceanahead.ocean.types import Times, Values

# Frames further off than this hardly move a spline.
_SPLINE_REACH = 6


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
    """As `linear_in_time`, but by a spline: straight lines between frames 3 hours apart cut a quarter off a tide."""
    straight: Values = linear_in_time(values, time, wanted, longest_gap)
    if len(time) < 3 or np.isin(wanted, time).all():
        return straight
    from scipy.interpolate import CubicSpline

    first, last = np.searchsorted(time, wanted[[0, -1]])
    near = np.arange(max(first - _SPLINE_REACH, 0), min(last + _SPLINE_REACH, len(time)))
    for run in np.split(near, np.flatnonzero(np.diff(time[near]) > longest_gap) + 1):
        inside = (time[run[0]] < wanted) & (wanted < time[run[-1]])
        if inside.any():
            spline = CubicSpline((time[run] - time[0]) / HOUR, np.eye(len(run)))
            weights = spline((wanted[inside] - time[0]) / HOUR).astype(np.float32)
            curved = np.tensordot(weights, values[run[0] : run[-1] + 1], 1)
            # A cell with a missing value keeps its straight lines.
            straight[inside] = np.where(np.isnan(curved), straight[inside], curved)
    return straight
