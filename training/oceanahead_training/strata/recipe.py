"""The recipe for the bundled `strata` and the deep extension."""

from collections.abc import Mapping
from pathlib import Path

import torch

from oceanahead.inference.manifest import Manifest
from oceanahead.inference.model import Model
from oceanahead_training.export import Example, export
from oceanahead_training.networks.strata import WINDOW, ServedStrata, Strata
from oceanahead_training.strata.batch import Dice
from oceanahead_training.strata.simulate import simulate

MANIFEST = Manifest(
    name="strata",
    task="ssp",
    description="Sound speed at any time ahead, with its spread, for any site, cadence and gaps.",
    window=WINDOW,
    shortest_window=3,
    steps=None,
    takes_gaps=True,
    rank=2,
)


def export_strata(network: Strata, manifest: Manifest, folder: Path) -> Model:
    """Write `network` as a model that takes any number of profiles, levels and leads."""
    examples = [_example(40, 20, 4), _example(WINDOW, 7, 1), _example(3, 1, 2)]
    return export(ServedStrata(network.cpu()), examples, manifest, folder)


def _example(times: int, levels: int, leads: int) -> Example:
    batch = simulate(Dice(torch.Generator().manual_seed(0), 1), times, levels)
    inputs: Mapping[str, torch.Tensor] = batch._replace(lead=batch.lead[:, :leads])._asdict()
    return {name: value[0].clone() for name, value in inputs.items() if name != "truth"}
