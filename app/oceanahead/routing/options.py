"""What a pilot asks of the route planner, whichever interface it came through."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from oceanahead.motion.options import Number, SeaOptions
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.options import Latitude, Longitude
from oceanahead.ocean.positions import parse_position

MOST_WAYPOINTS = 100
LEAST_RADIUS = 10.0
"""Metres: the least that a Slocum accepts."""
USUAL_RADIUS = 1000.0
# Being late costs days, and running aground may cost the glider.
_USUAL_MAX_RISK, _USUAL_MAX_HAZARD = 0.5, 0.1

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]


class Stop(BaseModel):
    """One of the pilot's own waypoints: `lat` and `lon` or `position`, a pair, or text such as `A1=33.05,134.15`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    lat: Latitude
    lon: Longitude
    name: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, value: Any) -> Any:
        if isinstance(value, cls):
            return value
        if isinstance(value, str):
            name, _, position = value.rpartition("=")
            value = {"name": name or None, "position": position}
        elif not isinstance(value, Mapping):
            if not hasattr(value, "__len__") or len(value) != 2:
                raise ValueError("give lat and lon")
            value = dict(zip(("lat", "lon"), value, strict=True))
        position = value.get("position")
        if position is not None and value.keys() & {"lat", "lon"}:
            raise ValueError("give either position, or lat and lon")
        if position is None and not {"lat", "lon"} <= value.keys():
            raise ValueError("give lat and lon")
        if position is None and isinstance(value["lat"], str) and isinstance(value["lon"], str):
            position = f"{value['lat']},{value['lon']}"
        lat, lon = (value["lat"], value["lon"]) if position is None else parse_position(str(position))
        if isinstance(lat, bool) or isinstance(lon, bool):
            raise ValueError("give lat and lon as numbers")
        return {"lat": lat, "lon": lon, "name": value.get("name")}

    @property
    def place(self) -> Place:
        return self.lat, self.lon


class GliderOptions(SeaOptions):
    speed: Number = Field(0.3, ge=0.01, le=5, description="Horizontal speed through the water, in m/s")
    max_waypoints: int = Field(
        7, ge=2, le=MOST_WAYPOINTS, description="The most waypoints, counting the start and the goal"
    )
    radius: Number | None = Field(
        None,
        ge=LEAST_RADIUS,
        le=20_000,
        description="Metres from a waypoint at which the glider turns; up to 1,000 by default",
    )
    max_risk: Number | None = Field(
        None,
        ge=0,
        le=1,
        description="The greatest failure_share that still gets a glider file. By default 0.5, with a hazard_share of "
        "0.1 at most",
    )
    loop: bool | None = Field(
        None, description="Whether a Slocum starts its list again after the goal; by default, where that is safe"
    )

    @property
    def most_failing(self) -> float:
        """The greatest share of draws that may fail in any way."""
        return _USUAL_MAX_RISK if self.max_risk is None else self.max_risk

    @property
    def most_in_hazards(self) -> float:
        """The greatest share that may meet a hazard. A pilot who gives `max_risk` accepts that much of any failure."""
        return _USUAL_MAX_HAZARD if self.max_risk is None else self.max_risk


class RouteOptions(GliderOptions):
    waypoints: tuple[Stop, ...] = Field(
        min_length=2, max_length=MOST_WAYPOINTS, description="The start, any stops, and the goal"
    )
    as_given: bool = Field(False, description="Fly these waypoints, and search for no others")
    escape: Stop | None = Field(None, description="A Seaglider's escape target: a position, or a waypoint's name")

    @model_validator(mode="before")
    @classmethod
    def _escape_by_name(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or not isinstance(given.get("escape"), str):
            return given
        waypoints = given.get("waypoints")
        stops = map(Stop.model_validate, waypoints[:MOST_WAYPOINTS] if isinstance(waypoints, list | tuple) else ())
        return {**given, "escape": next((stop for stop in stops if stop.name == given["escape"]), given["escape"])}

    def name_of(self, index: int) -> str:
        """One of `waypoints` as a message shows it: `the goal (-37, 22.5)`."""
        stop = self.waypoints[index]
        role = {0: "the start", len(self.waypoints) - 1: "the goal"}.get(index, f"stop {index}")
        name = f" {stop.name!r}" if stop.name else ""
        return f"{role}{name} ({stop.lat:g}, {stop.lon:g})"
