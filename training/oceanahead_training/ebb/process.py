"""The forecast of what the tide leaves, and its spread, given the variance of each term."""

import torch
from torch import Tensor, nn

from oceanahead_training.ebb.algebra import conjugate_gradients, fourier_basis, zero_linear
from oceanahead_training.ebb.terms import ON_AXES, TERM_DECAY, TERMS, covariances, spectra
from oceanahead_training.ebb.window import CONTEXT, LEADS, PAST, RECENT, WINDOW


class GaussianProcess(nn.Module):
    """The posterior mean ahead. The covariance is Toeplitz, so it is applied to Fourier coefficients."""

    def __init__(self) -> None:
        super().__init__()
        frequencies = torch.arange(RECENT + 1) / (2 * RECENT)
        fourier = fourier_basis(PAST[-RECENT:], frequencies)
        share = torch.full((RECENT + 1,), 1 / RECENT)
        share[[0, -1]] /= 2
        self.fourier, self.inverse_fourier = nn.Buffer(fourier), nn.Buffer((fourier * share.repeat(2)).T.contiguous())
        both = (spectra(RECENT, frequencies, tapered) for tapered in (False, True))
        self.exact, self.smooth = (nn.Buffer(torch.cat([along.flatten(1), between], 1)) for along, between in both)
        self.signs = nn.Buffer(torch.tensor([1.0, -1, -1, 1])[:, None])
        self.to_states = nn.Buffer(torch.cat(covariances(-PAST[-RECENT:])).T.contiguous())
        self.from_states = nn.Buffer(torch.cat(covariances(LEADS)))

    def forward(self, rest: Tensor, seen: Tensor, weights: Tensor) -> Tensor:
        rest, seen = rest[..., -RECENT:], seen[..., -RECENT:]
        major, minor, between = (weights.flatten(1) @ self.exact)[:, None].chunk(3, -1)
        covariance = torch.cat([major, major, minor, minor], 1), self.signs * between
        major, minor, between = (weights.flatten(1) @ self.smooth)[:, None].chunk(3, -1)
        # The inverse spectrum is the preconditioner. Gaps spoil it most where it is sharp, so they blunt it.
        edges = (seen[..., 1:] - seen[..., :-1]).abs().sum(-1, keepdim=True)
        floor = 0.01 * (1 + edges) * (ON_AXES.T @ weights).sum(-1, keepdim=True)
        major, minor = major + floor[:, :1], minor + floor[:, 1:]
        determinant = major * minor - between * between
        precision = torch.cat([minor, minor, major, major], 1) / determinant, self.signs * (-between / determinant)
        mask = torch.cat([seen, seen], -1)
        solved = conjugate_gradients(
            lambda x: mask * self._filter(x, *covariance),
            lambda x: mask * self._filter(x, *precision),
            rest.reshape(-1, 1, 2 * RECENT),
            steps=12,
        ).reshape(-1, 2, RECENT)

        # Each term carries its state at the last hour forward, turning and decaying.
        even, odd = (solved @ self.to_states).chunk(2, -1)
        along = ON_AXES.T @ weights
        across = torch.tensor([[-1.0], [1.0]]) * (weights[:, 2:3] - weights[:, 3:])
        states = [along * even + across * odd.flip(1), across * even.flip(1) - along * odd]
        return torch.cat(states, -1) @ self.from_states

    def _filter(self, series: Tensor, along: Tensor, between: Tensor) -> Tensor:
        # Rows are the major axis's cosines and sines, then the minor's: reversed, each meets its quadrature.
        coefficients = (series.reshape(-1, RECENT) @ self.fourier).reshape(-1, 4, RECENT + 1)
        filtered = along * coefficients + between * coefficients.flip(1)
        return (filtered.reshape(-1, 2 * RECENT + 2) @ self.inverse_fourier).reshape(-1, 1, 2 * RECENT)


class Spread(nn.Module):
    """The error's variance: what each term has forgotten by each lead, and the doubt about the tide."""

    def __init__(self) -> None:
        super().__init__()
        self.remembered = nn.Buffer((-2 * LEADS / TERM_DECAY[:, None]).exp())
        knots = torch.linspace(0, 1, 6)[:, None]
        self.hats = nn.Buffer((1 - 5 * (LEADS.log() / LEADS[-1].log() - knots).abs()).clamp(min=0))
        self.known = nn.Parameter(torch.ones(TERMS))
        self.gains = nn.Sequential(nn.Linear(CONTEXT + 3, 24), nn.Tanh(), zero_linear(24, 12))

    def forward(self, rest: Tensor, seen: Tensor, terms: Tensor, tide: Tensor, context: Tensor) -> Tensor:
        """`terms`, (cell, axis, term), and `tide`, (cell, axis, 1), are variances."""
        total = terms.sum(-1, keepdim=True)
        age = (-PAST + WINDOW * (1 - seen)).amin(-1, keepdim=True)
        known = terms * self.known.sigmoid() * (-2 * age / TERM_DECAY).exp()
        lately = (rest[..., -RECENT:] ** 2).sum(-1, keepdim=True) + total
        lately = lately / (seen[..., -RECENT:].sum(-1, keepdim=True) + 1)
        clues = [
            (lately / total).log(),
            (tide / total + 0.1).log().clamp(max=5) / 2,
            total / total.sum(1, keepdim=True),
        ]
        of_rest, of_tide = self.gains(torch.cat([context[:, None].expand(-1, 2, -1), *clues], -1)).chunk(2, -1)
        forgotten = (total - known @ self.remembered) * (of_rest.exp() @ self.hats)
        variance: Tensor = forgotten + tide * ((2 * of_tide - 4).exp() @ self.hats)
        return variance
