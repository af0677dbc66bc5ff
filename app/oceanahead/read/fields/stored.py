"""A field that is known from a file's header, of which any frames and cells can be loaded."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod
from typing import Self

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.field import SIMULATED, Field
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.grid import Grid, Picks
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Indices, Times, Values
from oceanahead.physics import seawater
from oceanahead.physics.seawater import ATMOSPHERE_DBAR, MID_LATITUDE
from oceanahead.read import axes, blocks, cf, fills, names, units
from oceanahead.read.fields import land, places, scalars
from oceanahead.read.fields.places import REGRID, Places
from oceanahead.read.fields.subjects import Arrays, Reading, Subject
from oceanahead.read.options import ReadOptions
from oceanahead.read.variables import Contents, Variable

_ALONG_THE_GRID = re.compile(r"(^|_)[xy]_(sea_water_)?(velocity|wind)")
_MODEL_LEVELS = re.compile(r"s_rho|s_w|sig.*")
_SNAPSHOTS = re.compile(r"time\w*: *point")
_WIND_HEIGHT = 10


@dataclass(frozen=True, kw_only=True)
class StoredField:
    names: tuple[str, ...]
    grid: Grid
    frames: int
    time: Times | None
    """In the file's order."""
    load: Callable[[Indices, Picks, Findings], Arrays]
    """Some frames at some cells. What is dropped from them is counted in the findings."""
    load_seabed: Callable[[Picks], Values | None]
    frame_span: np.timedelta64 | None = None
    issued: np.datetime64 | None = None
    """When the forecast run that it comes from started, if the file says."""
    frames_in_chunk: int = 1
    marks_land: bool = False
    """Whether a zero is surely still water, as in the contract's arrays."""
    notes: tuple[str, ...] = ()

    @classmethod
    def holding(cls, field: Field, marks_land: bool) -> Self:
        """A field that is already read, so that it is cropped and joined as files are."""
        grid, first = field.grid, next(iter(field.variables.values()))
        return cls(
            names=tuple(field.variables),
            grid=grid,
            frames=len(first),
            time=field.time,
            load=lambda rows, picks, _: {name: grid.take(field[name][rows], picks) for name in field.variables},
            load_seabed=lambda picks: grid.select(picks).seabed,
            frame_span=field.frame_span,
            marks_land=marks_land,
            notes=field.notes,
        )

    def loaded(self, findings: Findings) -> Self:
        """The same, in memory, so that its file may close."""
        arrays, seabed, grid = self.load(np.arange(self.frames), {}, findings), self.load_seabed({}), self.grid
        return replace(
            self,
            load=lambda rows, picks, _: {name: grid.take(values[rows], picks) for name, values in arrays.items()},
            load_seabed=lambda picks: replace(grid, seabed=seabed).select(picks).seabed if picks else seabed,
        )

    def select(self, picks: Picks) -> Self:
        """Some of the cells, as a method of `Grid` picked them."""
        if not picks:
            return self

        def within(inner: Picks) -> Picks:
            return picks | {dim: picks[dim][cells] if dim in picks else cells for dim, cells in inner.items()}

        return replace(
            self,
            grid=self.grid.select(picks),
            load=lambda rows, inner, findings: self.load(rows, within(inner), findings),
            load_seabed=lambda inner: self.load_seabed(within(inner)),
        )

    def cropped(self, options: ReadOptions) -> Self:
        """Placed at `position` if it has no position of its own, and cut to `box` and `max_depth`."""
        stored, grid = self, self.grid
        if options.position and prod(grid.horizontal_shape) > 1:
            raise InvalidInput(
                "bad_option", "position places a mooring whose data do not. To read a part of a field, give box."
            )
        if options.position and grid.lat is None:
            lat, lon = np.array(options.position)[:, None]
            stored = replace(self, grid=replace(grid, lat=lat, lon=lon))
        return stored.select(stored.grid.within(options.box, options.max_depth))


def describe(
    contents: Contents, reading: Reading, subject: Subject, options: ReadOptions, findings: Findings
) -> StoredField:
    """`contents` are on a grid, at fixed points, or of a mooring."""
    measured = contents.variables[next(iter(reading.sources.values()))]
    if SIMULATED in str(contents.attrs.get("notes")):
        findings.add(SIMULATED)
    _check_unstaggered(contents, reading, measured)
    beside, found = axes.find(contents, measured, options.variables)
    frames, time, frame_span = _frames(contents, measured, found.get("time") if subject.has_times else None, findings)
    if not frames and time is None and subject.has_times:
        raise InvalidInput("no_time", "The data have no times. Name them with the variables option, as time=NAME.")
    free = {dim: size for dim, size in measured.sizes.items() if dim not in frames}
    cells = _cells(beside, found, free, frames, options, findings)
    free = {dim: size for dim, size in free.items() if dim not in cells.picks}
    if subject.has_depths:
        levels, depth = _levels(beside, found.get("depth"), free, cells, options, findings)
    else:
        levels, depth = _at_wind_height(beside, free), None
    _check_nothing_left({dim: size for dim, size in free.items() if dim not in levels})
    along = list((cells.picks if depth is None else levels | cells.picks).items())
    grid = Grid(tuple(len(pick) for _, pick in along) or (1,), depth, cells.lat, cells.lon)
    if _ALONG_THE_GRID.search(cf.text(measured, "standard_name")) and not (
        grid.is_rectilinear and cells.lat is not None
    ):
        raise InvalidInput("unsupported_grid", f"{quoted(measured.name)} runs along a projected grid's axes. {REGRID}")
    cell_flags = axes.fix_flags(beside, found)
    if subject.has_depths and all(measured.shape):
        first_frame = {dim: pick[:1] for dim, pick in frames.items()} | {dim: pick[:1] for dim, pick in levels.items()}
        cell_flags += land.bare_masks(beside, measured, first_frame | cells.picks, options.variables)

    def in_file(picks: Picks) -> dict[str, Indices]:
        pairs = zip(grid.dims, along, strict=False)
        return {dim: pick[picks[ours]] if ours in picks else pick for ours, (dim, pick) in pairs}

    def load(rows: Indices, picks: Picks, findings: Findings) -> Arrays:
        wanted = {dim: pick[rows] for dim, pick in frames.items()} | levels | in_file(picks)
        loaded = blocks.load(beside, reading.sources, wanted, findings, subject.noun, cell_flags)
        shape = [len(picks[dim]) if dim in picks else size for dim, size in zip(grid.dims, grid.shape, strict=True)]
        return {name: values.reshape(len(rows), *shape) for name, values in reading.convert(loaded).items()}

    def load_seabed(picks: Picks) -> Values | None:
        horizontal = {dim: pick for dim, pick in in_file(picks).items() if dim in cells.picks}
        return _seabed(beside, horizontal) if subject.has_depths else None

    chunks = measured.encoding.get("preferred_chunks", {})
    return StoredField(
        names=reading.names,
        grid=grid,
        frames=prod(map(len, frames.values())) if time is None else len(time),
        time=time,
        load=load,
        load_seabed=load_seabed,
        frame_span=frame_span,
        issued=_issued(beside),
        frames_in_chunk=prod(chunks.get(dim, 1) for dim in frames),
        notes=findings.notes,
    )


def _frames(
    contents: Contents, measured: Variable, time: Variable | None, findings: Findings
) -> tuple[dict[str, Indices], Times | None, np.timedelta64 | None]:
    """What to read along the dimension of time, the frames' times, and what each is a mean over."""
    snapshot_span = np.timedelta64(0, "s") if _SNAPSHOTS.search(cf.text(measured, "cell_methods")) else None
    if time is None:
        dim = names.find("time", {dim: {} for dim in measured.dims})
        check_decoded_size(2 * measured.sizes.get(dim or "", 0), "The times", "Send fewer of them.")
        return {} if dim is None else {dim: np.arange(measured.sizes[dim])}, None, snapshot_span
    dims = [dim for dim, size in time.sizes.items() if size != 1] or time.dims[:1]
    if len(dims) > 1:
        raise InvalidInput("bad_time", "Time has two dimensions, as in a set of model runs. Choose one run.")
    whole = contents.variables[time.name]
    stamps, frame_span = (
        axes.times(contents, whole) if snapshot_span is None else (cf.times(whole).ravel(), snapshot_span)
    )
    timed = np.flatnonzero(~np.isnat(stamps))
    if len(stamps) and not len(timed):
        raise InvalidInput("bad_time", "Every time is missing.")
    findings.add("Dropped {n} frame(s) with no time, or on a day that no real year has.", len(stamps) - len(timed))
    return dict.fromkeys(dims, timed), stamps[timed], frame_span


def _cells(
    beside: Contents,
    found: axes.Axes,
    free: dict[str, int],
    frames: dict[str, Indices],
    options: ReadOptions,
    findings: Findings,
) -> Places:
    if "lat" not in found or "lon" not in found:
        return places.unlocated(free)
    lat, lon = (axes.degrees(beside, found[axis]) for axis in ("lat", "lon"))
    return places.located(lat, lon, frames, options.box, findings)


def _levels(
    beside: Contents,
    vertical: Variable | None,
    free: dict[str, int],
    cells: Places,
    options: ReadOptions,
    findings: Findings,
) -> tuple[dict[str, Indices], Float64Array | None]:
    """What to read along the dimension of depth, and the depths."""
    dims = [dim for dim in vertical.dims if dim in free] if vertical else []
    if vertical is None or len(dims) != 1:
        return {}, None
    (dim,) = dims
    if not (axes.is_pressure(vertical) or _is_length(vertical)):
        if free[dim] == 1:
            return {}, None  # A model's top layer, as in RTOFS's surface files.
        raise InvalidInput(
            "unsupported_grid", f"The levels {quoted(vertical.name)} are not depths in metres, nor pressures. {REGRID}"
        )
    values = np.moveaxis(cf.numbers(vertical), vertical.dims.index(dim), 0).reshape(free[dim], -1)
    by_level = depths(values, vertical, beside, cells.lat, options, findings)
    if not len(levels := np.flatnonzero(np.isfinite(by_level).any(axis=1))):
        raise InvalidInput("no_data", f"No level of {quoted(vertical.name)} has a depth.")
    depth, deepest = np.nanmin(by_level[levels], axis=1), np.nanmax(by_level[levels], axis=1)
    if (deepest > depth + 0.01).any():
        # A mooring's instruments rise and fall a little, with the tide and the current.
        if cells.picks or (deepest - depth > np.maximum(2, 0.2 * depth)).any():
            raise InvalidInput(
                "unsupported_grid",
                f"The depths {quoted(vertical.name)} change with time or place. Interpolate to fixed depths.",
            )
        findings.add(f"Took each instrument's usual depth, which varies by up to {(deepest - depth).max():.1f} m.")
        depth = np.nanmedian(by_level[levels], axis=1)
    return {dim: levels}, depth


def depths(
    values: Float64Array,
    vertical: Variable,
    beside: Contents,
    lat: Float64Array | None,
    options: ReadOptions,
    findings: Findings,
) -> Float64Array:
    """Levels of depth, height or pressure as metres below the surface."""
    values = np.where(fills.lone_nines(values) & (np.abs(values) > 999), np.nan, values)
    if not axes.is_pressure(vertical):
        return axes.metres_down(values, vertical, beside, options.units, findings)
    findings.add("Converted pressure to depth.")
    in_dbar = units.to_ours("pressure", cf.text(vertical, "units"), options.units, findings)
    pressure = in_dbar(values)
    if axes.is_called_absolute(vertical) and not (pressure < ATMOSPHERE_DBAR - 1.5).any():
        findings.add(f"The pressure includes the air's: took {ATMOSPHERE_DBAR} dbar off it.")
        pressure = pressure - ATMOSPHERE_DBAR
    return np.maximum(seawater.depth_of(pressure, MID_LATITUDE if lat is None else np.nanmean(lat)), 0)


def _is_length(vertical: Variable) -> bool:
    stated = cf.text(vertical, "units")
    if not stated:
        is_a_count = re.search(r"\b(number|index)\b", vertical.description)
        return not is_a_count and names.find("depth", {vertical.name: vertical.attrs}) is not None
    return axes.is_relative(vertical) or units.conversion(stated, "m") is not None


def _at_wind_height(beside: Contents, free: dict[str, int]) -> dict[str, Indices]:
    """Of wind at several heights, as GFS has, the one at 10 m. Of a buoy's levels, the one above the sea."""
    for dim, size in free.items():
        if size > 1 and (axis := beside.variables.get(dim)) and cf.text(axis, "units") == "m":
            return dict.fromkeys([dim], at) if len(at := np.flatnonzero(cf.numbers(axis) == _WIND_HEIGHT)) else {}
    return {}


def _seabed(beside: Contents, picks: dict[str, Indices]) -> Values | None:
    """Only a variable that says what it is, by a standard name or as `deptho`."""
    for variable in beside.variables.values():
        is_seabed = cf.text(variable, "standard_name").startswith("sea_floor_depth") or variable.name == "deptho"
        to_metres = units.conversion(cf.text(variable, "units") or "m", "m") if is_seabed else None
        if to_metres and picks and set(variable.dims) == picks.keys():
            return scalars.down(to_metres(blocks.read(variable, picks)).astype(np.float32), variable)
    return None


def _issued(beside: Contents) -> np.datetime64 | None:
    for variable in beside.variables.values():
        if cf.text(variable, "standard_name") == "forecast_reference_time" and variable.size:
            return np.datetime64(cf.times(variable).max())
    return None


def _check_unstaggered(contents: Contents, reading: Reading, measured: Variable) -> None:
    if any(set(contents.variables[name].dims) != set(measured.dims) for name in reading.sources.values()):
        raise InvalidInput(
            "unsupported_grid",
            f"{' and '.join(map(quoted, reading.sources.values()))} lie on different points, as on a staggered "
            f"model grid. {REGRID}",
        )
    if len(set(measured.dims)) < measured.ndim:
        raise InvalidInput("bad_shape", f"{quoted(measured.name)} has one dimension twice.")


def _check_nothing_left(sizes: dict[str, int]) -> None:
    for dim, size in sizes.items():
        if size != 1 and _MODEL_LEVELS.fullmatch(names.plain(dim)):
            raise InvalidInput("unsupported_grid", f"The data lie on terrain-following layers, {quoted(dim)}. {REGRID}")
        if size != 1:
            raise InvalidInput(
                "unsupported_grid",
                f"The data have a dimension {quoted(dim)} that is not known as time, depth, latitude or longitude. "
                f"Name its coordinate with the variables option (as lat=NAME), or choose one of its {size} values.",
            )
