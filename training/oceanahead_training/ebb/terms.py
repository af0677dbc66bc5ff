"""The covariance of what the tide leaves: a sum of damped rotations, each in four polarisations."""

import torch
from torch import Tensor

from oceanahead_training.ebb.algebra import fourier_basis

# Each term's (period, decay time) in hours. The first is noise.
_STEADY = float("inf")
_TERMS = torch.tensor(
    [(_STEADY, decay) for decay in (0.1, 2, 6, 20, 60, 200)]
    + [(200, 80), (100, 40), (60, 30), (40, 30), (31, 40), (24.5, 15), (24.5, 80), (21.5, 50), (19, 50), (17, 50)]
    + [(15.4, 50), (14.2, 50), (13.2, 50), (12.3, 12), (12.3, 80), (8.2, 20), (6.2, 8), (6.2, 50), (4.1, 12)]
)
TERM_FREQUENCY, TERM_DECAY = 1 / _TERMS[:, 0], _TERMS[:, 1]
TERMS = len(_TERMS)
# A term moves along the major axis, along the minor, anticlockwise or clockwise. These give its share
# in the covariance of each axis, and in the covariance between them.
ON_AXES = torch.tensor([[1.0, 0], [0, 1], [1, 1], [1, 1]])
TURNING = torch.tensor([0.0, 0, 1, -1])


def covariances(lags: Tensor) -> tuple[Tensor, Tensor]:
    """(term, lag): each term's even and odd part."""
    envelope = (-lags.abs() / TERM_DECAY[:, None]).exp()
    angle = 2 * torch.pi * TERM_FREQUENCY[:, None] * lags
    return envelope * angle.cos(), envelope * angle.sin()


def spectra(hours: int, frequencies: Tensor, tapered: bool) -> tuple[Tensor, Tensor]:
    """(polarisation × term, axis, frequency): the spectrum of each axis; and, with no axis, between them."""
    lags = torch.arange(1.0 - hours, hours)
    taper = 1 - lags.abs() / hours if tapered else torch.ones_like(lags)
    even, odd = covariances(lags)
    cosines, sines = fourier_basis(lags, frequencies).chunk(2, -1)
    along = torch.einsum("pa,jf->pjaf", ON_AXES, (even * taper) @ cosines)
    between = torch.einsum("p,jf->pjf", TURNING, (odd * taper) @ sines)
    return along.flatten(0, 1), between.flatten(0, 1)
