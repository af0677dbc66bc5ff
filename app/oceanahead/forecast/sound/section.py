"""Sound speed along a track: from scattered casts, from a model's field, or from the atlas."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.columns import Corners, box_around
from oceanahead.forecast.sound.scattered import estimate
from oceanahead.forecast.sound.seabed import bundled_seabed, given_seabed
from oceanahead.forecast.sound.series import LevelForecast
from oceanahead.forecast.sound.whole_profiles import count_depths, down_to, even_depths, on_depths
from oceanahead.ocean.axes import Box, wrap_longitude
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.field import Field
from oceanahead.ocean.geodesy import Place, toward, travel
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.places import Points, km_between
from oceanahead.ocean.section import Section
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Float64Array, ModelId, Values
from oceanahead.physics.relief import is_sea, seabed_at
from oceanahead.physics.seawater import PRESSURE_GRADIENT

LONGEST_KM = 20_000
FIELD = ModelId("field", "1")
# Land is looked for at this spacing, or closer on a short track.
_LAND_CHECK_KM, _FEWEST_LAND_CHECKS = 3.0, 200
_RELIEF_KM = 9.0


def make_section(
    water: Sequence[Cast] | Field,
    waypoints: Sequence[Place],
    time: np.datetime64,
    *,
    ranges: int,
    depth_step: float | None = None,
    bottom_depth: float | None = None,
    bathymetry: Field | None = None,
    notes: tuple[str, ...] = (),
) -> Section:
    """At `ranges` even steps along the great circles between `waypoints`. With no casts, the atlas answers."""
    length = _leg_km(waypoints).sum()
    if not 0 < length <= LONGEST_KM:
        raise InvalidInput(
            "bad_option", f"waypoints: the track is {length:,.0f} km, not over 0 and up to {LONGEST_KM:,}."
        )
    # Every range is among the places checked for land.
    checks_per_range = int(np.ceil(max(length / _LAND_CHECK_KM, _FEWEST_LAND_CHECKS) / (ranges - 1)))
    km = np.linspace(0, length, checks_per_range * (ranges - 1) + 1)
    checked = _along(waypoints, km, time)
    seabed, source = _seabed(water, checked, bathymetry)
    _check_is_water(seabed, checked, km, source)
    points = checked.take(slice(None, None, checks_per_range))
    seabed = np.full(ranges, bottom_depth) if bottom_depth else seabed[::checks_per_range].round(1)
    bottom = float(seabed.max())

    if isinstance(water, Field):
        levels, model = _from_field(water, points), FIELD
    else:
        scattered = estimate(water, points)
        levels, model = scattered.with_ducts(points), scattered.model
    levels = down_to(bottom, levels, points)
    if depth_step:
        values = 4 * ranges * count_depths(bottom, depth_step)
        check_decoded_size(values, "This section", "Ask for a larger depth_step.")
        depth = even_depths(bottom, depth_step)
    else:
        depth = np.union1d([0, bottom], levels.depth[levels.depth < bottom].round(2))
    whole = on_depths(depth, levels)
    return Section(
        model=model,
        time=time,
        range=km[::checks_per_range],
        lat=points.lat,
        lon=points.lon,
        seabed=seabed,
        depth=depth,
        sound_speed=whole.sound_speed,
        sound_speed_std=whole.sound_speed_std,
        notes=(*notes, *whole.notes, *([] if bottom_depth else [f"The seabed is from {source}."])),
    )


def track_box(waypoints: Sequence[Place]) -> Box:
    """A box around the track, with room for the cells on either side of it."""
    track = _along(waypoints, np.linspace(0, _leg_km(waypoints).sum(), _FEWEST_LAND_CHECKS), np.datetime64(0, "s"))
    lon = np.unwrap(track.lon, period=360)
    return box_around(track.lat, lon)


def _leg_km(waypoints: Sequence[Place]) -> Float64Array:
    return np.array([km_between(start, end) for start, end in pairwise(waypoints)])


def _along(waypoints: Sequence[Place], km: Float64Array, time: np.datetime64) -> Points:
    starts = np.append(0, _leg_km(waypoints).cumsum()[:-1])
    headings = [toward(*start, *end) for start, end in pairwise(waypoints)]
    legs = np.searchsorted(starts, km, "right") - 1
    places = []
    for leg, metres in zip(legs.tolist(), (1000 * (km - starts[legs])).tolist(), strict=True):
        (lat, lon), (_, east, north) = waypoints[leg], headings[leg]
        places.append(travel(lat, lon, east, north, metres))
    lats, lons = np.array(places).T
    return Points(lats, wrap_longitude(lons), np.full(len(km), time))


def _seabed(water: Sequence[Cast] | Field, points: Points, bathymetry: Field | None) -> tuple[Float64Array, str]:
    """Metres of water, 0 on land, and where that is from."""
    if bathymetry is not None:
        return given_seabed(bathymetry, points), "the given bathymetry"
    if not isinstance(water, Field):
        seabed = bundled_seabed(points, water)
        if seabed.all() and not seabed_at(points.lat, points.lon).any():
            return seabed, "how deep the casts went, since the bundled relief has no water here"
        return seabed, "the bundled relief, which is coarse and poor near coasts"
    grid, corners = water.grid, Corners.of(water.grid, points, "The field")
    assert grid.depth is not None
    deepest = np.where(np.isfinite(corners.nearest(water["sound_speed"][0])), grid.depth[:, None], 0).max(axis=0)
    if grid.seabed is not None:
        return np.where(deepest > 0, np.nan_to_num(corners.blend(grid.seabed)), 0), "the field"
    # Whichever is finer says where the coast is.
    is_finer = np.nanmedian(grid.in_compass_order().cell_km[0]) < _RELIEF_KM
    relief = np.where(is_sea(points.lat, points.lon), seabed_at(points.lat, points.lon), deepest * is_finer)
    return np.where(deepest > 0, relief, 0), "the bundled relief and the field's coast"


def _check_is_water(seabed: Float64Array, points: Points, km: Float64Array, source: str) -> None:
    if (dry := seabed <= 0).any():
        first = dry.argmax()
        raise InvalidInput(
            "crosses_land",
            f"The track is on land or in a lake at {points.describe(first)}, {km[first]:,.1f} km along, by {source}. "
            "Add waypoints that go around, or give a better bathymetry.",
        )


def _from_field(field: Field, points: Points) -> LevelForecast:
    assert field.grid.depth is not None
    order = np.argsort(field.grid.depth)
    depth = field.grid.depth[order]
    corners = Corners.of(field.grid, points, "The field")
    speed = sum(share * corners.blend(frame) for frame, share in _frames_at(field, points.time[0]))
    columns = np.asarray(speed).T[:, order]
    if (empty := np.isnan(columns).all(axis=1)).any():
        raise InvalidInput("crosses_land", f"The field has no water at {points.describe(empty.argmax())}.")
    kept = np.isfinite(columns).any(axis=0)
    depth, squeezed = depth[kept], PRESSURE_GRADIENT * depth[kept]
    # Under the field's own seabed the water is taken to be uniform.
    uniform = columns[:, kept] - squeezed
    filled = [np.interp(depth, depth[np.isfinite(column)], column[np.isfinite(column)]) for column in uniform]
    notes = ("This is the field's own sound speed. It has no spread, since the field states none.",)
    return LevelForecast(points.time, depth, (np.array(filled) + squeezed).astype(np.float32), None, notes)


def _frames_at(field: Field, time: np.datetime64) -> list[tuple[Values, float]]:
    """The one or two frames around `time`, each with its share."""
    frames = field["sound_speed"]
    if field.time is None:
        return [(frames[-1], 1.0)]
    days = (field.time - time) / DAY
    slack = np.diff(days).max(initial=1)
    if days[0] > slack or days[-1] < -slack:
        raise InvalidInput(
            "at_outside_field",
            f"at is {describe(time)}, and the field runs from {describe(field.time[0])} to {describe(field.time[-1])}.",
        )
    before, share = divmod(float(np.interp(0, days, np.arange(len(days)))), 1)
    return [(frames[int(before) + after], weight) for after, weight in enumerate([1 - share, share]) if weight]
