"""Missions piloted by `plan_mission` at every surfacing: `python -m benchmarks.piloting DATA [--twin]`.

A simulated glider flies each file through the real Agulhas currents, and logs its fix and its dive's current.
The missions are those of `benchmarks.replay`. By default the planner gets the forecast of each morning.
With `--twin` it gets a stale or a smoothed copy of the truth, with and without the dives' currents.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from math import inf
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

import oceanahead
from benchmarks.replay import DAYS_ALLOWED, HELD_OUT_FROM, SPEED, missions
from benchmarks.tables import print_table
from oceanahead.inference.local import local_model
from oceanahead.motion.chart import make_chart
from oceanahead.motion.draws import NO_ERROR
from oceanahead.motion.frames import frames_for
from oceanahead.motion.glider import ARRIVED, HAZARD, LATE, OFF_GRID, Glider, fly_leg
from oceanahead.motion.options import SeaOptions
from oceanahead.motion.sea import current
from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.times import DAY, SECOND
from oceanahead.operations.current import CurrentOptions, currents_to_plan_on
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions

RADIUS, STEP = 1000.0, 500.0
CURRENT_NOISE = 0.015
DAYS_KEPT = 8
STALE_DAYS, SMOOTHING_CELLS = 3, 2.0

Currents = Callable[[int], Field]
"""What the planner is given on a day of the series."""


@dataclass
class Flight:
    outcome: int = LATE
    hours: float = inf
    plans: int = 0
    refusals: int = 0
    ranges: list[tuple[float, float]] = field(default_factory=list)
    """Of each plan, in hours after departure."""


def fly(
    series: Field, day: int, ends: tuple[Place, Place], given: Currents | None, dive: float, measures: bool
) -> Flight:
    """With nothing `given`, the direct track. After a refusal, the glider carries on with the file that it has."""
    depart = series.time[day]
    options = SeaOptions(depart=str(depart), bathymetry="none", sea_error=0)
    truth = series.frames(slice(day - 1, day + DAYS_ALLOWED + 1))
    sea = make_chart(frames_for(truth, options), options, {"the start": ends[0]}).sea
    sea.work[0] = 10**15
    mission = {"stations": [{"name": "Goal", "lat": ends[1][0], "lon": ends[1][1]}], "speed": SPEED}
    mission |= {"bathymetry": "none", "radius": RADIUS}
    glider, random = Glider(SPEED, RADIUS, STEP, 0.0), np.random.default_rng(day)
    (lat, lon), time, waypoints, flight = ends[0], 0.0, [ends[1]], Flight()
    log = [{"time": str(depart), "lat": lat, "lon": lon}]

    while time < DAYS_ALLOWED * 86400:
        if given:
            flight.plans += 1
            try:
                plan = oceanahead.plan_mission(given(day + int(time // 86400)), mission, log, now=log[-1]["time"])
            except oceanahead.OceanAheadError:
                plan = None
            if plan is None or plan.file_refusal:
                flight.refusals += 1
            else:
                waypoints = [(point.lat, point.lon) for point in plan.next_waypoints]
                if plan.arrival_earliest and plan.duration_hours > dive:
                    bounds = (plan.arrival_earliest, plan.arrival_latest)
                    flight.ranges.append(tuple((time + (each - plan.now).total_seconds()) / 3600 for each in bounds))

        surfaces, met, rows = time + 3600 * dive, [], np.empty((5000, 4))
        while time < surfaces:
            lat, lon, time, _, steps, outcome = fly_leg(
                sea, glider, NO_ERROR, (lat, lon, time), (*waypoints[0], RADIUS), surfaces, rows
            )
            met += [(row[2], *current(sea, *row[:3])) for row in rows[:steps].tolist()]
            at_goal = outcome == ARRIVED and np.allclose(waypoints[0], ends[1], atol=1e-5)
            if at_goal or outcome in (HAZARD, OFF_GRID):
                flight.outcome, flight.hours = outcome, time / 3600 if at_goal else inf
                return flight
            if outcome == ARRIVED:
                waypoints = waypoints[1:] or [ends[1]]
        times, *parts = np.transpose(met)
        u, v = np.average(parts, axis=1, weights=np.diff([*times, time])) + random.normal(0, CURRENT_NOISE, 2)
        fix = {"start": log[-1]["time"], "time": str(depart + round(time) * SECOND), "lat": lat, "lon": lon}
        log.append(fix | ({"u": u, "v": v} if measures else {}))
    return flight


def forecasts(series: Field) -> Currents:
    @cache
    def of_the_morning(day: int) -> Field:
        known, since = series.frames(slice(0, day)), series.time[day] - DAYS_KEPT * DAY
        return currents_to_plan_on(known, CurrentOptions(steps=10), local_model, since=since)

    return of_the_morning


def stale(series: Field) -> Currents:
    """The right currents, some days late."""

    def late(day: int) -> Field:
        old = series.frames(slice(day - DAYS_KEPT - STALE_DAYS, day + DAYS_ALLOWED - STALE_DAYS))
        return Field(variables=old.variables, grid=old.grid, time=old.time + STALE_DAYS * DAY)

    return late


def smoothed(series: Field) -> Currents:
    wet, widths = np.isfinite(series.u), (0, SMOOTHING_CELLS, SMOOTHING_CELLS)
    water = np.where(wet, gaussian_filter(wet.astype(np.float32), widths), np.nan)
    smooth = series.mapped(lambda values: gaussian_filter(np.nan_to_num(values), widths) / water)
    return lambda day: smooth.frames(slice(day - DAYS_KEPT, day + DAYS_ALLOWED))


def report(flights: dict[str, list[Flight]]) -> None:
    hours = {way: np.array([flight.hours for flight in flown]) for way, flown in flights.items()}
    by_all = np.isfinite(list(hours.values())).all(axis=0)
    direct, rows = next(iter(flights.values())), []
    for way, flown in flights.items():
        inside = [
            np.mean([early <= flight.hours <= late for early, late in flight.ranges])
            for flight in flown
            if flight.ranges and flight.outcome == ARRIVED
        ]
        stranded = [flight.outcome == HAZARD for flight in flown]
        newly = sum(lost and other.outcome != HAZARD for lost, other in zip(stranded, direct, strict=True))
        plans = sum(flight.plans for flight in flown)
        rows.append(
            [
                way,
                f"{np.isfinite(hours[way]).mean():.1%}",
                f"{hours[way][by_all].mean():.1f}",
                f"{sum(stranded)} ({newly})",
                str(sum(flight.outcome == OFF_GRID for flight in flown)),
                f"{sum(flight.refusals for flight in flown) / plans:.0%}" if plans else "",
                f"{np.mean(inside):.0%}" if inside else "",
            ]
        )
    print(f"{len(direct)} missions, of which {by_all.sum()} are finished in every way.\n")
    headings = ["Arrive", "Mean hours", "Stranded (not by the direct track)", "Off the grid", "Files refused"]
    print_table(["Way", *headings, "Inside the 80% range"], rows)


def main(data: Path, count: int, dive: float, twin: bool, tuning: bool) -> None:
    series = read_currents(data / "currents" / "agulhas.nc", ReadOptions())
    split = int(np.ceil(HELD_OUT_FROM * len(series.u)))
    days = range(20, split - DAYS_ALLOWED) if tuning else range(split, len(series.u) - DAYS_ALLOWED)
    ways: dict[str, tuple[Currents | None, bool]] = {"Direct track": (None, False)}
    if twin:
        for name, given in (("Stale", stale(series)), ("Smoothed", smoothed(series))):
            ways |= {f"{name}, fixes alone": (given, False), f"{name}, with surfacings": (given, True)}
    else:
        ways["Planned at each surfacing"] = forecasts(series), True
    chosen = list(missions(series, count, days))
    report(
        {way: [fly(series, *each, given, dive, measures) for each in chosen] for way, (given, measures) in ways.items()}
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--missions", type=int, default=200)
    parser.add_argument("--dive-hours", type=float, default=12)
    parser.add_argument("--twin", action="store_true")
    parser.add_argument("--tuning", action="store_true", help="use the first 70%% of the series, not the last 30%%")
    arguments = parser.parse_args()
    main(arguments.data, arguments.missions, arguments.dive_hours, arguments.twin, arguments.tuning)
