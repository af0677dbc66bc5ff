"""What differs in an hourly hindcast: a forecast starts at the last frame of a day, and reads the frames themselves."""

from collections.abc import Iterator

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.hourly import forecast_hours
from oceanahead.forecast.currents.hourly_window import HourlyWindow
from oceanahead.forecast.currents.restored_tide import with_tide_restored
from oceanahead.forecast.currents.tiles import Tile
from oceanahead.hindcast.archive import Archive
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.times import DAY, frame_interval
from oceanahead.ocean.types import Times

# Land, and the days just after a long gap in the archive, stay empty.
_NOTHING_TO_FORECAST = ("no_data", "too_few_days", "not_hourly")


def hourly_forecasts(
    archive: Archive, starts: range, tile: Tile, model: Model, steps: int
) -> Iterator[Forecast | None]:
    windows = [_window(archive, start, model) for start in starts]
    frames = archive.load_frames(slice(windows[0].start, windows[-1].stop), tile)
    for window in windows:
        rows = slice(window.start - windows[0].start, window.stop - windows[0].start)
        try:
            yield with_tide_restored(forecast_hours(frames.frames(rows), model, 24 * steps), frames.frame_span)
        except InvalidInput as error:
            if error.code not in _NOTHING_TO_FORECAST:
                raise
            yield None


def try_on_still_water(archive: Archive, start: int, model: Model) -> None:
    time = archive.time[_window(archive, start, model)]
    still = np.zeros((len(time), 1), np.float32)
    forecast_hours(Field.of(u=still, v=still, time=time), model, 1)


def last_hours_seen(archive: Archive, starts: range, model: Model) -> Times:
    windows = (np.unique(archive.time[_window(archive, start, model)]) for start in starts)
    return np.array([HourlyWindow(time, frame_interval(time), 1).end for time in windows])


def _window(archive: Archive, start: int, model: Model) -> slice:
    """The frames that the forecast from the end of day `start` needs, and a day to spare."""
    end = archive.days[start] + DAY
    return slice(*np.searchsorted(archive.time, [end - (model.manifest.window + 1) * DAY, end]).tolist())
