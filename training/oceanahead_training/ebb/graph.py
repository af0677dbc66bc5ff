"""`ebb` with the inputs and outputs of an hourly model."""

import torch
from torch import Tensor, nn

from oceanahead.inference.manifest import Manifest
from oceanahead_training.ebb.network import Ebb
from oceanahead_training.ebb.samples import Sampler
from oceanahead_training.ebb.waves import Waves
from oceanahead_training.ebb.window import AHEAD, LEADS, PAST, WINDOW
from oceanahead_training.export import Example

MANIFEST = Manifest(
    name="ebb",
    task="current",
    step="1h",
    description="Any place's currents by the hour, with the tide: 10 days, each hour with a standard deviation.",
    window=WINDOW // 24,
    shortest_window=2,
    steps=AHEAD // 24,
    takes_gaps=True,
    rank=1,
)


class HourlyGraph(nn.Module):
    def __init__(self, network: Ebb) -> None:
        super().__init__()
        self.network, self.waves = network, Waves()
        self.hours = nn.Buffer(torch.cat([PAST, LEADS]))

    def forward(self, currents: Tensor, inertial: Tensor, origin: Tensor) -> tuple[Tensor, ...]:
        """`currents` is (cell, component, hour) with NaN in gaps; its last hour is `origin` after the tides' epoch."""
        gaps = currents.isnan()
        seen = 1 - gaps[:, :1].float()
        return tuple(self.network(torch.where(gaps, 0, currents), seen, self.waves(origin, self.hours), inertial))


def examples() -> list[Example]:
    """Simulated cells and, as the cases that divide by zero, one of still water and one that flows along a line."""
    batch = Sampler([], seed=0).simulated(8)
    # The simulator's speeds have no unit.
    currents = batch.currents / batch.currents.abs().amax([1, 2], keepdim=True) / 2
    currents[0], currents[1, 1] = 0, 0
    currents = torch.where(batch.seen > 0, currents, torch.nan)
    origin = torch.tensor(200_000.0, dtype=torch.float64)
    return [{"currents": currents[:cells], "inertial": batch.inertial[:cells], "origin": origin} for cells in (8, 1)]
