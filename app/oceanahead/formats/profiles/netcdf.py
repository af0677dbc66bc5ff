"""Profiles as NetCDF files."""

from oceanahead.formats import netcdf
from oceanahead.formats.profiles import dataset
from oceanahead.formats.profiles.series import Series
from oceanahead.formats.source import Source
from oceanahead.ocean.profiles import ProfileForecast, Profiles


def read(source: Source, series: Series) -> None:
    with netcdf.opened(source) as opened:
        dataset.read(opened, series, source.label)


def write(profiles: Profiles | ProfileForecast, options: object = None) -> bytes:
    return netcdf.to_bytes(dataset.to_dataset(profiles))
