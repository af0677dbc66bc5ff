"""CNN-GRU: a convolution along a group's points, then a GRU over the days."""

from torch import Tensor, nn

from oceanahead_training.networks.conv_lstm import KERNEL
from oceanahead_training.networks.members import Dense


class CnnGru(nn.Module):
    def __init__(self, members: int, points: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.convolution = Dense(members, KERNEL, width)
        self.from_features = Dense(members, points // KERNEL * width, 3 * width)
        self.from_state = Dense(members, width, 3 * width)
        self.head = Dense(members, width, points)

    def forward(self, windows: Tensor) -> Tensor:
        features = self.convolution(windows.unflatten(-1, (-1, KERNEL))).relu().flatten(-2)
        hidden = windows.new_zeros(windows.shape[0], windows.shape[2], self.width)
        for day in self.from_features(features).unbind(1):
            reset, update, candidate = day.chunk(3, -1)
            held_reset, held_update, held = self.from_state(hidden).chunk(3, -1)
            candidate = (candidate + (reset + held_reset).sigmoid() * held).tanh()
            hidden = candidate + (update + held_update).sigmoid() * (hidden - candidate)
        forecast: Tensor = self.head(hidden)
        return forecast
