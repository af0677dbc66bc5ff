"""Simulated hourly currents as u + iv: tides, slow flow, inertial motion, sea breeze and noise, in random shares."""

import numpy as np
from numpy.typing import NDArray

from oceanahead.physics.tides import CONSTITUENTS

Complex = NDArray[np.complex128]
Real = NDArray[np.float64]

_NAMES = list(CONSTITUENTS)
_FREQUENCY, _PHASE, _AMPLITUDE = np.array([(c.frequency, c.phase, c.amplitude) for c in CONSTITUENTS.values()]).T
_DIURNAL = _FREQUENCY < 0.06
# A side line shares its constituent's response.
_RESPONDS_AS = [_NAMES.index(name.removesuffix("n")) for name in _NAMES]
# How far each strays from a smooth response. Shallow water makes waves of its own at the first four.
_STRAY = np.array([{"MU2": 10, "L2": 10, "EPS2": 10, "LDA2": 10, "NO1": 4, "J1": 3}.get(name, 1) for name in _NAMES])
_IDEAL = ("M2", "S2", "N2", "K1", "O1")


class Sea:
    """`cells` unrelated places, for `hours` from `start`, which counts hours from the tides' epoch."""

    def __init__(self, random: np.random.Generator, cells: int, start: float, hours: int) -> None:
        self.random, self.cells, self.hours = random, cells, hours
        self.carriers = np.exp(2j * np.pi * (_PHASE[:, None] + _FREQUENCY[:, None] * (start + np.arange(hours))))
        # Twice the length, so that the end of a series does not run into its beginning.
        self.frequency = np.fft.fftfreq(2 * hours)

    def tide(self) -> Complex:
        """Of about unit size. One in eight is idealised: a few constituents in any ratio, as in a simple model."""
        random, lines = self.random, (self.cells, len(_NAMES))
        offset = _FREQUENCY - np.where(_DIURNAL, CONSTITUENTS["K1"].frequency, CONSTITUENTS["M2"].frequency)
        age, tilt = random.normal(28, 24, (self.cells, 1)), random.normal(-80, 80, (self.cells, 1))
        response = np.exp(-2j * np.pi * offset * age + tilt * offset.clip(-0.003, 0.003))
        response *= 1 + self._between(0.03, 0.25) * _STRAY * self._normal(*lines)[:, _RESPONDS_AS]
        amplitudes = _AMPLITUDE * response * np.where(_DIURNAL, self._between(0.05, 2), 1)

        ideal = self._sometimes(1 / 8)
        chosen = np.isin(_NAMES, _IDEAL) * (random.random(lines) < 0.4)
        amplitudes = np.where(ideal, 0.4 * chosen * self._normal(*lines) + np.equal(_NAMES, "M2"), amplitudes)
        once, twice = ((amplitudes * species * self._turn()) @ self.carriers for species in (_DIURNAL, ~_DIURNAL))

        shallow = self._between(0.005, 0.12) * ~ideal
        overtides = (twice**2, 2 * once * twice, twice**3 / 2, once * twice**2, abs(twice) ** 2 / 2)
        flatness = random.uniform(-1, 1, (self.cells, 1)) ** 3
        tide = self._ellipse(twice, flatness) + self._ellipse(once, flatness + 0.1 * random.normal(size=flatness.shape))
        for overtide in overtides:
            tide += shallow * self._ellipse(self._normal(self.cells, 1) * overtide, flatness + 0.3 * self._turn().real)
        return tide * self._turn()

    def drifting(self, tide: Complex) -> Complex:
        """The part of a tide that comes and goes with the weather and the stratification."""
        return tide * self._between(0.01, 0.3) * self._red(self._between(20, 300), 3)

    def background(self, inertial: Real) -> Complex:
        """Of about unit size. `inertial`, (cell, 1), is in cycles an hour."""
        flatness = self._between(0.08, 2).clip(max=1)
        slow = self._red(self._between(10, 300), self.random.uniform(1.8, 4, (self.cells, 1)))
        weather = self._red(self._between(3, 30), self.random.uniform(1.6, 4, (self.cells, 1)))
        flow = self._ellipse(slow + self._between(0.1, 3) * weather, flatness) * self._turn()
        flow /= flow.std(1, keepdims=True)

        free = self._peak(inertial * self.random.uniform(0.98, 1.08, inertial.shape), self._between(15, 150))
        seiche = self._ellipse(self._peak(1 / self._between(8, 120), self._between(10, 60)), flatness / 2)
        breeze = self._ellipse(self._peak(np.array(1 / 24), self._between(40, 500)), self._turn().real)
        internal = self._ellipse(self._peak(np.sign(inertial + 1e-9) / 12.3, self._between(8, 100)), flatness)
        for chance, largest, part in ((0.6, 1.5, free), (0.2, 0.7, seiche), (0.3, 0.7, breeze), (0.4, 0.7, internal)):
            flow += self._sometimes(chance) * self._between(0.1, largest) * part * self._turn()
        flow += self._between(0.02, 0.6) * self._red(self._between(0.2, 2), 2)
        storminess = np.exp(self._between(0.05, 0.6) * self._red(self._between(30, 200), 4).real)
        flow *= storminess
        return np.asarray(flow / flow.std(1, keepdims=True) + self._between(0.1, 3) * self._turn())

    def _red(self, decay: Real, slope: Real | float) -> Complex:
        return self._with_spectrum((1 + (2 * np.pi * self.frequency * decay) ** 2) ** (-slope / 2))

    def _peak(self, frequency: Real, decay: Real) -> Complex:
        return self._with_spectrum(1 / (1 + (2 * np.pi * (self.frequency - frequency) * decay) ** 2))

    def _with_spectrum(self, spectrum: Real) -> Complex:
        amplitudes = np.sqrt(spectrum / spectrum.sum(-1, keepdims=True)) * self._normal(self.cells, 2 * self.hours)
        return np.fft.ifft(amplitudes, norm="forward")[:, : self.hours]

    @staticmethod
    def _ellipse(circle: Complex, flatness: Real) -> Complex:
        return np.asarray(circle.real + 1j * flatness * circle.imag, np.complex128)

    def _normal(self, *shape: int) -> Complex:
        return self.random.normal(0, 0.5**0.5, (*shape, 2)).view(np.complex128)[..., 0]

    def _between(self, least: float, most: float) -> Real:
        """For each cell, evenly in the logarithm."""
        return np.exp(self.random.uniform(np.log(least), np.log(most), (self.cells, 1)))

    def _turn(self) -> Complex:
        return np.asarray(np.exp(2j * np.pi * self.random.random((self.cells, 1))), np.complex128)

    def _sometimes(self, chance: float) -> NDArray[np.bool_]:
        return self.random.random((self.cells, 1)) < chance
