"""The parts of `strata`. Arrays are (batch, depth, time, channel), less the axes they lack."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from oceanahead.ocean.times import YEAR_DAYS

# Days: the year and two overtones, then the M2 and K1 tides (the latter stands for the sun too).
PERIODS = (YEAR_DAYS, YEAR_DAYS / 2, YEAR_DAYS / 3, 0.5175251, 0.9972696)
YEARLY = 3
KNOTS = 48
TINY = 1e-6


def squash(values: Tensor) -> Tensor:
    """Linear near zero and a square root far from it, so that outliers stay in range."""
    return values / torch.sqrt(1 + values.abs())


def cycles(days: Tensor) -> Tensor:
    """The cosine of each period's phase, then each sine, on a new last axis."""
    turns = torch.stack([days / period for period in PERIODS], -1)
    phase = 2 * math.pi * (turns - turns.floor())
    return torch.cat([phase.cos(), phase.sin()], -1)


def weighted_mean(values: Tensor, weight: Tensor, dim: int = -1) -> Tensor:
    """The mean along `dim`, which is kept; zero where nothing has weight."""
    return (values * weight).sum(dim, keepdim=True) / (weight.sum(dim, keepdim=True) + TINY)


class Gated(nn.Module):
    """A gated two-layer perceptron. The gate makes products, such as lag correlations, cheap."""

    def __init__(self, inputs: int, hidden: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.gate = nn.Linear(inputs, hidden)
        self.value = nn.Linear(inputs, hidden)
        self.out = nn.Linear(hidden, outputs)
        with torch.no_grad():
            self.out.weight.mul_(gain)
            self.out.bias.zero_()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)  # onnxruntime fuses the bias of a plain matrix product alone
        out: Tensor = self.out(functional.silu(self.gate(rows)) * self.value(rows))
        return out.reshape(*inputs.shape[:-1], out.shape[-1])


class Column:
    """Averages over neighbouring depths that do not depend on how finely they are sampled.

    Levels talk through a fixed number of knots, so the cost is linear in levels.
    """

    # In units of the logarithm of depth: about 4%, 12% and 40% of the way to the surface.
    WIDTHS = (0.04, 0.12, 0.4)

    def __init__(self, depth: Tensor) -> None:
        self.depth, self.height = depth, torch.log1p(depth / 30)
        top, bottom = self.height.amin(1, keepdim=True), self.height.amax(1, keepdim=True)
        knots = top + (bottom - top) * torch.linspace(0, 1, KNOTS, device=depth.device)
        offset = self.height[:, :, None] - knots[:, None]
        self.near = [torch.softmax(-((offset / width) ** 2) / 2, -1) for width in self.WIDTHS]
        self.above = torch.softmax(-((offset / 0.25 - 1) ** 2), -1)
        self.below = torch.softmax(-((offset / 0.25 + 1) ** 2), -1)

    def mean(self, values: Tensor, weight: Tensor, width: int, side: Tensor | None = None) -> Tensor:
        """The weighted mean of (batch, depth, any) around each level, or to one `side` of it."""
        gather = self.near[width].transpose(1, 2)
        scatter = self.near[width] if side is None else side
        return scatter @ (gather @ (values * weight)) / (scatter @ (gather @ weight) + TINY)

    def means(self, values: Tensor, weight: Tensor) -> list[Tensor]:
        """The mean at each width."""
        return [self.mean(values, weight, width) for width in range(len(self.WIDTHS))]


class ColumnBlock(nn.Module):
    """Updates each level's state from its own, its neighbours' and the whole column's."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.message = nn.Linear(width, 5 * (width // 4))
        self.update = Gated(width + 5 * (width // 4), width, width)

    def forward(self, state: Tensor, column: Column, present: Tensor) -> Tensor:
        own = self.norm(state)
        near, far, above, below, whole = self.message(own).chunk(5, -1)
        heard = [
            column.mean(near, present, 1),
            column.mean(far, present, 2),
            column.mean(above, present, 1, column.above),
            column.mean(below, present, 1, column.below),
            weighted_mean(whole, present, 1).expand_as(whole),
        ]
        update: Tensor = self.update(torch.cat([own, *heard], -1))
        return state + update


class Window(NamedTuple):
    """A window of profiles, centred and scaled level by level."""

    anomaly: Tensor  # zero where not seen
    seen: Tensor
    paired: Tensor  # seen, with an earlier value at the same level
    previous: Tensor  # the index of that value
    last: Tensor  # the index of each level's last value
    mean: Tensor
    scale: Tensor  # the usual change from one profile to the next, in m/s

    @classmethod
    def of(cls, sound_speed: Tensor, column: Column) -> "Window":
        """Normalise up to 128 profiles that hold NaN where a value is missing."""
        missing = sound_speed.isnan()
        seen = (~missing).float()
        latest = seen * torch.ones_like(seen).cumsum(-1)
        for shift in (1, 2, 4, 8, 16, 32, 64):  # a running maximum, which ONNX lacks
            latest = torch.maximum(latest, functional.pad(latest, (shift, 0))[..., :-shift])
        earlier = functional.pad(latest, (1, 0))[..., :-1]
        paired = seen * (earlier > 0)
        previous, last = ((index - 1).clamp_min(0).long() for index in (earlier, latest[..., -1:]))

        speed = torch.where(missing, 0.0, sound_speed - 1500)
        mean = weighted_mean(speed, seen)
        change = weighted_mean((speed - speed.gather(-1, previous)).abs(), paired)
        pairs = paired.sum(-1, keepdim=True)
        # A level with few values borrows its scale from its neighbours, then from the column.
        log_change = (change + 0.003).log()
        whole = weighted_mean(log_change, pairs, 1)
        nearby = whole + column.mean(log_change - whole, pairs, 1)
        scale = (pairs * change + 2 * nearby.exp()) / (pairs + 2) + 0.003
        return cls(seen * (speed - mean) / scale, seen, paired, previous, last, mean + 1500, scale)

    @property
    def present(self) -> Tensor:
        """Whether each level has any value."""
        return self.seen.amax(-1, keepdim=True)

    def before(self, values: Tensor) -> Tensor:
        """Each value's predecessor at its level; zero where it has none."""
        return values.gather(-1, self.previous) * self.paired

    def change(self, values: Tensor) -> Tensor:
        """Each value less its predecessor; zero where it has none."""
        return values * self.paired - self.before(values)


def fit_cycles(
    window: Window, waves: Tensor, memory: Tensor, weight: Tensor, precision: Tensor
) -> tuple[Tensor, Tensor]:
    """Bayesian regression of each level on `waves` (batch, time, wave), under red noise.

    `memory` is each error's correlation with the one before, `weight` its inverse variance and
    `precision` that of the prior. Returns the coefficients and their posterior precisions.
    """
    count = waves.shape[-1]
    design = waves[:, None].expand(-1, window.seen.shape[1], -1, -1)
    rows = torch.cat([design, window.anomaly[..., None]], -1)
    earlier = rows.gather(2, window.previous[..., None].expand_as(rows))
    rows = rows - (memory * window.paired)[..., None] * earlier
    weighted = rows[..., :count] * (weight * window.seen)[..., None]
    identity = torch.eye(count, count + 1, device=waves.device)
    system = weighted.transpose(-1, -2) @ rows
    # The ridge grows with the data, so that float32 elimination stays well conditioned.
    information = (system * identity).sum(-1)
    ridge = precision + 1e-4 * information.amax(-1, keepdim=True)
    # Levels go last, where they make long rows for the CPU's vector units.
    system = (system + ridge[..., None] * identity).permute(2, 3, 0, 1).flatten(2)
    for pivot in range(count):  # Gauss-Jordan elimination: ONNX has no solver
        row = system[pivot]
        factors = system[:, pivot : pivot + 1] - identity[:, pivot, None, None]
        system = system - factors * (row / row[pivot])
    return system[:, -1].mT.reshape(information.shape), information + ridge
