"""`ebb`: a Bayesian harmonic fit, then a Gaussian process for what the tide leaves, each cell by itself.

Both estimate their own variances from the window. What is trained is their priors, and the spread.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from oceanahead_training.ebb.algebra import TINY, principal_axes, zero_linear
from oceanahead_training.ebb.process import GaussianProcess, Spread
from oceanahead_training.ebb.spectrum import Spectrum
from oceanahead_training.ebb.terms import ON_AXES
from oceanahead_training.ebb.tide_fit import TideFit
from oceanahead_training.ebb.window import CONTEXT, PAST, WINDOW, sampling_of


class Prediction(NamedTuple):
    mean: Tensor
    std: Tensor
    detided: Tensor
    """The window less its tide and its mean."""


class Ebb(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.context = nn.Sequential(nn.Linear(6, CONTEXT), nn.Tanh())
        self.tide, self.spectrum, self.process, self.spread = TideFit(), Spectrum(), GaussianProcess(), Spread()
        self.mean_forgetting = nn.Parameter(torch.tensor(0.5))
        self.mean_doubt = zero_linear(CONTEXT, 1)

    def forward(self, currents: Tensor, seen: Tensor, waves: Tensor, inertial: Tensor) -> Prediction:
        """`waves`, (hour, column), covers the window and the hours ahead. In training each cell has its own."""
        count = seen.sum(-1, keepdim=True)
        mean = currents.sum(-1, keepdim=True) / count
        anomaly = (currents - mean) * seen
        scale = ((anomaly * anomaly).sum([1, 2], keepdim=True) / count).clamp(min=1e-10).sqrt()
        anomaly = anomaly / scale
        context = self.context(sampling_of(seen[:, 0]))

        coefficients = self.tide(anomaly, seen, waves[..., :WINDOW, :], context)
        tide = coefficients @ waves.mT
        rest = anomaly - seen * tide[..., :WINDOW]
        recency = (self.mean_forgetting * PAST[:, None] / WINDOW).exp()
        level = rest @ recency / (seen @ recency)
        # A mean that is small beside the flow's wandering is partly chance, so it is drawn toward zero.
        steady = level + mean / scale
        doubt = (self.mean_doubt(context)[:, None] - 3).exp() * (rest * rest).sum([1, 2], keepdim=True) / count
        level = level - steady * doubt / (doubt + (steady * steady).sum(1, keepdim=True)).clamp(min=TINY)
        rest = rest - seen * level

        axes = principal_axes(rest)
        turned = axes @ rest
        weights = self.spectrum(turned, seen, inertial, context)
        ahead = level + tide[..., WINDOW:] + axes.mT @ self.process(turned, seen, weights)

        tide_variance = ((axes @ tide[..., WINDOW:]) ** 2).mean(-1, keepdim=True)
        variances = (ON_AXES.T @ weights).detach(), tide_variance.detach()
        variance = (axes * axes).mT @ self.spread(turned.detach(), seen, *variances, context.detach())
        return Prediction(mean + scale * ahead, scale * variance.sqrt(), scale * rest)
