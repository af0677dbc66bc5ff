"""A series is of one place, or follows one drifting float: casts from elsewhere are kept beside it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import KM_PER_DEGREE
from oceanahead.ocean.casts import Cast, Stacked, stack
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.geodesy import Place, toward
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import DAY
from oceanahead.ocean.types import Float64Array, Mask, Times

NEAR_KM, DRIFT_KM_PER_DAY, FURTHEST_KM = 300.0, 50.0, 1000.0
SEVERAL_PLACES = "The data hold profiles of several places at once. Pick one with position=LAT,LON."


class Points(NamedTuple):
    """Places and times, one of each for every point. The places are NaN if unknown."""

    lat: Float64Array
    lon: Float64Array
    time: Times

    @classmethod
    def of(cls, casts: Sequence[Cast]) -> Self:
        lat, lon = np.array([(cast.lat, cast.lon) for cast in casts], float).reshape(-1, 2).T
        return cls(lat, lon, np.array([cast.time for cast in casts], "datetime64[s]"))

    @classmethod
    def at(cls, position: Place, time: Times) -> Self:
        return cls(np.full(len(time), position[0], float), np.full(len(time), position[1], float), time)

    @property
    def is_placed(self) -> bool:
        return bool(np.isfinite(self.lat).all())

    def take(self, rows: slice | Mask) -> Self:
        return type(self)(self.lat[rows], self.lon[rows], self.time[rows])

    def followed_by(self, other: Self) -> Self:
        return type(self)(
            np.append(self.lat, other.lat), np.append(self.lon, other.lon), np.append(self.time, other.time)
        )

    def apart_from(self, other: "Points") -> tuple[Float64Array, Float64Array]:
        """Kilometres and days, on (these, other). Points with no place are taken to be together."""
        check_decoded_size(10 * len(self.time) * len(other.time), "Weighing these casts", "Crop them by box or since.")
        km = np.nan_to_num(great_circle_km(self.lat[:, None], self.lon[:, None], other.lat, other.lon))
        return km, abs(self.time[:, None] - other.time) / DAY

    def describe(self, index: int | np.intp) -> str:
        return f"{self.lat[index]:.3f},{self.lon[index]:.3f}"


def great_circle_km(lat: ArrayLike, lon: ArrayLike, to_lat: ArrayLike, to_lon: ArrayLike) -> Float64Array:
    """For arrays, which `geodesy.toward` cannot take as the planner compiles it."""
    here, there, across = np.radians(lat), np.radians(to_lat), np.radians(np.subtract(to_lon, lon))
    haversine = np.sin((there - here) / 2) ** 2 + np.cos(here) * np.cos(there) * np.sin(across / 2) ** 2
    return np.asarray(2 * KM_PER_DEGREE * np.degrees(np.arcsin(np.sqrt(haversine.clip(0, 1)))))


def km_between(a: Place, b: Place) -> float:
    return toward(*a, *b)[0] / 1000


def gather(casts: Sequence[Cast], position: Place | None = None) -> Stacked:
    """Casts from any places as the series nearest `position`, which keeps the others as `elsewhere`."""
    findings = Findings()
    series = of_one_place(casts, position, findings)
    stacked, chosen = stack(series), set(series)
    elsewhere = tuple(cast for cast in casts if cast not in chosen)
    return replace(stacked, elsewhere=elsewhere, notes=findings.notes + stacked.notes)


def of_one_place(casts: Sequence[Cast], position: Place | None, findings: Findings) -> list[Cast]:
    """The casts that connect to the one nearest `position`, or to the latest."""
    places = {cast: (cast.lat, cast.lon) for cast in casts if cast.lat is not None and cast.lon is not None}
    if len(set(places.values())) < 2:
        return list(casts)
    ordered = sorted(places, key=lambda cast: cast.time)
    rivals = [list(group) for _, group in groupby(ordered, key=lambda cast: cast.time)]
    crowded = sum(len({places[cast] for cast in group}) > 1 for group in rivals)
    if position is None and crowded > len(rivals) / 2:
        raise InvalidInput("missing_position", SEVERAL_PLACES)
    aim = position or places[rivals[-1][0]]
    nearest = [min(group, key=lambda cast: km_between(places[cast], aim)) for group in rivals]
    anchor = min(reversed(range(len(nearest))), key=lambda index: km_between(places[nearest[index]], aim))
    chain = {nearest[anchor].time: places[nearest[anchor]]}
    for onward in (nearest[anchor + 1 :], nearest[:anchor][::-1]):
        last = nearest[anchor]
        for cast in onward:
            reach = min(NEAR_KM + DRIFT_KM_PER_DAY * abs((cast.time - last.time) / DAY), FURTHEST_KM)
            if km_between(places[cast], places[last]) <= reach:
                chain[cast.time], last = places[cast], cast
    kept = [cast for cast in casts if cast not in places or chain.get(cast.time) == places[cast]]
    lat, lon = places[nearest[anchor]]
    findings.add(
        f"{{n}} of {len(casts):,} casts were taken at other places than the series at {lat:.3f},{lon:.3f}. "
        "They count only for positions near them.",
        len(casts) - len(kept),
    )
    return kept
