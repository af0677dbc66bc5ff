"""H-LSTM: an LSTM and a dense head on each depth layer's own series."""

from torch import Tensor, nn

from oceanahead_training.networks.members import Dense, lstm_step


class LayerLstms(nn.Module):
    """The paper's form: separate weights for each layer of one site."""

    def __init__(self, layers: int, hidden: int) -> None:
        super().__init__()
        self.from_speed = Dense(layers, 1, 4 * hidden)
        self.from_state = Dense(layers, hidden, 4 * hidden)
        self.head = Dense(layers, hidden, 1)

    def forward(self, windows: Tensor) -> Tensor:
        first, *later = self.from_speed(windows).unbind(1)
        hidden, cell = lstm_step(first, None)
        for gates in later:
            hidden, cell = lstm_step(gates + self.from_state(hidden), cell)
        forecast: Tensor = self.head(hidden)
        return forecast
