"""The part of daily currents that the wind drives, fitted to the window itself.

It is taken out of the window, the model forecasts the rest, and the wind ahead puts it back.
"""

from dataclasses import dataclass

import numpy as np

from oceanahead.forecast.currents.wind import Vectors, at_times, note_on_use, onto_cells
from oceanahead.ocean.field import Field
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Float64Array, Mask, Times, Values
from oceanahead.physics.daily import LEAST_SHARE_OF_DAY

# The settings were chosen on the first 70% of a radar's series and a mooring's.
# Drift grows faster than the wind's speed and slower than its stress.
_SPEED_POWER = 1.5
# What else moves the water keeps about this share from one day to the next. The fit takes that out first.
_CURRENT_MEMORY = 0.6
# Each cell's response is drawn toward its level's, as if by so many days of data.
_DAYS_OF_PRIOR = 30
# The level's own fit is drawn toward zero, the more so for yesterday's wind than for today's.
_RIDGE = np.diag([0.02, 2])
# Trust in the fit rises from none to full between these counts of standard errors.
_NO_TRUST, _FULL_TRUST = 1.5, 2.75
# Past the wind's end, its departure from the window's mean keeps this share each day.
_WIND_MEMORY = 0.5
# The error variance of a wind forecast is taken to grow evenly, until it knows nothing this many days ahead.
_WIND_FORECAST_DAYS = 10
_FEWEST_SAMPLES_A_DAY, _MOST_SAMPLES_A_DAY = 4, 24
_FEWEST_DAYS = 6
_WORKING_LEVELS = 4  # Complex arrays of one level that a fit holds at once.
_TERMS = 2  # Today's wind and yesterday's.


@dataclass(frozen=True)
class WindDrift:
    drift: Vectors
    """(day, layer, y, x), for the window and then the days ahead."""
    variance: Values
    """(step, layer, y, x): what the unknown wind ahead adds to each component's variance."""
    notes: tuple[str, ...]


def fit_wind_drift(u: Values, v: Values, wind: Field, grid: Grid, last_day: np.datetime64, steps: int) -> WindDrift:
    """`u` and `v` are the consecutive days up to `last_day`, as (day, layer, y, x) on `grid`."""
    length = len(u)
    cells_held = u[0].size + _WORKING_LEVELS * u[0, 0].size
    check_decoded_size(2 * (length + steps) * cells_held, "Fitting the wind", "Crop with box, or leave the wind out.")
    days = last_day + DAY * np.arange(-length, steps + 1)  # From the day before the window.
    daily = _daily_forcing(wind, days)
    has_wind = np.array([np.isfinite(day).any() for day in daily])
    forcing = onto_cells(daily, wind.grid, grid)
    is_known = np.isfinite(forcing)
    forcing = _departures(forcing, length + 1)
    unknown_share = _fade_where_unknown(forcing, has_wind)[-steps:]
    unknown_share = np.maximum(unknown_share, np.arange(1, steps + 1) / _WIND_FORECAST_DAYS)

    drift = np.zeros((length + steps, *u.shape[1:]), np.complex64)
    usual, in_window = np.zeros(u.shape[1:], np.float32), is_known[1 : length + 1]
    for layer in range(u.shape[1]):
        today, yesterday = _response(u[:, layer] + 1j * v[:, layer], forcing[: length + 1], is_known[: length + 1])
        drift[:, layer] = today * forcing[1:] + yesterday * forcing[:-1]
        usual[layer] = (abs(drift[:length, layer]) ** 2 * in_window).sum(axis=0) / in_window.sum(axis=0).clip(min=1) / 2
    variance = (unknown_share[:, None, None, None] * usual).astype(np.float32)
    return WindDrift(drift, variance, _notes(drift[length:], days, has_wind))


def _daily_forcing(wind: Field, days: Times) -> Vectors:
    """The mean for each day, on the wind's own cells, from two samples for each of its frames."""
    samples = int(np.clip(2 * DAY / wind.step, _FEWEST_SAMPLES_A_DAY, _MOST_SAMPLES_A_DAY))
    moments = np.timedelta64(DAY, "s") * (np.arange(samples) + 0.5) / samples
    means = []
    for day in days:
        blowing = at_times(wind, day + moments)
        known = np.isfinite(blowing)
        count = known.sum(axis=0, dtype=np.float32)
        total = (blowing * abs(blowing) ** (_SPEED_POWER - 1)).sum(axis=0, where=known)
        means.append(total * (1 / np.where(count >= LEAST_SHARE_OF_DAY * samples, count, np.nan)))
    return np.array(means, np.complex64)


def _departures(series: Vectors, length: int) -> Vectors:
    """From the mean of the first `length` days; zero where there is no value."""
    count = np.isfinite(series[:length]).sum(axis=0, dtype=np.float32)
    departures: Vectors = series - np.nansum(series[:length], axis=0) / count.clip(min=1)
    return np.nan_to_num(departures, copy=False)


def _fade_where_unknown(forcing: Vectors, has_wind: Mask) -> Values:
    """Fills days without wind from the day before. Returns the share of each day's variance that stays unknown."""
    kept = has_wind.astype(np.float32)
    for day in np.flatnonzero(~has_wind[1:]) + 1:
        forcing[day], kept[day] = _WIND_MEMORY * forcing[day - 1], _WIND_MEMORY * kept[day - 1]
    return 1 - kept**2


def _response(current: Vectors, forcing: Vectors, is_known: Mask) -> Vectors:
    """(today or yesterday, y, x): how each cell turns and scales the forcing, which begins a day before `current`."""
    seen = np.isfinite(current)
    usable = seen[1:] & seen[:-1] & is_known[2:] & is_known[1:-1] & is_known[:-2]
    nothing = np.zeros((_TERMS, 1, 1), np.complex64)
    if usable.any(axis=(1, 2)).sum() < _FEWEST_DAYS:
        return nothing
    change, push = _news(_departures(current, len(current))) * usable, _news(forcing)
    terms = np.stack([push[1:] * usable, push[:-1] * usable])
    size = float((abs(terms) ** 2).sum()) / _TERMS
    if not size:
        return nothing
    level, trust = _level_response(terms, change, size * _RIDGE)
    if not trust:
        return nothing
    moments = np.einsum("idyx,jdyx->yxij", terms.conj(), terms)
    matches = np.einsum("idyx,dyx->yxi", terms.conj(), change)
    prior = _DAYS_OF_PRIOR * size / usable.sum()
    cells = np.linalg.solve(moments + prior * np.eye(_TERMS), (matches + prior * level)[..., None])
    return np.asarray(trust * np.moveaxis(cells[..., 0], -1, 0), np.complex64)


def _level_response(terms: Vectors, change: Vectors, ridge: Float64Array) -> tuple[Vectors, float]:
    """One response for all cells, and how far to trust it, from 0 to 1.

    Any wind fits a little by chance, so each day is foretold from the others. Trust goes by how surely that came true.
    """
    moments = np.einsum("idyx,jdyx->dij", terms.conj(), terms)
    matches = np.einsum("idyx,dyx->di", terms.conj(), change)
    all_moments, all_matches = moments.sum(axis=0) + ridge, matches.sum(axis=0)
    from_others = np.linalg.solve(all_moments - moments, (all_matches - matches)[..., None])[..., 0]
    foretold = np.einsum("di,dij,dj->", from_others.conj(), moments, from_others).real
    came_true = np.vdot(from_others, matches).real
    # Only the change that has the wind's own pattern counts as noise: over a wide sea, eddies average out.
    pushes = moments[:, 0, 0].real
    in_pattern = (abs(matches[pushes > 0, 0]) ** 2 / pushes[pushes > 0]).sum()
    correlation = came_true / np.sqrt(foretold * in_pattern) if came_true > 0 else 0
    significance = correlation * np.sqrt(2 * (pushes > 0).sum())  # Each day has two components.
    return np.linalg.solve(all_moments, all_matches), float(np.interp(significance, (_NO_TRUST, _FULL_TRUST), (0, 1)))


def _news(series: Vectors) -> Vectors:
    """What each day adds to what is left of the day before."""
    return series[1:] - np.float32(_CURRENT_MEMORY) * series[:-1]


def _notes(drift_ahead: Vectors, days: Times, has_wind: Mask) -> tuple[str, ...]:
    notes = [note_on_use(float(abs(drift_ahead).max()))]
    if drift_ahead.any() and not has_wind[-1]:
        notes.append(f"The last whole day of wind is {describe(days[has_wind][-1])}; after it, its effect fades out.")
    return tuple(notes)
