"""An hourly model's forecast as daily means."""

from dataclasses import replace

import numpy as np

from oceanahead.forecast.currents.interpolation import smooth_in_time
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.times import DAY, HOUR, LONGEST_HOURLY_GAP, start_of_day

_TIDE_REPEATS_HOURS = 25


def as_daily_means(hours: Forecast, field: Field) -> Forecast:
    """As many UTC days as `hours` spans. The first is made up with the hours of `field` that came before.

    The spread is the mean of the hours' spreads, which is the most that it can be.
    """
    assert hours.time is not None
    assert field.time is not None
    first_day = start_of_day(hours.time[:1])[0]
    ages = np.arange((hours.time[0] - first_day) // HOUR, 0, -1)
    earlier = {
        name: smooth_in_time(field[name], field.time, hours.time[0] - HOUR * ages, LONGEST_HOURLY_GAP) for name in "uv"
    }
    # An hour that was not observed takes the forecast for the same stage of the tide.
    is_gap, stand_ins = np.isnan(earlier["u"]), (_TIDE_REPEATS_HOURS - ages).clip(max=23)
    means = {}
    for name, values in hours.variables.items():
        whole = np.concatenate([np.where(is_gap, values[stand_ins], earlier.get(name, np.float32(0))), values])
        means[name] = whole[: len(values)].reshape(-1, 24, *hours.grid.shape).mean(axis=1)
    time = first_day + DAY * np.arange(len(means["u"]))
    return replace(hours, variables=means, time=time, frame_span=None, last_observed=None)
