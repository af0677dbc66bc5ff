"""Small Datasets and files of currents, and the ways to read them."""

import numpy as np
import pytest
import xarray as xr

from oceanahead.errors import OceanAheadError
from oceanahead.ocean.options import parse_options
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source

START = np.datetime64("2024-03-01T00:00:00")
DAY, HOUR = np.timedelta64(1, "D"), np.timedelta64(1, "h")
EAST = {"standard_name": "eastward_sea_water_velocity", "units": "m s-1"}
NORTH = {"standard_name": "northward_sea_water_velocity", "units": "m s-1"}


def grid(frames=3, lat=(10, 11, 12), lon=(20, 21, 22, 23), depth=None, step=DAY, start=START, seed=0):
    axes = {"time": start + step * np.arange(frames), "depth": depth, "lat": lat, "lon": lon}
    axes = {
        name: np.array(values, None if name == "time" else float) for name, values in axes.items() if values is not None
    }
    u, v = np.random.default_rng(seed).uniform(-1, 1, (2, *map(len, axes.values()))).round(3).astype("f4")
    return xr.Dataset({"u": (tuple(axes), u, EAST), "v": (tuple(axes), v, NORTH)}, axes)


def saved(dataset, path, **arguments):
    dataset.to_netcdf(path, **arguments)
    return path


def read(data, last_days=None, **options):
    """A Dataset, a table's text, a path or several paths."""
    options = parse_options(ReadOptions, options)
    if isinstance(data, xr.Dataset):
        return read_currents(data, options, last_days)
    several = data if isinstance(data, list) else [data]
    sources = [Source("table.csv", one.encode()) if isinstance(one, str) else Source.at(one) for one in several]
    return read_currents(sources, options, last_days)


def refusal(data, **options):
    with pytest.raises(OceanAheadError) as caught:
        read(data, **options)
    return caught.value


def assert_holds(field, dataset, tolerance=1e-6):
    """The field has the Dataset's values at the Dataset's coordinates, in whatever order."""
    held = xr.Dataset(
        {name: (field.dims, getattr(field, name)) for name in "uv"}, {"time": field.time, **field.grid.coordinates}
    )
    held, wanted = (d.assign_coords(lon=d.lon % 360).sortby([*d.dims]) for d in (held, dataset[["u", "v"]]))
    xr.testing.assert_allclose(held, wanted.transpose(*held.u.dims), atol=tolerance)
