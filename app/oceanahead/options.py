"""What a caller may ask for. Each option has one name and one check, whichever interface it came through."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time
from functools import cached_property
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.times import parse_time

MOST_CURRENT_STEPS = 10
MOST_SSP_STEPS = 24


def _comma_separated(value: object) -> object:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _assignments(value: object) -> object:
    if not isinstance(value, str):
        return value
    pairs = [part.partition("=") for part in value.split(",")]
    if not all(key.strip() and name.strip() for key, _, name in pairs):
        raise ValueError("write it as u=east,v=north")
    return {key.strip().lower(): name.strip() for key, _, name in pairs}


def _moment(value: object) -> datetime:
    try:
        return parse_time(str(value))
    except InvalidInput:
        raise ValueError("write it as 2024-03-01 or 2024-03-01T12:00:00Z") from None


def _end_of_period(value: object) -> datetime:
    """A date alone means all of that day."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(str(value).strip().upper()), time(23, 59, 59))
    return _moment(value)


def _several(value: object) -> object:
    return [value] if isinstance(value, str) or not hasattr(value, "__iter__") else list(value)


Moment = Annotated[datetime, BeforeValidator(_moment)]
Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-360, le=360)]
Depth = Annotated[float, Field(gt=0, le=DEEPEST)]
Position = Annotated[tuple[Latitude, Longitude], BeforeValidator(_comma_separated)]
Box = Annotated[tuple[Latitude, Longitude, Latitude, Longitude], BeforeValidator(_comma_separated)]


class Options(BaseModel):
    # A misspelt option that was ignored would give a wrong answer that looks right.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ReadOptions(Options):
    """What a file leaves out, and which part of it to read."""

    units: str | None = Field(None, description="Units that the data leave out, such as cm/s")
    variables: Annotated[dict[str, str], BeforeValidator(_assignments)] | None = Field(
        None, description="Which variable or column is which, such as u=east,v=north"
    )
    position: Position | None = Field(None, description="LAT,LON of the profiles")
    box: Box | None = Field(None, description="SOUTH,WEST,NORTH,EAST: read only what lies inside")
    max_depth: Depth | None = Field(None, description="Read nothing deeper, in metres")
    since: Moment | None = Field(None, description="Read nothing earlier")
    until: Annotated[datetime, BeforeValidator(_end_of_period)] | None = Field(
        None, description="Read nothing later; a date includes that whole day"
    )

    @cached_property
    def reads_as_it_is(self) -> bool:
        """Whether no reading option is set."""
        return all(getattr(self, name) is None for name in ReadOptions.model_fields)


class CurrentOptions(ReadOptions):
    model: str | None = Field(None, description="Model name; the most accurate bundled one by default")
    steps: int = Field(1, ge=1, le=MOST_CURRENT_STEPS, description="Days ahead")
    depth_average: Depth | None = Field(None, description="Dive depth in metres: average from the surface to it")


class SspOptions(ReadOptions):
    model: str | None = Field(None, description="Model name; the most accurate bundled one by default")
    steps: int | None = Field(None, ge=1, le=MOST_SSP_STEPS, description="Steps of the window's cadence; 1 by default")
    at: Annotated[tuple[Moment, ...], BeforeValidator(_several)] = Field(
        (),
        max_length=MOST_SSP_STEPS,
        description="A time after the last profile, in place of steps; may repeat",
    )
    bottom_depth: Depth | None = Field(None, description="Last depth of the answer; the deepest data by default")
    depth_step: float = Field(1.0, ge=0.01, le=DEEPEST, description="Spacing of the answer in metres")
    frequency: float | None = Field(None, gt=0, le=1e7, description="Bellhop: frequency in Hz")
    source_depth: float | None = Field(None, ge=0, le=DEEPEST, description="Bellhop: source depth in metres")
    receiver_depth: float | None = Field(None, ge=0, le=DEEPEST, description="Bellhop: receiver depth in metres")
    range_km: float | None = Field(None, gt=0, le=20_000, description="Bellhop: range to the receiver")

    @model_validator(mode="after")
    def _steps_or_times(self) -> Self:
        if self.at and self.steps is not None:
            raise ValueError("give steps or at, not both")
        return self

    @property
    def asked(self) -> dict[str, Any]:
        """The times and depths to forecast, as `forecast_profiles` takes them."""
        return {name: getattr(self, name) for name in ("steps", "at", "bottom_depth", "depth_step")}


Parsed = TypeVar("Parsed", bound=BaseModel)


def parse_options(kind: type[Parsed], given: Mapping[str, Any]) -> Parsed:
    """`given` as checked options. None stands for an option's default."""
    try:
        return kind.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        name = ".".join(str(part) for part in fault["loc"])
        if fault["type"] == "extra_forbidden":
            known = f" The options are {', '.join(kind.model_fields)}." if len(fault["loc"]) == 1 else ""
            raise InvalidInput("unknown_option", f"There is no option {quoted(name)}.{known}") from None
        cause = fault["msg"].removeprefix("Value error, ")
        raise InvalidInput("bad_option", f"{name[:60] or 'Options'}: {cause}.") from None
