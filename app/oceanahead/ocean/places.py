"""A series is of one place, or follows one drifting float: casts from elsewhere are kept beside it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from math import acos, cos, degrees, radians, sin

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import KM_PER_DEGREE
from oceanahead.ocean.casts import Cast, Stacked, stack
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.times import DAY

NEAR_KM, DRIFT_KM_PER_DAY, FURTHEST_KM = 300.0, 50.0, 1000.0

Position = tuple[float, float]


def km_between(a: Position, b: Position) -> float:
    north, other, east = radians(a[0]), radians(b[0]), radians(a[1] - b[1])
    return KM_PER_DEGREE * degrees(acos(max(-1, min(1, sin(north) * sin(other) + cos(north) * cos(other) * cos(east)))))


def gather(casts: Sequence[Cast], position: Position | None = None) -> Stacked:
    """Casts from any places as the series nearest `position`, which keeps the others as `elsewhere`."""
    findings = Findings()
    series = of_one_place(casts, position, findings)
    stacked, chosen = stack(series), set(series)
    elsewhere = tuple(cast for cast in casts if cast not in chosen)
    return replace(stacked, elsewhere=elsewhere, notes=findings.notes + stacked.notes)


def of_one_place(casts: Sequence[Cast], position: Position | None, findings: Findings) -> list[Cast]:
    """The casts that connect to the one nearest `position`, or to the latest."""
    places = {cast: (cast.lat, cast.lon) for cast in casts if cast.lat is not None and cast.lon is not None}
    if len(set(places.values())) < 2:
        return list(casts)
    ordered = sorted(places, key=lambda cast: cast.time)
    rivals = [list(group) for _, group in groupby(ordered, key=lambda cast: cast.time)]
    crowded = sum(len({places[cast] for cast in group}) > 1 for group in rivals)
    if position is None and crowded > len(rivals) / 2:
        raise InvalidInput(
            "missing_position", "The data hold profiles of several places at once. Pick one with position=LAT,LON."
        )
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
        "They count only for a position=LAT,LON near them.",
        len(casts) - len(kept),
    )
    return kept
