"""Routes for the service, the command line and Python callers. Numba loads when the first is planned."""

from collections.abc import Mapping, Sequence
from typing import Any

from oceanahead.mission import Mission
from oceanahead.observations import Data, currents_in
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.route import ChartedRoute
from oceanahead.options import ReadOptions, parse_options

Waypoints = Sequence[Sequence[float] | Mapping[str, float] | str]


def read_mission(dataset: Data, waypoints: Waypoints, options: Mapping[str, Any]) -> tuple[CurrentField, Mission]:
    reading = {name: value for name, value in options.items() if name in ReadOptions.model_fields}
    asked = {name: value for name, value in options.items() if name not in reading}
    mission = parse_options(Mission, asked | {"waypoints": waypoints})
    return currents_in(dataset, parse_options(ReadOptions, reading)), mission


def chart_route(field: CurrentField, mission: Mission) -> ChartedRoute:
    from oceanahead.routing.planner import plan

    return plan(field, mission)
