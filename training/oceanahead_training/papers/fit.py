"""Adam with early stopping, for all the members of a network at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from oceanahead.errors import InvalidInput
from oceanahead_training.papers.samples import Samples

Progress = Callable[[int, int], None]
"""Told the epochs done, and the most that there can be."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The defaults are those of the currents paper."""

    epochs: int = 1000
    patience: int = 10
    learning_rate: float = 0.001
    batch: int = 32
    loss: Literal["mse", "rmse"] = "mse"


def fit(
    network: nn.Module,
    training: Samples,
    validation: Samples,
    schedule: Schedule,
    progress: Progress | None = None,
) -> int:
    """Leave each member with the weights of its own best epoch, and return how many epochs ran.

    Adam treats every weight apart, so each member ends as it would have if trained alone.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    training, validation = training.to(device), validation.to(device)
    optimiser = adam(network.to(device), schedule)
    weights = [parameter.detach().view(training.members, -1) for parameter in network.parameters()]
    best_weights = [values.clone() for values in weights]
    best = torch.full((training.members,), torch.inf, device=device)
    best_epoch = torch.zeros_like(best)
    for epoch in range(1, schedule.epochs + 1):
        train_epoch(network, optimiser, training, schedule)
        error = mean_squared_error(network, validation, schedule.batch)
        better = (error < best) & (epoch - best_epoch <= schedule.patience)
        best[better], best_epoch[better] = error[better], epoch
        for kept, values in zip(best_weights, weights, strict=True):
            torch.where(better[:, None], values, kept, out=kept)
        if progress:
            progress(epoch, schedule.epochs)
        if epoch - best_epoch.max() >= schedule.patience:
            break
    if not best.isfinite().all():
        raise InvalidInput("diverged", "Training gave no finite error. Try a lower learning rate.")
    for kept, values in zip(best_weights, weights, strict=True):
        values.copy_(kept)
    network.zero_grad()
    network.cpu()
    return epoch


def adam(network: nn.Module, schedule: Schedule) -> torch.optim.Adam:
    return torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=True)


def train_epoch(network: nn.Module, optimiser: torch.optim.Optimizer, samples: Samples, schedule: Schedule) -> None:
    network.train()
    for rows in torch.randperm(len(samples)).to(samples.targets.device).split(schedule.batch):
        batch = samples.batch(rows)
        loss = _squared_errors(network, batch) / _total_weight(batch)
        if schedule.loss == "rmse":
            loss = (loss + 1e-12).sqrt()  # The root has no gradient at zero.
        optimiser.zero_grad()
        loss.sum().backward()
        optimiser.step()


@torch.no_grad()
def mean_squared_error(network: nn.Module, samples: Samples, batch: int = 32) -> Tensor:
    """One for each member."""
    network.eval()
    parts = (samples.rows(slice(start, start + batch)) for start in range(0, len(samples), batch))
    return torch.stack([_squared_errors(network, part) for part in parts]).sum(0) / _total_weight(samples)


def _squared_errors(network: nn.Module, samples: Samples) -> Tensor:
    forecast: Tensor = network(samples.windows)
    return (samples.weights * (forecast - samples.targets) ** 2).sum((1, 2))


def _total_weight(samples: Samples) -> Tensor:
    return samples.weights.sum((1, 2)).clamp(min=1)
