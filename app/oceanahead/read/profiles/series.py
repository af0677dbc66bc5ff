"""Casts gathered from any number of sources, on their way to one series of profiles."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.casts import Cast, stack
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.options import Box
from oceanahead.ocean.places import km_between, of_one_place
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.types import Float64Array, Mask, Times
from oceanahead.physics.seawater import SALINITIES, TEMPERATURES
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.cleaning import RawCast, clean_all


class Series:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.findings = Findings()
        self._clean: list[Cast] = []
        self._raw: list[RawCast] = []
        self._halves: dict[np.datetime64, tuple[RawCast, InvalidInput]] = {}

    def add(self, casts: Iterable[Cast]) -> None:
        self._clean += [cast for cast in casts if self._wanted(cast)]

    def add_raw(self, casts: Iterable[RawCast], lacking: InvalidInput | None = None) -> None:
        """`lacking` says what the casts miss, and is raised unless another source has the other half."""
        for cast in casts:
            if cast.lat is None and self.options.position:
                cast = replace(cast, lat=self.options.position[0], lon=self.options.position[1])
            if not self._wanted(cast):
                continue
            if lacking is None:
                self._raw.append(cast)
            elif (waiting := self._halves.pop(cast.time, None)) is None:
                self._halves[cast.time] = cast, lacking
            elif _complete_each_other(waiting[0], cast):
                self._raw.append(replace(cast, measured={**waiting[0].measured, **cast.measured}))
            else:
                raise lacking

    def in_period(self, time: Times) -> Mask:
        since, until = (np.datetime64(end, "s") for end in (self.options.since, self.options.until))
        return np.asarray(~((time < since) | (time > until)))

    def profiles(self) -> Profiles:
        for _, lacking in self._halves.values():
            raise lacking
        casts = self._clean + clean_all(self._raw, self.findings)
        if deepest := self.options.max_depth:
            casts = [_down_to(cast, deepest) for cast in casts if cast.depth[0] <= deepest]
        if not any(np.isfinite(cast.sound_speed).any() for cast in casts):
            cause = self.findings.losses or ("All lie below max_depth." if deepest else "There are no values.")
            raise InvalidInput("no_casts", f"No cast is left to use. {cause}")
        profiles = stack(of_one_place(casts, self.options.position, self.findings))
        if (given := self.options.position) and profiles.lat is not None and profiles.lon is not None:
            away = km_between(given, (profiles.lat, profiles.lon))
            self.findings.add(
                f"The data's own position, which is kept, is {away:,.0f} km from the one given.", away > 50
            )
        return replace(profiles, notes=self.findings.notes + profiles.notes)

    def _wanted(self, cast: Cast | RawCast) -> bool:
        options = self.options
        outside = (options.since or options.until) and not self.in_period(np.asarray(cast.time))
        if options.box and cast.lat is not None and cast.lon is not None:
            outside = outside or not in_box(options.box, cast.lat, cast.lon)
        if outside:
            self.findings.add(OUTSIDE)
        return not outside


OUTSIDE = "Dropped {n} profile(s) outside the dates or the box asked for."


def in_box(box: Box, lat: Float64Array | float, lon: Float64Array | float) -> Mask:
    south, west, north, east = box
    width = 360 if east - west >= 360 else (east - west) % 360
    return np.asarray((lat >= south) & (lat <= north) & ((lon - west) % 360 <= width))


def _down_to(cast: Cast, deepest: float) -> Cast:
    levels = int(np.searchsorted(cast.depth, deepest, "right"))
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
