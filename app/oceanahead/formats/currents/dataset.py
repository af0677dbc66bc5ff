"""xarray Datasets to and from currents."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import xarray as xr

from oceanahead.formats import cf
from oceanahead.formats.currents import axes, rows, velocity
from oceanahead.formats.currents.blocks import dropped_notes, screened
from oceanahead.formats.currents.flags import flags_of
from oceanahead.formats.currents.series import Part, join
from oceanahead.formats.currents.stored import READ_LESS, StoredCurrents
from oceanahead.formats.netcdf import AXIS_ATTRIBUTES, Contents
from oceanahead.limits import check_decoded_size
from oceanahead.ocean.currents import CurrentField, CurrentForecast
from oceanahead.options import ReadOptions


def from_dataset(dataset: xr.Dataset, options: ReadOptions, last_days: int | None = None) -> CurrentField:
    """The currents in time order. With `last_days`, only what a forecast from those days needs is loaded."""
    velocity.check_stated(options)
    return join([Part("The Dataset", lambda: nullcontext(describe(dataset, options)))], last_days)


def describe(dataset: xr.Dataset | Contents, options: ReadOptions) -> StoredCurrents:
    """The currents in a Dataset, decoded by xarray or not, cropped as `options` ask and not yet loaded."""
    variables: axes.Variables = dataset.variables
    found = velocity.find_components({name: v.attrs for name, v in variables.items()}, options.variables)
    current = variables[next(iter(found.values()))]
    if not current.ndim and str(dataset.attrs.get("featureType", "")).lower().startswith("trajectory"):
        raise axes.moving_platform("The current is one dive's mean")
    if all(set(variables[name].dims) == set(current.dims) for name in found.values()):
        variables = axes.attached(variables, current)
    beside = {n: v for n, v in variables.items() if set(v.dims) <= set(current.dims) and n not in found.values()}
    axis = axes.find_axes(current, beside, options.variables)
    along = [name for name in axis if beside[axis[name]].dims == current.dims]
    is_table = all(part in found and variables[found[part]].dims == current.dims for part in "uv")
    if is_table and current.ndim == 1 and "time" in along and len(along) > 1:
        return describe_field(rows.pivot([_rows(variables, found, axis, options)]), options)
    return StoredCurrents(variables, found, axis, options)


def describe_field(field: CurrentField, options: ReadOptions) -> StoredCurrents:
    """A field that is already read, so that it is cropped and joined as files are."""
    stored = describe(to_dataset(field), options.model_copy(update={"units": None, "variables": None}))
    stored.notes = field.notes + stored.notes
    return stored


def to_dataset(field: CurrentField) -> xr.Dataset:
    """A CF Dataset in the field's own layout. A forecast's model and the notes are attributes."""
    data = {name: (field.dims, values, _attributes(name, field)) for name, values in field.components.items()}
    coordinates: dict[str, Any] = {}
    if field.time is not None:
        coordinates["time"] = ("time", field.time, AXIS_ATTRIBUTES["time"])
    for name, values in field.coordinates.items():
        attributes = AXIS_ATTRIBUTES[name]
        if name in field.dims:
            coordinates[name] = (name, values, attributes)
        else:
            attributes = {key: value for key, value in attributes.items() if key != "axis"}
            coordinates[name] = ("point", values, attributes) if "point" in field.dims else ((), values[0], attributes)
    described = {"Conventions": "CF-1.10", "title": "Ocean currents", "source": "OceanAhead"}
    if isinstance(field, CurrentForecast):
        described |= {
            "title": "Ocean current forecast",
            "model": field.model.name,
            "model_version": field.model.version,
        }
    return xr.Dataset(data, coordinates, described | {"notes": "\n".join(field.notes)})


def _attributes(name: str, field: CurrentField) -> dict[str, str]:
    compass = velocity.COMPASS[name[0]]
    standard_name = f"{compass}_sea_water_velocity"
    if name.endswith("_std"):
        # Without the modifier, drift models take this for the current itself.
        long_name = f"Standard deviation of the error of the {compass} current"
        return {"standard_name": f"{standard_name} standard_error", "long_name": long_name, "units": "m s-1"}
    attributes = {"standard_name": standard_name, "long_name": f"{compass.title()} current", "units": "m s-1"}
    return attributes | ({} if field.u_std is None else {"ancillary_variables": f"{name}_std"})


def _rows(variables: axes.Variables, found: dict[str, str], axis: dict[str, str], options: ReadOptions) -> rows.Rows:
    """A long table kept in NetCDF, as ERDDAP's tabledap writes it."""
    components = {part: variables[name] for part, name in found.items()}
    ((dim, count),) = components["u"].sizes.items()
    check_decoded_size(16 * count, "The table", READ_LESS)
    flags = flags_of(list(found.values()), {n: v for n, v in variables.items() if v.dims == (dim,)})
    arrays, dropped = screened(components, flags, {dim: np.arange(count)})
    scales, notes = velocity.units_of(found, {p: cf.text(v, "units") for p, v in components.items()}, options.units)
    placed = [name for name in axis if name == "depth" or (name != "time" and {"lat", "lon"} <= axis.keys())]
    coordinates = {
        name: axes.depths(variables[axis[name]], axis[name]) if name == "depth" else cf.numbers(variables[axis[name]])
        for name in placed
    }
    table = rows.Rows(
        cf.times(variables[axis["time"]]),
        {name: np.broadcast_to(values, count) for name, values in coordinates.items()},
        velocity.in_metres_per_second(arrays, scales),
        (*notes, *dropped_notes(dropped)),
    )
    return rows.checked(table, lambda row: f"Row {row}")
