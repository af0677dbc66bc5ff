"""The sound speed paper's baselines: the mean, a polynomial and a feed-forward network."""

import numpy as np
import torch
from torch import Tensor, nn

from oceanahead_training.networks.members import Dense


class Polynomial(nn.Module):
    """The least-squares polynomial in time through the window, one step on. Degree 0 is the mean."""

    weights: Tensor

    def __init__(self, window: int, degree: int) -> None:
        super().__init__()
        powers = np.vander(np.linspace(-1, 1, window + 1), degree + 1)
        weights = powers[-1] @ np.linalg.pinv(powers[:-1])
        self.register_buffer("weights", torch.tensor(weights, dtype=torch.float32)[:, None, None])

    def forward(self, windows: Tensor) -> Tensor:
        # The weights sum to 1, and float32 keeps more of a difference than of 1,500 m/s.
        return windows[:, -1] + (self.weights * (windows - windows[:, -1:])).sum(1)


class FeedForward(nn.Module):
    """The paper's "BP" network, for each layer."""

    def __init__(self, layers: int, window: int, hidden: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(Dense(layers, window, hidden), nn.Tanh(), Dense(layers, hidden, 1))

    def forward(self, windows: Tensor) -> Tensor:
        forecast: Tensor = self.layers(windows.squeeze(-1).mT)
        return forecast
