"""Batches to train on: windows of real and simulated currents, cut short, thinned and holed as users' are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from oceanahead.forecast.currents.hourly_window import has_enough
from oceanahead.physics.tides import inertial_frequency
from oceanahead_training.ebb.simulate import Sea
from oceanahead_training.ebb.waves import Waves
from oceanahead_training.ebb.window import AHEAD, LEADS, PAST, WINDOW

_SPAN = WINDOW + AHEAD
_NODAL_CYCLE_HOURS = 163_000


class Record(NamedTuple):
    """A real series: (cell, component, hour) with NaN in gaps, from `start` hours after the tides' epoch."""

    currents: Tensor
    start: float
    lat: float


class Batch(NamedTuple):
    currents: Tensor
    seen: Tensor
    waves: Tensor
    inertial: Tensor
    truth: Tensor
    background: Tensor
    """(cell): the variance of what is not tide, by which errors are weighed."""


class Sampler:
    def __init__(self, records: Sequence[Record], seed: int) -> None:
        self.random, self.waves, self.records = np.random.default_rng(seed), Waves(), records
        self.record_waves = [
            self.waves(torch.tensor(r.start, dtype=torch.float64), torch.arange(r.currents.shape[-1] * 1.0))
            for r in records
        ]
        self.backgrounds = [_background(r.currents, waves) for r, waves in zip(records, self.record_waves, strict=True)]

    def simulated(self, cells: int) -> Batch:
        origin = float(self.random.integers(_NODAL_CYCLE_HOURS))
        inertial = inertial_frequency(self.random.uniform(-75, 75, (cells, 1)))
        sea = Sea(self.random, cells, origin - WINDOW + 1, _SPAN)
        tide = sea.tide() * np.exp(self.random.uniform(np.log(0.05), np.log(20), (cells, 1)))
        background = sea.background(inertial) + sea.drifting(tide)
        quiet = np.where(self.random.random((cells, 1)) < 0.05, 0.02, 1)
        flow = torch.view_as_real(torch.tensor(tide + quiet * background, dtype=torch.complex64)).mT
        # Even with no background, the tide is not worth knowing to better than a few per cent.
        variance = (quiet * background).var(1) / 2 + 1e-3 * tide.var(1)
        return self._batch(
            flow,
            self.waves(torch.tensor(origin, dtype=torch.float64), torch.cat([PAST, LEADS])),
            inertial[:, 0] * (self.random.random(cells) < 0.9),
            torch.tensor(variance, dtype=torch.float32),
        )

    def real(self, cells: int) -> Batch:
        flows: list[Tensor] = []
        waves, inertial, backgrounds = [], [], []
        while len(flows) < cells:
            which = int(self.random.integers(len(self.records)))
            record = self.records[which]
            cell = self.random.integers(len(record.currents))
            first = self.random.integers(record.currents.shape[-1] - _SPAN)
            flow = record.currents[cell, :, first : first + _SPAN]
            if flow[0, WINDOW - 48 : WINDOW + 48].isfinite().sum() >= 72:
                flows.append(flow)
                waves.append(self.record_waves[which][first : first + _SPAN])
                inertial.append(inertial_frequency(record.lat))
                backgrounds.append(self.backgrounds[which][cell])
        return self._batch(torch.stack(flows), torch.stack(waves), np.array(inertial), torch.stack(backgrounds))

    def _batch(self, flow: Tensor, waves: Tensor, inertial: NDArray[np.float64], background: Tensor) -> Batch:
        measured = flow[:, :1, :WINDOW].isfinite()
        seen = measured & torch.tensor(np.stack([self._sampling() for _ in flow]))[:, None]
        seen = torch.where(torch.tensor(has_enough(seen[:, 0].numpy()))[:, None, None], seen, measured)
        currents = torch.where(seen, flow[..., :WINDOW], 0)
        return Batch(currents, seen.float(), waves, torch.tensor(inertial).float(), flow[..., WINDOW:], background)

    def _sampling(self) -> NDArray[np.bool_]:
        random, age = self.random, np.arange(WINDOW)[::-1]
        seen = np.ones(WINDOW, bool)
        if random.random() < 0.4:
            seen &= age < np.exp(random.uniform(np.log(44), np.log(WINDOW)))
        if random.random() < 0.2:
            seen &= age % random.choice([2, 3, 3, 6, 6]) == 0
        if random.random() < 0.25:
            length = np.exp(random.uniform(0, np.log(100)))
            lost = random.random(int(WINDOW / length) + 2) < random.random() ** 1.5
            seen &= ~lost[(age / length + random.random()).astype(int)] | (age < random.choice([0, 1, 24]))
        if random.random() < 0.05:
            seen &= age >= random.integers(1, 24)
        return seen


def _background(currents: Tensor, waves: Tensor) -> Tensor:
    """(cell): the variance left by a least-squares tide."""
    variances = []
    for cell in currents:
        seen = cell[0].isfinite()
        anomaly = (cell[:, seen] - cell[:, seen].mean(1, keepdim=True)).T.double()
        basis = waves[seen].double()
        variances.append((anomaly - basis @ torch.linalg.lstsq(basis, anomaly, driver="gelsd").solution).var())
    return torch.stack(variances).float()
