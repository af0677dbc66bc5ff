"""Training all groups or layers as one tensor, against a loop over separate torch modules.

    python -m benchmarks.batching

The samples are random numbers: the time does not depend on their values.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from benchmarks.tables import print_table
from oceanahead_training.networks.h_lstm import LayerLstms
from oceanahead_training.networks.p_att import PureAttention
from oceanahead_training.papers.catalogue import DESIGNS
from oceanahead_training.papers.fit import Schedule, adam, train_epoch
from oceanahead_training.papers.samples import Samples

ROUNDS = 5


class OneGroup(nn.Module):
    """P-ATT from torch's own layers."""

    def __init__(self) -> None:
        super().__init__()
        self.dense = nn.Linear(10, 10)

    def forward(self, windows: Tensor) -> Tensor:
        days = windows[0].permute(1, 2, 0)
        return (self.dense(days).softmax(-1) * days).sum(-1)[None]


class OneLayer(nn.Module):
    """H-LSTM from torch's own layers."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.lstm, self.head = nn.LSTM(1, hidden), nn.Linear(hidden, 1)

    def forward(self, windows: Tensor) -> Tensor:
        return self.head(self.lstm(windows[0])[1][0])


def compare(name: str, networks: Sequence[nn.Module], single: Callable[[], nn.Module], *shape: int) -> list[str]:
    """The CPU time of an epoch on windows of `shape`: the best of several rounds, taken in turn.

    `networks` are the batched form and, where `oceanahead train` uses another, that one.
    """
    windows, schedule = torch.randn(shape), Schedule()
    samples = Samples(windows, torch.randn_like(windows[:, 0]), torch.ones_like(windows[:, 0]))
    parts = zip(samples.windows.split(1), samples.targets.split(1), samples.weights.split(1), strict=True)
    ways = [[(single(), Samples(*part)) for part in parts], *([(network, samples)] for network in networks)]
    jobs = [[(network, adam(network, schedule), own) for network, own in way] for way in ways]

    def milliseconds(way: list[tuple[nn.Module, torch.optim.Adam, Samples]]) -> float:
        start = time.process_time()
        for job in way:
            train_epoch(*job, schedule)
        return 1000 * (time.process_time() - start)

    loop, *ours = map(min, zip(*([milliseconds(way) for way in jobs] for _ in range(ROUNDS)), strict=True))
    return [name, f"{loop:.0f}", f"{ours[0]:.0f}", f"{loop / ours[0]:.1f}", f"{ours[-1]:.0f}"]


def rows() -> Iterator[list[str]]:
    yield compare("P-ATT, 134 groups, 640 windows (target: 10)", [PureAttention(134, 10)], OneGroup, 134, 10, 640, 15)
    shape = (58, DESIGNS["h-lstm"].defaults.window, 128, 1)
    for hidden in (16, 48, 128):
        batched, trained = LayerLstms(58, hidden), LayerLstms(58, hidden)
        batched.batched = True
        networks = [batched] if trained.batched else [batched, trained]
        yield compare(f"H-LSTM, 58 layers, 128 windows, {hidden} units", networks, partial(OneLayer, hidden), *shape)


if __name__ == "__main__":
    torch.set_num_threads(1)
    print_table(("One epoch", "Loop, ms", "Batched, ms", "Ratio", "`oceanahead train`, ms"), rows())
