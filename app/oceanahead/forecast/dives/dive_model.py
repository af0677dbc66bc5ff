"""A Gaussian process for the currents that a glider measures, each of them a mean over one dive.

The current is the complex number u + iv, and a sum of independent parts: tides and inertial swings, which
rotate, and slower flow, which does not. Each part's variance is fitted to the dives, starting from a prior.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from oceanahead.forecast.dives.priors import PRIORS, Part, parts_at
from oceanahead.ocean.times import DAY, HOUR, describe
from oceanahead.ocean.track import ComplexArray, Track
from oceanahead.ocean.types import Float64Array, Mask, Times

_MOST_DIVES, _LONGEST_HISTORY = 96, 15 * DAY
_FITTING_STEPS = 8
_LEAST_NOISE = 0.005
"""In m/s: compass and flight model are never better."""
_POSITION_ERROR_METRES = 60.0
_WILD = 5.0
"""Standard deviations from what the other dives imply, beyond which a dive is trusted less and less."""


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
    lag = np.abs(these.middle[:, None] - those.middle) / part.prior.hours
    memory = (1 + lag) * np.exp(-lag) if part.is_smooth else np.exp(-lag)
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
        share, weight, _ = np.transpose([*(part.prior for part in parts), PRIORS["noise"]])
        # Before a second dive, a change is guessed from the first.
        changes = np.diff(currents, prepend=currents[0] / 2)
        is_slow = [*(part.is_slow for part in parts), False]
        prior = share * np.where(is_slow, _usual_square(currents), _usual_square(changes))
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


def _usual_square(values: ComplexArray) -> float:
    """Their mean square, which one wild value hardly moves."""
    sizes = np.abs(values)
    return max(float(np.mean(np.minimum(sizes, 3 * np.median(sizes)) ** 2)), _LEAST_NOISE**2)


def _distrust(weights: ComplexArray, precision: ComplexArray, before: Float64Array) -> Float64Array:
    """More noise for each dive that is far from what the others imply. Its neighbours look wrong too, but less."""
    certainty = precision.diagonal().real
    miss = np.abs(weights / certainty) ** 2
    surprise = miss / (1 / certainty - before)
    limit = _WILD**2 * max(0.5, float(np.median(surprise)) / (2 * np.log(2)))
    neighbours = np.maximum(np.r_[surprise[1:], 0], np.r_[0, surprise[:-1]])
    wild = (surprise > limit) & ((surprise >= neighbours) | (before > 0))
    return np.where(wild, miss * (surprise / limit - 1), 0.0)
