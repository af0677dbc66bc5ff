"""Simulated currents stay labelled on their way through a file."""

import numpy as np

from oceanahead.demo.ocean import simulated_currents
from oceanahead.ocean.field import SIMULATED
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.write.currents import netcdf


def test_our_own_netcdf_keeps_the_label(tmp_path):
    days = np.arange("2024-03-01", "2024-03-04", dtype="M8[D]").astype("M8[s]")
    (tmp_path / "sea.nc").write_bytes(netcdf.write(simulated_currents(days, 6, 6)))
    assert SIMULATED in read_currents(tmp_path / "sea.nc", ReadOptions()).notes
