"""Both papers' experiments on real data, beside persistence: `python -m benchmarks.papers DATA`."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import torch
import typer

from benchmarks import papers_currents as currents
from benchmarks import papers_profiles as profiles
from benchmarks.tables import print_table
from oceanahead_training.data_folder import read_casts, read_days


def main(
    data: Path,
    only: Literal["currents", "ssp"] | None = None,
    baseline_epochs: Annotated[
        int, typer.Option(help="Most epochs for the 256-filter baselines; 0, the default without a GPU, skips them")
    ] = 1000 if torch.cuda.is_available() else 0,
) -> None:
    torch.set_num_threads(1)
    if torch.cuda.is_available():
        torch.set_float32_matmul_precision("high")
    if only != "ssp":
        published = ((name, *(f"{value:.4f}" for value in row)) for name, row in currents.PUBLISHED.items())
        show("The currents paper's own figures", currents.HEADINGS[:7], published)
        for name in ("kuroshio", "agulhas"):
            days = currents.sea_points(read_days(data / "currents" / f"{name}.nc"))
            baselines = currents.BASELINES if baseline_epochs else ()
            rows = chain(
                currents.reference_rows(days),
                (currents.baseline_row(kind, days, baseline_epochs) for kind in baselines),
                currents.attention_rows(days, target_in_window=False),
                currents.attention_rows(days, target_in_window=True),
            )
            show(f"`{name}`, {days.u.shape[1]:,} points", currents.HEADINGS, rows)
    if only != "currents":
        for name, (learned_from, rmse) in profiles.PUBLISHED.items():
            casts = read_casts(data / "ssp" / f"{name}.nc")
            show(f"`{name}`, trained on the first 70%", profiles.SPLIT_HEADINGS, profiles.split_rows(casts))
            show(
                f"`{name}`, trained on the {learned_from} profiles before each forecast (the paper: {rmse:.4f})",
                profiles.SINGLE_HEADINGS,
                profiles.single_rows(casts, learned_from),
            )


def show(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"{title}\n")
    print_table(headings, rows)


if __name__ == "__main__":
    typer.run(main)
