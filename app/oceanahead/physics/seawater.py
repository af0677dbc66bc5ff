"""Sea water by TEOS-10."""

from collections.abc import Mapping

import gsw
import numpy as np
from numpy.typing import ArrayLike, NDArray

from oceanahead.ocean.types import Float64Array, Values

TEMPERATURES = ("temperature", "conservative_temperature", "potential_temperature")
"""In °C, best first. `temperature` is in situ."""
SALINITIES = ("salinity", "absolute_salinity", "conductivity")
"""Practical, g/kg and mS/cm, best first."""
ATMOSPHERE_DBAR = 10.1325
MID_LATITUDE = 45.0
"""For data with no position. It puts a pressure's depth out by 0.3% at most."""
PRESSURE_GRADIENT = 0.0165
"""How sound speed rises in uniform water, in m/s for each metre."""

Measured = Mapping[str, NDArray[np.floating]]


def depth_of(pressure: ArrayLike, lat: ArrayLike) -> Float64Array:
    """Depth in metres from sea pressure in dbar."""
    return np.asarray(-gsw.z_from_p(pressure, lat))


def sound_speed_from(measured: Measured, depth: ArrayLike, lat: ArrayLike, lon: ArrayLike) -> Values:
    """Sound speed in m/s from one of `TEMPERATURES` with `salinity` or `absolute_salinity`."""
    pressure = gsw.p_from_z(-np.asarray(depth), lat)
    if "salinity" in measured:
        # At one place and pressure the conversion is a straight line: two atlas look-ups serve every row.
        fresh, standard = (gsw.SA_from_SP(practical, pressure, lon, lat) for practical in (0.0, 35.0))
        absolute = fresh + (standard - fresh) / 35 * measured["salinity"]
    else:
        absolute = measured["absolute_salinity"]
    if "temperature" in measured:
        conservative = gsw.CT_from_t(absolute, measured["temperature"], pressure)
    elif "potential_temperature" in measured:
        conservative = gsw.CT_from_pt(absolute, measured["potential_temperature"])
    else:
        conservative = measured["conservative_temperature"]
    return np.asarray(gsw.sound_speed(absolute, conservative, pressure), np.float32)


def salinity_of(conductivity: ArrayLike, temperature: ArrayLike, depth: ArrayLike, lat: ArrayLike) -> Float64Array:
    """Practical salinity from conductivity (mS/cm) and in-situ temperature."""
    return np.asarray(gsw.SP_from_C(conductivity, temperature, gsw.p_from_z(-np.asarray(depth), lat)))
