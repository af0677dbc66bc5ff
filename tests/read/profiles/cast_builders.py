"""Small made-up casts, and the ways to read them."""

import gsw
import numpy as np

from oceanahead.read.inputs import read_profiles
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from oceanahead.write import netcdf

LAT, LON = 20.0, -158.0
DEPTH = np.array([0.0, 100, 1000, 4000])
TEMPERATURE = np.array([25.0, 22, 4, 1.5])
SALINITY = np.array([35.0, 35, 34.5, 34.7])
SPEED = np.array([1534.221, 1528.404, 1482.324, 1523.252])
"""TEOS-10's check values for the water above."""
PRESSURE = gsw.p_from_z(-DEPTH, LAT)
ABSOLUTE = gsw.SA_from_SP(SALINITY, PRESSURE, LON, LAT)
POTENTIAL = gsw.pt0_from_t(ABSOLUTE, TEMPERATURE, PRESSURE)
CONDUCTIVITY = gsw.C_from_SP(SALINITY, TEMPERATURE, PRESSURE)
DAYS = np.array(["2024-03-01", "2024-03-11", "2024-03-21"], "datetime64[s]")


def read(*contents, name="casts", **options):
    """Text, bytes or Datasets, each as an uploaded file."""
    sources = [Source(name, _bytes(content)) for content in contents]
    return read_profiles(sources, ReadOptions(**options))


def table(time="2024-03-01", **columns):
    rows = zip(*np.broadcast_arrays(time, *columns.values()), strict=True)
    return "\n".join([",".join(["time", *columns]), *(",".join(map(str, row)) for row in rows)]) + "\n"


def notes(profiles):
    return " ".join(profiles.notes)


def _bytes(content):
    if isinstance(content, str):
        return content.encode()
    return content if isinstance(content, bytes) else netcdf.to_bytes(content)
