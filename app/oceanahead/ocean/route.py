"""A planned glider route."""

from dataclasses import dataclass, field
from datetime import datetime

from oceanahead.ocean.areas import Area
from oceanahead.ocean.field import Field


@dataclass(frozen=True)
class Waypoint:
    """A place (longitude from -180 up to 180), and when the glider is there (UTC)."""

    lat: float
    lon: float
    time: datetime


@dataclass(frozen=True)
class TrackPoint(Waypoint):
    heading: float
    """Where the glider points, in degrees clockwise from true north."""


@dataclass(frozen=True, kw_only=True)
class Route:
    """The waypoints to fly, from the start to the goal, and what flying them through the currents gave."""

    duration_hours: float
    arrival: datetime
    arrival_earliest: datetime | None
    arrival_latest: datetime | None
    """10th and 90th percentile of the error draws that arrive; None without `u_std` and `v_std`."""
    failure_share: float | None
    """The share of error draws that do not arrive."""
    direct_hours: float | None
    """Holding the straight track through the stops; None where that is impossible."""
    hours_beyond_forecast: float
    wait_hours: float
    """How long the glider holds at the start before it flies the first leg."""
    distance_km: float
    waypoint_radius: float
    """Metres from a waypoint at which the glider may turn for the next."""
    waypoints: tuple[Waypoint, ...]
    track: tuple[TrackPoint, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ChartedRoute:
    """A route with what it was planned through, for writers that draw it."""

    route: Route
    currents: Field = field(repr=False)
    """Averaged over the dive."""
    keep_out: tuple[Area, ...] = field(repr=False)
