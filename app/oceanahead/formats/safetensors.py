"""Safetensors bodies and answers: arrays as tensors, and all else as JSON text in the metadata."""

from typing import Any

import numpy as np
import orjson
import safetensors.numpy

from oceanahead.formats.arrays import name_currents, name_profiles
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.profiles import ProfileForecast


def decode(body: bytes) -> dict[str, Any]:
    named: dict[str, Any] = safetensors.numpy.load(body)
    if "time" in named:
        named["time"] = named["time"].view("datetime64[s]")
    return named


def encode(named: dict[str, Any]) -> bytes:
    tensors, metadata = {}, {}
    for name, value in named.items():
        if isinstance(value, np.ndarray):
            tensors[name] = np.asarray(value.view(np.int64) if value.dtype.kind == "M" else value, order="C")
        else:
            metadata[name] = orjson.dumps(value).decode()
    return safetensors.numpy.save(tensors, metadata)


def write_currents(field: CurrentField, options: object = None) -> bytes:
    return encode(name_currents(field))


def write_profiles(forecast: ProfileForecast, options: object = None) -> bytes:
    return encode(name_profiles(forecast))
