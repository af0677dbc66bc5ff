"""Means over several hours show a weaker tide than the sea has. A forecast made from them gets the rest back."""

import numpy as np

from oceanahead.forecast.currents.hourly import COARSEST_STEP
from oceanahead.ocean.field import Forecast
from oceanahead.ocean.times import HOUR
from oceanahead.ocean.types import Values
from oceanahead.physics.tides import CONSTITUENTS

# Shorter means lose under 5% of the tide.
_SHORTEST_SPAN = 2 * HOUR
_CYCLES_AN_HOUR = CONSTITUENTS["M2"].frequency
# The tide at an hour is read from about this many hours on each side.
_REACH_HOURS = 10
# Such means also hide overtides and other waves, so the spread grows by this share of what is given back.
_ERROR_SHARE = 0.8


def with_tide_restored(hours: Forecast, span: np.timedelta64 | None) -> Forecast:
    """`hours` were forecast from frames that are each a mean over `span`."""
    if span is None or span < _SHORTEST_SPAN:
        return hours
    means = f"The frames are means over {span / HOUR:g} h"
    if span > COARSEST_STEP:
        return hours.noted(f"{means}, so the real tide is stronger than shown.")
    lost_share = np.float32(1 / np.sinc(_CYCLES_AN_HOUR * (span / HOUR)) - 1)
    restored = {}
    for name in "uv":
        lost = lost_share * _semidiurnal(hours[name])
        restored[name] = hours[name] + lost
        if (spread := f"{name}_std") in hours.variables:
            restored[spread] = np.sqrt(hours[spread] ** 2 + _ERROR_SHARE**2 * np.mean(lost**2, axis=0))
    return hours.with_variables(**restored).noted(f"{means}, which weaken the tide, so the forecast strengthens it.")


def _semidiurnal(hours: Values) -> Values:
    """The part that swings twice a day, from a line and a wave fitted around each hour. A cell with a gap has none."""
    apart = np.arange(len(hours)) - np.arange(len(hours))[:, None]
    nearness = np.exp(-((apart / _REACH_HOURS) ** 2) / 2)
    angle = 2 * np.pi * _CYCLES_AN_HOUR * apart
    terms = np.stack([np.cos(angle), np.sin(angle), np.ones_like(angle), apart], axis=2)
    # At the hour itself, the wave is its cosine term.
    weights = np.linalg.pinv(nearness[..., None] * terms)[:, 0] * nearness
    return np.nan_to_num(np.tensordot(weights.astype(np.float32), hours, axes=1))
