import json

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from oceanahead.errors import OceanAheadError
from oceanahead.read.inputs import read_wind
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from tests.read.builders import DAYS, METRES, SPEED, currents, netcdf, refusal, said

NDBC_WIND = """#YY  MM DD hh mm WDIR WSPD GST  WVHT
#yr  mo dy hr mn degT m/s  m/s     m
2024 03 01 01 50 270  10.0 12.0   MM
2024 03 01 00 50 999  99.0 99.0  1.0
2024 03 01 02 50  MM   0.0   MM   MM
"""
NDBC_ADCP = """#YY  MM DD hh mm DEP01 DIR01 SPD01 DEP02 DIR02 SPD02
#yr  mo dy hr mn     m  degT  cm/s     m  degT  cm/s
2024 03 01 01 00     2    90    30    10   180    20
2024 03 01 00 00     2    90    30
"""


def wind(data):
    return read_wind([Source("in.txt", data.encode())] if isinstance(data, str) else data)


@pytest.mark.parametrize(
    "text",
    [
        "time,speed (m/s),direction toward (deg)\n2024-03-01,0.3,90",
        "time,speed (m/s),direction_from_deg\n2024-03-01,0.3,270",
        "time,Current speed (cm/s),Current direction\n2024-03-01,30,90",
        "time,Easting (cm/sec),Northing (cm/sec)\n2024-03-01,30,0",
        "time,Easting (m),Northing (m),CSPD (m/s),CDIR\n2024-03-01,5000,6000,0.3,90",
        "time,current speed (m/s),current direction (deg magnetic),declination\n2024-03-01,0.3,100,-10",
        "Magnetic declination: 10 W\ntime,u_mag (m/s),v_mag (m/s)\n2024-03-01,0.295442,-0.052094",
        "Date Time, Speed (cm/s), Direction, Bin \n2024-03-01 00:00,30,90,4",
        "Date Time, Speed (knots), Dir (true)\n2024-03-01 00:00,0.583153,90",
    ],
)
def test_every_way_to_say_a_current_toward_the_east(text):
    field = currents(text)
    assert_allclose([field.u.item(), field.v.item()], [0.3, 0], atol=1e-5)


def test_a_direction_must_say_its_sense_and_its_north():
    bare = "time,speed (m/s),direction\n2024-03-01,0.3,270"
    assert refusal(currents, bare).code == "ambiguous_direction"
    assert currents(bare, variables="direction_from=direction").u.item() == pytest.approx(0.3)
    magnetic = "time,current speed (m/s),current direction (magnetic)\n2024-03-01,0.3,90"
    assert "declination" in refusal(currents, magnetic).detail
    assert refusal(currents, NDBC_WIND).code == "no_currents"


def test_copernicus_in_situ(tmp_path):
    dims, flags = "TIME DEPTH", np.array([[1, 1], [4, 1], [1, 1]], "i1")
    path = netcdf(
        tmp_path / "a.nc",
        TIME=("TIME", np.arange(3.0), DAYS),
        LATITUDE=("LATITUDE", [40.0, 40, 0], {}),
        LONGITUDE=("LONGITUDE", [3.0, 3, 0], {}),
        POSITION_QC=("POSITION", np.array([1, 1, 4], "i1"), {}),
        DEPH=(dims, [[3, 20], [3, 20.4], [3, 20]], METRES),
        HCSP=(dims, np.full((3, 2), 0.2), SPEED | {"standard_name": "sea_water_speed"}),
        HCSP_QC=(dims, flags, {}),
        HCDT=(dims, np.full((3, 2), 180.0), {"long_name": "Current to direction relative true north"}),
        WSPD=(dims, np.full((3, 2), 5.0), SPEED),
    )
    field = currents(path)
    assert (field.grid.depth.tolist(), field.grid.lat.item()) == ([3, 20], 40)
    assert_allclose(field.v, [[-0.2, -0.2], [np.nan, -0.2], [np.nan, np.nan]])


def test_an_ndbc_adcp():
    field = currents(NDBC_ADCP)
    assert field.grid.depth.tolist() == [2, 10]
    assert_allclose([field.u, field.v], [[[0.3, np.nan], [0.3, 0]], [[0, np.nan], [0, -0.2]]], atol=1e-6)


def test_erddaps_and_co_ops_json():
    table = {"columnNames": ["time", "latitude", "longitude", "water_u", "water_v"]}
    table |= {"columnUnits": ["UTC", "degrees_north", "degrees_east", "cm s-1", "cm s-1"]}
    table["rows"] = [["2024-03-01T00:00:00Z", 40, -70, 30, 0], ["2024-03-01T01:00:00Z", 40, -70, None, None]]
    assert_allclose(currents(json.dumps({"table": table})).u.ravel(), [0.3, np.nan])
    station = {"metadata": {"id": "s1", "lat": "37.9", "lon": "-122.4"}}
    station["data"] = [{"t": "2024-03-01 00:02", "s": "30.0", "d": "90", "b": "4"}]
    field = currents(json.dumps(station), units="cm/s")
    assert (field.u.item(), field.grid.lon.item()) == (pytest.approx(0.3), -122.4)


@given(
    st.sampled_from([NDBC_WIND, NDBC_ADCP]), st.integers(0, 200), st.text(" \n#M9.-e", max_size=5), st.integers(0, 30)
)
def test_a_damaged_buoy_table_is_read_or_refused(text, at, typed, cut):
    read = wind if text is NDBC_WIND else currents
    try:
        field = read(text[:at] + typed + text[at + cut :])
    except OceanAheadError as error:
        assert error.status < 500  # noqa: PT017
    else:
        assert len(field.time) <= 4


def test_a_wind_may_come_from_points_of_the_compass():
    rows = zip(range(1, 7), (8, 8, 8, 0, 8, 8), ("W", " North-northeast", "180", "Calm", "---", "south"), strict=True)
    table = "time,Wind Speed (m/s),Wind Direction\n" + "".join("2024-03-0{},{},{}\n".format(*row) for row in rows)
    field = wind(table)
    np.testing.assert_allclose(field["u10"].ravel(), [8, -3.0615, 0, 0, np.nan, 0], atol=1e-3)
    np.testing.assert_allclose(field["v10"].ravel(), [0, -7.391, 8, 0, np.nan, 8], atol=1e-3)
    assert "line 2" in refusal(wind, table.replace(",W\n", ",WSS\n")).detail


def test_a_buoys_wind_comes_from_its_direction():
    field = wind(NDBC_WIND)
    assert field.time[1] == np.datetime64("2024-03-01T01:50")
    assert_allclose([field["u10"].ravel(), field["v10"].ravel()], [[np.nan, 10, 0], [np.nan, 0, 0]], atol=1e-5)
    co_ops = "Date Time, Speed (knots), Direction, Direction, Gust\n2024-03-01 00:00,19.43844,270,W,25"
    assert wind(co_ops)["u10"].item() == pytest.approx(10)
    assert refusal(wind, "time,Current speed (m/s),Current direction\n2024-03-01,1,90").code == "no_wind"


def test_era5_and_gfs_as_netcdf(tmp_path):
    axes = {"latitude": ("latitude", [41.0, 40], {}), "longitude": ("longitude", [350.0, 351], {})}
    ones, dims = np.ones((2, 2, 2)), "valid_time latitude longitude"
    era5 = {name: (dims, speed * ones, {"units": "m s**-1"}) for name, speed in (("u100", 9), ("u10", 5), ("v10", 0))}
    dims, heights = "valid_time height latitude longitude", np.stack([9 * ones, 5 * ones], axis=1)
    gfs = {f"{part}-component_of_wind_height_above_ground": (dims, heights, SPEED) for part in "uv"}
    for variables in (era5, gfs | {"height": ("height", [80.0, 10], METRES)}):
        field = wind(netcdf(tmp_path / "a.nc", valid_time=("valid_time", [0.0, 1], DAYS), **axes, **variables))
        assert field.dims == ("time", "lat", "lon")
        assert_allclose(field["u10"], 5)


def grib(name, run_hour, step, values):
    eccodes = pytest.importorskip("eccodes")
    message = eccodes.Message(eccodes.codes_grib_new_from_samples("regular_ll_sfc_grib2"))
    keys = {"Ni": 3, "Nj": 2, "shortName": name, "dataDate": 20240301, "dataTime": 100 * run_hour, "step": step}
    for axis, first, last in (("latitude", 41, 40), ("longitude", 350, 352)):
        keys |= {f"{axis}OfFirstGridPointInDegrees": first, f"{axis}OfLastGridPointInDegrees": last}
    for key, value in (keys | {"iDirectionIncrementInDegrees": 1, "jDirectionIncrementInDegrees": 1}).items():
        message.set(key, value)
    message.set_array("values", np.zeros(6) + values)
    return message.get_buffer()


def test_grib_by_path_and_as_an_upload(tmp_path):
    frames = [(0, 0, np.arange(6)), (6, 0, 7), (0, 6, 1)]
    body = b"".join(grib(name, *frame) for frame in frames for name in ("2t", "10u", "10v"))
    (tmp_path / "gfs.t00z.pgrb2.0p25.f000").write_bytes(body)
    for data in (tmp_path, [Source("wind", body)]):
        field = read_wind(data, ReadOptions(box="40,-9,41,-8"))
        assert field.time.astype(str).tolist() == ["2024-03-01T00:00:00", "2024-03-01T06:00:00"]
        assert field.grid.lat.tolist() == [41, 40]
        assert_allclose(field["u10"], [[[1, 2], [4, 5]], np.full((2, 2), 7)], atol=1e-3)
    assert "GRIB" in refusal(read_wind, [Source("cut.grib", body[:-30])]).detail


def test_the_doordewind_adcp_is_the_hourly_series(real_data):
    field = currents(real_data / "files/currents/doordewind-adcp.nc")
    assert (field.u.shape[1], field.step) == (41, np.timedelta64(10, "m"))
    with xr.open_dataset(real_data / "hourly/doordewind.nc") as hourly:
        read = xr.DataArray(field.u, {"time": field.time, "depth": field.grid.depth}).sortby("depth")
        means = read.rolling(time=6, center=True).mean().interp(depth=hourly.depth)
        assert np.sqrt(np.square(means - hourly.u).mean()) < 0.02


def test_the_later_florida_run_wins(real_data):
    paths = sorted((real_data / "files/currents/florida-runs").glob("*.nc"))
    field, last = currents(paths[::-1]), currents(paths[-1])
    np.testing.assert_equal(field.u[-len(last.u) :], last.u)
    assert field.step == np.timedelta64(3, "h")
    assert "later run" in said(field)
