"""What every kind of model is reduced to: values at the centres of its cells, level by level."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.axes import Box
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Float64Array, Indices, Values
from oceanahead.read import blocks, cf
from oceanahead.read.regional.weights import Geometry, Window
from oceanahead.read.variables import Contents, Variable

ALL = slice(None)
_Kind = TypeVar("_Kind", bound=Geometry)


@dataclass(frozen=True)
class Stored:
    """A variable on any of time and levels, and on the model's horizontal dimensions."""

    variable: Variable
    time_dim: str | None
    horizontal: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.variable.sizes[dim] for dim in self.horizontal)

    @property
    def level_dim(self) -> str | None:
        others = [dim for dim in self.variable.dims if dim not in (self.time_dim, *self.horizontal)]
        if len(several := [dim for dim in others if self.variable.sizes[dim] > 1]) > 1:
            raise InvalidInput(
                "unsupported_grid",
                f"{quoted(self.name)} has both {quoted(several[0])} and {quoted(several[1])} beside time and "
                "position, and only one can be its levels. Choose one value of the other.",
            )
        return several[0] if several else others[-1] if others else None

    def picks(self, frames: slice, levels: slice, window: Window) -> blocks.Picks:
        """For (frame, level, ...), where a dimension that the variable lacks has length 1."""
        dims = (self.time_dim or "frame", self.level_dim or "level", *self.horizontal)
        sizes = self.variable.sizes
        spans = zip(dims, (frames, levels, *window), strict=True)
        return {dim: np.arange(sizes[dim])[span] if dim in sizes else np.arange(1) for dim, span in spans}

    def read(self, frames: slice, levels: slice, window: Window) -> Values:
        return blocks.read(self.variable, self.picks(frames, levels, window), partial(cf.numbers, dtype=np.float32))


class Run(NamedTuple):
    """One file, or the files that hold the same frames, and the two fields wanted of it."""

    contents: Contents
    found: dict[str, str]
    time_dim: str | None
    findings: Findings

    def screened(self, fields: Sequence[Stored], frames: slice, levels: slice, window: Window) -> list[Values]:
        """Fields on the same points, with NaN for what is missing, out of range or flagged."""
        picks = fields[0].picks(frames, levels, window)
        noun = "current" if "u" in self.found else "value"
        # ROMS's masks are applied cell by cell later, and land is no loss to note.
        contents = Contents({name: v for name, v in self.contents.variables.items() if not name.startswith("mask_")})
        return list(blocks.load(contents, {f.name: f.name for f in fields}, picks, self.findings, noun).values())


@dataclass(frozen=True, kw_only=True)
class Model:
    """Arrays that are named for cells have the shape of the model's horizontal dimensions."""

    kind: str
    """For notes, such as `ROMS`."""
    geometry: Geometry
    fields: dict[str, Stored]
    centred: Callable[[slice, slice, Window], list[Values]]
    """Some frames and levels of each field in a window, as (frame, level, ...). Currents run east and north."""
    seabed: Values | None
    """For cells, in metres below the mean surface; NaN on land."""
    on_cells: Callable[[str, slice, Window], Values]
    """Some frames of any other variable in a window, as (frame, level, ...)."""
    notes: list[str] = field(default_factory=list)


class Geometries:
    """The last geometry, kept for the next file of a series."""

    def __init__(self, box: Box | None) -> None:
        self.box = box
        self._arrays: tuple[Float64Array | Indices, ...] = ()
        self._geometry: Geometry | None = None

    def of(self, kind: Callable[..., _Kind], *arrays: Float64Array | Indices) -> _Kind:
        same = len(arrays) == len(self._arrays) and all(
            ours.shape == theirs.shape and ours.tobytes() == theirs.tobytes()
            for ours, theirs in zip(self._arrays, arrays, strict=True)
        )
        if not same:
            self._arrays, self._geometry = arrays, kind(*arrays, self.box)
        return self._geometry  # type: ignore[return-value]
