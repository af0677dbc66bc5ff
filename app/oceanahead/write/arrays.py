"""Ocean types under the contract's keys, which JSON and safetensors both carry."""

from typing import Any

import numpy as np

from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.times import SECOND


def name_currents(field: Field) -> dict[str, Any]:
    """A field under the contract's keys; a forecast names its model too."""
    named: dict[str, Any] = {"model": field.model._asdict()} if isinstance(field, Forecast) else {}
    if field.time is not None:
        named["time"] = field.time
    if not isinstance(field, Forecast):
        named |= name_frame_span(field)
    return {**named, **field.grid.coordinates, **field.variables, "notes": field.notes}


def name_frame_span(field: Field) -> dict[str, np.int64]:
    return {} if field.frame_span is None else {"frame_seconds": np.int64(field.frame_span // SECOND)}
