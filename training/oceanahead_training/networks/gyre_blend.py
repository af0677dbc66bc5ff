"""`gyre`'s last step: a blend of the network's forecast with damped persistence.

The network expects eddies. Where the window shows a steady flow with short-lived changes, as in a strait,
three lines of arithmetic do better, and the blend leans on them.
"""

import torch
from torch import Tensor, nn

from .gyre_features import Reading

CUES = ("correlation", "one_sidedness", "neighbours", "expected_error")
# A few days show neither a mean nor a correlation. Between these counts, damped persistence comes into its share.
_TOO_FEW_DAYS, _ENOUGH_DAYS = 3, 15
_LEAST_UNKNOWN = 0.01  # of the variance, however well one day has followed another


class Blend(nn.Module):
    """A logistic function of `CUES` gives damped persistence its share, for each cell and step."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.ParameterDict({name: torch.tensor(0.0) for name in CUES})
        self.bias = nn.Parameter(torch.tensor(-2.0))

    def forward(self, reading: Reading, mean: Tensor, std: Tensor) -> Tensor:
        """`mean`, `std` and the result are (batch, step, u or v, y, x)."""
        return mean + self.share(cues(reading, std)) * (damped_persistence(reading, mean.shape[1]) - mean)

    def share(self, cues: dict[str, Tensor]) -> Tensor:
        earned = ((cues["days_seen"] - _TOO_FEW_DAYS) / (_ENOUGH_DAYS - _TOO_FEW_DAYS)).clamp(0, 1)
        return earned * sum((self.weights[name] * cues[name] for name in CUES), self.bias).sigmoid()


def cues(reading: Reading, std: Tensor) -> dict[str, Tensor]:
    """Each broadcasts to (batch, step, 1, y, x)."""
    steps = std.shape[1]
    of_network = (std * std).sum(2, keepdim=True)
    of_damped = reading.variance[:, None] * (_LEAST_UNKNOWN + 1 - _kept(reading, steps) ** 2)
    return {
        "correlation": reading.correlation[:, None],
        "one_sidedness": reading.one_sidedness[:, None],
        "days_seen": reading.days_seen[:, None],
        # Neighbours show the network what is on its way, which tells most about the first days.
        "neighbours": reading.linked[:, None] / _lead(steps, std),
        # From -1, where the network expects to miss by far less than damped persistence would, to 1.
        "expected_error": (of_network - of_damped) / (of_network + of_damped),
    }


def damped_persistence(reading: Reading, steps: int) -> Tensor:
    return reading.mean[:, None] + _kept(reading, steps) * (reading.last - reading.mean)[:, None]


def _kept(reading: Reading, steps: int) -> Tensor:
    """The correlation to the power of the lead, as onnxruntime computes it fastest."""
    return (reading.correlation[:, None].clamp(min=1e-6).log() * _lead(steps, reading.last)).exp()


def _lead(steps: int, like: Tensor) -> Tensor:
    return torch.arange(1, steps + 1, dtype=like.dtype, device=like.device)[:, None, None, None]
