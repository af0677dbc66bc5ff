"""The quickest way through a trip's stops for a glider that is steered all the way."""

from math import inf
from typing import NamedTuple

import numpy as np

from oceanahead.ocean.geodesy import toward
from oceanahead.routing.flight import LONGEST_MISSION, Fix, Mark, Role
from oceanahead.routing.resolution import bin_size
from oceanahead.routing.search import search
from oceanahead.routing.trip import SHORTEST_STAGE, Trip


class Attempt(NamedTuple):
    effort: float
    """The share of the glider's speed that the search uses. The rest is left for holding straight legs."""
    fineness: float = 1.0
    wait: float = 0.0


class Path(NamedTuple):
    """The places where the glider turns, with the stops among them, and when it is at each."""

    marks: list[Mark]
    times: list[float]

    @property
    def stages(self) -> int:
        return sum(mark.fixed for mark in self.marks) - 1


def steered_path(trip: Trip, attempt: Attempt, deadline: float = inf) -> Path:
    """As far as the last stop that it reaches by `deadline`. Each stage starts where the one before turned."""
    simulator, start, deadline = trip.simulator, trip.stops[0], min(deadline, LONGEST_MISSION)
    glider = simulator.glider._replace(speed=attempt.effort * simulator.glider.speed)
    path = Path([start], [attempt.wait])
    here = (*start.place, attempt.wait)
    for stop in trip.stops[1:]:
        length = toward(*here[:2], *stop.place)[0]
        if stop.role is Role.WAY_OUT or length < SHORTEST_STAGE:
            rows = np.array([here, simulator.leg(Fix(*here), stop, deadline)[:3]])
        else:
            size = bin_size(length, trip.chart.cell) / attempt.fineness
            rows = search(simulator.sea, trip.resolution, glider, here, simulator.target(stop), size, deadline)
        if rows[-1, 2] == inf:
            break
        path.marks.extend([*(Mark((lat, lon)) for lat, lon in rows[1:-1, :2].tolist()), stop])
        path.times.extend(rows[1:, 2].tolist())
        here = tuple(rows[-1].tolist())
    return path
