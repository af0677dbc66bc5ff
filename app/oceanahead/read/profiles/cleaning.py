"""Raw casts, with their soak, up leg, repeats and spikes, into clean ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.ocean.axes import check_range
from oceanahead.ocean.casts import FINEST_SPACING, Cast, finest_bins
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.times import describe
from oceanahead.ocean.types import Float64Array, Mask, Values
from oceanahead.physics.seawater import TEMPERATURES, Measured
from oceanahead.read.profiles import measurements

MOST_CASTS = 20_000
MOST_SAMPLES_KEPT = 2_500
SMALLEST_SPIKE = 3.0
"""In m/s."""
SHORTEST_CAST = 0.5
"""Metres from top to bottom."""
_THERMOCLINE_DEPTH = 200.0
_LARGEST_SHALLOW_JUMP, _LARGEST_DEEP_JUMP = 25.0, 10.0
"""In m/s, between a cast's end and the sample beside it."""
_STEEPEST_THERMOCLINE, _STEEPEST_ELSEWHERE = 3.0, 0.2
"""In m/s for each metre."""


@dataclass(frozen=True, eq=False)
class RawCast:
    """Samples in the order they were taken: `depth` or `pressure`, and what gives sound speed."""

    time: np.datetime64
    measured: Measured
    lat: float | None = None
    lon: float | None = None


def check_count(casts: int) -> None:
    if casts > MOST_CASTS:
        raise TooLarge("too_large", f"There are {casts:,} casts, and the limit is {MOST_CASTS:,}. Send fewer.")


def clean_all(raw: Sequence[RawCast], findings: Findings, *, prefer_measured: bool | None = None) -> list[Cast]:
    """The casts that have something left once cleaned. `prefer_measured` keeps their own speeds over TEOS-10's."""
    check_count(len(raw))
    casts: list[Cast] = []
    failed = 0
    for cast in _with_positions(raw, findings):
        try:
            casts += filter(None, [_clean(cast, findings, bool(prefer_measured), alone=len(raw) == 1)])
        except InvalidInput as error:
            # A few casts of nonsense are a failing sensor; many are wrong units.
            failed += 1
            if not error.code.startswith("impossible") or 4 * failed > len(raw):
                raise InvalidInput(error.code, f"The cast of {describe(cast.time)}: {error.detail}") from None
    findings.add("Dropped {n} cast(s) whose values are mostly impossible.", failed)
    return casts


def _with_positions(raw: Sequence[RawCast], findings: Findings) -> list[RawCast]:
    """A cast with no position takes that of the one before it, or else of the first that has one."""
    ordered = sorted(raw, key=lambda cast: cast.time)
    placed = next((cast for cast in ordered if cast.lat is not None), None)
    for index, cast in enumerate(ordered):
        if cast.lat is not None:
            placed = cast
        elif placed:
            ordered[index] = replace(cast, lat=placed.lat, lon=placed.lon)
            findings.add("{n} cast(s) have no position, and took that of a neighbour in time.")
    return ordered


def _clean(raw: RawCast, findings: Findings, prefer_measured: bool, *, alone: bool) -> Cast | None:
    if raw.lat is not None and raw.lon is not None:
        check_range("lat", raw.lat)
        check_range("lon", raw.lon)
    depth = measurements.depths(raw.measured, raw.lat, findings)
    rows = np.flatnonzero(np.isfinite(depth))
    # A speed sensor reads nothing in air, so its short dip is of water. Among other casts it would only mislead.
    is_surface_dip = alone and len(rows) >= 5 and raw.measured.keys() == {"depth", "sound_speed"}
    if len(rows) < 2 or np.ptp(depth[rows]) < (FINEST_SPACING if is_surface_dip else SHORTEST_CAST):
        findings.add("Dropped {n} cast(s) of one point, or with no range of depth, as in air or at the surface.")
        return None
    rows = rows[_one_leg(depth[rows], findings)]
    taken = depth[rows]
    rows = rows[np.argsort(taken, kind="stable")]
    depth = depth[rows]
    measured: Measured = {name: values[rows] for name, values in raw.measured.items()}
    if not (is_open := measurements.without_contact(measured, depth, findings)).all():
        depth, measured = depth[is_open], {name: values[is_open] for name, values in measured.items()}
    measured = measurements.drop_zero_fills(measured, depth, findings)
    if prefer_measured and np.isfinite(measured.get("sound_speed", np.nan)).any():
        measured = {name: values for name, values in measured.items() if name not in TEMPERATURES}
    speed = measurements.sound_speeds(measured, depth, raw.lat, raw.lon, findings)
    if np.isnan(speed).all():
        return None
    _check_one_cast(taken, depth, speed)
    depth, speed = _merged(depth, _despiked(depth, speed, findings), findings)
    if np.isfinite(speed).sum() < 2:
        findings.add("Dropped {n} cast(s) with only one good point.")
        return None
    return Cast(raw.time, depth, speed, raw.lat, raw.lon)


def _one_leg(depth: Float64Array, findings: Findings) -> slice:
    """The way down without its soak; the way up where that alone was logged. Shuffled samples all stay."""
    if len(depth) < 5 or (depth[1:] > depth[:-1]).all():
        return slice(None)
    turn = int(depth.argmax())
    down, up = depth[: turn + 1], depth[turn:]
    span = np.ptp(depth)
    if _is_leg(down, span):
        start = _after_soak(down)
        stop = turn + 1 if _is_leg(up[::-1], 0) else len(depth)
        findings.add("Dropped {n} sample(s) taken on deck or during the soak.", start)
        findings.add("Kept the way down, and left out {n} sample(s) of the way up.", len(depth) - stop)
        return slice(start, stop)
    return slice(None)


def _is_leg(depth: Float64Array, span: float) -> bool:
    """Whether the samples are a path downwards through most of `span`, rather than in no order."""
    steps = np.diff(depth)
    if len(steps) < 2 or np.ptp(depth) < 0.7 * span:
        return False
    if len(steps) < 20:
        return bool((steps >= 0).all() and (span > 0 or steps.max() < 0.75 * steps.sum()))
    return bool(-steps.min() <= 0.1 * np.ptp(depth) + 0.5 and np.abs(steps).mean() < 0.08 * np.ptp(depth))


def _after_soak(down: Float64Array) -> int:
    """A soak is a dip and a return to near the surface, or a long wait there."""
    top = down[: int((down > min(25, 0.7 * down[-1])).argmax())]
    if len(top) < 10:
        return 0
    risen = np.where(top < 5, np.maximum.accumulate(top) - top, 0)
    if risen.max() > 2:
        return len(top) - 1 - int(risen[::-1].argmax())
    layers = (top * 4).astype(np.intp)
    stay = np.bincount(layers)
    waits = np.flatnonzero(stay[:20] >= max(20, 10 * np.median(np.unique((down * 4) // 1, return_counts=True)[1])))
    return int(np.flatnonzero(layers == waits[-1])[-1]) if len(waits) else 0


def _despiked(depth: Float64Array, speed: Values, findings: Findings) -> Values:
    speed = speed.copy()
    # A spike either begins or ends with a steep rise, which most casts do not have.
    rises = (np.diff(speed[np.isfinite(speed)]) > SMALLEST_SPIKE).any()
    for test in (_spikes, _double_spikes, _bad_ends) if rises else (_bad_ends,):
        known = np.flatnonzero(np.isfinite(speed))
        if len(known) >= 5 and (found := test(depth[known], speed[known])).any():
            speed[known[found]] = np.nan
            findings.add("Dropped {n} spike(s).", found.sum())
    return speed


def _spikes(depth: Float64Array, speed: Values, least: float = SMALLEST_SPIKE) -> Mask:
    """Samples further outside both neighbours than the water around them varies."""
    steps = np.abs(np.diff(speed, prepend=speed[0], append=speed[-1]))
    across = np.abs(speed[2:] - speed[:-2]) / 2
    outside = np.abs(speed[1:-1] - (speed[2:] + speed[:-2]) / 2) - across
    allowed = least + 0.03 * (depth[2:] - depth[:-2]) + across + (steps[:-3] + steps[3:]) / 2
    return np.concatenate([[False], outside > allowed, [False]])


def _double_spikes(depth: Float64Array, speed: Values) -> Mask:
    found = np.zeros(len(depth), bool)
    for first in (0, 1) if len(depth) >= 10 else ():
        found[first::2] = _spikes(depth[first::2], speed[first::2], least=15)
    return found


def _bad_ends(depth: Float64Array, speed: Values) -> Mask:
    """Speed may fall fast through a shallow thermocline, but it never jumps up, nor falls fast at depth."""
    found = np.zeros(len(depth), bool)
    for end, upper, inner in ((0, 0, 1), (-1, -2, -3)):
        gap, step = depth[upper + 1] - depth[upper], speed[upper + 1] - speed[upper]
        may_be_thermocline = step < 0 and depth[upper] < _THERMOCLINE_DEPTH
        jump = _LARGEST_SHALLOW_JUMP if may_be_thermocline or end == 0 else _LARGEST_DEEP_JUMP
        gradient = _STEEPEST_THERMOCLINE if may_be_thermocline else _STEEPEST_ELSEWHERE
        next_step = abs(speed[inner + 1] - speed[inner])
        found[end] = abs(step) > jump + gradient * gap + 2 * next_step
    return found


def _merged(depth: Float64Array, speed: Values, findings: Findings) -> tuple[Float64Array, Values]:
    """The mean at each depth or, in a very dense cast, in each thin layer."""
    gaps = np.diff(depth)
    if len(depth) > MOST_SAMPLES_KEPT or (len(depth) > 50 and (gaps < FINEST_SPACING / 2).mean() > 0.6):
        new = np.diff(finest_bins(depth)) > 0
        new[-1] = gaps[-1] > 0
        sentence = "Averaged {n} dense sample(s) into their neighbours."
    elif (new := gaps > 0).all():
        return depth, speed
    else:
        sentence = "Merged {n} sample(s) at repeated depths."
    findings.add(sentence, (~new).sum())
    layer, known = np.append(0, np.cumsum(new)), np.isfinite(speed)
    counts = np.bincount(layer, known)
    mean = np.bincount(layer, np.where(known, speed, 0)) / np.where(counts, counts, np.nan)
    starts, stops = np.append(True, new), np.append(new, True)
    return (depth[starts] + depth[stops]) / 2, mean.astype(np.float32)


def _check_one_cast(taken: Float64Array, depth: Float64Array, speed: Values) -> None:
    """Most depths twice over, with other values, is two casts under one time: their mean would be neither."""
    if not (repeated := depth[1:] == depth[:-1]).any():
        return
    differing = (repeated & (np.abs(np.diff(speed)) > 0.05)).sum()
    is_one_pass = _is_leg(taken, np.ptp(taken)) or _is_leg(taken[::-1], np.ptp(taken))
    if differing >= 2 and differing > 0.6 * (len(depth) - repeated.sum()) and not is_one_pass:
        raise InvalidInput("repeated_time", "Its depths are given twice, with different values. Keep one cast.")
