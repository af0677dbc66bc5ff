"""What operators type into a cast's file, which could be taken for something else."""

import numpy as np
import pytest

from tests.read.builders import profiles
from tests.read.test_misreads import CTD, cnv


def salty(*salinity):
    rows = [f"2024-03-05,30,-40,{10 * row},15,{value}" for row, value in enumerate(salinity)]
    return profiles("\n".join(["time,lat,lon,depth,temperature,salinity", *rows]))


@pytest.mark.parametrize("fill", [9.99, 9.999, 9])
def test_a_salinity_of_nines_under_sea_water_is_a_gap(fill):
    cast = salty(*[35.4] * 8, fill)
    assert np.isfinite(cast.sound_speed).sum() == 8
    assert np.nanmin(cast.sound_speed) > 1506


def test_a_salinity_of_nines_in_an_estuary_is_a_measurement():
    assert np.isfinite(salty(8.5, 9.99, 11, 12).sound_speed).sum() == 4


def test_a_whole_date_may_be_typed_as_a_cnvs_time():
    assert profiles(cnv(CTD, "** Time: 2024-03-05T14:00Z")).time[0] == np.datetime64("2024-03-05T14")
