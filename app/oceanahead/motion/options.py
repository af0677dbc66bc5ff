"""What a pilot says about the sea, for routes, drift and reach alike."""

from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from pydantic import BeforeValidator, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from oceanahead.ocean import clock
from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.field import Field
from oceanahead.ocean.options import Depth, Moment, Options
from oceanahead.ocean.route import USUAL_DIVE_DEPTH

LEAST_CLEARANCE = 20.0
"""Metres. A Seaglider file rounds a waypoint by up to 13 m, which must not put a leg on land."""
_DIVES_IN_MIN_DEPTH, _LEAST_MIN_DEPTH = 20, 10.0
_JUST_WET = 0.01


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value


def _read_already(value: object) -> object:
    """A name is never opened here: it may have come from a request."""
    if isinstance(value, str) and value.strip().lower() == "none":
        return "none"
    if not isinstance(value, Field):
        raise ValueError("give none, or send the file as a multipart part named bathymetry")
    return value


Number = Annotated[float, BeforeValidator(_not_a_flag)]
Bathymetry = Annotated[Literal["none"] | SkipJsonSchema[InstanceOf[Field]], BeforeValidator(_read_already)]


class SeaOptions(Options):
    depart: Moment | None = pydantic.Field(None, description="When the glider leaves; now, if the currents cover it")
    now: Moment | None = pydantic.Field(None, description="The present; the clock's by default")
    dive_depth: Annotated[Depth, BeforeValidator(_not_a_flag)] = pydantic.Field(
        USUAL_DIVE_DEPTH, description="Depth of the dives in metres"
    )
    keep_out: dict[str, Any] | None = pydantic.Field(None, description="GeoJSON polygons that no leg may touch")
    clearance: Number | None = pydantic.Field(
        None,
        ge=LEAST_CLEARANCE,
        le=20_000,
        description="Metres kept from land, shallows and keep-out areas; up to 1,000 by default",
    )
    bathymetry: Bathymetry | None = pydantic.Field(
        None,
        description="`none` ignores seabed and coastline. By default, the field's own seabed, else the bundled one",
    )
    min_depth: Number | None = pydantic.Field(
        None,
        ge=0,
        le=DEEPEST,
        description="Shallower water is avoided like land; a twentieth of the dive depth, and 10 m at least",
    )
    sea_error: Number | None = pydantic.Field(
        None,
        ge=0,
        le=2,
        description="Standard deviation of the real sea about the field, in m/s; by default, from its local strength",
    )

    def departure(self) -> np.datetime64:
        return self.present() if self.depart is None else np.datetime64(self.depart, "s")

    def present(self) -> np.datetime64:
        return clock.now() if self.now is None else np.datetime64(self.now, "s")

    @property
    def shallowest(self) -> float:
        """`min_depth`, or its default."""
        default = max(_LEAST_MIN_DEPTH, self.dive_depth / _DIVES_IN_MIN_DEPTH)
        asked = default if self.min_depth is None else self.min_depth
        # A given bathymetry's land is 0 m deep, and is avoided as shallows are.
        return max(asked, _JUST_WET) if isinstance(self.bathymetry, Field) else asked
