from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from oceanahead.errors import InvalidInput
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.types import ModelId
from oceanahead.operations.ssp import SspOptions
from oceanahead.write.profiles.formats import SSP_FORMATS
from tests.read.profiles.cast_builders import (
    CONDUCTIVITY,
    DAYS,
    DEPTH,
    LAT,
    LON,
    PRESSURE,
    SPEED,
    TEMPERATURE,
    notes,
    read,
)

CNV = """* Sea-Bird SBE 9 Data File:
* System UpLoad Time = Mar 02 2024 08:00:00
* NMEA Latitude = 20 00.00 N
* NMEA Longitude = 158 00.00 W
* cast   1 01 Mar 2024 09:30:00 samples 1 to 5
# name 0 = prDM: Pressure, Digiquartz [db]
# name 1 = t090C: Temperature [ITS-90, deg C]
# name 2 = c0S/m: Conductivity [S/m]
# name 3 = flag:  0.000e+00
# start_time = Mar 02 2024 08:00:00 [System UpLoad Time]
# bad_flag = -9.990e-29
*END*
"""


def forecast(bottom=3047.97, step=1.0, **changes):
    depth = np.append(np.arange(0, bottom - 1e-9, step), bottom)
    speed = np.interp(depth, DEPTH, SPEED) + np.sin(depth / 30) + np.array([[1], [0]])
    made = ProfileForecast(
        model=ModelId("strata", "1"), time=DAYS[:2], depth=depth, sound_speed=speed.astype(np.float32), lat=LAT, lon=LON
    )
    return replace(made, **changes)


def write(name, result, **options):
    return SSP_FORMATS[name].write(result, SspOptions(**options))


def test_cnv_with_touching_fields_and_a_rejected_scan():
    scans = [(*scan, 0) for scan in zip(PRESSURE, TEMPERATURE, CONDUCTIVITY / 10, strict=True)]
    scans.insert(1, (50, 30, 5, -9.99e-29))
    profiles = read(CNV + "".join("{:11.6f}{:11.8f}{:11.6f}{:11.3e}\r\n".format(*scan) for scan in scans))
    assert_allclose(profiles.sound_speed, [SPEED], atol=0.002)
    assert (profiles.time[0], profiles.lat, profiles.lon) == (np.datetime64("2024-03-01T09:30"), LAT, LON)
    assert "quality flags" in notes(profiles)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CNV + "1 25 5 0\n2 25\n", "line 14"),
        (CNV.replace("*END*", ""), "END"),
        ("( SoundVelocity 1.0 0 2024 )\n0 1500\n", "must begin"),
        ("[SVP_VERSION_2]\nname\nSection 2024-061 00:00:00 0:30:00 1:00:00\n0 1500\n1 fast\n", "line 5"),
        ("[SVP_VERSION_2]\nname\nSection yesterday\n", "line 3"),
    ],
)
def test_damage_is_named(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text)


@pytest.mark.parametrize(("bottom", "step"), [(3047.97, 1), (70.004, 0.01), (12_000, 1), (500, 100)])
def test_asvp_keeps_its_readers_rules_and_the_last_step(bottom, step):
    made = forecast(bottom, step)
    header, *rows = write("asvp", made).decode().splitlines()
    depth, speed = np.loadtxt(rows).T
    assert (
        header == f"( SoundVelocity  1.0 0 202403110000 20.00000000 -158.00000000 -1 0 0 OceanAhead P {len(rows):04} )"
    )
    assert (depth[0], depth[-1]) == (0, 12_000)
    assert len(rows) < 1000
    assert np.diff(depth).min() >= 0.02
    assert_allclose(np.interp(made.depth, depth, speed), made.sound_speed[-1], atol=0.04 if bottom < 5000 else 0.3)
    assert read(write("asvp", made)).depth[-1] < 12_000


@given(st.floats(-90, 90), st.floats(-180, 180))
def test_svp_positions_read_back(lat, lon):
    profiles = read(write("svp", forecast(20, 5, lat=lat, lon=lon)))
    assert_allclose([profiles.lat or 0, profiles.lon or 0], [lat, lon], atol=2e-6)


def test_svp_minds_the_sign_below_one_degree_and_minutes_that_round_up():
    lines = write("svp", forecast(20, 5, lat=-0.5, lon=360 - 70.9999999)).decode().split("\r\n")
    assert lines[:4] == [
        "[SVP_VERSION_2]",
        "forecast.svp",
        "Section 2024-061 00:00:00 -00:30:00.00 -071:00:00.00",
        "0.00 1535.22",
    ]


@pytest.mark.parametrize("name", ["svp", "csv"])
def test_every_step_reads_back(name):
    made = forecast(200)
    profiles = read(write(name, made))
    assert_array_equal(profiles.time, made.time)
    assert_allclose(profiles.sound_speed, made.sound_speed, atol=0.006)


@pytest.mark.parametrize("name", ["svp", "asvp"])
def test_no_position_is_made_up(name):
    with pytest.raises(InvalidInput, match="position=LAT,LON"):
        write(name, forecast(lat=None, lon=None))


@given(st.floats(0.5, 6000), st.sampled_from([0.37, 1, 50]))
def test_bellhop_depths_rise_from_0_to_the_stated_bottom(bottom, step):
    made = forecast(bottom, step)
    lines = write("bellhop", made).decode().splitlines()
    end = lines.index("'A' 0.0")
    depth, speed = np.loadtxt(lines[5:end], usecols=(0, 1)).T
    assert depth[0] == 0
    assert (np.diff(depth) > 0).all()
    assert lines[4].split()[2] == lines[end - 1].split()[0] == lines[end + 1].split()[0] == f"{bottom:.3f}"
    assert_allclose(np.interp(made.depth, depth, speed), made.sound_speed[-1], atol=0.005)


def test_bellhop_takes_the_run_asked_for_and_a_model_name_stays_text():
    made = forecast(model=ModelId("it's\nmine /", "1"))
    lines = (
        write("bellhop", made, frequency=250, source_depth=20, receiver_depth=900, range_km=7.5).decode().splitlines()
    )
    assert lines[:2] == ["'OceanAhead it_s_mine_ 2024-03-11T00:00:00Z'", "250.0"]
    assert lines[-10:-3] == ["1", "20.0 /", "1", "900.0 /", "1", "7.5 /", "'A'"]


@pytest.mark.parametrize("option", [{"source_depth": 0}, {"source_depth": 3047.97}, {"receiver_depth": 3100}])
def test_bellhop_refuses_a_run_that_would_find_nothing(option):
    with pytest.raises(InvalidInput, match=next(iter(option))):
        write("bellhop", forecast(), **option)


@pytest.mark.parametrize("std", [None, np.ones((2, 201), np.float32)])
def test_png_draws_with_and_without_a_band(std):
    made = forecast(200, sound_speed_std=std, extended_below=150, model=ModelId(r"$\bad{$", "1"))
    assert write("png", made).startswith(b"\x89PNG")
