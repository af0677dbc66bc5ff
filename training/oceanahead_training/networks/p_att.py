"""P-ATT and W-P-ATT: the forecast is a weighted average of the window."""

import torch
from torch import Tensor, nn

from oceanahead_training.networks.members import glorot

# Ten terms of exp(80) × 10 m/s still fit in float32.
_LARGEST_SCORE = 80.0


class PureAttention(nn.Module):
    """A dense layer over the days gives softmax weights α. With `omega`, the largest α takes that share."""

    def __init__(self, members: int, window: int, omega: float = 0.0) -> None:
        super().__init__()
        self.weight = glorot(members, window, window)
        self.bias = nn.Parameter(torch.zeros(members, window, 1))
        self.omega = omega

    def forward(self, windows: Tensor) -> Tensor:
        forecast = self._train(windows.flatten(2)) if self.training else self._serve(windows.flatten(2))
        return forecast.reshape(windows.shape[0], *windows.shape[2:])

    def _train(self, days: Tensor) -> Tensor:
        """P-ATT alone: W-P-ATT is not trained, but reweights a trained P-ATT."""
        return (torch.baddbmm(self.bias, self.weight, days).softmax(1) * days).sum(1)

    def _serve(self, days: Tensor) -> Tensor:
        """Softmax spelled out, as onnxruntime's own is three times slower on a leading axis."""
        # Scores count from the last day's, so the sum of their exponentials is at least 1.
        scores = torch.baddbmm(self.bias - self.bias[:, -1:], self.weight - self.weight[:, -1:], days)
        shares = scores.clamp(max=_LARGEST_SCORE).exp()
        ones = torch.ones_like(self.bias).mT
        average = (ones @ (shares * days)) / (ones @ shares)
        if not self.omega:
            return average
        return (1 - self.omega) * average + self.omega * days.gather(1, scores.argmax(1, keepdim=True))
