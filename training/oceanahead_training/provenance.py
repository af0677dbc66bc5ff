"""A bundled model's folder, with where its data came from and how it scores on what was held out."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from torch import nn

from oceanahead.inference.manifest import Manifest, Score
from oceanahead.verify.cases import Series
from oceanahead.verify.periods import HOLDOUT, describe_period, training_period
from oceanahead.verify.rolling import backtest
from oceanahead_training.data_folder import credit
from oceanahead_training.export import Example, export
from oceanahead_training.folders import staged, write_manifest


def write_bundled(
    trained: tuple[nn.Module, Sequence[Example], Manifest], series: Mapping[Path, Series], folder: Path
) -> None:
    """`trained` is what `export` takes, fitted to the training period of each of the whole `series`."""
    credits = [f"{credit(path)}, {describe_period(training_period(one))}" for path, one in series.items()]
    with staged(folder) as draft:
        model = export(*trained, draft)
        scores = {path.stem: backtest(one, model).scores[1] for path, one in series.items()}
        manifest = msgspec.structs.replace(
            model.manifest,
            training_data=credits + model.manifest.training_data,
            training_period=f"The first {1 - HOLDOUT:.0%} of each series",
            scores={name: Score(round(s.rmse, 4), round(s.persistence_rmse, 4)) for name, s in scores.items()},
        )
        write_manifest(manifest, draft)
