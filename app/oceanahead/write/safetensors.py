"""Safetensors answers: arrays as tensors, and all else as JSON text in the metadata."""

from typing import Any

import numpy as np
import orjson

from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.write.arrays import name_currents
from oceanahead.write.encoding import to_safetensors
from oceanahead.write.profiles.arrays import name_profiles


def encode(named: dict[str, Any]) -> bytes:
    tensors, metadata = {}, {}
    for name, value in named.items():
        if isinstance(value, np.ndarray | np.int64):
            tensors[name] = np.asarray(value.view(np.int64) if value.dtype.kind == "M" else value)
        else:
            metadata[name] = orjson.dumps(value).decode()
    return to_safetensors(tensors, metadata)


def write_currents(field: Field, options: object = None) -> bytes:
    return encode(name_currents(field))


def write_profiles(forecast: ProfileForecast, options: object = None) -> bytes:
    return encode(name_profiles(forecast))
