"""Forecasts on a few levels, made into whole profiles from the surface to the seabed."""

from dataclasses import replace
from math import ceil

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.series import LevelForecast, at_depths
from oceanahead.ocean.places import Points
from oceanahead.ocean.profiles import FASTEST, SLOWEST
from oceanahead.ocean.types import Float64Array
from oceanahead.physics.extension import extend

_NEAR_SURFACE_M = 5


def count_depths(bottom: float, step: float) -> int:
    return ceil(round(bottom / step, 6)) + 1


def even_depths(bottom: float, step: float) -> Float64Array:
    """From 0 in whole steps, and then the bottom itself."""
    return np.append((step * np.arange(count_depths(bottom, step) - 1)).round(9), bottom)


def down_to(bottom: float, forecast: LevelForecast, points: Points) -> LevelForecast:
    """The forecast with no gaps, extended if it ends above `bottom`. Its notes say what was added."""
    forecast = forecast.covered()
    depth, speed, std = forecast.depth, forecast.sound_speed, forecast.sound_speed_std
    notes = list(forecast.notes)
    if depth[0] > _NEAR_SURFACE_M:
        notes.append(f"The value at {depth[0]:g} m is held up to the surface, so a surface duct would not show.")
    if bottom > depth[-1]:
        place = (points.lat, points.lon) if points.is_placed else (None, None)
        deep = extend(depth, speed, bottom, *place, time=points.time, std=std)
        notes.append(
            f"Below {depth[-1]:g} m the profile is not forecast but extended {deep.source}; "
            f"its standard deviation there reaches {deep.sound_speed_std.max():.1f} m/s."
        )
        depth, speed = np.append(depth, deep.depth), np.hstack([speed, deep.sound_speed])
        std = None if std is None else np.hstack([std, deep.sound_speed_std])
    in_water = speed[:, depth <= max(bottom, depth[0])]
    if not SLOWEST <= in_water.min() <= in_water.max() <= FASTEST:
        raise InvalidInput(
            "no_forecast", "These casts lead to impossible sound speeds there. Check their positions, times and units."
        )
    return replace(forecast, depth=depth, sound_speed=speed, sound_speed_std=std, notes=tuple(notes))


def on_depths(depth: Float64Array, forecast: LevelForecast) -> LevelForecast:
    std = forecast.sound_speed_std
    return replace(
        forecast,
        depth=depth,
        sound_speed=at_depths(depth, forecast.depth, forecast.sound_speed),
        sound_speed_std=None if std is None else at_depths(depth, forecast.depth, std),
    )
