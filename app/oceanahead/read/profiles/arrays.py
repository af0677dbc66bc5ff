"""Profiles as the contract's named arrays, which JSON and safetensors both carry."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.axes import check_range
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.types import Float64Array
from oceanahead.physics.seawater import Measured
from oceanahead.read.arrays import check_unused_keys, required, times_from, under_contract_keys
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles import measurements
from oceanahead.read.profiles.cleaning import RawCast, check_count
from oceanahead.read.profiles.collector import CastCollector

Samples = list[float | None] | None


class _Cast(msgspec.Struct):
    time: str
    lat: float | None = None
    lon: float | None = None
    depth: Samples = None
    pressure: Samples = None
    sound_speed: Samples = None
    temperature: Samples = None
    salinity: Samples = None


def profiles_from(named: Mapping[str, Any]) -> Profiles:
    if "casts" in named:
        collector = CastCollector(ReadOptions())
        collector.add_raw(raw_casts(named, collector.findings))
        return collector.profiles()
    notes = check_unused_keys(named)
    time, depth, measured = required(named, "time"), required(named, "depth"), _measured(named, "The body")
    lat, lon = _position(named, len(time))
    if (speed := measured.get("sound_speed")) is None:
        _check_shapes(measured, len(time), depth)
        speed = measurements.sound_speeds(measured, depth, lat, lon, findings := Findings())
        notes += findings.notes
    positions = None
    if isinstance(lat, np.ndarray) and isinstance(lon, np.ndarray):
        positions = np.column_stack([lat, lon])
        lat, lon = float(lat[time.argmax(), 0]), float(lon[time.argmax(), 0])
    return Profiles(time=time, depth=depth, sound_speed=speed, lat=lat, lon=lon, positions=positions, notes=notes)  # type: ignore[arg-type]


def raw_casts(named: Mapping[str, Any], findings: Findings) -> list[RawCast]:
    """The `casts` form. A cast with no position takes the body's."""
    if clash := named.keys() & {"time", "sound_speed", "temperature", "salinity"}:
        raise InvalidInput("bad_shape", f"The body has both casts and {min(clash)}. Send one form or the other.")
    if not named["casts"]:
        raise InvalidInput("no_casts_sent", "No cast was sent.")
    check_count(len(named["casts"]))
    members = [under_contract_keys(cast, None) for cast in named["casts"]]
    unused = {key for cast in members for key in cast} - {*_Cast.__struct_fields__}
    for note in check_unused_keys(named):
        findings.add(note)
    findings.add(f"Ignored the casts' key(s) {', '.join(map(quoted, sorted(unused)[:5]))}.", bool(unused))
    try:
        casts = msgspec.convert(members, list[_Cast])
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `$")
        raise InvalidInput("bad_value", f"casts{where.rstrip('`')}: {cause[:200]}.") from None
    position = _position(named, 1)
    times = times_from([cast.time for cast in casts], "casts[{}].time")
    return [_raw_cast(cast, times[index], f"casts[{index}]", position) for index, cast in enumerate(casts)]


def _raw_cast(cast: _Cast, time: np.datetime64, where: str, position: tuple[Any, Any]) -> RawCast:
    given = {name: values for name, values in msgspec.structs.asdict(cast).items() if isinstance(values, list)}
    vertical = next((name for name in ("depth", "pressure") if name in given), None)
    if vertical is None:
        raise InvalidInput("missing_field", f"{where} has neither depth nor pressure.")
    measured = {name: np.array(given[name], np.float64) for name in (vertical, *_measured(given, where))}
    for name, values in measured.items():
        if len(values) != len(given[vertical]):
            raise InvalidInput(
                "bad_shape", f"{where} has {len(values)} values of {name} and {len(given[vertical])} of {vertical}."
            )
    if (cast.lat is None) != (cast.lon is None):
        raise InvalidInput("missing_position", f"{where} has only one of lat and lon.")
    return RawCast(time, measured, *(position if cast.lat is None else (cast.lat, cast.lon)))


def _measured(named: Mapping[str, Any], where: str) -> Measured:
    if "sound_speed" in named:
        return {"sound_speed": named["sound_speed"]}
    if lacking := [name for name in ("temperature", "salinity") if name not in named]:
        lacks = f"has no {lacking[0]}" if len(lacking) == 1 else "has no sound_speed"
        raise InvalidInput("missing_field", f"{where} {lacks}. Give sound_speed, or temperature with salinity.")
    return {"temperature": named["temperature"], "salinity": named["salinity"]}


def _position(named: Mapping[str, Any], rows: int) -> tuple[measurements.Degrees, measurements.Degrees]:
    """One position, or a column with one for each profile."""
    if "lat" not in named and "lon" not in named:
        return None, None
    lat, lon = required(named, "lat"), required(named, "lon")
    if lat.size != lon.size or (lat.size != 1 and lat.shape != (rows,)) or not lat.size:
        raise InvalidInput("bad_shape", "lat and lon must be one number each, or one for each profile.")
    check_range("lat", lat)
    check_range("lon", lon)
    return (lat.item(), lon.item()) if lat.size == 1 else (lat[:, None], lon.reshape(-1, 1))


def _check_shapes(measured: Measured, rows: int, depth: Float64Array) -> None:
    for name, values in measured.items():
        if values.shape != (rows, depth.size) or depth.ndim != 1 or not values.size:
            raise InvalidInput(
                "bad_shape",
                f"{name} has shape {values.shape}; it must be (time, depth), which here is ({rows}, {depth.size}).",
            )
    check_range("depth", depth)
