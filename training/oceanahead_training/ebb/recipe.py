"""The recipe for the bundled `ebb`."""

from dataclasses import asdict
from pathlib import Path

import msgspec
import numpy as np
import torch

from oceanahead.ocean.field import Field
from oceanahead.ocean.times import HOUR
from oceanahead.physics.tides import EPOCH
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.verify.periods import HOLDOUT, describe_period, training_period
from oceanahead_training.data_folder import credit, training_files
from oceanahead_training.ebb.fit import TrainingConfig, train
from oceanahead_training.ebb.graph import MANIFEST, HourlyGraph, examples
from oceanahead_training.ebb.samples import Record
from oceanahead_training.export import export


def build(data: Path, folder: Path, seed: int, config: TrainingConfig | None = None) -> None:
    """Takes a few minutes on one CPU core."""
    config = config or TrainingConfig()
    series = {path: training_period(read_currents(path, ReadOptions())) for path in training_files(data / "hourly")}
    network = train([_record(field) for field in series.values()], config, seed)
    credits = [f"{credit(path)}, {describe_period(field)}" for path, field in series.items()]
    manifest = msgspec.structs.replace(
        MANIFEST,
        training_data=[*credits, "Simulated tides, slow flow, inertial motion, sea breezes and noise"],
        training_period=f"The first {1 - HOLDOUT:.0%} of each series",
        settings=asdict(config) | {"seed": seed},
    )
    export(HourlyGraph(network), examples(), manifest, folder)


def _record(field: Field) -> Record:
    assert field.time is not None
    assert field.grid.lat is not None
    hours = np.rint((field.time - field.time[0]) / HOUR).astype(int)
    currents = np.full((field.u[0].size, 2, hours[-1] + 1), np.nan, np.float32)
    currents[..., hours] = np.stack([field.u, field.v], axis=1).reshape(len(hours), 2, -1).T
    return Record(torch.from_numpy(currents), float((field.time[0] - EPOCH) / HOUR), float(field.grid.lat.mean()))
