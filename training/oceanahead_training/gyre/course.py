"""How the bundled network is taught: long on simulated seas, then briefly with real ones mixed in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch

from oceanahead_training.gyre.fit import fit, schedule
from oceanahead_training.gyre.samples import Batch, Series, batches, cut_scenes, join, overlay
from oceanahead_training.networks.gyre import Gyre
from oceanahead_training.simulate.eddies import Eddies, simulate_eddies
from oceanahead_training.simulate.scenes import Scenes, simulate_scenes


@dataclass(frozen=True)
class Course:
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
FULL = Course(eddy_runs=256, eddy_frames=800, batch=64, simulated_steps=44_353, mixed_steps=2_400)
SHORT = Course(eddy_runs=24, eddy_frames=600, batch=16, simulated_steps=3_000, mixed_steps=500)


def teach(series: Sequence[Series], course: Course, seed: int, device: torch.device) -> Gyre:
    torch.manual_seed(seed)
    with device:
        network, eddies = Gyre(), simulate_eddies(course.eddy_runs, course.eddy_frames)
    fit(network, lessons(eddies, [], course), course.simulated_rate, schedule(course.simulated_steps))
    torch.manual_seed(seed + 1)
    fit(network, lessons(eddies, series, course), course.mixed_rate, schedule(course.mixed_steps))
    return network


def lessons(eddies: Eddies, series: Sequence[Series], course: Course) -> Iterator[Batch]:
    def draw() -> Scenes:
        simulated = simulate_scenes(eddies, each_run=2)
        parts = [simulated]
        for one in series:
            share = course.grid_share if one.gridded else course.point_share
            count = max(1, round(share * len(simulated.current)))
            parts.append(overlay(cut_scenes(one, count, varied=True), simulated))
        return join(parts)

    return batches(draw, course.batch, eddies.stream.device, passes=1 if series else 3)
