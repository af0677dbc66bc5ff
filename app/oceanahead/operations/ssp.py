"""Forecasting sound speed profiles."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from oceanahead.forecast.ssp import forecast_profiles
from oceanahead.inference.local import local_model
from oceanahead.inference.model import Model
from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.options import MOST_SSP_STEPS, Depth, Moment, parse_options
from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.read.inputs import Data, read_profiles
from oceanahead.read.options import ReadOptions
from oceanahead.write.profiles.options import BellhopOptions

if TYPE_CHECKING:
    from xarray import Dataset


def _several(value: object) -> object:
    return [value] if isinstance(value, str) or not hasattr(value, "__iter__") else list(value)


class SspOptions(BellhopOptions, ReadOptions):
    model: str | None = Field(None, description="Model name; the most accurate bundled one by default")
    steps: int | None = Field(None, ge=1, le=MOST_SSP_STEPS, description="Steps of the window's cadence; 1 by default")
    at: Annotated[tuple[Moment, ...], BeforeValidator(_several)] = Field(
        (),
        max_length=MOST_SSP_STEPS,
        description="A time after the last profile, in place of steps; may repeat",
    )
    bottom_depth: Depth | None = Field(None, description="Last depth of the answer; the deepest data by default")
    depth_step: float = Field(1.0, ge=0.01, le=DEEPEST, description="Spacing of the answer in metres")

    @model_validator(mode="after")
    def _steps_or_times(self) -> Self:
        if self.at and self.steps is not None:
            raise ValueError("give steps or at, not both")
        return self

    @property
    def asked(self) -> dict[str, Any]:
        """The times and depths to forecast, as `forecast_profiles` takes them."""
        return {name: getattr(self, name) for name in ("steps", "at", "bottom_depth", "depth_step")}


def forecast_ssp(dataset: Data, **options: Any) -> "Dataset":
    """Sound speed on (time, depth), from the surface down, for times after the last profile in `dataset`.

    Options are `model`, `steps` or `at`, `bottom_depth`, `depth_step` and the reading options.
    """
    from oceanahead.write.profiles.dataset import to_dataset

    asked = parse_options(SspOptions, options)
    return to_dataset(ssp_forecast(dataset, asked, local_model("ssp", asked.model)))


def ssp_forecast(data: "Data | Profiles", options: SspOptions, model: Model) -> ProfileForecast:
    return forecast_profiles(read_profiles(data, options), model, **options.asked)
