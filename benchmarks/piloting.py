"""Missions piloted by `plan_mission` at every surfacing: `python -m benchmarks.piloting DATA [--twin]`.

A simulated glider flies each file through the real Agulhas currents, and logs its fix and its dive's current.
The missions are those of `benchmarks.replay`. By default the planner gets the forecast of each morning.
With `--twin` it gets a stale or a smoothed copy of the truth, with and without the dives' currents.
"""

import argparse
import json
import sys
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from benchmarks.closed_loop import Currents, Flight, fly
from benchmarks.replay import DAYS_ALLOWED, HELD_OUT_FROM, missions
from benchmarks.tables import print_table
from oceanahead.inference.local import local_model
from oceanahead.motion.glider import ARRIVED, HAZARD, OFF_GRID
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY
from oceanahead.operations.current import CurrentOptions, currents_to_plan_on
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions

MISSIONS = 200
DAYS_KEPT = 8
STALE_DAYS, SMOOTHING_CELLS = 3, 2.0
DIRECT = "Direct track"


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


def coverage(flights: list[Flight], widening: float = 1.0) -> np.ndarray:
    """For each flight that arrived, the share of its plans whose range held the arrival."""
    shares = []
    for flight in flights:
        if flight.outcome == ARRIVED and flight.arrivals:
            early, expected, late = np.transpose(flight.arrivals)
            miss = (flight.hours - expected) / widening
            shares.append(np.mean((early - expected <= miss) & (miss <= late - expected)))
    return np.array(shares)


def report(flights: dict[str, list[Flight]]) -> None:
    hours = {way: np.array([flight.hours for flight in flown]) for way, flown in flights.items()}
    outcomes = {way: np.array([flight.outcome for flight in flown]) for way, flown in flights.items()}
    by_all, rows = np.isfinite(list(hours.values())).all(axis=0), []
    for way, flown in flights.items():
        stranded, inside, plans = outcomes[way] == HAZARD, coverage(flown), sum(flight.plans for flight in flown)
        rows.append(
            [
                way,
                f"{np.isfinite(hours[way]).mean():.1%}",
                f"{hours[way][by_all].mean():.1f}",
                f"{stranded.sum()} ({(stranded & (outcomes[DIRECT] != HAZARD)).sum()})",
                (outcomes[way] == OFF_GRID).sum(),
                f"{sum(flight.refusals for flight in flown) / plans:.0%}" if plans else "",
                f"{inside.mean():.0%} ± {inside.std() / np.sqrt(len(inside)):.0%}" if len(inside) else "",
            ]
        )
    print(f"{len(by_all)} missions, of which {by_all.sum()} are finished in every way.\n")
    headings = ["Arrive", "Mean hours", "Stranded (not by the direct track)", "Off the grid"]
    print_table(["Way", *headings, "Files refused", "Inside the 80% range"], rows)
    every = [flight for flown in flights.values() for flight in flown]
    best = min(np.arange(0.5, 2, 0.05), key=lambda widening: abs(coverage(every, widening).mean() - 0.8))
    print(f"The ranges would hold 80% if they were {best:.2f} times as wide.")


def main(data: Path, count: int, twin: bool, tuning: bool, saved: Path | None) -> None:
    series = read_currents(data / "currents" / "agulhas.nc", ReadOptions())
    split = int(np.ceil(HELD_OUT_FROM * len(series.u)))
    if tuning:  # Other days, and other places too.
        chosen = list(missions(series, MISSIONS + count, range(20, split - DAYS_ALLOWED)))[MISSIONS:]
    else:
        chosen = list(missions(series, count, range(split, len(series.u) - DAYS_ALLOWED)))
    ways: dict[str, tuple[Currents | None, bool]] = {DIRECT: (None, False)}
    if twin:
        for name, given in (("Stale", stale(series)), ("Smoothed", smoothed(series))):
            ways |= {f"{name}, fixes alone": (given, False), f"{name}, with surfacings": (given, True)}
    else:
        ways["Planned at each surfacing"] = forecasts(series), True

    done = json.loads(saved.read_text()) if saved and saved.exists() else []
    for mission in chosen[len(done) :]:
        done.append({way: asdict(fly(series, *mission, *how)) for way, how in ways.items()})
        print(len(done), *(f"{way}: {flight['hours']:.0f} h;" for way, flight in done[-1].items()), file=sys.stderr)
        if saved:
            saved.write_text(json.dumps(done))
    report({way: [Flight(**mission[way]) for mission in done[:count]] for way in ways})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--missions", type=int, default=MISSIONS)
    parser.add_argument("--twin", action="store_true")
    parser.add_argument("--tuning", action="store_true", help="use the first 70%% of the series, not the last 30%%")
    parser.add_argument("--save", type=Path, help="keep each mission's flights in this file, and resume from it")
    arguments = parser.parse_args()
    main(arguments.data, arguments.missions, arguments.twin, arguments.tuning, arguments.save)
