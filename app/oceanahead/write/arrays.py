"""Ocean types under the contract's keys, which JSON and safetensors both carry."""

from typing import Any

from oceanahead.ocean.field import Field, Forecast


def name_currents(field: Field) -> dict[str, Any]:
    """A field under the contract's keys; a forecast names its model too."""
    named: dict[str, Any] = {"model": field.model._asdict()} if isinstance(field, Forecast) else {}
    if field.time is not None:
        named["time"] = field.time
    return {**named, **field.grid.coordinates, **field.variables, "notes": field.notes}
