"""Sound speed profiles in time, observed or forecast."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import check_distinct, check_range
from oceanahead.ocean.times import check_times, distinct_in_order
from oceanahead.ocean.types import Float64Array, Indices, ModelId, Times, Values, first_index, is_rising

SLOWEST, FASTEST = 1350.0, 1750.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Profiles:
    """`sound_speed` in m/s on (time, depth), NaN where missing. The position is the latest one."""

    time: Times
    depth: Float64Array
    sound_speed: Values
    lat: float | None = None
    lon: float | None = None
    positions: Float64Array | None = None
    """On (time, 2), each profile's own latitude and longitude, where they are known to differ."""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        speed = self.sound_speed
        if speed.size == 0:
            raise InvalidInput("no_data", "There are no profiles.")
        if speed.ndim != 2 or self.depth.shape != speed.shape[1:]:
            raise InvalidInput(
                "bad_shape",
                f"The profiles have shape {speed.shape}; they must be (time, depth), "
                f"which here is ({self.time.size}, {self.depth.size}).",
            )
        check_times(self.time, len(speed))
        check_range("depth", self.depth)
        check_distinct("depth", self.depth)
        for name, value in (("lat", self.lat), ("lon", self.lon)):
            if value is not None:
                check_range(name, value)
        if (impossible := (speed < SLOWEST) | (speed > FASTEST)).any():
            raise InvalidInput(
                "impossible_sound_speed",
                f"sound_speed{first_index(impossible)} is {speed[impossible][0]:g}; in the sea it is from "
                f"{SLOWEST:g} to {FASTEST:g} m/s. Check the units, and mark gaps as missing.",
            )

    @property
    def position(self) -> tuple[float, float] | None:
        return None if self.lat is None or self.lon is None else (self.lat, self.lon)

    def rows(self, rows: slice | Indices) -> Self:
        """Some of the profiles."""
        positions = None if self.positions is None else self.positions[rows]
        return replace(self, time=self.time[rows], sound_speed=self.sound_speed[rows], positions=positions)

    def noted(self, *notes: str) -> Self:
        return replace(self, notes=self.notes + notes) if notes else self

    def in_order(self) -> Self:
        """Sorted by time and depth. Equal repeats of a time merge, and differing ones are refused."""
        if is_rising(self.time) and is_rising(self.depth):
            return self
        speed = self.sound_speed
        rows = distinct_in_order(self.time, lambda a, b: np.array_equal(speed[a], speed[b], equal_nan=True))
        levels = np.argsort(self.depth)
        repeats = len(self.time) - len(rows)
        ordered = replace(self.rows(rows), depth=self.depth[levels], sound_speed=speed[rows][:, levels])
        return ordered.noted(f"Merged {repeats} repeated profile(s) with equal values.") if repeats else ordered


@dataclass(frozen=True, kw_only=True, eq=False)
class ProfileForecast:
    """Profiles on (step, depth), from 0 m to the bottom asked for, with no missing value."""

    model: ModelId
    time: Times
    depth: Float64Array
    sound_speed: Values
    sound_speed_std: Values | None = None
    sound_speed_members: Values | None = None
    """On (member, step, depth): whole profiles that the sea could have."""
    sonic_layer_range: Float64Array | None = None
    """On (step, 2): the 5th and 95th percentile of the layer's depth, where 0 is no duct."""
    next_cast: np.datetime64 | None = None
    extended_below: float | None = None
    lat: float | None = None
    lon: float | None = None
    notes: tuple[str, ...] = ()
