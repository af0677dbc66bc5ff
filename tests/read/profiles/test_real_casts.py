import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

from oceanahead.errors import InvalidInput
from oceanahead.read.inputs import read_profiles
from oceanahead.read.options import ReadOptions
from tests.read.profiles.cast_builders import notes


@pytest.fixture
def read(real_data):
    return lambda name, **options: read_profiles(real_data / "files" / "casts" / name, ReadOptions(**options))


@pytest.mark.parametrize(
    ("name", "casts", "last", "deepest"),
    [
        ("11E101663_20120821_145912.csv", 1, "2012-08-21T14:59:12", 22.5),
        ("20120321_224205.asvp", 1, "2012-03-21T22:42:00", 5500),
        ("2016_223_005846.cnv", 1, "2016-08-10T00:58:46", 172.7),
        ("D4903224_012.nc", 1, "2020-04-01T20:36:18", 1991),
        ("cariaco-bottles.csv", 226, "2017-01-12T00:00:00", 1343.1),
        ("ru30-20140702T2335.nc", 1, "2014-07-02T23:36:57", 15.7),
        ("sp028_20230202T1637_R.nc", 19, "2023-02-04T17:46:15", 501.7),
    ],
)
def test_files_are_read(read, name, casts, last, deepest):
    profiles = read(name)
    assert (len(profiles.time), str(profiles.time[-1]), round(profiles.depth[-1], 1)) == (casts, last, deepest)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("13857_prof.nc", "no salinity"),
        ("sea076_20230906T0852_R.nc", "No cast.*in air"),
        ("SBE19Plus_CTP_2013_066_200153.cnv", "position=LAT,LON"),
    ],
)
def test_files_are_refused(read, name, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(name)


def test_raw_ctd_loses_its_time_in_air_and_its_soak(read):
    profiles = read("SBE19Plus_CTP_2013_066_200153.cnv", position=(38.3, -76.4))
    assert 1440 < profiles.sound_speed.min() < profiles.sound_speed.max() < 1443


def test_teos10_agrees_with_the_instruments_own_sound_speed(read):
    own, ours = read("2016_223_005846.cnv"), read("2016_223_005846.cnv", position=(45, -125))
    assert_allclose(ours.sound_speed, own.sound_speed, atol=0.15)


def test_svp_of_many_places_gives_the_one_asked_for(read):
    assert "7 of 8 casts" in notes(read("test.svp"))
    assert len(read("test.svp", position=(22.5, -156.5)).time) == 2


def test_zeros_flagged_good_are_dropped(read):
    profiles = read("2902269_prof.nc")
    assert np.nanmin(profiles.sound_speed[:, profiles.depth < 50]) > 1525
    assert "0.0 °C" in notes(profiles)


def test_argo_float_is_close_to_its_gridded_series(read, real_data):
    profiles, gridded = read("2902696_prof.nc"), xr.load_dataset(real_data / "ssp" / "argo-2902696.nc")
    ours = [np.interp(gridded.depth, profiles.depth, speed) for speed in profiles.sound_speed]
    assert len(profiles.time) == 51
    assert np.sqrt(np.nanmean((ours - gridded.sound_speed.values) ** 2)) < 0.15


def test_gridded_series_keep_every_value_from_a_file_or_a_dataset(real_data):
    for path in sorted((real_data / "ssp").glob("*.nc")):
        dataset = xr.load_dataset(path)
        for data in (path, dataset):
            assert_array_equal(read_profiles(data, ReadOptions()).sound_speed, dataset.sound_speed)
