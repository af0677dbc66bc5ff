"""Whole sound speed profiles for one place, by whichever means suits each time asked for.

A model forecasts a series of casts ahead at its own place. Any other place or time, and a series too short for the
model, is estimated from the casts around it and the atlas.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.background import SHORE_KM, on_land
from oceanahead.forecast.sound.kriging import closeness
from oceanahead.forecast.sound.members import draw_members
from oceanahead.forecast.sound.next_cast import Beam, next_cast
from oceanahead.forecast.sound.scattered import ATLAS, MOSTLY_ATLAS, Scattered, estimate
from oceanahead.forecast.sound.series import LevelForecast, at_depths, forecast_levels, valid_times
from oceanahead.forecast.sound.sonic_layer import Guides, keep_duct
from oceanahead.forecast.sound.whole_profiles import count_depths, down_to, even_depths, on_depths
from oceanahead.forecast.sound.window import with_data
from oceanahead.inference.model import Model
from oceanahead.ocean import clock
from oceanahead.ocean.casts import Cast, every_cast, unstack
from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.places import DRIFT_KM_PER_DAY, Points, great_circle_km, km_between
from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.ocean.times import DAY
from oceanahead.ocean.types import Float64Array, ModelId, Times, Values
from oceanahead.physics import atlas
from oceanahead.physics.ducts import layer_levels
from oceanahead.physics.relief import seabed_at

# A series speaks for the position beside its last cast. A fixed one, as a mooring or a model's cell is, speaks for
# one further off, with a wider spread.
_SAME_PLACE_KM, _FIXED_SERIES_KM = 2.0, 80.0
_RECENT_CASTS = 10
# A last cast that reaches this share of the deepest data shows that the water is about as deep.
_NEARLY_AS_DEEP = 0.8
_UNCHARTED_SPREAD = 5.0  # m/s
_RANGE = np.array([0.05, 0.95])


@dataclass(frozen=True)
class _Part:
    """The profiles for some of the times asked for, all made by one means."""

    levels: LevelForecast
    points: Points
    model: ModelId
    usual_bottom: float


def forecast_profiles(
    profiles: Profiles | None,
    model: Model,
    *,
    steps: int | None = None,
    at: Sequence[datetime] = (),
    position: Place | None = None,
    bottom_depth: float | None = None,
    depth_step: float = 1.0,
    members: int = 0,
    beam: Beam | None = None,
) -> ProfileForecast:
    """Profiles for the next `steps`, or `at` given times, from the surface to `bottom_depth`.

    They are for `position`, or else for the series' own place. With no `profiles`, the atlas answers.
    """
    profiles = profiles and with_data(profiles)
    time, notes = _times(profiles, steps, at)
    if bottom_depth:
        _check_size(len(time) * (len(model.outputs) + members), bottom_depth, depth_step)
    modelled = np.zeros(len(time), bool)
    if profiles and _suits_the_model(profiles, model, position):
        modelled = time > profiles.time[-1]
    parts = []
    if not modelled.all():
        parts.append(_estimated(profiles, position, time[~modelled]))
        if profiles and model.manifest.steps is not None:
            notes.append(f"{model.id.name} only forecasts a series ahead at its own place, so it is not used for that.")
    if profiles and modelled.any():
        parts.append(_modelled(profiles, model, position, time[modelled]))

    bottom = bottom_depth or max(part.usual_bottom for part in parts)
    if not bottom_depth:
        _check_size(len(time) * (len(model.outputs) + members), bottom, depth_step)
    depth = even_depths(bottom, depth_step)
    wholes = [_whole(part, depth, members) for part in parts]
    forecast = wholes[0] if len(wholes) == 1 else _joined(wholes, np.argsort(np.argsort(modelled, stable=True)))
    forecast = replace(forecast, notes=(*notes, *forecast.notes))
    if beam is None or not bottom:
        return forecast
    casts = every_cast(profiles) if profiles else []
    start = max((cast.time for cast in casts), default=time[0])
    place = parts[-1].points
    due, note = next_cast(casts, (place.lat[-1], place.lon[-1]), start, bottom, beam)
    return replace(forecast, next_cast=due, notes=(*forecast.notes, note))


def _check_size(profiles: int, bottom: float, depth_step: float) -> None:
    advice = "Ask for fewer steps or members, or a larger depth_step."
    check_decoded_size(profiles * count_depths(bottom, depth_step), "This forecast", advice)


def _times(profiles: Profiles | None, steps: int | None, at: Sequence[datetime]) -> tuple[Times, list[str]]:
    if len(at) or (profiles and len(profiles.time) > 1):
        return valid_times(profiles.time if profiles else np.array([], "datetime64[s]"), steps or 1, at), []
    ahead = DAY * np.arange(steps or 1)
    if profiles is None:
        return clock.now() + ahead, []
    last = profiles.time[-1]
    note = f"One cast does not show how long a step is, so a step is a day. For its own time, give at={last}."
    return last + DAY + ahead, [note]


def _suits_the_model(profiles: Profiles, model: Model, position: Place | None) -> bool:
    """Whether the casts are a series that the model can forecast, at `position` if there is one."""
    # Only a model of any lead is stood in for: whoever names another is told what it lacks.
    if len(profiles.time) < model.manifest.shortest_window and model.manifest.steps is None:
        return False
    if position is None or profiles.position is None:
        return True
    casts = every_cast(profiles)
    recent = Points.of(casts[: len(profiles.time)][-_RECENT_CASTS:])
    moved = np.nan_to_num(great_circle_km(recent.lat[:-1], recent.lon[:-1], recent.lat[1:], recent.lon[1:]))
    if (km := km_between(position, profiles.position)) > _SAME_PLACE_KM:
        is_fixed = len({(cast.lat, cast.lon) for cast in casts}) == 1
        return is_fixed and km <= _FIXED_SERIES_KM
    # A ship that is under way shows how places differ, not how one place changes.
    is_under_way = moved > np.maximum(DRIFT_KM_PER_DAY * (np.diff(recent.time) / DAY), _SAME_PLACE_KM / 10)
    return bool(2 * is_under_way.sum() <= len(moved))


def _modelled(profiles: Profiles, model: Model, position: Place | None, time: Times) -> _Part:
    levels = forecast_levels(profiles, model, at=time)
    if position and profiles.position and (km := km_between(position, profiles.position)) > _SAME_PLACE_KM:
        _check_is_water(Points.at(position, time), unstack(profiles)[-1:])
        levels = _from_further_off(levels, position, km)
    points = Points.at(position or profiles.position or (np.nan, np.nan), levels.time)
    return _Part(levels, points, model.id, _series_bottom(profiles))


def _series_bottom(profiles: Profiles) -> float:
    """The deepest data, unless the series has since moved into shallower water."""
    measured = ~np.isnan(profiles.sound_speed)
    deepest, last = (float(profiles.depth[levels][-1]) for levels in (measured.any(axis=0), measured[-1]))
    if profiles.position is None or last > _NEARLY_AS_DEEP * deepest:
        return deepest
    places = Points.of(every_cast(profiles)[: len(profiles.time)])
    is_elsewhere = great_circle_km(places.lat, places.lon, *profiles.position) > SHORE_KM
    measured_here = float(profiles.depth[measured[~is_elsewhere].any(axis=0)].max(initial=last))
    if measured_here == deepest:
        return deepest
    return min(deepest, max(measured_here, float(np.ceil(seabed_at(*profiles.position)))))


def _from_further_off(levels: LevelForecast, position: Place, km: float) -> LevelForecast:
    """The forecast of a place `km` from `position`, with the usual difference over that distance in its spread."""
    note = f"The profiles are from {km:.1f} km away."
    if levels.sound_speed_std is None:
        return replace(levels, notes=(*levels.notes, note))
    usual = np.nan_to_num(atlas.columns(*position, levels.time).spread(levels.depth), nan=_UNCHARTED_SPREAD)
    apart = usual * np.sqrt(2 * (1 - closeness(np.array(km), np.array(0.0))))
    std = np.hypot(levels.sound_speed_std, apart).astype(np.float32)
    return replace(levels, sound_speed_std=std, notes=(*levels.notes, f"{note} The spread allows for that."))


def _estimated(profiles: Profiles | None, position: Place | None, time: Times) -> _Part:
    casts = every_cast(profiles) if profiles else []
    if position is not None:
        points = Points.at(position, time)
        casts = [replace(cast, lat=position[0], lon=position[1]) if cast.lat is None else cast for cast in casts]
        _check_is_water(points, casts)
    elif profiles:
        points = _along_the_series(unstack(profiles), time)
    else:
        raise InvalidInput("missing_position", "With no casts, the atlas answers for a place. Give position=LAT,LON.")
    scattered = estimate(casts, points)
    levels = scattered.with_ducts(points)
    levels = replace(levels, notes=(*(profiles.notes if profiles else ()), *levels.notes))
    return _Part(levels, points, scattered.model, _usual_bottom(scattered, points))


def _along_the_series(casts: Sequence[Cast], time: Times) -> Points:
    """At each time, the place of the cast nearest to it."""
    places = Points.of([cast for cast in casts if cast.lat is not None] or casts)
    nearest = abs(time[:, None] - places.time).argmin(axis=1)
    return Points(places.lat[nearest], places.lon[nearest], time)


def _check_is_water(points: Points, casts: Sequence[Cast]) -> None:
    if on_land(points, casts).any():
        raise InvalidInput(
            "on_land",
            f"By the bundled relief, {points.describe(0)} is on land or in a lake, and no cast is within "
            f"{SHORE_KM:g} km of it. Check the position's signs, or send a cast from there.",
        )


def _usual_bottom(scattered: Scattered, points: Points) -> float:
    """The deepest data, unless they are from deeper water than here. Where the atlas answers, the seabed."""
    deepest = float(scattered.mean.depth[-1])
    if not points.is_placed:
        return deepest
    seabed = float(np.ceil(seabed_at(points.lat, points.lon).max()))
    if not scattered.casts:
        return seabed
    km = points.apart_from(Points.of(scattered.casts))[0].min(axis=0)
    measured_here = [float(cast.depth[-1]) for cast, away in zip(scattered.casts, km, strict=True) if away <= SHORE_KM]
    if not measured_here and seabed and scattered.guides.closeness.max() < MOSTLY_ATLAS:
        return seabed
    return min(deepest, max([seabed, *measured_here])) or deepest


def _whole(part: _Part, depth: Float64Array, members: int) -> ProfileForecast:
    bottom, deepest = float(depth[-1]), float(part.levels.covered().depth[-1])
    levels = down_to(bottom, part.levels, part.points)
    whole = on_depths(depth, levels)
    lat, lon = (float(part.points.lat[-1]), float(part.points.lon[-1])) if part.points.is_placed else (None, None)
    return ProfileForecast(
        model=part.model,
        time=whole.time,
        depth=depth,
        sound_speed=whole.sound_speed,
        sound_speed_std=whole.sound_speed_std,
        sound_speed_members=_members(levels, depth, members, part.model) if members else None,
        sonic_layer_range=_layer_range(whole, levels, part.points),
        extended_below=deepest if bottom > deepest and part.model != ATLAS else None,
        lat=lat,
        lon=lon,
        notes=whole.notes,
    )


def _members(levels: LevelForecast, depth: Float64Array, count: int, model: ModelId) -> Values:
    if levels.sound_speed_std is None:
        raise InvalidInput("bad_option", f"members: {model.name} gives no spread to draw them from.")
    drawn = draw_members(levels.depth, levels.sound_speed, levels.sound_speed_std, levels.layer_odds, count)
    return np.stack([at_depths(depth, levels.depth, member) for member in drawn])


def _layer_range(whole: LevelForecast, levels: LevelForecast, points: Points) -> Float64Array | None:
    if whole.layer_odds is None:
        return None
    shallow, deep = whole.layer_odds.quantiles(_RANGE).clip(max=whole.depth[-1]).T
    data_end = whole.layer_odds.depth[-1]
    if whole.depth[-1] > data_end and (is_open := deep >= data_end).any():
        deep = np.where(is_open, _deepest_layer(levels, points).clip(data_end, whole.depth[-1]), deep)
    own = whole.depth[layer_levels(whole.sound_speed)]
    return np.stack([np.minimum(shallow, own), np.maximum(deep, own)], axis=1).round(2)


def _deepest_layer(extended: LevelForecast, points: Points) -> Float64Array:
    """The range's deep end, for casts that may have stopped inside the layer and so are no guide to its foot."""
    std, time = extended.sound_speed_std, extended.time
    assert std is not None
    _, odds = keep_duct(extended.depth, extended.sound_speed, std, time, points.lat, Guides.none(time))
    return np.full(len(time), np.inf) if odds is None else odds.quantiles(_RANGE)[:, 1]


def _joined(parts: Sequence[ProfileForecast], order: np.ndarray) -> ProfileForecast:
    """One answer, in the `order` of the parts' steps. What only some of the parts have is left out."""

    def joined(name: str, axis: int = 0) -> np.ndarray | None:
        values = [getattr(part, name) for part in parts]
        return None if any(value is None for value in values) else np.concatenate(values, axis).take(order, axis)

    by_step = {name: joined(name) for name in ("time", "sound_speed", "sound_speed_std", "sonic_layer_range")}
    return replace(
        parts[-1],
        **by_step,  # type: ignore[arg-type]
        sound_speed_members=joined("sound_speed_members", axis=1),
        extended_below=min((part.extended_below for part in parts if part.extended_below), default=None),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
