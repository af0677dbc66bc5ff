"""Batches of random numbers, series and maps, drawn from torch's seed on its default device.

A vector is one complex number, east + i north. Axes are (scene, day, y, x).
"""

import math

import torch
from torch import Tensor


def uniform(count: int, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(count, 1, 1, 1)


def log_uniform(count: int, low: float, high: float) -> Tensor:
    return uniform(count, math.log(low), math.log(high)).exp()


def chance(count: int, probability: float | Tensor) -> Tensor:
    return torch.rand(count, 1, 1, 1) < probability


def turn(angle: Tensor) -> Tensor:
    """The unit vector at `angle` radians anticlockwise from east."""
    return torch.complex(angle.cos(), angle.sin())


def any_direction(count: int) -> Tensor:
    return turn(uniform(count, 0, math.tau))


def rms(field: Tensor) -> Tensor:
    return field.abs().square().nanmean((1, 2, 3), keepdim=True).sqrt() + 1e-12


def daily_change(field: Tensor) -> Tensor:
    return rms(field.diff(dim=1))


def flatten_across(field: Tensor, axis: Tensor, share: Tensor) -> Tensor:
    """Remove `share` of each vector's component across the unit vector `axis`."""
    return field - share * 1j * axis * (field * axis.conj()).imag


def red_series(count: int, length: int, width: int, memory: Tensor, order: Tensor) -> Tensor:
    """Complex series (scene, time, width) of unit size: bursts of noise that fade over `memory`.

    `order` 1 is a first-order autoregression, and higher orders are smoother.
    """
    padded = 2 * length
    bursts = (uniform(count, 0, 0.7)[..., 0] * torch.randn(count, padded, 1)).exp()
    kicks = bursts * torch.randn(count, padded, width, dtype=torch.complex64)
    delay = turn(-math.tau * torch.fft.fftfreq(padded))[:, None]
    response = (1 - (-1 / memory[..., 0]).exp() * delay) ** -order[..., 0]
    series: Tensor = torch.fft.ifft(torch.fft.fft(kicks, dim=1) * response, dim=1)[:, :length]
    return series / rms(series[..., None])[..., 0]


def wave_vectors(length: Tensor, waves: int) -> Tensor:
    """Wave vectors (scene, 1, wave) in every direction, spread about 1 / `length`."""
    count = len(length)
    sizes = (uniform(count, 0.25, 0.7)[..., 0] * torch.randn(count, 1, waves)).exp()
    return sizes / length[..., 0] * turn(math.tau * torch.rand(count, 1, waves))


def sum_waves(amplitudes: Tensor, vectors: Tensor, place: Tensor) -> Tensor:
    """Add up plane waves with `amplitudes` (scene, time, wave) at each `place` (scene, 1, y, x)."""
    phases = turn((vectors.mT.conj() * place.flatten(2)).real)
    return (amplitudes @ phases).view(len(place), -1, *place.shape[2:]) / math.sqrt(vectors.shape[2])


def smooth_maps(place: Tensor, length: Tensor, maps: int = 1) -> Tensor:
    """Independent real maps of unit variance, whose features are about `length` across."""
    amplitudes = torch.randn(len(place), maps, 32, dtype=torch.complex64)
    return sum_waves(amplitudes, wave_vectors(length, 32), place).real * math.sqrt(2)


def swirls(place: Tensor, days: int, length: Tensor, memory: Tensor, order: Tensor, drift: Tensor) -> Tensor:
    """A mostly non-divergent flow whose pattern moves by `drift` a day while it fades and renews."""
    count, waves = len(place), 96
    vectors = wave_vectors(length, waves)
    travel = (vectors.conj() * drift[..., 0]).real * torch.arange(days)[:, None]
    amplitudes = red_series(count, days, waves, memory, order) * turn(-travel)
    divergence = uniform(count, 0, 1)[..., 0] ** 2 * torch.randn(count, 1, waves)
    heading = 1j * vectors.sgn() * turn(divergence)
    both_ways = torch.cat([amplitudes * heading, amplitudes.conj() * heading], 2)
    return sum_waves(both_ways, torch.cat([vectors, -vectors], 2), place)


def along_contours(height: Tensor) -> Tensor:
    """The flow whose stream function is `height`, on square cells."""
    northward, eastward = torch.gradient(height, dim=(2, 3))
    return torch.complex(-northward, eastward)
