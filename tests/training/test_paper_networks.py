"""The batched networks against the papers' equations and against torch's own layers."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from oceanahead.inference.registry import Registry
from oceanahead_training.networks.baselines import Polynomial
from oceanahead_training.networks.cnn_gru import CnnGru
from oceanahead_training.networks.conv_lstm import ConvLstm
from oceanahead_training.networks.h_lstm import LayerLstms
from oceanahead_training.networks.p_att import PureAttention
from oceanahead_training.papers.fit import Schedule, fit, mean_squared_error
from oceanahead_training.papers.samples import Samples


def scrambled(network):
    """Biases start at zero, which would hide a fault in how they are added."""
    torch.manual_seed(0)
    for parameter in network.double().parameters():
        nn.init.normal_(parameter, std=0.4)
    return network.eval()


def papers_weights(alpha, omega):
    """Equations 3 to 10, on (B, S, T)."""
    ones = np.ones((1, alpha.shape[2]))
    max_alpha = alpha.max(axis=2, keepdims=True)  # 3
    dup_max_alpha = max_alpha @ ones  # 4
    zero_one_f = np.floor(alpha / dup_max_alpha)  # 5
    omega_one_f = zero_one_f * (1 - omega) + (alpha - alpha + omega)  # 6
    sum_alpha = (omega_one_f * alpha).sum(axis=2, keepdims=True)  # 7
    weighted_max = zero_one_f * (sum_alpha @ ones)  # 8
    weighted_non_max = (1 - omega_one_f) * alpha  # 9
    return weighted_max + weighted_non_max  # 10


@given(seed=st.integers(0, 999), omega=st.just(0.0) | st.floats(0, 0.999))
def test_w_p_att_is_equations_2_to_10(seed, omega):
    network = scrambled(PureAttention(1, 10, omega))
    cube = np.random.default_rng(seed).uniform(-3, 3, (4, 15, 10))
    scores = np.exp(cube @ network.weight[0].detach().numpy().T + network.bias[0, :, 0].detach().numpy())
    alpha = scores / scores.sum(axis=2, keepdims=True)
    windows = torch.tensor(cube).permute(2, 0, 1)[None]

    np.testing.assert_allclose(network(windows)[0].detach(), (papers_weights(alpha, omega) * cube).sum(2), atol=1e-9)
    np.testing.assert_allclose(network.train()(windows)[0].detach(), (alpha * cube).sum(2), atol=1e-9)


def test_a_tie_gives_the_extra_weight_to_one_day():
    network = PureAttention(1, 10, 0.7).eval()
    nn.init.zeros_(network.weight)
    assert papers_weights(np.full((1, 1, 10), 0.1), 0.7).sum() > 1
    assert network(torch.full((1, 10, 1, 1), 2.0)).item() == pytest.approx(2)


@pytest.mark.parametrize("name", ["p-att", "w-p-att"])
def test_bundled_attention_stays_within_each_cells_own_days(name):
    u = np.random.default_rng(0).choice(np.float32([-10, -1, 0, 10]), (10, 2, 30, 40))
    u[:, 1, 3, 4] = np.nan
    forecast = Registry().get("current", name).run({"u": u, "v": -u})["u_next"][0]
    assert np.argwhere(~np.isfinite(forecast)).tolist() == [[1, 3, 4]]
    assert not ((forecast < u.min(axis=0) - 1e-4) | (forecast > u.max(axis=0) + 1e-4)).any()


def test_bundled_h_lstm_does_not_follow_one_bad_cast():
    speed = 1500 + np.random.default_rng(0).normal(0, 0.5, (48, 47)).astype(np.float32)
    speed[:47] += 20 * np.diag((-1) ** np.arange(47))
    assert abs(Registry().get("ssp", "h-lstm").run({"sound_speed": speed})["sound_speed_next"] - 1500).max() < 4


def test_extreme_scores_do_not_overflow():
    network = PureAttention(1, 10).eval()
    nn.init.normal_(network.weight, std=50)
    assert network(10 * torch.randn(1, 10, 8, 15).sign()).abs().max() <= 10.001


def test_layer_lstms_are_the_same_batched_and_through_torchs_lstm():
    network, windows = scrambled(LayerLstms(3, 4)), torch.randn(3, 6, 5, 1).double()
    batched = network(windows)
    network.batched = False
    torch.testing.assert_close(network.train()(windows), batched)


def test_cnn_gru_is_a_convolution_and_a_gru():
    network, windows = scrambled(CnnGru(2, 15, 4)), torch.randn(2, 6, 5, 15).double()
    convolution, head = network.convolution, network.head
    gru = nn.GRU(12, 4).double()
    for name, dense in (("ih", network.from_features), ("hh", network.from_state)):
        getattr(gru, f"weight_{name}_l0").data, getattr(gru, f"bias_{name}_l0").data = (
            dense.weight[1].T,
            dense.bias[1, 0],
        )
    features = torch.conv1d(windows[1].reshape(30, 1, 15), convolution.weight[1].T[:, None], convolution.bias[1, 0], 5)
    state = gru(features.relu().mT.reshape(6, 5, 12))[1][0]
    torch.testing.assert_close(network(windows)[1], state @ head.weight[1] + head.bias[1])


@pytest.mark.parametrize("attention", [False, True])
def test_conv_lstm_is_an_lstm_of_convolutions(attention):
    network, windows = scrambled(ConvLstm(2, 6, 15, 4, attention)), torch.randn(2, 6, 5, 15).double()
    points, state = network.from_points, network.from_state
    hidden = cell = torch.zeros(5, 4, 3).double()
    history = []
    for day in windows[1]:
        gates = torch.conv1d(day[:, None], points.weight[1].T[:, None], points.bias[1, 0], stride=5)
        gates += torch.conv1d(hidden, state.weight[1].reshape(5, 4, 16).permute(2, 1, 0), state.bias[1, 0], padding=2)
        admit, forget, candidate, emit = gates.chunk(4, 1)
        cell = (forget + 1).sigmoid() * cell + admit.sigmoid() * candidate.tanh()
        hidden = emit.sigmoid() * cell.tanh()
        history.append(hidden.mT.flatten(1))
    cube = torch.stack(history, -1)
    if attention:
        cube = ((cube @ network.attention.weight[1] + network.attention.bias[1]).softmax(-1) * cube).sum(-1)
    torch.testing.assert_close(network(windows)[1], cube.flatten(1) @ network.head.weight[1] + network.head.bias[1])


@pytest.mark.parametrize("degree", [0, 1, 4])
def test_polynomial_extends_the_least_squares_fit(degree):
    series = 1500 + np.random.default_rng(0).normal(size=24)
    expected = np.polyval(np.polyfit(np.arange(24), series, degree), 24)
    assert Polynomial(24, degree)(torch.tensor(series).reshape(1, 24, 1, 1)).item() == pytest.approx(expected, abs=1e-4)


def test_each_member_ends_as_if_trained_alone_and_at_its_own_best_epoch():
    torch.manual_seed(0)
    windows = torch.randn(2, 4, 40, 15)
    # The first member has something to learn. The second can only overfit.
    samples = Samples(windows, torch.stack([windows[0, -1], windows[1].mean(0)]), torch.ones(2, 40, 15))
    samples.targets[1, :32] = windows[1, 0, :32]
    schedule, together = Schedule(epochs=30, patience=3, learning_rate=0.05), PureAttention(2, 4)
    start = copy.deepcopy(together)
    assert fit(together, *samples.split(), schedule) == 30

    for member, epochs in enumerate((30, 10)):
        one, alone = slice(member, member + 1), PureAttention(1, 4)
        alone.load_state_dict({name: values[one] for name, values in start.state_dict().items()})
        own = Samples(samples.windows[one], samples.targets[one], samples.weights[one])
        assert fit(alone, *own.split(), schedule) <= epochs
        torch.testing.assert_close(alone.weight, together.weight[one], atol=1e-3, rtol=0)
    assert mean_squared_error(together, samples)[0] < mean_squared_error(start, samples)[0] / 5
