"""Casts collected from any number of sources, on their way to one series of profiles."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import SAME_METRES, within_latitudes, within_longitudes
from oceanahead.ocean.casts import Cast, every_cast
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.places import gather
from oceanahead.ocean.profiles import Profiles
from oceanahead.physics.seawater import SALINITIES, TEMPERATURES
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.cleaning import RawCast, clean_all
from oceanahead.read.profiles.legs import without_false_depths

OUTSIDE = "Dropped {n} profile(s) outside the dates or the box asked for."


class CastCollector:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.findings = Findings()
        self._clean: list[Cast] = []
        self._raw: list[RawCast] = []
        self._halves: dict[np.datetime64, tuple[RawCast, InvalidInput]] = {}

    def add(self, casts: Iterable[Cast]) -> None:
        self._clean += [cast for cast in casts if self._is_wanted(cast)]

    def add_raw(self, casts: Iterable[RawCast], lacking: InvalidInput | None = None) -> None:
        """`lacking` says what the casts miss, and is raised unless another source has the other half."""
        for cast in casts:
            if cast.lat is None and self.options.position:
                cast = replace(cast, lat=self.options.position[0], lon=self.options.position[1])
            if not self._is_wanted(cast):
                continue
            cast = replace(cast, measured=without_false_depths(cast.measured, self.findings))
            if lacking is None:
                self._raw.append(cast)
            elif (waiting := self._halves.pop(cast.time, None)) is None:
                self._halves[cast.time] = cast, lacking
            elif _complete_each_other(waiting[0], cast):
                self._raw.append(replace(cast, measured={**waiting[0].measured, **cast.measured}))
            else:
                raise lacking

    def profiles(self) -> Profiles:
        for _, lacking in self._halves.values():
            raise lacking
        casts = self._clean + clean_all(self._raw, self.findings, prefer_measured=self.options.prefer_measured)
        if deepest := self.options.max_depth:
            casts = [_down_to(cast, deepest) for cast in casts if cast.depth[0] <= deepest + SAME_METRES]
        if not any(np.isfinite(cast.sound_speed).any() for cast in casts):
            cause = self.findings.losses or ("All lie below max_depth." if deepest else "There are no values.")
            raise InvalidInput("no_casts", f"No cast is left to use. {cause}")
        if self.options.cast_time:
            if len(casts) > 1:
                raise InvalidInput("bad_option", f"cast_time is for one cast, and the data hold {len(casts):,}.")
            casts = [replace(casts[0], time=np.datetime64(self.options.cast_time, "s"))]
        position = self.options.position
        if position is None and self.options.wants_every_place:
            position = next(((c.lat, c.lon) for c in reversed(casts) if c.lat is not None and c.lon is not None), None)
        profiles = gather(casts, position)
        return replace(profiles, notes=self.findings.notes + profiles.notes)

    def _is_wanted(self, cast: Cast | RawCast) -> bool:
        options = self.options
        time = np.datetime64(options.cast_time) if options.cast_time else cast.time
        is_wanted = not (options.since or options.until) or bool(options.in_period(np.asarray(time)))
        if is_wanted and options.box and cast.lat is not None and cast.lon is not None:
            lat, lon = np.asarray(cast.lat), np.asarray(cast.lon)
            is_wanted = bool(within_latitudes(lat, options.box) & within_longitudes(lon, options.box))
        self.findings.add(OUTSIDE, not is_wanted)
        return is_wanted


def cropped(profiles: Profiles, options: ReadOptions) -> Profiles:
    """Profiles that are already read, cut as files are."""
    collector = CastCollector(options)
    collector.add(every_cast(profiles))
    kept = collector.profiles()
    return replace(kept, notes=tuple(dict.fromkeys(profiles.notes + kept.notes)))


def _down_to(cast: Cast, deepest: float) -> Cast:
    levels = int(np.searchsorted(cast.depth, deepest + SAME_METRES, "right"))
    return replace(cast, depth=cast.depth[:levels], sound_speed=cast.sound_speed[:levels])


def _complete_each_other(a: RawCast, b: RawCast) -> bool:
    """Providers often put temperature in one file and salinity in another."""
    names, shared = {*a.measured, *b.measured}, a.measured.keys() & b.measured.keys()
    return (
        (a.lat, a.lon) == (b.lat, b.lon)
        and not (names.isdisjoint(TEMPERATURES) or names.isdisjoint(SALINITIES))
        and bool(shared)
        and all(np.array_equal(a.measured[name], b.measured[name], equal_nan=True) for name in shared)
    )
