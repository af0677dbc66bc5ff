"""xarray Datasets to and from currents."""

from contextlib import nullcontext

import numpy as np
import xarray as xr

from oceanahead.ocean.field import Field
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.read import cf
from oceanahead.read.currents import axes, rows, velocity
from oceanahead.read.currents.blocks import dropped_notes, screened
from oceanahead.read.currents.flags import flags_of
from oceanahead.read.currents.series import Part, join
from oceanahead.read.currents.stored import READ_LESS, StoredCurrents
from oceanahead.read.netcdf import Contents
from oceanahead.read.options import ReadOptions
from oceanahead.write.currents.dataset import to_dataset


def from_dataset(dataset: xr.Dataset, options: ReadOptions, last_days: int | None = None) -> Field:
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


def describe_field(field: Field, options: ReadOptions) -> StoredCurrents:
    """A field that is already read, so that it is cropped and joined as files are."""
    stored = describe(to_dataset(field), options.model_copy(update={"units": None, "variables": None}))
    stored.notes = field.notes + stored.notes
    return stored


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
