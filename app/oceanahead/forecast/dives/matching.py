"""What a field says of each of a glider's dives, and how far that is from what the glider measured."""

from itertools import product

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.comparison import Scores
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, start_of_day
from oceanahead.ocean.track import ComplexArray, Track
from oceanahead.ocean.types import Float64Array, Indices, Mask, Times
from oceanahead.physics.depth_average import depth_average

_SAMPLES_IN_DIVE = 8
_LEAST_WATER = 0.05
"""Of the weight on the four nodes around a place. With less, the place is on land or in a gap."""


def score(track: Track, modelled: ComplexArray) -> Scores | None:
    """`track` has a current in every row. None if `modelled` is NaN for all of them."""
    known = np.isfinite(modelled)
    if not known.any():
        return None
    error = (modelled - track.current)[known]
    changes = np.diff(track.current)[known[1:]]
    return Scores(
        dives=len(error),
        rmse=_rms(error),
        zero_current_rmse=_rms(track.current[known]),
        last_dive_rmse=_rms(changes) if len(changes) else None,
        bias_u=round(float(error.real.mean()), 4),
        bias_v=round(float(error.imag.mean()), 4),
    )


def frame_times(field: Field) -> tuple[Times, np.timedelta64]:
    """When each frame holds, which for a daily mean is noon, and how long a time it is a mean over."""
    if field.time is None or field.grid.lat is None:
        raise InvalidInput("missing_field", "To be compared with surfacings, the currents need time, lat and lon.")
    if field.step >= DAY and not field.is_snapshots:
        return start_of_day(field.time) + 12 * HOUR, DAY
    return field.time, 0 * HOUR


def along_dives(field: Field, dives: Track, dive_depth: float, reach: np.timedelta64 = 0 * HOUR) -> ComplexArray:
    """The field's mean over each dive; NaN where it does not cover one. Its ends are held for `reach`."""
    times, span = frame_times(field)
    start, end, frames = (moments.astype("datetime64[s]").astype(float) for moments in (dives.start, dives.time, times))
    shares = (np.arange(_SAMPLES_IN_DIVE) + 0.5) / _SAMPLES_IN_DIVE
    seconds = start[:, None] + (end - start)[:, None] * shares
    lat, lon = dives.places_at(seconds)
    slack = (max(span, field.step) / 2 + reach) / np.timedelta64(1, "s")
    gaps = np.abs(seconds - frames[np.rint(np.interp(seconds, frames, np.arange(len(frames)))).astype(int)])
    covered = (gaps <= slack).all(axis=1)

    modelled = np.full(len(dives), np.nan, complex)
    if covered.any():
        when = _between(frames, seconds[covered])
        sample = _on_grid if field.grid.is_rectilinear else _at_points
        modelled[covered] = sample(field, dive_depth, when, lat[covered], lon[covered]).mean(axis=1)
    return modelled


Bracket = list[tuple[Indices, Float64Array]]
"""The node before each value and the node after it, each with its weight."""


def _between(nodes: Float64Array, values: Float64Array) -> Bracket:
    position = np.interp(values, nodes, np.arange(len(nodes)))
    before = position.astype(np.intp)
    return [(before, 1 - (position - before)), (np.minimum(before + 1, len(nodes) - 1), position - before)]


def _inside(nodes: Float64Array, values: Float64Array) -> Mask:
    margin = np.diff(nodes).max(initial=0.02) / 2
    return np.asarray((values >= nodes[0] - margin) & (values <= nodes[-1] + margin))


def _on_grid(field: Field, dive_depth: float, when: Bracket, lat: Float64Array, lon: Float64Array) -> ComplexArray:
    """Linear between the nodes that have water."""
    grid = field.grid.in_compass_order()
    assert grid.lat is not None
    assert grid.lon is not None
    middle = (grid.lon[0] + grid.lon[-1]) / 2
    lon = middle + wrap_longitude(lon - middle)
    rows, columns = _between(grid.lat, lat), _between(grid.lon, lon)
    # Only the cells under the track are averaged over depth.
    picks, first = {}, {}
    for dim, (before, after) in {"lat": rows, "lon": columns}.items():
        first[dim] = before[0].min()
        cells = np.arange(first[dim], after[0].max() + 1)
        picks[dim] = field.grid.compass_order[dim][cells] if dim in field.grid.compass_order else cells
    near = depth_average(field.select(picks), dive_depth)

    total, water = np.zeros(lat.shape, complex), np.zeros(lat.shape)
    for (frame, in_time), (row, in_lat), (column, in_lon) in product(when, rows, columns):
        node = frame, row - first["lat"], column - first["lon"]
        current = near.u[node] + 1j * near.v[node]
        weight = np.where(np.isfinite(current), in_time * in_lat * in_lon, 0)
        total += weight * np.nan_to_num(current)
        water += weight
    known = (water > _LEAST_WATER) & _inside(grid.lat, lat) & _inside(grid.lon, lon)
    return np.asarray(total * np.where(known, 1 / np.maximum(water, _LEAST_WATER), np.nan))


def _at_points(field: Field, dive_depth: float, when: Bracket, lat: Float64Array, lon: Float64Array) -> ComplexArray:
    """From the point that is near each dive, such as a mooring."""
    averaged = depth_average(field, dive_depth)
    sampled = np.full(lat.shape, np.nan, complex)
    for dive in range(len(lat)):
        try:
            point = averaged.grid.cell_at(lat[dive].mean(), lon[dive, _SAMPLES_IN_DIVE // 2])["point"][0]
        except InvalidInput:
            continue
        series = averaged.u[:, point] + 1j * averaged.v[:, point]
        sampled[dive] = sum(weight[dive] * series[frame[dive]] for frame, weight in when)
    return sampled


def _rms(errors: ComplexArray) -> float:
    return round(float(np.sqrt(np.mean(np.abs(errors) ** 2) / 2)), 4)
