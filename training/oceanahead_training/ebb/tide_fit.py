"""The tide of each cell, by Bayesian regression on the waves."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from oceanahead_training.ebb.algebra import conjugate_gradients, fourier_basis, power, principal_axes, zero_linear
from oceanahead_training.ebb.waves import FREQUENCIES, SPECIES, USUAL_SIZES
from oceanahead_training.ebb.window import CONTEXT, PAST, SlowFlow

_TIDE_MEMORY_HOURS = 1000
# Noise is measured this many cycles an hour to either side of each species, where the fit takes little away.
_PROBE_OFFSETS = torch.tensor([-11, -9, -7, 7, 9, 11]) / 1000
# By cycles in a lunar day.
_USUAL_SPECIES_VARIANCE = torch.tensor([0, 0.3, 1, 0.02, 0.05, 0.01, 0.02])


class TideFit(nn.Module):
    """Three ridge regressions. Each gives the next every wave's size, and the noise beside it."""

    def __init__(self) -> None:
        super().__init__()
        species, sizes = torch.tensor(SPECIES), torch.tensor(USUAL_SIZES).float()
        frequencies = torch.tensor(FREQUENCIES).float()
        centres = torch.stack([frequencies[species == n].mean() for n in species.unique()])
        probes = (centres[:, None] + _PROBE_OFFSETS).flatten()
        self.probes = nn.Buffer(fourier_basis(PAST, probes))
        probed = species.unique().repeat_interleave(len(_PROBE_OFFSETS))
        self.beside = nn.Buffer((probed[:, None] == species).float() / len(_PROBE_OFFSETS))
        self.same_species = nn.Buffer((species[:, None] == species).float())
        self.slow = SlowFlow()

        strength = _USUAL_SPECIES_VARIANCE[species]
        self.rough_ridge = nn.Parameter((0.1 / (strength * sizes**2)).log())
        self.own_share = nn.Parameter(torch.full_like(sizes, -0.7))
        self.species_share = nn.Parameter((0.5 * sizes**2).log())
        self.other_axis_share = nn.Parameter(torch.tensor(-4.0))
        self.ridge = zero_linear(CONTEXT, 2 * len(sizes))
        self.doubt = nn.Parameter(torch.full_like(sizes, -1.0))
        self.recency = nn.Buffer((PAST / _TIDE_MEMORY_HOURS).exp())

    def forward(self, anomaly: Tensor, seen: Tensor, waves: Tensor, context: Tensor) -> Tensor:
        """(cell, component, column): the coefficients of `waves`, (hour, column)."""
        axes = principal_axes(anomaly)
        anomaly = axes @ anomaly
        count = seen.sum(-1, keepdim=True)
        gram = (waves.mT * (seen * self.recency)) @ waves
        diagonal = (seen * self.recency) @ (waves * waves) + 1e-6
        system = _NormalEquations(gram, diagonal, gram * gram / diagonal, (anomaly * self.recency) @ waves)
        coefficients = system.solve(self.rough_ridge.exp()[None], steps=6)

        # Through gaps, the slow flow would leak into the waves.
        slow = seen * self.slow(anomaly - seen * (coefficients @ waves.mT), seen)
        system = system._replace(target=((anomaly - slow) * self.recency) @ waves)
        for gain, steps in zip(self.ridge(context).exp()[:, None].chunk(2, -1), (6, 8), strict=True):
            rest = anomaly - slow - seen * (coefficients @ waves.mT)
            ratio = (power(rest @ self.probes) @ self.beside / count + 1e-5) / self._prior(coefficients)
            # A wave that does not stand out from the noise is likelier to be noise than its size says.
            ridge = gain * ratio * (1 + self.doubt.exp() * (ratio / count).clamp(max=10))
            coefficients = system.solve(ridge, steps, coefficients)
        return axes.mT @ coefficients

    def _prior(self, coefficients: Tensor) -> Tensor:
        """Each wave's variance, from its own size and that of its species."""
        size = power(coefficients) / 2
        size = size + self.other_axis_share.exp() * size.flip(1)
        return (self.own_share.exp() * size + self.species_share.exp() * (size @ self.same_species)).clamp(min=1e-9)


class _NormalEquations(NamedTuple):
    gram: Tensor
    diagonal: Tensor
    overlap: Tensor
    """(cell, column, column): how much of each column another can imitate."""
    target: Tensor

    def solve(self, ridge: Tensor, steps: int, start: Tensor | None = None) -> Tensor:
        ridge = torch.cat([ridge, ridge], -1)
        # Waves that a short or coarse window cannot tell apart share what they explain much as their priors do.
        crowded = ridge * (1 + (1 / ridge) @ self.overlap)
        diagonal = (crowded * (ridge + self.diagonal)).sqrt()[:, :, None]
        target = self.target if start is None else self.target - start @ self.gram - ridge * start
        change = conjugate_gradients(
            lambda x: (x.squeeze(2) @ self.gram + ridge * x.squeeze(2))[:, :, None],
            lambda x: x / diagonal,
            target[:, :, None],
            steps,
        ).squeeze(2)
        return change if start is None else start + change
