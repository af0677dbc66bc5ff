"""The recipes for the bundled `p-att`, `w-p-att`, `h-lstm` and persistence."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from oceanahead.inference.manifest import Score
from oceanahead_training.data_folder import credit, read_casts, read_days, training_files
from oceanahead_training.evaluate import Series, backtest
from oceanahead_training.export import export
from oceanahead_training.folders import staged, write_manifest
from oceanahead_training.papers.bundled_currents import fit_any_grid
from oceanahead_training.papers.bundled_profiles import fit_any_site
from oceanahead_training.papers.persistence import persistence
from oceanahead_training.papers.site import Trained
from oceanahead_training.periods import HOLDOUT, describe_period, training_period


def build_attention(data: Path, folder: Path, seed: int) -> None:
    """`p-att` or `w-p-att`, by the name of `folder`."""
    series = {path: read_days(path) for path in training_files(data / "currents")}
    _write(fit_any_grid(folder.name, [training_period(days) for days in series.values()], seed), series, folder)


def build_h_lstm(data: Path, folder: Path, seed: int) -> None:
    series = {path: read_casts(path) for path in training_files(data / "ssp")}
    _write(fit_any_site([training_period(casts) for casts in series.values()], seed), series, folder)


def build_persistence(data: Path, folder: Path, seed: int) -> None:
    export(*persistence("ssp" if folder.name.endswith("ssp") else "current"), folder)


def _write(trained: Trained, series: Mapping[Path, Series], folder: Path) -> None:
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
