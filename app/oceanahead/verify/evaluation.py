"""The result of replaying a series: each model's scores, with their caveats."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import orjson

from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import stamps
from oceanahead.ocean.types import Times
from oceanahead.verify.cases import Series
from oceanahead.verify.examples import CurrentExamples, ProfileExamples
from oceanahead.verify.hourly_cases import Forecaster
from oceanahead.verify.overlap import overlap_warning
from oceanahead.verify.rolling import Backtest, is_hourly
from oceanahead.verify.scores import StepScore
from oceanahead.verify.sonic_layers import LayerScore, score_layers
from oceanahead.verify.survey import SurveyScore


@dataclass(frozen=True, repr=False)
class Evaluation:
    files: Sequence[Path]
    series: Series
    backtests: list[Backtest]
    """Those of the models, and then of the baselines. Persistence is last."""
    baseline_count: int
    examples: CurrentExamples | ProfileExamples
    survey: SurveyScore | None = None
    """For casts from several places: each one left out in turn, and estimated from the others."""

    @property
    def sonic_layers(self) -> dict[str, LayerScore]:
        """At the first step, by the model's name. Empty for currents, and for casts that could show no duct."""
        found = self.examples.layers if isinstance(self.examples, ProfileExamples) else {}
        return {self.label(model): score_layers(layers) for model, layers in found.items()}

    @property
    def scores(self) -> dict[str, dict[int, StepScore]]:
        """By the model's name, and then by step."""
        return {self.label(test.model): test.scores for test in self.backtests}

    @property
    def is_hourly(self) -> bool:
        return is_hourly([test.model for test in self.backtests])

    def label(self, model: Forecaster) -> str:
        """A model's name, with its version where two share the name."""
        namesakes = sum(test.model.id.name == model.id.name for test in self.backtests)
        name = "".join(letter if letter.isprintable() else " " for letter in model.id.name)
        return name if namesakes == 1 else f"{name} {model.id.version}"

    @property
    def scored_times(self) -> Times | None:
        time, rows = self.series.time, self.backtests[0].rows
        return None if time is None else time[rows.start : rows.stop]

    @property
    def warnings(self) -> list[str]:
        found = (overlap_warning(test.model, self.files, self.scored_times) for test in self.backtests)
        return [warning for warning in found if warning]

    @property
    def notes(self) -> tuple[str, ...]:
        return self.series.notes + self.backtests[0].notes

    def to_json(self) -> bytes:
        """What cannot be known is null."""
        time = self.scored_times
        scores = [
            {"model": test.model.id.name, "version": test.model.id.version, **vars(score)}
            for test in self.backtests
            for score in test.scores.values()
        ]
        return orjson.dumps(
            {
                "task": self.backtests[0].model.manifest.task,
                "every": None if isinstance(self.series, Profiles) else "1h" if self.is_hourly else "1d",
                "files": [file.name for file in self.files],
                "scored": None if time is None else stamps(time[[0, -1]]),
                "scores": scores,
                "sonic_layers": self.sonic_layers,
                "survey": self.survey,
                "warnings": self.warnings,
                "notes": self.notes,
            },
            option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE,
        )
