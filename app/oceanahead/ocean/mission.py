"""A mission as it stands at one surfacing: what is done, and the way on."""

from dataclasses import dataclass
from datetime import datetime

from oceanahead.ocean.comparison import Scores
from oceanahead.ocean.route import ChartedRoute, Route, Waypoint


@dataclass(frozen=True, kw_only=True)
class StationReport:
    name: str
    lat: float
    lon: float
    passed: bool
    """Whether the glider has been there, and has held it for as long as asked."""
    arrival: datetime | None
    """By the logs if it has been there, else as planned. None if no way is found, or the mission marks it passed."""
    hold_until: datetime | None = None
    can_hold: bool | None = None
    """Whether the currents let the glider stay for the rest of the hold."""


@dataclass(frozen=True, kw_only=True)
class MissionRoute(Route):
    """The route from the last fix through all the stations that are left. A glider's file has `next_waypoints`."""

    next_waypoints: tuple[Waypoint, ...]
    stations: tuple[StationReport, ...]
    glider_name: str | None
    now: datetime
    fix_age_hours: float
    forecast_age_hours: float | None
    """Since the last observed currents; None if the currents do not say which those are."""
    forecast_hours_left: float
    scores: Scores | None
    """Of the currents against the recent dives, before they were corrected."""
    speed: float
    measured_speed: float | None
    sea_error: float | None
    """None if it was taken from the strength of the currents."""


@dataclass(frozen=True)
class ChartedMission:
    answer: MissionRoute
    whole: ChartedRoute
    """`answer` with what it was planned through."""
    next_file: ChartedRoute
