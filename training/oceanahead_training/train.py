"""Train a model on a user's own series, score it on what was held out, and write its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import pydantic

from oceanahead.errors import InvalidInput, quoted
from oceanahead.forecast.sound.window import with_data
from oceanahead.inference.manifest import Score, Task
from oceanahead.inference.model import Model
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.options import Options
from oceanahead.ocean.profiles import Profiles
from oceanahead.verify.cases import Series
from oceanahead.verify.periods import HOLDOUT, describe_period, length, training_period
from oceanahead.verify.rolling import as_scored, backtest
from oceanahead.verify.scores import StepScore
from oceanahead_training.export import export
from oceanahead_training.folders import staged, write_manifest
from oceanahead_training.gyre.fine_tune import fine_tune
from oceanahead_training.papers.catalogue import DESIGNS
from oceanahead_training.papers.fit import Progress
from oceanahead_training.papers.site import fit_site

_GYRE = "gyre"
_GYRE_SETTINGS = ("epochs", "seed")


class TrainOptions(Options):
    """None stands for the model's own default."""

    holdout: float = pydantic.Field(HOLDOUT, ge=0, lt=1)
    seed: int | None = pydantic.Field(None, ge=0, lt=2**32)
    epochs: int | None = pydantic.Field(None, ge=1)
    patience: int | None = pydantic.Field(None, ge=1)
    learning_rate: float | None = pydantic.Field(None, gt=0, le=1)
    batch: int | None = pydantic.Field(None, ge=1, le=65_536)
    window: int | None = pydantic.Field(None, ge=2, le=120)
    hidden: int | None = pydantic.Field(None, ge=1, le=1024)
    omega: float | None = pydantic.Field(None, ge=0, lt=1)

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_dump(exclude={"holdout"}, exclude_none=True)


@dataclass(frozen=True)
class Outcome:
    model: Model
    score: StepScore | None
    """At the first step, on the held-out period; None if nothing could be scored."""
    held_out: str | None
    notes: tuple[str, ...]


def check_request(kind: str, options: TrainOptions) -> Task:
    """The task of a model that can be trained, and with these options."""
    if kind != _GYRE and kind not in DESIGNS:
        raise InvalidInput(
            "unknown_model", f"There is no model {quoted(kind)} to train. Choose from {_GYRE}, {', '.join(DESIGNS)}."
        )
    uses = _GYRE_SETTINGS if kind == _GYRE else DESIGNS[kind].uses
    for name in options.settings:
        if name not in (*uses, "seed"):
            raise InvalidInput("bad_option", f"{kind} has no setting {name}. Leave it out.")
    return "current" if kind == _GYRE else DESIGNS[kind].task


def train(
    kind: str,
    series: Series,
    folder: Path,
    options: TrainOptions,
    sources: Sequence[str] = (),
    progress: Progress = lambda done, most: None,
) -> Outcome:
    """The model sees only the training period. `sources` names the data, for the manifest."""
    task, name = check_request(kind, options), folder.resolve().name
    series = with_data(series) if isinstance(series, Profiles) else as_scored(series)
    seen = training_period(series, options.holdout)
    notes = list(series.notes)
    with staged(folder) as draft:
        notes += _fit(kind, seen, draft, options, progress)
        model = Model(draft)
        score = held_out = None
        if length(seen) < length(series):
            held_out = describe_period(series, slice(length(seen), None))
            try:
                test = backtest(series, model, first=length(seen))
                score = test.scores.get(1)
                notes += test.notes
            except InvalidInput as error:  # The training is worth keeping all the same.
                notes.append(str(error))
        manifest = msgspec.structs.replace(
            model.manifest,
            name=name,
            rank=0,
            training_data=[*model.manifest.training_data, *sources],
            training_period=describe_period(seen),
            settings={"model": kind} | model.manifest.settings,
            scores={held_out: Score(score.rmse, score.persistence_rmse)} if score and held_out else {},
        )
        write_manifest(manifest, draft)
    if name.startswith(".") or any((task, name) == (m.manifest.task, m.id.name) for m in Registry()):
        notes.append(f"Rename the folder to serve it: {name} is hidden, or is a bundled model's name.")
    return Outcome(Model(folder), score, held_out, tuple(notes))


def _fit(kind: str, series: Series, folder: Path, options: TrainOptions, progress: Progress) -> list[str]:
    """Write the model to `folder`, and return notes on how its training went."""
    if kind == _GYRE:
        assert isinstance(series, Field)
        return [fine_tune(series, folder, epochs=options.epochs, seed=options.seed or 0, progress=progress)]
    manifest = export(*fit_site(kind, series, options.settings, progress), folder).manifest
    notes = []
    if isinstance(series, Profiles) and manifest.place and (left := len(series.depth) - manifest.place.shape[0]):
        notes.append(f"Left out {left} level(s) that many of the training profiles lack.")
    if (epochs := manifest.settings.get("epochs_run")) and epochs == manifest.settings["epochs"]:
        notes.append(f"Stopped at the limit of {epochs} epoch(s). More, or a higher learning rate, may do better.")
    return notes
