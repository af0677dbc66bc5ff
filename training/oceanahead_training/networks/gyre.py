"""`gyre`: one network that forecasts any region's currents from the window alone."""

from itertools import product

import torch
from torch import Tensor, nn

from .gyre_features import FAR_FEATURES, FAR_REACH, NEAR_FEATURES, NEAR_REACH, Reader, Reading, mix, shifted

STEPS = 10
WIDTH, HIDDEN, PATTERNS = 48, 64, 8
# Far features join after the wide blocks, so that their distances do not add up.
EARLY_DILATIONS, LATE_DILATIONS = (1, 2, 4, 8), (1, 2)
REACH = max(NEAR_REACH + sum(EARLY_DILATIONS), FAR_REACH) + sum(LATE_DILATIONS)
_HEAD_ROWS = slice(2 * PATTERNS), slice(2 * PATTERNS, -2), slice(-2, None)


class Block(nn.Module):
    """Gather from neighbours, then multiply features in pairs, as advection and correlation need."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.gather = nn.Conv2d(WIDTH, WIDTH, 3, padding=dilation, dilation=dilation, groups=WIDTH, bias=False)
        self.gate, self.value = nn.Linear(WIDTH, HIDDEN), nn.Linear(WIDTH, HIDDEN)
        self.out = nn.Linear(HIDDEN, WIDTH)

    def forward(self, state: Tensor, linked: Tensor) -> Tensor:
        near = state + self._gathered(state * linked)
        return state + _each_cell(self.out, _each_cell(self.gate, near).tanh() * _each_cell(self.value, near))

    def _gathered(self, state: Tensor) -> Tensor:
        if not state.is_cuda:
            return self.gather.forward(state)
        # The same sum, which compiles to a faster kernel than cuDNN's.
        apart = self.gather.dilation[0]
        taps = shifted(state, list(product((-apart, 0, apart), (-apart, 0, apart))))
        weights: list[Tensor] = list(self.gather.weight.flatten(1).T[..., None, None])
        terms = [tap * weight for tap, weight in zip(taps, weights, strict=True)]
        return sum(terms[1:], terms[0]).to(state.dtype)


class Gyre(nn.Module):
    """Reads a window into a state for each cell. The state then chooses, for each step, how to scale
    and turn a few linear patterns of the past changes, and their sum is the forecast change."""

    def __init__(self) -> None:
        super().__init__()
        self.reader = Reader()
        self.near_state, self.far_state = nn.Linear(NEAR_FEATURES, WIDTH), nn.Linear(FAR_FEATURES, WIDTH)
        self.near_patterns = nn.Linear(NEAR_FEATURES, 2 * PATTERNS)
        self.far_patterns = nn.Linear(FAR_FEATURES, 2 * PATTERNS)
        self.early = nn.ModuleList(Block(dilation) for dilation in EARLY_DILATIONS)
        self.late = nn.ModuleList(Block(dilation) for dilation in LATE_DILATIONS)
        self.head = nn.Parameter(0.01 * torch.randn(STEPS, 2 * PATTERNS + 4, WIDTH))
        self.head_bias = nn.Parameter(torch.zeros(STEPS, 2 * PATTERNS + 4))

    def forecast(self, reading: Reading, steps: int = STEPS) -> tuple[Tensor, Tensor]:
        """The mean and standard deviation as (batch, step, u or v, y, x), from what `reader` made of a window."""
        state = _each_cell(self.near_state, reading.near)
        linked = mix(reading.linked, state.new_ones(WIDTH, 1))
        for block in self.early:
            state = block(state, linked)
        state = state + _each_cell(self.far_state, reading.far)
        for block in self.late:
            state = block(state, linked)
        patterns = _each_cell(self.near_patterns, reading.near) + _each_cell(self.far_patterns, reading.far)
        east, north = patterns.float()[:, None].split([PATTERNS, PATTERNS], 2)
        # Each pattern's weight along itself, and then each one's weight across.
        weights, direct, spread = (self._head(state, steps, rows) for rows in _HEAD_ROWS)
        to_east, to_north = torch.cat([east, -north], 2), torch.cat([north, east], 2)
        change = torch.stack([(weights * to_east).sum(2), (weights * to_north).sum(2)], 2)
        lead = torch.arange(1, steps + 1, device=state.device).sqrt()[:, None, None, None]
        unit = lead * reading.scale[:, None]
        return reading.last[:, None] + unit * (change + direct), 0.5 * unit * (4 * (spread / 4).tanh()).exp()

    def _head(self, state: Tensor, steps: int, rows: slice) -> Tensor:
        """(batch, step, row, y, x)"""
        matrix, bias = self.head[:steps, rows].flatten(0, 1), self.head_bias[:steps, rows].flatten()
        return torch.unflatten(mix(state, matrix, bias).float(), 1, (steps, -1))


def _each_cell(layer: nn.Linear, values: Tensor) -> Tensor:
    return mix(values, layer.weight, layer.bias)
