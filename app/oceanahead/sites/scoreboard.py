"""Issued forecasts are scored as later observations arrive, and dropped some time after that."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import lru_cache, partial
from typing import Any

import numpy as np

from oceanahead.ocean.casts import Cast
from oceanahead.ocean.grid import Picks
from oceanahead.ocean.times import DAY, HOUR, SECOND
from oceanahead.ocean.types import Float64Array, Times, Values
from oceanahead.physics.layers import layer_thickness
from oceanahead.sites.casts import casts_of, is_within_reach, km_apart
from oceanahead.sites.changes import MOST_TIMES, Changes
from oceanahead.storage.fields import FieldTimeline
from oceanahead.storage.ledger import Issued, Ledger, Span, Total
from oceanahead.storage.packing import Arrays
from oceanahead.storage.site_data import SiteData
from oceanahead.storage.tables import SUMS
from oceanahead.verify.error_sums import ErrorSums, error_sums

# Forecasts of currents are kept for so many days before the newest observation: once scored, and if never scored.
REVISION_DAYS, BACKFILL_DAYS = 14, 90

Scorer = Callable[[Issued, Arrays], Float64Array]
"""From a forecast and its issue's basis, the `SUMS`."""


def score(site: SiteData, changes: Changes) -> int:
    """Score, or score again, the forecasts for what has changed. Returns how many."""
    scored = 0
    for span in _spans_holding(site.ledger, changes.times):
        if site.task == "ssp":
            observed = site.observations.nearest(span.time, span.start, span.end)
            if observed is not None and observed.time in changes.times:
                scored += _score_span(site.ledger, span, observed.time, partial(_profile_sums, casts_of(observed)))
        elif len(day := site.days.measured(np.array([span.time]))):
            scored += _score_span(site.ledger, span, span.time, _current_scorer(site.days, day, None))
    if hourly := site.hourly_ledger():
        for span in _spans_holding(hourly, np.array(changes.frames, "datetime64[s]")):
            if len(time := site.frames.measured(site.frames.oldest_times(MOST_TIMES, span.start, span.end - SECOND))):
                hours = (time - (span.time - DAY)) / HOUR
                scored += _score_span(hourly, span, time[-1], _current_scorer(site.frames, time, hours))
    return scored


def prune(site: SiteData, changes: Changes) -> None:
    """Forecasts of casts are small, and casts are often revised after months, so those are all kept."""
    if site.task != "current" or not len(newest := site.days.newest_times(1)):
        return
    oldest_open = newest[0] - REVISION_DAYS * DAY
    if late := sum(day < oldest_open for day in changes.revised):
        changes.notes.append(
            f"{late} revised day(s) lie over {REVISION_DAYS} days before the newest: they are stored, "
            "and the scores against their earlier values stand."
        )
    for ledger in filter(None, (site.ledger, site.hourly_ledger())):
        ledger.prune(oldest_open, newest[0] - BACKFILL_DAYS * DAY)


def skill(site: SiteData, days: int | None) -> list[dict[str, Any]]:
    """A row for each model and step: over all time, or over the last `days` of observations."""
    newest = site.observations.newest_times(1)
    since = newest[0] - days * DAY + SECOND if days and len(newest) else None
    if site.task == "ssp":
        return _rows(site.ledger, since, task="ssp", every=None)
    rows = _rows(site.ledger, since, task="current", every="1d")
    if hourly := site.hourly_ledger():
        since = site.frames.newest_times(1)[0] - days * DAY + SECOND if days else None
        rows += _rows(hourly, since, task="current", every="1h")
    return rows


def _spans_holding(ledger: Ledger, changed: Times) -> Iterator[Span]:
    for span in ledger.spans(changed[0], changed[-1]) if len(changed) else ():
        if np.searchsorted(changed, span.start) < np.searchsorted(changed, span.end):
            yield span


def _score_span(ledger: Ledger, span: Span, observed: np.datetime64, sums_of: Scorer) -> int:
    basis_of = lru_cache(1)(ledger.basis)
    results = ((issued, sums_of(issued, basis_of(issued.origin))) for issued in ledger.issued_for(span))
    return ledger.score(observed, results)


def _current_scorer(timeline: FieldTimeline, time: Times, hours: Float64Array | None) -> Scorer:
    """Against the frames at `time`. An hourly forecast is interpolated to them, at `hours` into its day."""
    truths: dict[bytes, Values] = {}

    def at_frames(values: Values) -> Values:
        if hours is None:
            return values[:, None].astype(np.float32)
        before, after = (values[:, end(hours).astype(np.intp)].astype(np.float32) for end in (np.floor, np.ceil))
        share = (hours % 1).reshape(-1, *[1] * (values.ndim - 2))
        return np.asarray(before + share * (after - before), np.float32)

    def sums_of(issued: Issued, basis: Arrays) -> Float64Array:
        picks: Picks = {name.removeprefix("pick_"): cells for name, cells in basis.items() if name.startswith("pick_")}
        if (sample := b"".join(picks[dim].tobytes() for dim in sorted(picks))) not in truths:
            truths[sample] = timeline.vectors(time, picks)
        last, forecast = basis["last"][:, None], issued.arrays
        spread = at_frames(forecast["std"]) if "std" in forecast else None
        return _sums(truths[sample], last + at_frames(forecast["change"]), spread, last)

    return sums_of


def _profile_sums(casts: list[Cast], issued: Issued, basis: Arrays) -> Float64Array:
    """Against the nearest of the casts of one time, unless even that is from another part of the sea."""
    origin = Cast(np.datetime64(issued.origin, "s"), basis["depth"], basis["last"], *basis.get("position", ()))
    cast = min(casts, key=partial(km_apart, origin))
    if not is_within_reach(cast, origin):
        return np.zeros(len(SUMS))

    def at_depths(values: Values) -> Values:
        """The forecast moves to the cast's depths, so that no truth is made up."""
        return np.interp(cast.depth, origin.depth, values, np.nan, np.nan).astype(np.float32)

    forecast, last = issued.arrays, origin.sound_speed
    spread = at_depths(forecast["std"].astype(np.float32)) if "std" in forecast else None
    made = at_depths(last + forecast["change"])
    return _sums(cast.sound_speed, made, spread, at_depths(last), layer_thickness(cast.depth))


def _sums(truth: Values, made: Values, std: Values | None, last: Values, weight: Any = 1.0) -> Float64Array:
    total = error_sums(np.where(np.isnan(made), np.nan, truth), made, std, last, weight).total()
    spread = {"covered": 0, "weight_with_spread": 0} if std is None else {"weight_with_spread": total.weight}
    sums = asdict(total) | spread
    return np.array([sums[name] for name in SUMS], np.float64)


def _rows(ledger: Ledger, since: np.datetime64 | None, **labels: str | None) -> list[dict[str, Any]]:
    return [labels | _row(total) for total in sorted(ledger.totals(since), key=lambda total: total[:2])]


def _row(total: Total) -> dict[str, Any]:
    # Taking a revised day's old score out of a total may leave it a rounding error below zero.
    named = {name: max(value, 0.0) for name, value in total.sums.items()}
    with_spread = named.pop("weight_with_spread")
    sums = ErrorSums(**named)
    return {
        "model": total.model,
        "step": total.step,
        "forecasts": total.forecasts,
        "rmse": sums.rmse,
        "persistence_rmse": sums.persistence_rmse,
        "coverage": min(sums.covered / with_spread, 1.0) if with_spread else None,
        "mae": sums.mae,
        "persistence_mae": sums.persistence_mae,
    }
