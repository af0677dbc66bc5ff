"""Every model of the two papers: how it is built, and its default settings."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

from torch import nn

from oceanahead.inference.manifest import Task
from oceanahead_training.networks.baselines import FeedForward, Polynomial
from oceanahead_training.networks.cnn_gru import CnnGru
from oceanahead_training.networks.conv_lstm import ConvLstm
from oceanahead_training.networks.h_lstm import LayerLstms
from oceanahead_training.networks.members import Standardised
from oceanahead_training.networks.p_att import PureAttention
from oceanahead_training.networks.signature import GROUP
from oceanahead_training.papers.fit import Schedule, mean_squared_error
from oceanahead_training.papers.samples import Samples

_DEGREES = range(1, 6)
_SCHEDULE = ("seed", *(field.name for field in fields(Schedule)))


@dataclass(frozen=True, kw_only=True)
class Settings(Schedule):
    window: int = 10
    hidden: int = 256
    """Filters or units."""
    omega: float = 0.0
    seed: int = 0


@dataclass(frozen=True)
class Design:
    task: Task
    description: str
    build: Callable[[Samples, Settings], nn.Module]
    defaults: Settings
    uses: tuple[str, ...] = ("window", "hidden", *_SCHEDULE)
    """The settings that make a difference to it."""
    standardised: bool = True

    def network(self, training: Samples, settings: Settings) -> nn.Module:
        network = self.build(training, settings)
        return Standardised(network, training.targets, training.weights) if self.standardised else network


def _attention(samples: Samples, settings: Settings) -> nn.Module:
    return PureAttention(samples.members, settings.window)


def _best_polynomial(samples: Samples, settings: Settings) -> nn.Module:
    candidates = (Polynomial(settings.window, min(degree, settings.window - 1)) for degree in _DEGREES)
    return min(candidates, key=lambda network: float(mean_squared_error(network, samples).sum()))


# The sound speed paper's settings are not published with its text: these were chosen on validation spans.
_PER_LAYER = Settings(loss="rmse", learning_rate=0.01, patience=30, window=12, hidden=48)

DESIGNS = {
    "p-att": Design(
        "current",
        "P-ATT: attention over the window's days, fitted to each group of 15 points.",
        _attention,
        Settings(),
        ("window", *_SCHEDULE),
        standardised=False,
    ),
    "w-p-att": Design(
        "current",
        "W-P-ATT: P-ATT for each group of 15 points, with weight moved to the day that it favours.",
        _attention,
        Settings(omega=0.7),
        ("window", "omega", *_SCHEDULE),
        standardised=False,
    ),
    "a-convlstm": Design(
        "current",
        "A-ConvLSTM: a convolutional LSTM with attention over time, for each group of 15 points.",
        lambda samples, chosen: ConvLstm(samples.members, chosen.window, GROUP, chosen.hidden, True),
        Settings(),
    ),
    "convlstm-f": Design(
        "current",
        "ConvLSTM-F: a convolutional LSTM and a dense layer, for each group of 15 points.",
        lambda samples, chosen: ConvLstm(samples.members, chosen.window, GROUP, chosen.hidden, False),
        Settings(),
    ),
    "cnn-gru": Design(
        "current",
        "CNN-GRU: a convolution and a GRU, for each group of 15 points.",
        lambda samples, chosen: CnnGru(samples.members, GROUP, chosen.hidden),
        Settings(),
    ),
    "h-lstm": Design(
        "ssp",
        "H-LSTM: an LSTM for each depth layer of one site.",
        lambda samples, chosen: LayerLstms(samples.members, chosen.hidden),
        _PER_LAYER,
    ),
    "bp": Design(
        "ssp",
        "A feed-forward network for each depth layer of one site.",
        lambda samples, chosen: FeedForward(samples.members, chosen.window, chosen.hidden),
        replace(_PER_LAYER, learning_rate=0.003),
    ),
    "polynomial": Design(
        "ssp",
        "A polynomial in time through the window, at each depth layer of one site.",
        _best_polynomial,
        Settings(window=24),
        ("window",),
        standardised=False,
    ),
    "mean": Design(
        "ssp",
        "The mean of the window's profiles.",
        lambda _, chosen: Polynomial(chosen.window, 0),
        Settings(window=48),
        ("window",),
        standardised=False,
    ),
}
