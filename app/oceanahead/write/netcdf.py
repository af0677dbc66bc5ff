"""xarray Datasets as NetCDF bytes."""

import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import xarray as xr

AXIS_ATTRIBUTES = {
    "time": {"standard_name": "time", "axis": "T"},
    "depth": {"standard_name": "depth", "units": "m", "positive": "down", "axis": "Z"},
    "lat": {"standard_name": "latitude", "units": "degrees_north", "axis": "Y"},
    "lon": {"standard_name": "longitude", "units": "degrees_east", "axis": "X"},
}
TIME_ENCODING = {"units": "seconds since 1970-01-01", "calendar": "standard", "dtype": "float64"}
# The NetCDF and HDF5 libraries are not safe to call from two threads, even on different files.
NETCDF_LIBRARY = threading.RLock()


def to_bytes(dataset: "xr.Dataset") -> bytes:
    """A NetCDF-4 file, with times as seconds since 1970 and no fill value on coordinates."""
    encoding = {
        name: (TIME_ENCODING if variable.dtype.kind == "M" else {}) | {"_FillValue": None}
        for name, variable in dataset.variables.items()
        if variable.dtype.kind == "M" or name in dataset.coords
    }
    with NETCDF_LIBRARY:
        return bytes(dataset.to_netcdf(engine="netcdf4", encoding=encoding))
