"""Profiles as NetCDF files."""

from oceanahead.read import netcdf
from oceanahead.read.profiles import dataset
from oceanahead.read.profiles.series import Series
from oceanahead.read.source import Source


def read(source: Source, series: Series) -> None:
    with netcdf.opened(source) as opened:
        dataset.read(opened, series, source.label)
