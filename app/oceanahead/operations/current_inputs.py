"""Currents and wind, read as a forecast needs them."""

from typing import Any

import numpy as np

from oceanahead.errors import UnsupportedFormat
from oceanahead.ocean.field import Field
from oceanahead.physics.depth_average import depth_average
from oceanahead.read import arrays, inputs
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from oceanahead.write.arrays import name_currents
from oceanahead.write.json import encode


def read_currents(
    data: Any,
    options: ReadOptions,
    last_days: int | None = None,
    *,
    now: np.datetime64 | None = None,
    dive_depth: float | None = None,
) -> Field:
    if not isinstance(data, dict):
        field = inputs.read_currents(data, options, last_days)
        if now is not None and field.time is not None and field.time[-1] > now:
            field = inputs.read_currents(data, options)
    elif options.reads_as_it_is:
        field = arrays.currents_from(data).in_time_order()
    else:
        body = encode(name_currents(arrays.currents_from(data)))
        field = inputs.read_currents([Source("the body", body, "json")], options.model_copy(update={"variables": None}))
    return field if dive_depth is None else depth_average(field, dive_depth)


def read_wind(data: inputs.Data) -> Field:
    source = inputs.sources_of(data)[0]
    if source.kind != "json":
        raise UnsupportedFormat("unsupported_format", "Give the wind as JSON.")
    named = inputs.decode(source)
    place = {name: np.atleast_1d(named[name]) for name in ("lat", "lon") if name in named}
    u, v = (arrays.required(named, name) for name in "uv")
    return Field.of(u10=u, v10=v, time=named.get("time"), lat=place.get("lat"), lon=place.get("lon"))
