"""Forecasting currents."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pydantic

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.daily import check_daily_size
from oceanahead.forecast.currents.guidance import STEP_LENGTHS, forecast_ahead
from oceanahead.forecast.currents.hourly import COARSEST_STEP, check_hourly_size, is_fine_enough
from oceanahead.forecast.currents.restored_tide import with_tide_restored
from oceanahead.forecast.currents.whole_days import as_daily_means
from oceanahead.inference.local import local_model
from oceanahead.inference.manifest import Manifest, Step, Task
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.options import MOST_CURRENT_STEPS, Depth, Moment, options_among
from oceanahead.ocean.route import USUAL_DIVE_DEPTH
from oceanahead.ocean.track import Track
from oceanahead.physics.daily import daily_means
from oceanahead.physics.depth_average import AnyField, depth_average
from oceanahead.physics.seabed import with_seabed
from oceanahead.read.inputs import Data, decode, read_currents, read_wind_beside_currents, sources_of
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source

if TYPE_CHECKING:
    from xarray import Dataset

    from oceanahead.read.gliders import Logs

FindModel = Callable[[Task, str | None, Step], Model]
"""`Registry.get`, or `local_model`, which also takes a folder's path."""

_STEP_SPELLINGS = {"60min": "1h", "hour": "1h", "hourly": "1h", "24h": "1d", "day": "1d", "daily": "1d"}
_STEP_NAMES = {"1h": "hourly", "1d": "daily"}


def _as_step(value: object) -> str:
    text = str(value).lower().replace(" ", "")
    return _STEP_SPELLINGS.get(text, text)


Every = Annotated[Literal["1h", "1d"], pydantic.BeforeValidator(_as_step)]


class CurrentOptions(ReadOptions):
    model: str | None = pydantic.Field(None, description="Model name; ebb for hours and gyre for days by default")
    steps: int = pydantic.Field(1, ge=1, le=MOST_CURRENT_STEPS, description="Days ahead")
    every: Every | None = pydantic.Field(
        None, description="1h for hours or 1d for daily means; hours by default, if the currents show the tide"
    )
    now: Moment | None = pydantic.Field(
        None, description="Later frames are a provider's forecast, which the answer follows; the clock by default"
    )
    depth_average: Depth | None = pydantic.Field(
        None, description="Dive depth in metres: average from the surface to it"
    )


def forecast_current(
    dataset: "Data | None" = None,
    *,
    steps: int = 1,
    every: str | None = None,
    now: str | date | None = None,
    depth_average: float | None = None,
    wind: "Data | None" = None,
    surfacings: "Logs | None" = None,
    model: str | None = None,
    units: str | None = None,
    variables: Mapping[str, str] | str | None = None,
    position: tuple[float, float] | str | None = None,
    box: tuple[float, float, float, float] | str | None = None,
    max_depth: float | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    date_order: str | None = None,
) -> "Dataset":
    """The currents ahead, on the cells of `dataset`: `u`, `v`, `u_std` and `v_std` in m/s.

    Args:
        dataset: An xarray Dataset, a path or several paths. Leave it out to forecast from `surfacings` alone.
        steps: Days ahead, up to 10.
        every: "1h" for hours or "1d" for daily means. Hours by default, if the frames are 6 hours apart or less.
        now: Later frames are a provider's forecast, which the answer follows. The clock by default.
        depth_average: A dive depth in metres. The answer is the mean from the surface down to it.
        wind: The 10 m wind, for the days of `dataset` and the days ahead.
        surfacings: A glider's logs, or a list of `{"start", "time", "lat", "lon", "u", "v"}`, to correct by.
        model: A model's name or folder. By default "ebb" for hours and "gyre" for days.
        units: Units that the data leave out, such as "cm/s".
        variables: Which variable or column is which, such as `{"u": "east", "v": "north"}`.
        position: `(lat, lon)` of data that name no place.
        box: `(south, west, north, east)`: read only what lies inside.
        max_depth: Read nothing deeper, in metres.
        since: Read nothing earlier.
        until: Read nothing later. A date includes that whole day.
        date_order: "dmy" or "mdy", for dates such as 01/03/2024.
    """
    from oceanahead.write.currents.dataset import to_dataset

    options = options_among(CurrentOptions, locals())
    return to_dataset(forecast_inputs(dataset, options, local_model, wind, surfacings))


def forecast_inputs(
    data: "Data | None",
    options: CurrentOptions,
    models: FindModel,
    wind: "Data | None" = None,
    logs: "Logs | None" = None,
) -> Forecast:
    """Read the inputs, and forecast. A JSON body may hold `wind` and `surfacings` beside its currents."""
    currents, wind, logs = unpacked(data, options, wind, logs)
    track = None if logs is None else _read_track(logs, options)
    if currents is None:
        return _at_glider(track, options, has_wind=wind is not None)
    likely = models("current", options.model, options.every or "1d")
    dive_depth = None if likely.manifest.place else options.depth_average
    # The reader needs no exact clock: it only decides how far back to read.
    now = np.datetime64(options.now or "now", "s")
    check = partial(_check_size, options, likely.manifest)
    field = read_currents(currents, options, likely.manifest.window, now=now, dive_depth=dive_depth, check_size=check)
    wind_field = None if wind is None else read_wind_beside_currents(wind)
    return _as_asked(field, choose_model(field, options, models), options, wind_field, track)


def forecast_field(
    field: Field, options: CurrentOptions, models: FindModel, wind: Field | None = None, track: Track | None = None
) -> Forecast:
    """The same from a field that has been read, and is in time order."""
    model = choose_model(field, options, models)
    return _as_asked(_averaged_for(model, field, options), model, options, wind, track)


def currents_to_plan_on(
    field: Field,
    options: CurrentOptions,
    models: FindModel,
    wind: Field | None = None,
    track: Track | None = None,
    *,
    since: np.datetime64 | None = None,
) -> Forecast:
    """The observed frames from `since`, or the last alone, with no spread, and then `forecast_field`'s."""
    model = choose_model(field, options, models)
    field = _averaged_for(model, with_seabed(field, options.depth_average or USUAL_DIVE_DEPTH), options)
    ahead = _forecast(field, model, options, wind, None)
    if ahead.time is None or ahead.last_observed is None:
        return _corrected(ahead, field, options, track)
    is_hourly = model.manifest.step == "1h"
    last_time = ahead.time[:1] - STEP_LENGTHS[model.manifest.step]
    parts: list[Field] = [replace(ahead.last_observed, time=last_time), ahead]
    if since is not None and since < last_time[0]:
        earlier = field if is_hourly else daily_means(field)
        assert earlier.time is not None
        first = max(int(np.searchsorted(earlier.time, since, "right")) - 1, 0)
        if rows := range(first, int(np.searchsorted(earlier.time, last_time[0]))):
            earlier = earlier.frames(np.array(rows))
            parts.insert(0, _averaged_last(earlier, options))
    joined = {
        name: np.concatenate([part[name] if name in part.variables else 0 * abs(part.u) for part in parts])
        for name in ahead.variables
    }
    time = np.concatenate([part.time for part in parts if part.time is not None])
    return _corrected(replace(ahead, variables=joined, time=time, last_observed=None), field, options, track)


def choose_model(field: Field, options: CurrentOptions, models: FindModel) -> Model:
    """The model that was named, or else the default for `every` or for the frames that `field` has."""
    step = options.every or ("1h" if options.model is None and is_fine_enough(field) else "1d")
    model = models("current", options.model, step)
    if options.every == "1h":
        check_step(model, options.every)
    return model


def check_step(model: Model, every: Step | None) -> None:
    if every and model.manifest.step != every:
        raise InvalidInput(
            "wrong_step",
            f"every={every} needs another model: {model.id.name} makes {_STEP_NAMES[model.manifest.step]} "
            "forecasts. Leave out every or model.",
        )


def _check_size(options: CurrentOptions, likely: Manifest, cells: int, frame_step: np.timedelta64) -> None:
    """Refuse from the files' headers what the model would refuse once they are read."""
    is_left_to_frames = options.model is None and options.every is None
    if frame_step <= COARSEST_STEP and (is_left_to_frames or likely.step == "1h"):
        check_hourly_size(cells, 24 * options.steps)
    else:
        check_daily_size(cells, likely.window, options.steps)


def _as_asked(field: Field, model: Model, options: CurrentOptions, wind: Field | None, track: Track | None) -> Forecast:
    forecast = _forecast(field, model, options, wind, track)
    return as_daily_means(forecast, field) if options.every == "1d" and model.manifest.step == "1h" else forecast


def _forecast(field: Field, model: Model, options: CurrentOptions, wind: Field | None, track: Track | None) -> Forecast:
    forecast = forecast_ahead(field, model, options.steps, _now(options), wind)
    if model.manifest.step == "1h":
        forecast = with_tide_restored(forecast, field.frame_span)
    return _corrected(_averaged_last(forecast, options), field, options, track)


def _averaged_for(model: Model, field: Field, options: CurrentOptions) -> Field:
    """The mean over depth is forecast as one level, unless the model was trained for these very levels."""
    return (
        field if options.depth_average is None or model.manifest.place else depth_average(field, options.depth_average)
    )


def _averaged_last(field: AnyField, options: CurrentOptions) -> AnyField:
    if options.depth_average is None or field.grid.depth is None:
        return field
    return depth_average(field, options.depth_average)


def _corrected(forecast: Forecast, field: Field, options: CurrentOptions, track: Track | None) -> Forecast:
    if track is None:
        return forecast
    from oceanahead.forecast.dives.correction import corrected

    # Guidance counts too: the newest dives may lie in its first frames.
    return corrected(forecast, track, field, options.depth_average or USUAL_DIVE_DEPTH)


def _at_glider(track: Track | None, options: CurrentOptions, has_wind: bool) -> Forecast:
    if track is None:
        raise InvalidInput("no_data", "Give currents to forecast from, or a glider's surfacings.")
    if options.model:
        raise InvalidInput("bad_option", "model: surfacings alone need none. Leave it out, or give currents too.")
    from oceanahead.forecast.dives.surfacings import forecast_at_glider

    forecast = forecast_at_glider(track, 24 * options.steps, 24 if options.every == "1d" else 1)
    return forecast.noted("Left the wind out: it is used only with currents.") if has_wind else forecast


def _now(options: CurrentOptions) -> np.datetime64 | None:
    return None if options.now is None else np.datetime64(options.now, "s")


def _read_track(logs: "Logs", options: CurrentOptions) -> Track:
    from oceanahead.read.gliders import read_surfacings

    track, now = read_surfacings(logs), _now(options)
    return track if now is None else track.until(now)


def unpacked(
    data: "Data | None", options: CurrentOptions, wind: "Data | None", logs: "Logs | None"
) -> tuple[Any, "Data | None", "Logs | None"]:
    """The currents, the wind and the surfacings, with those of a JSON body taken out of it."""
    if data is None or hasattr(data, "data_vars"):
        return data, wind, logs
    sources = sources_of(data)
    if len(sources) > 1 or sources[0].kind != "json":
        return sources, wind, logs
    named = decode(sources[0], options.variables)
    for name, beside in (("wind", wind), ("surfacings", logs)):
        if name in named and beside is not None:
            raise InvalidInput("repeated_field", f"{name} is given twice: inside {sources[0].label}, and beside it.")
    if "wind" in named:
        wind = [Source("wind", bytes(named.pop("wind")), "json")]
    logs = named.pop("surfacings", logs)
    return named if named or logs is None else None, wind, logs
