"""The recipe for the bundled `gyre`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import msgspec
import torch

from oceanahead.ocean.field import Field
from oceanahead.verify.periods import training_period
from oceanahead_training.data_folder import read_days, training_files
from oceanahead_training.gyre.course import FULL, SHORT, Course, teach
from oceanahead_training.gyre.graph import MANIFEST, exportable, series_of
from oceanahead_training.networks.gyre import Gyre
from oceanahead_training.provenance import write_bundled


def build(data: Path, folder: Path, seed: int, course: Course | None = None) -> None:
    """Takes the full course on a GPU, and by default a short one on a CPU, where the full one needs days."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    course = course or (FULL if device.type == "cuda" else SHORT)
    whole = {path: read_days(path) for path in training_files(data / "currents")}
    series = [series_of(training_period(days), device) for days in whole.values()]
    write(teach(series, course, seed, device), course, seed, whole, folder)


def write(network: Gyre, course: Course, seed: int, whole: Mapping[Path, Field], folder: Path) -> None:
    manifest = msgspec.structs.replace(
        MANIFEST,
        training_data=["Simulated eddies, weather, tides and measurement errors"],
        settings=asdict(course) | {"seed": seed},
    )
    write_bundled(exportable(network, manifest), whole, folder)
