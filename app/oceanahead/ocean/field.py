"""Named variables on a grid, in time: currents, wind, the seabed or sound speed, observed or forecast."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import Box
from oceanahead.ocean.grid import Grid, Picks
from oceanahead.ocean.times import DAY, check_times, distinct_in_order, frame_interval
from oceanahead.ocean.types import Float64Array, Indices, Mask, ModelId, Times, Values, first_index, is_rising

FASTEST = 10.0
FASTEST_WIND = 120.0
SIMULATED = "Simulated data: nothing here was observed."
"""The note that a made-up sea carries."""
# Each vector's eastward and northward variable, what it is, and its greatest possible speed in m/s.
_VECTORS = (("u", "v", "current", FASTEST), ("u10", "v10", "wind", FASTEST_WIND))


@dataclass(frozen=True, kw_only=True, eq=False)
class Field:
    """Each variable is float32 on (time, *grid.dims), NaN where missing.

    Currents are `u` and `v` in m/s, perhaps with `u_std` and `v_std`. Wind is `u10` and `v10`.
    Without `time`, the frames are consecutive days, or one frame that holds at any time.
    """

    variables: Mapping[str, Values]
    grid: Grid
    time: Times | None = None
    frame_span: np.timedelta64 | None = None
    """What each frame is a mean over, where that is known. Zero for snapshots, which hold at their stamps."""
    notes: tuple[str, ...] = ()
    missing: Mask | None = field(init=False, repr=False, default=None)
    """Where the first variable has no value; None if it has one everywhere."""

    def __post_init__(self) -> None:
        name, first = next(iter(self.variables.items()))
        for other, values in self.variables.items():
            if values.shape != (len(first), *self.grid.shape):
                raise InvalidInput("bad_shape", f"{other} has shape {values.shape}, and {name} has {first.shape}.")
        if self.time is not None:
            check_times(self.time, len(first))
        missing = np.isnan(first)
        for east, north, what, fastest in _VECTORS:
            if east in self.variables:
                self._check_speeds(east, north, what, fastest)
                missing = self._drop_half_vectors(east, north, missing if east == name else np.isnan(self[east]))
        if np.count_nonzero(missing):
            object.__setattr__(self, "missing", missing)

    @staticmethod
    def of(
        *,
        time: Times | None = None,
        depth: Float64Array | None = None,
        lat: Float64Array | None = None,
        lon: Float64Array | None = None,
        frame_span: np.timedelta64 | None = None,
        notes: tuple[str, ...] = (),
        **variables: Values | None,
    ) -> "Field":
        """A field from loose arrays: `Field.of(u=u, v=v, time=time, lat=lat, lon=lon)`."""
        given = {name: values for name, values in variables.items() if values is not None}
        name, first = next(iter(given.items()))
        if first.size == 0:
            raise InvalidInput("no_data", f"{name} is empty.")
        grid = Grid(first.shape[1:], depth, lat, lon)
        return Field(variables=given, grid=grid, time=time, frame_span=frame_span, notes=notes)

    def __getitem__(self, name: str) -> Values:
        return self.variables[name]

    @property
    def u(self) -> Values:
        return self.variables["u"]

    @property
    def v(self) -> Values:
        return self.variables["v"]

    @property
    def u_std(self) -> Values | None:
        return self.variables.get("u_std")

    @property
    def v_std(self) -> Values | None:
        return self.variables.get("v_std")

    @property
    def dims(self) -> tuple[str, ...]:
        return ("time", *self.grid.dims)

    @property
    def step(self) -> np.timedelta64:
        """The usual time between frames, which must be in order; one day at most."""
        return DAY if self.time is None else frame_interval(self.time, self.frame_span)

    @property
    def is_snapshots(self) -> bool:
        return self.frame_span is not None and not self.frame_span

    def with_variables(self, **variables: Values | None) -> Self:
        """With these variables replaced or added, and without those that are None."""
        merged = {**self.variables, **variables}
        return replace(self, variables={name: values for name, values in merged.items() if values is not None})

    def mapped(self, change: Callable[[Values], Values], grid: Grid | None = None) -> Self:
        """With every variable changed alike, frame by frame, perhaps onto another grid."""
        changed = {name: change(values) for name, values in self.variables.items()}
        return replace(self, variables=changed, grid=grid or self.grid)

    def frames(self, rows: slice | Indices) -> Self:
        """The field at some of its times."""
        kept = {name: values[rows] for name, values in self.variables.items()}
        return replace(self, variables=kept, time=None if self.time is None else self.time[rows])

    def last_vectors(self) -> "Field":
        """The last frame of `u` and `v`, copied so that it does not keep the others alive, and not checked again."""
        last = object.__new__(Field)
        missing = None if self.missing is None else self.missing[-1:].copy()
        vars(last).update(variables={name: self[name][-1:].copy() for name in "uv"}, grid=self.grid, missing=missing)
        return last

    def select(self, picks: Picks) -> Self:
        """The field at some of its cells, as a method of `Grid` picked them."""
        return self.mapped(lambda values: self.grid.take(values, picks), self.grid.select(picks)) if picks else self

    def cropped(self, box: Box | None = None, max_depth: float | None = None) -> Self:
        return self.select(self.grid.within(box, max_depth))

    def noted(self, *notes: str, before: tuple[str, ...] = ()) -> Self:
        """With more notes, after its own or `before` them. Unlike `replace`, it does not check the values again."""
        annotated = copy(self)
        object.__setattr__(annotated, "notes", (*before, *self.notes, *notes))
        return annotated

    def in_time_order(self) -> Self:
        """Sorted by time. Equal repeats merge, and differing ones are refused."""
        if self.time is None or is_rising(self.time):
            return self
        measured = [values for name, values in self.variables.items() if not name.endswith("_std")]
        rows = distinct_in_order(
            self.time, lambda a, b: all(np.allclose(x[a], x[b], 0, 1e-6, equal_nan=True) for x in measured)
        )
        repeats = len(self.time) - len(rows)
        ordered = self.frames(rows)
        return ordered.noted(f"Merged {repeats} repeated time(s) with equal values.") if repeats else ordered

    def _check_speeds(self, east: str, north: str, what: str, fastest: float) -> None:
        u, v = self[east], self[north]
        # Bounding each component clears nearly every field without computing a speed.
        if not _largest(u) ** 2 + _largest(v) ** 2 <= fastest**2:
            with np.errstate(over="ignore"):
                too_fast = np.hypot(np.nan_to_num(u), np.nan_to_num(v)) > fastest
            if too_fast.any():
                at = too_fast.argmax()
                raise InvalidInput(
                    "impossible_speed",
                    f"The {what} at {first_index(too_fast)} (u = {u.flat[at]:g}, v = {v.flat[at]:g}) is faster than "
                    f"{fastest:g} m/s. Check the units, and mark land and gaps as missing, not with a fill value.",
                )
        spreads = [name for name in (f"{east}_std", f"{north}_std") if name in self.variables]
        if len(spreads) == 1:
            raise InvalidInput("missing_field", f"Give both {east}_std and {north}_std, or neither.")
        for name in spreads:
            if (impossible := (self[name] < 0) | (self[name] > fastest)).any():
                raise InvalidInput(
                    "impossible_speed", f"{name}{first_index(impossible)} is not from 0 to {fastest:g} m/s."
                )

    def _drop_half_vectors(self, east: str, north: str, no_east: Mask) -> Mask:
        """Returns where there is no vector."""
        halves = no_east != np.isnan(self[north])
        if not (count := np.count_nonzero(halves)):
            return no_east
        missing: Mask = no_east | halves
        whole = {name: np.where(missing, np.nan, self[name]) for name in (east, north)}
        object.__setattr__(self, "variables", {**self.variables, **whole})
        note = f"Treated {count} value(s) with only one of {east} and {north} as missing."
        object.__setattr__(self, "notes", (*self.notes, note))
        return missing


@dataclass(frozen=True, kw_only=True, eq=False)
class Forecast(Field):
    """The frames ahead, as a model made them."""

    model: ModelId
    last_observed: Field | None = None
    """The one frame that the forecast follows, where it is known."""

    def mapped(self, change: Callable[[Values], Values], grid: Grid | None = None) -> Self:
        changed = super().mapped(change, grid)
        if self.last_observed is not None:
            object.__setattr__(changed, "last_observed", self.last_observed.mapped(change, grid))
        return changed

    def _check_speeds(self, east: str, north: str, what: str, fastest: float) -> None:
        try:
            super()._check_speeds(east, north, what, fastest)
        except InvalidInput:
            raise InvalidInput(
                "no_forecast",
                f"{self.model.name} gives currents over {fastest:g} m/s for this window. "
                "Check its units, and look for fill values and spikes.",
            ) from None


def _largest(values: Values) -> float:
    return max(float(np.fmax.reduce(values, axis=None)), -float(np.fmin.reduce(values, axis=None)))
