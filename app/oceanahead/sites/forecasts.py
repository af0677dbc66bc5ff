"""A site's latest forecasts. They are made from the observations as they now stand, by the operations of `/predict`."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.cadence import CADENCE_PROFILES
from oceanahead.inference.model import Model
from oceanahead.ocean.field import SIMULATED, Field, Forecast
from oceanahead.ocean.grid import Grid, Picks
from oceanahead.ocean.options import MOST_CURRENT_STEPS
from oceanahead.ocean.places import gather
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.section import Section
from oceanahead.ocean.times import start_of_day
from oceanahead.ocean.types import Times
from oceanahead.operations.current import choose_model, currents_to_plan_on, forecast_field
from oceanahead.operations.section import section_forecast
from oceanahead.operations.ssp import ssp_forecast
from oceanahead.physics.depth_average import levels_reached
from oceanahead.read.options import ReadOptions
from oceanahead.sites.age import Age
from oceanahead.sites.casts import casts_at
from oceanahead.sites.cells import around, at_point, levels_spanning, narrowed, on_land
from oceanahead.sites.options import SiteCurrentOptions, SiteSectionOptions, SiteSspOptions
from oceanahead.sites.store import SiteStore
from oceanahead.sites.window import Period, Window, cadence_of, daily_window, hourly_window
from oceanahead.storage.fields import is_tiled
from oceanahead.storage.site_data import SiteData

Result = TypeVar("Result")

# A profile for a position may draw on casts from further back, since few of them may be near it.
MOST_TIMES_FOR_A_POSITION = 1000
_DAILY = Field.of(blank=np.zeros((1, 1), np.float32))


@dataclass(frozen=True)
class Latest(Generic[Result]):
    forecast: Result
    age: Age
    was_cached: bool = False


class _Made(NamedTuple):
    forecast: Forecast
    last_observed: np.datetime64


class SiteForecasts:
    """Forecasts of currents are kept as arrays for each revision, so that another format or route needs no new one."""

    def __init__(self, store: SiteStore, cache_bytes: int) -> None:
        self.store, self._models = store, store.registry.get
        self._recent = LRUCache[Hashable, _Made](cache_bytes, getsizeof=_size)
        self._lock = threading.Lock()

    def current(self, name: str, options: SiteCurrentOptions) -> Latest[Forecast]:
        lat, lon, whole = options.lat, options.lon, options.model_dump_json(exclude={"lat", "lon"})
        if lat is None or lon is None:
            return self._currents(name, options, partial(forecast_field, models=self._models), whole)
        with self.store.reading(name, "current") as site:
            if kept := self._kept(site, whole):
                return self._latest(kept._replace(forecast=at_point(kept.forecast, lat, lon)), was_cached=True)

        def make(field: Field, asked: SiteCurrentOptions) -> Forecast:
            cell = field.select(field.grid.cell_at(lat, lon))
            if np.isnan(cell.u).all():
                raise on_land(cell.grid)
            return at_point(forecast_field(field, asked, self._models), lat, lon)

        return self._currents(name, options, make, (whole, lat, lon))

    def to_plan_on(
        self,
        name: str,
        *,
        dive_depth: float,
        levels: tuple[float, float] | None,
        now: datetime | None,
        since: np.datetime64 | None,
        wind: Field | None,
    ) -> Forecast:
        """The observed currents from `since`, or the last of them, and then the forecast.

        They are the mean over the dive or, with `levels`, on the levels that span those two depths.
        """
        with self.store.reading(name, "current") as site:
            grid, observed = site.grid, np.append(site.days.newest_times(1), site.frames.newest_times(1))
        # All plans from after the last observation, or from one day, share a forecast.
        if now is not None and not (observed > np.datetime64(now, "s")).any():
            now = None
        since = start_of_day(np.array([since]))[0] if since is not None and (observed > since).any() else None
        average = None if levels else dive_depth
        options = SiteCurrentOptions.model_construct(steps=MOST_CURRENT_STEPS, now=now, depth_average=average)
        picks = levels_spanning(grid, *levels) if levels else {}

        def make(field: Field, asked: SiteCurrentOptions) -> Forecast:
            return currents_to_plan_on(field, asked, self._models, wind, since=since)

        question = ("plan", average, levels, now, since) if wind is None else None
        return self._currents(name, options, make, question, picks).forecast

    def ssp(self, name: str, options: SiteSspOptions) -> Latest[ProfileForecast]:
        model = self._models("ssp", options.model)
        with self.store.reading(name, "ssp") as site:
            times = _cast_times(site, options, options.at, model.manifest.window, is_for_a_place=bool(options.position))
            casts = casts_at(site, times)
        age = Age.of("ssp", times[-CADENCE_PROFILES:])
        forecast = ssp_forecast(gather(casts, options.position), options, model)
        # A profile from among the casts does not start from the newest one.
        notes = self._notes(age if forecast.time.max() > age.newest else None)
        return Latest(replace(forecast, notes=notes + forecast.notes), age)

    def section(self, name: str, options: SiteSectionOptions) -> Latest[Section]:
        with self.store.reading(name, "ssp") as site:
            times = _cast_times(site, options, [options.at] if options.at else [], 0, is_for_a_place=True)
            casts = casts_at(site, times)
        age = Age.of("ssp", times[-CADENCE_PROFILES:])
        section = section_forecast(gather(casts, options.waypoints[0].place), options)
        notes = self._notes(None if options.at else age)
        return Latest(replace(section, notes=notes + section.notes), age)

    def _currents(
        self,
        name: str,
        options: SiteCurrentOptions,
        make: Callable[[Field, SiteCurrentOptions], Forecast],
        question: Hashable | None,
        picks: Picks | None = None,
    ) -> Latest[Forecast]:
        """What `make` gives for the site's window. It is kept under `question`, if there is one."""
        with self.store.reading(name, "current") as site:
            if kept := self._kept(site, question):
                return self._latest(kept, was_cached=True)
            window, model = self._window(site, options, picks)
        asked = options.model_copy(update={"now": window.now.item(), "model": model.id.name})
        made = _Made(make(window.field, asked), window.now)
        if question is not None and _size(made) <= self._recent.maxsize:
            with self._lock:
                self._recent[site.id, site.revision, question] = made
        return self._latest(made, was_cached=False)

    def _kept(self, site: SiteData, question: Hashable) -> _Made | None:
        with self._lock:
            return self._recent.get((site.id, site.revision, question))

    def _latest(self, made: _Made, was_cached: bool) -> Latest[Forecast]:
        age = Age.of("current", np.array([made.last_observed]))
        return Latest(made.forecast.noted(before=self._notes(age)), age, was_cached)

    def _window(self, site: SiteData, options: SiteCurrentOptions, picks: Picks | None) -> tuple[Window, Model]:
        period = Period(*(_moment(given) for given in (options.since, options.until, options.now)))
        cadence = cadence_of(site, period)
        model = choose_model(cadence or _DAILY, options, self._models)
        read = hourly_window if cadence and model.manifest.step == "1h" else daily_window
        return read(site, model.manifest.window, period, picks or _needed_cells(site.grid, options, model)), model

    def _notes(self, age: Age | None) -> tuple[str, ...]:
        """What whoever uses a forecast from here must know first."""
        return ((SIMULATED,) if self.store.is_simulated else ()) + (age.notes if age else ())


def _needed_cells(grid: Grid, options: SiteCurrentOptions, model: Model) -> Picks:
    picks = grid.within(options.box, options.max_depth)
    if model.manifest.place:  # It was trained for all of these very cells.
        return picks
    if options.depth_average is not None and is_tiled(grid) and (depth := grid.select(picks).depth) is not None:
        picks = narrowed(picks, {"depth": levels_reached(depth, options.depth_average)})
    # A correlation is measured over the whole field.
    if options.lat is not None and options.lon is not None and "correlation" not in model.inputs:
        # One cell more, so that the point's own cell keeps its size.
        halo = model.manifest.halo(options.steps) + 1
        picks = narrowed(picks, around(grid.select(picks), options.lat, options.lon, halo))
    return picks


def _cast_times(
    site: SiteData, options: ReadOptions, at: Sequence[datetime], window: int, is_for_a_place: bool
) -> Times:
    """Of the newest casts, and of those about any earlier times that are asked for."""
    until, count = _moment(options.until), max(window, CADENCE_PROFILES)
    times = site.observations.newest_times(MOST_TIMES_FOR_A_POSITION if is_for_a_place else count, until)
    for moment in np.array(at, "datetime64[s]"):
        if len(times) and moment < times[-1]:
            about = site.observations.newest_times(count, moment), site.observations.oldest_times(count, moment, until)
            times = np.union1d(times, np.concatenate(about))
    if options.since is not None:
        times = times[times >= np.datetime64(options.since, "s")]
    if not len(times):
        raise InvalidInput("no_data", f"The site {site.site} has no cast in that period.")
    return times


def _moment(given: datetime | None) -> np.datetime64 | None:
    return None if given is None else np.datetime64(given, "s")


def _size(made: _Made) -> int:
    forecast = made.forecast
    frames = (forecast, forecast.last_observed) if forecast.last_observed else (forecast,)
    return 4096 + sum(values.nbytes for field in frames for values in field.variables.values())
