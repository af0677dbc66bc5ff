"""The constituents of the tide: their frequencies, and their sizes and phases in the equilibrium tide."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oceanahead.ocean.types import Float64Array

EPOCH = np.datetime64("2000-01-01T12:00:00", "s")
_SIDEREAL_DAY_HOURS = 23.9344696

# Doodson's arguments in degrees at EPOCH, and their speeds in degrees an hour: lunar time, then the mean
# longitudes of the Moon, the Sun and the lunar perigee, the lunar node's negated, and the solar perigee's.
_ARGUMENTS = np.array([242.1500, 218.3165, 280.4665, 83.3532, 234.9555, 282.9373])
_SPEEDS = np.array([14.49205212, 0.54901652, 0.04106864, 0.00464183, 0.00220641, 0.00000196])


class Constituent(NamedTuple):
    doodson: tuple[int, int, int, int, int, int]
    amplitude: float
    """In the equilibrium tide, with M2's as 1. A negative one is half a cycle out of phase."""

    @property
    def frequency(self) -> float:
        """Cycles an hour."""
        return float(_SPEEDS @ self.doodson) / 360

    @property
    def phase(self) -> float:
        """Cycles at EPOCH, up to a shift that all constituents of one species share."""
        return float(_ARGUMENTS @ self.doodson) / 360 % 1


# A name that ends in "n" is the side line that gives its constituent the 18.6-year nodal cycle.
CONSTITUENTS = {
    "Q1": Constituent((1, -2, 0, 1, 0, 0), -0.0794),
    "Q1n": Constituent((1, -2, 0, 1, -1, 0), -0.0150),
    "RHO1": Constituent((1, -2, 2, -1, 0, 0), -0.0151),
    "O1": Constituent((1, -1, 0, 0, 0, 0), -0.4150),
    "O1n": Constituent((1, -1, 0, 0, -1, 0), -0.0783),
    "NO1": Constituent((1, 0, 0, 1, 0, 0), 0.0326),
    "P1": Constituent((1, 1, -2, 0, 0, 0), -0.1931),
    "K1": Constituent((1, 1, 0, 0, 0, 0), 0.5836),
    "K1n": Constituent((1, 1, 0, 0, 1, 0), 0.0792),
    "J1": Constituent((1, 2, 0, -1, 0, 0), 0.0326),
    "OO1": Constituent((1, 3, 0, 0, 0, 0), 0.0179),
    "EPS2": Constituent((2, -3, 2, 1, 0, 0), 0.0074),
    "2N2": Constituent((2, -2, 0, 2, 0, 0), 0.0253),
    "MU2": Constituent((2, -2, 2, 0, 0, 0), 0.0306),
    "N2": Constituent((2, -1, 0, 1, 0, 0), 0.1915),
    "NU2": Constituent((2, -1, 2, -1, 0, 0), 0.0364),
    "M2": Constituent((2, 0, 0, 0, 0, 0), 1.0),
    "M2n": Constituent((2, 0, 0, 0, -1, 0), -0.0373),
    "LDA2": Constituent((2, 1, -2, 1, 0, 0), -0.0074),
    "L2": Constituent((2, 1, 0, -1, 0, 0), -0.0283),
    "T2": Constituent((2, 2, -3, 0, 0, 1), 0.0272),
    "S2": Constituent((2, 2, -2, 0, 0, 0), 0.4652),
    "K2": Constituent((2, 2, 0, 0, 0, 0), 0.1265),
    "K2n": Constituent((2, 2, 0, 0, 1, 0), 0.0377),
}


def inertial_frequency(lat: ArrayLike) -> Float64Array:
    """Cycles an hour of a free current's turning: positive is anticlockwise, as it is south of the equator."""
    return np.asarray(-2 * np.sin(np.radians(lat)) / _SIDEREAL_DAY_HOURS, np.float64)
