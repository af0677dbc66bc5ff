"""JSON answers."""

from typing import Any

import numpy as np

from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.times import stamps
from oceanahead.write.arrays import name_currents
from oceanahead.write.encoding import to_json
from oceanahead.write.profiles.arrays import name_profiles


def encode(named: dict[str, Any]) -> bytes:
    return to_json({name: _plain(value) for name, value in named.items()})


def write_currents(field: Field, options: object = None) -> bytes:
    return encode(name_currents(field))


def write_profiles(forecast: ProfileForecast, options: object = None) -> bytes:
    return encode(name_profiles(forecast))


def _plain(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind == "M":
        return stamps(value)
    return np.ascontiguousarray(value) if value.ndim else value.item()
