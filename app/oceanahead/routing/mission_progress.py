"""Which of a mission's stations a glider has been to, told from its fixes alone."""

from typing import NamedTuple

import numpy as np

from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.times import HOUR, SECOND, describe
from oceanahead.ocean.track import ComplexArray, Track, offset
from oceanahead.ocean.types import Float64Array, Mask
from oceanahead.routing.mission_options import Mission, Station
from oceanahead.routing.options import USUAL_RADIUS
from oceanahead.routing.trip import SHORTEST_STAGE

RADII_HELD = 2
"""A station is held while the glider stays within this many radii of it."""
_SPEED_TOLERANCE = 1.08
_DIVES_TO_SETTLE, _DIVES_REMEMBERED = 20, 200
_LONGEST_DIVE_SECONDS = 13 * 3600
"""Between fixes that are further apart, the glider could have been almost anywhere."""


class Progress(NamedTuple):
    passed: list[tuple[Station, np.datetime64]]
    """The first stations, each with when it was reached."""
    holding_since: np.datetime64 | None
    """When the next station was reached, if its hold has begun."""
    warnings: list[str]


def progress_of(mission: Mission, track: Track, now: np.datetime64) -> Progress:
    """Of the stations that are not marked as passed. They count only in order, so a mission may end where it began."""
    stations = [station for station in mission.stations if not station.passed]
    radius, speed = mission.radius or USUAL_RADIUS, _speeds_so_far(track, mission.speed)
    after = track.time[0] if mission.begins is None else np.datetime64(mission.begins, "s")
    passed: list[tuple[Station, np.datetime64]] = []
    circling = np.zeros(len(track), bool)
    for station in stations:
        # Being at one station must not count as being at its neighbour too.
        apart = float(abs(offset(*passed[-1][0].place, *station.place))) if passed else np.inf
        near = radius if mission.radius or apart < SHORTEST_STAGE else min(radius, apart / 3)
        arrival = first_visit(track, station.place, near, speed, after, circling)
        if arrival is None:
            break
        if (now - arrival) / HOUR < station.hold_hours:
            return Progress(passed, arrival, [])
        passed.append((station, arrival))
        after = arrival + round(3600 * station.hold_hours) * SECOND
        if station.hold_hours:
            circling = np.abs(offset(*station.place, track.lat, track.lon)) <= RADII_HELD * radius

    left = stations[len(passed) :]
    visit = first_visit(track, left[1].place, radius, speed, after, circling) if len(left) > 1 else None
    # A glider that was there from the start has skipped nothing.
    if visit is None or visit <= after + HOUR:
        return Progress(passed, None, [])
    warning = (
        f"The glider was at {left[1].name} at {describe(visit.astype('datetime64[m]'))}, but the logs show no visit "
        f"to {left[0].name} before that, so it goes there next. To skip {left[0].name}, give it passed = true."
    )
    return Progress(passed, None, [warning])


def _speeds_so_far(track: Track, usual: float) -> Float64Array:
    """For each dive, the speed as measured by its end. With today's, a new dive could undo a station's visit."""
    speeds, speed = np.empty(len(track) - 1), usual
    for dive in range(len(speeds)):
        if dive < _DIVES_TO_SETTLE or dive % _DIVES_TO_SETTLE == 0:
            speed = track.rows(slice(max(0, dive - _DIVES_REMEMBERED), dive + 2)).speed or speed
        speeds[dive] = speed
    return speeds


def first_visit(
    track: Track, place: Place, radius: float, speed: Float64Array, after: np.datetime64, circling: Mask
) -> np.datetime64 | None:
    """When the glider first came within `radius` metres of `place`, at or after `after`. None if it has not.

    A glider turns at a station under water, so the line between two fixes cuts that corner. A dive also counts
    if its length fits a way through the station, and it ends beyond the station or is too long to have been straight.
    Not so between fixes that are `circling` at a held station: such a dive fits a way through anything near.
    """
    fixes = offset(*place, track.lat, track.lon)
    if len(track) == 1 or after >= track.time[-1]:
        return track.time[-1] if after <= track.time[-1] and abs(fixes[-1]) <= radius else None
    before, move = fixes[:-1], np.diff(fixes)
    seconds = np.diff(track.time) / SECOND
    current = np.nan_to_num(track.current[1:])

    with np.errstate(all="ignore"):
        earliest = np.clip((after - track.time[:-1]) / SECOND / seconds, 0, 1)
        nearest = np.clip(np.nan_to_num(-_dot(before, move) / np.abs(move) ** 2), earliest, 1)
        crosses = np.abs(before + nearest * move) <= radius

        inward = before * (radius / np.abs(before) - 1)
        onward = move - inward
        to_station = _seconds_to_go(inward, current, speed)
        detour = to_station + _seconds_to_go(onward, current, speed)
        has_turned = np.abs(detour - seconds) < np.abs(_seconds_to_go(move, current, speed) - seconds)
        turns = (
            (np.abs(before) > radius)
            & ~(circling[:-1] & circling[1:])
            & (seconds <= _LONGEST_DIVE_SECONDS)
            & (detour <= _SPEED_TOLERANCE * seconds)
            & (to_station >= earliest * detour)
            & (has_turned | (_dot(inward, onward) > 0))
        )
        share = np.clip(np.where(turns, to_station / detour, nearest), earliest, 1)

    visits = np.flatnonzero((crosses | turns) & (track.time[1:] > after))
    if not len(visits):
        return None
    dive = visits[0]
    visit: np.datetime64 = track.time[dive] + round(share[dive] * seconds[dive]) * SECOND
    return visit


def _dot(a: ComplexArray, b: ComplexArray) -> Float64Array:
    return np.asarray((a * b.conj()).real)


def _seconds_to_go(move: ComplexArray, current: ComplexArray, speed: Float64Array) -> Float64Array:
    """In a steady current; infinite where the glider cannot make good that course."""
    along, squared = _dot(move, current), np.abs(move) ** 2
    progress = along + np.sqrt(along**2 + (speed**2 - np.abs(current) ** 2) * squared)
    return np.where(progress > 0, squared / progress, np.inf)
