"""NetCDF files as bytes."""

import threading
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from oceanahead.ocean.times import SECOND
from oceanahead.write.encoding import as_bytes

if TYPE_CHECKING:
    import xarray as xr

AXIS_ATTRIBUTES = {
    "time": {"standard_name": "time", "axis": "T"},
    "depth": {"standard_name": "depth", "units": "m", "positive": "down", "axis": "Z"},
    "lat": {"standard_name": "latitude", "units": "degrees_north", "axis": "Y"},
    "lon": {"standard_name": "longitude", "units": "degrees_east", "axis": "X"},
}
_EPOCH = np.datetime64("1970-01-01", "s")
_TIME_ATTRIBUTES = {"units": "seconds since 1970-01-01", "calendar": "standard"}
# The NetCDF and HDF5 libraries are not safe to call from two threads, even on different files.
NETCDF_LIBRARY = threading.RLock()


Variable = tuple[tuple[str, ...], Any, dict[str, Any]]
"""Dimensions, values and attributes."""


class Contents(NamedTuple):
    """The arguments of an xarray Dataset. A command that only writes a file saves a second by making none."""

    data: dict[str, Variable]
    coordinates: dict[str, Variable]
    attributes: dict[str, Any]


def to_bytes(dataset: "xr.Dataset") -> bytes:
    data, coordinates = (
        {str(name): (tuple(map(str, one.dims)), one.values, one.attrs) for name, one in group.items()}
        for group in (dataset.data_vars, dataset.coords)
    )
    return file_of(Contents(data, coordinates, {str(name): value for name, value in dataset.attrs.items()}))


def file_of(contents: Contents) -> bytes:
    """A NetCDF-4 file, with times as seconds since 1970 and no fill value on coordinates."""
    import netCDF4

    auxiliary = {name: set(dims) for name, (dims, _, _) in contents.coordinates.items() if dims != (name,)}
    with NETCDF_LIBRARY:
        file = netCDF4.Dataset("in memory", "w", memory=0)
        file.setncatts(contents.attributes)
        for name, (dims, given, attributes) in (contents.data | contents.coordinates).items():
            values, is_data = np.asarray(given), name in contents.data
            fill = np.nan if is_data and values.dtype.kind == "f" else None
            added: dict[str, str] = {}
            if values.dtype.kind == "M":
                values, added = (values - _EPOCH) / SECOND, dict(_TIME_ATTRIBUTES)
            if is_data and (located_by := [other for other in sorted(auxiliary) if auxiliary[other] <= set(dims)]):
                added["coordinates"] = " ".join(located_by)
            for dim, size in zip(dims, values.shape, strict=True):
                if dim not in file.dimensions:
                    file.createDimension(dim, size)
            variable = file.createVariable(name, values.dtype, dims, fill_value=fill)
            variable.setncatts(attributes | added)
            variable[...] = values
        return as_bytes(file.close())
