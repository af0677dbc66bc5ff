"""Cleaned casts read back as they were written."""

import pytest

from oceanahead.ocean.casts import unstack
from oceanahead.read.source import Source
from oceanahead.write.profiles.formats import SSP_FORMATS
from tests.read.builders import profiles


@pytest.mark.parametrize("name", ["csv", "netcdf"])
def test_each_cast_of_a_drifting_float_keeps_its_own_position(name):
    places = [(30.0, -40.0), (30.25, -40.5), (30.5, -41.0)]
    rows = [
        f"2024-03-0{day},{lat},{lon},{depth},{1500 + day}"
        for day, (lat, lon) in enumerate(places, 1)
        for depth in (0, 50, 100)
    ]
    written = SSP_FORMATS[name].write(profiles("\n".join(["time,lat,lon,depth,sound_speed", *rows])), None)
    again = profiles([Source(f"clean{SSP_FORMATS[name].suffix}", written)])
    assert [(cast.lat, cast.lon) for cast in unstack(again)] == places
