"""Seeded missions, planned from what was known at departure and flown through what really happened.

`python -m benchmarks.replay DATA`, where DATA holds `currents/agulhas.nc` and `currents/west-med.nc`.
"""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from itertools import groupby
from math import cos, inf, nan, pi, sin
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import label

from benchmarks.frozen_astar import FrozenAStar, Place
from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.daily import forecast_currents
from oceanahead.inference.local import local_model
from oceanahead.motion.draws import NO_ERROR
from oceanahead.motion.frames import frames_for
from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import travel
from oceanahead.ocean.options import MOST_CURRENT_STEPS
from oceanahead.ocean.route import Route
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.routing.ensemble import Ensemble
from oceanahead.routing.flight import Fix, Mark, Role
from oceanahead.routing.options import RouteOptions
from oceanahead.routing.planner import plan
from oceanahead.routing.trip import set_out

SERIES = ("agulhas", "west-med")
SPEED = 0.3
DAYS_ALLOWED = 15
HELD_OUT_FROM = 0.7
DIRECT, FROZEN, FORECAST = "Direct track", "Frozen A*", "Planner on the default forecast"


class Outcome(NamedTuple):
    hours: float
    """Infinite if the glider does not arrive, and NaN if the planner refuses the mission."""
    route: Route | None = None


class Departure:
    """What is known at the start of one day, and what follows."""

    def __init__(self, series: Field, day: int) -> None:
        self._known = series.frames(slice(0, day))
        self.truth = series.frames(slice(day - 1, day + DAYS_ALLOWED + 1))
        assert series.time is not None
        self.time = series.time[day]

    @cached_property
    def persistence(self) -> Field:
        return forecast_currents(self._known, local_model("current", "persistence"), MOST_CURRENT_STEPS)

    @cached_property
    def forecast(self) -> Field:
        return forecast_currents(self._known, local_model("current", None), MOST_CURRENT_STEPS)

    @cached_property
    def frozen(self) -> FrozenAStar:
        known = self._known
        assert known.grid.lat is not None
        assert known.grid.lon is not None
        return FrozenAStar(known.u[-1], known.v[-1], known.grid.lat, known.grid.lon, SPEED)


def missions(series: Field, count: int, days: range, seed: int = 0) -> Iterator[tuple[int, tuple[Place, Place]]]:
    """A day and two places joined by water, 3 to 10 days apart in still water. Hopeless ones are kept."""
    assert series.grid.lat is not None
    assert series.grid.lon is not None
    lat, lon, random = series.grid.lat, series.grid.lon, np.random.default_rng(seed)
    basin, _ = label(np.isfinite(series.u).all(axis=0))
    while count:
        y, x = random.integers(len(lat)), random.integers(len(lon))
        start, bearing = (float(lat[y]), float(lon[x])), random.uniform(0, 2 * pi)
        to_lat, to_lon = travel(*start, sin(bearing), cos(bearing), random.uniform(3, 10) * 86400 * SPEED)
        to_y, to_x = np.abs(lat - to_lat).argmin(), np.abs(lon - to_lon).argmin()
        inside = lat.min() < to_lat < lat.max() and lon.min() < to_lon < lon.max()
        if inside and basin[y, x] and basin[y, x] == basin[to_y, to_x]:
            yield int(random.choice(days)), (start, (float(lat[to_y]), float(lon[to_x])))
            count -= 1


def replay(departure: Departure, ends: tuple[Place, Place]) -> dict[str, Outcome]:
    # The series are of the surface, and their missions may begin or end on the shelf.
    mission = RouteOptions.model_validate(
        {"waypoints": ends, "speed": SPEED, "depart": departure.time, "bathymetry": "none"}
    )
    truth = set_out(frames_for(departure.truth, mission), mission)

    def fly(places: list[Place], route: Route | None = None) -> float:
        """Turning inside each radius, and failing on land or off the grid."""
        simulator = truth.simulator.with_glider(radius=route.waypoint_radius) if route else truth.simulator
        simulator.allow(10**9)
        marks = [Mark(place, Role.STOP) for place in places[1:]]
        wait = 3600 * route.wait_hours if route else 0.0
        flights = Ensemble(simulator, NO_ERROR, np.zeros((1, 3)), simulator.glider.step).fly(
            marks, Fix(*places[0], wait), DAYS_ALLOWED * 86400.0, wait
        )
        return float(flights.arrivals[0]) / 3600

    def planned_on(field: Field, sea_error: float | None = None) -> Outcome:
        try:
            route = plan(field, mission.model_copy(update={"sea_error": sea_error})).route
        except InvalidInput:
            return Outcome(nan)
        return Outcome(fly([(point.lat, point.lon) for point in route.waypoints], route), route)

    return {
        DIRECT: Outcome(fly(list(ends))),
        FROZEN: Outcome(fly(departure.frozen.waypoints(*ends))),
        "Planner on persistence": planned_on(departure.persistence),
        FORECAST: planned_on(departure.forecast),
        "Planner with hindsight": planned_on(departure.truth, sea_error=0),
    }


def report(name: str, results: list[dict[str, Outcome]]) -> None:
    hours = {way: np.array([result[way].hours for result in results]) for way in results[0]}
    by_all = np.isfinite(list(hours.values())).all(axis=0)
    print(f"\n{name}: {len(results)} missions, of which {by_all.sum()} are finished by all five.\n")
    print("| Way | Arrive | Refused | Mean hours, where all five arrive | Time against the direct track |")
    print("|---|---|---|---|---|")
    for way, times in hours.items():
        both = np.isfinite(times) & np.isfinite(hours[DIRECT])
        print(
            f"| {way} | {np.isfinite(times).mean():.1%} | {np.isnan(times).mean():.1%} | {times[by_all].mean():.1f} "
            f"| {times[both].sum() / hours[DIRECT][both].sum() - 1:+.1%} on {both.sum()} |"
        )
    _report_range([result[FORECAST] for result in results])


def _report_range(outcomes: list[Outcome]) -> None:
    inside, risks = [], []
    for hours, route in outcomes:
        if route is None or route.failure_share is None:
            continue
        risks.append((route.failure_share, hours == inf))
        if hours < inf and route.arrival_earliest and route.arrival_latest:
            early, late = (time - route.waypoints[0].time for time in (route.arrival_earliest, route.arrival_latest))
            inside.append(early.total_seconds() <= 3600 * hours <= late.total_seconds())
    if not risks:
        print("\nThe default forecast has no spread, so there is no range.")
        return
    print(f"\nThe true arrival is inside the range in {np.mean(inside):.0%} of {len(inside)} arrivals.\n")
    print("| `failure_share` | Missions | Do not arrive |\n|---|---|---|")
    stated, failed = np.array(risks).T
    for low, high in ((0, 0.1), (0.1, 0.3), (0.3, 0.5001), (0.5001, inf)):
        if (among := (stated >= low) & (stated < high)).any():
            print(f"| {low:.1g} to {min(high, 1):.1g} | {among.sum()} | {failed[among].mean():.0%} |")


def run(series: Field, count: int, tuning: bool, workers: int | None) -> list[dict[str, Outcome]]:
    length = len(series.u)
    split = int(np.ceil(HELD_OUT_FROM * length))
    days = range(20, split - DAYS_ALLOWED) if tuning else range(split, length - DAYS_ALLOWED)
    by_day = groupby(sorted(missions(series, count, days)), lambda mission: mission[0])
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        jobs = [pool.submit(replay_day, series, day, [ends for _, ends in leaving]) for day, leaving in by_day]
        return [result for job in jobs for result in job.result()]


def replay_day(series: Field, day: int, leaving: list[tuple[Place, Place]]) -> list[dict[str, Outcome]]:
    departure = Departure(series, day)
    return [replay(departure, ends) for ends in leaving]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--missions", type=int, default=200, help="for each series")
    parser.add_argument("--tuning", action="store_true", help="use the first 70%% of each series, not the last 30%%")
    parser.add_argument("--workers", type=int, help="processes; one for each core by default")
    arguments = parser.parse_args()
    for name in SERIES:
        observed = read_currents(arguments.data / "currents" / f"{name}.nc", ReadOptions())
        report(name, run(observed, arguments.missions, arguments.tuning, arguments.workers))
        sys.stdout.flush()
