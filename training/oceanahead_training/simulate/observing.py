"""What measuring and mapping do to a current: noise, jumps, gaps and a small field of view."""

import torch
from torch import Tensor

from .random_fields import (
    along_contours,
    any_direction,
    chance,
    flatten_across,
    log_uniform,
    red_series,
    smooth_maps,
    swirls,
    uniform,
)


def grid_noise(place: Tensor, days: int) -> Tensor:
    """Noise in single cells: in the currents themselves, or in the sea level behind them."""
    shape = (len(place), days, *place.shape[2:])
    direct = torch.randn(shape, dtype=torch.complex64)
    return torch.where(chance(len(place), 0.5), direct, along_contours(direct.real))


def radar_noise(place: Tensor, days: int, signal: Tensor) -> Tensor:
    """Patchy errors that last about a day, and grow where the `signal` is weak."""
    count = len(place)
    brief, still = log_uniform(count, 0.1, 1), torch.zeros(count, 1, 1, 1) + 0j
    noise = swirls(place, days, log_uniform(count, 1, 6), brief, torch.ones_like(brief), still)
    patches = uniform(count, 0, 0.6) * smooth_maps(place, log_uniform(count, 3, 12), days)
    bearing = (place - 40 * any_direction(count)).sgn()
    noise = flatten_across(noise, bearing, uniform(count, 0, 0.8))
    return noise * (patches + uniform(count, 0, 1.2) * (-signal.clamp(min=0)).exp()).exp()


def analysis_jumps(place: Tensor, days: int) -> Tensor:
    """Corrections that an assimilating model makes every few days, at once or spread out."""
    count = len(place)
    one = torch.ones(count, 1, 1, 1)
    errors = swirls(place, days // 3 + 3, log_uniform(count, 2, 8), one, one, 0j * one)
    period = torch.where(chance(count, 0.7), 7, uniform(count, 3, 10).floor())
    cycle = (torch.arange(days)[:, None, None] + uniform(count, 0, 3).floor()) / period
    before, after = (errors.take_along_dim(cycle.long() + ahead, 1) for ahead in (0, 1))
    return before + chance(count, 0.5) * cycle.frac() * (after - before)


def radar_signal(place: Tensor, days: int) -> Tensor:
    """Positive where a radar sees: a footprint that breathes from day to day, with holes."""
    count = len(place)
    footprint = 1.5 - 1.5 * (place.abs() / uniform(count, 12, 36)) ** 2
    footprint = footprint + 0.4 * smooth_maps(place, log_uniform(count, 4, 12))
    memory = log_uniform(count, 0.5, 10)
    breathing = red_series(count, days, 1, memory, torch.ones_like(memory)).real[..., None]
    holes = uniform(count, 0.05, 0.5) * smooth_maps(place, log_uniform(count, 1.5, 8), days)
    speckle = uniform(count, 0, 0.6) ** 2 * torch.randn_like(holes)
    return footprint + uniform(count, 0.1, 0.8) * breathing + holes + speckle


def outages(count: int, days: int) -> Tensor:
    """True on days that are missing everywhere: single ones, and one run of them."""
    single = torch.rand(count, days, 1, 1) < uniform(count, 0, 0.5) ** 2
    distance = (torch.arange(days)[:, None, None] - uniform(count, 0, days)).abs()
    return single | (chance(count, 0.4) & (distance < log_uniform(count, 1, 10)))


def outside_view(count: int, cells: Tensor) -> Tensor:
    """True beyond a random rectangle, so that small and narrow grids are learned too."""
    span = log_uniform(count, 1.5, 24)
    rows, columns = (span * log_uniform(count, 0.6, 1.6) for _ in range(2))
    return (cells.imag.abs() > rows) | (cells.real.abs() > columns)
