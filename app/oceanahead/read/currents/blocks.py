"""Loading a block of currents, less what the file itself marks as bad."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from oceanahead.ocean.types import Indices, Values
from oceanahead.read import cf
from oceanahead.read.currents.flags import Flags

Picks = Mapping[Hashable, Indices]
"""The indices to read along each dimension, in the order wanted. Other dimensions have one value."""


def screened(
    components: Mapping[str, xr.Variable], flags: Sequence[Flags], picks: Picks
) -> tuple[dict[str, Values], Counter[str]]:
    """The picked values, and how many vectors were dropped for each reason."""
    unpack = partial(cf.numbers, dtype=np.float32)
    arrays = {part: _read(variable, picks, unpack) for part, variable in components.items()}
    currents = [part for part in "uv" if part in arrays]
    checks = [(cf.outside_valid_range(arrays[p], components[p]), "outside the file's valid range") for p in currents]
    checks += [(_read(flag.variable, picks, flag.bad), flag.reason) for flag in flags]
    dropped: Counter[str] = Counter()
    for bad, reason in checks:
        if bad.any():
            dropped[reason] += int(np.count_nonzero(bad & ~np.isnan(arrays[currents[0]])))
            for values in arrays.values():
                np.copyto(values, np.nan, where=bad)
    return arrays, +dropped


def dropped_notes(dropped: Counter[str]) -> list[str]:
    return [f"Dropped {count:,} current(s) {reason}." for reason, count in dropped.items()]


def _read(variable: xr.Variable, picks: Picks, load: Callable[[xr.Variable], NDArray[Any]]) -> NDArray[Any]:
    """Files read slices quickly and lists of indices slowly, so read the slices around what is picked."""
    own = {dim: pick for dim, pick in picks.items() if dim in variable.dims}
    for axis, (dim, pick) in enumerate(picks.items()):
        if dim in own and len(pick) > 1 and (jumps := np.abs(np.diff(pick))).max() > max(8, len(pick)):
            halves = np.split(pick, [jumps.argmax() + 1])
            return np.concatenate([_read(variable, {**picks, dim: half}, load) for half in halves], axis)
    around = {dim: slice(int(pick.min()), int(pick.max()) + 1) if len(pick) else slice(0) for dim, pick in own.items()}
    is_whole = all(part == slice(0, variable.sizes[dim]) for dim, part in around.items())
    block = load(variable if is_whole else variable.isel(around))
    order = [variable.dims.index(dim) for dim in own]
    block = block.transpose(*order, *(axis for axis in range(block.ndim) if axis not in order))
    block = block.reshape([around[dim].stop - (around[dim].start or 0) if dim in own else 1 for dim in picks])
    for axis, (dim, pick) in enumerate(picks.items()):
        if dim in own and (np.diff(pick) != 1).any():
            block = block.take(pick - pick.min(), axis)
    return np.asarray(block, order="C")
