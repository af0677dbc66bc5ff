"""Sea water by TEOS-10."""

import gsw
import numpy as np
from numpy.typing import ArrayLike

from oceanahead.ocean.types import Values


def sound_speed(
    temperature: ArrayLike, salinity: ArrayLike, depth: ArrayLike, lat: float, lon: float
) -> Values:
    """Sound speed in m/s from in-situ temperature (°C), practical salinity and depth (m)."""
    pressure = gsw.p_from_z(-np.asarray(depth), lat)
    absolute = gsw.SA_from_SP(salinity, pressure, lon, lat)
    conservative = gsw.CT_from_t(absolute, temperature, pressure)
    return np.asarray(gsw.sound_speed(absolute, conservative, pressure), np.float32)
