"""Sound speed profiles for a place and time."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.columns import box_around
from oceanahead.forecast.sound.next_cast import Beam
from oceanahead.forecast.sound.place import forecast_profiles
from oceanahead.forecast.sound.seabed import bundled_seabed, given_seabed
from oceanahead.inference.local import local_model
from oceanahead.inference.model import Model
from oceanahead.ocean import field as ocean_field
from oceanahead.ocean.axes import DEEPEST, Box
from oceanahead.ocean.casts import every_cast
from oceanahead.ocean.options import MOST_SSP_STEPS, Depth, Moment, options_among
from oceanahead.ocean.places import Points
from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.read.inputs import Data, read_field, read_profiles
from oceanahead.read.options import ReadOptions
from oceanahead.write.profiles.options import BellhopOptions

if TYPE_CHECKING:
    from xarray import Dataset

MOST_MEMBERS = 200


def _several(value: object) -> object:
    return [value] if isinstance(value, str) or not hasattr(value, "__iter__") else list(value)


def _metres_or_chart(value: object, check: ValidatorFunctionWrapHandler) -> Any:
    try:
        return check(value.strip().lower() if isinstance(value, str) else value)
    except ValidationError:
        raise ValueError(f"give chart, or metres over 0 and up to {DEEPEST:,.0f}") from None


Bottom = Annotated[Depth | Literal["chart"], WrapValidator(_metres_or_chart)]


class SspOptions(BellhopOptions, ReadOptions):
    model: str | None = Field(None, description="Model name; the most accurate bundled one by default")
    steps: int | None = Field(None, ge=1, le=MOST_SSP_STEPS, description="Steps of the window's cadence; 1 by default")
    at: Annotated[tuple[Moment, ...], BeforeValidator(_several)] = Field(
        (), max_length=MOST_SSP_STEPS, description="Any time, in place of steps; may repeat"
    )
    bottom_depth: Bottom | None = Field(
        None, description="Last depth of the answer, or `chart` for the seabed; the deepest data by default"
    )
    depth_step: float = Field(1.0, ge=0.01, le=DEEPEST, description="Spacing of the answer in metres")
    members: int = Field(0, ge=0, le=MOST_MEMBERS, description="Also this many plausible whole profiles for each step")
    beam_angle: float | None = Field(None, ge=0, le=85, description="Ask for next_cast, for a beam at this angle (65°)")
    tolerance: float | None = Field(
        None, gt=0, le=0.1, description="Ask for next_cast, for this error as a share of the depth (0.005)"
    )

    @model_validator(mode="after")
    def _steps_or_times(self) -> Self:
        if self.at and self.steps is not None:
            raise ValueError("give steps or at, not both")
        return self

    @property
    def beam(self) -> Beam | None:
        given = {"angle": self.beam_angle, "tolerance": self.tolerance}
        given_values = {name: value for name, value in given.items() if value is not None}
        return Beam(**given_values) if given_values else None


def forecast_ssp(
    dataset: "Data | None" = None,
    *,
    steps: int | None = None,
    at: str | date | np.datetime64 | Sequence[str | date | np.datetime64] | None = None,
    position: tuple[float, float] | str | None = None,
    bottom_depth: float | Literal["chart"] | None = None,
    bathymetry: "Data | None" = None,
    depth_step: float = 1.0,
    members: int = 0,
    beam_angle: float | None = None,
    tolerance: float | None = None,
    model: str | None = None,
    units: str | None = None,
    variables: Mapping[str, str] | str | None = None,
    box: tuple[float, float, float, float] | str | None = None,
    max_depth: float | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    date_order: str | None = None,
    cast_time: str | date | None = None,
    prefer_measured: bool = False,
) -> "Dataset":
    """Sound speed in m/s on (time, depth), from the surface down, with its spread and its acoustics.

    Args:
        dataset: Casts, as an xarray Dataset, a path or several paths. With none, the atlas answers for `position`.
        steps: Steps of the casts' own cadence after the last one, up to 24. One by default.
        at: A time or several, in place of `steps`: ahead of the casts, between them or before them.
        position: `(lat, lon)` that the answer is for. By default, where the last cast was.
        bottom_depth: The last depth in metres, or "chart" for the seabed. By default, that of the deepest data.
        bathymetry: A GEBCO or ETOPO file to take the seabed from, in place of the bundled relief.
        depth_step: The spacing of the answer in metres.
        members: How many plausible whole profiles to add, as `sound_speed_members` on (member, time, depth).
        beam_angle: Adds the attribute `next_cast`, for a sonar's beam at this many degrees from the vertical (65).
        tolerance: Adds `next_cast`, for soundings that may be off by this share of the depth (0.005).
        model: A model's name or folder; "strata" by default.
        units: Units that the data leave out, such as "ft/s".
        variables: Which variable or column is which, such as `{"sound_speed": "SV"}`.
        box: `(south, west, north, east)`: read only the casts inside.
        max_depth: Read nothing deeper, in metres.
        since: Read nothing earlier.
        until: Read nothing later. A date includes that whole day.
        date_order: "dmy" or "mdy", for dates such as 01/03/2024.
        cast_time: When one cast was taken, if its file has no time or a wrong one.
        prefer_measured: Use a file's own sound speed where TEOS-10 could compute one.
    """
    from oceanahead.write.profiles.dataset import to_dataset

    options = options_among(SspOptions, locals())
    return to_dataset(ssp_forecast(dataset, options, local_model("ssp", options.model), bathymetry))


def ssp_forecast(
    data: "Data | Profiles | None", options: SspOptions, model: Model, bathymetry: "Data | None" = None
) -> ProfileForecast:
    profiles = read_casts_if_any(data, options)
    return forecast_profiles(
        profiles,
        model,
        steps=options.steps,
        at=options.at,
        position=options.position,
        bottom_depth=bottom_of(profiles, options, bathymetry),
        depth_step=options.depth_step,
        members=options.members,
        beam=options.beam,
    )


def read_casts_if_any(data: "Data | Profiles | None", options: ReadOptions) -> Profiles | None:
    """None if the caller sent none on purpose. Files that turn out to hold none are still an error."""
    if data is None or (isinstance(data, list | tuple) and not data):
        return None
    try:
        return read_profiles(data, options)
    except InvalidInput as error:
        if error.code == "no_casts_sent":
            return None
        raise


def read_bathymetry(data: Data, box: Box) -> ocean_field.Field:
    return read_field(data, ("seabed",), ReadOptions(box=box))


def bottom_of(profiles: Profiles | None, options: SspOptions, bathymetry: "Data | None") -> float | None:
    """The last depth in metres, if one was asked for: as given, or from the chart."""
    if options.bottom_depth != "chart" and bathymetry is None:
        return options.bottom_depth
    if isinstance(options.bottom_depth, float):
        raise InvalidInput("bad_option", "Give bottom_depth in metres or bathymetry, not both.")
    position = options.position or (profiles.position if profiles else None)
    if position is None:
        raise InvalidInput("missing_position", "The chart needs a place to look up. Give position=LAT,LON.")
    here = Points.at(position, np.zeros(1, "datetime64[s]"))
    if bathymetry is None:
        seabed = bundled_seabed(here, every_cast(profiles) if profiles else [])
    else:
        seabed = given_seabed(read_bathymetry(bathymetry, box_around(here.lat, here.lon)), here)
    if seabed[0] <= 0:
        raise InvalidInput(
            "on_land", f"By the chart, {here.describe(0)} is on land or in a lake. Check the position's signs."
        )
    return round(float(seabed[0]), 1)
