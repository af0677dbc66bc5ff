"""Daily currents: a window of days, through a model, to a forecast."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from operator import sub
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.daily_wind import WindDrift, fit_wind_drift
from oceanahead.forecast.currents.layout import Layout
from oceanahead.forecast.currents.tiles import tiles, without_land
from oceanahead.inference.manifest import Manifest
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import DAY, SECONDS_IN_DAY, describe
from oceanahead.ocean.types import Indices, Mask, Values
from oceanahead.physics.daily import daily_means

# Tiles bound a model's working memory. One with no halo can be small enough to stay in the CPU's cache.
_CELLS_WITH_HALO, _CELLS_WITHOUT_HALO = 65_536, 8_192
_HALO_GROWTH = 1.6
_CELLS_WORTH_TRIMMING = 10_000
_COARSE_DAYS = 3
SMALLER = "Crop with box or max_depth, or ask for depth_average."
_OUTPUTS = {"u_next": "u", "v_next": "v", "u_std": "u_std", "v_std": "v_std"}

Inputs = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Window:
    """The consecutive days that a model reads, as (day, layer, y, x)."""

    u: Values
    v: Values
    layout: Layout
    notes: tuple[str, ...]


def forecast_currents(field: Field, model: Model, steps: int = 1, *, wind: Field | None = None) -> Forecast:
    """Daily means for the `steps` days after the last whole day of `field`."""
    days = daily_means(field)
    window = checked_window(days, model, steps)
    if wind is None or days.time is None:
        results, notes = _run_tiled(window, model, steps), window.notes
    else:
        fitted = fit_wind_drift(window.u, window.v, wind, window.layout.grid, days.time[-1], steps)
        results, notes = _run_without_drift(window, fitted, model, steps), window.notes + fitted.notes
    return Forecast(
        model=model.id,
        variables={ours: window.layout.to_user(results[name]) for name, ours in _OUTPUTS.items() if name in results},
        grid=days.grid,
        time=None if days.time is None else days.time[-1] + DAY * np.arange(1, steps + 1),
        last_observed=days.last_vectors(),
        notes=days.notes + notes,
    )


def checked_window(days: Field, model: Model, steps: int = 1) -> Window:
    """The window of a daily field, or the reason why `model` cannot forecast from it."""
    check_forecastable(days, model, steps)
    return make_window(days, model.manifest)


def check_forecastable(days: Field, model: Model, steps: int = 1) -> None:
    manifest = model.manifest
    if manifest.step != "1d":
        raise InvalidInput("wrong_step", f"{model.id.name} forecasts hours, not daily means.")
    _check_days(days, model)
    check_daily_size(days.u[0].size, manifest.window, steps, len(model.outputs))
    if manifest.place and (difference := Layout(days.grid).difference_from(manifest.place)):
        raise InvalidInput("wrong_grid", f"{model.id.name} was trained for another grid: here, {difference}.")


def check_daily_size(cells: int, window: int, steps: int, outputs: int = 2) -> None:
    read, written = 2 * window, steps * outputs
    advice = SMALLER if read >= written else f"Ask for fewer steps. {SMALLER}"
    check_decoded_size(cells * max(read, written), "This forecast", advice)


def make_window(days: Field, manifest: Manifest) -> Window:
    """The end of a daily field as a model reads it, with gaps filled if the model takes none."""
    layout, length = Layout(days.grid), manifest.window
    age = _ages(days)
    held = sum(a < length for a in age[-length:])
    u, v = layout.to_model(days.u[-held:]), layout.to_model(days.v[-held:])
    notes = []
    if held < length:
        u, v = (_spread(values, [length - 1 - a for a in age[-held:]], length) for values in (u, v))
        if absent := min(age[0] + 1, length) - held:
            notes.append(f"{absent} day(s) of the window are missing.")
    if not manifest.takes_gaps and (held < length or _gaps_move(days.missing, held)):
        u, v = _fill_in_time(u), _fill_in_time(v)
        notes.append("Filled gaps in the window from the day before, or else the day after.")
    return Window(u, v, layout, tuple(notes))


def _ages(days: Field) -> Sequence[int]:
    """For each frame, the days from it to the last."""
    if days.time is None:
        return range(len(days.u) - 1, -1, -1)
    seconds = days.time.astype("datetime64[s]", copy=False).view(np.int64).tolist()
    return [(seconds[-1] - second) // SECONDS_IN_DAY for second in seconds]


def _check_days(days: Field, model: Model) -> None:
    age, time = _ages(days), days.time
    if time is not None and (apart := min(map(sub, age, age[1:]), default=1)) >= _COARSE_DAYS:
        raise InvalidInput(
            "not_daily",
            f"The steps are {apart} days apart or more; a forecast needs daily or finer currents.",
        )
    if age[0] + 1 < model.manifest.shortest_window:
        dates = "" if time is None else f" ({describe(time[0])} to {describe(time[-1])})"
        raise InvalidInput(
            "too_few_days",
            f"{model.id.name} needs {model.manifest.shortest_window} days of currents, "
            f"and this window spans {age[0] + 1}{dates}. Only whole UTC days count.",
        )
    if days.missing is not None and days.missing[-1].all():
        seen = np.flatnonzero(~days.missing.reshape(len(age), -1).all(axis=1))
        date = "" if time is None else f", {describe(time[-1])},"
        how = f", with the option until={describe(time[seen[-1]])}" if time is not None and seen.size else ""
        raise InvalidInput("no_data", f"The last day{date} has no currents to forecast from. Leave it out{how}.")


def _spread(frames: Values, rows: list[int], length: int) -> Values:
    spread = np.full((length, *frames.shape[1:]), np.nan, np.float32)
    spread[rows] = frames
    return spread


def _gaps_move(missing: Mask | None, days: int) -> bool:
    return missing is not None and bool((missing[-days:] > missing[-1]).any())


def _fill_in_time(values: Values) -> Values:
    filled = values.copy()
    for ordered in (filled, filled[::-1]):
        for day in range(1, len(ordered)):
            np.copyto(ordered[day], ordered[day - 1], where=np.isnan(ordered[day]))
    filled[-1] = values[-1]  # A cell that was not seen on the last day gets no forecast.
    return filled


def _run_without_drift(window: Window, fitted: WindDrift, model: Model, steps: int) -> dict[str, Values]:
    past, ahead = fitted.drift[:-steps], fitted.drift[-steps:]
    results = _run_tiled(replace(window, u=window.u - past.real, v=window.v - past.imag), model, steps)
    results["u_next"] += ahead.real
    results["v_next"] += ahead.imag
    for name in results.keys() & {"u_std", "v_std"}:
        results[name] = np.sqrt(results[name] ** 2 + fitted.variance)
    return results


def _run_tiled(window: Window, model: Model, steps: int) -> dict[str, Values]:
    layout, manifest, grid = window.layout, model.manifest, window.layout.grid
    halo = manifest.halo(steps) if grid.is_rectilinear and not manifest.place else 0
    most_cells = _most_cells_in_tile(layout, manifest, halo)
    shared: Inputs = {"gridded": np.array(grid.is_rectilinear, np.float32)}
    if "correlation" in model.inputs:
        shared["correlation"] = np.array(_daily_correlation(window), np.float32)

    def run(layers: slice, y: slice | Indices, x: slice | Indices) -> dict[str, Values]:
        checkpoint()
        inputs = shared | {"u": window.u[:, layers, y, x], "v": window.v[:, layers, y, x]}
        if "lat" in model.inputs:
            inputs["lat"] = grid.latitudes[y, x]
        if "cell_km" in model.inputs:
            inputs["cell_km"] = grid.cell_km[:, y, x]
        return _run_steps(inputs, model, steps)

    wraps = halo > 0 and grid.circles_the_globe
    if window.u[0].size <= min(most_cells, _CELLS_WITHOUT_HALO) and not wraps:  # Too small to be worth cutting.
        return run(slice(None), slice(None), slice(None))
    results = {name: np.full((steps, *layout.shape), np.nan, np.float32) for name in model.outputs}
    cut = tiles(layout.shape, most_cells, halo, wraps)
    if halo and window.u[0].size >= _CELLS_WORTH_TRIMMING:
        cut = without_land(cut, np.asarray(np.isfinite(window.u).any(axis=0)))
    for layers, y, x in cut:
        for name, values in run(layers, y.read, x.read).items():
            results[name][:, layers, y.own, x.own] = values[..., y.inner, x.inner]
    return results


def _most_cells_in_tile(layout: Layout, manifest: Manifest, halo: int) -> int:
    if manifest.place:
        return prod(layout.shape)
    if not halo:
        return _CELLS_WITHOUT_HALO
    # A level no larger than a tile and its halo is not cut: that would save no memory, and do the seams twice.
    level = prod(layout.shape[1:])
    return max(level, _CELLS_WITH_HALO) if level <= _HALO_GROWTH * _CELLS_WITH_HALO else _CELLS_WITH_HALO


def _daily_correlation(window: Window) -> float:
    """Of each cell's departure from its mean with the next day's, over the whole field, from 0 to 1."""
    products = squares = 0.0
    has_day = np.zeros(len(window.u), bool)
    for values in (*window.u.swapaxes(0, 1), *window.v.swapaxes(0, 1)):
        seen = np.isfinite(values)
        has_day |= seen.any(axis=(1, 2))
        mean = np.nansum(values, axis=0) / seen.sum(axis=0, dtype=np.float32).clip(min=1)
        departure = np.where(seen, values - mean, 0)
        products += float((departure[1:] * departure[:-1]).sum())
        squares += float((departure[:-1] ** 2 * seen[1:]).sum())
    correlation, days = products / squares if squares else 0, len(has_day) - has_day.argmax()
    # A short window understates it.
    return float(np.clip(correlation + (1 + 3 * correlation) / days, 0, 1))


def _run_steps(inputs: Inputs, model: Model, steps: int) -> dict[str, Values]:
    """Run the model, feeding its forecasts back until there are `steps`. What has no last day gets none."""
    blank = inputs["u"][-1] * 0
    result = model.run(inputs | {"steps": np.array(min(steps, model.manifest.steps or steps))})
    result = {name: values[:steps] + blank for name, values in result.items()}
    made = len(result["u_next"])
    if made == steps:
        return result
    later = {name: np.concatenate([inputs[name], result[f"{name}_next"]])[made:] for name in "uv"}
    rest = _run_steps(inputs | later, model, steps - made)
    return {name: np.concatenate([values, rest[name]]) for name, values in result.items()}
