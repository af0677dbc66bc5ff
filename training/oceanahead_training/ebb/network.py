"""`ebb`: a Bayesian harmonic fit, then a Gaussian process for what the tide leaves, each cell by itself.

Both estimate their own variances from the window. What is trained is their priors, and the spread.
Currents are (cell, component, hour), and zero where `seen`, (cell, 1, hour), is zero.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from oceanahead_training.ebb.algebra import TINY, conjugate_gradients, fourier_basis, power, principal_axes
from oceanahead_training.ebb.waves import FREQUENCIES, SPECIES, USUAL_SIZES

WINDOW, AHEAD = 720, 240
PAST = torch.arange(1.0 - WINDOW, 1)
LEADS = torch.arange(1.0, AHEAD + 1)
RECENT = 96
"""The hours that the Gaussian process is conditioned on. Its spectrum comes from the whole window."""
CONTEXT = 12
_TIDE_MEMORY_HOURS = 1000

# The damped rotations whose sum is the covariance, as (period, decay time) in hours. The first is noise.
_STEADY = float("inf")
_TERMS = torch.tensor(
    [(_STEADY, decay) for decay in (0.1, 2, 6, 20, 60, 200)]
    + [(200, 80), (100, 40), (60, 30), (40, 30), (31, 40), (24.5, 15), (24.5, 80), (21.5, 50), (19, 50), (17, 50)]
    + [(15.4, 50), (14.2, 50), (13.2, 50), (12.3, 12), (12.3, 80), (8.2, 20), (6.2, 8), (6.2, 50), (4.1, 12)]
)
_TERM_FREQUENCY, _TERM_DECAY = 1 / _TERMS[:, 0], _TERMS[:, 1]
TERMS = len(_TERMS)
# A term moves along the major axis, along the minor, anticlockwise or clockwise. These give its share
# in the covariance of each axis, and in the covariance between them.
_ON_AXES = torch.tensor([[1.0, 0], [0, 1], [1, 1], [1, 1]])
_TURNING = torch.tensor([0.0, 0, 1, -1])


def _covariances(lags: Tensor) -> tuple[Tensor, Tensor]:
    """(term, lag): each term's even and odd part."""
    envelope = (-lags.abs() / _TERM_DECAY[:, None]).exp()
    angle = 2 * torch.pi * _TERM_FREQUENCY[:, None] * lags
    return envelope * angle.cos(), envelope * angle.sin()


def _spectra(hours: int, frequencies: Tensor, tapered: bool) -> tuple[Tensor, Tensor]:
    """(polarisation × term, axis, frequency): the spectrum of each axis; and, with no axis, between them."""
    lags = torch.arange(1.0 - hours, hours)
    taper = 1 - lags.abs() / hours if tapered else torch.ones_like(lags)
    even, odd = _covariances(lags)
    cosines, sines = fourier_basis(lags, frequencies).chunk(2, -1)
    along = torch.einsum("pa,jf->pjaf", _ON_AXES, (even * taper) @ cosines)
    between = torch.einsum("p,jf->pjf", _TURNING, (odd * taper) @ sines)
    return along.flatten(0, 1), between.flatten(0, 1)


def _zero_linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class SlowFlow(nn.Module):
    """A running mean over two days that skips gaps."""

    def __init__(self) -> None:
        super().__init__()
        distance = (PAST[:, None] + torch.arange(0.0, WINDOW + 1, 24)).abs()
        self.hats = nn.Buffer((1 - distance / 24).clamp(min=0))

    def forward(self, currents: Tensor, seen: Tensor) -> Tensor:
        return (currents @ self.hats / (seen @ self.hats + 0.5)) @ self.hats.T


class TideFit(nn.Module):
    """Ridge regression on the waves. A rough fit gives each wave's size and the noise beside it, for the final one."""

    def __init__(self) -> None:
        super().__init__()
        species, sizes = torch.tensor(SPECIES), torch.tensor(USUAL_SIZES).float()
        frequencies = torch.tensor(FREQUENCIES).float()
        # Frequencies on both sides of each species, where the fit takes little away.
        centres = torch.stack([frequencies[species == n].mean() for n in species.unique()])
        probes = (centres[:, None] + torch.tensor([-11, -9, -7, 7, 9, 11]) / 1000).flatten()
        self.probes = nn.Buffer(fourier_basis(PAST, probes))
        self.beside = nn.Buffer((species.unique().repeat_interleave(6)[:, None] == species).float() / 6)
        self.same_species = nn.Buffer((species[:, None] == species).float())
        self.slow = SlowFlow()

        strength = torch.tensor([0, 0.3, 1, 0.02, 0.05, 0.01, 0.02])[species]
        self.rough_ridge = nn.Parameter((0.1 / (strength * sizes**2)).log())
        self.own_share = nn.Parameter(torch.full_like(sizes, -0.7))
        self.species_share = nn.Parameter((0.5 * sizes**2).log())
        self.other_axis_share = nn.Parameter(torch.tensor(-4.0))
        self.ridge = _zero_linear(CONTEXT, 2 * len(sizes))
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


class Spectrum(nn.Module):
    """The variance of each term, by a few multiplicative steps from a prior up Whittle's likelihood."""

    def __init__(self, steps: int = 6) -> None:
        super().__init__()
        # Cycles in the window: all that are slower than six hours, and a sample of the rest.
        cycles = torch.cat([torch.arange(1, 72), torch.arange(72, 132, 2), torch.arange(132, 360, 8)])
        self.fourier = nn.Buffer(fourier_basis(PAST, cycles / WINDOW))
        band = torch.cat([torch.arange(4), 4 + torch.arange(68) // 2, 38 + torch.arange(len(cycles) - 72) // 4])
        bands = nn.functional.one_hot(band).float()
        along, between = _spectra(WINDOW, cycles / WINDOW, tapered=True)
        self.bands = nn.Buffer(bands)
        self.counts = nn.Buffer(bands.sum(0).repeat(4))
        self.expected = nn.Buffer((_four_views(along, between) @ bands / bands.sum(0)).flatten(1))
        self.slow = SlowFlow()

        usual = torch.where(_TERM_FREQUENCY == 0, 0.1, torch.where(_TERM_FREQUENCY < 0.02, 0.03, 0.004))
        self.prior = nn.Parameter(torch.stack([usual, usual, usual / 3, usual / 3]).log())
        self.inertial_gain = nn.Parameter(torch.tensor(1.5))
        self.step_lengths = nn.Parameter(torch.ones(steps, 1, 1) * 0.9)
        self.term_steps = nn.Parameter(torch.zeros(TERMS))
        self.correction = _zero_linear(CONTEXT, TERMS)
        self.coupling = nn.Sequential(nn.Linear(TERMS, 8), nn.Tanh(), _zero_linear(8, TERMS))

    def forward(self, rest: Tensor, seen: Tensor, inertial: Tensor, context: Tensor) -> Tensor:
        """(cell, polarisation, term). `inertial` is in cycles an hour, and zero if unknown."""
        variance = (rest * rest).sum(-1) / seen.sum(-1) + 1e-6
        # Gaps left at zero would scatter the slow flow's power over all frequencies.
        filled = rest + (1 - seen) * self.slow(rest, seen)
        coefficients = filled @ self.fourier
        (major_cos, major_sin), (minor_cos, minor_sin) = (axis.chunk(2, -1) for axis in coefficients.unbind(1))
        observed = _four_views(power(coefficients), major_cos * minor_sin - major_sin * minor_cos) @ self.bands
        observed = (observed / seen.sum(-1, keepdim=True)).flatten(1).clamp(min=0) + 1e-6

        nearness = (-(((_TURNING[:, None] * _TERM_FREQUENCY - 1.03 * inertial[:, None, None]) / 0.005) ** 2)).exp()
        prior = (self.prior + self.inertial_gain * nearness * (_TERM_FREQUENCY > 0.02)).exp()
        least = variance.amin(1, keepdim=True)
        weights = prior * torch.cat([variance, least, least], 1)[..., None]
        for length in self.step_lengths:
            inverse = 1 / (weights.flatten(1) @ self.expected)
            ratio = (observed * inverse * inverse) @ self.expected.T / ((self.counts * inverse) @ self.expected.T)
            weights = weights * (length * self.term_steps.exp() * ratio.log().reshape(-1, 4, TERMS)).exp()

        on_axes = _ON_AXES.T @ weights
        shares = on_axes / on_axes.sum(-1, keepdim=True)
        coupled = self.coupling((shares + 1e-3).log() / 2 + 2)
        coupled = torch.cat([coupled, coupled.mean(1, keepdim=True).expand(-1, 2, -1)], 1)
        weights = weights * (coupled + self.correction(context)[:, None]).exp()
        rescaled: Tensor = weights * (variance.sum(1) / (_ON_AXES.T @ weights).sum([1, 2]))[:, None, None]
        return rescaled


def _four_views(along: Tensor, between: Tensor) -> Tensor:
    """The spectra of the major axis, the minor, and the flow that turns anticlockwise and clockwise."""
    mean, between = along.mean(1, keepdim=True), between[:, None]
    return torch.cat([along, mean + between, mean - between], 1)


class GaussianProcess(nn.Module):
    """The posterior mean ahead. The covariance is Toeplitz, so it is applied to Fourier coefficients."""

    def __init__(self) -> None:
        super().__init__()
        frequencies = torch.arange(RECENT + 1) / (2 * RECENT)
        fourier = fourier_basis(PAST[-RECENT:], frequencies)
        share = torch.full((RECENT + 1,), 1 / RECENT)
        share[[0, -1]] /= 2
        self.fourier, self.inverse_fourier = nn.Buffer(fourier), nn.Buffer((fourier * share.repeat(2)).T.contiguous())
        spectra = (_spectra(RECENT, frequencies, tapered) for tapered in (False, True))
        self.exact, self.smooth = (nn.Buffer(torch.cat([along.flatten(1), between], 1)) for along, between in spectra)
        self.signs = nn.Buffer(torch.tensor([1.0, -1, -1, 1])[:, None])
        self.to_states = nn.Buffer(torch.cat(_covariances(-PAST[-RECENT:])).T.contiguous())
        self.from_states = nn.Buffer(torch.cat(_covariances(LEADS)))

    def forward(self, rest: Tensor, seen: Tensor, weights: Tensor) -> Tensor:
        rest, seen = rest[..., -RECENT:], seen[..., -RECENT:]
        major, minor, between = (weights.flatten(1) @ self.exact)[:, None].chunk(3, -1)
        covariance = torch.cat([major, major, minor, minor], 1), self.signs * between
        major, minor, between = (weights.flatten(1) @ self.smooth)[:, None].chunk(3, -1)
        # The inverse spectrum is the preconditioner. Gaps spoil it most where it is sharp, so they blunt it.
        edges = (seen[..., 1:] - seen[..., :-1]).abs().sum(-1, keepdim=True)
        floor = 0.01 * (1 + edges) * (_ON_AXES.T @ weights).sum(-1, keepdim=True)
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
        along = _ON_AXES.T @ weights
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
        self.remembered = nn.Buffer((-2 * LEADS / _TERM_DECAY[:, None]).exp())
        knots = torch.linspace(0, 1, 6)[:, None]
        self.hats = nn.Buffer((1 - 5 * (LEADS.log() / LEADS[-1].log() - knots).abs()).clamp(min=0))
        self.known = nn.Parameter(torch.ones(TERMS))
        self.gains = nn.Sequential(nn.Linear(CONTEXT + 3, 24), nn.Tanh(), _zero_linear(24, 12))

    def forward(self, rest: Tensor, seen: Tensor, terms: Tensor, tide: Tensor, context: Tensor) -> Tensor:
        """`terms`, (cell, axis, term), and `tide`, (cell, axis, 1), are variances."""
        total = terms.sum(-1, keepdim=True)
        age = (-PAST + WINDOW * (1 - seen)).amin(-1, keepdim=True)
        known = terms * self.known.sigmoid() * (-2 * age / _TERM_DECAY).exp()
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
        self.mean_doubt = _zero_linear(CONTEXT, 1)

    def forward(self, currents: Tensor, seen: Tensor, waves: Tensor, inertial: Tensor) -> Prediction:
        """`waves`, (hour, column), covers the window and the hours ahead. In training each cell has its own."""
        count = seen.sum(-1, keepdim=True)
        mean = currents.sum(-1, keepdim=True) / count
        anomaly = (currents - mean) * seen
        scale = ((anomaly * anomaly).sum([1, 2], keepdim=True) / count).clamp(min=1e-10).sqrt()
        anomaly = anomaly / scale
        context = self.context(_coverage(seen[:, 0]))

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
        variances = (_ON_AXES.T @ weights).detach(), tide_variance.detach()
        variance = (axes * axes).mT @ self.spread(turned.detach(), seen, *variances, context.detach())
        return Prediction(mean + scale * ahead, scale * variance.sqrt(), scale * rest)


def _coverage(seen: Tensor) -> Tensor:
    """(cell, 6): how much of the window was seen, how long ago and how densely."""
    count = seen.sum(-1)
    age = -(seen @ PAST) / count
    lately = [seen[:, -hours:].mean(-1) for hours in (6, 24, RECENT)]
    adjacent = (seen[:, 1:] * seen[:, :-1]).sum(-1) / count
    return torch.stack(
        [(count / WINDOW).log() / 2, (2 * age / WINDOW + 0.01).log() / 2, *(x - 1 for x in (*lately, adjacent))], -1
    )
