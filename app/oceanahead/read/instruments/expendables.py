"""XBTs and their kin, which go on logging after the wire breaks or the probe lands."""

from collections.abc import Mapping

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Float64Array, Indices
from oceanahead.physics import atlas
from oceanahead.read.options import ReadOptions

_ENTRY_DEPTH = 4.0
"""In metres: a probe has come to the water's temperature by then."""
_SETTLED = {"temperature": 0.1, "salinity": 0.2, "sound_speed": 0.5}
_SENSOR_RANGE = -2.15, 35.4
"""In °C. An open or shorted wire reads as one end of it."""
_M_S_FOR_EACH_DEGREE = 4.0
_CLEARLY_COLDER = 2.0
"""In °C. Where the atlas falls by this much over a stretch that the probe found constant, the probe had stopped."""


def falling(
    samples: Mapping[str, Float64Array], lat: float | None, lon: float | None, seabed: float, findings: Findings
) -> Indices:
    """The rows from when the probe has settled until it fails."""
    depth = samples.get("depth", samples.get("pressure"))
    part = next((part for part in ("temperature", "sound_speed") if part in samples), None)
    if depth is None or part is None:
        return np.empty(0, np.intp)
    values = samples[part]
    if part == "temperature":
        # The export fills what follows a failure with zeros.
        is_filler = (values == 0) & np.isnan(samples.get("sound_speed", values))
        values = np.where(is_filler | (values <= _SENSOR_RANGE[0]) | (values >= _SENSOR_RANGE[1]), np.nan, values)
    placed = np.flatnonzero((depth >= 0) & ~((seabed > 0) & (depth > seabed)))
    placed = placed[np.argsort(depth[placed], kind="stable")]
    rows = placed[np.isfinite(values[placed])]
    if len(rows) < 10:
        return rows
    rows = rows[_settled_from(depth[rows], {name: samples[name][rows] for name in samples.keys() & _SETTLED}) :]
    findings.add("Dropped {n} sample(s) taken as the probe entered the water.", (depth < depth[rows[0]]).sum())
    warmth = values if part == "temperature" else values / _M_S_FOR_EACH_DEGREE
    rows = rows[: _wire_break(depth[rows], warmth[rows], depth[placed[-1]])]
    rows = rows[: _landing(depth[rows], values[rows], part, lat, lon)]
    if lost := (depth > depth[rows[-1]]).sum():
        findings.add(
            f"Dropped {{n}} sample(s) below {depth[rows[-1]]:.0f} m, where the probe or its wire stopped.", lost
        )
    return rows


def with_salinity(
    cast: dict[str, Float64Array], lat: float | None, lon: float | None, options: ReadOptions, findings: Findings
) -> dict[str, Float64Array]:
    """An XBT measures temperature alone, and its file's speed rests on one assumed salinity."""
    if "temperature" not in cast or "depth" not in cast or not cast.keys().isdisjoint(("salinity", "conductivity")):
        return cast
    salinity = None if lat is None or lon is None else atlas.salinity(lat, lon, cast["depth"])
    if salinity is not None and not (options.prefer_measured and "sound_speed" in cast):
        findings.add("{n} XBT(s) measure no salinity: took the atlas's.")
        return {
            "depth": cast["depth"],
            "temperature": cast["temperature"],
            "salinity": np.asarray(salinity, np.float64),
        }
    if "sound_speed" in cast:
        way_out = "" if options.prefer_measured else " The atlas's needs a position at sea."
        findings.add("{n} XBT(s) keep their file's speed, which assumes a salinity." + way_out)
        return cast
    if lat is None:
        raise InvalidInput("missing_position", "An XBT needs the atlas's salinity: give the option position=LAT,LON.")
    raise InvalidInput("missing_variable", f"An XBT measures no salinity, and the atlas has no sea at {lat:g},{lon:g}.")


def _settled_from(depth: Float64Array, samples: Mapping[str, Float64Array]) -> int:
    """After the last sample near the surface that differs from the water just below."""
    below = min(int(np.searchsorted(depth, _ENTRY_DEPTH)), len(depth) - 5)
    differs = [~(np.abs(values[:below] - values[below]) <= _SETTLED[part]) for part, values in samples.items()]
    return int(np.flatnonzero(np.any(differs, axis=0)).max(initial=-1)) + 1


def _wire_break(depth: Float64Array, warmth: Float64Array, logged_to: float) -> int:
    """How many samples come before the values run away, as no water does, or leave the sensor's range for good."""
    before = np.interp(depth - 6, depth, warmth)
    # The upper sea has steep thermoclines, and inversions of a few degrees.
    most_rise, most_fall = np.where(depth < 250, 5, 1.5), np.where(depth < 250, np.inf, 2.5)
    ran_away = np.flatnonzero((warmth - before > most_rise) | (before - warmth > most_fall))
    # A single spike is the cleaning's business.
    lasting = ran_away[np.abs(warmth[np.minimum(ran_away + 4, len(depth) - 1)] - before[ran_away]) > 1]
    if not len(lasting) and logged_to - depth[-1] < 2:
        return len(depth)
    end = int(lasting[0]) if len(lasting) else len(depth) - 1
    # Back to where the values were last as steady as they had been above.
    steps = np.abs(np.diff(warmth[: end + 1]))
    steady = max(0.03, 4 * np.median(steps[-100:])) if len(steps) else 0
    while end > 3 and steps[end - 3 : end].max() > steady:
        end -= 1
    return end + 1


def _landing(depth: Float64Array, values: Float64Array, part: str, lat: float | None, lon: float | None) -> int:
    """How many samples come before the values stay constant, where the water would not."""

    def constant_from(within: float) -> int:
        from_the_end = values[::-1]
        spread = np.maximum.accumulate(from_the_end) - np.minimum.accumulate(from_the_end)
        return len(values) - int((spread <= within).sum())

    if part == "sound_speed":
        start = constant_from(0.15)  # Pressure alone adds more than this in 10 m.
        return start + 1 if depth[-1] - depth[start] > 40 else len(depth)
    nearly, exactly = constant_from(0.2), constant_from(0.025)
    if lat is not None and lon is not None:
        usual = atlas.columns(lat, lon)
        upper, lower = usual.at_depths(usual.temperature, depth[[nearly, -1]])[0]
        # A winter's mixed layer is constant too, but from the surface.
        if upper - lower > _CLEARLY_COLDER and nearly > 5 and depth[-1] - depth[nearly] > 100:
            return nearly + 1
        if upper - lower < _CLEARLY_COLDER / 2 and usual.at_depths(usual.filled, depth[[exactly]])[0, 0] < 0.5:
            return len(depth)  # The deep Mediterranean and the polar seas are as constant as that.
    return exactly + 1 if exactly > 5 and depth[-1] - depth[exactly] > 150 else len(depth)
