"""Whether a model has seen the period that it is scored on, as far as its manifest tells."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from oceanahead.ocean.times import describe, parse_time
from oceanahead.ocean.types import Times
from oceanahead.verify.hourly_cases import Forecaster

_MOMENT = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?"
_PERIOD = re.compile(f"({_MOMENT})Z? to ({_MOMENT})")


def overlap_warning(model: Forecaster, files: Sequence[Path], scored: Times | None) -> str | None:
    """`scored` is the times of the true values, in order; None for a series without times."""
    manifest, name = model.manifest, model.id.name
    stems = {file.stem for file in files}
    named = [entry for entry in manifest.training_data if _names_one_of(entry, stems)]
    known = bool(named or manifest.place)
    period = next(filter(None, map(_PERIOD.search, [*named, manifest.training_period or ""])), None)
    if period is None or scored is None:
        return (
            f"{name} was trained on {'these data' if named else 'this place'}, and nothing tells whether the "
            "scored period was held out. If it was not, these scores flatter it."
            if known
            else None
        )
    first, last = (np.datetime64(parse_time(moment), "s") for moment in period.groups())
    seen = scored[(scored >= first) & (scored <= last)]
    if not len(seen):
        return None
    later = scored[scored > last]
    verdict = (
        "These scores are not held out, and flatter it."
        if known
        else "If those were these waters, the scores flatter it."
    )
    advice = f" Score --from {str(later[0]).removesuffix('T00:00:00')} instead." if len(later) else ""
    return (
        f"{name} was trained on data from {describe(first)} to {describe(last)}, which overlaps the scored period "
        f"from {describe(seen[0])} to {describe(seen[-1])}. {verdict}{advice}"
    )


def _names_one_of(entry: str, stems: set[str]) -> bool:
    return any(re.match(rf"{re.escape(stem)}($|[ ,.:])", entry) for stem in stems)
