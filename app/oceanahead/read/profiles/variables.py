"""The variables of a Dataset that make profiles: found, loaded on common dimensions, and flagged."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Mask, Times
from oceanahead.read import cf, names
from oceanahead.read.flags import bad_by_meaning
from oceanahead.read.profiles import flags, quantities
from oceanahead.read.profiles.quantities import VERTICALS
from oceanahead.read.profiles.series import Series

Dims = tuple[Hashable, ...]


@dataclass(frozen=True)
class Variables:
    """`found` names the variable of each measured quantity, and `axes` those of time, lat and lon."""

    dataset: xr.Dataset
    found: Mapping[str, str]
    axes: Mapping[str, str]

    def __getitem__(self, quantity: str) -> xr.Variable:
        return self.dataset.variables[{**self.found, **self.axes}[quantity]]

    @property
    def dims(self) -> Dims:
        """Those of the measured values."""
        return next(self[quantity].dims for quantity in self.found if quantity not in VERTICALS)

    @property
    def vertical(self) -> str:
        return next(quantity for quantity in VERTICALS if quantity in self.found)

    def part(self, indexers: Mapping[Hashable, Any]) -> "Variables":
        return Variables(self.dataset.isel(indexers), self.found, self.axes)

    def times(self, dims: Dims) -> Times:
        """NaT where flagged, or where the position is."""
        time = self._on(dims, self["time"].dims, cf.times(self["time"]))
        return np.where(self._bad([self.axes["time"], "position"], dims, flags.BAD_FIX), np.datetime64("NaT"), time)

    def degrees(self, axis: str, dims: Dims) -> Float64Array:
        if axis not in self.axes or not set(self[axis].dims) <= set(dims):
            return self._on(dims, (), np.array(np.nan))
        values = self._on(dims, self[axis].dims, cf.numbers(self[axis]))
        return np.where(self._bad([self.axes[axis]], dims, flags.BAD_FIX) | (np.abs(values) > 720), np.nan, values)

    def measured(self, dims: Dims, series: Series) -> dict[str, Float64Array]:
        """In our units, on `dims`, with NaN where a flag says so."""
        size = prod(self.dataset.sizes[dim] for dim in dims)
        check_decoded_size(4 * size * (len(self.found) + 3), "These profiles", "Read a part, with since and until.")
        values, bad = {}, {}
        for quantity, name in self.found.items():
            numbers, bad[quantity] = self._flagged_numbers(name, dims)
            if self.is_argo and (adjusted := self._named(f"{name}_adjusted")):
                better, worse = self._flagged_numbers(adjusted, dims)
                use = self._is_adjusted(adjusted, better, dims)
                numbers, bad[quantity] = np.where(use, better, numbers), np.where(use, worse, bad[quantity])
                series.findings.add(flags.ADJUSTED, use.any())
            values[quantity] = numbers
        units = {quantity: cf.text(self[quantity], "units") for quantity in values}
        return flags.apply(quantities.in_our_units(values, units, series), bad, series.findings)

    def letters(self, name: str) -> NDArray[Any] | None:
        """The first letter of each of a variable's texts, if there is such a variable."""
        if (found := self._named(name)) is None:
            return None
        variable = self.dataset.variables[found]
        return _first_letters(cf.stored(variable.isel(dict.fromkeys(set(variable.dims) - set(self.dims), 0))))

    @property
    def is_argo(self) -> bool:
        return any(self._named(f"{name}_adjusted") for name in self.found.values()) or bool(self._named("juld"))

    def _is_adjusted(self, name: str, adjusted: Float64Array, dims: Dims) -> Mask:
        """By the data mode at the GDAC; elsewhere, wherever a profile's values were adjusted or condemned."""
        mode = self._named("data_mode")
        if mode and self._named("juld") and set(along := self.dataset.variables[mode].dims) <= set(dims):
            return self._on(dims, along, np.isin(_first_letters(cf.stored(self.dataset.variables[mode])), ("A", "D")))
        judged = np.isfinite(adjusted)
        for flag in self._flags_of(name, dims):
            judged |= self._on(dims, flag.dims, np.isin(_codes(flag), flags.CONDEMNED))
        return np.asarray(judged.any(axis=-1, keepdims=True) if judged.ndim > 1 else judged)

    def _flagged_numbers(self, name: str, dims: Dims) -> tuple[Float64Array, Mask]:
        variable = self.dataset.variables[name]
        strict = self.is_argo and name != self.found.get("depth")
        return self._on(dims, variable.dims, cf.numbers(variable)), self._bad(
            [name], dims, None if strict else flags.BAD
        )

    def _bad(self, owners: list[str], dims: Dims, codes: tuple[int, ...] | None) -> Mask:
        """`codes` are bad where a flag states no meanings. None is Argo's rule, by which only 1 and 2 are good."""
        bad = np.zeros([1] * len(dims), bool)
        for flag in (flag for owner in owners for flag in self._flags_of(owner, dims)):
            listed = flags.GOOD_IN_ARGO if codes is None else bad_by_meaning(flag.attrs) or codes
            bad = bad | self._on(dims, flag.dims, np.isin(_codes(flag), listed, invert=codes is None))
        return bad

    def _flags_of(self, name: str, dims: Dims) -> list[xr.Variable]:
        """Those named after it; failing those, those that it lists."""
        near = {str(other): v for other, v in self.dataset.variables.items() if set(v.dims) <= set(dims)}
        listed = cf.text(near[name], "ancillary_variables").split() if name in near else []
        explained = [flag for flag in listed if flag in near and "flag_values" in near[flag].attrs]
        return [near[flag] for flag in flags.named_after(name, near) or explained]

    def _named(self, name: str) -> str | None:
        return next((str(other) for other in self.dataset.variables if names.plain(other) == names.plain(name)), None)

    def _on(self, dims: Dims, own: Dims, values: NDArray[Any]) -> NDArray[Any]:
        if not set(own) <= set(dims):
            raise InvalidInput("bad_shape", "The measurements, their depths and their times do not share dimensions.")
        order = [own.index(dim) for dim in dims if dim in own]
        shape = [self.dataset.sizes[dim] if dim in own else 1 for dim in dims]
        return np.broadcast_to(values.transpose(order).reshape(shape), [self.dataset.sizes[dim] for dim in dims])


def find_variables(dataset: xr.Dataset, series: Series, label: str) -> tuple[Variables, InvalidInput | None]:
    """The variables, and what they lack if they are only half of temperature and salinity."""
    if any(len(set(variable.dims)) < variable.ndim for variable in dataset.variables.values()):
        dataset = dataset.drop_vars([name for name, v in dataset.variables.items() if len(set(v.dims)) < v.ndim])
    dataset = _unragged(dataset)
    offered = {str(name): variable.attrs for name, variable in dataset.variables.items()}
    found = quantities.find_measured(offered, series.options)
    listing = f"It holds {names.listed({name: 0 for name, v in dataset.variables.items() if v.dtype.kind != 'S'})}."
    values = [quantity for quantity in found if quantity not in VERTICALS]
    if not values:
        raise quantities.lacks("temperature", label, listing)
    dims = max([set(dataset.variables[found[quantity]].dims) for quantity in values], key=lambda own: len(own))
    found = _on_dimensions(dataset, found, dims)
    if found.keys().isdisjoint(VERTICALS):
        found |= _vertical_axis(dataset, dims)
    if found.keys().isdisjoint(VERTICALS):
        raise quantities.lacks("depth", label, listing)
    axes = {
        axis: name for axis in ("time", "lat", "lon") if (name := names.find(axis, offered, series.options.variables))
    }
    if "time" not in axes:
        raise InvalidInput("missing_variable", f"{label} has no time. Name it with variables=time=NAME. {listing}")
    dataset = _along_time(dataset, axes, dims)
    dataset = dataset.isel({dim: 0 for dim, size in dataset.sizes.items() if size == 1 and dim not in dims})
    if not set(dataset.variables[axes["time"]].dims) <= dims:
        raise InvalidInput("bad_shape", f"In {label}, the measurements do not vary with {quoted(axes['time'])}.")
    return Variables(dataset, found, axes), quantities.shortfall(found, label, listing)


def _on_dimensions(dataset: xr.Dataset, found: Mapping[str, str], dims: set[Hashable]) -> dict[str, str]:
    """Leave out surface values and the like, and pressure where depth is an axis."""
    own = {quantity: set(dataset.variables[name].dims) for quantity, name in found.items()}
    kept = {q: name for q, name in found.items() if own[q] == dims or (q in VERTICALS and set() < own[q] <= dims)}
    if len(dims) > 1 and kept.keys() >= {*VERTICALS} and own["depth"] != own["pressure"]:
        is_axis = dataset.variables[kept["depth"]].dims == (kept["depth"],) and "units" in dataset[kept["depth"]].attrs
        del kept["pressure" if is_axis else "depth"]
    return kept


def _vertical_axis(dataset: xr.Dataset, dims: set[Hashable]) -> dict[str, str]:
    """An axis under another name, such as `lev`, known by its units."""
    for dim in dims & {*dataset.variables}:
        units = names.plain(cf.text(dataset.variables[dim], "units"))
        for quantity in VERTICALS:
            if quantities.known_units(quantity, units) and names.plain(dim) not in ("x", "y"):
                return {quantity: str(dim)}
    return {}


def _along_time(dataset: xr.Dataset, axes: Mapping[str, str], dims: set[Hashable]) -> xr.Dataset:
    """Copernicus in situ files give latitude, longitude and position each a dimension as long as time."""
    time = dataset.variables[axes["time"]]
    moved = {
        name: xr.Variable(time.dims, cf.stored(variable), variable.attrs)
        for name, variable in dataset.variables.items()
        if (name in axes.values() or names.plain(name) == "position_qc")
        and variable.shape == time.shape
        and dims.isdisjoint(variable.dims)
        and variable.dims != time.dims
    }
    return dataset.drop_vars(moved).assign(moved) if moved else dataset


def _unragged(dataset: xr.Dataset) -> xr.Dataset:
    """CF's ragged arrays, with each profile's time and position repeated for its samples."""
    for variable in dataset.variables.values():
        samples, profiles = cf.text(variable, "sample_dimension"), cf.text(variable, "instance_dimension")
        if variable.ndim != 1 or not (samples in dataset.sizes or profiles in dataset.sizes):
            continue
        numbers = np.nan_to_num(cf.numbers(variable)).clip(-1, 2**40).astype(np.int64)
        if samples and numbers.min(initial=0) >= 0 and numbers.sum() == dataset.sizes[samples]:
            check_decoded_size(8 * numbers.sum(), "These profiles", "Send fewer of them.")
            owner, along = variable.dims[0], xr.Variable(samples, np.repeat(np.arange(len(numbers)), numbers))
        elif profiles and ((numbers >= 0) & (numbers < dataset.sizes[profiles])).all():
            owner, along = profiles, xr.Variable(variable.dims, numbers)
        else:
            continue
        spread = {
            name: xr.Variable(along.dims, cf.stored(other)[along.values], other.attrs)
            for name, other in dataset.variables.items()
            if other.dims == (owner,) and other is not variable and other.dtype.kind in "fiuM"
        }
        dataset = dataset.drop_vars(spread).assign(spread)
    return dataset


def _first_letters(texts: NDArray[Any]) -> NDArray[Any]:
    if texts.dtype.kind == "O":
        letters = [text[:1].decode("latin-1") if isinstance(text, bytes) else str(text)[:1] for text in texts.flat]
        return np.array(letters, "U1").reshape(texts.shape)
    return (
        texts.astype("S1").view(np.uint8).astype(np.uint32).view("U1")
        if texts.dtype.kind == "S"
        else texts.astype("U1")
    )


def _codes(flag: xr.Variable) -> NDArray[Any]:
    """Argo's flags are characters."""
    if flag.dtype.kind in "fiub":
        return cf.numbers(flag, np.float32)
    return _first_letters(cf.stored(flag)).view(np.int32) - ord("0")
