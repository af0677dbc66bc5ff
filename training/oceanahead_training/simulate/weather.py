"""Currents that moving weather drives: Ekman drift, inertial oscillations and shelf flow."""

import math

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from .random_fields import (
    any_direction,
    chance,
    flatten_across,
    log_uniform,
    red_series,
    rms,
    sum_waves,
    turn,
    uniform,
    wave_vectors,
)

SAMPLES_A_DAY = 6
SPIN_UP_DAYS = 16
NODES = (8, 14)  # weather is smooth, so it is computed at this many places and interpolated


def coriolis(lat: Tensor) -> Tensor:
    """The inertial frequency in radians a day."""
    return 2 * math.tau * 1.00274 * lat.deg2rad().sin()


def slab_response(frequency: Tensor, inertial: Tensor, damping: Tensor) -> Tensor:
    """Current in a mixed layer for each unit of a stress that turns at `frequency`."""
    return 1 / (damping + 1j * (frequency + inertial))


def wind_driven(place_km: Tensor, lat: Tensor, days: int, resonance: Tensor) -> tuple[Tensor, Tensor]:
    """Daily surface drift, and the slower response of a shelf sea to the same wind.

    `resonance` 0 gives a drift that follows the wind at once, as in products that add an
    empirical Ekman current to altimetry; 1 gives a slab that rings at the inertial period.
    """
    count, size = len(lat), place_km.shape[2:]
    lat = _resize(lat + 0j, NODES).real
    stress = torch.fft.fft(_stress(_resize(place_km, NODES), lat, SPIN_UP_DAYS + days), dim=1)
    frequency = math.tau * SAMPLES_A_DAY * torch.fft.fftfreq(stress.shape[1])[:, None, None]
    # A few products give one instant a day, in which fast motions alias at full strength.
    stress = stress * torch.where(chance(count, 0.06), 1, torch.sinc(frequency / math.tau))

    def daily(response: Tensor) -> Tensor:
        current = torch.fft.ifft(stress * response, dim=1)[:, ::SAMPLES_A_DAY]
        return _resize(current[:, SPIN_UP_DAYS:], size)

    inertial = coriolis(lat) * (1.01 + uniform(count, 0, 0.04) * torch.randn_like(lat))
    damping = log_uniform(count, 0.12, 1.2)
    slab = slab_response(frequency, inertial, damping) * damping.hypot(inertial)
    at_once = turn(-lat.sign() * uniform(count, 0.2, 1.1))
    shelf = 1 / (1 + 1j * frequency * log_uniform(count, 0.3, 4))
    return daily(resonance * slab + (1 - resonance) * at_once), daily(shelf)


def _stress(place_km: Tensor, lat: Tensor, days: int) -> Tensor:
    count, waves, samples = len(lat), 24, days * SAMPLES_A_DAY
    centre = lat.mean((2, 3), keepdim=True)
    time = torch.arange(samples)[:, None] / SAMPLES_A_DAY
    westerly = ((centre.abs() - 22) / 12).clamp(-0.4, 1)
    km_a_day = uniform(count, 100, 1100) * (westerly + 0.4 * any_direction(count))
    vectors = wave_vectors(log_uniform(count, 200, 900), waves)
    veering = (0.28 * -centre.sign() + 0.28 * torch.randn_like(centre))[..., 0]
    phase = (veering - (vectors.conj() * km_a_day[..., 0]).real) * time
    order = uniform(count, 0.9, 1.7)
    memory = SAMPLES_A_DAY * log_uniform(count, 0.6, 5) / order**2
    wind = sum_waves(red_series(count, samples, waves, memory, order) * turn(phase), vectors, place_km)
    wind = flatten_across(wind / rms(wind), any_direction(count), uniform(count, 0, 0.7))
    spells = red_series(count, samples, 1, SAMPLES_A_DAY * log_uniform(count, 1, 6), order + 0.5)
    wind = wind + uniform(count, 0, 1) * spells[..., None] + uniform(count, 0, 1.3) ** 2 * any_direction(count)
    return wind * wind.abs() ** uniform(count, 0.3, 1.4)


def _resize(field: Tensor, size: tuple[int, ...]) -> Tensor:
    mode = "bicubic" if size[-1] > field.shape[-1] else "bilinear"
    parts = (interpolate(p, size, mode=mode, align_corners=True) for p in (field.real, field.imag))
    return torch.complex(*parts)
