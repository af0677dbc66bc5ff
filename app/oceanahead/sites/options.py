"""What a caller may ask of a site."""

import re
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.options import Latitude, Longitude, Moment, Options
from oceanahead.ocean.times import DAY, frame_interval
from oceanahead.ocean.types import Times
from oceanahead.operations.current import CurrentOptions
from oceanahead.operations.section import SectionOptions
from oceanahead.operations.ssp import SspOptions
from oceanahead.read.options import ReadOptions

SITE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")

_SECONDS_IN = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def check_site_name(name: str) -> str:
    if not SITE_NAME.fullmatch(name):
        raise InvalidInput(
            "bad_site_name",
            f"{quoted(name)} cannot name a site. Use up to 64 ASCII letters, digits, dots, dashes and "
            "underscores, starting with a letter or a digit.",
        )
    return name


def interval_seconds(text: str) -> int:
    written = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?(s|m|min|h|d)", text.strip().lower())
    length = round(float(written[1]) * _SECONDS_IN[written[2]]) if written else 0
    if length != 86400 and not 1 <= length <= 18 * 3600:
        raise ValueError("write it as 10min, 1h or 1d; it is one day, or 18 hours at most")
    return length


def interval_of_means(time: Times, span: np.timedelta64) -> np.timedelta64:
    """The interval that a file's time bounds stand for."""
    if span > 1.5 * DAY:
        raise InvalidInput(
            "not_daily", f"Each frame is a mean over {span / DAY:.3g} days; a site needs daily or finer."
        )
    return frame_interval(time, span)


def _interval(value: object) -> str:
    interval_seconds(str(value))
    return str(value)


class PushOptions(ReadOptions):
    interval: Annotated[str, BeforeValidator(_interval)] | None = Field(
        None, description="The time between frames, such as 1h; 1d for daily means"
    )
    now: Moment | None = Field(None, description="Later frames are a provider's forecast; the clock by default")


class CastPushOptions(ReadOptions):
    wants_every_place: ClassVar[bool] = True


def _refused(value: object) -> None:
    raise ValueError("it says how to read a file, so it goes with a push")


_ForPushes = Annotated[None, BeforeValidator(_refused), SkipJsonSchema()]


class _OfStoredData(ReadOptions):
    units: _ForPushes = None
    variables: _ForPushes = None
    date_order: _ForPushes = None
    cast_time: _ForPushes = None
    prefer_measured: Annotated[bool, BeforeValidator(_refused), SkipJsonSchema()] = False


class SiteCurrentOptions(_OfStoredData, CurrentOptions):
    position: _ForPushes = None
    lat: Latitude | None = Field(None, description="With lon: answer for the cell that holds this point")
    lon: Longitude | None = Field(None, description="With lat")

    @model_validator(mode="after")
    def _whole_point(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("give both lat and lon, or neither")
        return self


class SiteSspOptions(_OfStoredData, SspOptions):
    pass


class SiteSectionOptions(_OfStoredData, SectionOptions):
    pass


class SkillOptions(Options):
    days: int | None = Field(
        None, ge=1, le=36_500, description="Count only this many days, back from the newest observation"
    )


class RecentOptions(Options):
    last: int = Field(10, ge=1, le=1000, description="How many of the newest observations")
