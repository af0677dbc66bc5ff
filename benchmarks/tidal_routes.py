"""Routes planned on `ebb`, and flown through the measured hours: `python -m benchmarks.tidal_routes DATA`.

Each mooring's current is spread over a simulated open sea. Trips leave in the last 30% of its series.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.ebb import EBB, WINDOW
from benchmarks.tables import print_table
from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.hourly import forecast_hours
from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.options import parse_options
from oceanahead.ocean.route import Route
from oceanahead.ocean.times import HOUR
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.routing.options import RouteOptions
from oceanahead.routing.planner import plan

MOORINGS = "doordewind", "german-bight", "san-francisco-bay", "drogden", "flinten"
TRIPS, DEGREES, HOURS, DIVE_DEPTH = 40, 0.27, 240, 30
AXIS = np.linspace(-2, 2, 41)
SEA = Grid((len(AXIS), len(AXIS)), None, AXIS, AXIS)


class Outcome(NamedTuple):
    planned: float
    flown: float
    straight: float
    is_in_range: bool


def spread(mooring: Field) -> Field:
    shape = len(mooring.u), *SEA.shape
    variables = {name: np.broadcast_to(values.reshape(-1, 1, 1), shape) for name, values in mooring.variables.items()}
    return Field(variables=variables, grid=SEA, time=mooring.time)


def route(sea: Field, waypoints: list[Place], **options: object) -> Route:
    asked = {"waypoints": waypoints, "bathymetry": "none"} | options
    return plan(sea, parse_options(RouteOptions, asked)).route


def outcome(past: Field, truth: Field, goal: Place) -> Outcome:
    forecast = forecast_hours(past, EBB, HOURS)
    assert forecast.time is not None
    ends, depart = [(0.0, 0.0), goal], str(forecast.time[0])
    planned = route(spread(forecast), ends, depart=depart)
    as_given = {"depart": depart, "as_given": True, "sea_error": 0, "radius": planned.waypoint_radius}
    flown = route(spread(truth), [(point.lat, point.lon) for point in planned.waypoints], **as_given)
    straight = route(spread(truth), ends, **as_given)
    earliest, latest = planned.arrival_earliest, planned.arrival_latest
    is_in_range = bool(earliest and latest and earliest <= flown.arrival <= latest)
    if max(flown.hours_beyond_forecast, straight.hours_beyond_forecast):
        raise InvalidInput("no_data", "The trip outlasts the measured hours.")
    return Outcome(planned.duration_hours, flown.duration_hours, straight.duration_hours, is_in_range)


def outcomes(series: Field) -> Iterator[Outcome]:
    """Trips that meet a long gap, or that cannot be made at all, are left out."""
    assert series.time is not None
    count = len(series.time)
    bearings = np.random.default_rng(0).uniform(0, 2 * np.pi, TRIPS)
    for origin, bearing in zip(np.linspace(0.7 * count, count - 72, TRIPS).astype(int), bearings, strict=True):
        ahead = np.arange(origin - 1, min(origin + HOURS, count))
        ahead = ahead[np.isfinite(series.u[ahead]).ravel()]
        gaps = np.flatnonzero(np.diff(series.time[ahead]) > 3 * HOUR)
        if len(ahead) and ahead[0] < origin:
            with suppress(InvalidInput):
                past, truth = slice(max(0, origin - WINDOW), origin), ahead[: gaps[0] + 1 if len(gaps) else None]
                goal = DEGREES * np.sin(bearing), DEGREES * np.cos(bearing)
                yield outcome(series.frames(past), series.frames(truth), goal)


def row(path: Path) -> list[object]:
    series = read_currents(path, ReadOptions(), dive_depth=DIVE_DEPTH)
    planned, flown, straight, is_in_range = np.array(list(outcomes(series))).T
    means = (f"{hours.mean():.1f}" for hours in (planned, flown, straight))
    return [path.stem, len(flown), *means, f"{(flown / straight).max():.2f}", f"{is_in_range.mean():.0%}"]


def main(data: Path) -> None:
    print_table(
        ["Mooring", "Trips", "Planned (h)", "Flown", "Straight", "Worst over straight", "In the 80% range"],
        (row(data / "hourly" / f"{name}.nc") for name in MOORINGS),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
