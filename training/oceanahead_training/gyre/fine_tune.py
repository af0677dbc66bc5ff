"""Adapt the bundled `gyre` to one region, and keep the result only if it forecasts better there."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import numpy as np
import torch

from oceanahead.errors import InvalidInput
from oceanahead.inference.manifest import GRAPH_FILE
from oceanahead.inference.model import Model
from oceanahead.inference.registry import BUNDLED_DIR
from oceanahead.ocean.field import Field
from oceanahead.verify.periods import training_period
from oceanahead.verify.rolling import Backtest, compare
from oceanahead_training.folders import write_manifest
from oceanahead_training.gyre.fit import LEAD_WEIGHTS, fit, schedule
from oceanahead_training.gyre.graph import graph_with_weights, load_network, series_of
from oceanahead_training.gyre.samples import batches, cut_scenes
from oceanahead_training.simulate.scenes import COLUMNS, ROWS

FEWEST_DAYS = 40
VALIDATION_SHARE, VALIDATION_STEPS, VALIDATION_CELLS = 0.25, 5, 2_000_000
EPOCHS, STEPS_PER_EPOCH, CELLS_PER_STEP, RATE = 10, 20, 20_000, 3e-4
LEAST_GAIN = 0.005  # of the error; less than this is likely to be chance
LEAST_COVERAGE = 0.87


def fine_tune(days: Field, folder: Path, *, epochs: int | None, seed: int, progress: Callable[[int, int], None]) -> str:
    """Write a model to the empty `folder`, and say whether it has new weights or the bundled ones.

    `days` are daily means. Their last quarter trains nothing, and decides between the two.
    """
    if len(days.u) < FEWEST_DAYS:
        raise InvalidInput(
            "too_few_days",
            f"Fine-tuning gyre needs {FEWEST_DAYS} days before those held out, and there are {len(days.u)}. "
            "The bundled gyre needs no training.",
        )
    bundled, epochs = Model(BUNDLED_DIR / "gyre"), epochs or EPOCHS
    seen = training_period(days, VALIDATION_SHARE)
    settings = {"epochs": epochs, "seed": seed, "started_from": bundled.id.version}
    tuned = _write(_tuned_graph(bundled, seen, epochs, seed, progress), bundled, folder, settings, True)
    most = max(10, VALIDATION_CELLS // days.u[0].size)
    before, after = compare(days, [bundled, tuned], steps=VALIDATION_STEPS, first=len(seen.u), most=most)
    gain = 1 - _error(after) / _error(before) if _error(before) else 0
    if not gain >= LEAST_GAIN:  # NaN, from weights that diverged, is no gain either.
        reason = f"changed the error on validation days by {-gain:+.1%}, which is no real gain"
    elif _coverage(after) < min(LEAST_COVERAGE, _coverage(before)):
        reason = "made the 90% interval too narrow on validation days"
    else:
        return f"Kept the fine-tuned weights: on validation days their error is {gain:.1%} below the bundled gyre's."
    _write((bundled.folder / GRAPH_FILE).read_bytes(), bundled, folder, settings, False)
    return f"Kept the bundled weights: fine-tuning {reason}."


def _tuned_graph(bundled: Model, days: Field, epochs: int, seed: int, progress: Callable[[int, int], None]) -> bytes:
    device = torch.device("cpu")  # So short a run would end before a GPU had compiled it.
    series, network = series_of(days, device), load_network(bundled)
    if not series.current.isfinite().any():
        raise InvalidInput("no_data", "The days to train on hold no currents.")
    rows, columns = series.lat.shape if series.gridded else (ROWS, COLUMNS)
    size = min(64, CELLS_PER_STEP // (min(rows, ROWS) * min(columns, COLUMNS)))

    def shares() -> Iterator[float]:
        for step, share in enumerate(schedule(epochs * STEPS_PER_EPOCH), 1):
            yield share
            progress(step, epochs * STEPS_PER_EPOCH)

    torch.manual_seed(seed)
    fit(network, batches(lambda: cut_scenes(series, 4 * size, varied=False), size, device, 0.2), RATE, shares())
    return graph_with_weights(bundled, network)


def _write(graph: bytes, bundled: Model, folder: Path, settings: dict[str, object], tuned: bool) -> Model:
    checksum = hashlib.sha256(graph).hexdigest()
    manifest = msgspec.structs.replace(
        bundled.manifest,
        description="gyre, fine-tuned on one region." if tuned else "The bundled gyre, which fine-tuning did not beat.",
        sha256=checksum,
        version=checksum[:8],
        settings=settings | {"fine_tuned": tuned},
        scores={},
    )
    (folder / GRAPH_FILE).write_bytes(graph)
    write_manifest(manifest, folder)
    return Model(folder)


def _error(result: Backtest) -> float:
    """A geometric mean over the steps, which weighs them as training does."""
    errors = np.array([score.rmse for score in result.scores.values()])
    weights = np.array([LEAD_WEIGHTS[step - 1] for step in result.scores])
    return float(np.prod(errors ** (weights / weights.sum())))


def _coverage(result: Backtest) -> float:
    return float(np.mean([score.coverage for score in result.scores.values()]))
