"""Training `ebb`'s priors and its spread on the error of its forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead_training.ebb.network import Ebb, Prediction
from oceanahead_training.ebb.samples import Batch, Record, Sampler
from oceanahead_training.ebb.window import LEADS

# The first two days matter most to a pilot.
_LEAD_WEIGHTS = torch.where(LEADS <= 48, 1, 0.08)


@dataclass(frozen=True)
class TrainingConfig:
    steps: int = 900
    simulated_batch: int = 64
    real_batch: int = 48
    real_weight: float = 1.0
    learning_rate: float = 0.03
    weight_decay: float = 0.05


def train(records: Sequence[Record], config: TrainingConfig, seed: int) -> Ebb:
    torch.manual_seed(seed)
    network, sampler = Ebb(), Sampler(records, seed)
    matrices = [p for name, p in network.named_parameters() if name.endswith(".weight")]
    priors = [p for name, p in network.named_parameters() if not name.endswith(".weight")]
    groups = [{"params": matrices, "weight_decay": config.weight_decay}, {"params": priors, "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98))
    rates = [config.learning_rate / 3, config.learning_rate]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rates, config.steps, pct_start=0.1, cycle_momentum=False)
    for _ in range(config.steps):
        optimizer.zero_grad()
        _loss(network, sampler.simulated(config.simulated_batch)).backward()
        (config.real_weight * _loss(network, sampler.real(config.real_batch))).backward()
        if torch.nn.utils.clip_grad_norm_(network.parameters(), 0.3).isfinite():
            optimizer.step()
        schedule.step()
    return network


def _loss(network: Ebb, batch: Batch) -> Tensor:
    """Squared error for the forecast, and the interval score of its 90% range for the spread."""
    prediction: Prediction = network(batch.currents, batch.seen, batch.waves, batch.inertial)
    weights = _LEAD_WEIGHTS * batch.truth.isfinite()
    weights = weights / weights.sum([1, 2], keepdim=True)
    error = (prediction.mean - batch.truth.nan_to_num()) / batch.background.sqrt()[:, None, None]
    # The logarithm keeps a few hopeless windows from ruling the rest.
    forecast_loss = (2 + (weights * error**2).sum([1, 2])).log() * 3

    reach = SIGMAS_FOR_90 * prediction.std / batch.background.sqrt()[:, None, None]
    interval_score = reach + (error.detach().abs() - reach).relu() / 0.1
    return (forecast_loss + 0.4 * (weights * interval_score).sum([1, 2])).mean()
