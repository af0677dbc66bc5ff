"""A mission as its pilot writes it: stations, and the options of a route."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from oceanahead.errors import InvalidInput, quoted
from oceanahead.motion.options import Number
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.options import Latitude, Longitude, Moment, Options
from oceanahead.ocean.route import SLOCUM_WAYPOINTS
from oceanahead.routing.options import GliderOptions, Name, Stop

MOST_STATIONS = 50
MOST_HOLDS = 12
_SEAGLIDER_WAYPOINTS = 20
_PLACE_KEYS = ("lat", "lon", "position", "name")


class Station(Options):
    name: Name
    lat: Latitude
    lon: Longitude
    hold_hours: Number = Field(0, ge=0, le=24 * 90, description="How long to stay, from the first arrival")
    passed: bool = Field(False, description="Go on to the next, whatever the logs say")

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        try:
            stop = Stop.model_validate({key: given[key] for key in _PLACE_KEYS if key in given})
        except ValidationError as error:
            fault = error.errors()[0]
            raise ValueError(" ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])) from None
        rest = {key: value for key, value in given.items() if key not in _PLACE_KEYS}
        if unknown := next((key for key in rest if key not in cls.model_fields), None):
            known = ", ".join([*cls.model_fields, "position"])
            raise InvalidInput("unknown_option", f"A station has no key {quoted(unknown)}. Its keys are {known}.")
        return stop.model_dump(exclude_none=True) | rest

    @property
    def place(self) -> Place:
        return self.lat, self.lon

    @property
    def stop(self) -> Stop:
        return Stop(lat=self.lat, lon=self.lon, name=self.name)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


class Mission(GliderOptions):
    stations: tuple[Station, ...] = Field(min_length=1, max_length=MOST_STATIONS, description="In the order flown")
    glider: Annotated[Literal["slocum", "seaglider"], BeforeValidator(_lower)] = "slocum"
    escape: Name | None = Field(None, description="The name of the station that a Seaglider escapes to")
    begins: Moment | None = Field(None, description="Earlier visits to a station do not count")
    max_fix_age: Number = Field(24, gt=0, le=24 * 30, description="Hours after which the last fix is refused")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.depart is not None:
            raise ValueError("a mission has no depart: it goes on from the last fix")
        names = [station.name for station in self.stations]
        if self.escape is not None and self.escape not in names:
            raise ValueError(f"escape is {quoted(self.escape)}, and the stations are {', '.join(names[:12])}")
        if sum(station.hold_hours > 0 for station in self.stations) > MOST_HOLDS:
            raise ValueError(f"at most {MOST_HOLDS} stations may have hold_hours")
        return self

    @property
    def waypoints_in_file(self) -> int:
        """Not counting the start, which no file lists."""
        most = SLOCUM_WAYPOINTS if self.glider == "slocum" else _SEAGLIDER_WAYPOINTS
        if "max_waypoints" not in self.model_fields_set:
            return most
        return min(most, self.max_waypoints - 1) if self.glider == "slocum" else self.max_waypoints - 1
