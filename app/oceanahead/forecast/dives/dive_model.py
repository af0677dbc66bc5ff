"""A Gaussian process for the currents that a glider measures, each of them a mean over one dive.

The current is the complex number u + iv, and a sum of independent parts: tides and inertial swings, which
rotate, and slower flow, which does not. Each part's variance is fitted to the dives, starting from a prior.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from oceanahead.ocean.times import DAY, HOUR, describe
from oceanahead.ocean.track import ComplexArray, Track
from oceanahead.ocean.types import Float64Array, Mask, Times
from oceanahead.physics.tides import CONSTITUENTS, inertial_frequency

_MOST_DIVES, _LONGEST_HISTORY = 96, 15 * DAY

_M2, _S2, _N2, _K1, _O1 = (CONSTITUENTS[name].frequency for name in ("M2", "S2", "N2", "K1", "O1"))
_SEMIDIURNAL = ((_M2, 0.86), (_S2, 0.09), (_N2, 0.05))
_DIURNAL = ((_K1, 0.6), (_O1, 0.4))
_QUARTER_DIURNAL = ((2 * _M2, 1.0),)
_STEADY = ((0.0, 1.0),)

_FITTING_STEPS = 8
_NOISE_SHARE, _NOISE_WEIGHT = 0.01, 1.0
_LEAST_NOISE = 0.005
"""In m/s: compass and flight model are never better."""
_POSITION_ERROR_METRES = 60.0
_WILD = 5.0
"""Standard deviations from what the other dives imply, beyond which a dive is trusted less and less."""


Lines = tuple[tuple[float, float], ...]
"""Frequencies in turns an hour, anticlockwise, each with its share of the variance."""


class Part(NamedTuple):
    lines: Lines
    hours: float
    """How long the part is remembered."""
    km: float
    """How far it reaches."""
    share: float
    """Its prior variance, over the dives' mean square."""
    weight: float
    """How many independent measurements that prior is worth."""
    smooth: bool = False

    @property
    def rotates(self) -> bool:
        return self.lines != _STEADY


def parts_at(lat: float) -> list[Part]:
    """The priors were chosen on the simulated dives of `benchmarks/surfacings.py`."""
    return [
        *_both_ways(Part(_SEMIDIURNAL, hours=2000, km=100, share=0.01, weight=0.3)),
        *_both_ways(Part(_DIURNAL, hours=300, km=100, share=0.003, weight=0.25)),
        *_both_ways(Part(_QUARTER_DIURNAL, hours=1000, km=100, share=0.0005, weight=0.5)),
        Part(((float(inertial_frequency(lat)), 1.0),), hours=24, km=100, share=0.005, weight=0.5),
        Part(_STEADY, hours=12, km=30, share=0.005, weight=1),
        Part(_STEADY, hours=12, km=30, share=0.02, weight=0.5, smooth=True),
        Part(_STEADY, hours=40, km=30, share=0.2, weight=1, smooth=True),
        Part(_STEADY, hours=150, km=30, share=0.4, weight=2),
    ]


def _both_ways(tide: Part) -> tuple[Part, Part]:
    """A tidal ellipse is an anticlockwise and a clockwise rotation."""
    return tide, tide._replace(lines=tuple((-frequency, share) for frequency, share in tide.lines))


def recent_dives(track: Track) -> Track:
    """Those with a current that still say something of the days ahead."""
    return track.rows(np.flatnonzero(track.measured & (track.time > track.time[-1] - _LONGEST_HISTORY))[-_MOST_DIVES:])


class Spans(NamedTuple):
    """Stretches of time that a current is averaged over, in hours. An instant has no length."""

    middle: Float64Array
    length: Float64Array

    @classmethod
    def between(cls, start: Times, end: Times) -> Self:
        length = (end - start) / HOUR
        return cls((start - np.datetime64(0, "s")) / HOUR + length / 2, length)


def correlation(part: Part, these: Spans, those: Spans) -> ComplexArray:
    """Between the part's means over `these` (rows) and over `those` (columns)."""
    lag = np.abs(these.middle[:, None] - those.middle) / part.hours
    memory = (1 + lag) * np.exp(-lag) if part.smooth else np.exp(-lag)
    frequency, share = np.array(part.lines).T

    def turns(spans: Spans) -> ComplexArray:
        # A mean over a span shrinks a rotation, and cancels one that makes whole turns in it.
        shrunk = np.sinc(np.outer(spans.length, frequency))
        return np.asarray(shrunk * np.exp(2j * np.pi * np.outer(spans.middle, frequency)))

    return np.asarray(memory * ((turns(these) * share) @ turns(those).conj().T))


def nearness(km: Float64Array, reach: float) -> Float64Array:
    return np.exp(-0.5 * (km / reach) ** 2)


@dataclass(frozen=True)
class DiveModel:
    parts: list[Part]
    dives: Spans
    variances: Float64Array
    """Of each part, summed over both components."""
    noise: float
    precision: ComplexArray
    """The inverse of the dives' covariance."""
    weights: ComplexArray
    """What each dive contributes to a forecast."""
    wild: Mask

    @classmethod
    def fit(cls, dives: Spans, currents: ComplexArray, lat: float, km_apart: Float64Array | None = None) -> Self:
        """With `km_apart`, on (dive, dive), the parts fade with distance as well as with time."""
        parts = parts_at(lat)
        shapes = np.stack(
            [
                correlation(part, dives, dives) * (1 if km_apart is None else nearness(km_apart, part.km))
                for part in parts
            ]
            + [np.eye(len(currents))]
        ).reshape(len(parts) + 1, -1)
        speeds = np.abs(currents)
        mean_square = max(float(np.mean(np.minimum(speeds, 3 * np.median(speeds)) ** 2)), _LEAST_NOISE**2)
        prior = mean_square * np.array([*(part.share for part in parts), _NOISE_SHARE])
        weight = np.array([*(part.weight for part in parts), _NOISE_WEIGHT])
        seconds = 3600 * np.where(dives.length > 0, dives.length, np.inf)
        known_noise = _LEAST_NOISE**2 + (_POSITION_ERROR_METRES / seconds) ** 2

        variances, distrust = prior, np.zeros(len(currents))
        for step in range(_FITTING_STEPS + 1):
            covariance = (variances @ shapes).reshape(len(currents), -1) + np.diag(known_noise + distrust)
            precision = np.linalg.inv(covariance)
            weights = precision @ currents
            if step == _FITTING_STEPS:
                break
            # Each variance moves by the ratio of what its part explains to what it is expected to.
            explained = variances * (shapes @ np.outer(weights.conj(), weights).ravel()).real
            expected = variances * (shapes @ precision.conj().ravel()).real
            variances = (variances * explained + weight * prior) / (expected + weight)
            distrust = _distrust(weights, precision, distrust)
        return cls(parts, dives, variances[:-1], float(variances[-1]), precision, weights, distrust > 0)

    def forecast(self, spans: Spans) -> tuple[ComplexArray, Float64Array]:
        """The current at the glider over `spans`, and the standard deviation of each of its components."""
        shared = sum(
            variance * correlation(part, spans, self.dives)
            for part, variance in zip(self.parts, self.variances, strict=True)
        )
        known = ((shared @ self.precision) * np.conj(shared)).sum(axis=1).real
        return shared @ self.weights, np.sqrt(np.maximum(self.variances.sum() + self.noise - known, 0) / 2)

    def swings(self, spans: Spans, km: Float64Array) -> ComplexArray:
        """The rotating parts alone, at a place that is `km` from each dive."""
        shared = sum(
            variance * correlation(part, spans, self.dives) * nearness(km, part.km)
            for part, variance in zip(self.parts, self.variances, strict=True)
            if part.rotates
        )
        return np.asarray(shared @ self.weights)

    def notes(self, dives: Track) -> list[str]:
        if not self.wild.any():
            return []
        when = describe(dives.time[self.wild][-1])
        return [f"Gave little weight to {self.wild.sum()} dive(s) far from what the others imply, the last at {when}."]


def _distrust(weights: ComplexArray, precision: ComplexArray, before: Float64Array) -> Float64Array:
    """More noise for each dive that is far from what the others imply. Its neighbours look wrong too, but less."""
    certainty = precision.diagonal().real
    miss = np.abs(weights / certainty) ** 2
    surprise = miss / (1 / certainty - before)
    limit = _WILD**2 * max(0.5, float(np.median(surprise)) / (2 * np.log(2)))
    neighbours = np.maximum(np.r_[surprise[1:], 0], np.r_[0, surprise[:-1]])
    wild = (surprise > limit) & ((surprise >= neighbours) | (before > 0))
    return np.where(wild, miss * (surprise / limit - 1), 0.0)
