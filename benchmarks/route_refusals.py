"""How often the planner refuses a trip that can be flown: `python -m benchmarks.route_refusals DATA`.

Real trips leave at every hour of half a day. A refusal is false if the waypoints that were planned for another of
those hours can be flown from its own, at the full clearance.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.replay import SERIES, SPEED, missions
from oceanahead.errors import InvalidInput
from oceanahead.motion.frames import frames_for
from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.times import HOUR
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.routing.flight import Fix, Mark, Role
from oceanahead.routing.options import RouteOptions
from oceanahead.routing.planner import plan
from oceanahead.routing.trip import set_out

HOURS, DAYS = 12, 10


def sweep(field: Field, ends: tuple[Place, Place]) -> Iterator[str]:
    """What became of each departure."""
    assert field.time is not None
    asked = [
        RouteOptions.model_validate({"waypoints": ends, "speed": SPEED, "depart": depart, "sea_error": 0})
        for depart in field.time[1] + HOUR * np.arange(HOURS)
    ]
    routes, refused = [], []
    for options in asked:
        try:
            route = plan(field, options).route
        except InvalidInput as error:
            if error.code in ("unreachable", "too_few_waypoints"):
                refused.append(options)
            continue
        if route.wait_hours:
            refused.append(options)
        else:
            routes.append(route)
            yield "planned"
    for options in refused:
        trip = set_out(frames_for(field, options), options)
        trip.simulator.allow(10**9)
        flights = (
            trip.simulator.with_glider(radius=route.waypoint_radius).fly(
                [Mark((point.lat, point.lon), Role.STOP) for point in route.waypoints], [Fix(*ends[0], 0.0)]
            )
            for route in routes
        )
        yield "falsely refused" if any(flights) else "refused"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trips", type=int, default=50, help="for each series")
    parser.add_argument("--seed", type=int, default=0, help="of the trips; the planner was tuned on 0 and 1")
    arguments = parser.parse_args()
    for name in SERIES:
        series = read_currents(arguments.data / "currents" / f"{name}.nc", ReadOptions())
        counts: Counter[str] = Counter()
        for day, ends in missions(series, arguments.trips, range(len(series.u) - DAYS), arguments.seed):
            fates = Counter(sweep(series.frames(slice(day, day + DAYS)), ends))
            if fates["planned"] < fates.total():
                print(f"  Day {day}, from {ends[0]} to {ends[1]}: {dict(fates)}", flush=True)
            counts += fates
        print(f"{name}: {counts.total()} departures: {dict(counts)}", flush=True)
