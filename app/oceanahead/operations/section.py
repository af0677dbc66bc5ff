"""Sound speed along a track."""

from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pydantic

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.section import make_section, track_box
from oceanahead.ocean import clock
from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.casts import Cast, every_cast
from oceanahead.ocean.field import Field
from oceanahead.ocean.options import Depth, Moment, options_among
from oceanahead.ocean.places import SEVERAL_PLACES
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.section import Section
from oceanahead.operations.ssp import read_bathymetry, read_casts_if_any
from oceanahead.read.inputs import Data, read_sound_field, sources_of
from oceanahead.read.lines import read_line
from oceanahead.read.options import ReadOptions
from oceanahead.routing.options import Stop
from oceanahead.write.profiles.options import BellhopOptions

if TYPE_CHECKING:
    from xarray import Dataset

MOST_WAYPOINTS, MOST_RANGES = 1000, 2000

Waypoints = Sequence[tuple[float, float] | Mapping[str, Any] | str]


def _one(value: object) -> object:
    """A query string gives `at` as a list, since profiles take several."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


class SectionOptions(BellhopOptions, ReadOptions):
    waypoints: tuple[Stop, ...] = pydantic.Field(
        min_length=2, max_length=MOST_WAYPOINTS, description="The track's start, turns and end"
    )
    at: Annotated[Moment, pydantic.BeforeValidator(_one)] | None = pydantic.Field(
        None, description="The time; by default the last cast's, or the field's nearest to now, or now"
    )
    ranges: int = pydantic.Field(101, ge=2, le=MOST_RANGES, description="How many profiles, evenly along the track")
    depth_step: float | None = pydantic.Field(
        None, ge=0.01, le=DEEPEST, description="Even spacing in metres; by default, the data's own levels"
    )
    bottom_depth: Depth | None = pydantic.Field(
        None, description="A level seabed at this depth, in place of the chart's"
    )


def forecast_section(
    dataset: "Data | None",
    waypoints: "Waypoints | str | PathLike[str]",
    *,
    at: str | date | np.datetime64 | None = None,
    ranges: int = 101,
    depth_step: float | None = None,
    bottom_depth: float | None = None,
    bathymetry: "Data | None" = None,
    units: str | None = None,
    variables: Mapping[str, str] | str | None = None,
    position: tuple[float, float] | str | None = None,
    box: tuple[float, float, float, float] | str | None = None,
    max_depth: float | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    date_order: str | None = None,
    cast_time: str | date | None = None,
    prefer_measured: bool = False,
) -> "Dataset":
    """Sound speed in m/s on (range, depth), NaN under the `seabed`. `range` is in km along the track.

    Args:
        dataset: Casts, or a model's temperature and salinity: an xarray Dataset, a path or several paths.
            With None, the atlas answers.
        waypoints: The track's start, turns and end, each `(lat, lon)`; or the path of a route's file.
        at: The time. By default the last cast's, or the field's nearest to now, or now.
        ranges: How many profiles, evenly along the track, up to 2,000.
        depth_step: An even spacing in metres. By default, the data's own levels.
        bottom_depth: A level seabed at this many metres, in place of the chart's.
        bathymetry: A GEBCO or ETOPO file to take the seabed from, in place of the bundled relief.
        units: Units that the data leave out, such as "ft/s".
        variables: Which variable or column is which, such as `{"sound_speed": "SV"}`.
        position: `(lat, lon)` of casts that name no place.
        box: `(south, west, north, east)`: read only what lies inside.
        max_depth: Read nothing deeper, in metres.
        since: Read nothing earlier.
        until: Read nothing later. A date includes that whole day.
        date_order: "dmy" or "mdy", for dates such as 01/03/2024.
        cast_time: When one cast was taken, if its file has no time or a wrong one.
        prefer_measured: Use a file's own sound speed where TEOS-10 could compute one.
    """
    from oceanahead.write.profiles.dataset import section_dataset

    options = options_among(SectionOptions, locals() | {"waypoints": track_of(waypoints)})
    return section_dataset(section_forecast(dataset, options, bathymetry))


def track_of(waypoints: "Waypoints | str | PathLike[str]") -> Waypoints:
    return read_line(sources_of(waypoints)[0]) if isinstance(waypoints, str | PathLike) else waypoints


def section_forecast(
    data: "Data | Profiles | None", options: SectionOptions, bathymetry: "Data | None" = None
) -> Section:
    waypoints = [stop.place for stop in options.waypoints]
    water, notes = read_water(data, options)
    return make_section(
        water,
        waypoints,
        np.datetime64(options.at, "s") if options.at else _usual_time(water),
        ranges=options.ranges,
        depth_step=options.depth_step,
        bottom_depth=options.bottom_depth,
        bathymetry=None if bathymetry is None else read_bathymetry(bathymetry, track_box(waypoints)),
        notes=notes,
    )


def read_water(data: "Data | Profiles | None", options: SectionOptions) -> tuple[list[Cast] | Field, tuple[str, ...]]:
    """A field around the track, or every cast, and the notes from reading them."""
    waypoints = [stop.place for stop in options.waypoints]
    if data is None or (isinstance(data, list | tuple) and not data):
        return [], ()
    around_track = _reading(options, box=options.box or track_box(waypoints))
    if not isinstance(data, Profiles) and (field := read_sound_field(data, around_track)) is not None:
        return field.in_time_order(), field.notes
    try:
        profiles = read_casts_if_any(data, options)
    except InvalidInput as error:
        if error.detail != SEVERAL_PLACES:
            raise
        # It does not matter which of them is called the series: all count.
        profiles = read_casts_if_any(data, _reading(options, position=waypoints[0]))
    casts = every_cast(profiles) if profiles else []
    if unplaced := sum(cast.lat is None for cast in casts):
        raise InvalidInput(
            "missing_position", f"{unplaced} cast(s) have no position. Give lat and lon with them, or position=LAT,LON."
        )
    return casts, profiles.notes if profiles else ()


def _reading(options: ReadOptions, **changes: Any) -> ReadOptions:
    return ReadOptions.model_construct(**{name: getattr(options, name) for name in ReadOptions.model_fields} | changes)


def _usual_time(water: list[Cast] | Field) -> np.datetime64:
    if not isinstance(water, Field):
        return max(cast.time for cast in water) if water else clock.now()
    if water.time is None:
        return clock.now()
    last: np.datetime64 = water.time[-1]
    return last if clock.is_past(last) else max(clock.now(), water.time[0])
