"""The tidal waves that `ebb` fits: each a constituent, with those that a month is too short to tell from it."""

from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from oceanahead.physics.tides import CONSTITUENTS


class Line(NamedTuple):
    frequency: float
    phase: float
    amplitude: float


Wave = list[Line]

# Spring tides follow the new and the full moon by about this long.
_AGE_OF_TIDE_HOURS = 24
_WEAKEST_LINE = 0.1


def _inferred(*names: str) -> Wave:
    """The first constituent, with the others in their equilibrium ratios to it."""
    main = CONSTITUENTS[names[0]]
    lines = [CONSTITUENTS[name] for name in names]
    return [
        Line(c.frequency, c.phase - (c.frequency - main.frequency) * _AGE_OF_TIDE_HOURS, c.amplitude / main.amplitude)
        for c in lines
    ]


def _compound(*parents: Wave) -> Wave:
    """What shallow water makes of several waves: their product."""
    lines = []
    for factors in product(*parents):
        frequencies, phases, amplitudes = zip(*factors, strict=True)
        lines.append(Line(sum(frequencies), sum(phases), prod(amplitudes)))
    return [line for line in lines if abs(line.amplitude) > _WEAKEST_LINE]


_O1, _K1 = _inferred("O1", "O1n"), _inferred("K1", "K1n", "P1")
_N2, _M2, _S2 = _inferred("N2", "NU2"), _inferred("M2"), _inferred("S2", "K2", "K2n", "T2")

# Each wave, with its usual size beside the largest of its species.
WAVES: dict[str, tuple[Wave, float]] = {
    # A whole species as one wave is what tells springs from neaps in a window of a few days.
    "diurnal": (_inferred("K1", "K1n", "P1", "O1", "O1n", "Q1", "J1", "NO1"), 0.7),
    "Q1": (_inferred("Q1", "Q1n", "RHO1"), 0.1),
    "O1": (_O1, 0.4),
    "NO1": (_inferred("NO1"), 0.05),
    "K1": (_K1, 0.5),
    "J1": (_inferred("J1"), 0.05),
    "OO1": (_inferred("OO1"), 0.04),
    "semidiurnal": (_inferred("M2", "N2", "NU2", "S2", "K2", "K2n", "2N2", "L2"), 0.6),
    "EPS2": (_inferred("EPS2"), 0.02),
    "MU2": (_inferred("MU2"), 0.06),
    "N2": (_N2, 0.08),
    "M2": (_M2, 0.5),
    "L2": (_inferred("L2", "LDA2"), 0.06),
    "S2": (_S2, 0.12),
    "MO3": (_compound(_M2, _O1), 0.7),
    "MK3": (_compound(_M2, _K1), 0.7),
    "MN4": (_compound(_M2, _N2), 0.3),
    "M4": (_compound(_M2, _M2), 0.8),
    "MS4": (_compound(_M2, _S2), 0.5),
    "2MO5": (_compound(_M2, _M2, _O1), 0.7),
    "2MK5": (_compound(_M2, _M2, _K1), 0.7),
    "2MN6": (_compound(_M2, _M2, _N2), 0.3),
    "M6": (_compound(_M2, _M2, _M2), 0.7),
    "2MS6": (_compound(_M2, _M2, _S2), 0.6),
}
FREQUENCIES = np.array([wave[0].frequency for wave, _ in WAVES.values()])
USUAL_SIZES = np.array([size for _, size in WAVES.values()])
SPECIES = np.rint(FREQUENCIES / (CONSTITUENTS["M2"].frequency / 2)).astype(int)
"""Cycles in a lunar day."""


class Waves(nn.Module):
    frequency: Tensor
    phase: Tensor
    amplitudes: Tensor

    def __init__(self) -> None:
        super().__init__()
        lines = [(line, column) for column, (wave, _) in enumerate(WAVES.values()) for line in wave]
        amplitudes = torch.zeros(len(lines), len(WAVES))
        for row, (line, column) in enumerate(lines):
            amplitudes[row, column] = line.amplitude
        self.register_buffer("frequency", torch.tensor([line.frequency for line, _ in lines], dtype=torch.float64))
        self.register_buffer("phase", torch.tensor([line.phase for line, _ in lines], dtype=torch.float64))
        self.register_buffer("amplitudes", amplitudes)

    def forward(self, origin: Tensor, hours: Tensor) -> Tensor:
        """(hour, column): every wave's cosine, then its sine. `hours` count from `origin`, and that from EPOCH."""
        cycles = self.phase + self.frequency * origin
        fraction = (cycles - cycles.long()).float()
        angle = 2 * torch.pi * (fraction + hours[:, None] * self.frequency.float())
        return torch.cat([angle.cos() @ self.amplitudes, angle.sin() @ self.amplitudes], -1)
