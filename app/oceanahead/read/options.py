"""The reading options."""

from contextlib import suppress
from datetime import date, datetime, time
from functools import cached_property
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from oceanahead.ocean.options import Box, Depth, Moment, Options, Position, as_moment
from oceanahead.ocean.types import Mask, Times


def _assignments(value: object) -> object:
    if not isinstance(value, str):
        return value
    pairs = [part.partition("=") for part in value.split(",")]
    if not all(key.strip() and name.strip() for key, _, name in pairs):
        raise ValueError("write it as u=east,v=north")
    return {key.strip().lower(): name.strip() for key, _, name in pairs}


def _end_of_period(value: object) -> datetime:
    """A date alone means all of that day."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(str(value).strip().upper()), time(23, 59, 59))
    return as_moment(value)


class ReadOptions(Options):
    """What a file leaves out, and which part of it to read."""

    wants_every_place: ClassVar[bool] = False
    """Whether casts from several places at once need no `position` to choose among them."""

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

    date_order: Literal["dmy", "mdy"] | None = Field(None, description="How to read a date such as 01/03/2024")
    cast_time: Moment | None = Field(
        None, description="When one cast was taken, if its file has no time or a wrong one"
    )
    prefer_measured: bool = Field(False, description="Use a file's own sound speed where TEOS-10 could compute one")

    @cached_property
    def reads_as_it_is(self) -> bool:
        """Whether no reading option is set."""
        is_default = all(getattr(self, name) in (None, False) for name in ReadOptions.model_fields)
        return is_default and not self.wants_every_place

    def in_period(self, time: Times) -> Mask:
        """Which times lie between `since` and `until`."""
        since, until = (np.datetime64(end, "s") for end in (self.since, self.until))
        return np.asarray(~((time < since) | (time > until)))
