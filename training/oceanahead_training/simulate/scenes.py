"""Simulated series of daily current maps, as each kind of product would show them."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, pad

from . import observing
from .eddies import Eddies
from .random_fields import (
    along_contours,
    any_direction,
    chance,
    daily_change,
    flatten_across,
    log_uniform,
    red_series,
    rms,
    smooth_maps,
    swirls,
    turn,
    uniform,
)
from .weather import coriolis, wind_driven

DAYS = 64
ROWS, COLUMNS = 36, 64  # wide, because weather travels east and west
MISSING = complex(math.nan, math.nan)
TIDAL_ALIASES = (14.77, 14.19, 9.61)  # days at which M2, O1 and N2 show in daily values

# Each row has one entry for each product: altimetry, altimetry plus Ekman drift, a model's
# surface, a model or mooring at depth, and radar.
SHARE = (0.1, 0.12, 0.38, 0.16, 0.24)
CELL_KM = ((10, 30), (10, 30), (2, 28), (2, 28), (1, 7))
EDDY_PACE = ((0.07, 0.25), (0.07, 0.25), (0.12, 0.8), (0.12, 0.9), (0.2, 0.9))
SMOOTHING_DAYS = ((1, 4), (1, 4), (0.29, 0.3), (0.29, 0.3), (0.29, 0.3))
# For each ingredient: the chance that it is present, and the range of its daily change over
# that of the eddies.
INGREDIENTS = {
    "drift": ((0, 1, 1), (1, 1, 10), (0.95, 0.4, 5), (0.3, 0.1, 1.5), (1, 0.6, 6)),
    "shelf": ((0.2, 0.1, 1), (0.2, 0.1, 1), (0.6, 0.4, 6), (0.5, 0.3, 3), (0.6, 0.5, 4)),
    "waves": ((0.95, 0.5, 3), (0.95, 0.5, 3), (0.8, 0.3, 3), (0.9, 0.3, 4), (0.7, 0.4, 3)),
    "small": ((0.2, 0.1, 0.7), (0.4, 0.2, 1.5), (0.85, 0.2, 2), (0.8, 0.2, 2), (0.85, 0.4, 3)),
    "inertial": ((0, 1, 1), (0, 1, 1), (0.5, 0.2, 2.5), (0.3, 0.1, 1.5), (0.5, 0.3, 3)),
    "tide": ((0, 1, 1), (0.1, 0.1, 1), (0.2, 0.1, 2), (0.2, 0.1, 2), (0.4, 0.1, 1.5)),
    "jumps": ((0.1, 0.1, 1), (0.1, 0.1, 1), (0.15, 0.1, 1), (0.15, 0.1, 1), (0, 1, 1)),
    "grid": ((0.75, 0.05, 3), (0.6, 0.03, 1), (0.3, 0.03, 0.5), (0.5, 0.05, 1.2), (0.7, 0.1, 1.2)),
    "radar": ((0.3, 0.1, 1.5), (0.3, 0.1, 1.5), (0.25, 0.2, 1.2), (0.4, 0.2, 1.5), (1, 0.6, 5)),
}


@dataclass(frozen=True)
class Scenes:
    current: Tensor  # (scene, day, y, x), complex, NaN where missing, in any unit
    lat: Tensor  # (scene, 1, y, x)
    cell_km: Tensor  # (scene, 2, 1, 1): north-south, east-west
    gridded: Tensor  # (scene, 1, 1, 1): False where the cells are unrelated points


def cells(rows: int = ROWS, columns: int = COLUMNS) -> Tensor:
    """Each cell of a scene as column + i row, counted from the middle."""
    return torch.arange(columns) - columns // 2 + 1j * (torch.arange(rows)[:, None] - rows // 2)


def simulate_scenes(eddies: Eddies, each_run: int) -> Scenes:
    """Draw `each_run` scenes from every run of eddies, each with its own weather and coast."""
    count = each_run * len(eddies.stream)
    product = torch.multinomial(torch.tensor(SHARE), count, replacement=True)
    mapped, radar = (product < 2).view(-1, 1, 1, 1), (product == 4).view(-1, 1, 1, 1)

    def draw(ranges: tuple[tuple[float, ...], ...]) -> Tensor:
        *odds, low, high = torch.tensor(ranges).float()[product].T[..., None, None, None]
        size: Tensor = low * (high / low) ** torch.rand_like(low)
        return size * chance(count, odds[0]) if odds else size

    cell_km = draw(CELL_KM)
    centre = torch.where(chance(count, 0.6), uniform(count, 20, 50), uniform(count, 0, 72))
    centre = torch.where(chance(count, 0.5), centre, -centre)
    aspect = torch.where(chance(count, 0.7), centre.deg2rad().cos(), uniform(count, 0.8, 1.4))
    place = aspect * cells().real + 1j * cells().imag
    lat = centre + place.imag * cell_km / 111.2

    slow = _observe_eddies(eddies, place, draw(EDDY_PACE), draw(SMOOTHING_DAYS))
    resonance = ~mapped * uniform(count, 0.2, 1.3).clamp(max=1)
    drift, lagged_wind = wind_driven(place * cell_km, lat, DAYS, resonance)
    land, alongshore, nearness = _coast(place)
    signal = observing.radar_signal(place, DAYS)
    ingredients = {
        "drift": drift * _patchiness(place, 0.3) * _steering(slow),
        "shelf": _shelf_flow(place, lagged_wind, alongshore, nearness),
        "waves": _waves(place, slow, mapped) * _spells(place, 0.5 * ~mapped),
        "small": _small_eddies(place, slow) * _spells(place, 0.6),
        "inertial": _inertial(place, lat),
        "tide": _tide(place),
        "jumps": observing.analysis_jumps(place, DAYS),
        "grid": observing.grid_noise(place, DAYS) * _patchiness(place, 0.4),
        "radar": observing.radar_noise(place, DAYS, signal.where(radar, 1)),
    }
    current = slow / daily_change(slow) * _patchiness(place, 0.7)
    current = current + _steady_flow(place) * rms(current)
    for name, field in ingredients.items():
        current = current + draw(INGREDIENTS[name]) / daily_change(field) * field
    current = flatten_across(current, alongshore, ~mapped * uniform(count, 0.4, 1) * nearness)
    current = current * (1 - uniform(count, 0, 0.8) * nearness**2)

    missing = land | ((radar | chance(count, 0.03)) & (signal < 0))
    missing = missing | (chance(count, 0.08 + 0.6 * radar) & observing.outages(count, DAYS))
    missing = missing | (chance(count, 0.2) & observing.outside_view(count, cells()))
    cell_km = torch.cat([cell_km, cell_km * aspect], 1)
    return Scenes(current.masked_fill(missing, MISSING), lat, cell_km, chance(count, 0.86))


def _observe_eddies(eddies: Eddies, place: Tensor, pace: Tensor, smoothing: Tensor) -> Tensor:
    """Average each run's frames into days, and look at part of it through a random zoom."""
    runs, frames, size, _ = eddies.stream.shape
    count = len(place)
    own_pace, flow = (x.repeat_interleave(count // runs, 0) for x in (eddies.pace, eddies.flow))
    frames_a_day = (pace / own_pace).clamp(0.3, frames / (DAYS + 8))
    start = uniform(count, 0, 1) * (frames - frames_a_day * (DAYS + 8))
    noon = start + frames_a_day * (4 + torch.arange(DAYS)[:, None])
    width = (smoothing * frames_a_day).clamp(min=0.8)
    weights = (-0.5 * ((torch.arange(frames) - noon) / width) ** 2).softmax(-1)
    stream = (weights.view(runs, -1, frames) @ eddies.stream.flatten(2)).view(-1, DAYS, size, size)
    current = along_contours(pad(stream, (1, 2, 1, 2), "circular"))[..., 1:-1, 1:-1] + flow
    where = place * log_uniform(count, 0.45, 2) + size * uniform(count, 0, 3) * any_direction(count)
    grid = 2 * torch.view_as_real(where[:, 0]).remainder(size) / size - 1
    parts = (grid_sample(part, grid, align_corners=True) for part in (current.real, current.imag))
    return torch.complex(*parts)


def _patchiness(place: Tensor, most: float) -> Tensor:
    count = len(place)
    return (uniform(count, 0, most) * smooth_maps(place, log_uniform(count, 5, 20))).exp()


def _spells(place: Tensor, most: Tensor | float) -> Tensor:
    """Calm and lively weeks."""
    count = len(place)
    series = red_series(count, DAYS, 1, log_uniform(count, 1.5, 8), torch.full((count, 1, 1, 1), 2))
    return (most * uniform(count, 0, 1.4) * series.real[..., None]).exp()


def _steering(slow: Tensor) -> Tensor:
    """Eddies strengthen and turn the wind's drift, so that it is less smooth than the wind."""
    count = len(slow)
    shear = along_contours(slow.real) + any_direction(count) * along_contours(slow.imag)
    return 1 + uniform(count, 0, 0.75) ** 2 * shear / rms(shear)


def _coast(place: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Land, the direction along its shore, and a nearness to it that falls from 1 to 0."""
    count = len(place)
    height = smooth_maps(place, log_uniform(count, 7, 30))
    height = height + uniform(count, 0, 0.15) * smooth_maps(place, log_uniform(count, 2, 5))
    height = height - height.mean((2, 3), keepdim=True)
    shore = rms(height) * torch.where(chance(count, 0.65), uniform(count, 0, 1.5), 10)
    contours = along_contours(height)
    offshore = (shore - height).clamp(min=0) / rms(contours)
    return height > shore, contours.sgn(), (-offshore / log_uniform(count, 1, 8)).exp()


def _steady_flow(place: Tensor) -> Tensor:
    count = len(place)
    height = smooth_maps(place, log_uniform(count, 4, 25))
    flow = along_contours(torch.tanh(uniform(count, 0.2, 2) * height))
    return chance(count, 0.6) * log_uniform(count, 0.15, 1.5) * flow / rms(flow)


def _shelf_flow(place: Tensor, wind: Tensor, alongshore: Tensor, nearness: Tensor) -> Tensor:
    """A jet along the shore, and gyres fixed by the seabed, that follow the wind with a lag."""
    count = len(place)
    jet = alongshore * (wind * alongshore.conj()).real * nearness ** uniform(count, 0.1, 1)
    gyres = along_contours(smooth_maps(place, log_uniform(count, 3, 15), 2))
    gyres = (gyres[:, :1] * wind.real + gyres[:, 1:] * wind.imag) / rms(gyres)
    broad = flatten_across(wind, any_direction(count), uniform(count, 0.3, 1))
    return jet + uniform(count, 0, 0.8) * gyres + uniform(count, 0, 1) ** 2 * broad


def _waves(place: Tensor, slow: Tensor, mapped: Tensor) -> Tensor:
    """Travelling patterns of any size and period; in altimetry, its smooth mapping errors."""
    count = len(place)
    length = torch.where(mapped, log_uniform(count, 1.3, 5), log_uniform(count, 2, 30))
    order = torch.where(mapped, uniform(count, 2.5, 5), uniform(count, 1, 3))
    memory = torch.where(mapped, log_uniform(count, 1.5, 5), log_uniform(count, 1, 15) / order)
    drift = length * any_direction(count) * log_uniform(count, 0.03, 1) / (1 + 7 * mapped)
    waves = swirls(place, DAYS, length, memory, order, drift)
    return waves * _patchiness(place, 0.7) * _vigour(slow) ** uniform(count, 0, 0.5)


def _vigour(slow: Tensor) -> Tensor:
    return 0.3 + slow.abs() / rms(slow)


def _small_eddies(place: Tensor, slow: Tensor) -> Tensor:
    """Short-lived swirls that the larger flow carries along."""
    count = len(place)
    one = torch.ones(count, 1, 1, 1)
    kicks = swirls(place, DAYS, log_uniform(count, 1, 4), log_uniform(count, 0.2, 1.5), one, 0j * one)
    kicks = kicks * _vigour(slow) ** uniform(count, 0, 1.2)
    travel = slow / rms(slow) * log_uniform(count, 0.3, 3)
    upstream = (2 * torch.view_as_real(cells() - travel) + 1) / torch.tensor([COLUMNS - 1, ROWS - 1])
    keep = (-1 / log_uniform(count, 0.7, 6)).exp()
    days = [torch.stack([kicks[:, 0].real, kicks[:, 0].imag], 1)]
    for day in range(1, DAYS):
        carried = grid_sample(days[-1], upstream[:, day], align_corners=True)
        days.append(keep * carried + torch.view_as_real(kicks[:, day]).movedim(-1, 1))
    return torch.complex(*torch.stack(days, 1).unbind(2))


def _inertial(place: Tensor, lat: Tensor) -> Tensor:
    """Patches of inertial oscillation, which daily values show as a slow rotation."""
    count = len(place)
    memory, order = log_uniform(count, 1, 6), uniform(count, 1, 1.6)
    packets = swirls(place, DAYS, log_uniform(count, 3, 30), memory, order, any_direction(count))
    rate = coriolis(lat.mean((2, 3), keepdim=True)) * uniform(count, 0.98, 1.06)
    return packets * turn(-rate * torch.arange(DAYS)[:, None, None])


def _tide(place: Tensor) -> Tensor:
    """What a daily mean leaves of the tides: a fortnightly swing round fixed ellipses."""
    count = len(place)
    period = torch.tensor(TIDAL_ALIASES)[:, None, None]
    maps = smooth_maps(place, log_uniform(count, 8, 50), 4 * len(period)).unflatten(1, (4, -1))
    strength = torch.rand(count, len(period), 1, 1) * torch.tensor([1, 0.7, 0.25])[:, None, None]
    ellipses = torch.complex(maps[:, :2], maps[:, 2:]) * strength[:, None]
    phase = turn(math.tau * torch.arange(DAYS)[:, None] / period.flatten())
    swing = torch.cat([phase, phase.conj()], 1) @ ellipses.flatten(1, 2).flatten(2)
    tide = swing.unflatten(2, (ROWS, COLUMNS))
    return flatten_across(tide, any_direction(count), uniform(count, 0, 1))
