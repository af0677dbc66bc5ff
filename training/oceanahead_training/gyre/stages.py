"""How the bundled network is trained: long on simulated seas, then briefly with real ones mixed in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch

from oceanahead_training.gyre.fit import fit, schedule
from oceanahead_training.gyre.samples import Batch, Series, batches, cut_scenes, join, overlay
from oceanahead_training.networks.gyre import Gyre
from oceanahead_training.simulate.eddies import Eddies, simulate_eddies
from oceanahead_training.simulate.scenes import Scenes, simulate_scenes


@dataclass(frozen=True)
class TrainingConfig:
    eddy_runs: int
    eddy_frames: int
    batch: int
    simulated_steps: int
    mixed_steps: int
    simulated_rate: float = 4e-3
    mixed_rate: float = 1e-3
    # Scenes from each real series, for each simulated one. A few points are soon learned by heart.
    grid_share: float = 0.25
    point_share: float = 0.025


# The bundled weights come from FULL, which takes 7 minutes on an H100.
FULL = TrainingConfig(eddy_runs=256, eddy_frames=800, batch=64, simulated_steps=44_353, mixed_steps=2_400)
SHORT = TrainingConfig(eddy_runs=24, eddy_frames=600, batch=16, simulated_steps=3_000, mixed_steps=500)


def train(series: Sequence[Series], config: TrainingConfig, seed: int, device: torch.device) -> Gyre:
    torch.manual_seed(seed)
    with device:
        network, eddies = Gyre(), simulate_eddies(config.eddy_runs, config.eddy_frames)
    fit(network, training_batches(eddies, [], config), config.simulated_rate, schedule(config.simulated_steps))
    torch.manual_seed(seed + 1)
    fit(network, training_batches(eddies, series, config), config.mixed_rate, schedule(config.mixed_steps))
    return network


def training_batches(eddies: Eddies, series: Sequence[Series], config: TrainingConfig) -> Iterator[Batch]:
    def draw() -> Scenes:
        simulated = simulate_scenes(eddies, each_run=2)
        parts = [simulated]
        for one in series:
            share = config.grid_share if one.gridded else config.point_share
            count = max(1, round(share * len(simulated.current)))
            parts.append(overlay(cut_scenes(one, count, varied=True), simulated))
        return join(parts)

    return batches(draw, config.batch, eddies.stream.device, passes=1 if series else 3)
