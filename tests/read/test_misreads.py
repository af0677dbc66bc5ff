"""Ordinary files that could be read wrongly with no warning, each in every form that it comes in."""

import json
import os

import gsw
import numpy as np
import pytest
from numpy.testing import assert_allclose

from oceanahead.ocean.casts import every_cast
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from tests.read.builders import (
    DAYS,
    DEPTH,
    LAT,
    LON,
    METRES,
    PRESSURE,
    SALINITY,
    SOUND,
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

either_form = pytest.mark.parametrize("form", ["csv", "nc"])
WEEK = {"time": (np.arange(7.0), DAYS), "lat": LAT, "lon": LON}
CTD = {"prDM: Pressure [db]": PRESSURE, "t090C: Temperature [ITS-90, deg C]": TEMPERATURE, "sal00: [PSU]": SALINITY}
START = "# start_time = Mar 05 2024 12:00:00"


def cnv(columns, *header):
    names = [f"# name {at} = {name}" for at, name in enumerate(columns)]
    rows = ["".join(f"{x:11.4f}" for x in row) for row in zip(*np.broadcast_arrays(*columns.values()), strict=True)]
    return "\n".join(["* Sea-Bird", "** Latitude: 30 00 N", "** Longitude: 40 00 W", *header, *names, "*END*", *rows])


def gridded(path, u, **more):
    axes = {"time": ("time", np.arange(len(u) * 1.0), DAYS)}
    axes |= {name: (name, np.arange(size) / 10, {}) for name, size in zip(("lat", "lon"), u.shape[1:], strict=True)}
    return netcdf(path, **axes | {"uo": ("time lat lon", u, SPEED), "vo": ("time lat lon", 0 * u, SPEED)} | more)


@either_form
@pytest.mark.parametrize(
    "vertical",
    [
        {"Pressure": PRESSURE + 10.1325, "Sea pressure": PRESSURE},
        {"PRES": (PRESSURE + 10.1325, {"standard_name": "sea_water_pressure"}), "PRES_REL": PRESSURE},
        {"Pressure": PRESSURE + 10.1325, "Depth": DEPTH},
        {"Absolute pressure": PRESSURE + 10.1325},
        {"Pressure": ((PRESSURE + 10.1325) / 0.6894757, {"units": "psia"})},
    ],
    ids=" ".join,
)
def test_the_air_is_no_part_of_a_depth(tmp_path, form, vertical):
    assert_is_the_cast(profiles(saved(tmp_path, form, STATION | vertical | WATER)))


@either_form
@pytest.mark.parametrize("name", ["pressure", "depth"])
@pytest.mark.parametrize(("false", "at"), [(9999, 3), (9999, 7), (999.9, 0), (6553.5, 4)])
def test_a_false_depth_does_not_stretch_the_cast(tmp_path, form, name, false, at):
    vertical = np.where(np.arange(8) == at, false, PRESSURE if name == "pressure" else DEPTH)
    read = profiles(saved(tmp_path, form, STATION | {name: vertical} | WATER))
    assert_is_the_cast(read, np.arange(8) != at)


def test_a_last_bottle_at_999_m_stays(tmp_path):
    columns = {"depth": [0, 100, 300, 600, 999], "sound_speed": [1520, 1510, 1500, 1490, 1485]}
    assert profiles(saved(tmp_path, "csv", STATION | columns)).depth[-1] == 999


@pytest.mark.parametrize("frames", [1, 5])
def test_land_written_as_zero_is_land(tmp_path, frames):
    u = np.full((frames, 5, 6), 0.2)
    u[:, 1:3, 2] = 0
    field = currents(gridded(tmp_path / "a.nc", u))
    assert np.argwhere(field.missing.all(axis=0)).tolist() == [[1, 2], [2, 2]]
    assert "for land" in said(field)


def test_a_zero_in_json_is_still_water_with_or_without_options():
    body = json.dumps({"lat": [1, 2], "lon": [1, 2], "u": [[[0, 0.1], [0.1, 0.1]]] * 3, "v": [[[0, 0], [0, 0]]] * 3})
    assert currents(body).missing is currents(body, box="0,0,3,3").missing is None


def test_an_islet_written_as_zero_outlasts_an_average_over_depth(tmp_path):
    u = np.full((1, 2, 3, 3), 0.2)
    u[:, :, 1, 1] = 0
    axes = {name: (name, np.arange(size * 1.0), {}) for name, size in (("depth", 2), ("lat", 3), ("lon", 3))}
    parts = dict.fromkeys("uv", ("time depth lat lon", u, SPEED))
    path = netcdf(tmp_path / "a.nc", time=("time", [0.0], DAYS), **axes, **parts)
    assert np.argwhere(read_currents(path, ReadOptions(), dive_depth=1).missing).tolist() == [[0, 1, 1]]


def test_slack_water_and_a_still_sea_are_not_land(tmp_path):
    u = np.full((5, 5, 6), 0.2)
    u[0] = 0
    assert currents(gridded(tmp_path / "a.nc", u)).missing is None
    assert currents(gridded(tmp_path / "b.nc", 0 * u)).missing is None


@pytest.mark.parametrize(
    ("name", "heights", "attrs", "origin", "depths"),
    [
        ("HEIGHT_ABOVE_SENSOR", [-4, -8], {"positive": "up", "axis": "Z"}, "DEPTH", [104, 108]),
        ("HEIGHT_ABOVE_SENSOR", [4, 8], {"positive": "up", "axis": "Z"}, "DEPTH", [96, 92]),
        ("distance", [4, 8], {"positive": "down"}, "instrument_depth", [104, 108]),
        ("z", [4, 8], {"long_name": "height above sea floor"}, "water_depth", [96, 92]),
        ("distance", [4, 8], {}, "DEPTH", None),
        ("z", [4, 8], {"long_name": "height above seabed"}, "other", None),
    ],
)
def test_an_adcps_bins_become_depths_or_are_refused(tmp_path, name, heights, attrs, origin, depths):
    variables = {"time": ("time", np.arange(3.0), DAYS), name: (name, np.array(heights, float), METRES | attrs)}
    variables |= {part: (f"time {name}", np.full((3, 2), 0.1), SPEED) for part in ("UCUR", "VCUR")}
    path = netcdf(tmp_path / "a.nc", **variables, **{origin: ("time", [100.1, 100, 99.9], METRES)})
    if depths:
        assert currents(path).grid.depth.tolist() == depths
    else:
        assert "heights or distances" in refusal(currents, path).detail


@either_form
def test_a_cast_by_height_above_the_seabed_is_not_upside_down(tmp_path, form):
    columns = STATION | {"height above seabed": (200 - DEPTH, METRES)} | WATER
    assert "seabed's depth" in refusal(profiles, saved(tmp_path, form, columns)).detail
    assert_is_the_cast(profiles(saved(tmp_path, form, columns | {"water_depth": 200.0})))


def test_an_instruments_own_axes_are_not_east_and_north(tmp_path):
    along = {"long_name": "Velocity along instrument X axis"} | SPEED
    assert "not east" in refusal(currents, saved(tmp_path, "nc", WEEK | {"u": (0.1, along), "v": (0.1, SPEED)})).detail
    assert "not east" in refusal(currents, "Coordinate system: XYZ\ntime,u (m/s),v (m/s)\n2024-03-01,0.1,0\n").detail


@either_form
@pytest.mark.parametrize(
    "origin", ["2024-03-01 12", "2024-03-01T12Z", "2024-3-1 6:0:0 -6:00", "2024-03-01 14:00 +2", "1 Mar 2024 12:00"]
)
def test_a_time_origin_keeps_its_hour_and_zone(tmp_path, form, origin):
    columns = WEEK | {"time": (np.arange(7.0), {"units": f"days since {origin}"}), "u": (0.1, SPEED), "v": (0.1, SPEED)}
    assert currents(saved(tmp_path, form, columns)).time[0] == np.datetime64("2024-03-01T12")


@pytest.mark.parametrize(("calendar", "frames"), [("utc", 4), ("360_day", 3)])
def test_other_calendars_give_dates_as_they_read(tmp_path, calendar, frames):
    time = ("time", np.arange(4.0), {"units": "days since 2024-02-28", "calendar": calendar})
    field = currents(gridded(tmp_path / "a.nc", np.full((4, 2, 2), 0.1), time=time))
    assert (len(field.time), field.time[2]) == (frames, np.datetime64("2024-03-01"))


@pytest.mark.parametrize(
    ("above", "header", "cells"),
    [
        ("", "time,time_utc", "2024-03-04 16:15,2024-03-05 00:15"),
        ("", "DateTime,TimeOffset,DateTimeUTC", "2024-03-04 16:15,-8:00,2024-03-05 00:15"),
        ("", "Time (local),Time (UTC)", "2024-03-04 16:15,2024-03-05 00:15"),
        ("", "date,time,date_gmt,time_gmt", "2024-03-04,16:15,2024-03-05,00:15"),
        ("", "DateTime,UTCOffset", "2024-03-04 16:15,-8"),
        ("Time zone: UTC+05:30\n", "time", "2024-03-05 05:45"),
        ("", "DATE,TIME", "20240305,0015"),
        ("", "DATE,TIME", "20240305,001500"),
        ("", "date,time (hhmm)", "2024-03-05,15"),
    ],
)
def test_a_tables_time_is_utc(above, header, cells):
    mooring = currents(f"{above}{header},u (m/s),v (m/s)\n{cells},0.1,0\n")
    cast = profiles(f"{above}{header},depth,sound_speed\n{cells},0,1500\n{cells},9,1501\n")
    assert mooring.time[0] == cast.time[0] == np.datetime64("2024-03-05T00:15")


def test_local_time_in_netcdf_gives_way_to_utc(tmp_path):
    local = ("time", [0.0], DAYS | {"long_name": "local time"})
    assert "local time" in refusal(currents, gridded(tmp_path / "a.nc", np.ones((1, 2, 2)), time=local)).detail
    both = gridded(tmp_path / "b.nc", np.ones((1, 2, 2)), time=local, time_utc=("time", [0.25], DAYS))
    assert currents(both).time[0] == np.datetime64("2024-03-01T06")


@either_form
@pytest.mark.parametrize(
    ("u", "v", "units"), [(99.0, 99.0, "cm/s"), (-99.9, 0.1, "cm/s"), (999, 0.1, "mm/s"), (-9.99, 0.1, "m/s")]
)
def test_nines_are_no_current(tmp_path, form, u, v, units):
    columns = {"u": ([0.2] * 6 + [u], {"units": units}), "v": ([0.1] * 6 + [v], {"units": units})}
    assert "fill value" in refusal(currents, saved(tmp_path, form, WEEK | columns)).detail


def test_99_cm_s_among_its_like_is_a_current(tmp_path):
    fast = (np.array([60.0, 80, 95, 99, 102, 90, 70]), {"units": "cm/s"})
    columns = {"u": fast, "v": (np.array([50.0, 70, 97, 99, 100, 80, 60]), fast[1])}
    assert currents(saved(tmp_path, "csv", WEEK | columns)).u[3] == pytest.approx(0.99)


def test_argos_strict_flags_are_for_argo_alone(tmp_path):
    columns = {"JULD": (4.5, DAYS), "lat": LAT, "lon": LON, "pres": PRESSURE, **WATER, "salinity_qc": [0] + [1] * 7}
    assert_is_the_cast(profiles(saved(tmp_path, "nc", columns)))
    argo = columns | {"platform_number": 1, "cycle_number": 1}
    assert_is_the_cast(profiles(saved(tmp_path, "nc", argo)), slice(1, None))


def test_flags_in_words_and_of_the_time(tmp_path):
    columns = {"u": (0.1, SPEED), "v": (0.1, SPEED), "v_flag": ["good"] * 6 + ["Bad"], "time_qc": [4] + [1] * 6}
    assert np.flatnonzero(currents(saved(tmp_path, "csv", WEEK | columns)).missing).tolist() == [0, 6]


@either_form
def test_conductivity_that_may_be_a_tenth_of_the_truth_is_noted(tmp_path, form):
    conductivity = gsw.C_from_SP(SALINITY, TEMPERATURE, PRESSURE) / 10, {"units": "mS/cm"}
    columns = STATION | {"pres": PRESSURE, "temp": TEMPERATURE, "cond": conductivity}
    assert "S/m" in said(profiles(saved(tmp_path, form, columns)))


def test_a_moored_instrument_gives_no_cast(tmp_path):
    hour = np.arange(100.0)
    pressure, temperature = 50 + np.sin(hour / 2), 10 + hour / 100
    logged = dict(zip(CTD, (pressure, temperature, 35.0), strict=True))
    columns = STATION | {"time": (hour / 24, DAYS), "pres": pressure, "temp": temperature, "psal": 35.0}
    files = [saved(tmp_path, form, columns) for form in ("csv", "nc")]
    for data in (
        *files,
        cnv(logged | {"timeJ: Days": hour / 24}, START),
        cnv(logged, START, "# interval = seconds: 900"),
    ):
        assert "moored" in refusal(profiles, data).detail


def test_the_total_current_is_the_one_that_carries_a_glider(tmp_path):
    u = np.full((3, 2, 2), 0.1)
    own = {"uo": ("time lat lon", u, SPEED | {"standard_name": "eastward_sea_water_velocity"})}
    total = dict.fromkeys(("utotal", "vtotal"), ("time lat lon", 5 * u, SPEED))
    assert_allclose(currents(gridded(tmp_path / "a.nc", u, **own, **total)).u, 0.5)


def test_an_ocean_data_view_spreadsheet():
    header = "Cruise\tStation\tType\tyyyy-mm-ddThh:mm:ss.sss\tLongitude [degrees_east]\tLatitude [degrees_north]"
    lines = ["//<DataType>Profiles</DataType>", f"{header}\tPressure [dbar]\tTemperature [degC]\tQV:ODV\tSalinity"]
    for day in (1, 2):
        for at, (p, t, s) in enumerate(zip(PRESSURE, TEMPERATURE, SALINITY, strict=True)):
            station = f"C\t{day}\tB\t2024-03-0{day}T10:00:00.000\t{LON}\t{LAT}" if at == 0 else "\t" * 5
            lines.append(f"{station}\t{p}\t{t}\t{8 if at == 7 else 0}\t{s}")
    read = profiles("\n".join(lines))
    assert read.time.astype(str).tolist() == ["2024-03-01T10:00:00", "2024-03-02T10:00:00"]
    assert_is_the_cast(read, slice(7))


def test_the_world_ocean_databases_ragged_arrays(tmp_path):
    """The first cast has no salinity, and the last has a flagged temperature."""
    variables = {"time": ("casts", [1.0, 2, 3], DAYS), "lat": ("casts", [LAT] * 3, {}), "lon": ("casts", [LON] * 3, {})}
    for name, values, counts in (
        ("z", DEPTH, [5, 8, 8]),
        ("Temperature", TEMPERATURE, [5, 8, 8]),
        ("Salinity", SALINITY, [0, 8, 8]),
    ):
        variables[name] = (f"{name}_obs", np.concatenate([values[:count] for count in counts]), {})
        variables[f"{name}_row_size"] = ("casts", counts, {"sample_dimension": f"{name}_obs"})
    read = profiles(netcdf(tmp_path / "a.nc", **variables, Temperature_WODflag=("Temperature_obs", [0] * 20 + [1], {})))
    assert_allclose(read.sound_speed, [SOUND, [*SOUND[:7], np.nan]], atol=0.01)


@pytest.mark.parametrize(
    ("name", "scale"), [("pr50M: Pressure, SBE 50 [db]", 1), ("prDE: Pressure, Digiquartz [psi]", 1 / 0.6894757)]
)
def test_sea_birds_names_for_pressure(name, scale):
    assert_is_the_cast(profiles(cnv({name: PRESSURE * scale} | dict([*CTD.items()][1:]), START)))


@pytest.mark.parametrize(
    ("header", "options"),
    [
        (["** Date: 2024-03-05 14:00:00 UTC"], {}),
        (["* System UpLoad Time = Mar 06 2024 09:00:00", "** Date: 5 Mar 2024", "** Time (UTC): 1400"], {}),
        (["** Date: 05/03/2024 14:00"], {"date_order": "dmy"}),
        ([START], {"cast_time": "2024-03-05T14:00"}),
    ],
)
def test_a_cnvs_time_as_typed_or_told(header, options):
    assert profiles(cnv(CTD, *header), **options).time[0] == np.datetime64("2024-03-05T14")


def test_options_say_what_a_table_leaves_open():
    assert currents("date,u (m/s),v (m/s)\n01/03/2024,0.1,0\n", date_order="mdy").time[0] == np.datetime64("2024-01-03")
    timeless = "depth,sound_speed\n0,1500\n9,1501\n"
    assert "cast_time" in refusal(profiles, timeless).detail
    assert profiles(timeless, cast_time="2024-03-05").time[0] == np.datetime64("2024-03-05")


def test_spaces_and_case_do_not_split_a_station(tmp_path):
    station = ["\xa0north  bank "] + ["North Bank"] * 7
    assert_is_the_cast(profiles(saved(tmp_path, "csv", STATION | {"pres": PRESSURE, **WATER, "station": station})))


def test_every_file_of_a_folder_is_read_or_named(tmp_path):
    for day, name in enumerate(["a.csv", "b.vp2", "c.unknown"]):
        saved(tmp_path, "csv", STATION | {"time": (day, DAYS), "pres": PRESSURE} | WATER).rename(tmp_path / name)
    (tmp_path / "README.txt").write_text("Casts of the spring cruise")
    read = profiles(tmp_path)
    assert len(every_cast(read)) == 2
    assert "c.unknown" in said(read)
    assert "README.txt" in said(read)


@pytest.mark.parametrize("name", [b"caf\xe9.nc", b"back\\slash.nc"])
def test_any_path_opens(tmp_path, name):
    path = gridded(tmp_path / "a.nc", np.full((3, 2, 2), 0.1)).rename(tmp_path / os.fsdecode(name))
    assert_allclose(currents(path).u, 0.1)


@pytest.mark.parametrize(
    ("header", "cells"),
    [("lat,lon", "30°30.0'S,40 15 W"), ("lat,N/S,lon,E/W", "30.5,S,40.25,W"), ("lat_s,lon_deg_w", "30.5,40.25")],
)
def test_a_tables_position_keeps_its_hemisphere(header, cells):
    mooring = currents(f"time,{header},u (m/s),v (m/s)\n2024-03-01,{cells},0.1,0\n").grid
    cast = profiles(f"time,{header},depth,sv\n2024-03-01,{cells},0,1500\n2024-03-01,{cells},9,1501\n")
    assert (mooring.lat.item(), mooring.lon.item()) == (cast.lat, cast.lon) == (-30.5, -40.25)


@pytest.mark.parametrize("above", ["# All times are local", "Times in PST", "Time zone,EST"])
def test_a_line_above_a_table_may_say_that_it_is_not_in_utc(above):
    assert "Give UTC" in refusal(currents, f"{above}\ntime,u (m/s),v (m/s)\n2024-03-01 10:00,0.1,0\n").detail


def test_an_island_of_zeros_is_land_in_a_file_that_also_has_missing_cells(tmp_path):
    u = np.random.default_rng(0).uniform(0.1, 0.3, (5, 6, 6))
    u[:, 2:4, 2:4] = 0
    u[:, 0, 0] = np.nan
    land = np.isnan(currents(gridded(tmp_path / "sea.nc", u)).u).reshape(5, 6, 6)
    assert (land == ~(u > 0)).all()
