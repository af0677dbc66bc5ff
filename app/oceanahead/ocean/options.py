"""What a caller may ask for. Each option has one name and one check, whichever interface it came through."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean import clock
from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.positions import parse_position
from oceanahead.ocean.times import parse_time

MOST_CURRENT_STEPS = 10
MOST_SSP_STEPS = 24


def _comma_separated(value: object) -> object:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _as_position(value: object) -> object:
    return parse_position(value) if isinstance(value, str) else value


def as_moment(value: object) -> datetime:
    if str(value).strip().lower() == "now":
        return parse_time(str(clock.now()))
    try:
        return parse_time(str(value))
    except InvalidInput:
        raise ValueError("write it as 2024-03-01, 2024-03-01T12:00:00Z or now") from None


Moment = Annotated[datetime, BeforeValidator(as_moment)]
Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-360, le=360)]
Depth = Annotated[float, Field(gt=0, le=DEEPEST)]
Position = Annotated[tuple[Latitude, Longitude], BeforeValidator(_as_position)]
Box = Annotated[tuple[Latitude, Longitude, Latitude, Longitude], BeforeValidator(_comma_separated)]


class Options(BaseModel):
    # A misspelt option that was ignored would give a wrong answer that looks right.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


Parsed = TypeVar("Parsed", bound=BaseModel)


def options_among(kind: type[Parsed], arguments: Mapping[str, Any]) -> Parsed:
    """Those of a function's arguments that are options of this kind, checked."""
    names = (field.alias or name for name, field in kind.model_fields.items())
    return parse_options(kind, {name: arguments.get(name) for name in names})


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
