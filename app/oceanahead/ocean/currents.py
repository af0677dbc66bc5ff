"""Currents in time, observed or forecast."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import check_axis, check_range
from oceanahead.ocean.times import check_times, distinct_in_order
from oceanahead.ocean.types import Coordinates, Indices, Mask, ModelId, Times, Values, first_index, is_rising

FASTEST = 10.0
_HORIZONTAL = ((), ("point",), ("lat", "lon"))


@dataclass(frozen=True, kw_only=True, eq=False)
class CurrentField:
    """Eastward `u` and northward `v` in m/s, NaN where missing, in the order that the user gave.

    Dimensions are time, then depth if `depth` is given, then (lat, lon), (point) or nothing.
    Without `time`, rows are consecutive days.
    """

    u: Values
    v: Values
    time: Times | None = None
    depth: Coordinates | None = None
    lat: Coordinates | None = None
    lon: Coordinates | None = None
    u_std: Values | None = None
    v_std: Values | None = None
    frame_span: np.timedelta64 | None = None
    """What each frame is a mean over, where the file's time bounds say."""
    notes: tuple[str, ...] = ()
    missing: Mask | None = field(init=False, repr=False, default=None)
    """Where there is no vector; None if there is one everywhere."""

    def __post_init__(self) -> None:
        self._check_shapes()
        self._check_coordinates()
        self._check_speeds()
        self._find_missing()

    @property
    def dims(self) -> tuple[str, ...]:
        leading = ("time",) if self.depth is None else ("time", "depth")
        return leading + _HORIZONTAL[self.u.ndim - len(leading)]

    @property
    def gridded(self) -> bool:
        return "lat" in self.dims

    @property
    def components(self) -> dict[str, Values]:
        """`u` and `v`, and their standard deviations where there are any."""
        arrays = {"u": self.u, "v": self.v, "u_std": self.u_std, "v_std": self.v_std}
        return {name: values for name, values in arrays.items() if values is not None}

    @property
    def coordinates(self) -> dict[str, Coordinates]:
        """Those of `depth`, `lat` and `lon` that are known."""
        axes = {"depth": self.depth, "lat": self.lat, "lon": self.lon}
        return {name: values for name, values in axes.items() if values is not None}

    def frames(self, rows: slice | Indices) -> Self:
        """The field at some of its times."""
        arrays = {name: values[rows] for name, values in self.components.items()}
        return replace(self, time=None if self.time is None else self.time[rows], **arrays)  # type: ignore[arg-type]

    def noted(self, *notes: str) -> Self:
        return replace(self, notes=self.notes + notes) if notes else self

    def in_time_order(self) -> Self:
        """Sorted by time. Equal repeats merge, and differing ones are refused."""
        if self.time is None or is_rising(self.time):
            return self
        rows = distinct_in_order(
            self.time,
            lambda a, b: all(np.allclose(x[a], x[b], 0, 1e-6, equal_nan=True) for x in (self.u, self.v)),
        )
        repeats = len(self.time) - len(rows)
        ordered = self.frames(rows)
        return ordered.noted(f"Merged {repeats} repeated time(s) with equal values.") if repeats else ordered

    def _check_shapes(self) -> None:
        if self.u.size == 0:
            raise InvalidInput("no_data", "u is empty.")
        if self.u.ndim not in ((2, 3) if self.depth is None else (2, 3, 4)):
            raise InvalidInput(
                "bad_shape",
                f"u has {self.u.ndim} dimension(s). It must be (time, point) or (time, lat, lon) or, "
                "with depth given, (time, depth), (time, depth, point) or (time, depth, lat, lon).",
            )
        for name, values in self.components.items():
            if values.shape != self.u.shape:
                raise InvalidInput("bad_shape", f"{name} has shape {values.shape}, and u has {self.u.shape}.")
        for a, b in (("u_std", "v_std"), ("lat", "lon")):
            if (getattr(self, a) is None) != (getattr(self, b) is None):
                raise InvalidInput("missing_field", f"Give both {a} and {b}, or neither.")

    def _check_coordinates(self) -> None:
        if self.time is not None:
            check_times(self.time, len(self.u))
        sizes = dict(zip(self.dims, self.u.shape, strict=True))
        for name, values in self.coordinates.items():
            needed = sizes.get(name, sizes.get("point", 1))
            if values.shape != (needed,):
                raise InvalidInput(
                    "bad_shape",
                    f"{name} has shape {values.shape}, and u, read as ({', '.join(self.dims)}) "
                    f"with shape {self.u.shape}, needs {needed} value(s).",
                )
            (check_axis if name in sizes else check_range)(name, values)

    def _check_speeds(self) -> None:
        # Bounding each component clears nearly every field without computing a speed.
        if not _largest(self.u) ** 2 + _largest(self.v) ** 2 <= FASTEST**2:
            with np.errstate(over="ignore"):
                speed = np.hypot(np.nan_to_num(self.u), np.nan_to_num(self.v))
            if (too_fast := speed > FASTEST).any():
                at = too_fast.argmax()
                raise InvalidInput(
                    "impossible_speed",
                    f"The current at {first_index(too_fast)} (u = {self.u.flat[at]:g}, v = {self.v.flat[at]:g}) "
                    f"is faster than {FASTEST:g} m/s. Check the units, and mark land and gaps as missing, "
                    "not with a fill value.",
                )
        for name, std in (("u_std", self.u_std), ("v_std", self.v_std)):
            if std is not None and (impossible := (std < 0) | (std > FASTEST)).any():
                raise InvalidInput(
                    "impossible_speed", f"{name}{first_index(impossible)} is not from 0 to {FASTEST:g} m/s."
                )

    def _find_missing(self) -> None:
        missing = np.isnan(self.u)
        halves = missing != np.isnan(self.v)
        if np.count_nonzero(halves):
            missing |= halves
            for name in "uv":
                object.__setattr__(self, name, np.where(missing, np.nan, getattr(self, name)))
            note = f"Treated {np.count_nonzero(halves)} value(s) with only one of u and v as missing."
            object.__setattr__(self, "notes", (*self.notes, note))
        if np.count_nonzero(missing):
            object.__setattr__(self, "missing", missing)


@dataclass(frozen=True, kw_only=True, eq=False)
class CurrentForecast(CurrentField):
    """Daily means for the days ahead, with the observed day that they follow (no time dimension) where it is known."""

    model: ModelId
    last_u: Values | None = None
    last_v: Values | None = None

    def _check_coordinates(self) -> None:
        """They come from the observations, which were checked."""

    def _check_speeds(self) -> None:
        try:
            super()._check_speeds()
        except InvalidInput:
            raise InvalidInput(
                "no_forecast",
                f"{self.model.name} gives currents over {FASTEST:g} m/s for this window. "
                "Check its units, and look for fill values and spikes.",
            ) from None


def _largest(values: Values) -> float:
    return max(float(np.fmax.reduce(values, axis=None)), -float(np.fmin.reduce(values, axis=None)))
