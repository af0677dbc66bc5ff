"""From what an instrument or a model gives to depth and sound speed. Arrays are (depth) or (time, depth)."""

import gsw
import numpy as np
from numpy.typing import ArrayLike, NDArray

from oceanahead.errors import InvalidInput
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.profiles import FASTEST, SLOWEST
from oceanahead.ocean.types import Float64Array, Mask, Values
from oceanahead.physics import seawater
from oceanahead.physics.seawater import MID_LATITUDE, SALINITIES, TEMPERATURES, Measured

Floats = NDArray[np.floating]
Degrees = float | Float64Array | None

DEEPEST_SEA = 11_000.0
HIGHEST_READING = -5.0
"""A pressure sensor's offset can put the surface this far above 0 m."""
_POSSIBLE = {
    **dict.fromkeys(TEMPERATURES, (-2.7, 40.0, "°C")),
    **dict.fromkeys(("salinity", "absolute_salinity"), (0.0, 45.0, "parts per thousand")),
    "sound_speed": (SLOWEST, FASTEST, "m/s"),
}
_FILLS = np.array([99, 99.99, 99.999, 999, 999.9, 999.99, 999.999, 9999, 9.999, 9.99, 9], np.float32)
_CLOSE_SAMPLES = 1.1
"""Metres. Between samples further apart, the water itself may differ by anything."""
SALT_FOR_A_DEGREE = 0.25
"""A degree of warmth makes water as much lighter as this much less salinity does."""
_BRACKISH = 30.0
"""Below this salinity, the standard sea's depth for a pressure is wrong by more than 0.4%."""


def depths(measured: Measured, lat: float | None, findings: Findings) -> Float64Array:
    """Metres, positive down; NaN where impossible. Pressure comes first: some files copy it as depth."""
    placed = {name: _samples_placed(measured, name) for name in ("pressure", "depth")}
    stretch = _depth_stretch(measured)
    is_well_known = lat is not None or stretch > 1
    if placed["pressure"] > placed["depth"] or (placed["pressure"] == placed["depth"] and is_well_known):
        pressure = np.where(np.abs(measured["pressure"]) < 2 * DEEPEST_SEA, measured["pressure"], np.nan)
        depth = stretch * seawater.depth_of(pressure, MID_LATITUDE if lat is None else lat)
        findings.add("{n} cast(s) are of fresh or brackish water, where a pressure lies deeper.", stretch > 1)
        findings.add("Converted pressure to depth" + (" as at 45°, for want of a position." if lat is None else "."))
    else:
        depth = np.asarray(measured["depth"], np.float64)
        below = depth[(depth < HIGHEST_READING) & (depth > -DEEPEST_SEA)]
        if not (depth > 1).any() and len(np.unique(below)) + (depth == 0).any() > 1:
            depth = -depth
            findings.add("Depths are negative: read them as heights, which point up.")
    impossible = (depth < HIGHEST_READING) | (depth > DEEPEST_SEA)
    findings.add("Dropped {n} sample(s) above the sea or deeper than any sea.", impossible.sum())
    return np.where(impossible, np.nan, np.maximum(depth, 0) + 0.0)


def sound_speeds(measured: Measured, depth: Float64Array, lat: Degrees, lon: Degrees, findings: Findings) -> Values:
    """By TEOS-10, or the data's own where they lack what that needs. NaN where missing or impossible."""
    warmth = next((name for name in TEMPERATURES if _has(measured, name)), None)
    salt = next((name for name in SALINITIES if _has(measured, name)), None)
    if salt == "conductivity" and warmth != "temperature":
        salt = None
    own = _has(measured, "sound_speed")
    if warmth and salt and lat is not None and lon is not None:
        speed, how = _by_teos10(measured, warmth, salt, depth / _depth_stretch(measured), lat, lon, findings)
        if own:
            given, lacking = _single(measured["sound_speed"]), np.isnan(measured[warmth]) | np.isnan(measured[salt])
            if not (np.abs(given - speed) > 0.01).any():  # Already TEOS-10's: keep every digit.
                return _possible("sound_speed", np.where(lacking | np.isfinite(speed + given), given, speed), findings)
            how += " The data's own, which differs, serves only where those are missing."
            speed = np.where(lacking, given, speed)
        findings.add(how)
        return _possible("sound_speed", speed, findings)
    if own:
        if warmth and salt:
            findings.add("Used the data's own sound speed, since TEOS-10 needs a position.")
        speed = _possible("sound_speed", _single(measured["sound_speed"]), findings)
        if salt in ("salinity", "conductivity"):
            speed = np.where(_dry(measured[salt], depth, findings), np.nan, speed)
        return speed
    if warmth and salt:
        raise InvalidInput(
            "missing_position",
            "Temperature and salinity need a position to give sound speed, and the data have none. "
            "Give lat and lon with them, or the option position=LAT,LON.",
        )
    findings.add(f"Dropped {{n}} cast(s) with no usable {'salinity' if warmth else 'temperature or sound speed'}.")
    return np.full(np.broadcast_shapes(*(values.shape for values in measured.values())), np.nan, np.float32)


def drop_zero_fills(measured: Measured, depth: Float64Array, findings: Findings) -> Measured:
    """Some floats report exactly 0 °C at the top of a warm cast, and flag it good."""
    if (temperature := measured.get("temperature")) is None:
        return measured
    zero = (temperature == 0) & (depth < 200)
    if not zero.any() or (temperature[(depth < 200) & ~zero] < 8).any() or not (temperature > 8).any():
        return measured
    findings.add("Dropped {n} impossible temperature(s) of exactly 0.0 °C above warm water.", zero.sum())
    spoilt = measured.keys() & {"temperature", "sound_speed"}
    return {**measured, **{name: np.where(zero, np.nan, measured[name]) for name in spoilt}}


def _depth_stretch(measured: Measured) -> float:
    """How much deeper a pressure lies in this water than in the standard sea: 2.8% in a lake."""
    if "pressure" not in measured or ("salinity" in measured and (measured["salinity"] > _BRACKISH).all()):
        return 1.0
    pressure = measured["pressure"]
    # The upper samples may be from the deck, or from a river's thin lens.
    is_deep = (pressure > np.fmax.reduce(pressure, axis=None, initial=0) / 4) & (pressure < DEEPEST_SEA)

    def typical(name: str) -> float:
        values, deep = np.broadcast_arrays(measured.get(name, np.nan), is_deep)
        known = values[deep & (np.abs(values) < DEEPEST_SEA)]
        return float(np.median(known)) if len(known) else np.nan

    temperature, salinity, middle = np.clip(typical("temperature"), -2, 40), typical("salinity"), typical("pressure")
    if np.isnan(salinity):
        salinity = gsw.SP_from_C(typical("conductivity"), temperature, middle)
    if np.isnan(salinity) and (speed := typical("sound_speed")) > SLOWEST:
        # Without a temperature, only a speed that is too slow for any sea tells.
        fresh, salty = gsw.sound_speed([0, 35], np.nan_to_num(temperature, nan=0), middle)
        is_telling = np.isfinite(temperature) or speed < salty - 12
        salinity = max(35 * (speed - fresh) / (salty - fresh), 0) if is_telling else np.nan
    if not 0 <= salinity < _BRACKISH:
        return 1.0
    return float(gsw.rho(35.165, 0, 0) / gsw.rho(salinity, np.nan_to_num(temperature, nan=10), 0))


def without_contact(measured: Measured, depth: Float64Array, findings: Findings) -> Mask:
    """Which samples of one cast, in order of depth, are of open water.

    A conductivity cell reads low while it fills at the surface, and again once it is in the mud.
    """
    is_open = np.ones(len(depth), bool)
    salt = measured["salinity"] if _has(measured, "salinity") else None
    if salt is None and measured.keys() >= {"conductivity", "temperature"}:
        salt = gsw.SP_from_C(measured["conductivity"].clip(-1, 1e6), measured["temperature"].clip(-99, 99), depth)
    if salt is None or len(known := np.flatnonzero(np.isfinite(salt))) < 10:
        return is_open
    salt, depth = salt[known], depth[known]
    is_close = np.diff(depth) < _CLOSE_SAMPLES
    if not is_close.any():
        return is_open
    fills = (salt[:3] < 0.8 * salt[1:4]) & (salt[1:4] > 0.9 * salt[4]) & (depth[:3] < 1) & is_close[:3] & (salt[4] > 5)
    if fills.any():
        is_open[: known[fills.argmax() + 1]] = False
        findings.add("Dropped {n} sample(s) taken as the sensor entered the water.", (~is_open).sum())
    if "temperature" in measured:
        # Water that is lighter than what lies on it, all the way to the end, is no water.
        heaviness = salt - SALT_FOR_A_DEGREE * measured["temperature"][known]
        heaviest_below = np.fmax.accumulate(heaviness[::-1])[::-1]
        saltiest_below = np.maximum.accumulate(salt[::-1])[::-1]
        lands = (heaviest_below[1:] < heaviness[:-1] - 0.5) & (saltiest_below[1:] < salt[:-1] - 0.5) & is_close
        # One high spike also has only lighter water below it.
        lands[1:] &= heaviest_below[2:] < heaviness[:-2] - 0.5
        lands &= depth[1:] > depth[-1] / 10 + 2
        if lands.any():
            is_open[known[lands.argmax() + 1] :] = False
            findings.add("Dropped {n} sample(s) from the seabed.", len(is_open) - known[lands.argmax() + 1])
    return is_open


def _samples_placed(measured: Measured, vertical: str) -> int:
    """How many measurements a vertical coordinate has a value for; -1 if it is absent."""
    if vertical not in measured or measured.keys().isdisjoint({"pressure", "depth"} - {vertical}):
        return 0 if vertical in measured else -1
    others = [np.isfinite(values) for name, values in measured.items() if name not in ("pressure", "depth")]
    return int((np.isfinite(measured[vertical]) & np.any(others, axis=0)).sum())


def _single(values: Floats) -> Values:
    return values.clip(-1e30, 1e30).astype(np.float32)


def _has(measured: Measured, name: str) -> bool:
    return name in measured and not np.isnan(measured[name]).all()


def _by_teos10(
    measured: Measured, warmth: str, salt: str, depth: Float64Array, lat: ArrayLike, lon: ArrayLike, findings: Findings
) -> tuple[Values, str]:
    how = f"Computed sound speed by TEOS-10 from {warmth} and {salt}.".replace("_", " ")
    temperature, salinity = measured[warmth], measured[salt]
    if salt != "conductivity":
        _check_not_swapped(temperature, salinity, depth)
    temperature = _possible(warmth, temperature, findings)
    if salt == "conductivity":
        salinity = _without_nines(salinity, findings)
        salt, salinity = "salinity", seawater.salinity_of(salinity.clip(-1, 1e6), temperature, depth, lat)
    salinity = _possible(salt, salinity, findings)
    if (freshest := np.fmin.reduce(salinity, axis=None)) < 10:
        salinity = _without_nines(salinity, findings)
    if freshest < 2:
        salinity = np.where(_dry(salinity, depth, findings), np.nan, salinity)
    return seawater.sound_speed_from({warmth: temperature, salt: salinity}, depth, lat, lon), how


def _possible(name: str, values: Floats, findings: Findings) -> Values:
    """A few impossible values are faults, and are dropped. Many mean wrong units, and are refused."""
    low, high, units = _POSSIBLE[name]
    impossible = (values < low) | (values > high)
    if not impossible.any():
        return values
    name, outside = name.replace("_", " "), values[impossible]
    size = np.abs(outside).clip(0, 1e6).astype(np.float32)
    measures = outside[~(np.isin(size, _FILLS) | (size > 9998) | (size == 0))]
    if len(measures) > max(np.isfinite(values).sum() - len(outside), 1) or (
        len(measures) and (impossible | np.isnan(values)).all()
    ):
        raise InvalidInput(
            "impossible_sound_speed" if name == "sound speed" else "impossible_value",
            f"Most values of {name} are impossible, such as {measures[0]:g}: in the sea it is from {low:g} to "
            f"{high:g} {units}. Check the columns, or state their units with the option units.",
        )
    findings.add(f"Dropped {{n}} impossible value(s) of {name} (outside {low:g} to {high:g} {units}).", len(outside))
    return np.where(impossible, np.nan, values)


def _without_nines(salinity: Floats, findings: Findings) -> Floats:
    """9.99 is a possible salinity, but it is a fill value where the rest of the profile is sea water."""
    nines = np.isin(salinity.astype(np.float32), _FILLS)
    others = np.fmin.reduce(np.where(nines, np.nan, salinity), axis=-1, keepdims=True)
    fills = nines & (others > _BRACKISH)
    findings.add("Dropped {n} salinity value(s) such as 9.99, which mark a gap.", fills.sum())
    return np.where(fills, np.nan, salinity)


def _dry(salt: Floats, depth: Float64Array, findings: Findings) -> NDArray[np.bool_]:
    """Next to no salt in a salty profile: the sensor was in air, or failed. River water floats, so it stays."""
    saltiest = np.fmax.reduce(salt, axis=-1, keepdims=True)
    dry = (saltiest > 5) & (salt < np.where(depth < 0.3, saltiest / 4, np.where(depth < 10, 0.01, 2)))
    findings.add("Dropped {n} sample(s) with next to no salt: the sensor was in air, or failed.", dry.sum())
    return dry


def _check_not_swapped(temperature: Floats, salinity: Floats, depth: Float64Array) -> None:
    """No sea is over 30 °C and brackish from top to bottom, but for the shallowest lagoons."""
    coldest = np.fmin.reduce(temperature, axis=-1, where=temperature > -3, initial=np.inf)
    if not (coldest >= 30).any():
        return
    freshest = np.fmin.reduce(salinity, axis=-1, where=salinity > -3, initial=np.inf)
    deepest = np.fmax.reduce(np.where(np.isnan(temperature), 0, depth), axis=-1)
    swapped = np.atleast_1d((coldest > np.where(deepest > 30, 30, 33)) & (coldest < 42) & (freshest < 30))
    if swapped.any():
        row = swapped.argmax()
        raise InvalidInput(
            "swapped_columns",
            f"Temperature is {np.atleast_1d(coldest)[row]:.4g} °C or more all the way down, and salinity as low as "
            f"{np.atleast_1d(freshest)[row]:.4g}. No sea is like that: temperature and salinity look swapped.",
        )
