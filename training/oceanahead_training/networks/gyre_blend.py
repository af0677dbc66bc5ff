"""`gyre`'s last step: a blend of the network's forecast with damped persistence.

The network expects eddies. Where the window shows a steady flow with short-lived changes, as in a strait,
three lines of arithmetic do better, and the blend leans on them.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .gyre_features import STILL, Reading

# A few days show neither a mean nor a correlation. Between these counts, damped persistence comes into its share.
_TOO_FEW_DAYS, _ENOUGH_DAYS = 3, 15
# The forecasts half disagree where their squared difference is this share of the network's variance.
_HALF_DISAGREEMENT = 0.3


class Cues(NamedTuple):
    """Each broadcasts to (batch, step, 1, y, x). All but the count of days run from 0 to 1."""

    days_seen: Tensor
    linked: Tensor
    correlation: Tensor
    one_sidedness: Tensor
    steadiness: Tensor
    """The mean flow's share of the window's energy."""
    disagreement: Tensor
    """Where the network foresees much that damped persistence does not, leaning on that costs most."""


class Blend(nn.Module):
    """A logistic function of the cues gives damped persistence its share, for each cell and step."""

    def __init__(self) -> None:
        super().__init__()
        # A bias and four weights for a cell that stands alone, and others for one with neighbours.
        self.alone, self.linked = (nn.Parameter(torch.zeros(5, 1, 1, 1)) for _ in range(2))

    def forward(self, reading: Reading, mean: Tensor, std: Tensor) -> Tensor:
        """`mean`, `std` and the result are (batch, step, u or v, y, x)."""
        to_damped = damped_persistence(reading, mean.shape[1]) - mean
        return mean + self.share(cues_of(reading, to_damped, std)) * to_damped

    def share(self, cues: Cues) -> Tensor:
        linked = cues.linked
        logit, *weights = (self.alone * (1 - linked) + self.linked * linked).split(1, 1)
        for weight, cue in zip(weights, cues[2:], strict=True):
            logit = logit + weight * cue
        earned = ((cues.days_seen - _TOO_FEW_DAYS) / (_ENOUGH_DAYS - _TOO_FEW_DAYS)).clamp(0, 1)
        return earned * torch.sigmoid(logit)


def cues_of(reading: Reading, to_damped: Tensor, std: Tensor) -> Cues:
    """`to_damped` is damped persistence less the network's forecast."""
    steady = _squared_length(reading.mean[:, None])
    apart = _squared_length(to_damped)
    return Cues(
        reading.days_seen[:, None],
        reading.linked[:, None],
        reading.correlation[:, None],
        reading.one_sidedness[:, None],
        steady / (steady + reading.variance[:, None]).clamp(min=STILL**2),
        apart / (apart + _HALF_DISAGREEMENT * _squared_length(std)),
    )


def damped_persistence(reading: Reading, steps: int) -> Tensor:
    lead = torch.arange(1, steps + 1, dtype=reading.last.dtype, device=reading.last.device)[:, None, None, None]
    # The correlation to the power of the lead, as onnxruntime computes it fastest.
    kept = (reading.correlation[:, None].clamp(min=1e-6).log() * lead).exp()
    return reading.mean[:, None] + kept * (reading.last - reading.mean)[:, None]


def _squared_length(vectors: Tensor) -> Tensor:
    return (vectors * vectors).sum(2, keepdim=True)
