"""H-LSTM: an LSTM and a dense head on each depth layer's own series."""

import torch
from torch import Tensor, nn

from oceanahead_training.networks.members import LEAST_SPREAD, Dense, lstm_step

# Wider states than this train faster on a CPU one layer at a time.
_WIDEST_BATCHED = 32


class LayerLstms(nn.Module):
    """The paper's form: separate weights for each layer of one site."""

    def __init__(self, layers: int, hidden: int) -> None:
        super().__init__()
        self.from_speed = Dense(layers, 1, 4 * hidden)
        self.from_state = Dense(layers, hidden, 4 * hidden)
        self.head = Dense(layers, hidden, 1)
        self.batched = hidden <= _WIDEST_BATCHED

    def forward(self, windows: Tensor) -> Tensor:
        batched = self.batched or windows.is_cuda or not self.training
        forecast: Tensor = self.head(self._together(windows) if batched else self._in_turn(windows))
        return forecast

    def _together(self, windows: Tensor) -> Tensor:
        first, *later = self.from_speed(windows).unbind(1)
        hidden, cell = lstm_step(first + self.from_state.bias, None)
        for gates in later:
            hidden, cell = lstm_step(gates + self.from_state(hidden), cell)
        return hidden

    def _in_turn(self, windows: Tensor) -> Tensor:
        """The same states, from torch's own LSTM on one layer at a time."""
        size = self.from_state.weight.shape[1]
        start = (windows.new_zeros(1, windows.shape[2], size),) * 2
        open_forget_gate = windows.new_tensor([0, 1, 0, 0]).repeat_interleave(size)
        inputs, states = self.from_speed.weight.mT.contiguous(), self.from_state.weight.mT.contiguous()
        biases = (self.from_speed.bias + self.from_state.bias)[:, 0]
        return torch.cat(
            [
                torch.lstm(series, start, [*weights, open_forget_gate], True, 1, 0.0, True, False, False)[1]
                for series, *weights in zip(windows, inputs, states, biases, strict=True)
            ]
        )


class SharedLstm(nn.Module):
    """The bundled form: one LSTM for every layer of any site, each normalised by its own window."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(1, hidden)
        self.head = nn.Linear(hidden, 1)

    def forward(self, sound_speed: Tensor) -> tuple[Tensor]:
        last = sound_speed[-1:]
        # Float32 keeps more of a difference than of 1,500 m/s.
        change = sound_speed - last
        departure = change - change.mean(0)
        spread = (departure.square().mean(0) + LEAST_SPREAD**2).sqrt()
        hidden = self._last_state((departure / spread)[..., None])
        return (last + spread * self.head(hidden)[..., 0],)

    def _last_state(self, series: Tensor) -> Tensor:
        if not torch.onnx.is_in_onnx_export():
            state: Tensor = self.lstm(series)[1][0]
            return state
        # The exporter would fix the window's length. ONNX orders the gates: input, output, forget, cell.
        inputs, states, *biases = (
            values.unflatten(0, (4, -1))[[0, 3, 1, 2]].flatten(0, 1)[None] for values in self.lstm.parameters()
        )
        length, layers, size = series.shape[0], series.shape[1], self.lstm.hidden_size
        return torch.onnx.ops.symbolic_multi_out(
            "LSTM",
            (series, inputs, states, torch.cat(biases, 1)),
            {"hidden_size": size},
            dtypes=[series.dtype] * 2,
            shapes=[(length, 1, layers, size), (1, layers, size)],
        )[1]
