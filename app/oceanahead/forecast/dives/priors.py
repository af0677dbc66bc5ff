"""The parts that the current at a glider is made of, and what is expected of each before any dive."""

from typing import NamedTuple

from oceanahead.physics.tides import CONSTITUENTS, inertial_frequency

Lines = tuple[tuple[float, float], ...]
"""Frequencies in turns an hour, anticlockwise, each with its share of the variance."""

_M2, _S2, _N2, _K1, _O1 = (CONSTITUENTS[name].frequency for name in ("M2", "S2", "N2", "K1", "O1"))
_STEADY = ((0.0, 1.0),)
_ROTATING_KM, _STEADY_KM = 100.0, 30.0


class Prior(NamedTuple):
    share: float
    """The variance, over the mean square of the current (a slow part) or of its change from dive to dive."""
    weight: float
    """How many independent measurements that is worth."""
    hours: float
    """How long the part is remembered."""


# As `benchmarks/dive_priors.py` prints them.
PRIORS = {
    "semidiurnal": Prior(0.1, 0.6, 2000),
    "diurnal": Prior(0.005, 0.5, 300),
    "quarter-diurnal": Prior(0.003, 1, 1000),
    "inertial": Prior(0.015, 0.5, 24),
    "quick, rough": Prior(0.015, 1, 12),
    "quick, smooth": Prior(0.06, 0.25, 12),
    "slow, smooth": Prior(0.2, 1, 40),
    "slow, rough": Prior(0.2, 2, 300),
    "noise": Prior(0.06, 1, 0),
}


class Part(NamedTuple):
    prior: Prior
    lines: Lines = _STEADY
    is_smooth: bool = False
    is_slow: bool = False

    @property
    def rotates(self) -> bool:
        return self.lines != _STEADY

    @property
    def km(self) -> float:
        """How far it reaches."""
        return _ROTATING_KM if self.rotates else _STEADY_KM


def parts_at(lat: float) -> list[Part]:
    return [
        Part(PRIORS["semidiurnal"], _both_ways((_M2, 0.86), (_S2, 0.09), (_N2, 0.05))),
        Part(PRIORS["diurnal"], _both_ways((_K1, 0.6), (_O1, 0.4))),
        Part(PRIORS["quarter-diurnal"], _both_ways((2 * _M2, 1.0))),
        Part(PRIORS["inertial"], ((float(inertial_frequency(lat)), 1.0),)),
        Part(PRIORS["quick, rough"]),
        Part(PRIORS["quick, smooth"], is_smooth=True),
        Part(PRIORS["slow, smooth"], is_smooth=True, is_slow=True),
        Part(PRIORS["slow, rough"], is_slow=True),
    ]


def _both_ways(*lines: tuple[float, float]) -> Lines:
    """A tidal ellipse is an anticlockwise and a clockwise rotation."""
    return tuple((sense * frequency, share / 2) for frequency, share in lines for sense in (1, -1))
