"""A model as a plain dataset, whose values are converted when they are asked for."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from math import prod
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.axes import KM_PER_DEGREE
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Indices, Values
from oceanahead.read import cf, names
from oceanahead.read.options import ReadOptions
from oceanahead.read.regional import kernels, variables
from oceanahead.read.regional.fvcom import exact_time, fvcom_model
from oceanahead.read.regional.layers import Layers
from oceanahead.read.regional.model import Geometries, Model, Run, Stored
from oceanahead.read.regional.structured import structured_model
from oceanahead.read.regional.variables import Variables, Wanted
from oceanahead.read.regional.weights import Target, Weights
from oceanahead.read.variables import Contents, Key, Variable

_READ_LESS = "Read a part, with the box, max_depth, since or until option."
_VALUES_IN_A_BLOCK = 1_000_000
_SURFACES = ("zeta", "elev", "eta")
_COMPASS = {"u": "eastward", "v": "northward"}
_AROUND_A_POSITION = 0.5
"""Degrees. One profile needs only this much of a model, and a mesh keeps its detail there."""


class Converter:
    """For the files of one series, which share their weights."""

    def __init__(self, options: ReadOptions, wanted: Wanted, findings: Findings) -> None:
        self._options, self._wanted, self._findings = options, wanted, findings
        box = options.box
        if wanted == "water" and options.position and not box:
            lat, lon, half = *options.position, _AROUND_A_POSITION
            box = (max(lat - half, -90), lon - half, min(lat + half, 90), lon + half)
        self._geometries = Geometries(box)
        self._weights = lru_cache(maxsize=2)(lambda geometry, target: geometry.weights(target))

    def __call__(self, contents: Contents) -> Contents:
        held = contents.variables
        found = _both(held, self._wanted, self._options)
        time = _time(held, held[next(iter(found.values()))], self._options)
        run = Run(contents, found, next(iter(time.dims), None), self._findings)
        if any("nele" in variable.dims or "node" in variable.dims for variable in held.values()):
            model = fvcom_model(run, self._geometries)
        else:
            model = structured_model(run, self._geometries, self._options)
        regridded = _Regridded(contents, model, partial(self._weights, model.geometry))
        for note in _notes(regridded, model):
            self._findings.add(note)
        return _as_contents(regridded, model, _clocks(held, time))


class _Regridded:
    """A model's two fields on (time, depth, lat, lon). Asking for one computes both, and keeps the other."""

    def __init__(self, contents: Contents, model: Model, weights: Callable[[Target], Weights]) -> None:
        held, field = contents.variables, next(iter(model.fields.values()))
        self._model, self._weights, self._field = model, weights, field
        self._surface = next((name for name in _SURFACES if name in held), None)
        self._kept: tuple[object, dict[str, Values]] = None, {}
        self.layers: Layers | None = None
        self.depth: Variable | None = None
        level = field.level_dim
        if level is not None and variables.follows_terrain(level, held.get(level, field.variable)):
            self.layers = Layers(contents, model)
            depths = self.layers.depths(weights(model.geometry.target).window, of_currents="u" in model.fields)
            self.depth = Variable.holding("depth", ("depth",), depths, {"units": "m"})
        elif level is not None:
            self.depth = _fixed_depths(held, field)

    def seabed(self, rows: Indices, columns: Indices) -> Values:
        assert self._model.seabed is not None
        target, steps = self._around(rows, columns)
        weights = self._weights(target)
        seabed = weights.least(self._model.seabed[weights.window].ravel())
        return np.asarray(seabed.reshape(target.lat.length, -1)[steps])

    def values(self, part: str, *picked: Indices) -> Values:
        key = [pick.tobytes() for pick in picked]
        if self._kept[0] != key or part not in self._kept[1]:
            self._kept = None, {}  # Freed before the next are made.
            self._kept = key, dict(zip(self._model.fields, self._computed(*picked), strict=True))
        return self._kept[1].pop(part)

    def _computed(self, frames: Indices, levels: Indices, rows: Indices, columns: Indices) -> list[Values]:
        target, steps = self._around(rows, columns)
        check_decoded_size(2 * len(frames) * len(levels) * target.size, "The model on its new grid", _READ_LESS)
        weights = self._weights(target)
        results = [np.empty((len(frames), len(levels), target.size), np.float32) for _ in self._model.fields]
        for row, fields in enumerate(self._on_depths(frames, levels, weights)):
            checkpoint()
            for values, result in zip(fields, results, strict=True):
                weights.apply(values, result[row])
        return [
            result.reshape(*result.shape[:2], target.lat.length, -1)[:, :, steps[0], steps[1]] for result in results
        ]

    def _on_depths(self, frames: Indices, levels: Indices, weights: Weights) -> Iterator[Values]:
        """Each frame as (field, level, cell of the window)."""
        window, layers = weights.window, self.layers
        if layers is None:
            span = slice(int(levels.min()), int(levels.max()) + 1)
            for block in self._blocks(frames, weights):
                fields = self._model.centred(block, span, window)
                for frame in range(len(fields[0])):
                    yield np.stack([field[frame, levels - span.start].reshape(len(levels), -1) for field in fields])
            return
        assert self._model.seabed is not None
        assert self.depth is not None
        seabed, depths = self._model.seabed[window].ravel(), self.depth.values[levels].astype(np.float32)
        fraction, reach = layers.fraction(window), layers.reach(window)
        stacked = np.empty((len(self._model.fields), *fraction.shape), np.float32)
        on_depths = np.empty((len(stacked), len(depths), len(seabed)), np.float32)
        for block in self._blocks(frames, weights):
            fields = self._model.centred(block, slice(None), window)
            surface = np.zeros((len(fields[0]), len(seabed)), np.float32)
            if self._surface:
                surface += np.nan_to_num(self._model.on_cells(self._surface, block, window)).reshape(-1, len(seabed))
            for frame in range(len(surface)):
                for field, into in zip(fields, stacked, strict=True):
                    np.take(field[frame].reshape(into.shape), layers.top_down, axis=0, out=into, mode="clip")
                kernels.layers_to_depths(stacked, fraction, reach, seabed, surface[frame], depths, on_depths)
                yield on_depths

    def _blocks(self, frames: Indices, weights: Weights) -> Iterator[slice]:
        """Runs of frames that are quick to read together: small ones, or those that the file packs together."""
        field = self._field
        frame_size = field.variable.sizes.get(field.level_dim or "", 1) * prod(s.stop - s.start for s in weights.window)
        check_decoded_size(8 * frame_size, "One frame of the model", _READ_LESS)
        packed = field.variable.encoding.get("preferred_chunks", {})
        longest = max(_VALUES_IN_A_BLOCK // frame_size, packed.get(field.time_dim, 1))
        longest = max(min(longest, 20 * _VALUES_IN_A_BLOCK // frame_size), 1)
        for run in np.split(frames, np.flatnonzero((np.diff(frames) != 1) | (frames[1:] % longest == 0)) + 1):
            yield slice(int(run[0]), int(run[-1]) + 1)

    def _around(self, rows: Indices, columns: Indices) -> tuple[Target, tuple[slice, ...]]:
        """The part of the grid that holds these evenly spaced rows and columns, and where they are in it."""
        picks = (rows, columns)
        axes = zip(self._model.geometry.target, picks, strict=True)
        target = Target(*(axis.part(int(pick[0]), int(pick[-1]) + 1) for axis, pick in axes))
        return target, tuple(slice(None, None, int(pick[1] - pick[0]) if len(pick) > 1 else 1) for pick in picks)


def _computed(name: str, sizes: dict[str, int], attributes: dict[str, Any], compute: Callable[..., Values]) -> Variable:
    """A variable whose parts `compute` gives, from the rising indices wanted along each axis."""

    def read(key: Key) -> Values:
        picks = [np.arange(size)[part] for size, part in zip(sizes.values(), key, strict=True)]
        shape = [pick.size for pick in picks if pick.ndim]
        return compute(*map(np.atleast_1d, picks)).reshape(shape) if all(shape) else np.empty(shape, np.float32)

    return Variable(
        name, tuple(sizes), tuple(sizes.values()), np.dtype(np.float32), attributes | {"_FillValue": np.nan}, read
    )


def _as_contents(regridded: _Regridded, model: Model, clocks: list[Variable]) -> Contents:
    target, depth = model.geometry.target, regridded.depth
    cells = {"lat": target.lat.length, "lon": target.lon.length}
    sizes = {"time": clocks[0].size, "depth": 1 if depth is None else depth.size, **cells}
    held = [*clocks, *(Variable.holding(name, (name,), getattr(target, name).degrees) for name in cells)]
    for part, field in model.fields.items():
        variable = _computed(part, sizes, _attributes(part, field, model), partial(regridded.values, part))
        held.append(variable.isel({"depth": 0}) if depth is None else variable)
    if depth is not None:
        held.append(depth)
    if model.seabed is not None:
        attributes = {"standard_name": "sea_floor_depth_below_sea_surface", "units": "m"}
        held.append(_computed("seabed", cells, attributes, regridded.seabed))
    return Contents({variable.name: variable for variable in held})


def _notes(regridded: _Regridded, model: Model) -> list[str]:
    read = " and ".join(quoted(field.name) for field in model.fields.values())
    km = model.geometry.target.lat.step * KM_PER_DEGREE
    notes = [f"Put {read} of the {model.kind} grid on latitudes and longitudes, {km:.2g} km apart."]
    if regridded.layers and not all(regridded.layers.ends):
        notes.append("The file holds only some of the model's layers: other depths are left empty.")
    return [*notes, *model.notes, *model.geometry.notes]


def _both(held: Variables, wanted: Wanted, options: ReadOptions) -> dict[str, str]:
    found = variables.find(held, wanted, options)
    lacking = [
        part for part in (_COMPASS if wanted == "currents" else ("temperature", "salinity")) if part not in found
    ]
    if not lacking:
        return found
    code = "missing_variable" if wanted == "water" else "missing_component" if found else "no_currents"
    raise InvalidInput(
        code,
        f"This regional model's file has no {' or '.join(lacking)}"
        + (f" to go with {quoted(next(iter(found.values())))}" if found else f" among {names.listed(held)}")
        + f". Add the file that holds it, or name it with the variables option, as {lacking[0]}=NAME.",
    )


def _time(held: Variables, field: Variable, options: ReadOptions) -> Variable:
    if (name := variables.time_of(held, field, options)) is None:
        raise InvalidInput("no_time", "The model's values have no times. Name them with the option variables.")
    return exact_time(held) or held[name]


def _clocks(held: Variables, time: Variable) -> list[Variable]:
    """The time variable on the dimension `time`, then its bounds and the run's start where the file has them."""
    bounds = cf.text(time, "bounds") or time.encoding.get("bounds", "")
    beside = [held[name] for name in (bounds, "forecast_reference_time") if name in held]
    times = Variable.holding("time", ("time",), cf.stored(time).ravel(), time.attrs)
    return [
        replace(times, encoding=time.encoding),
        *(replace(other, dims=tuple("time" if dim in time.dims else dim for dim in other.dims)) for other in beside),
    ]


def _fixed_depths(held: Variables, field: Stored) -> Variable | None:
    """None for a single level that has no depth. A coordinate with no units may only number the levels."""
    dim = str(field.level_dim)
    along = {name: v.attrs for name, v in held.items() if v.dims == (dim,)}
    name = dim if "units" in along.get(dim, ()) else names.find("depth", along)
    if name is None and field.variable.sizes[dim] == 1:
        return None
    if name is None:
        raise InvalidInput("unsupported_grid", f"The levels {quoted(dim)} have no depths.")
    stated = {key: along[name][key] for key in ("units", "positive", "long_name") if key in along[name]}
    return Variable.holding("depth", ("depth",), cf.numbers(held[name]), stated)


def _attributes(part: str, field: Stored, model: Model) -> dict[str, str]:
    said = variables.described(field.name, field.variable)
    if part in _COMPASS:
        kind = f"{_COMPASS[part]}_sea_water_velocity"
    elif part == "salinity":
        kind = "sea_water_absolute_salinity" if "abs" in said else "sea_water_salinity"
    elif "conservative" in said or "_con" in said:
        kind = "sea_water_conservative_temperature"
    else:
        # These models carry potential temperature, whatever they call it.
        is_potential = "potential" in said or "theta" in said or model.kind != "curvilinear"
        kind = "sea_water_potential_temperature" if is_potential else "sea_water_temperature"
    units = cf.text(field.variable, "units")
    return {"standard_name": kind} | ({"units": units} if units else {})
