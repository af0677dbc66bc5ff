"""What a pilot asks of the route planner, whichever interface it came through."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from oceanahead.ocean.options import Depth, Moment, Options, Position

MOST_WAYPOINTS = 100
LEAST_CLEARANCE = 20.0
"""Metres. A Seaglider file rounds a waypoint by up to 13 m, which must not put a leg on land."""


def _pair(value: object) -> object:
    if isinstance(value, Mapping):
        if not {"lat", "lon"} <= value.keys():
            raise ValueError("give lat and lon")
        value = value["lat"], value["lon"]
    if isinstance(value, list | tuple) and any(isinstance(degrees, bool) for degrees in value):
        raise ValueError("give lat and lon as numbers")
    return value


class RouteOptions(Options):
    waypoints: tuple[Annotated[Position, BeforeValidator(_pair)], ...] = Field(
        min_length=2, max_length=MOST_WAYPOINTS, description="The start, any stops, and the goal"
    )
    speed: float = Field(0.3, ge=0.01, le=5, description="Horizontal speed through the water, in m/s")
    depart: Moment | None = Field(None, description="When the glider leaves; the field's first time by default")
    dive_depth: Depth = Field(1000.0, description="Depth of the dives in metres")
    max_waypoints: int = Field(
        7, ge=2, le=MOST_WAYPOINTS, description="The most waypoints, counting the start and the goal"
    )
    keep_out: dict[str, Any] | None = Field(None, description="GeoJSON polygons that no leg may touch")
    clearance: float | None = Field(
        None,
        ge=LEAST_CLEARANCE,
        le=20_000,
        description="Metres kept from land and keep-out areas, and the waypoint radius; up to 1,000 by default",
    )

    @field_validator("speed", "dive_depth", mode="before")
    @classmethod
    def _not_a_flag(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("give a number")
        return value

    def name_of(self, index: int) -> str:
        """One of `waypoints` as a message shows it: `the goal (-37, 22.5)`."""
        role = {0: "the start", len(self.waypoints) - 1: "the goal"}.get(index, f"stop {index}")
        return "{} ({:g}, {:g})".format(role, *self.waypoints[index])
