"""The recipe for `damped-persistence`, the baseline that a forecast of currents must beat. Nothing is trained."""

from pathlib import Path

import torch
from torch import Tensor, nn

from oceanahead.inference.manifest import Manifest
from oceanahead.ocean.options import MOST_CURRENT_STEPS
from oceanahead_training.export import Example, export

MANIFEST = Manifest(
    name="damped-persistence",
    task="current",
    description="The last day, fading to the window's mean at the window's own day-to-day correlation.",
    window=30,
    shortest_window=1,
    steps=MOST_CURRENT_STEPS,
    takes_gaps=True,
)


class DampedPersistence(nn.Module):
    def forward(self, u: Tensor, v: Tensor, correlation: Tensor, steps: Tensor) -> tuple[Tensor, ...]:
        count = steps.item()
        torch._check(count >= 1)
        kept = correlation ** torch.arange(1, count + 1, dtype=u.dtype)[:, None, None, None]
        return tuple(_fade(window, kept) for window in (u, v))


def _fade(window: Tensor, kept: Tensor) -> Tensor:
    missing = window.isnan()
    mean = window.masked_fill(missing, 0).sum(0) / (~missing).to(window.dtype).sum(0)
    return mean + kept * (window[-1] - mean)


def build(data: Path, folder: Path, seed: int) -> None:
    export(DampedPersistence(), [_example(2, 3, 4, steps=3), _example(1, 1, 7, steps=1)], MANIFEST, folder)


def _example(*shape: int, steps: int) -> Example:
    u, v = torch.randn(2, MANIFEST.window, *shape, generator=torch.Generator().manual_seed(0))
    u, v = (values.masked_fill(u > 1, torch.nan) for values in (u, v))
    return {"u": u, "v": v, "correlation": torch.tensor(0.8), "steps": torch.tensor(steps)}
