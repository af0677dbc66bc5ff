"""Persistence as a model, so that the baseline takes the same road as every forecast."""

import torch

from oceanahead.inference.manifest import Manifest, Task
from oceanahead_training.networks.signature import CurrentPersistence, ProfilePersistence
from oceanahead_training.papers.site import Trained, current_example


def persistence(task: Task) -> Trained:
    manifest = Manifest(
        name="persistence",
        task=task,
        description="Repeats the last observation.",
        # A level that the last profile lacks is held from an earlier one.
        window=1 if task == "current" else 120,
        shortest_window=1,
        steps=1 if task == "current" else None,
        takes_gaps=False,
    )
    if task == "current":
        return Trained(CurrentPersistence(), [current_example(1, 2, 3, 4), current_example(1, 1, 1, 7)], manifest)
    examples = [
        {"sound_speed": 1500 + torch.randn(times, levels), "lead": torch.ones(steps)}
        for times, levels, steps in ((3, 4, 2), (1, 1, 1))
    ]
    return Trained(ProfilePersistence(), examples, manifest)
