"""The forecasts that the scoreboard keeps. They are made outside any transaction, so that no push waits for them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.currents.daily_guidance import split_off_daily_means
from oceanahead.forecast.currents.guidance import run_model
from oceanahead.forecast.currents.hourly import is_fine_enough
from oceanahead.forecast.currents.interpolation import smooth_in_time
from oceanahead.forecast.sound.cadence import CADENCE_PROFILES, Cadence
from oceanahead.forecast.sound.series import forecast_levels
from oceanahead.inference.model import Model
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.field import Field
from oceanahead.ocean.grid import Grid, Picks
from oceanahead.ocean.options import MOST_CURRENT_STEPS, MOST_SSP_STEPS
from oceanahead.ocean.places import gather
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, HOUR, LONGEST_HOURLY_GAP, SECOND, start_of_day
from oceanahead.ocean.types import ModelId, Times, Values
from oceanahead.sites.casts import casts_at
from oceanahead.sites.cells import narrowed, some_levels, thinned
from oceanahead.sites.window import Period, Window, cadence_of, daily_window, guidance_interval, hourly_window
from oceanahead.storage.ledger import Span, Step
from oceanahead.storage.packing import Arrays
from oceanahead.storage.site_data import SiteData

PROVIDER, HOURLY_PROVIDER = ModelId("provider", ""), ModelId("provider-hourly", "")
# A larger grid is scored on a sample: so many levels at most, and on them about so many cells in all.
MOST_CELLS_SCORED_WHOLE, _SAMPLED_LEVELS, _SAMPLED_CELLS = 250_000, 6, 50_000
MOST_CELLS_SCORED_HOURLY = 4096


@dataclass
class Issue:
    """Each model's forecast from one observation."""

    origin: np.datetime64 | None = None
    basis: Arrays = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_hourly: bool = False

    def add(self, model: ModelId, steps: Iterator[Step]) -> None:
        try:
            self.steps += list(steps)
        except (InvalidInput, TooLarge) as refusal:
            self.notes.append(f"No forecast from {model.name}: {refusal.detail}")


def prepare(site: SiteData, models: Sequence[Model]) -> list[Callable[[], Issue]]:
    """Read what the `models` of the site's task need. What is returned runs them, and needs no database."""
    if site.task == "ssp":
        length = max(CADENCE_PROFILES, *(model.manifest.window for model in models))
        return [partial(_issue_profiles, casts_at(site, site.observations.newest_times(length)), models)]
    daily, hourly = ([model for model in models if model.manifest.step == step] for step in ("1d", "1h"))
    prepared = []
    try:
        if site.count and not site.is_issued:
            prepared.append(_prepare_days(site, daily))
        if hourly and _hours_are_due(site):
            prepared.append(_prepare_hours(site, hourly))
    except TooLarge as refusal:
        prepared.append(partial(Issue, notes=[f"No forecast: {refusal.detail}"]))
    return prepared


def _prepare_days(site: SiteData, models: Sequence[Model]) -> Callable[[], Issue]:
    levels, cells = Picks(), Picks()
    if prod(site.grid.shape) > MOST_CELLS_SCORED_WHOLE:
        levels, cells = _sample(site.grid, _SAMPLED_CELLS)
    window = daily_window(site, max(model.manifest.window for model in models), Period(), levels)
    return partial(_issue_days, _without_day_under_way(site, window), models, levels, cells)


def _without_day_under_way(site: SiteData, window: Window) -> Window:
    """Its mean is made partly of observed frames, which would flatter the provider."""
    time, newest = window.field.time, site.frames.newest_times(1)
    assert time is not None
    if guidance_interval(site) == DAY or not len(newest):
        return window
    is_kept = (time <= window.now) | (time >= newest[0])
    return window if is_kept.all() else Window(window.field.frames(np.flatnonzero(is_kept)), window.observed)


def _prepare_hours(site: SiteData, models: Sequence[Model]) -> Callable[[], Issue]:
    picks = Picks()
    if prod(site.grid.shape) > MOST_CELLS_SCORED_HOURLY:
        picks = narrowed(*_sample(site.grid, MOST_CELLS_SCORED_HOURLY))
    window = hourly_window(site, max(model.manifest.window for model in models), Period(), picks)
    hours, _ = split_off_daily_means(window.field, window.observed)  # Those are scored with the days.
    return partial(_issue_hours, Window(hours, window.observed), models, picks)


def _sample(grid: Grid, most_cells: int) -> tuple[Picks, Picks]:
    levels = some_levels(grid, _SAMPLED_LEVELS)
    return levels, thinned(grid.select(levels), most_cells)


def _hours_are_due(site: SiteData) -> bool:
    """Once for each UTC day of frames, and again while no later frame is in."""
    cadence, newest = cadence_of(site, Period()), site.frames.newest_times(1)
    if cadence is None or not is_fine_enough(cadence) or not len(newest):
        return False
    origin = ledger.newest_origin() if (ledger := site.hourly_ledger()) else None
    return bool(origin is None or newest[0] == origin or start_of_day(newest)[0] > origin)


def _issue_days(window: Window, models: Sequence[Model], levels: Picks, cells: Picks) -> Issue:
    observed, scored = window.field.frames(slice(window.observed)), window.field.select(cells)
    sampled = scored.frames(slice(window.observed))
    last = _vectors(sampled)[:, -1]
    issue = Issue(window.now, {"last": last} | _named(narrowed(levels, cells)))

    def steps(model: ModelId, days: Field) -> Iterator[Step]:
        assert days.time is not None
        vectors, spread = _vectors(days), _spread(days)
        for row, day in enumerate(days.time):
            if (step := int((day - window.now) // DAY)) <= MOST_CURRENT_STEPS:
                arrays = _stored(vectors[:, row] - last, None if spread is None else spread[:, row])
                yield Step(model, step, Span(day, day, day + DAY), arrays)

    def steps_of(model: Model) -> Iterator[Step]:
        if model.manifest.reach:  # It needs the cells between those that are scored.
            yield from steps(model.id, run_model(observed, model, MOST_CURRENT_STEPS).select(cells))
        else:
            yield from steps(model.id, run_model(sampled, model, MOST_CURRENT_STEPS))

    for model in models:
        issue.add(model.id, steps_of(model))
    if window.observed < len(scored.u):
        issue.add(PROVIDER, steps(PROVIDER, scored.frames(slice(window.observed, None))))
    if levels or cells:
        issue.notes.append(f"The scoreboard counts a sample of this large grid: {sampled.grid}.")
    return issue


def _issue_hours(window: Window, models: Sequence[Model], picks: Picks) -> Issue:
    issue, observed = Issue(is_hourly=True), window.field.frames(slice(window.observed))

    def steps(model: ModelId, vectors: Values, spread: Values | None) -> Iterator[Step]:
        """One for each day ahead. It holds the hour before that day too, so that any time in it can be scored."""
        assert issue.origin is not None
        change = _after_zero(vectors - issue.basis["last"][:, None])
        spread = None if spread is None else np.concatenate([spread[:, :1], spread], axis=1)
        for day in range(MOST_CURRENT_STEPS):
            hours, start = slice(24 * day, 24 * day + 25), issue.origin + day * DAY
            if not np.isnan(change[:, hours][:, 1:]).all():
                arrays = _stored(change[:, hours], None if spread is None else spread[:, hours])
                yield Step(model, day + 1, Span(start + SECOND, start + DAY, start + DAY + SECOND), arrays)

    def steps_of(model: Model) -> Iterator[Step]:
        made = run_model(observed, model, 24 * MOST_CURRENT_STEPS)
        assert made.time is not None
        assert made.last_observed is not None
        issue.origin, issue.basis = made.time[0] - HOUR, {"last": _vectors(made.last_observed)[:, 0]} | _named(picks)
        yield from steps(model.id, _vectors(made), _spread(made))

    for model in models:
        issue.add(model.id, steps_of(model))
    if issue.origin is not None and window.observed < len(window.field.u):
        hours = issue.origin + HOUR * np.arange(1, 24 * MOST_CURRENT_STEPS + 1)
        issue.add(HOURLY_PROVIDER, steps(HOURLY_PROVIDER, _guidance_at(window, hours), None))
    return issue


def _guidance_at(window: Window, hours: Times) -> Values:
    guidance = window.field.frames(slice(window.observed, None))
    assert guidance.time is not None
    vectors = np.full((2, len(hours), *guidance.grid.shape), np.nan, np.float32)
    covered = (hours >= guidance.time[0]) & (hours <= guidance.time[-1])
    for component, values in zip(vectors, (guidance.u, guidance.v), strict=True):
        component[covered] = smooth_in_time(values, guidance.time, hours[covered], LONGEST_HOURLY_GAP)
    return vectors


def _issue_profiles(casts: list[Cast], models: Sequence[Model]) -> Issue:
    newest = casts[-1]
    try:
        profiles = gather(casts, None if newest.lat is None or newest.lon is None else (newest.lat, newest.lon))
    except (InvalidInput, TooLarge) as refusal:
        return Issue(notes=[f"No forecast: {refusal.detail}"])
    position = {} if profiles.lat is None else {"position": np.array([profiles.lat, profiles.lon], np.float64)}
    issue = Issue(profiles.time[-1], {"last": profiles.sound_speed[-1], "depth": profiles.depth} | position)
    for model in models:
        issue.add(model.id, _profile_steps(profiles, model))
    return issue


def _profile_steps(profiles: Profiles, model: Model) -> Iterator[Step]:
    made = forecast_levels(profiles, model, steps=MOST_SSP_STEPS)
    time = Cadence.of(profiles.time).times(np.arange(MOST_SSP_STEPS + 2))
    # Casts keep no timetable, so a step stands for all the time that is nearer to it than to another.
    edges = time[1:] - np.diff(time) // 2
    for row, speed in enumerate(made.sound_speed):
        spread = None if made.sound_speed_std is None else made.sound_speed_std[row]
        span = Span(edges[row], time[row + 1], edges[row + 1])
        yield Step(model.id, row + 1, span, _stored(speed - profiles.sound_speed[-1], spread))


def _vectors(field: Field) -> Values:
    return np.stack([field.u, field.v])


def _spread(field: Field) -> Values | None:
    return None if field.u_std is None or field.v_std is None else np.stack([field.u_std, field.v_std])


def _after_zero(change: Values) -> Values:
    return np.concatenate([np.zeros_like(change[:, :1]), change], axis=1)


def _named(picks: Picks) -> Arrays:
    return {f"pick_{dim}": cells.astype(np.int64) for dim, cells in picks.items()}


def _stored(change: Values, std: Any) -> Arrays:
    """A change is small, so float16 holds it to a thousandth of itself, and persistence exactly."""
    return {"change": change.astype(np.float16)} | ({} if std is None else {"std": np.array(std, np.float16)})
