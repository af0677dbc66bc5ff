"""The recipe for the bundled `gyre`: its network, and then its blend.

`python -m oceanahead_training.gyre.recipe DATA` keeps the bundled network, and fits the blend again on a CPU.
"""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
import torch
import typer

from oceanahead.inference.model import Model
from oceanahead.inference.registry import BUNDLED_DIR
from oceanahead.ocean.field import Field
from oceanahead.verify.periods import training_period
from oceanahead_training.data_folder import read_days, training_files
from oceanahead_training.gyre.blend_fit import Errors, errors_on, errors_on_steady_seas, fit_blend, variants
from oceanahead_training.gyre.graph import MANIFEST, exportable, load_network, series_of
from oceanahead_training.gyre.stages import FULL, SHORT, train
from oceanahead_training.networks.gyre import Gyre
from oceanahead_training.provenance import write_bundled

_CPU = torch.device("cpu")


def build(data: Path, folder: Path, seed: int) -> None:
    """Trains in full on a GPU, and briefly on a CPU, where the full training needs days."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    config = FULL if device.type == "cuda" else SHORT
    series = [series_of(training_period(read_days(path)), device) for path in training_files(data / "currents")]
    network = train(series, config, seed, device).cpu()
    _blend_and_write(network, asdict(config) | {"seed": seed}, data, folder, seed)


def refit_blend(data: Path, folder: Path = BUNDLED_DIR / "gyre", seed: int = 0) -> None:
    """Fit the blend to the bundled network, whose weights stay as they are."""
    bundled = Model(BUNDLED_DIR / "gyre")
    _blend_and_write(load_network(bundled), bundled.manifest.settings, data, folder, seed)


def blend_series(data: Path) -> dict[Path, Field]:
    """The daily series that the network trains on, and the daily means of the hourly ones that it does not."""
    paths = {path.stem: path for kind in ("hourly", "currents") for path in training_files(data / kind)}
    return {path: read_days(path) for _, path in sorted(paths.items())}


def errors_by_region(network: Gyre, whole: Mapping[Path, Field], seed: int) -> dict[str, list[Errors]]:
    torch.manual_seed(seed)
    regions = {"simulated": errors_on_steady_seas(network)}
    for path, days in whole.items():
        series = series_of(training_period(days), _CPU)
        is_seen = path in training_files(path.parent.parent / "currents")
        regions[path.stem] = [errors_on(network, one) for one in variants(series, is_seen)]
    return regions


def _blend_and_write(network: Gyre, settings: dict[str, Any], data: Path, folder: Path, seed: int) -> None:
    whole = blend_series(data)
    blend = fit_blend(list(errors_by_region(network, whole, seed).values()))
    manifest = msgspec.structs.replace(
        MANIFEST,
        training_data=["Simulated eddies, steady seas, weather, tides and measurement errors"],
        settings=settings | {"blend_seed": seed},
    )
    write_bundled(exportable(network, blend, manifest), whole, folder)


if __name__ == "__main__":
    typer.run(refit_blend)
