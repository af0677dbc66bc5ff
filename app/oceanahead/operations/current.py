"""Forecasting currents."""

from typing import TYPE_CHECKING, Any

import pydantic

from oceanahead.forecast.current import forecast_currents
from oceanahead.inference.local import local_model
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.options import MOST_CURRENT_STEPS, Depth, parse_options
from oceanahead.physics.depth_average import depth_average
from oceanahead.read.inputs import Data, read_currents
from oceanahead.read.options import ReadOptions

if TYPE_CHECKING:
    from xarray import Dataset


class CurrentOptions(ReadOptions):
    model: str | None = pydantic.Field(None, description="Model name; the most accurate bundled one by default")
    steps: int = pydantic.Field(1, ge=1, le=MOST_CURRENT_STEPS, description="Days ahead")
    depth_average: Depth | None = pydantic.Field(
        None, description="Dive depth in metres: average from the surface to it"
    )


def forecast_current(dataset: Data, **options: Any) -> "Dataset":
    """Daily mean currents for the days after the last one in `dataset`, on the same cells.

    `dataset` is an xarray Dataset, a path or several paths. Options are `model`, `steps`,
    `depth_average` and the reading options.
    """
    from oceanahead.write.currents.dataset import to_dataset

    asked = parse_options(CurrentOptions, options)
    return to_dataset(current_forecast(dataset, asked, local_model("current", asked.model)))


def current_forecast(data: "Data | Field", options: CurrentOptions, model: Model) -> Forecast:
    field = read_currents(data, options, model.manifest.window)
    forecast = forecast_currents(field, model, options.steps)
    return depth_average(forecast, options.depth_average) if options.depth_average else forecast
