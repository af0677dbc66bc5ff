"""Files for sonars and Bellhop, read back by their formats' rules."""

from dataclasses import replace

import numpy as np
import pytest

from oceanahead.errors import InvalidInput
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.types import ModelId
from oceanahead.write.profiles.formats import SSP_FORMATS
from oceanahead.write.profiles.options import BellhopOptions

DEPTH = np.arange(2501.0)
# Simulated: a warm sea, with more wiggles than a sonar's points can follow.
WARM = ProfileForecast(
    model=ModelId("strata", "1"),
    time=np.array(["2024-03-05T06:07:08"], "datetime64[s]"),
    depth=DEPTH,
    sound_speed=(1530 + 0.0165 * DEPTH + 0.02 * np.sin(DEPTH))[None].astype(np.float32),
    lat=21.0,
    lon=38.0,
)


def lines(name, forecast=WARM, **options):
    return SSP_FORMATS[name].write(forecast, BellhopOptions(**options)).decode().splitlines()


def check_follows_the_profile(depth, speed):
    assert (np.diff(depth) > 0).all()
    np.testing.assert_allclose(np.interp(DEPTH, depth, speed), WARM.sound_speed[0], atol=0.06)


def test_asvp_keeps_within_kongsbergs_limits():
    depth, speed = np.loadtxt(lines("asvp")[1:]).T
    assert len(depth) <= 570
    assert (depth[-1], speed.max()) == (12_000, 1700)
    check_follows_the_profile(depth, speed)


def test_asvp_never_clips_the_profile_itself():
    with pytest.raises(InvalidInput, match="1,400 to 1,700"):
        lines("asvp", replace(WARM, sound_speed=WARM.sound_speed + 160))


def test_hypack_has_the_month_first():
    header, *rows = lines("hypack")
    assert header == "FTP NEW 3 21.000000000 38.000000000 06:07 03/05/2024"
    check_follows_the_profile(*np.loadtxt(rows).T)


def test_sonardyne_has_the_day_first_and_four_columns():
    written = lines("sonardyne")
    assert written[1:3] == ["05/03/2024", "06:07:08"]
    assert {len(row) for row in written[5:]} == {48}
    check_follows_the_profile(*np.loadtxt(written[5:]).T[:2])


@pytest.mark.parametrize(("run", "letter"), [("loss", "'I'"), ("coherent_loss", "'C'")])
def test_a_loss_run_has_a_grid_of_receivers_and_absorption(run, letter):
    written = lines("bellhop", run=run, range_km=20)
    assert written[3] == "'CVWT'"
    assert written[-8:-3] == ["201", "0.0 2500.0 /", "500", "0.04 20.0 /", letter]
