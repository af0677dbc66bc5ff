"""The recipes for the bundled `p-att`, `w-p-att`, `h-lstm` and persistence."""

from pathlib import Path

from oceanahead.verify.periods import training_period
from oceanahead_training.data_folder import read_casts, read_days, training_files
from oceanahead_training.export import export
from oceanahead_training.papers.bundled_currents import fit_any_grid
from oceanahead_training.papers.bundled_profiles import fit_any_site
from oceanahead_training.papers.persistence import persistence
from oceanahead_training.provenance import write_bundled


def build_attention(data: Path, folder: Path, seed: int) -> None:
    """`p-att` or `w-p-att`, by the name of `folder`."""
    series = {path: read_days(path) for path in training_files(data / "currents")}
    write_bundled(fit_any_grid(folder.name, [training_period(days) for days in series.values()], seed), series, folder)


def build_h_lstm(data: Path, folder: Path, seed: int) -> None:
    series = {path: read_casts(path) for path in training_files(data / "ssp")}
    write_bundled(fit_any_site([training_period(casts) for casts in series.values()], seed), series, folder)


def build_persistence(data: Path, folder: Path, seed: int) -> None:
    export(*persistence("ssp" if folder.name.endswith("ssp") else "current"), folder)
