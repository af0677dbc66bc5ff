"""A planned glider route."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from oceanahead.ocean.areas import Area
from oceanahead.ocean.field import Field

USUAL_DIVE_DEPTH = 1000.0
SLOCUM_WAYPOINTS = 8
"""The longest list that every Slocum accepts. The start is not in it."""


class Located(Protocol):
    @property
    def lat(self) -> float: ...

    @property
    def lon(self) -> float: ...


@dataclass(frozen=True)
class Waypoint:
    """A place (longitude from -180 up to 180), and when the glider comes within the radius of it (UTC)."""

    lat: float
    lon: float
    time: datetime
    name: str


@dataclass(frozen=True)
class TrackPoint:
    lat: float
    lon: float
    time: datetime
    heading: float
    """Where the glider points, in degrees clockwise from true north."""


@dataclass(frozen=True)
class Leg:
    """The flight from one waypoint to the next, which are given by name."""

    start: str
    end: str
    hours: float
    distance_km: float
    least_depth: float | None
    """Metres of water under the flown track at its shallowest; None where the seabed is not known."""


@dataclass(frozen=True)
class Refusal:
    code: str
    detail: str


@dataclass(frozen=True, kw_only=True)
class Route:
    """The waypoints to fly, from the start to the goal, and what flying them through the currents gave."""

    duration_hours: float
    arrival: datetime
    arrival_earliest: datetime | None
    arrival_latest: datetime | None
    """10th and 90th percentile of the error draws that arrive."""
    failure_share: float | None
    """The share of error draws that do not arrive."""
    hazard_share: float | None
    """The share of error draws that meet land, shallows or a keep-out area."""
    direct_hours: float | None
    """Holding the straight track through the stops; None where that is impossible."""
    hours_beyond_forecast: float
    wait_hours: float
    """How long the glider holds at the start before it flies the first leg."""
    distance_km: float
    waypoint_radius: float
    """Metres from a waypoint at which the glider turns for the next."""
    clearance: float
    """Metres that the flight keeps from hazards, except beside a stop that is itself nearer."""
    waypoints: tuple[Waypoint, ...]
    legs: tuple[Leg, ...]
    track: tuple[TrackPoint, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    """Those of the notes that matter to whoever uploads the glider's file. They are in its comments."""
    file_refusal: Refusal | None
    """Why no glider file is written for this route, if none is."""


@dataclass(frozen=True)
class Ending:
    """What a glider's file may safely do beyond the route itself."""

    loops: bool = False
    """Whether a Slocum goes from the goal back to its first waypoint."""
    escape: Waypoint | None = None
    escapes_from: frozenset[int] = frozenset()
    """The waypoints, by index, on the way to which a Seaglider can go straight to `escape`."""


@dataclass(frozen=True)
class ChartedRoute:
    """A route with what it was planned through, for the writers."""

    route: Route
    currents: Field = field(repr=False)
    """Averaged over the dive."""
    keep_out: tuple[Area, ...] = field(repr=False)
    ending: Ending = Ending()
