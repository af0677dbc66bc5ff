"""The wind over a field's cells. A vector is one complex number: east + i north."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.interpolation import linear_in_time
from oceanahead.ocean.axes import KM_PER_DEGREE, wrap_longitude
from oceanahead.ocean.field import Field
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import DAY, HOUR, describe, start_of_day
from oceanahead.ocean.types import Float64Array, Indices, Times, Values

Vectors = NDArray[np.complex64]

_LONGEST_GAP = 26 * HOUR
# Wind at a point says little about the sea further off than this.
_FURTHEST_KM = 300
# A grid of wind also serves cells this far beyond its edge.
_MARGIN_DEGREES = 0.5
# Wind in m/s averages between these anywhere at sea. Stress is far below, and km/h or cm/s mostly above.
_MEAN_SPEEDS = (0.5, 20.0)
# A point of wind costs as much time as this many cells, however few there are.
_FEWEST_CELLS_COUNTED = 25_000
_VALUES_AT_ONCE = 65_536
_LEAST_OVERLAP = 2 * DAY
_OLDEST_END = 2 * DAY


def checked_wind(wind: Field, grid: Grid, first: np.datetime64, last: np.datetime64) -> Field:
    """The part of `wind` that bears on currents observed on `grid` from `first` to `last`, or why it cannot serve."""
    if wind.time is None:
        raise InvalidInput("no_time", "The wind has no time.")
    if wind.grid.depth is not None:
        raise InvalidInput("bad_shape", "The wind has levels. Give the wind at 10 m alone.")
    wind = _near(wind.in_time_order(), grid)
    known = _known_times(wind)
    if not len(known):
        raise InvalidInput("wind_misses_place", "The wind has no values where the currents are.")
    if len(known) > 1 and (apart := np.diff(known).min()) > _LONGEST_GAP:
        raise InvalidInput(
            "wind_misses_dates", f"The wind's frames are {apart / HOUR:.0f} hours apart. Give it at least once a day."
        )
    during = known[(known >= first - _LONGEST_GAP) & (known <= last + _LONGEST_GAP)]
    gaps = np.diff(during.clip(first, last))
    overlap = gaps[gaps <= _LONGEST_GAP].sum()
    if overlap < min(_LEAST_OVERLAP, (last - first) / 2) or not len(during) or during[-1] < last - _OLDEST_END:
        raise InvalidInput(
            "wind_misses_dates",
            f"The wind runs from {describe(known[0])} to {describe(known[-1])}, and the currents from "
            f"{describe(first)} to {describe(last)}. Give wind for the currents' own days, up to the last, and for "
            "the days ahead, at least once a day.",
        )
    mean_speed = float(np.nanmean(np.hypot(wind["u10"], wind["v10"])))
    if mean_speed and not _MEAN_SPEEDS[0] <= mean_speed <= _MEAN_SPEEDS[1]:
        raise InvalidInput(
            "wind_units", f"The wind's mean speed is {mean_speed:.3g}, which is not m/s. Give the 10 m wind in m/s."
        )
    return wind


def first_break(wind: Field, since: np.datetime64) -> np.datetime64:
    """The wind's last frame before it ends, or before a gap too long to bridge that lasts past `since`."""
    known = _known_times(wind)
    before_gaps = known[:-1][(np.diff(known) > _LONGEST_GAP) & (known[1:] > since)]
    last: np.datetime64 = before_gaps[0] if len(before_gaps) else known[-1]
    return last


def note_on_use(fastest_drift: float) -> str:
    """Any wind fits a little by chance, so the note says how much it counts."""
    if not fastest_drift:
        return "Left the wind out: the window does not show that it moves these currents."
    return f"Used the wind, as far as the window shows that it moves these currents: by up to {fastest_drift:.3f} m/s."


def notes_on_reach(wind: Field, currents: Field) -> list[str]:
    """A note if some of the places that have a current lie too far from the wind to get any."""
    has_wind = np.where(np.isfinite(wind["u10"]).any(axis=0, keepdims=True), 0, np.nan).astype(np.complex64)
    is_sea = np.isfinite(currents.u[-1]).reshape(currents.grid.layered_shape).any(axis=0)
    missed = is_sea & np.isnan(onto_cells(has_wind, wind.grid, currents.grid)[0])
    return [f"The wind does not reach {missed.sum()} of the {is_sea.sum()} places."] if missed.any() else []


def _known_times(wind: Field) -> Times:
    assert wind.time is not None
    return wind.time[np.isfinite(wind["u10"]).reshape(len(wind.time), -1).any(axis=1)]


def wind_at(wind: Field, grid: Grid, times: Times) -> Vectors:
    """(time, y, x) on the cells of `grid`, or (time, 1, 1) if either has no place. NaN where there is none."""
    return onto_cells(at_times(wind, times), wind.grid, grid)


def at_times(wind: Field, times: Times) -> Vectors:
    """On the wind's own cells."""
    time = wind.time
    assert time is not None
    if wind.step >= DAY and not wind.is_snapshots and (time == start_of_day(time)).all():
        time = time + DAY // 2  # Daily means hold at noon.
    east, north = (linear_in_time(wind[name], time, times, _LONGEST_GAP) for name in ("u10", "v10"))
    return np.asarray(east + 1j * north, np.complex64)


def onto_cells(values: Vectors, source: Grid, grid: Grid) -> Vectors:
    """From the cells of `source`: bilinear from a grid, and otherwise from the nearest point."""
    if not (_has_place(source) and _has_place(grid)):
        return values.reshape(-1, 1, 1)
    if not source.is_rectilinear or values[0].size == 1:
        km = np.stack(list(_km_apart(source, grid)))
        nearest = values.reshape(len(values), -1)[:, km.argmin(axis=0)]
        return np.where(km.min(axis=0) <= _FURTHEST_KM, nearest, np.complex64(np.nan))
    rows, columns = _sides(source, grid).values()
    shape = grid.layered_shape[1:]
    result = np.empty((len(values), *shape), np.complex64)
    at_once = max(_VALUES_AT_ONCE // result[0].size, 1)
    for first in range(0, len(values), at_once):
        own = values[first : first + at_once]
        # Products leave out the wind over land, so the corners that have a value share the weight.
        total, weight = (_bilinear(part, rows, columns, grid) for part in (np.nan_to_num(own), np.isfinite(own)))
        with np.errstate(invalid="ignore"):
            result[first : first + at_once] = (total / weight).reshape(-1, *shape)
    return result


def _has_place(grid: Grid) -> bool:
    return grid.lat is not None and grid.lon is not None


_Neighbours = list[tuple[Indices, Values]]
"""Along one axis, the cells on either side of each position, with their weights."""


def _bilinear(values: NDArray[Any], rows: _Neighbours, columns: _Neighbours, grid: Grid) -> Vectors:
    if grid.is_rectilinear:
        along = sum(values[..., column] * weight for column, weight in columns)
        return np.asarray(sum(np.asarray(along)[:, row] * weight[:, None] for row, weight in rows))
    return np.asarray(sum(values[:, row, column] * a * b for row, a in rows for column, b in columns))


def _sides(source: Grid, grid: Grid) -> dict[str, _Neighbours]:
    theirs, ours = source.coordinates, grid.coordinates
    return {"lat": _neighbours(theirs["lat"], ours["lat"]), "lon": _neighbours(*_unwrapped(theirs["lon"], ours["lon"]))}


def _neighbours(axis: Float64Array, positions: Float64Array) -> _Neighbours:
    order = np.argsort(axis)
    place = np.interp(positions, axis[order], np.arange(len(axis)))
    lower = place.astype(np.intp).clip(max=max(len(axis) - 2, 0))
    share = (place - lower).astype(np.float32)
    spacing = np.median(np.diff(axis[order])) if len(axis) > 1 else 0
    is_covered = abs(positions - axis[order[np.rint(place).astype(np.intp)]]) <= max(_MARGIN_DEGREES, spacing)
    return [(order[lower], (1 - share) * is_covered), (order[np.minimum(lower + 1, len(axis) - 1)], share * is_covered)]


def _unwrapped(wind_lon: Float64Array, lon: Float64Array) -> tuple[Float64Array, Float64Array]:
    """Both as degrees east of the middle of `lon`, whatever convention each has."""
    middle = np.degrees(np.angle(np.exp(1j * np.radians(lon)).mean()))
    return wrap_longitude(wind_lon - middle), wrap_longitude(lon - middle)


def _km_apart(source: Grid, grid: Grid) -> Iterator[Float64Array]:
    """From each point of `source` in turn, to the cells of `grid`."""
    for lat, lon in zip(source.coordinates["lat"], source.coordinates["lon"], strict=True):
        east = wrap_longitude(grid.coordinates["lon"] - lon) * np.cos(np.radians(lat))
        yield KM_PER_DEGREE * np.hypot(grid.latitudes - lat, east)


def _near(wind: Field, grid: Grid) -> Field:
    """Only the cells of `wind` that those of `grid` draw on."""
    source, is_one_cell = wind.grid, wind["u10"][0].size == 1
    if not (_has_place(source) and _has_place(grid)):
        if is_one_cell:
            return wind
        which = "wind has" if source.lat is None else "currents have"
        raise InvalidInput("no_coordinates", f"The {which} no lat and lon. Give them, or give the wind at one point.")
    if source.is_rectilinear and not is_one_cell:
        picks = {dim: _cells_used(neighbours) for dim, neighbours in _sides(source, grid).items()}
    else:
        pairs = source.latitudes.size * max(grid.latitudes.size, _FEWEST_CELLS_COUNTED)
        check_decoded_size(pairs, "Matching so many points of wind to the cells", "Give the wind on a grid.")
        km = np.array([to_cells.min() for to_cells in _km_apart(source, grid)])
        picks = {source.dims[-1]: np.flatnonzero(km <= _FURTHEST_KM)}
    if not all(map(len, picks.values())):
        raise InvalidInput(
            "wind_misses_place", f"The wind is at {_extent(source)}, and the currents are at {_extent(grid)}."
        )
    return wind.select(picks)


def _cells_used(neighbours: _Neighbours) -> Indices:
    """Both sides of each position, even one with no weight, so that what is kept still shows the grid's spacing."""
    is_covered = sum(weight for _, weight in neighbours) > 0
    return np.unique([cells[is_covered] for cells, _ in neighbours])


def _extent(grid: Grid) -> str:
    spans = {name: dict.fromkeys(f"{end(grid.coordinates[name]):.4g}" for end in (min, max)) for name in ("lat", "lon")}
    return ", ".join(f"{name} {' to '.join(ends)}" for name, ends in spans.items())
