"""Loading a block of a file's values, less those that the file itself marks as bad."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Indices, Mask
from oceanahead.read import cf, flags
from oceanahead.read.variables import Contents, Variable

Picks = Mapping[str, Indices]
"""The indices to read along each dimension, in the order wanted. Other dimensions have one value."""

OUT_OF_RANGE = "outside the file's valid range"
_FILE_WIDE_FILLS = ("missing_value", "missing_values", "missing_data", "missing", "fill_value", "fillvalue", "nodata")


class Fault(NamedTuple):
    reason: str
    where: Mask


def load(
    contents: Contents,
    names: Mapping[str, str],
    picks: Picks,
    findings: Findings,
    noun: str,
    more_flags: Sequence[flags.Flag] = (),
) -> dict[str, NDArray[Any]]:
    """Variables that stand or fall together, such as `u` and `v`, as float32 under the keys of `names`."""
    beside = contents.on({dim for name in names.values() for dim in contents.variables[name].dims})
    arrays, faults = {}, flagged([*flags.of_everything(beside), *more_flags], picks)
    for role, name in names.items():
        arrays[role], own = screened(beside, name, picks, np.float32)
        faults += own
    drop(arrays.values(), faults, findings, noun)
    return arrays


def screened(
    contents: Contents, name: str, picks: Picks, dtype: type[np.floating] = np.float64, argo: bool = False
) -> tuple[NDArray[Any], list[Fault]]:
    """A variable's numbers, and what its valid range and its own flags hold against them."""
    variable = contents.variables[name]
    values = read(variable, picks, partial(cf.numbers, dtype=dtype))
    out_of_range = Fault(OUT_OF_RANGE, cf.outside_valid_range(values, variable))
    # A fill value may be stated once for the whole file, or above a table.
    for fill in (fill for name in _FILE_WIDE_FILLS for fill in cf.as_numbers(contents.plain_attrs.get(name, ()))):
        if abs(fill) not in (0, 1):
            values[values == dtype(fill)] = np.nan
    return values, [out_of_range, *flagged(flags.of_value(contents, name, argo), picks)]


def flagged(found: Iterable[flags.Flag], picks: Picks) -> list[Fault]:
    return [Fault(flag.reason, read(flag.variable, picks, flag.condemns)) for flag in found]


def drop(arrays: Iterable[NDArray[Any]], faults: Iterable[Fault], findings: Findings, noun: str) -> None:
    """Mark each fault as missing in all the arrays, in place, and count it."""
    arrays = list(arrays)
    for reason, where in faults:
        if where.any():
            held = np.any([~np.isnan(values) for values in arrays], axis=0)
            findings.add(f"Dropped {{n}} {noun}(s) {reason}.", np.count_nonzero(where & held))
            for values in arrays:
                np.copyto(values, np.nan, where=where)


def whole(sizes: Mapping[str, int]) -> dict[str, Indices]:
    return {dim: np.arange(size) for dim, size in sizes.items()}


def read(variable: Variable, picks: Picks, decode: Callable[[Variable], NDArray[Any]] = cf.numbers) -> NDArray[Any]:
    """The picked values, with an axis for each of `picks`: of length 1 if the variable does not vary along it."""
    own = {dim: pick for dim, pick in picks.items() if dim in variable.dims}
    axis_of = {dim: axis for axis, dim in enumerate(picks)}
    steps = {dim: pick[1:] - pick[:-1] for dim, pick in own.items()}
    # Files read slices quickly and lists of indices slowly, so read the slice around each run of picks.
    for dim, pick in own.items():
        if len(pick) > 1 and (jumps := np.abs(steps[dim])).max() > max(8, len(pick)):
            halves = np.split(pick, [jumps.argmax() + 1])
            return np.concatenate([read(variable, {**picks, dim: half}, decode) for half in halves], axis_of[dim])
    around = {dim: slice(int(pick.min()), int(pick.max()) + 1) if len(pick) else slice(0) for dim, pick in own.items()}
    part = variable.isel(dict.fromkeys(variable.dims, 0) | around)
    block = decode(part).transpose([part.dims.index(dim) for dim in own])
    block = block.reshape([part.sizes.get(dim, 1) for dim in picks])
    for dim, pick in own.items():
        if (steps[dim] != 1).any():
            block = block.take(pick - pick.min(), axis_of[dim])
    return np.asarray(block, order="C")
