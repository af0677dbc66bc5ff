"""Where a glider has surfaced, and the current that it measured on each dive."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import KM_PER_DEGREE, wrap_longitude
from oceanahead.ocean.times import DAY, SECOND, check_times, describe, stamps
from oceanahead.ocean.types import Float64Array, Indices, Mask, Times, is_rising

ComplexArray = NDArray[np.complex128]

_SPEED_DIVES, _FEWEST_SPEED_DIVES = 30, 3
_SHORTEST_SPEED_DIVE = np.timedelta64(45, "m")
# A dive with a turn in it covers less water than the glider flew, so the true speed is above the middle one.
_SPEED_PERCENTILE = 60
# One that covers much less than most was spent circling a station.
_CIRCLING_SHARE, _MOST_PERCENTILE = 0.6, 75
_PLAUSIBLE_SPEEDS = 0.1, 1.5


@dataclass(frozen=True, kw_only=True, eq=False)
class Track:
    """A row for each surfacing, in time order: the fix at `time`, and the mean current since `start`.

    `u` and `v` are in m/s toward true east and north, and NaN where the glider gave only a fix.
    Where `start` equals `time`, the dive's length is unknown.
    """

    start: Times
    time: Times
    lat: Float64Array
    lon: Float64Array
    u: Float64Array
    v: Float64Array
    glider: str | None = None
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_times(self.time, len(self.lat))
        if not is_rising(self.time) or (self.start > self.time).any():
            raise InvalidInput("bad_time", "Surfacings must be in time order, each with its start before its time.")

    def __len__(self) -> int:
        return len(self.time)

    @property
    def current(self) -> ComplexArray:
        """u + iv."""
        return self.u + 1j * self.v

    @property
    def measured(self) -> Mask:
        """Which rows have a current."""
        return np.isfinite(self.u)

    @property
    def last_fix(self) -> tuple[float, float]:
        return float(self.lat[-1]), float(self.lon[-1])

    @property
    def moves(self) -> ComplexArray:
        """Metres east + i north from each fix to the next."""
        return offset(self.lat[:-1], self.lon[:-1], self.lat[1:], self.lon[1:])

    @property
    def speed(self) -> float | None:
        """Through the water in m/s, on recent dives: the way made good, less the current. None if it cannot be told."""
        span, dive = np.diff(self.time), (self.time - self.start)[1:]
        # A longer span than the dive holds other dives, whose logs are missing.
        usable = self.measured[1:] & (dive >= _SHORTEST_SPEED_DIVE) & (span < 1.5 * dive) & (span < DAY)
        speeds = np.abs(self.moves / (span / SECOND) - self.current[1:])[usable]
        if len(speeds) < _FEWEST_SPEED_DIVES:
            return None
        flown = speeds[speeds >= _CIRCLING_SHARE * np.percentile(speeds, _MOST_PERCENTILE)][-_SPEED_DIVES:]
        speed = round(float(np.percentile(flown, _SPEED_PERCENTILE)), 3)
        return speed if _PLAUSIBLE_SPEEDS[0] <= speed <= _PLAUSIBLE_SPEEDS[1] else None

    def rows(self, which: slice | Indices | Mask) -> Self:
        columns: dict[str, Any] = {name: getattr(self, name)[which] for name in _COLUMNS}
        return replace(self, **columns)

    def until(self, now: np.datetime64) -> Self:
        """What was known at `now`."""
        later = np.count_nonzero(self.time > now)
        if later == len(self):
            raise InvalidInput(
                "no_fix",
                f"The first fix is from {describe(self.time[0])}, after now ({describe(now)}). "
                "Check now, and that the logs' times are UTC.",
            )
        if not later:
            return self
        note = f"Left out {later} surfacing(s) later than now ({describe(now)})."
        return replace(self.rows(slice(0, -later)), notes=(*self.notes, note))

    def places_at(self, seconds: Float64Array) -> tuple[Float64Array, Float64Array]:
        """Latitude and longitude at these seconds since 1970, on straight lines between the fixes."""
        fixes = self.time.astype("datetime64[s]").astype(float)
        lon = np.interp(seconds, fixes, np.unwrap(self.lon, period=360))
        return np.interp(seconds, fixes, self.lat), wrap_longitude(lon)

    def records(self) -> list[dict[str, Any]]:
        """As the `surfacings` of a JSON request."""
        currents = (np.where(self.measured, part, None).tolist() for part in (self.u, self.v))  # type: ignore[call-overload]
        columns = stamps(self.start), stamps(self.time), self.lat.tolist(), self.lon.tolist(), *currents
        return [dict(zip(_COLUMNS, row, strict=True)) for row in zip(*columns, strict=True)]


_COLUMNS = ("start", "time", "lat", "lon", "u", "v")


def offset(lat: ArrayLike, lon: ArrayLike, to_lat: ArrayLike, to_lon: ArrayLike) -> ComplexArray:
    """Metres east + i north between places that are near enough for the sea to be flat."""
    east = wrap_longitude(np.subtract(to_lon, lon)) * np.cos(np.radians(np.add(lat, to_lat) / 2))
    return np.asarray(1000 * KM_PER_DEGREE * (east + 1j * np.subtract(to_lat, lat)))
