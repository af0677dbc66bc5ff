"""What a file holds, by its header alone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from oceanahead.errors import OceanAheadError
from oceanahead.ocean.findings import Findings
from oceanahead.read import axes, opening
from oceanahead.read.fields.scalars import WATER
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from oceanahead.read.variables import Contents

if TYPE_CHECKING:
    import xarray as xr


def any_is_water_grid(files: Sequence[Source], options: ReadOptions) -> bool:
    for file in files:
        if file.kind in ("netcdf", "zarr"):
            with opening.contents(file, options) as contents:
                if _is_water_grid(contents, options):
                    return True
    return False


def is_water_grid_dataset(dataset: "xr.Dataset", options: ReadOptions) -> bool:
    return _is_water_grid(Contents.of(dataset), options)


def _is_water_grid(contents: Contents, options: ReadOptions) -> bool:
    """Whether it has temperature, salinity or sound speed in rows and columns of places."""
    try:
        measured = contents.variables[next(iter(WATER.find(contents, options, Findings()).sources.values()))]
    except OceanAheadError:
        return False
    found = axes.find(contents, measured, options.variables)[1]
    sizes = {dim: size for axis in ("lat", "lon") if axis in found for dim, size in found[axis].sizes.items()}
    along_time = found["time"].dims if "time" in found else ()
    horizontal = [size for dim, size in sizes.items() if dim not in along_time]
    return len(horizontal) == 2 and max(horizontal) > 1
