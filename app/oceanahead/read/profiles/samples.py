"""The variables of a file or table that make profiles: found, loaded on common dimensions, and flagged."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Times
from oceanahead.read import axes, blocks, cf, flags, names
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles import argo, quantities
from oceanahead.read.profiles.measurements import HIGHEST_READING
from oceanahead.read.profiles.quantities import VERTICALS
from oceanahead.read.profiles.ragged import unragged
from oceanahead.read.variables import Contents, Indexers, Variable

Dims = tuple[str, ...]


@dataclass(frozen=True)
class Samples:
    """`found` names the variable of each measured quantity, and `placing` those of time, lat, lon and cast."""

    contents: Contents
    found: Mapping[str, str]
    placing: Mapping[str, str]

    def __getitem__(self, role: str) -> Variable:
        return self.contents.variables[{**self.found, **self.placing}[role]]

    @property
    def sizes(self) -> dict[str, int]:
        """Those of the measured values."""
        return next(self[quantity].sizes for quantity in self.found if quantity not in VERTICALS)

    @property
    def vertical(self) -> str:
        return next(quantity for quantity in VERTICALS if quantity in self.found)

    def part(self, indexers: Indexers) -> Self:
        return replace(self, contents=self.contents.isel(indexers))

    def times(self, dims: Dims) -> Times:
        """NaT where flagged, or where the position is."""
        time, picks = self._on(dims, self["time"], cf.times), self._picks(dims)
        fix_flags = flags.of_fix(self.contents.on(dims), [self.placing["time"], "time", "position"])
        for fault in blocks.flagged(fix_flags, picks):
            time = np.where(fault.where, np.datetime64("NaT"), time)
        return time

    def degrees(self, axis: str, dims: Dims) -> Float64Array:
        if axis not in self.placing:
            return self._on(dims, Variable.holding(axis, (), np.nan))
        values = self._on(dims, axes.degrees(self.contents, self[axis]))
        return np.where(np.abs(values) > 720, np.nan, values)

    def labels(self, dims: Dims) -> NDArray[np.intp] | None:
        """A number for each station or cast, where the data name them."""
        if "cast" not in self.placing:
            return None
        return np.unique(self._on(dims, self["cast"], cf.stored).ravel(), return_inverse=True)[1]

    def measured(self, dims: Dims, options: ReadOptions, findings: Findings) -> dict[str, Float64Array]:
        """In our units, on `dims`, with NaN where a flag or a valid range says so."""
        shape, picks = [self.sizes[dim] for dim in dims], self._picks(dims)
        check_decoded_size(
            4 * prod(shape) * (len(self.found) + 3), "These profiles", "Read a part, with since and until."
        )
        beside = self.contents.on(dims)
        values, faults = {}, {}
        for quantity in self.found:
            numbers, faults[quantity] = self._screened(beside, quantity, picks, findings)
            values[quantity] = np.array(np.broadcast_to(numbers, shape))
        if "depth" in values:
            values["depth"] = axes.metres_down(values["depth"], self["depth"], beside, options.units, findings)
        described = {quantity: self[quantity] for quantity in values}
        measured = quantities.in_our_terms(values, described, options, findings)
        # A bad value takes with it whatever else of that sample may have been derived from it.
        for is_vertical in (True, False):
            family = [quantity for quantity in values if (quantity in VERTICALS) == is_vertical]
            held = [
                blocks.Fault(reason, where & np.isfinite(values[quantity]))
                for quantity in family
                for reason, where in faults[quantity]
                if where.any()
            ]
            held += [] if is_vertical else blocks.flagged(flags.of_everything(beside), picks)
            blocks.drop([measured[quantity] for quantity in family if quantity in measured], held, findings, "sample")
        return measured

    def _screened(
        self, beside: Contents, quantity: str, picks: blocks.Picks, findings: Findings
    ) -> tuple[Float64Array, list[blocks.Fault]]:
        name = self.found[quantity]
        is_strict = quantity != "depth" and argo.is_argo(self.contents)
        values, faults = blocks.screened(beside, name, picks, argo=is_strict)
        if adjusted := beside.named(f"{name}_adjusted"):
            better, its_faults = blocks.screened(beside, adjusted.name, picks, argo=is_strict)
            use = argo.is_adjusted(beside, adjusted.name, better, picks)
            findings.add("Used adjusted values in the profiles that have them.", use.any())
            values = np.where(use, better, values)
            faults = [blocks.Fault(reason, where & ~use) for reason, where in faults]
            faults += [blocks.Fault(reason, where & use) for reason, where in its_faults]
        if quantity in VERTICALS:  # A valid range starts at 0, and a sensor at the surface reads a little less.
            is_at_surface = (values < 0) & (values > HIGHEST_READING)
            faults = [
                blocks.Fault(reason, where & ~is_at_surface if reason == blocks.OUT_OF_RANGE else where)
                for reason, where in faults
            ]
        return values, faults

    def _picks(self, dims: Dims) -> blocks.Picks:
        return blocks.whole({dim: self.sizes[dim] for dim in dims})

    def _on(self, dims: Dims, variable: Variable, decode: Any = cf.numbers) -> NDArray[Any]:
        return np.broadcast_to(blocks.read(variable, self._picks(dims), decode), [self.sizes[dim] for dim in dims])


def find_samples(contents: Contents, options: ReadOptions, label: str) -> tuple[Samples, InvalidInput | None]:
    """The variables, and what they lack if they are only half of temperature and salinity."""
    contents = unragged(contents.on(contents.sizes))
    found = quantities.find_measured(contents.offered, options)
    listing = f"It holds {names.listed({name: 0 for name, v in contents.variables.items() if v.dtype.kind != 'S'})}."
    values = [contents.variables[name] for quantity, name in found.items() if quantity not in VERTICALS]
    if not values:
        raise quantities.lacks("temperature", label, listing)
    measured = max(values, key=lambda variable: variable.ndim)
    if options.cast_time:
        contents = _at_one_time(contents, np.datetime64(options.cast_time, "s"), measured, options)
    beside, placing = axes.find(contents, measured, options.variables)
    found = _on_dimensions(beside, found, set(measured.dims))
    vertical = placing.pop("depth", None)
    if found.keys().isdisjoint(VERTICALS) and vertical and vertical.ndim:
        found["pressure" if axes.is_pressure(vertical) else "depth"] = vertical.name
    if found.keys().isdisjoint(VERTICALS):
        raise quantities.lacks("depth", label, listing)
    if "time" not in placing:
        raise InvalidInput(
            "missing_variable",
            f"{label} has no time. Name it with variables=time=NAME, or give the option cast_time. {listing}",
        )
    roles = {axis: variable.name for axis, variable in placing.items()}
    if cast := names.find("cast", beside.offered, options.variables) if contents.lines is not None else None:
        roles["cast"] = cast
    samples = Samples(contents.assign(*beside.variables.values()), found, roles)
    return samples, quantities.shortfall(found, label, listing)


def _at_one_time(contents: Contents, time: np.datetime64, measured: Variable, options: ReadOptions) -> Contents:
    """With the time of the `cast_time` option, if it has none of its own."""
    has_time = "time" in axes.find(contents, measured, options.variables)[1]
    return contents if has_time else contents.assign(Variable.holding("time", (), time))


def _on_dimensions(beside: Contents, found: Mapping[str, str], dims: set[str]) -> dict[str, str]:
    """Leave out surface values and the like, and of pressure and depth the one that is not the axis."""
    own = {quantity: set(beside.variables[name].dims) for quantity, name in found.items() if name in beside.variables}
    kept = {
        quantity: found[quantity]
        for quantity in own
        if own[quantity] == dims or (quantity in VERTICALS and own[quantity])
    }
    if kept.keys() >= {*VERTICALS}:
        depth = beside.variables[kept["depth"]]
        if axes.is_relative(depth):
            del kept["depth"]
        elif len(dims) > 1 and own["depth"] != own["pressure"]:
            del kept["pressure" if depth.dims == (depth.name,) and "units" in depth.attrs else "depth"]
    return kept
