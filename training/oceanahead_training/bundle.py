"""Rebuild the bundled models: `python -m oceanahead_training.bundle DATA`."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from oceanahead.errors import OceanAheadError
from oceanahead.inference.registry import BUNDLED_DIR

# Each is `build(data, folder, seed)`, named here so that only those asked for are imported.
RECIPES = {
    "persistence-current": "papers.recipe:build_persistence",
    "persistence-ssp": "papers.recipe:build_persistence",
    "p-att": "papers.recipe:build_attention",
    "w-p-att": "papers.recipe:build_attention",
    "h-lstm": "papers.recipe:build_h_lstm",
    "strata": "strata.recipe:build",
    "gyre": "gyre.recipe:build",
    "ebb": "ebb.recipe:build",
    "damped-persistence": "damped_persistence:build",
}


def bundle(
    data: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Holds currents/, hourly/ and ssp/")],
    only: Annotated[list[str] | None, typer.Option(help="One model to rebuild; may repeat")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", show_default="the package's own")] = BUNDLED_DIR,
    seed: int = 0,
) -> None:
    """Train the bundled models on the first 70% of every series whose `use` attribute is `train`."""
    if not set(only or ()) <= set(RECIPES):
        raise typer.BadParameter(f"choose from {', '.join(RECIPES)}", param_hint="--only")
    for name in only or RECIPES:
        print(f"Building {name}", flush=True)
        try:
            resolve_name(f"oceanahead_training.{RECIPES[name]}")(data, output / name, seed)
        except OceanAheadError as error:
            sys.exit(f"{name}: {error}")


if __name__ == "__main__":
    typer.run(bundle)
