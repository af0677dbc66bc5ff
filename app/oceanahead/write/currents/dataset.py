"""Currents in CF's terms, and as xarray Datasets."""

from typing import TYPE_CHECKING, Any

import numpy as np

from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.times import DAY
from oceanahead.write.netcdf import AXIS_ATTRIBUTES, Contents

if TYPE_CHECKING:
    from xarray import Dataset

_DAILY_MEANS = "Each frame is the mean of the UTC day that starts at its time."


def to_dataset(field: Field) -> "Dataset":
    import xarray as xr

    return xr.Dataset(*contents_of(field))


def contents_of(field: Field) -> Contents:
    """In the field's own layout. A forecast's model and the notes are attributes."""
    data = {name: (field.dims, values, _attributes(name, field)) for name, values in field.variables.items()}
    coordinates: dict[str, Any] = {}
    if field.time is not None:
        meaning = {"comment": _DAILY_MEANS} if _time_method(field) == "mean" else {}
        if (span := field.frame_span) and span < DAY:
            meaning["bounds"] = "time_bounds"
            coordinates["time_bounds"] = (("time", "end"), field.time[:, None] + span // 2 * np.array([-1, 1]), {})
        coordinates["time"] = (("time",), field.time, AXIS_ATTRIBUTES["time"] | meaning)
    for name, values in field.grid.coordinates.items():
        attributes = AXIS_ATTRIBUTES[name]
        if name in field.dims:
            coordinates[name] = ((name,), values, attributes)
        else:
            attributes = {key: value for key, value in attributes.items() if key != "axis"}
            coordinates[name] = (
                (("point",), values, attributes) if "point" in field.dims else ((), values[0], attributes)
            )
    title = "Wind" if "u10" in field.variables else "Ocean currents"
    described = {"Conventions": "CF-1.10", "title": title, "source": "OceanAhead"}
    if isinstance(field, Forecast):
        described |= {
            "title": "Ocean current forecast",
            "model": field.model.name,
            "model_version": field.model.version,
        }
    return Contents(data, coordinates, described | {"notes": "\n".join(field.notes)})


def _attributes(name: str, field: Field) -> dict[str, str]:
    compass = "eastward" if name.startswith("u") else "northward"
    if name in ("u10", "v10"):
        return {"standard_name": f"{compass}_wind", "units": "m s-1"}
    standard_name = f"{compass}_sea_water_velocity"
    if name.endswith("_std"):
        # Without the modifier, drift models take this for the current itself.
        long_name = f"Standard deviation of the error of the {compass} current"
        return {"standard_name": f"{standard_name} standard_error", "long_name": long_name, "units": "m s-1"}
    attributes = {"standard_name": standard_name, "long_name": f"{compass.title()} current", "units": "m s-1"}
    if method := _time_method(field):
        attributes["cell_methods"] = f"time: {method}"
    return attributes | ({} if field.u_std is None else {"ancillary_variables": f"{name}_std"})


def _time_method(field: Field) -> str | None:
    """CF's word for whether frames hold at their stamps or are means, where that is known."""
    if field.is_snapshots:
        return "point"
    return "mean" if isinstance(field, Forecast) and field.step >= DAY else None
