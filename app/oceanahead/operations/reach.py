"""Where a glider can be, day by day."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from os import PathLike
from typing import Any

import pydantic

from oceanahead.motion.options import Number
from oceanahead.ocean.outlook import ChartedOutlook, Reach
from oceanahead.operations.ahead import reaching_ahead
from oceanahead.operations.outlook import OutlookOptions, Start, outlook_inputs, starting_point
from oceanahead.operations.planning import PlanInputs, currents_to_fly, forecast_if_needed
from oceanahead.read.gliders import Logs
from oceanahead.read.inputs import Data


class ReachOptions(OutlookOptions):
    hours: Number = pydantic.Field(72, ge=0.1, le=15 * 24, description="How long it flies")


def reach(
    dataset: Data,
    start: Start | None = None,
    *,
    hours: float = 72,
    depart: str | date | None = None,
    speed: float | None = None,
    dive_depth: float | None = None,
    surfacings: "Logs | None" = None,
    wind: "Data | None" = None,
    keep_out: Mapping[str, Any] | PathLike[str] | str | None = None,
    clearance: float | None = None,
    bathymetry: PathLike[str] | str | None = None,
    min_depth: float | None = None,
    now: str | date | None = None,
    units: str | None = None,
    variables: Mapping[str, str] | str | None = None,
    box: tuple[float, float, float, float] | str | None = None,
    max_depth: float | None = None,
) -> Reach:
    """Every place that a glider can fly to, by the end of each day.

    Args:
        dataset: Currents on a grid, as an xarray Dataset, a path or several.
        start: Where the glider is. The last fix of `surfacings` by default.
        hours: How long it flies, up to 360.
        depart: When it leaves. Now by default, or the time of that last fix.
        speed: Through the water, in m/s. From `surfacings` by default, and else 0.3.
        dive_depth: The current is averaged down to this many metres; 1,000 by default.
        surfacings: The glider's logs, or a list of `{"start", "time", "lat", "lon", "u", "v"}`, to correct by.
        wind: The 10 m wind, under which the currents are forecast beyond their end.
        keep_out: GeoJSON polygons to stay out of.
        clearance: Metres kept from land, shallows and keep-out areas.
        bathymetry: A GEBCO or ETOPO file, or "none".
        min_depth: Shallower water is avoided like land.
        now: The present, in place of the clock's.
        units: Units that the data leave out, such as "cm/s".
        variables: Which variable or column is which, such as `{"u": "east", "v": "north"}`.
        box: `(south, west, north, east)`: read only what lies inside.
        max_depth: Read nothing deeper, in metres.
    """
    answer = chart_reach(outlook_inputs(ReachOptions, **locals())).answer
    assert isinstance(answer, Reach)
    return answer


def chart_reach(inputs: PlanInputs[ReachOptions]) -> ChartedOutlook:
    from oceanahead.motion.frames import frames_for
    from oceanahead.routing.reach import reach_from

    start, inputs = starting_point(inputs)
    currents, warnings = reaching_ahead(forecast_if_needed(inputs), inputs, inputs.options.hours)
    currents, options = currents_to_fly(replace(inputs, currents=currents.noted(before=tuple(warnings)), wind=None))
    return reach_from(frames_for(currents, options), options, start, options.hours, options.speed)
