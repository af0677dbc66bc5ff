"""The hours that `ebb` reads and forecasts, and what its parts all need to know of a window's gaps.

Currents are (cell, component, hour), and zero where `seen`, (cell, 1, hour), is zero.
"""

import torch
from torch import Tensor, nn

WINDOW, AHEAD = 720, 240
PAST = torch.arange(1.0 - WINDOW, 1)
LEADS = torch.arange(1.0, AHEAD + 1)
RECENT = 96
"""The hours that the Gaussian process is conditioned on. Its spectrum comes from the whole window."""
CONTEXT = 12
"""How many learned numbers sum up the way that a cell was sampled. The priors and the spread depend on them."""


def sampling_of(seen: Tensor) -> Tensor:
    """(cell, 6): how much of the window was seen, how long ago and how densely."""
    count = seen.sum(-1)
    age = -(seen @ PAST) / count
    lately = [seen[:, -hours:].mean(-1) for hours in (6, 24, RECENT)]
    adjacent = (seen[:, 1:] * seen[:, :-1]).sum(-1) / count
    # All are near zero for a full window.
    lengths = [(count / WINDOW).log() / 2, (2 * age / WINDOW + 0.01).log() / 2]
    return torch.stack([*lengths, *(share - 1 for share in (*lately, adjacent))], -1)


class SlowFlow(nn.Module):
    """A running mean over two days that skips gaps."""

    def __init__(self) -> None:
        super().__init__()
        distance = (PAST[:, None] + torch.arange(0.0, WINDOW + 1, 24)).abs()
        self.hats = nn.Buffer((1 - distance / 24).clamp(min=0))

    def forward(self, currents: Tensor, seen: Tensor) -> Tensor:
        return (currents @ self.hats / (seen @ self.hats + 0.5)) @ self.hats.T
