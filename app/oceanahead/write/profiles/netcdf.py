"""Profiles as NetCDF files."""

from oceanahead.ocean.profiles import ProfileForecast, Profiles
from oceanahead.ocean.section import Section
from oceanahead.write import netcdf
from oceanahead.write.profiles import dataset


def write(profiles: Profiles | ProfileForecast, options: object = None) -> bytes:
    return netcdf.to_bytes(dataset.to_dataset(profiles))


def write_section(section: Section, options: object = None) -> bytes:
    return netcdf.to_bytes(dataset.section_dataset(section))
