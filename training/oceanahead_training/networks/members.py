"""Layers for many small models that share no weight, but train and run as one tensor.

The papers fit a model to each group of points or each depth layer: here, a member. Their networks all map
windows on (member, time, sample, point) to the next values on (member, sample, point).
"""

import torch
from torch import Tensor, nn

# In m/s: a layer that never changes must not be divided by zero.
LEAST_SPREAD = 1e-3


class Dense(nn.Module):
    """A linear layer for each member, on the last axis of (member, ..., inputs)."""

    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = glorot(members, inputs, outputs)
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, values: Tensor) -> Tensor:
        rows = torch.baddbmm(self.bias, values.flatten(1, -2), self.weight)
        return rows.reshape(*values.shape[:-1], -1)


class Standardised(nn.Module):
    """`network`, which works on values of zero mean and unit spread, as one that works in m/s."""

    mean: Tensor
    spread: Tensor

    def __init__(self, network: nn.Module, values: Tensor, weights: Tensor) -> None:
        """The statistics are those of `values`, on (member, sample, point), where `weights` is not zero."""
        super().__init__()
        self.network = network
        values, weights = values.double(), weights.double()
        mean = (weights * values).sum(1, keepdim=True) / weights.sum(1, keepdim=True).clamp(min=1)
        variance = (weights * (values - mean) ** 2).sum((1, 2)) / weights.sum((1, 2)).clamp(min=1)
        self.register_buffer("mean", mean.float())
        self.register_buffer("spread", variance.sqrt().clamp(min=LEAST_SPREAD).float()[:, None, None])

    def forward(self, windows: Tensor) -> Tensor:
        standard: Tensor = self.network((windows - self.mean[:, None]) / self.spread[:, None])
        return self.mean + self.spread * standard


def glorot(members: int, rows: int, columns: int) -> nn.Parameter:
    bound = (6 / (rows + columns)) ** 0.5
    return nn.Parameter(torch.empty(members, rows, columns).uniform_(-bound, bound))


def lstm_step(gates: Tensor, cell: Tensor | None) -> tuple[Tensor, Tensor]:
    """The next hidden and cell state, from the four gates side by side on the last axis."""
    admit, forget, candidate, emit = gates.chunk(4, -1)
    admitted = admit.sigmoid() * candidate.tanh()
    # The forget gate starts open, so that early days reach the loss.
    cell = admitted if cell is None else (forget + 1).sigmoid() * cell + admitted
    return emit.sigmoid() * cell.tanh(), cell
