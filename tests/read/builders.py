"""The same columns as a table or as NetCDF, and the ways to read them."""

import gsw
import netCDF4
import numpy as np
import pytest

from oceanahead.errors import OceanAheadError
from oceanahead.ocean.options import parse_options
from oceanahead.read.inputs import read_currents, read_profiles
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source

DAYS = {"units": "days since 2024-03-01"}
SPEED, METRES = {"units": "m/s"}, {"units": "m"}
LAT, LON = 30.0, -40.0
PRESSURE = np.array([3.0, 12, 25, 40, 60, 90, 130, 180])
DEPTH = -gsw.z_from_p(PRESSURE, LAT)
TEMPERATURE, SALINITY = 22 - PRESSURE / 25, 36 - PRESSURE / 500
_ABSOLUTE = gsw.SA_from_SP(SALINITY, PRESSURE, LON, LAT)
SOUND = gsw.sound_speed(_ABSOLUTE, gsw.CT_from_t(_ABSOLUTE, TEMPERATURE, PRESSURE), PRESSURE)
STATION = {"time": (4.5, DAYS), "lat": LAT, "lon": LON}
WATER = {"temperature": TEMPERATURE, "salinity": SALINITY}


def netcdf(path, attrs=None, **variables):
    """Each variable is (dimensions, values, attributes), stored just as given."""
    with netCDF4.Dataset(path, "w") as file:
        file.setncatts(attrs or {})
        for name, (dims, values, own) in variables.items():
            values = np.asarray(values)
            for dim, size in zip(dims.split(), values.shape, strict=True):
                if dim not in file.dimensions:
                    file.createDimension(dim, size)
            variable = file.createVariable(name, values.dtype, dims.split())
            variable.set_auto_maskandscale(False)
            variable.setncatts(own)
            variable[...] = values
    return path


def saved(folder, form, columns):
    """`columns` are values, or values with attributes, of which a table keeps the units."""
    pairs = {name: column if isinstance(column, tuple) else (column, {}) for name, column in columns.items()}
    values = np.broadcast_arrays(*(values for values, _ in pairs.values()))
    if form == "nc":
        variables = {name: ("row", own, pairs[name][1]) for name, own in zip(pairs, values, strict=True)}
        return netcdf(folder / "in.nc", {"featureType": "profile"}, **variables)
    header = [f"{name} ({attrs['units']})" if "units" in attrs else name for name, (_, attrs) in pairs.items()]
    (folder / "in.csv").write_text("\n".join(",".join(map(str, row)) for row in [header, *zip(*values, strict=True)]))
    return folder / "in.csv"


def _sources(data):
    return [Source("in.txt", data.encode())] if isinstance(data, str) else data


def currents(data, **options):
    return read_currents(_sources(data), parse_options(ReadOptions, options))


def profiles(data, **options):
    return read_profiles(_sources(data), parse_options(ReadOptions, options))


def refusal(read, data, **options):
    with pytest.raises(OceanAheadError) as caught:
        read(data, **options)
    return caught.value


def said(data):
    return " ".join(data.notes)


def assert_is_the_cast(read, levels=slice(None)):
    known = np.isfinite(read.sound_speed[-1])
    np.testing.assert_allclose(read.depth[known], DEPTH[levels], atol=0.02)
    np.testing.assert_allclose(read.sound_speed[-1, known], SOUND[levels], atol=0.01)
