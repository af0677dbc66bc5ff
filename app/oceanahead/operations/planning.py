"""What routes, missions, drift and reach share: their inputs, however they came, and the currents to plan on."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.currents.daily_guidance import rows_before_daily_means
from oceanahead.motion.options import SeaOptions
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.limits import MIB
from oceanahead.ocean.options import MOST_CURRENT_STEPS, parse_options
from oceanahead.ocean.times import DAY
from oceanahead.ocean.track import Track
from oceanahead.physics.seabed import with_seabed
from oceanahead.read import json
from oceanahead.read.gliders import Logs, read_surfacings
from oceanahead.read.inputs import Data, read_currents, read_field, read_wind_beside_currents
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source

if TYPE_CHECKING:
    from oceanahead.forecast.dives.correction import Learned
    from oceanahead.operations.current import FindModel

# Only arrays are read without a Python object for each number.
_LARGEST_OPTION = 4 * MIB
_DAYS_OF_DIVES = 15
OLDEST_CURRENTS = 3 * DAY
# One frame alone is more likely the first after an outage.
_FEWEST_DAILY_MEANS = 2
_COARSEST_BATHYMETRY = 0.1
"""Degrees."""


Asked = TypeVar("Asked", bound=SeaOptions)


@dataclass(frozen=True)
class PlanRequest:
    """As it came: nothing is read or checked."""

    currents: "Data | Field | None"
    options: Mapping[str, Any] = field(default_factory=dict)
    """With the reading options. `keep_out` and `bathymetry` may be a `Path` or a `Source`."""
    surfacings: "Logs | None" = None
    site: str | None = None
    """In place of `currents`, for a service to look up."""
    wind: "Data | Field | None" = None
    models: "FindModel | None" = None
    """Where a forecast under the wind finds its model; among the bundled ones by default."""


@dataclass(frozen=True)
class PlanInputs(Generic[Asked]):
    options: Asked
    currents: Field | None
    track: Track | None = None
    wind: Field | None = None
    models: "FindModel | None" = None


def read_inputs(kind: type[Asked], request: PlanRequest, keep_levels: bool = False) -> PlanInputs[Asked]:
    """The options are checked before the large files are read. Those are averaged over the dive by default."""
    given = dict(request.options)
    reading = parse_options(ReadOptions, {name: given.pop(name, None) for name in ReadOptions.model_fields})
    if isinstance(keep_out := given.get("keep_out"), PathLike | Source):
        source = keep_out if isinstance(keep_out, Source) else Source.at(Path(keep_out))
        given["keep_out"] = read_option(source.read_bytes().removeprefix(BOM_UTF8), source.label)
    bathymetry = given.pop("bathymetry") if _is_a_file(given.get("bathymetry")) else None
    options = parse_options(kind, given)

    track = None if request.surfacings is None else read_surfacings(request.surfacings)
    wind = None if request.wind is None else read_wind_beside_currents(request.wind)
    currents = None
    if request.currents is not None:
        is_read = keep_levels or isinstance(request.currents, Field)
        currents = read_currents(request.currents, reading, dive_depth=None if is_read else options.dive_depth)
    if bathymetry is not None:
        options = options.model_copy(update={"bathymetry": _read_bathymetry(bathymetry, currents)})
    return PlanInputs(options, currents, track, wind, request.models)


def currents_to_fly(inputs: PlanInputs[Asked]) -> tuple[Field, Asked]:
    """The currents as the wind and the surfacings change them, and the options with what the surfacings measured."""
    currents = forecast_if_needed(inputs)
    if inputs.track is None:
        return currents, inputs.options
    learned, options = learn_from(currents, inputs.track, inputs.options)
    return learned.field, options


def forecast_if_needed(inputs: PlanInputs[Any], keep_levels: bool = False) -> Field:
    """The currents as they are, unless a forecast must add the wind, or the tide to daily means that follow hours."""
    if (currents := inputs.currents) is None:
        raise InvalidInput("missing_field", "Give either currents or site.")
    last_hour = _last_hour_before_daily_means(currents, inputs.options)
    now = inputs.options.now if last_hour is None else str(min(last_hour, inputs.options.present()))
    if inputs.wind is not None:
        return forecast_for_plan(currents, inputs, now, keep_levels)
    if last_hour is not None:
        with suppress(InvalidInput):  # Too few hours show no tide, and the chart then warns that there is none.
            return forecast_for_plan(currents, inputs, now, keep_levels)
    return currents


def _last_hour_before_daily_means(currents: Field, options: SeaOptions) -> np.datetime64 | None:
    """If such means follow, and the departure is soon enough for a forecast from that hour."""
    if currents.time is None or (rows := rows_before_daily_means(currents)) > len(currents.u) - _FEWEST_DAILY_MEANS:
        return None
    last_hour: np.datetime64 = currents.time[rows - 1]
    return last_hour if options.departure() <= last_hour + OLDEST_CURRENTS else None


def forecast_for_plan(currents: Field, inputs: PlanInputs[Any], now: object, keep_levels: bool = False) -> Forecast:
    """The observed frames that the plan needs, and then ten days of forecast under any wind."""
    from oceanahead.inference.local import local_model
    from oceanahead.operations.current import CurrentOptions, currents_to_plan_on

    options = inputs.options
    dive_depth = None if keep_levels or currents.grid.depth is None else options.dive_depth
    asked = parse_options(CurrentOptions, {"steps": MOST_CURRENT_STEPS, "now": now, "depth_average": dive_depth})
    since = needed_since(options, has_surfacings=inputs.track is not None)
    return currents_to_plan_on(currents, asked, inputs.models or local_model, inputs.wind, since=since)


def needed_since(options: SeaOptions, has_surfacings: bool) -> np.datetime64 | None:
    """From when observed frames are needed beside a forecast: to leave in the past, or to compare with dives."""
    if has_surfacings:
        return options.departure() - _DAYS_OF_DIVES * DAY
    return None if options.depart is None else options.departure()


def learn_from(currents: Field, track: Track, options: Asked) -> tuple["Learned", Asked]:
    """What the surfacings measured fills in `speed` and `sea_error`, unless those were given."""
    from oceanahead.forecast.dives.correction import learn

    if options.now is not None:
        track = track.until(options.present())
    learned = learn(with_seabed(currents, options.dive_depth), track, options.dive_depth)
    measured = {"sea_error": learned.sea_error, "speed": learned.speed}
    open_to_change = type(options).model_fields.keys() - options.model_fields_set
    changes = {name: value for name, value in measured.items() if value is not None and name in open_to_change}
    notes = [f"{name} is {value:.2f} m/s, as the surfacings measured it." for name, value in changes.items()]
    return learned._replace(field=learned.field.noted(*notes)), options.model_copy(update=changes)


def _is_a_file(value: object) -> bool:
    """Text never is: it may have come from a request."""
    return isinstance(value, PathLike | Source) or hasattr(value, "data_vars")


def _read_bathymetry(data: Any, currents: Field | None) -> Field:
    """Only what lies under the currents: a file of the whole globe is far too large."""
    box, grid = None, currents and currents.grid.in_compass_order()
    if grid and grid.is_rectilinear and grid.lat is not None and grid.lon is not None:
        margin = max(np.diff(grid.lat).max(initial=0), np.diff(grid.lon).max(initial=0)) + _COARSEST_BATHYMETRY
        west, width = wrap_longitude(grid.lon[0] - margin), min(360, grid.lon[-1] - grid.lon[0] + 2 * margin)
        west -= 360 * (west + width > 360)
        box = max(-90, grid.lat[0] - margin), west, min(90, grid.lat[-1] + margin), west + width
    try:
        return read_field([data] if isinstance(data, Source) else data, ("seabed",), ReadOptions(box=box))
    except InvalidInput as error:
        raise InvalidInput("bad_bathymetry", f"The bathymetry cannot be used under these currents. {error}") from None


def read_option(text: bytes | memoryview, name: str) -> Any:
    if len(text) > _LARGEST_OPTION:
        raise TooLarge("too_large", f"{name} is over {_LARGEST_OPTION // MIB} MiB.")
    return json.typed(text, Any, name)
