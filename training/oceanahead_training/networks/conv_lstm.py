"""ConvLSTM-F and A-ConvLSTM: an LSTM whose gates are convolutions along a group's points."""

import torch
from torch import Tensor, nn

from oceanahead_training.networks.members import Dense, lstm_step

KERNEL = 5


class ConvLstm(nn.Module):
    """Every day's state goes to a dense layer: flattened, or with `attention`, as an average over days."""

    def __init__(self, members: int, window: int, points: int, filters: int, attention: bool) -> None:
        super().__init__()
        state = points // KERNEL * filters
        self.from_points = Dense(members, KERNEL, 4 * filters)
        self.from_state = Dense(members, KERNEL * filters, 4 * filters)
        self.attention = Dense(members, window, window) if attention else None
        self.head = Dense(members, state if attention else window * state, points)

    def forward(self, windows: Tensor) -> Tensor:
        # With the stride equal to the kernel, a convolution is a dense layer on each run of points.
        days = self.from_points(windows.unflatten(-1, (-1, KERNEL))).unbind(1)
        hidden, cell = lstm_step(days[0] + self.from_state.bias[:, None], None)
        states = [hidden]
        for gates in days[1:]:
            hidden, cell = lstm_step(gates + self.from_state(_with_neighbours(hidden)), cell)
            states.append(hidden)
        history = torch.stack(states, -1).flatten(2, 3)
        if self.attention is not None:
            history = (self.attention(history).softmax(-1) * history).sum(-1)
        forecast: Tensor = self.head(history.flatten(2))
        return forecast


def _with_neighbours(hidden: Tensor) -> Tensor:
    """Each position's filters beside those of the kernel's other positions, with zeros past the ends."""
    padded = nn.functional.pad(hidden, (0, 0, KERNEL // 2, KERNEL // 2))
    return torch.cat([padded[:, :, start : start + hidden.shape[2]] for start in range(KERNEL)], -1)
