"""A mission set out on a chart: its stops, the glider that flies it, and how finely to search."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import floor

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.motion import walls
from oceanahead.motion.chart import Chart, capitalised, make_chart
from oceanahead.motion.frames import Frames
from oceanahead.motion.glider import Glider
from oceanahead.motion.hazards import HAZARD_NAMES, KEEP_OUT, LAND, SHALLOWS
from oceanahead.motion.options import LEAST_CLEARANCE
from oceanahead.ocean.geodesy import toward
from oceanahead.routing.flight import FlightSimulator, Mark, Role
from oceanahead.routing.options import LEAST_RADIUS, USUAL_RADIUS, RouteOptions
from oceanahead.routing.resolution import SearchResolution, survey
from oceanahead.routing.way_out import sea_for_leaving, shortest_way_out

SHORTEST_STAGE = 100.0
_RADII_IN_TRIP, _RADII_IN_STAGE = 20, 4
_STEPS_IN_ROUTE, _MOST_STEPS = 200, 20_000


@dataclass(frozen=True)
class Trip:
    options: RouteOptions
    chart: Chart
    simulator: FlightSimulator
    resolution: SearchResolution
    stops: tuple[Mark, ...]
    """The start, any way out of a hazard, the pilot's stops, and the goal."""
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def name_of(self, index: int) -> str:
        """One of `stops` as a message shows it. The way out goes by the start's name."""
        added = len(self.stops) - len(self.options.waypoints)
        return self.options.name_of(max(0, index - added))

    def with_glider(self, **changes: float) -> "Trip":
        return replace(self, simulator=self.simulator.with_glider(**changes))


def set_out(frames: Frames, options: RouteOptions, from_fix: bool = False) -> Trip:
    """With `from_fix`, the start is where a glider really is: it may be at its goal, or in a cell of land."""
    names = [options.name_of(index) for index in range(len(options.waypoints))]
    chart = make_chart(frames, options, {name: stop.place for name, stop in zip(names, options.waypoints, strict=True)})
    places = [(lat, lon) for lat, lon in chart.places.tolist()]
    nearest = [chart.hazards.nearest(*place) for place in places]
    start_hazard, start_margin = nearest[0]
    must_leave = start_margin < LEAST_CLEARANCE and (from_fix or start_hazard != LAND)
    for index in range(must_leave, len(places)):
        if nearest[index][1] < LEAST_CLEARANCE:
            chart.check(names[index], places[index])
    stages = [toward(*here, *there)[0] for here, there in pairwise(places)]
    if not options.as_given:
        _check_stages(names[from_fix:], stages[from_fix:])

    radius = options.radius or _usual_radius(chart, stages, min(metres for _, metres in nearest[1:]))
    glider = Glider(options.speed, float(radius), _step(chart.cell, stages), 1.0)
    leaving = sea_for_leaving(chart, places[0], start_hazard) if must_leave else chart.sea
    simulator = FlightSimulator(chart.sea, glider, leaving)
    stops = [Mark(place, Role.STOP, stop.name) for place, stop in zip(places, options.waypoints, strict=True)]
    stops[-1] = stops[-1]._replace(role=Role.GOAL)
    warnings = [
        f"{capitalised(name)} is {metres:,.0f} m from {HAZARD_NAMES[kind]}, so beside it the route keeps "
        f"less than the clearance of {chart.clearance:g} m."
        for name, (kind, metres) in zip(names, nearest, strict=True)
        if LEAST_CLEARANCE <= metres < chart.clearance / walls.BESIDE
    ]
    if must_leave and options.as_given:
        stops[1] = stops[1]._replace(role=Role.WAY_OUT)
        warnings.append(f"The glider starts in {HAZARD_NAMES[start_hazard]}, and its first leg crosses that.")
    elif must_leave:
        stops.insert(1, shortest_way_out(chart, simulator, places[0], names[0], start_hazard))
        length = toward(*places[0], *stops[1].place)[0]
        warnings.append(
            f"The glider starts in {HAZARD_NAMES[start_hazard]}. Its first leg, of {length / 1000:.1f} km, is the "
            "shortest way out."
        )
    return Trip(options, chart, simulator, _resolution(chart, options.speed, stages), tuple(stops), tuple(warnings))


def _check_stages(names: list[str], stages: list[float]) -> None:
    for (start, end), length in zip(pairwise(names), stages, strict=True):
        if length < SHORTEST_STAGE:
            raise InvalidInput(
                "bad_waypoints",
                f"{capitalised(start)} and {end} are under {SHORTEST_STAGE:g} m apart, so there is no leg to plan.",
            )


def _usual_radius(chart: Chart, stages: list[float], least_margin: float) -> float:
    """Within the clearance, so that a turn from anywhere inside it misses the hazards that the legs keep clear of."""
    for_the_trip = max(sum(stages) / _RADII_IN_TRIP, USUAL_RADIUS / 4)
    between_stops = min(stages[1:], default=np.inf) / _RADII_IN_STAGE
    return max(LEAST_RADIUS, floor(min(USUAL_RADIUS, chart.clearance, least_margin / 2, for_the_trip, between_stops)))


def _step(cell: float, stages: list[float]) -> float:
    """Metres in one step of the flight: a part of a cell, and a small part of the trip."""
    length = max(sum(stages), SHORTEST_STAGE)
    usual = min(max(length / _STEPS_IN_ROUTE, cell / 8), cell / 1.5)
    return float(max(min(usual, length / 8), length / _MOST_STEPS))


def _resolution(chart: Chart, speed: float, stages: list[float]) -> SearchResolution:
    sea, hazards = chart.sea, chart.hazards
    fenced = np.zeros(hazards.wet.shape, bool)
    for outline in (hazards.outlines[SHALLOWS], hazards.outlines[KEEP_OUT], hazards.coast_outline):
        fenced.flat[walls.cells_of(outline, hazards.lat, hazards.lon)] = True
    return survey(sea.flow, sea.time.nodes, hazards.wet, fenced, chart.cell, speed, max(SHORTEST_STAGE, *stages))
