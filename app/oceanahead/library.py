"""The Python API: forecasts in this process, from Datasets or files."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oceanahead.forecast.current import forecast_currents
from oceanahead.forecast.ssp import forecast_profiles
from oceanahead.inference.manifest import MANIFEST_FILE, Task
from oceanahead.inference.model import Model
from oceanahead.inference.registry import Registry
from oceanahead.observations import Data, currents_in, profiles_in
from oceanahead.ocean.currents import CurrentForecast
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.route import Route
from oceanahead.options import CurrentOptions, SspOptions, parse_options
from oceanahead.planning import Waypoints, chart_route, read_mission
from oceanahead.settings import load_settings

if TYPE_CHECKING:
    from xarray import Dataset


def forecast_current(dataset: Data, **options: Any) -> "Dataset":
    """Daily mean currents for the days after the last one in `dataset`, on the same cells.

    `dataset` is an xarray Dataset, a path or several paths. Options are `model`, `steps`,
    `depth_average` and the reading options.
    """
    from oceanahead.formats.currents.dataset import to_dataset

    return to_dataset(current_forecast(dataset, parse_options(CurrentOptions, options)))


def forecast_ssp(dataset: Data, **options: Any) -> "Dataset":
    """Sound speed on (time, depth), from the surface down, for times after the last profile in `dataset`.

    Options are `model`, `steps` or `at`, `bottom_depth`, `depth_step` and the reading options.
    """
    from oceanahead.formats.profiles.dataset import to_dataset

    return to_dataset(ssp_forecast(dataset, parse_options(SspOptions, options)))


def plan_route(dataset: Data, waypoints: Waypoints, **options: Any) -> Route:
    """The quickest route found through the currents in `dataset`: an xarray Dataset, a path or several.

    `waypoints` are the start, any stops and the goal, each `(lat, lon)` or `{"lat": ..., "lon": ...}`.
    Options are `speed`, `depart`, `dive_depth`, `max_waypoints`, `keep_out` (GeoJSON as a dict),
    `clearance` and the reading options.
    """
    return chart_route(*read_mission(dataset, waypoints, options)).route


def current_forecast(data: Data, options: CurrentOptions) -> CurrentForecast:
    model = local_model("current", options.model)
    field = currents_in(data, options, model.manifest.window)
    return forecast_currents(field, model, options.steps, options.depth_average)


def ssp_forecast(data: Data, options: SspOptions) -> ProfileForecast:
    model = local_model("ssp", options.model)
    return forecast_profiles(profiles_in(data, options), model, **options.asked)


def local_model(task: Task, name: str | None) -> Model:
    """A model by name or, unlike over HTTP, by the path of its folder."""
    registry = local_registry()
    is_known = any(model.id.name == name for model in registry)
    if name and not is_known and (Path(name) / MANIFEST_FILE).is_file():
        model = Model(Path(name), Path(name).resolve().name)
        if model.manifest.task == task:
            return model
    return registry.get(task, name)


def local_registry() -> Registry:
    model_dir = load_settings().model_dir
    # A user's folders may have been retrained since the last call; the bundled ones have not.
    return Registry(model_dir) if model_dir else _bundled()


@cache
def _bundled() -> Registry:
    return Registry()
