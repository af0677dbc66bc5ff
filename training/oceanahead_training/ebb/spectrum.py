"""How much of each term a cell's window holds."""

import torch
from torch import Tensor, nn

from oceanahead_training.ebb.algebra import fourier_basis, power, zero_linear
from oceanahead_training.ebb.terms import ON_AXES, TERM_FREQUENCY, TERMS, TURNING, spectra
from oceanahead_training.ebb.window import CONTEXT, PAST, WINDOW, SlowFlow

# In cycles an hour. Terms slower than the first are eddies and weather.
_SLOWEST_WAVE, _INERTIAL_WIDTH = 0.02, 0.005
# Free motion is a little faster than the inertial frequency.
_INERTIAL_SHIFT = 1.03


class Spectrum(nn.Module):
    """The variance of each term, by a few multiplicative steps from a prior up Whittle's likelihood."""

    def __init__(self, steps: int = 6) -> None:
        super().__init__()
        # Cycles in the window: all that are slower than six hours, and a sample of the rest.
        cycles = torch.cat([torch.arange(1, 72), torch.arange(72, 132, 2), torch.arange(132, 360, 8)])
        self.fourier = nn.Buffer(fourier_basis(PAST, cycles / WINDOW))
        # Neighbours are pooled: singly at first, then in twos, then in fours.
        band = torch.cat([torch.arange(4), 4 + torch.arange(68) // 2, 38 + torch.arange(len(cycles) - 72) // 4])
        bands = nn.functional.one_hot(band).float()
        along, between = spectra(WINDOW, cycles / WINDOW, tapered=True)
        self.bands = nn.Buffer(bands)
        self.counts = nn.Buffer(bands.sum(0).repeat(4))
        self.expected = nn.Buffer((_four_views(along, between) @ bands / bands.sum(0)).flatten(1))
        self.slow = SlowFlow()

        usual = torch.where(TERM_FREQUENCY == 0, 0.1, torch.where(TERM_FREQUENCY < _SLOWEST_WAVE, 0.03, 0.004))
        self.prior = nn.Parameter(torch.stack([usual, usual, usual / 3, usual / 3]).log())
        self.inertial_gain = nn.Parameter(torch.tensor(1.5))
        self.step_lengths = nn.Parameter(torch.ones(steps, 1, 1) * 0.9)
        self.term_steps = nn.Parameter(torch.zeros(TERMS))
        self.correction = zero_linear(CONTEXT, TERMS)
        self.coupling = nn.Sequential(nn.Linear(TERMS, 8), nn.Tanh(), zero_linear(8, TERMS))

    def forward(self, rest: Tensor, seen: Tensor, inertial: Tensor, context: Tensor) -> Tensor:
        """(cell, polarisation, term). `inertial` is in cycles an hour, and zero if unknown."""
        variance = (rest * rest).sum(-1) / seen.sum(-1) + 1e-6
        # Gaps left at zero would scatter the slow flow's power over all frequencies.
        filled = rest + (1 - seen) * self.slow(rest, seen)
        coefficients = filled @ self.fourier
        (major_cos, major_sin), (minor_cos, minor_sin) = (axis.chunk(2, -1) for axis in coefficients.unbind(1))
        observed = _four_views(power(coefficients), major_cos * minor_sin - major_sin * minor_cos) @ self.bands
        observed = (observed / seen.sum(-1, keepdim=True)).flatten(1).clamp(min=0) + 1e-6

        from_inertial = TURNING[:, None] * TERM_FREQUENCY - _INERTIAL_SHIFT * inertial[:, None, None]
        nearness = (-((from_inertial / _INERTIAL_WIDTH) ** 2)).exp()
        prior = (self.prior + self.inertial_gain * nearness * (TERM_FREQUENCY > _SLOWEST_WAVE)).exp()
        least = variance.amin(1, keepdim=True)
        weights = prior * torch.cat([variance, least, least], 1)[..., None]
        for length in self.step_lengths:
            inverse = 1 / (weights.flatten(1) @ self.expected)
            ratio = (observed * inverse * inverse) @ self.expected.T / ((self.counts * inverse) @ self.expected.T)
            weights = weights * (length * self.term_steps.exp() * ratio.log().reshape(-1, 4, TERMS)).exp()

        # A learned correction of the estimate, by the spectrum's whole shape and by the sampling.
        on_axes = ON_AXES.T @ weights
        shares = on_axes / on_axes.sum(-1, keepdim=True)
        coupled = self.coupling((shares + 1e-3).log() / 2 + 2)
        coupled = torch.cat([coupled, coupled.mean(1, keepdim=True).expand(-1, 2, -1)], 1)
        weights = weights * (coupled + self.correction(context)[:, None]).exp()
        rescaled: Tensor = weights * (variance.sum(1) / (ON_AXES.T @ weights).sum([1, 2]))[:, None, None]
        return rescaled


def _four_views(along: Tensor, between: Tensor) -> Tensor:
    """The spectra of the major axis, the minor, and the flow that turns anticlockwise and clockwise."""
    mean, between = along.mean(1, keepdim=True), between[:, None]
    return torch.cat([along, mean + between, mean - between], 1)
