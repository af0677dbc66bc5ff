"""One series' issued forecasts and their scores."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import and_, delete, exists, func

from oceanahead.ocean.types import Float64Array, ModelId
from oceanahead.storage.packing import Arrays, pack, unpack
from oceanahead.storage.tables import SUMS, forecasts, issues, scores, totals
from oceanahead.storage.timelines import Rows, seconds


class Span(NamedTuple):
    """A forecast is for `time`, and is scored against the nearest observation from `start` up to `end`."""

    start: np.datetime64
    time: np.datetime64
    end: np.datetime64


class Step(NamedTuple):
    model: ModelId
    step: int
    span: Span
    arrays: Arrays


@dataclass(frozen=True)
class Issued:
    """A stored forecast, with the `SUMS` of any score that it has."""

    origin: int
    model: str
    step: int
    arrays: Arrays
    sums: Float64Array | None


class Total(NamedTuple):
    model: str
    step: int
    forecasts: int
    sums: dict[str, float]


_SPAN = forecasts.c.valid_from, forecasts.c.valid_time, forecasts.c.valid_until
_SAME_FORECAST = and_(*(column == scores.c[column.name] for column in forecasts.primary_key))
# Several pushes' worth, so that a long backlog goes by degrees and holds up no push.
_PRUNED_AT_ONCE = 500


class Ledger(Rows):
    def issue(self, origin: np.datetime64, basis: Arrays, steps: Iterable[Step]) -> None:
        """Keep forecasts made from the observation at `origin`, in place of any made from it before."""
        key = {"origin": seconds(origin)}
        self._connection.execute(delete(forecasts).filter_by(series_id=self._series_id, **key))
        self._put(issues, [key | {"issued_at": int(time.time()), "data": pack(basis)}])
        rows = [
            key
            | {"model": model.name, "model_version": model.version, "step": step, "data": pack(arrays)}
            | {column.name: seconds(moment) for column, moment in zip(_SPAN, span, strict=True)}
            for model, step, span, arrays in steps
        ]
        self._put(forecasts, rows)

    def newest_origin(self) -> np.datetime64 | None:
        origin = self._connection.scalar(self._select(issues, func.max(issues.c.origin)))
        return None if origin is None else np.datetime64(origin, "s")

    def prune(self, scored_before: np.datetime64, any_before: np.datetime64) -> None:
        """Drop forecasts for times that are long past. Their scores stay."""
        ends, is_scored = forecasts.c.valid_until, exists().where(_SAME_FORECAST).correlate(forecasts)
        is_old = ends <= seconds(scored_before), is_scored | (ends <= seconds(any_before))
        if self.delete_some(forecasts, _PRUNED_AT_ONCE, *is_old):
            is_used = exists().where(forecasts.c.series_id == issues.c.series_id, forecasts.c.origin == issues.c.origin)
            self.delete_some(issues, _PRUNED_AT_ONCE, ~is_used.correlate(issues))

    def spans(self, first: np.datetime64, last: np.datetime64) -> list[Span]:
        """The spans of forecasts that reach into the time from `first` to `last`."""
        query = self._select(forecasts, *_SPAN).where(
            forecasts.c.valid_until > seconds(first), forecasts.c.valid_from <= seconds(last)
        )
        rows = self._connection.execute(query.distinct())
        return [Span(*(np.datetime64(moment, "s") for moment in row)) for row in rows]

    def issued_for(self, span: Span) -> Iterable[Issued]:
        query = (
            self._select(forecasts, *forecasts.c["origin", "model", "step", "data"], *scores.c[SUMS])
            .outerjoin(scores, _SAME_FORECAST)
            .where(*(column == seconds(moment) for column, moment in zip(_SPAN, span, strict=True)))
        )
        rows = sorted(self._connection.execute(query), key=lambda row: row.origin)
        for origin, model, step, data, *sums in rows:
            yield Issued(origin, model, step, unpack(data), None if sums[0] is None else np.array(sums))

    def basis(self, origin: int) -> Arrays:
        query = self._select(issues, issues.c.data).where(issues.c.origin == origin)
        return unpack(self._connection.execute(query).scalar_one())

    def score(self, observed: np.datetime64, results: Iterable[tuple[Issued, Float64Array]]) -> int:
        """Keep each forecast's `SUMS` in place of any earlier ones. Returns how many had values to compare."""
        rows, compared = [], 0
        changes: dict[tuple[str, int], Float64Array] = defaultdict(lambda: np.zeros(1 + len(SUMS)))
        for issued, sums in results:
            key = {"origin": issued.origin, "model": issued.model, "step": issued.step}
            rows.append(key | {"observed": seconds(observed)} | _named(sums.tolist()))
            changes[issued.model, issued.step] += _counted(sums) - _counted(issued.sums)
            compared += bool(sums[0])
        self._put(scores, rows)
        additions = [
            {"model": model, "step": step, "forecasts": int(change[0])} | _named(change[1:].tolist())
            for (model, step), change in changes.items()
        ]
        self._put(totals, additions, add=True)
        return compared

    def totals(self, since: np.datetime64 | None = None) -> list[Total]:
        """For each model and step: of all scores, or of those against observations from `since` on."""
        if since is None:
            query = self._select(totals, *totals.c["model", "step", "forecasts", *SUMS])
        else:
            groups = scores.c.model, scores.c.step
            query = (
                self._select(scores, *groups, func.count(), *map(func.sum, scores.c[SUMS]))
                .where(scores.c.observed >= seconds(since), scores.c.weight > 0)
                .group_by(*groups)
            )
        rows = self._connection.execute(query)
        return [Total(model, step, count, _named(sums)) for model, step, count, *sums in rows if count]


def _named(sums: Sequence[float]) -> dict[str, float]:
    return dict(zip(SUMS, sums, strict=True))


def _counted(sums: Float64Array | None) -> Float64Array:
    """The sums, after a 1 if the forecast counts."""
    return np.zeros(1 + len(SUMS)) if sums is None else np.append(sums[0] > 0, sums)
