"""A site's casts, each kept on depths and at a place of its own."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.sound.cadence import CADENCE_PROFILES
from oceanahead.ocean.casts import Cast, every_cast
from oceanahead.ocean.places import DRIFT_KM_PER_DAY, FURTHEST_KM, NEAR_KM, km_between
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Times
from oceanahead.sites.changes import Changes, check_times
from oceanahead.storage.packing import Arrays
from oceanahead.storage.site_data import SiteData
from oceanahead.storage.timelines import Record

MOST_LEVELS = 20_000
MOST_CASTS_AT_ONCE = 500
# Two casts of one time, with other values, are one cast revised unless they are further apart than this.
_SAME_STATION_KM = 1.0
_SAME_POSITION_KM = 0.001
# A file read for another position gives other numbers: gravity changes its depths by up to this share, and the local
# seawater its speeds by so many m/s. An XBT's change more, as it takes the salinity of the place.
_DEPTH_CHANGE, _SPEED_CHANGE, _XBT_CHANGE = 0.006, 0.05, 1.5


def casts_of(record: Record) -> list[Cast]:
    arrays, casts = record.arrays, list[Cast]()
    while f"depth{(suffix := _suffix(len(casts)))}" in arrays:
        position = arrays[f"position{suffix}"].tolist() if f"position{suffix}" in arrays else ()
        casts.append(Cast(record.time, arrays[f"depth{suffix}"], arrays[f"sound_speed{suffix}"], *position))
    return casts


def casts_at(site: SiteData, times: Times) -> list[Cast]:
    records = site.observations.at(times)
    return [cast for time in times for cast in casts_of(records[time])]


def km_apart(a: Cast, b: Cast) -> float:
    """Zero if either has no position."""
    if a.lat is None or a.lon is None or b.lat is None or b.lon is None:
        return 0.0
    return 0.0 if (a.lat, a.lon) == (b.lat, b.lon) else km_between((a.lat, a.lon), (b.lat, b.lon))


def is_within_reach(cast: Cast, other: Cast) -> bool:
    """Whether a ship at work in one area, or one drifting float, could have taken both."""
    days = (cast.time - other.time) / DAY
    return km_apart(cast, other) <= min(NEAR_KM + DRIFT_KM_PER_DAY * abs(days), FURTHEST_KM if days >= 0 else inf)


def keep_casts(site: SiteData, profiles: Profiles) -> Changes:
    changes, every = Changes(), every_cast(profiles)
    casts = sorted((cast for cast in every if np.isfinite(cast.sound_speed).any()), key=lambda cast: cast.time)
    if not casts:
        raise InvalidInput("no_data", "Every sound speed in the push is missing.")
    if len(casts) < len(every):
        changes.notes.append(f"Left out {len(every) - len(casts)} profile(s) with no value.")
    check_times(np.array([cast.time for cast in casts]), 1, "A site keeps observations: check the date.")
    if max(len(cast.depth) for cast in casts) > MOST_LEVELS:
        raise TooLarge("too_large", f"A site keeps casts of up to {MOST_LEVELS:,} levels. Thin these out.")
    by_time = defaultdict(list)
    for cast in casts:
        by_time[cast.time].append(cast)

    untouched = casts_at(site, site.observations.newest_times(CADENCE_PROFILES))
    stored, merged = site.observations.at(list(by_time)), {}
    for time, pushed in by_time.items():
        before = changes.unchanged
        merged[time] = _merged(casts_of(stored[time]) if time in stored else [], pushed, changes)
        if changes.unchanged - before == len(pushed):
            del merged[time]
    # A cast whose position is being corrected does not say where the site is.
    untouched = [
        cast
        for cast in untouched
        if cast.time not in merged or any(km_apart(cast, kept) <= _SAME_POSITION_KM for kept in merged[cast.time])
    ]
    _check_area(casts, untouched)
    site.observations.put({time: _arrays(together) for time, together in merged.items()})
    return changes


def _merged(stored: list[Cast], pushed: list[Cast], changes: Changes) -> list[Cast]:
    """The casts of one time, once each of the `pushed` has replaced the stored one that it revises, or been added."""
    _check_count(pushed)
    merged, unmatched = list(stored), set(range(len(stored)))
    for cast in pushed:
        likeness = {row: (not _same_values(cast, stored[row]), km_apart(cast, stored[row])) for row in unmatched}
        candidates = [
            row
            for row, (differs, km) in likeness.items()
            if not differs or km <= _SAME_STATION_KM or (len(pushed) == 1 and _is_moved(cast, stored[row]))
        ]
        if not candidates:
            merged.append(cast)
            changes.added.append(cast.time)
            continue
        unmatched.remove(row := min(candidates, key=likeness.__getitem__))
        (differs, km), earlier = likeness[row], stored[row]
        if differs or km > _SAME_POSITION_KM or (earlier.lat is None and cast.lat is not None):
            merged[row] = replace(cast, lat=earlier.lat, lon=earlier.lon) if cast.lat is None else cast
            changes.revised.append(cast.time)
        else:
            changes.unchanged += 1
    _check_count(merged)
    return merged


def _check_count(casts: Sequence[Cast]) -> None:
    if len(casts) > MOST_CASTS_AT_ONCE:
        raise TooLarge(
            "too_large",
            f"A site keeps up to {MOST_CASTS_AT_ONCE} casts of one time, and {describe(casts[0].time)} has "
            f"{len(casts):,}. Crop with box.",
        )


def _check_area(pushed: Sequence[Cast], stored: Iterable[Cast]) -> None:
    """The last of the `pushed` must connect to the site's casts, by itself or through those before it."""
    if not (placed := [cast for cast in stored if cast.lat is not None]):
        return
    connected = deque[Cast](maxlen=CADENCE_PROFILES)
    for cast in pushed:
        if any(is_within_reach(cast, other) for other in (*reversed(connected), *reversed(placed))):
            connected.append(cast)
    if not connected or connected[-1].time != pushed[-1].time:
        last, newest = pushed[-1], placed[-1]
        raise InvalidInput(
            "wrong_site",
            f"The cast of {describe(last.time)} is {km_apart(last, newest):,.0f} km from the site's newest, which is "
            f"at {newest.lat:.3f},{newest.lon:.3f}. Check its position, or push it to another site.",
        )


def _suffix(number: int) -> str:
    return f".{number}" if number else ""


def _arrays(casts: Sequence[Cast]) -> Arrays:
    arrays: Arrays = {}
    for number, cast in enumerate(casts):
        position = {} if cast.lat is None else {"position": np.array([cast.lat, cast.lon], np.float64)}
        named: Arrays = {"depth": cast.depth, "sound_speed": cast.sound_speed, **position}
        arrays |= {name + _suffix(number): values for name, values in named.items()}
    return arrays


def _same_values(a: Cast, b: Cast) -> bool:
    """Whether two casts measured the same. Empty levels follow the other casts in a push."""
    in_a, in_b = np.isfinite(a.sound_speed), np.isfinite(b.sound_speed)
    return np.array_equal(a.sound_speed[in_a], b.sound_speed[in_b]) and np.array_equal(a.depth[in_a], b.depth[in_b])


def _is_moved(a: Cast, b: Cast) -> bool:
    """Whether two casts of one time differ only as one file does when it is read for two positions."""
    a, b = a.without_gaps(), b.without_gaps()
    if not np.isclose(a.depth[-1], b.depth[-1], rtol=_DEPTH_CHANGE):
        return False
    on_b = np.interp(b.depth, a.depth * (b.depth[-1] / a.depth[-1] if a.depth[-1] else 1), a.sound_speed)
    # Many places can share a round time, as a model's cells do, but hardly the very second and nearly the same water.
    is_round_time = a.time == a.time.astype("datetime64[m]")
    return bool(np.quantile(abs(on_b - b.sound_speed), 0.9) <= (_SPEED_CHANGE if is_round_time else _XBT_CHANGE))
