"""Currents that end too soon for a question, carried on by a forecast."""

from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.dives.matching import frame_times
from oceanahead.motion.frames import without_empty_frames
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import HOUR, describe
from oceanahead.operations.planning import OLDEST_CURRENTS, PlanInputs, forecast_for_plan


def reaching_ahead(currents: Field, inputs: PlanInputs[Any], hours: float) -> tuple[Field, list[str]]:
    """Currents for that many hours from departure, or from now; and a warning if they could not be forecast.

    A model's forecast is left as it is, and so are currents that ended over three days before.
    """
    options = inputs.options
    if currents.u_std is not None or currents.time is None or not currents.grid.is_rectilinear:
        return currents, []
    currents = without_empty_frames(currents)
    start, end = options.departure(), end_of(currents)
    if not start - OLDEST_CURRENTS <= end < start + round(hours) * HOUR:
        return currents, []
    try:
        ahead = forecast_for_plan(currents, inputs, options.now)
    except InvalidInput as error:
        return currents, [f"The currents could not be forecast beyond {describe(end)}: {error.detail}"]
    if end_of(ahead) <= end:
        return currents, []
    return ahead.noted(f"After {describe(end)}, the currents are forecast by {ahead.model.name}."), []


def end_of(currents: Field) -> np.datetime64:
    times, span = frame_times(currents)
    end: np.datetime64 = times[-1] + span // 2
    return end
