"""A flag, a time zone, a fill value or a direction means the same however it is spelt."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from oceanahead.read.inputs import read_currents, read_wind
from oceanahead.read.options import ReadOptions
from tests.read.builders import (
    DAYS,
    DEPTH,
    METRES,
    PRESSURE,
    SALINITY,
    SPEED,
    STATION,
    TEMPERATURE,
    assert_is_the_cast,
    currents,
    netcdf,
    profiles,
    refusal,
    saved,
)

UV = "u (m/s),v (m/s)"
DAY = "2024-03-0{}"


def table(header, usual, third=None, above=""):
    rows = [f"{DAY.format(day)},{third if third and day == 3 else usual}" for day in range(1, 6)]
    return "\n".join([f"{above}time,{header}", *rows])


def mooring(folder, attrs=None, u=SPEED, time=DAYS):
    parts = {"u": ("time", [0.2, 0.2, -88], u), "v": ("time", [0.1] * 3, SPEED)}
    return netcdf(folder / "a.nc", attrs, time=("time", np.arange(3.0), time), **parts)


def adcp(folder, name, values, attrs):
    parts = dict.fromkeys("uv", (f"time {name}", np.full((3, len(values)), 0.1), SPEED))
    return netcdf(folder / "a.nc", time=("time", np.arange(3.0), DAYS), **{name: (name, values, attrs)}, **parts)


@pytest.mark.parametrize(
    "flag", ["uflag", "v_qual", "current_qc", "Quality Code", "u_qartod_flag", "u (m/s) flag", "east_qc", "QCFlag_u"]
)
def test_a_currents_flag_by_any_name(flag):
    field = currents(table(f"{UV},{flag}", "0.2,0.1,1", "0.9,0.1,4"))
    assert np.flatnonzero(field.missing).tolist() == [2]


@pytest.mark.parametrize(
    ("header", "usual", "third"),
    [
        ("u (m/s),flag,v (m/s),flag", "0.2,1,0.1,1", "0.2,1,0.9,4"),
        (f"depth,depth_qc,{UV}", "10,1,0.2,0.1", "10,4,0.2,0.1"),
        ("current_speed (m/s),current_direction", "0.2,90", "0.2,-99"),
    ],
)
def test_other_marks_of_a_bad_row(header, usual, third):
    assert np.flatnonzero(currents(table(header, usual, third)).missing).tolist() == [2]


def test_a_flag_keeps_to_its_own_variable():
    assert currents(table(f"{UV},ugos (m/s),ugos_qc,uo (m/s),uo_qc", "0.2,0.1,0.3,4,0.3,4")).missing is None


@pytest.mark.parametrize(("name", "flag"), [("temperature", "temp_qc"), ("temp", "tempflag"), ("temp_c", "temp_c_qc")])
def test_a_casts_flag_by_any_name(tmp_path, name, flag):
    columns = {"pres": PRESSURE, name: TEMPERATURE, "salinity": SALINITY, flag: [1] * 7 + [4]}
    assert_is_the_cast(profiles(saved(tmp_path, "csv", STATION | columns)), slice(7))


@pytest.mark.parametrize("name", ["time_z", "zulu_time", '"Date Time, GMT+00:00"', "time (UTC+0)"])
def test_utc_by_any_name_beats_the_time_beside_it(name):
    assert currents(f"time,{name},{UV}\n2024-03-01 04:00,2024-03-01 12:00,0.1,0").time[0].item().hour == 12


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "+10:00", "Pacific", "HKT"])
def test_local_time_alone_is_refused(tmp_path, zone):
    assert zone in refusal(currents, f"time ({zone}),{UV}\n2024-03-01 04:00,0.1,0").detail
    assert zone in refusal(currents, mooring(tmp_path, {"time_zone": zone, "missing_value": -88})).detail


def test_a_zone_in_the_units_beats_one_in_an_attribute(tmp_path):
    time = {"units": "days since 2024-03-01 00:00:00 UTC"}
    path = mooring(tmp_path, {"time_zone": "AEST", "missing_value": -88}, time=time)
    assert currents(path).time[0] == np.datetime64("2024-03-01")


def test_open_meteos_place_and_offset():
    field = currents(
        "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n"
        "15.5,72.5,0.0,19800,Asia/Kolkata,GMT+5:30\n\n"
        "time,ocean_current_velocity (km/h),ocean_current_direction (°)\n2024-03-01T05:30,1.8,90\n"
    )
    assert (field.time[0], field.grid.lat.item(), field.u.item()) == (np.datetime64("2024-03-01"), 15.5, 0.5)


@pytest.mark.parametrize(
    ("attrs", "own"), [({"missing_value": -88}, {}), ({}, {"FillValue": -88.0}), ({}, {"valid_range": "-5, 5"})]
)
def test_a_fill_value_wherever_it_is_stated(tmp_path, attrs, own):
    assert np.flatnonzero(currents(mooring(tmp_path, attrs, SPEED | own)).missing).tolist() == [2]


def test_a_fill_value_stated_above_a_table():
    field = currents(table("u (cm/s),v (cm/s)", "20,10", "-88,-88", "# Missing value = -88\n"))
    assert np.flatnonzero(field.missing).tolist() == [2]


def test_9_is_a_fill_value_only_where_no_current_is_so_fast():
    assert "fill value" in refusal(currents, table(UV, "0.2,0.1", "-9,0.1")).detail
    assert currents(table("u (cm/s),v (cm/s)", "2,1", "-9,1")).u[2] == pytest.approx(-0.09)


@pytest.mark.parametrize("false", [999, -999, 9999])
def test_a_false_depth_makes_no_level(false):
    assert currents(table(f"depth,{UV}", "5,0.2,0.1", f"{false},0.2,0.1")).grid.depth.tolist() == [5]


def test_a_level_at_999_m_stays():
    deep = table(f"depth,{UV}", "999,0.2,0.1").partition("\n")[2]
    assert currents(table(f"depth,{UV}", "5,0.2,0.1") + "\n" + deep).grid.depth.tolist() == [5, 999]


@pytest.mark.parametrize(
    ("name", "degrees"),
    [
        ("current_direction (deg from N)", 90),
        ("current direction (degrees from true)", 90),
        ("Direction going to (deg)", 90),
        ("direction coming from", 270),
        ("direction from (true)", 270),
    ],
)
def test_a_flow_to_the_east_by_any_bearing(name, degrees):
    assert_allclose(currents(table(f"speed (m/s),{name}", f"0.3,{degrees}")).u, 0.3)


@pytest.mark.parametrize(("units", "cause"), [("deg CCW from east", "bearing"), ("°M", "magnetic")])
def test_an_angle_that_is_no_true_bearing_is_refused(units, cause):
    assert cause in refusal(currents, table(f"speed (m/s),current_direction ({units})", "0.3,90")).detail


@pytest.mark.parametrize(
    ("attrs", "own"),
    [
        ({"transform": "INST"}, {}),
        ({"coordinate_frame": "instrument"}, {}),
        ({}, {"long_name": "Major axis velocity"}),
        ({}, {"long_name": "velocity relative to the ship"}),
    ],
)
def test_own_axes_by_any_name(tmp_path, attrs, own):
    assert "not east" in refusal(currents, mooring(tmp_path, attrs, SPEED | own)).detail


@pytest.mark.parametrize(
    ("name", "attrs"), [("bindist", {}), ("cell_range", {}), ("z", {"comment": "Height above the seabed"})]
)
def test_distances_are_not_taken_for_depths(tmp_path, name, attrs):
    assert "heights or distances" in refusal(currents, adcp(tmp_path, name, [4.0, 8], METRES | attrs)).detail


def test_the_air_is_no_part_of_a_currents_depth(tmp_path):
    path = adcp(tmp_path, "pressure", PRESSURE + 10.1325, {"units": "dbar", "long_name": "absolute pressure"})
    assert_allclose(currents(path).grid.depth, DEPTH, atol=0.3)


@pytest.mark.parametrize("attrs", [{"option_0": "land"}, {"long_name": "Land-sea mask: 1 = sea; 0 = land"}])
def test_a_mask_that_explains_itself_in_words(tmp_path, attrs):
    axes = {"time": ("time", [0.0], DAYS), "lat": ("lat", [1.0, 2], {}), "lon": ("lon", [1.0, 2], {})}
    parts = dict.fromkeys("uv", ("time lat lon", np.full((1, 2, 2), 0.1), SPEED))
    path = netcdf(tmp_path / "a.nc", **axes, **parts, mask=("lat lon", [[1, 0], [1, 1]], attrs))
    assert np.flatnonzero(currents(path).missing).tolist() == [1]


ISLAND = np.array([[0, 1], [0, 0]])


def masked(folder, form, name, mask, on_land=0.4):
    """Two days on four cells, of which the second is land."""
    u = np.where(ISLAND, on_land, 0.1)
    if form == "csv":
        day, row, column = np.indices((2, 2, 2)).reshape(3, -1)
        parts = dict.fromkeys("uv", (u[row, column], SPEED))
        return saved(folder, form, {"time": (day, DAYS), "lat": row, "lon": column, **parts, name: mask[row, column]})
    axes = {"time": ("time", [0.0, 1], DAYS), "lat": ("lat", [1.0, 2], {}), "lon": ("lon", [1.0, 2], {})}
    parts = dict.fromkeys("uv", ("time lat lon", [u, u], SPEED))
    return netcdf(folder / "a.nc", **axes, **parts, **{name: ("lat lon", mask, {})})


@pytest.mark.parametrize("form", ["nc", "csv"])
@pytest.mark.parametrize(
    ("name", "mask", "on_land", "options"),
    [
        ("land_mask", ISLAND, 0.4, {}),
        ("LANDMASK", np.where(ISLAND, 1, np.nan), 0.4, {}),
        ("sea_mask", 1 - ISLAND, 0.4, {}),
        ("land_mask", 255 * ISLAND, 0.4, {}),
        ("sftlf", 100 * ISLAND, 0.4, {}),
        ("land_mask", 1 - ISLAND, 0.0, {}),
        ("mask", ISLAND, 0.0, {}),
        ("mask", 1 - ISLAND, np.nan, {}),
        ("mask", ISLAND, 0.4, {"variables": "land=mask"}),
        ("lsm", 1 - ISLAND, 0.4, {"variables": "sea=lsm"}),
    ],
)
def test_a_mask_with_no_attributes(tmp_path, form, name, mask, on_land, options):
    field = currents(masked(tmp_path, form, name, mask, on_land), **options)
    assert field.missing[0].ravel().tolist() == [False, True, False, False]


@pytest.mark.parametrize("form", ["nc", "csv"])
def test_a_mask_that_may_count_either_way_is_refused(tmp_path, form):
    assert "land=mask" in refusal(currents, masked(tmp_path, form, "mask", ISLAND)).detail
    assert currents(masked(tmp_path, form, "mask", ISLAND + 2)).missing is None


@pytest.mark.parametrize(("zone", "hour"), [("UTC-8", 8), ("-08:00", 8), ("UTC", 0), ("19", 0), ("central", 0)])
def test_a_column_called_zone(zone, hour):
    assert currents(table(f"zone,{UV}", f"{zone},0.2,0.1")).time[0] == np.datetime64(f"2024-03-01T{hour:02}")


@pytest.mark.parametrize(("zone", "cause"), [("PST", "PST"), ("Europe/Rome", "Rome"), ("+8", "utc_offset")])
def test_a_zone_that_gives_no_sure_offset_is_refused(zone, cause):
    assert cause in refusal(currents, table(f"zone,{UV}", f"{zone},0.2,0.1")).detail


def test_a_ship_may_cross_many_zones():
    rows = [f"2024-03-0{day} 12:00,{day},0.2,0.1" for day in range(1, 6)]
    times = currents("\n".join([f"time,utc_offset,{UV}", *rows])).time
    assert [time.hour for time in times.tolist()] == [11, 10, 9, 8, 7]


def test_woces_flags_run_together(tmp_path):
    water = {"CTDPRS": PRESSURE, "CTDTMP": TEMPERATURE, "CTDSAL": SALINITY, "NUMBER": 24}
    assert_is_the_cast(profiles(saved(tmp_path, "csv", STATION | water | {"QUALT1": [222] * 6 + [242, 223]})), slice(6))
    assert "one flag for each" in refusal(profiles, saved(tmp_path, "csv", STATION | water | {"QUALT1": 22})).detail


def test_a_short_series_keeps_its_first_incomplete_day(tmp_path):
    hours = np.datetime64("2024-03-01T13") + np.arange(49)
    path = saved(tmp_path, "csv", {"time": hours.astype("M8[s]"), "u": (0.1, SPEED), "v": (0.1, SPEED)})
    assert read_currents(path, ReadOptions(), last_days=30).time[0] == hours[0]


def test_a_flag_named_where_units_stand(tmp_path):
    columns = {"pres": PRESSURE, "temp": TEMPERATURE, "salinity": SALINITY, "temp (flag)": [1] * 7 + [4]}
    assert_is_the_cast(profiles(saved(tmp_path, "csv", STATION | columns)), slice(7))


def test_water_pressure_beats_a_bare_pressure(tmp_path):
    columns = {"pressure": PRESSURE + 10, "water pressure": PRESSURE, "temp": TEMPERATURE, "salinity": SALINITY}
    assert_is_the_cast(profiles(saved(tmp_path, "csv", STATION | columns)))


def test_a_clock_beside_a_date_is_not_passed_over():
    rows = f"{UV}\n2024-03-01,18:00,0.1,0"
    assert currents(f"Date,Start time,{rows}").time[0] == np.datetime64("2024-03-01T18")
    assert currents(f"Date,Elapsed time,{rows}").time[0] == np.datetime64("2024-03-01")
    for name in ("Local time", "Time_PST"):
        assert "Give UTC" in refusal(currents, f"Date,{name},{rows}").detail


def test_a_buoys_currents_are_not_its_wind(tmp_path):
    (tmp_path / "buoy.csv").write_text(table(f"{UV},Wind Speed (m/s),Wind Dir", "0.2,0.1,10,270"))
    assert_allclose(read_wind(tmp_path / "buoy.csv")["u10"], 10)
    assert_allclose(currents(tmp_path / "buoy.csv").u, 0.2)


def test_a_total_current_that_only_its_long_name_tells(tmp_path):
    columns = {"time": (np.arange(3.0), DAYS)}
    for part, compass in (("u", "eastward"), ("v", "northward")):
        attrs = SPEED | {"standard_name": f"{compass}_sea_water_velocity"}
        columns |= {f"{part}o": (0.1, attrs), f"{part}t": (0.5, attrs | {"long_name": f"{compass} total velocity"})}
    assert_allclose(currents(saved(tmp_path, "nc", columns)).u, 0.5)


def test_what_a_directions_comment_says(tmp_path):
    def commented(comment):
        columns = {"current_speed": (0.3, SPEED), "current_direction": (270.0, {"comment": comment})}
        return saved(tmp_path, "nc", {"time": (np.arange(3.0), DAYS)} | columns)

    assert_allclose(currents(commented("Direction from which the current is coming")).u, 0.3)
    assert_allclose(currents(commented("Where it goes to, and not where it comes from")).u, -0.3)
    assert_allclose(currents(commented("Was relative to magnetic north, and has been corrected")).u, -0.3)
    assert "magnetic" in refusal(currents, commented("Relative to magnetic north")).detail


def test_a_bare_zone_above_a_table():
    assert "zone -8" in refusal(currents, table(UV, "0.2,0.1", above="Zone: -8\n")).detail
    assert currents(table(UV, "0.2,0.1", above="Zone: UTC-8\n")).time[0] == np.datetime64("2024-03-01T08")
    assert currents(table(UV, "0.2,0.1", above="Zone: 19T\n")).time[0] == np.datetime64("2024-03-01T00")


def test_components_with_a_rotation_angle_are_refused(tmp_path):
    assert "own axes" in refusal(currents, mooring(tmp_path, {"rotation_angle": 35.0, "missing_value": -88})).detail
    assert_allclose(currents(mooring(tmp_path, {"rotation_angle": 0.0, "missing_value": -88})).u[0], 0.2)


def test_a_total_is_not_paired_with_a_part():
    assert "total" in refusal(currents, table("utotal (m/s),uo (m/s),vo (m/s)", "0.5,0.2,0.1")).detail


def test_a_direction_of_minus_one_is_a_gap():
    field = currents(table("current speed (m/s),current direction (deg)", "0.2,90", "0.2,-1"))
    assert np.flatnonzero(field.missing).tolist() == [2]


def test_a_bare_pressure_that_may_include_the_air(tmp_path):
    pressure = np.r_[0, 0, PRESSURE] + 10.1325
    water = {"pressure": pressure, "temperature": np.r_[20, 20, TEMPERATURE], "salinity": np.r_[0, 0, SALINITY]}
    assert_is_the_cast(profiles(saved(tmp_path, "csv", STATION | water)))
    water = {"pressure": PRESSURE + 8.1, "temperature": TEMPERATURE, "salinity": SALINITY}
    assert "10 m too deep" in " ".join(profiles(saved(tmp_path, "csv", STATION | water)).notes)


@pytest.mark.parametrize("form", ["nc", "csv"])
def test_a_bare_z_that_counts_up_is_refused(tmp_path, form):
    water = STATION | {"temperature": TEMPERATURE, "salinity": SALINITY}
    assert_is_the_cast(profiles(saved(tmp_path, form, water | {"z": (DEPTH, METRES)})))
    assert "height" in refusal(profiles, saved(tmp_path, form, water | {"z": (200 - DEPTH, METRES)})).detail
