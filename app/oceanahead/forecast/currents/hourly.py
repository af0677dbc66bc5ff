"""Currents: a window of hours, through an hourly model, to a forecast that keeps the tide."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.currents.hourly_wind import wind_driven
from oceanahead.forecast.currents.hourly_window import (
    FEWEST_VALUES,
    OLDEST_LAST_VALUE_HOURS,
    SHORTEST_SPAN_HOURS,
    HourlyWindow,
    has_enough,
)
from oceanahead.forecast.currents.tiles import tiles
from oceanahead.forecast.currents.wind import Vectors, first_break, note_on_use, wind_at
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import DAY, HOUR, describe
from oceanahead.ocean.types import Times, Values
from oceanahead.physics.tides import EPOCH, inertial_frequency

MOST_CELLS = 1_000_000
# Six hours, and a little for clocks that drift. Frames further apart cannot show a tide of twelve.
COARSEST_STEP = 6.1 * HOUR
_SNAPSHOTS = 0 * HOUR
# Few enough that a block's hours stay in the CPU's cache.
_CELLS_IN_BLOCK = 128
# A cell takes as long as this many values take other work.
_WORK_IN_CELL = 50_000
HOURLY_VARIABLES = ("u", "v", "u_std", "v_std")


def is_fine_enough(field: Field) -> bool:
    """Whether the frames, which must be in order, are close enough in time for an hourly forecast."""
    return bool(field.step <= COARSEST_STEP)


def forecast_hours(field: Field, model: Model, hours: int, wind: Field | None = None) -> Forecast:
    """The current at each of the `hours` hours after the last frame. Input finer than hourly gets whole clock hours."""
    field = field.in_time_order()
    window = checked_window(field, model, hours)
    grid = field.grid
    u, v = (values[window.frames].reshape(-1, *grid.layered_shape) for values in (field.u, field.v))
    # Row 0 is the last observed hour.
    results = np.full((len(HOURLY_VARIABLES), 1 + hours, *grid.layered_shape), np.nan, np.float32)
    inertial = np.nan_to_num(inertial_frequency(grid.latitudes)).astype(np.float32)
    time = window.end + HOUR * np.arange(1 - window.length, hours + 1)
    too_sparse, drying, fastest_drift = 0, 0, 0.0

    for layers, rows, columns in _blocks(grid):
        block = np.s_[..., layers, rows, columns]
        shape = u[block].shape[1:]
        currents = np.stack([window.on_hours(part[block].reshape(len(part), -1)) for part in (u, v)], axis=1)
        seen = np.isfinite(currents[:, 0])
        usable = has_enough(seen)
        too_sparse += int((seen.any(1) & ~usable).sum())
        if grid.is_rectilinear and field.missing is not None:
            dries = usable & window.dries(seen)
            drying += int(dries.sum())
            usable &= ~dries
        if not usable.any():
            continue
        layer, y, x = np.unravel_index(np.flatnonzero(usable), shape)
        blowing = None if wind is None else _wind_on(wind, grid, rows, columns, time)[y, x]
        made, drift = _run(model, currents[usable], inertial[rows, columns][y, x], window.end, hours, blowing)
        fastest_drift = max(fastest_drift, drift)
        results[block][:, :, layer, y, x] = made.transpose(1, 2, 0)

    results = results.reshape(len(HOURLY_VARIABLES), 1 + hours, *grid.shape)
    _check_some_forecast(results[0, 0], model, window.end, drying)
    observed = {"u": results[0, :1], "v": results[1, :1]}
    return Forecast(
        model=model.id,
        variables=dict(zip(HOURLY_VARIABLES, results[:, 1:], strict=True)),
        grid=grid,
        time=time[-hours:],
        frame_span=_SNAPSHOTS,
        last_observed=Field(variables=observed, grid=grid, time=time[-hours - 1 : -hours], frame_span=_SNAPSHOTS),
        notes=(*field.notes, *_notes(too_sparse, drying), *_wind_notes(wind, fastest_drift, window.end, time[-1])),
    )


def checked_window(field: Field, model: Model, hours: int) -> HourlyWindow:
    """The hours of a field in time order, or the reason why `model` cannot forecast from it."""
    manifest, name = model.manifest, model.id.name
    if field.time is None or not is_fine_enough(field):
        apart = "are daily" if field.step >= DAY else f"are {field.step / HOUR:.3g} hours apart"
        found = "there is only one" if len(field.u) == 1 else f"these {apart}"
        raise InvalidInput(
            "not_hourly",
            f"An hourly forecast by {name} needs frames 6 hours apart or less, to see the tide, and {found}. "
            "Ask for daily means with every=1d and a daily model.",
        )
    first, last = field.time[0], field.time[-1]
    # Half a step of slack, for stamps that wander.
    if last - first + 1.5 * field.step < manifest.shortest_window * DAY:
        raise InvalidInput(
            "too_few_days",
            f"{name} needs {manifest.shortest_window} days of currents, and this window spans "
            f"{(last - first + field.step) / HOUR:.3g} hours ({describe(first)} to {describe(last)}).",
        )
    if manifest.steps and hours > 24 * manifest.steps:
        raise InvalidInput("bad_option", f"steps: {name} forecasts {manifest.steps} days at most.")
    cells = field.u[0].size
    check_hourly_size(cells, hours)
    checkpoint(cells * _WORK_IN_CELL)
    return HourlyWindow(field.time, field.step, 24 * manifest.window)


def check_hourly_size(cells: int, hours: int) -> None:
    smaller = "Crop with box or max_depth, or ask for depth_average or every=1d."
    if cells > MOST_CELLS:
        raise TooLarge("too_large", f"An hourly forecast takes {MOST_CELLS:,} cells, and this has {cells:,}. {smaller}")
    check_decoded_size(cells * hours * len(HOURLY_VARIABLES), "This hourly forecast", f"Ask for fewer steps. {smaller}")


def _blocks(grid: Grid) -> Iterator[tuple[slice, slice, slice]]:
    for layers, y, x in tiles(grid.layered_shape, _CELLS_IN_BLOCK, halo=0, wraps=False):
        yield layers, y.own, x.own


def _wind_on(wind: Field, grid: Grid, rows: slice, columns: slice, time: Times) -> Vectors:
    """(y, x, hour) for a block of the grid."""
    _, height, width = grid.layered_shape
    y, x = np.arange(height)[rows], np.arange(width)[columns]
    picks = {dim: cells for dim, cells in (("lat", y), ("lon", x), ("point", x)) if dim in grid.dims}
    vectors = wind_at(wind, grid.select(picks), time)
    return np.broadcast_to(vectors.transpose(1, 2, 0), (len(y), len(x), len(time)))


def _run(
    model: Model, currents: Values, inertial: Values, end: np.datetime64, hours: int, wind: Vectors | None
) -> tuple[Values, float]:
    """(cell, variable, hour), from the last hour of `currents`, and the most speed that the wind adds to it.

    `currents` are (cell, component, hour).
    """
    inputs: dict[str, NDArray[Any]] = {
        "currents": currents,
        "inertial": inertial,
        "origin": np.array((end - EPOCH) / HOUR),
    }
    result = model.run(inputs)
    mean, std = result["ahead"][..., :hours], result["ahead_std"][..., :hours]
    fastest_drift = 0.0
    if wind is not None:
        detided = np.where(np.isnan(currents), np.nan, result["detided"])
        driven = wind_driven(np.asarray(detided[:, 0] + 1j * detided[:, 1], np.complex64), wind, inertial)
        result = model.run(inputs | {"currents": currents - _components(driven.past)})
        mean = result["ahead"][..., :hours] + _components(driven.ahead)
        std = np.sqrt(result["ahead_std"][..., :hours] ** 2 + driven.variance)
        fastest_drift = float(abs(driven.ahead).max())
    # A gap in the last hour would look like land to a route that leaves then.
    last = np.where(np.isnan(currents[..., -1:]), mean[..., :1], currents[..., -1:])
    return np.block([[last, mean], [np.zeros_like(last), std]]), fastest_drift


def _components(vectors: Vectors) -> Values:
    return np.stack([vectors.real, vectors.imag], axis=1)


def _check_some_forecast(frame: Values, model: Model, end: np.datetime64, drying: int) -> None:
    if np.isnan(frame).all():
        advice = (
            "It must not dry at low tide." if drying else "If the last frames are empty, leave them out with until."
        )
        raise InvalidInput(
            "no_data",
            f"{model.id.name} can forecast none of these cells. Each needs {FEWEST_VALUES} hours with a value, over "
            f"{SHORTEST_SPAN_HOURS} hours or more, with one in the {OLDEST_LAST_VALUE_HOURS} before {describe(end)}. "
            + advice,
        )


def _notes(too_sparse: int, drying: int) -> Iterator[str]:
    if too_sparse:
        yield (
            f"{too_sparse} cell(s) get no forecast: their values are too few, "
            f"or none is from the last {OLDEST_LAST_VALUE_HOURS} hours."
        )
    if drying:
        yield f"{drying} cell(s) get no forecast: their gaps follow the tide, so they seem to dry at low water."


def _wind_notes(wind: Field | None, fastest_drift: float, start: np.datetime64, end: np.datetime64) -> Iterator[str]:
    if wind is None:
        return
    yield note_on_use(fastest_drift)
    if fastest_drift and (last := first_break(wind, start)) + wind.step < end:
        yield f"The wind stops at {describe(last)}; after it, its effect fades out."
