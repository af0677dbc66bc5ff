"""All that a profiler logged in one file, and the casts in it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.profiles import FASTEST, SLOWEST
from oceanahead.ocean.times import DAY
from oceanahead.ocean.types import Float64Array
from oceanahead.physics import seawater
from oceanahead.physics.seawater import ATMOSPHERE_DBAR
from oceanahead.read import names
from oceanahead.read.instruments import dips, expendables
from oceanahead.read.instruments.columns import Column
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles import measurements, quantities
from oceanahead.read.profiles.cleaning import RawCast, check_count
from oceanahead.read.units import to_ours

Samples = dict[str, Float64Array]
Position = tuple[float, float] | tuple[None, None]

MOST_ROWS = 3_000_000

# What makers call each quantity, best first, as `names.plain` spells it.
_NAMES = {
    "pressure": "sea_pressure pressure press p",
    "depth": "depth",
    "temperature": "temperature temp tempct tempsv t",
    "salinity": "salinity sal salin calc_salinity",
    "conductivity": "conductivity cond c",
    "sound_speed": "sound_speed sound_velocity sv speed_of_sound sound calcsv calc_sv calc_sos calc_sound_velocity",
}
_LONGEST_WAIT = np.timedelta64(30, "m")
"""A dip that starts later than this after its file does is given its own time."""
_MOST_DISAGREEMENT = 2.0
"""In m/s. Formulas differ by less, so a speed further than this from TEOS-10's was measured."""


@dataclass(frozen=True, eq=False)
class Recording:
    """`samples` are in our units and in the order taken."""

    samples: Samples
    time: np.datetime64 | None
    position: Position
    time_of_row: Callable[[int], np.datetime64 | None] = lambda row: None
    pressure_has_air: bool = False
    expendable: bool = False
    """An XBT or the like, whose depth is reckoned from how long it has fallen."""
    seabed: float = np.nan


def chosen_columns(columns: Sequence[Column], options: ReadOptions, label: str) -> dict[str, int]:
    """Which column holds each quantity. Of two with one name, the first is the main sensor."""
    index = {names.plain(column.name): at for at, column in reversed(list(enumerate(columns)))}
    offered: dict[str, dict[str, str]] = {column.name: {} for column in columns}
    chosen = {}
    for quantity, known in _NAMES.items():
        stated = names.find(quantity, offered, options.variables) if quantity in (options.variables or ()) else None
        if name := next((name for name in ([names.plain(stated)] if stated else known.split()) if name in index), None):
            chosen[quantity] = index[name]
    if "pressure" in chosen and re.fullmatch(r"(?i)m|met(er|re)s?|ft|feet", columns[chosen["pressure"]].units):
        chosen["depth"] = chosen.pop("pressure")
    # Temperature alone will do, with a salinity from the atlas.
    if lacking := quantities.shortfall(
        dict.fromkeys([*chosen, "salinity"], ""), label, f"It has {names.listed(offered)}."
    ):
        raise lacking
    return chosen


def in_units(samples: Samples, units: Mapping[str, str], options: ReadOptions, findings: Findings) -> Samples:
    """In our units, less the columns of zeros that stand for a sensor that is not fitted."""
    samples = {part: np.where(np.abs(values) < 1e9, values, np.nan) for part, values in samples.items()}
    samples = {part: v for part, v in samples.items() if part in ("pressure", "depth") or (np.abs(v) > 0).any()}
    units = {part: _respelt(units.get(part, ""), values) for part, values in samples.items()}
    return {part: to_ours(part, units[part], options.units, findings)(values) for part, values in samples.items()}


def vertical_of(samples: Samples) -> Float64Array:
    """Pressure or depth, whichever more samples have."""
    return max((samples[part] for part in quantities.VERTICALS if part in samples), key=lambda v: np.isfinite(v).sum())


def casts_of(recording: Recording, options: ReadOptions, findings: Findings) -> list[RawCast]:
    lat, lon = options.position if recording.position[0] is None and options.position else recording.position
    samples = _in_the_water(recording, findings)
    if recording.expendable:
        found = [expendables.falling(samples, lat, lon, recording.seabed, findings)]
    else:
        found = dips.descents(vertical_of(samples), samples, recording.time_of_row, findings)
    check_count(len(found))
    casts: list[RawCast] = []
    for rows in filter(len, found):
        cast = {part: values[rows] for part, values in samples.items()}
        if recording.expendable:
            cast = expendables.with_salinity(cast, lat, lon, options, findings)
        cast = _with_the_better_speed(cast, lat, lon, recording.expendable, findings)
        casts.append(RawCast(_time(recording, int(rows[0]), options, is_first=not casts), cast, lat, lon))
    findings.add("Dropped {n} file(s) with no sample in the water.", not casts)
    return casts


def _respelt(units: str, values: Float64Array) -> str:
    if units == "S/m or mS/cm":
        return "mS/cm" if (values > 7).any() else "S/m"
    # A degree sign in a Windows code page is no UTF-8.
    return re.sub(r"(?i)^ms-1$", "m/s", units.replace("\ufffd", ""))


def _in_the_water(recording: Recording, findings: Findings) -> Samples:
    """Sea pressure, and NaN for the zeros and fill values that sensors give in air."""
    samples = dict(recording.samples)
    is_dry = np.zeros(len(next(iter(samples.values()))), bool)
    if (speed := samples.get("sound_speed")) is not None:
        is_dry = speed <= 0
        samples["sound_speed"] = np.where(is_dry, np.nan, speed)
    if (pressure := samples.get("pressure")) is not None:
        in_air = pressure[is_dry & (np.abs(pressure - ATMOSPHERE_DBAR) < 1)]
        if recording.pressure_has_air or (len(in_air) >= 5 and not (pressure < ATMOSPHERE_DBAR - 1).any()):
            air = np.median(in_air) if len(in_air) else ATMOSPHERE_DBAR
            samples["pressure"] = pressure - air
            samples.pop("depth", None)
            findings.add(f"The pressure includes the air's: took off {air:.2f} dbar.")
    if not recording.expendable and speed is not None and ((speed > SLOWEST) & (speed < FASTEST)).any():
        samples = {part: np.where(is_dry, np.nan, values) for part, values in samples.items()}
    return samples


def _with_the_better_speed(
    cast: Samples, lat: float | None, lon: float | None, expendable: bool, findings: Findings
) -> Samples:
    """A sound speed sensor outranks a salinity that was worked out from it, and one that is far from it."""
    if "sound_speed" not in cast or (expendable and "salinity" in cast):
        return cast
    if "conductivity" in cast and "temperature" in cast and lat is not None and lon is not None:
        depth = measurements.depths(cast, lat, Findings())
        salinity = cast.get("salinity")
        if salinity is None:
            salinity = seawater.salinity_of(cast["conductivity"], cast["temperature"], depth, lat)
        with np.errstate(all="ignore"):
            water = {"temperature": cast["temperature"], "salinity": salinity}
            apart = np.abs(seawater.sound_speed_from(water, depth, lat, lon) - cast["sound_speed"])
        if not (apart > _MOST_DISAGREEMENT).sum() > np.isfinite(apart).sum() / 2:
            return cast
        findings.add(f"The measured speed is {np.nanmedian(apart):.0f} m/s from the computed one: kept the measured.")
        cast = {part: values for part, values in cast.items() if part not in ("salinity", "conductivity")}
    return {"depth": measurements.depths(cast, lat, findings), "sound_speed": cast["sound_speed"]}


def _time(recording: Recording, row: int, options: ReadOptions, *, is_first: bool) -> np.datetime64:
    start, own = recording.time_of_row(0), recording.time_of_row(row)
    if options.cast_time:
        return np.datetime64(options.cast_time, "s")
    if recording.time is None:
        raise InvalidInput("no_time", "The file does not say when the cast was made. Give the option cast_time.")
    if start is None or own is None:
        return recording.time
    if abs(start - recording.time) > DAY:  # A spreadsheet has rewritten the rows' dates, and left the header alone.
        own = recording.time + (own - start)
    return recording.time if is_first and abs(own - recording.time) < _LONGEST_WAIT else own
