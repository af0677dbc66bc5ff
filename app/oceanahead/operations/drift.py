"""Where a glider will drift if it stops."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from os import PathLike
from typing import Any, ClassVar

import numpy as np
import pydantic

from oceanahead.errors import InvalidInput
from oceanahead.forecast.dives.correction import learn
from oceanahead.motion.frames import Frames, frames_for
from oceanahead.motion.options import Number
from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.field import Field
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.outlook import ChartedOutlook, Drift
from oceanahead.ocean.types import Values
from oceanahead.operations.ahead import reaching_ahead
from oceanahead.operations.outlook import OutlookOptions, Start, outlook_inputs, starting_point
from oceanahead.operations.planning import PlanInputs, forecast_if_needed
from oceanahead.physics.depth_average import depth_average
from oceanahead.read.gliders import Logs
from oceanahead.read.inputs import Data

_AFLOAT_METRES = 1.0
_IF_REFUSED: dict[str, tuple[dict[str, Any], str]] = {
    "too_shallow": ({"min_depth": 0.0}, "The seabed is too shallow at the start, so only land counts as aground."),
    "on_land": ({"bathymetry": "none"}, "The bundled coastline has land at the start, so it is left out."),
}
"""A glider floats where it is, whatever a coarse chart says: by each refusal, what to ignore."""


class DriftOptions(OutlookOptions):
    needs_levels: ClassVar[bool] = True
    hours: Number = pydantic.Field(72, gt=0, le=30 * 24, description="How long it drifts")
    depth: Number = pydantic.Field(0, ge=0, le=DEEPEST, description="Metres at which it drifts; the surface by default")


def drift(
    dataset: Data,
    start: Start | None = None,
    *,
    hours: float = 72,
    depart: str | date | None = None,
    depth: float = 0,
    surfacings: "Logs | None" = None,
    wind: "Data | None" = None,
    dive_depth: float | None = None,
    sea_error: float | None = None,
    keep_out: Mapping[str, Any] | PathLike[str] | str | None = None,
    bathymetry: PathLike[str] | str | None = None,
    now: str | date | None = None,
    units: str | None = None,
    variables: Mapping[str, str] | str | None = None,
    box: tuple[float, float, float, float] | str | None = None,
    max_depth: float | None = None,
) -> Drift:
    """Where a glider that has stopped flying will be, and whether it will run aground.

    Args:
        dataset: Currents on a grid, as an xarray Dataset, a path or several.
        start: Where the glider is. The last fix of `surfacings` by default.
        hours: How long it drifts, up to 720.
        depart: When it stops. Now by default, or the time of that last fix.
        depth: Metres at which it drifts.
        surfacings: The glider's logs, or a list of `{"start", "time", "lat", "lon", "u", "v"}`, to correct by.
        wind: The 10 m wind, under which the currents are forecast beyond their end.
        dive_depth: How deep those dives went, in metres.
        sea_error: How far the real sea may differ from the currents, in m/s.
        keep_out: GeoJSON polygons. The answer has the chance of entering one.
        bathymetry: A GEBCO or ETOPO file, or "none".
        now: The present, in place of the clock's.
        units: Units that the data leave out, such as "cm/s".
        variables: Which variable or column is which, such as `{"u": "east", "v": "north"}`.
        box: `(south, west, north, east)`: read only what lies inside.
        max_depth: Read nothing deeper, in metres.
    """
    answer = chart_drift(outlook_inputs(DriftOptions, **locals())).answer
    assert isinstance(answer, Drift)
    return answer


def chart_drift(inputs: PlanInputs[DriftOptions]) -> ChartedOutlook:
    from oceanahead.motion.drift import drift_from

    start, inputs = starting_point(inputs)
    level, dives_error = _currents_adrift(inputs)
    # What drifts runs aground only where the water is no deeper than it is.
    options = inputs.options.model_copy(update={"min_depth": max(inputs.options.depth, _AFLOAT_METRES)})
    try:
        return drift_from(_frames(level, options), options, start, options.hours, dives_error)
    except InvalidInput as error:
        if error.code not in _IF_REFUSED or options.bathymetry is not None:
            raise
        changes, note = _IF_REFUSED[error.code]
    options = options.model_copy(update=changes)
    return drift_from(_frames(level.noted(note), options), options, start, options.hours, dives_error)


def _currents_adrift(inputs: PlanInputs[DriftOptions]) -> tuple[Field, float]:
    """At the drift's depth, forecast and corrected; and their error on the dives, unless `sea_error` is given."""
    options, currents = inputs.options, forecast_if_needed(inputs, keep_levels=True)
    level, warnings = reaching_ahead(_at_depth(currents, options.depth), inputs, options.hours)
    level = level.noted(before=tuple(warnings))
    if not options.depth:
        level = level.noted("The wind's push on a glider at the surface is left out: search downwind too.")
    if inputs.track is None:
        return level, 0.0
    track = inputs.track if options.now is None else inputs.track.until(options.present())
    learned = learn(currents, track, options.dive_depth, level)
    return learned.field, (learned.sea_error or 0.0) if options.sea_error is None else 0.0


def _frames(level: Field, options: DriftOptions) -> Frames:
    """One level needs no average over a dive, nor the note that there was none."""
    frames, no_average = frames_for(level, options), depth_average(level, options.dive_depth).notes[-1]
    notes = tuple(note for note in frames.field.notes if note != no_average)
    return replace(frames, field=replace(frames.field, notes=notes))


def _at_depth(field: Field, depth: float) -> Field:
    """Linear between levels. The shallowest stands for the water above it."""
    grid = field.grid
    if grid.depth is None:
        return field.noted(f"The currents have no depth levels, so they stand for {depth:g} m.") if depth else field
    order = np.argsort(grid.depth)
    levels = grid.depth[order]
    if depth > levels[-1] and depth > 0:
        raise InvalidInput("bad_option", f"depth is {depth:g} m, and the currents reach only {levels[-1]:g} m.")
    upper, deeper = divmod(float(np.interp(depth, levels, np.arange(len(levels)))), 1)

    def between(values: Values) -> Values:
        above = values[:, order[int(upper)]]
        return above + deeper * (values[:, order[int(upper) + 1]] - above) if deeper else above

    level = field.mapped(between, Grid(grid.horizontal_shape or (1,), None, grid.lat, grid.lon))
    return level.noted(f"The currents are those at {max(depth, levels[0]):.4g} m.")
