"""Surfacings from the sensors in a Slocum's binary files."""

import re
from collections.abc import Iterator
from math import nan
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.types import Float64Array
from oceanahead.read.gliders.dinkum import Segment
from oceanahead.read.gliders.magnetic import to_true_north
from oceanahead.read.gliders.surfacing import Surfacing, from_ddmm

SENSORS = ("m_present_time", "m_gps_lat", "m_gps_lon", "m_depth", "m_water_vx", "m_water_vy", "m_gps_mag_var")
_SHORTEST_DIVE = 5 * 60
_UNDER_WATER = 2.0
_STILL_AT_THE_SURFACE = 3600
_NAME = re.compile(r"(.+)-\d{4}-\d+-\d+-\d+")


class Logged(NamedTuple):
    """The little that surfacings need of one file."""

    dives: list[Surfacing]
    """With no currents yet: a current is often logged only in a later file."""
    last_fix: Surfacing | None
    currents: Float64Array
    """Rows of (time, m_water_vx, m_water_vy, m_gps_mag_var)."""


def logged_in(segment: Segment) -> Logged:
    sensors = segment.sensors
    if not sensors.keys() >= {"m_present_time", "m_gps_lat", "m_gps_lon"}:
        raise InvalidInput("no_fix", "It does not log m_gps_lat and m_gps_lon. Add them to the glider's sbdlist.dat.")
    glider = named[1] if (named := _NAME.fullmatch(segment.name)) else None
    time, lat, lon = (sensors[name].values for name in SENSORS[:3])
    is_fix = sensors["m_gps_lat"].updated & (np.abs(lat) <= 9000) & (np.abs(lon) <= 18000) & ((lat != 0) | (lon != 0))
    fixes = np.flatnonzero(is_fix & np.isfinite(time))

    def surfacing(cycle: int, start: float = nan) -> Surfacing:
        return Surfacing(time[cycle], from_ddmm(lat[cycle]), from_ddmm(lon[cycle]), start=start, glider=glider)

    # A file begins at the surface just before a dive, so a dive is a gap in its fixes.
    before = np.r_[0, fixes[:-1]][: len(fixes)]
    is_gap = time[fixes] - time[before] > _SHORTEST_DIVE
    depth = sensors["m_depth"].values if "m_depth" in sensors else np.full(len(time), np.inf)
    dives = [
        surfacing(up, time[down])
        for down, up in zip(before[is_gap], fixes[is_gap], strict=True)
        if (depth[down:up] > _UNDER_WATER).any()
    ]
    return Logged(dives, surfacing(fixes[-1]) if len(fixes) else None, _currents(segment))


def surfacings_of(files: list[Logged]) -> Iterator[Surfacing]:
    """Each dive gets the first current that was logged after it, since many files log it only now and then."""
    dives = sorted({dive.time: dive for file in files for dive in file.dives}.values(), key=lambda dive: dive.time)
    currents = np.concatenate([file.currents for file in files])
    currents = currents[np.argsort(currents[:, 0], kind="stable")]
    for index, dive in enumerate(dives):
        row = int(np.searchsorted(currents[:, 0], dive.time))
        next_time = dives[index + 1].time if index + 1 < len(dives) else np.inf
        if row == len(currents) or currents[row, 0] >= min(next_time, dive.time + _STILL_AT_THE_SURFACE):
            yield dive
            continue
        _, u, v, variation = currents[row]
        is_new = (u, v) != (tuple(currents[row - 1, 1:3]) if row else (0, 0))
        yield to_true_north(dive._replace(u=u, v=v), variation) if is_new else dive
    # Each glider's latest fix, unless it is only the end of its last surfacing.
    fixes = sorted((file.last_fix for file in files if file.last_fix), key=lambda fix: fix.time)
    for fix in {fix.glider: fix for fix in fixes}.values():
        if not dives or fix.glider != dives[-1].glider or fix.time > dives[-1].time + _STILL_AT_THE_SURFACE:
            yield fix._replace(start=fix.time)


def has_variation(files: list[Logged]) -> bool:
    return all(np.isfinite(file.currents[:, 3]).all() for file in files)


def _currents(segment: Segment) -> Float64Array:
    sensors = segment.sensors
    if not sensors.keys() >= {"m_water_vx", "m_water_vy"}:
        return np.empty((0, 4))
    time = sensors["m_present_time"].values
    variation = sensors["m_gps_mag_var"].values if "m_gps_mag_var" in sensors else np.full(len(time), nan)
    # Zero is what the sensor holds until the receiver has given a variation.
    columns = time, sensors["m_water_vx"].values, sensors["m_water_vy"].values, np.where(variation == 0, nan, variation)
    logged = sensors["m_water_vx"].updated | (np.arange(len(time)) == 0)
    rows = np.column_stack([column[logged] for column in columns])
    return np.asarray(rows[np.isfinite(rows[:, :3]).all(axis=1)])
