"""How archives, loggers and spreadsheets write flags, clocks, positions and gaps."""

import gsw
import numpy as np
import pytest
from numpy.testing import assert_allclose

from oceanahead.read import kinds
from oceanahead.read.inputs import read_currents, read_field
from oceanahead.read.lines import read_line
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from tests.read.builders import (
    DAYS,
    DEPTH,
    LAT,
    LON,
    METRES,
    PRESSURE,
    SALINITY,
    SPEED,
    STATION,
    TEMPERATURE,
    WATER,
    assert_is_the_cast,
    currents,
    netcdf,
    profiles,
    refusal,
    said,
    saved,
)
from tests.read.test_misreads import CTD, START, cnv, gridded
from tests.read.test_spellings import UV, table

CAST = STATION | {"pressure": PRESSURE} | WATER
CONDUCTIVITY = (gsw.C_from_SP(SALINITY, TEMPERATURE, PRESSURE), {"units": "mS/cm"})


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("T_flag", 1, 4),
        ("Quality Flag Temperature", 1, 4),
        ("qartod_temperature_spike_flag", 1, 4),
        ("temperature_SEADATANET_QC", 49, 52),
        ("temperature_flag", 0, 1),
        ("temperature_flag", False, True),
        ("temperature_flag", "", "*"),
        ("temperature_qc", "G", "B"),
        ("flag", 0, -9.99e-29),
        ("is_good", 1, 0),
        ("conductivity_qc", 1, 4),
    ],
)
def test_a_flag_in_a_table(tmp_path, name, good, bad):
    columns = CAST | {"conductivity": CONDUCTIVITY, name: [good] * 7 + [bad]}
    assert_is_the_cast(profiles(saved(tmp_path, "csv", columns)), slice(7))


def test_0_and_1_are_both_kept_in_argos_scheme(tmp_path):
    assert_is_the_cast(profiles(saved(tmp_path, "csv", CAST | {"temperature_qc": [0] * 7 + [1]})))


@pytest.mark.parametrize(
    ("attrs", "good", "bad"),
    [
        ({"flag_masks": [1, 2, 4], "flag_meanings": "spike_failed range_failed interpolated"}, 4, 6),
        ({"flag_values": [0, 1], "flag_meanings": "no_failure failure"}, 0, 1),
        ({"flag_values": [1, 2], "flag_meanings": "good data, not good"}, 1, 2),
        ({"flag_values": [0, 1], "flag_meanings": "passed_spike_test spike"}, 0, 1),
        ({"flag_values": [1, 9], "flag_meanings": "good missing"}, 1, 4),
    ],
)
def test_a_flags_meanings(tmp_path, attrs, good, bad):
    columns = CAST | {"temperature_qc": ([good] * 7 + [bad], attrs)}
    assert_is_the_cast(profiles(saved(tmp_path, "nc", columns)), slice(7))


def test_woces_asterisks_say_which_columns_have_flags():
    head = [
        "EXPOCODE 00XX01/1   WHP-ID X01  DATE 030524",
        "  SAMPNO  BTLNBR  CTDPRS  CTDTMP  CTDSAL  QUALT1",
        "                    DBAR  ITS-90  PSS-78       *",
        "         *******                 *******       *",
    ]
    samples = zip(PRESSURE, TEMPERATURE, SALINITY, [42] * 7 + [24], strict=True)
    rows = [f"       1       1{p:8.1f}{t:8.4f}{s:8.4f}{flags:8}" for p, t, s, flags in samples]
    assert_is_the_cast(profiles("\r\n".join(head + rows), position=f"{LAT},{LON}", cast_time="2024-03-05"), slice(7))


def test_the_world_ocean_database_calls_its_depth_an_altitude(tmp_path):
    z = (DEPTH, METRES | {"standard_name": "altitude", "positive": "down"})
    assert_is_the_cast(profiles(saved(tmp_path, "nc", STATION | {"z": z} | WATER)))


def test_a_series_of_currents_from_ocean_data_view():
    header = "Cruise\tyyyy-mm-ddThh:mm:ss.sss\tLongitude [degrees_east]:METAVAR:DOUBLE\tLatitude\ttime_ISO8601"
    header += "\tLCEWZZ01 [cm/s]\tLCNSZZ01 [cm/s]\tQV:ODV:SAMPLE"
    rows = ["C\t2024-02-28T00:00\t5\t60\t2024-03-01T00:00\t20\t10\t1"]
    rows += [f"\t\t\t\t2024-03-0{day}T00:00\t20\t10\t{flag}" for day, flag in ((2, 8), (3, 1))]
    field = currents("\n".join(["//<History>Exported</History>"] * 600 + [header, *rows]))
    assert (field.time[0], field.grid.lon.item()) == (np.datetime64("2024-03-01"), 5)
    assert_allclose(field.u.ravel(), [0.2, np.nan, 0.2])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ('"Date Time, GMT-08:00"', "2024-03-01 06:30"),
        ("date,time (UTC+2)", "2024-03-01,16:30"),
        ("time,utc_offset (min)", "2024-03-01 09:30,-300"),
        ("time,offset", "2024-03-01 06:30,-08:00"),
        ("date,time,AM/PM", "2024-03-01,2:30,PM"),
        ("date,Cast time", "2024-03-01,14:30"),
        ("date,Uhrzeit", "2024-03-01,14:30"),
        ("date,time", "2024-03-01 00:00:00,1899-12-31 14:30:00"),
        ("yr,mo,dy,hr,min", "2024,3,1,14,30"),
        ("date,time,tz", "20240229,2400,-14:30"),
    ],
)
def test_half_past_two(header, row):
    assert currents(f"{header},{UV}\n{row},0.1,0").time[0] == np.datetime64("2024-03-01T14:30")


@pytest.mark.parametrize(
    ("count", "attrs"),
    [
        (2460370.5, {"units": "days since -4712-01-01 12:00"}),
        (24 * 365 + 59.0, {"units": "days since 2000-01-01", "calendar_type": "NOLEAP"}),
    ],
)
def test_the_first_of_march(tmp_path, count, attrs):
    columns = {"time": ([count], attrs), "u": (0.1, SPEED), "v": (0.1, SPEED)}
    assert currents(saved(tmp_path, "nc", columns)).time[0] == np.datetime64("2024-03-01")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("lat_deg,lat_min,lon_deg,lon_min", "44,30,-63,15"),
        ("Lat Deg,Lat Min,Lat Hem,Lon Deg,Lon Min,Lon Hem", "44,30,N,63,15,W"),
        ("lat,lon,N/S,E/W", "44.5,63.25,N,W"),
        ("lat,lon", "44 30.0,-63 15.0"),
        ("lat (rad),lon (rad)", "0.7766715,-1.1039208"),
    ],
)
def test_a_position_in_parts(header, row):
    grid = currents(table(f"{header},{UV}", f"{row},0.2,0.1")).grid
    assert_allclose([grid.lat, grid.lon], [[44.5], [-63.25]], atol=1e-4)


@pytest.mark.parametrize("form", ["csv", "nc"])
@pytest.mark.parametrize("fill", [-32768, 32767])
def test_the_ends_of_16_bits_are_no_currents(tmp_path, form, fill):
    packed = np.int16([2000, fill, 2000])
    part = (packed, SPEED | {"scale_factor": 1e-4}) if form == "nc" else (packed / 100, {"units": "cm/s"})
    path = saved(tmp_path, form, {"time": (np.arange(3.0), DAYS), "u": part, "v": part})
    assert "fill value" in refusal(currents, path).detail


def test_a_pressure_of_0_in_the_middle_of_a_cast_is_a_gap(tmp_path):
    kept = PRESSURE != 60
    assert_is_the_cast(profiles(saved(tmp_path, "csv", CAST | {"pressure": PRESSURE * kept})), kept)


def test_an_empty_salinity_gives_way_to_conductivity(tmp_path):
    assert_is_the_cast(profiles(saved(tmp_path, "csv", CAST | {"salinity": 0, "conductivity": CONDUCTIVITY})))


def test_a_seabed_of_9999_is_unknown(tmp_path):
    path = saved(tmp_path, "csv", {"lat": [1, 1, 2, 2], "lon": [1, 2, 1, 2], "elevation_ft": [-100] * 4})
    assert_allclose(read_field(path, ("seabed",))["seabed"], 30.48)
    path = saved(tmp_path, "csv", {"lat": [1, 1, 2, 2], "lon": [1, 2, 1, 2], "elevation": [-50, -50, -50, -9999]})
    assert_allclose(read_field(path, ("seabed",))["seabed"].ravel(), [50, 50, 50, np.nan])


def test_a_moored_series_with_no_times_is_no_cast():
    bobbing = (50 + np.sin(np.arange(60)), 10.0, 35.0)
    assert "moored" in refusal(profiles, cnv(dict(zip(CTD, bobbing, strict=True)), START)).detail


@pytest.mark.parametrize("filler", [2e-5, -1], ids=["0 packed with an offset", "-1"])
def test_land_that_holds_one_number(tmp_path, filler):
    u = 0.2 + np.arange(3 * 9).reshape(3, 3, 3) / 100
    u[:, 1, 1] = filler
    assert np.flatnonzero(
        currents(gridded(tmp_path / "a.nc", u, vo=("time lat lon", u, SPEED))).missing[0]
    ).tolist() == [4]


@pytest.mark.parametrize("called", ["barotropic velocity", "error of the velocity"])
def test_a_lesser_current_under_the_standard_name(tmp_path, called):
    columns = {"time": (np.arange(3.0), DAYS)}
    for part, compass in (("u", "eastward"), ("v", "northward")):
        attrs = SPEED | {"standard_name": f"{compass}_sea_water_velocity", "long_name": called}
        columns |= {f"{part}2": (0.5, attrs), f"water_{part}": (0.1, SPEED)}
    assert_allclose(currents(saved(tmp_path, "nc", columns)).u, 0.1)


def test_a_header_under_a_list_and_with_spaces_after_its_commas():
    text = f"# Holds time, depth, lat, lon, u and v\nsite, time, {UV}\nNorth Bank, 2024-03-01 12:00, 0.2, 0.1"
    assert_allclose(currents(text).u, 0.2)


def test_an_older_file_of_another_sea_is_named(tmp_path):
    parts = dict.fromkeys("uv", ("time", [0.1] * 3, SPEED))
    paths = [
        netcdf(tmp_path / name, time=("time", day + np.arange(3.0), DAYS), lat=("", lat, {}), lon=("", 0, {}), **parts)
        for name, day, lat in (("old.nc", 0, 10), ("new.nc", 100, 50))
    ]
    assert "Left out old.nc" in said(read_currents(paths, ReadOptions(), last_days=3))


def test_a_row_of_totals_is_no_waypoint():
    track = Source("track.csv", b"name,lat,lon\nA,10,20\nB,11,21\nTotal,21,41\n")
    assert "line 4 is a row of totals" in refusal(read_line, track).detail


@pytest.mark.parametrize(("lon", "kind"), [(-39.9, "surfacings"), (-39.999, "currents")])
def test_a_table_whose_position_moves_is_of_surfacings(lon, kind):
    text = f"time,lat,lon,u,v\n2024-03-12T12:00,10,-40,0.1,0\n2024-03-12T16:00,10,{lon},0.1,0\n"
    assert kinds.of_files([Source("a.csv", text.encode())], ReadOptions())[0].kinds == (kind,)
