"""Where a glider may be: adrift, or flying as far as it can."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from oceanahead.ocean.areas import Area
from oceanahead.ocean.field import Field

GeoJson = dict[str, Any]


@dataclass(frozen=True)
class Position:
    lat: float
    lon: float
    time: datetime


@dataclass(frozen=True, kw_only=True)
class Drift:
    """Where a glider goes if it stops flying."""

    track: tuple[Position, ...]
    """Hour by hour in the currents as given. It ends early on a shore or at the edge of the grid."""
    areas: GeoJson
    """Two features, which hold the glider at the end with a `chance` of 0.5 and of 0.9."""
    stranding_share: float
    """The share of error draws that run aground."""
    stranding_earliest: datetime | None
    stranding_median: datetime | None
    """Of the draws that run aground: the first, and the middle one."""
    keep_out_share: float
    """The share that pass through a keep-out area."""
    off_grid_share: float
    hours_beyond_forecast: float
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Reach:
    """Where a glider can fly to."""

    start: Position
    speed: float
    areas: GeoJson
    """A feature for each day: every place where the glider can have been within its `hours`."""
    hours_beyond_forecast: float
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ChartedOutlook:
    """A drift or a reach with the currents that it came from, for writers that draw it."""

    answer: Drift | Reach
    currents: Field = field(repr=False)
    keep_out: tuple[Area, ...] = field(repr=False)
