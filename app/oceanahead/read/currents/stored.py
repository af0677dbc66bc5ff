"""The currents in one Dataset: described from its header, and loaded in any part."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from math import prod

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Indices, Times, Values
from oceanahead.read import cf, names
from oceanahead.read.currents import axes, places, velocity
from oceanahead.read.currents.axes import REGRID
from oceanahead.read.currents.blocks import Picks, screened
from oceanahead.read.currents.flags import flags_of
from oceanahead.read.options import ReadOptions

READ_LESS = "Read a part, with the box, max_depth, since or until option."

_ALONG_THE_GRID = re.compile(r"(^|_)[xy]_(sea_water_)?velocity")
_MODEL_LEVELS = re.compile(r"s_rho|s_w|sig.*")
_BY_COMPASS = re.compile(r"east|zonal|north|meridional")


@dataclass(frozen=True)
class Loaded:
    arrays: dict[str, Values]
    """`u`, `v`, `u_std` and `v_std`, or those of them that there are, in m/s."""
    dropped: Counter[str]
    """How many values were dropped, for each reason."""


class StoredCurrents:
    """Axes are as `Field` has them. Times are in the Dataset's order, or None if it has none."""

    def __init__(
        self, variables: axes.Variables, found: dict[str, str], axis: dict[str, str], options: ReadOptions
    ) -> None:
        self.components = {part: variables[name] for part, name in found.items()}
        self._current = current = next(iter(self.components.values()))
        self._check_unstaggered(found)
        self._axes = {axis: variables[name] for axis, name in axis.items()}
        self.time: Times | None = None
        self.all_times: Times | None = None
        self.frame_span: np.timedelta64 | None = None
        self.depth: Float64Array | None = None
        self._frames = self._find_frames(variables, options)
        free = {dim: size for dim, size in current.sizes.items() if dim not in self._frames}
        if "lat" in axis and "lon" in axis:
            self.places = places.located(self._axes["lat"], self._axes["lon"], [*self._frames], options.box)
        else:
            self.places = places.unlocated(free, options.box)
        if options.position:
            self.places = places.at_position(self.places, options.position)
        self.lat, self.lon, self.gridded = self.places.lat, self.places.lon, self.places.gridded
        self._check_compass(found, options)
        free = {dim: size for dim, size in free.items() if dim not in self.places.picks}
        self._levels = self._find_levels(free, axis.get("depth", ""), options.max_depth)
        self._check_nothing_left({dim: size for dim, size in free.items() if dim not in self._levels})
        self.frame_shape = (*map(len, self._levels.values()), *self.places.shape) or (1,)

        self._scales, notes = velocity.units_of(
            found, {part: cf.text(v, "units") for part, v in self.components.items()}, options.units
        )
        self.notes = (*notes, *self.places.notes)
        beside = {name: v for name, v in variables.items() if set(v.dims) <= set(current.dims)}
        self._flags = flags_of(list(found.values()), beside)

    def __len__(self) -> int:
        return prod(map(len, self._frames.values()))

    def load(self, rows: slice | Indices = slice(None), *region: slice) -> Loaded:
        """Some frames, and of those a `region`: one slice for each axis of `frame_shape`, or none for all."""
        frames = {dim: pick[rows] for dim, pick in self._frames.items()}
        picks, cells = {**self._levels, **self.places.picks}, self.places.cells
        for dim, span in zip(picks if cells is None else self._levels, region, strict=False):
            picks[dim] = picks[dim][span]
        if cells is not None and region:
            cells = cells[region[-1]]
        picks = frames | picks
        check_decoded_size(len(self.components) * prod(map(len, picks.values())), "The currents", READ_LESS)
        arrays, dropped = screened(self.components, self._flags, picks)
        for part, values in arrays.items():
            values = values if frames else values[None]
            if cells is not None:
                values = values.reshape(*values.shape[:-2], -1)[..., cells]
            arrays[part] = values[:, None] if values.ndim == 1 else values
        return Loaded(velocity.in_metres_per_second(arrays, self._scales), dropped)

    def _find_frames(self, variables: axes.Variables, options: ReadOptions) -> Picks:
        time, sizes = self._axes.get("time"), self._current.sizes
        if time is None:
            dim = names.find("time", {dim: {} for dim in sizes})
            if dim is None or options.since or options.until:
                raise InvalidInput(
                    "no_time", "The currents have no times. Name them with the variables option, as time=NAME."
                )
            check_decoded_size(2 * sizes[dim], "The currents", READ_LESS)
            return {dim: np.arange(sizes[dim])}
        dims = [dim for dim in time.dims if sizes[dim] != 1] or time.dims[:1]
        if len(dims) > 1:
            raise InvalidInput("bad_time", "Time has two dimensions, as in a set of model runs. Choose one run.")
        stamps, self.frame_span = axes.frame_times(time, variables)
        if np.isnat(stamps).any():
            raise InvalidInput("bad_time", f"time[{np.isnat(stamps).argmax()}] is missing.")
        wanted = np.ones(len(stamps), bool)
        if options.since:
            wanted &= stamps >= np.datetime64(options.since)
        if options.until:
            wanted &= stamps <= np.datetime64(options.until)
        self.all_times, self.time = stamps, stamps[wanted]
        return dict.fromkeys(dims, np.flatnonzero(wanted))

    def _find_levels(self, free: dict[Hashable, int], name: str, max_depth: float | None) -> Picks:
        variable = self._axes.get("depth")
        dims = [dim for dim in variable.dims if dim in free] if variable is not None else []
        if variable is None or len(dims) != 1:
            return {}
        if free[dims[0]] == 1 and not axes.in_metres(name, cf.text(variable, "units")):
            return {}  # A model's top layer, as in RTOFS's surface files.
        by_level = axes.depths(variable.transpose(dims[0], ...), name).reshape(free[dims[0]], -1)
        depth = np.fmin.reduce(by_level, axis=1, initial=np.nan)
        if (by_level > depth[:, None] + 0.01).any():
            raise InvalidInput(
                "unsupported_grid",
                f"The depths {quoted(name)} change with time or place. Interpolate the currents to fixed depths.",
            )
        levels = np.flatnonzero(depth <= (max_depth or np.inf) + 1e-3)
        if not len(levels):
            shallowest = (
                f"the shallowest is at {np.nanmin(depth):g} m" if np.isfinite(depth).any() else "none has a depth"
            )
            raise InvalidInput("no_data", f"No level is left to read: {shallowest}.")
        self.depth = depth[levels]
        return {dims[0]: levels}

    def _check_unstaggered(self, found: dict[str, str]) -> None:
        if any(set(variable.dims) != set(self._current.dims) for variable in self.components.values()):
            raise InvalidInput(
                "unsupported_grid",
                f"{' and '.join(map(quoted, found.values()))} lie on different points, as on a staggered model "
                f"grid (ROMS, NEMO), where they run along the grid and not east and north. {REGRID}",
            )

    def _check_compass(self, found: dict[str, str], options: ReadOptions) -> None:
        """Only on a grid of latitudes and longitudes do a grid's own axes run east and north."""
        variable, (part, name) = self._current, next(iter(found.items()))
        standard_name = cf.text(variable, "standard_name").lower()
        described = f"{standard_name} {cf.text(variable, 'long_name')} {name}".lower()
        said = _BY_COMPASS.search(described) or part in (options.variables or ())
        regular = self.gridded and self.lat is not None
        if not regular and (_ALONG_THE_GRID.search(standard_name) or (self.places.cells is not None and not said)):
            raise InvalidInput(
                "unsupported_grid",
                f"{quoted(name)} runs along the axes of a rotated or projected grid, or does not say that it is "
                f"{velocity.COMPASS[part]}: grid-relative components are not east and north. {REGRID}",
            )

    def _check_nothing_left(self, sizes: dict[Hashable, int]) -> None:
        for dim, size in sizes.items():
            if size == 1:
                continue
            if _MODEL_LEVELS.fullmatch(names.plain(dim)):
                mesh = " of an unstructured mesh" if len(self.places.picks) == 1 else ""
                cause = f"The currents lie on terrain-following (sigma) layers{mesh}, {quoted(dim)}. {REGRID}"
            else:
                cause = (
                    f"The currents have a dimension {quoted(dim)} that is not known as time, depth, latitude or "
                    "longitude. Name its coordinate with the variables option (as lat=NAME), or choose one of "
                    f"its {size} values."
                )
            raise InvalidInput("unsupported_grid", cause)
