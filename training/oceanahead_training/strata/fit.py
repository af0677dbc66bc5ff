"""The loss and the training loop of `strata`."""

import math
import random
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead_training.networks.strata import WINDOW, Strata
from oceanahead_training.strata.archive import Archive
from oceanahead_training.strata.batch import MOST_LEVELS, Batch, Dice
from oceanahead_training.strata.simulate import simulate

LEAD_WEIGHTS = (0.5, 0.17, 0.12, 0.13, 0.08)
COVERAGE = 0.9
# (profiles, levels). Windows of other sizes come from rows and levels that are lost.
SHAPES = ((WINDOW, 12), (WINDOW, 24), (WINDOW, 40), (80, 32), (48, MOST_LEVELS), (24, 24))
BATCHES_AT_ONCE = 8


class Stage(NamedTuple):
    """One stretch of training."""

    steps: int
    learning_rate: float
    real_share: float
    batch_size: int = 128


def batches(archive: Archive, stage: Stage, generator: torch.Generator) -> Iterator[Batch]:
    """Endless batches of many shapes, each part real and part simulated."""
    shapes = random.Random(generator.initial_seed())
    real = round(stage.real_share * stage.batch_size)
    sources = ((archive.sample, real), (simulate, stage.batch_size - real))
    while True:
        drawn = []
        for _ in range(4):
            times, levels = shapes.choice(SHAPES)
            parts = [
                source(Dice(generator, size * BATCHES_AT_ONCE), times, levels).split(size)
                for source, size in sources
                if size
            ]
            for together in zip(*parts, strict=True):
                drawn.append(Batch(*map(torch.cat, zip(*together, strict=True))))
        shapes.shuffle(drawn)
        yield from drawn


def loss(network: Strata, batch: Batch) -> Tensor:
    """Squared error over the expected one, plus a loss that is least at 90% coverage."""
    forecast, spread = network(*batch[:-1])
    known = batch.truth.isfinite() & batch.sound_speed.isfinite().any(1, keepdim=True)
    error = torch.where(known, forecast - batch.truth.nan_to_num(), 0.0)
    thickness = known * (torch.gradient(batch.depth, dim=1)[0][:, None] + 1e-3)
    thickness = thickness / (thickness.sum(-1, keepdim=True) + 1e-9)
    evenly = known / known.sum(-1, keepdim=True).clamp_min(1)

    # Profiles are scored whole, in m/s; a small share keeps quiet and thin layers right too.
    variance = spread.detach() ** 2 + 1e-5
    whole = (thickness * error**2).sum(-1) / ((thickness * variance).sum(-1) + 1e-9)
    each = (evenly * _tempered(error**2 / variance)).sum(-1)
    coverage = ((thickness + evenly) * coverage_loss(error, spread)).sum(-1)
    total = 0.75 * _tempered(whole) + 0.25 * each + coverage
    return torch.stack([weight * total[:, i].mean() for i, weight in enumerate(LEAD_WEIGHTS)]).sum()


def coverage_loss(error: Tensor, spread: Tensor) -> Tensor:
    """Least where 90% of errors lie within 1.645 spreads. It does not move the forecast itself."""
    excess = (error.detach().abs() + 1e-3).log() - (SIGMAS_FOR_90 * spread).log()
    return torch.maximum(COVERAGE * excess, (COVERAGE - 1) * excess)


def _tempered(square: Tensor) -> Tensor:
    """A squared error that grows as its root once it is many times the expected one."""
    return 24 * ((1 + square / 12).sqrt() - 1)


def fit(network: Strata, archive: Archive, stage: Stage, seed: int) -> Iterator[Tensor]:
    """Train in place, yielding each step's loss, and end on the average of the last weights."""
    generator = torch.Generator(archive.speed.device).manual_seed(seed)
    optimizer = torch.optim.AdamW(network.parameters(), stage.learning_rate, (0.9, 0.98), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 60, 1, 1.5 * (1 - step / stage.steps))
    )
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(math.exp(-80 / stage.steps)))
    for step, batch in zip(range(stage.steps), batches(archive, stage, generator), strict=False):
        value = loss(network, batch)
        optimizer.zero_grad()
        torch.autograd.backward(value)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        if step % 8 == 0:
            average.update_parameters(network)
        yield value.detach()
    network.load_state_dict(average.module.state_dict())
