"""Long tables, with one row for each time and place, as a field."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import RANGES, SAME_DEGREES, UNITS, west_to_east
from oceanahead.ocean.field import Field
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import describe
from oceanahead.ocean.types import Float64Array, Indices, Mask, Times, Values
from oceanahead.read import axes, blocks, cf, fills
from oceanahead.read.fields import land, stored
from oceanahead.read.fields.places import fixed_position, moving_platform
from oceanahead.read.fields.subjects import Reading, Subject
from oceanahead.read.fields.vectors import missing_component
from oceanahead.read.options import ReadOptions
from oceanahead.read.variables import Contents, Variable

_SAME_METRES = 0.005
# A series keeps coming back to its places: it has at most this many for each that one time has.
_PLACES_OVER_TIME = 4
# A grid whose land rows are left out still fills this share of its rectangle.
_LEAST_FILL = 0.05


@dataclass(frozen=True)
class Rows:
    time: Times | None
    coordinates: dict[str, Float64Array]
    """Those of `depth`, `lat` and `lon` that the table has."""
    arrays: dict[str, Values]
    notes: tuple[str, ...]


def of(contents: Contents, reading: Reading, subject: Subject, options: ReadOptions, findings: Findings) -> Rows | None:
    """The rows of a table, or of NetCDF laid out as one, as ERDDAP's is. None for other variables of one dimension."""
    measured = contents.variables[next(iter(reading.sources.values()))]
    beside, found = axes.find(contents, measured, options.variables)
    if not subject.has_times:
        found.pop("time", None)
    if not subject.has_depths:
        found.pop("depth", None)
    if contents.lines is None:
        along = [axis for axis, variable in found.items() if variable.dims == measured.dims]
        is_whole = all(contents.variables[name].dims == measured.dims for name in reading.sources.values())
        if "time" not in along or len(along) == 1 or not is_whole or len(reading.names) < len(subject.components):
            return None
        if ("lat" in found) != ("lon" in found):
            del found["lat" if "lat" in found else "lon"]
    _check_columns(found, reading, subject)
    check_decoded_size(16 * measured.size, "The table", "Send fewer rows.")
    picks = blocks.whole(measured.sizes)
    row_flags = axes.fix_flags(beside, found)
    if subject.has_depths and "lat" in found:
        row_flags += land.bare_masks(beside, measured, picks, options.variables)
    arrays = reading.convert(blocks.load(beside, reading.sources, picks, findings, subject.noun, row_flags))
    coordinates: dict[str, Float64Array] = {
        axis: axes.degrees(beside, found[axis]).values for axis in ("lat", "lon") if axis in found
    }
    time = cf.times(found["time"]) if "time" in found else None
    if depth := found.get("depth"):
        values = cf.numbers(depth)
        is_false = _is_false_depth(values, depth, time)
        blocks.drop(arrays.values(), [blocks.Fault("at a false depth", is_false)], findings, subject.noun)
        values = np.where(is_false, np.nan, values)
        coordinates["depth"] = stored.depths(values, depth, beside, coordinates.get("lat"), options, findings)
    if time is not None and (note := cf.text(found["time"], "note")):
        findings.add(note)
    coordinates = {axis: np.broadcast_to(values, measured.shape) for axis, values in coordinates.items()}
    return _checked(Rows(time, coordinates, arrays, findings.notes), contents, subject)


def _is_false_depth(values: Float64Array, depth: Variable, time: Times | None) -> Mask:
    """Deeper than its valid range, or nines that few of the times have, as they would a real level at 999 m."""
    nines = fills.lone_nines(values) & (np.abs(values) >= 99)
    is_rare = time is not None and nines.any() and 2 * nines.sum() < len(np.unique(time))
    return np.asarray((nines & is_rare) | (cf.outside_valid_range(values, depth) & (values > 0)))


def _check_columns(found: axes.Axes, reading: Reading, subject: Subject) -> None:
    if len(reading.names) < len(subject.components):
        raise missing_component(reading.names[0], "The table")
    if subject.has_times and "time" not in found:
        raise InvalidInput("no_time", "There is no time column. Name it with the variables option, as time=NAME.")
    if ("lat" in found) != ("lon" in found):
        raise InvalidInput(
            "missing_field",
            "There is only one of latitude and longitude. Name both with the variables option, as lat=NAME,lon=NAME.",
        )


def _checked(rows: Rows, contents: Contents, subject: Subject) -> Rows:
    """Without rows that are neither placed nor hold a value."""

    def where(row: np.intp) -> str:
        return f"row {row}" if contents.lines is None else f"line {contents.lines[row]}"

    has_value = ~np.any([np.isnan(values) for values in rows.arrays.values()], axis=0)
    kept = np.ones(len(has_value), bool) if rows.time is None else ~np.isnat(rows.time)
    for name, values in rows.coordinates.items():
        low, high = RANGES[name]
        if (orphans := np.isnan(values) & has_value).any():
            raise InvalidInput("bad_coordinate", f"{where(orphans.argmax())} has a {subject.noun} and no {name}.")
        if (outside := (values < low) | (values > high)).any():
            raise InvalidInput(
                "bad_coordinate",
                f"{where(outside.argmax())}: {name} is {values[outside][0]:g}; "
                f"it must be from {low:g} to {high:g} ({UNITS[name]}).",
            )
        kept &= ~np.isnan(values)
    return Rows(
        None if rows.time is None else rows.time[kept],
        {name: values[kept] for name, values in rows.coordinates.items()},
        {name: values[kept] for name, values in rows.arrays.items()},
        rows.notes,
    )


def pivot(tables: Sequence[Rows]) -> Field:
    """All the rows as one field: a grid if their positions form one, and points if not."""
    if any(table.coordinates.keys() != tables[0].coordinates.keys() for table in tables):
        raise InvalidInput("different_grids", "Some tables have depth, lat or lon columns that others lack.")
    columns = {name: np.concatenate([t.coordinates[name] for t in tables]) for name in tables[0].coordinates}
    count = sum(len(next(iter(table.arrays.values()))) for table in tables)
    if not count:
        raise InvalidInput("no_data", "No row has a time, a place and a value.")
    time, frame = None, np.zeros(count, np.intp)
    if times := [table.time for table in tables if table.time is not None]:
        time, frame = np.unique(np.concatenate(times), return_inverse=True)
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    placed: dict[str, Float64Array] = {}
    indices = [frame]
    if "depth" in columns and (levels := _levels(columns["depth"], frame, notes)):
        placed["depth"] = levels[0]
        indices.append(levels[1])
    if "lat" in columns:
        placed["lat"], placed["lon"], cells = _cells(columns["lat"], columns["lon"], frame, notes)
        # At one position, depth levels alone are the contract's layout for a mooring.
        indices += [] if len(placed["lat"]) == 1 and "depth" in placed else cells
    if len(indices) == 1:
        indices.append(np.zeros_like(frame))
    shape = tuple(int(index.max()) + 1 for index in indices)
    parts = [part for part in tables[0].arrays if all(part in table.arrays for table in tables)]
    check_decoded_size(len(parts) * np.prod(shape, dtype=float), "The table as a field", "Send fewer rows.")

    place = np.ravel_multi_index(indices, shape)
    arrays = {}
    for part in parts:
        values = np.concatenate([table.arrays[part] for table in tables])
        filled = np.full(shape, np.nan, np.float32)
        known = ~np.isnan(values)
        filled.flat[place[known]] = values[known]
        if (differ := np.abs(filled.ravel()[place] - values) > 1e-6).any():
            what = "A value" if time is None else describe(time[frame[differ.argmax()]])
            raise InvalidInput(
                "repeated_time",
                f"{what} is given twice for one place, with different values. "
                "Keep one or, if a column tells the rows apart, name it with the variables option "
                "(as depth=NAME or lat=NAME,lon=NAME).",
            )
        arrays[part] = filled
    if repeats := len(place) - _distinct(place):
        notes.append(f"Merged {repeats} repeated row(s) with equal values.")
    return Field.of(time=time, notes=tuple(notes), **placed, **arrays)  # type: ignore[arg-type]


def _levels(depth: Float64Array, frame: Indices, notes: list[str]) -> tuple[Float64Array, Indices] | None:
    levels, level = _grouped(depth, _SAME_METRES)
    at_once = _most_at_once(level, frame)
    if len(levels) > at_once == 1 and np.ptp(levels) <= max(2.0, 0.2 * levels[0]):
        notes.append(f"Took depths from {levels[0]:g} to {levels[-1]:g} m to be one instrument's.")
        return np.array([np.median(depth)]), np.zeros_like(level)
    if len(levels) > _PLACES_OVER_TIME * at_once:
        raise InvalidInput(
            "moving_platform",
            f"The rows have {len(levels)} depths, and at most {at_once} at one time: a moving instrument gives "
            "no series at one depth. Interpolate the currents to fixed depths.",
        )
    return levels, level


def _cells(
    lat: Float64Array, lon: Float64Array, frame: Indices, notes: list[str]
) -> tuple[Float64Array, Float64Array, list[Indices]]:
    # Tables joined from several downloads may count longitude both ways.
    lon = lon % 360 if np.ptp(lon) >= 360 - SAME_DEGREES else lon
    (lats, row), (lons, column) = _grouped(lat, SAME_DEGREES), _grouped(lon, SAME_DEGREES)
    _, first, point = np.unique(row * len(lons) + column, return_index=True, return_inverse=True)
    count, at_once = len(first), _most_at_once(point, frame)
    if count > at_once == 1:
        one_lat, one_lon = fixed_position(lat[:, None], lon[:, None])
        notes.append(f"Took {count} positions close together to be one mooring's.")
        return one_lat, one_lon, [np.zeros_like(point)]
    if count > _PLACES_OVER_TIME * at_once:
        raise moving_platform(f"The rows have {count} positions, and at most {at_once} at one time")
    if min(len(lats), len(lons)) > 1 and count >= 1.5 * max(len(lats), len(lons)):
        order, rising = west_to_east(lons)
        (grid_lat, rows), (grid_lon, columns) = _completed(lats), _completed(rising)
        if count >= _LEAST_FILL * len(grid_lat) * len(grid_lon):
            grid_lon[columns] = lons[order]
            return grid_lat, grid_lon, [rows[row], columns[np.argsort(order)][column]]
    in_order = np.sort(first)
    return lat[in_order], lon[in_order], [np.argsort(np.argsort(first))[point]]


def _grouped(values: Float64Array, tolerance: float) -> tuple[Float64Array, Indices]:
    """The distinct values, however many digits they were printed with, and which each value is."""
    distinct, index = np.unique(values, return_inverse=True)
    starts = np.diff(distinct, prepend=-np.inf) > tolerance
    return distinct[starts], (starts.cumsum() - 1)[index]


def _completed(axis: Float64Array) -> tuple[Float64Array, Indices]:
    """An even axis with its absent lines (all land, say) put back, and where the given ones lie on it."""
    gaps = np.diff(axis)
    steps = gaps / np.sort(gaps)[(len(gaps) - 1) // 2]
    if np.abs(steps - np.maximum(steps.round(), 1)).max() > 0.1 or steps.sum() > _PLACES_OVER_TIME * len(axis):
        return axis.copy(), np.arange(len(axis))
    at = np.append(0, steps.round().cumsum()).astype(np.intp)
    return np.interp(np.arange(at[-1] + 1), at, axis), at


def _most_at_once(place: Indices, frame: Indices) -> int:
    width = int(place.max()) + 1
    pairs = np.sort(frame * width + place)
    return int(np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // width).max())


def _distinct(place: Indices) -> int:
    return int(np.count_nonzero(np.diff(np.sort(place)))) + 1
