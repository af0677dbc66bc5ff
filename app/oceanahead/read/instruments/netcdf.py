"""Profilers that write NetCDF: Turo's XBT recorders and the Seaglider's basestation."""

from contextlib import suppress

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Float64Array
from oceanahead.read import cf
from oceanahead.read.instruments.recording import Recording, in_units
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.cleaning import RawCast
from oceanahead.read.profiles.text import position
from oceanahead.read.variables import Contents, Variable

# For each quantity, its variables, best first. The science sensors often have a clock of their own.
_TURO = {
    "depth": ("depth",),
    "temperature": ("procTemperature", "temperature"),
    "sound_speed": ("derivedProcSoundSpeed", "derivedSoundSpeed"),
}
_SEAGLIDER = {
    "pressure": ("ctd_pressure", "pressure"),
    "depth": ("ctd_depth", "depth"),
    "temperature": ("temperature",),
    "salinity": ("salinity",),
    "sound_speed": ("sound_velocity",),
}
_SEAGLIDER_BAD = (b"3", b"4", b"6", b"9")


def read_turo(dataset: Contents, options: ReadOptions, findings: Findings) -> Recording:
    held = dataset.variables
    samples = _samples(dataset, _TURO, held["resistance"].size, options, findings)
    if not samples.keys() >= {"depth", "temperature"} or "time" not in held:
        raise InvalidInput(
            "missing_variable", "This seems to be a Turo XBT drop, without its depth, temperature or time."
        )
    seabed = np.nan
    with suppress(ValueError, TypeError):
        seabed = float(dataset.attrs.get("WaterDepth", np.nan))
    time = cf.times(held["time"]).ravel()[0]
    fix = (float(_flat(held[name])[0]) if name in held else None for name in ("latitude", "longitude"))
    return Recording(samples, None if np.isnat(time) else time, position(*fix), expendable=True, seabed=seabed)


def seaglider_casts(dataset: Contents, options: ReadOptions, findings: Findings) -> list[RawCast]:
    """The dive and the climb, each at the time and place of its middle."""
    held, count = dataset.variables, dataset.variables["temperature"].size
    samples = _samples(dataset, _SEAGLIDER, count, options, findings)
    clock = next((held[name] for name in ("ctd_time", "time") if name in held and held[name].size == count), None)
    vertical = samples.get("pressure", samples.get("depth"))
    if clock is None or vertical is None or "salinity" not in samples:
        raise InvalidInput("missing_variable", "This Seaglider dive has no time, depth or salinity for its CTD.")
    time = cf.times(clock)
    is_bad = np.isnat(time) | np.isnan(vertical)
    for flags in (held[name] for name in ("temperature_qc", "salinity_qc", "ctd_pressure_qc") if name in held):
        letters = b"".join(np.ravel(cf.stored(flags)).astype("S"))
        is_bad |= len(letters) == count and np.isin(np.frombuffer(letters, "S1"), _SEAGLIDER_BAD)
    findings.add("Dropped {n} sample(s) by their quality flags.", is_bad.sum())
    rows = np.flatnonzero(~is_bad)
    casts = []
    for leg in filter(len, np.split(rows, [vertical[rows].argmax() + 1]) if len(rows) else ()):
        middle = int(leg[len(leg) // 2])
        fix = position(*(_fix(dataset, name, middle, count) for name in ("lat", "lon")))
        casts.append(RawCast(time[middle], {part: values[leg] for part, values in samples.items()}, *fix))
    return casts


def _samples(
    dataset: Contents,
    known: dict[str, tuple[str, ...]],
    count: int,
    options: ReadOptions,
    findings: Findings,
) -> dict[str, Float64Array]:
    held, stated = dataset.variables, options.variables or {}
    found: dict[str, Variable] = {}
    for part, candidates in known.items():
        for name in (stated[part],) if part in stated else candidates:
            if name in held and held[name].size == count and np.isfinite(_flat(held[name])).any():
                found.setdefault(part, held[name])
    units = {part: cf.text(variable, "units") for part, variable in found.items()}
    return in_units({part: _flat(variable) for part, variable in found.items()}, units, options, findings)


def _fix(dataset: Contents, axis: str, row: int, count: int) -> float | None:
    """By dead reckoning, or else from the GPS as the dive began or ended."""
    held = dataset.variables
    reckoned = held.get({"lat": "latitude", "lon": "longitude"}[axis])
    if reckoned is not None and reckoned.size == count and np.isfinite(degrees := _flat(reckoned)[row]):
        return float(degrees)
    fixes = held.get(f"log_gps_{axis}")
    return None if fixes is None or fixes.size != 3 else float(_flat(fixes)[1 if row < count / 2 else 2])


def _flat(variable: Variable) -> Float64Array:
    return np.asarray(cf.numbers(variable).ravel())
