from contextlib import suppress
from datetime import UTC

import lz4.block
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.read.gliders import is_glider_log, read_surfacings
from oceanahead.read.source import Source
from tests.missions.logs import CACHE, at, ddmm, dialog, dives, slocum_binary, stamp


def read(**files):
    contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return read_surfacings([Source(name.replace("_", "."), content) for name, content in contents.items()])


def refusal(call, *arguments, **keywords):
    with pytest.raises(InvalidInput) as caught:
        call(*arguments, **keywords)
    return caught.value


def test_a_dialog_gives_each_surfacing_once_with_signs_for_hemispheres():
    text = dialog(0, -33.5, -117.25, 0.1, 0.2) + dialog(0.02, -33.5, -117.25, 0.1, 0.2, fix_age=132, current_age=137)
    text += dialog(4, -33.52, -117.25, 0.3, -0.1)
    prefixed = "".join(f"2024-03-01T00:00:00.10 sfmc.DIALOG  {line}\n" for line in text.splitlines())
    for log in (text, prefixed, b"\xff\0\xfe" + text.encode()):
        track = read(a_log=log)
        assert (track.glider, len(track)) == ("ruby", 2)
        assert track.records()[1] == pytest.approx(
            {"start": stamp(0.02), "time": stamp(4 - 1 / 60), "lat": -33.52, "lon": -117.25, "u": 0.3, "v": -0.1}
        )


def test_old_readings_in_a_dialog_are_not_new_ones():
    old_fix = dialog(4, 33.5, 20, 0.3, 0.3, fix_age=4 * 3600 + 60)
    old_current = dialog(8, 33.6, 20, 0.3, 0.3, current_age=4 * 3600 + 65)
    never = dialog(12, 33.7, 20, 0, 0, current_age=1e308)
    track = read(a_log=dialog(0, 33.5, 20, 0.1, 0.2) + old_fix + old_current + never)
    assert track.lat == pytest.approx([33.5, 33.6, 33.7])
    assert track.measured.tolist() == [True, False, False]


def test_a_fix_whose_clock_line_was_lost_is_not_given_the_clock_before():
    later = dialog(4, 33.6, 20, 0.3, 0.3).split("\r\n", 2)[2]
    assert read(a_log=dialog(0, 33.5, 20, 0.1, 0.2) + later).lat.tolist() == [33.5]


def test_slocum_currents_are_turned_to_true_north():
    west = read(a_log=dialog(0, 41, -70, 0, 0.5, variation=0.25))
    assert np.degrees(np.arctan2(west.u, west.v)) == pytest.approx(-14.32, abs=0.01)
    # Off Washington, a Seaglider's receiver gave 15.5° east in this year.
    east = read(a_log=dialog(0, 46.9, -125.2, 0, 0.5, variation=None))
    assert np.degrees(np.arctan2(east.u, east.v)) == pytest.approx(15.5, abs=0.5)
    assert "World Magnetic Model" in east.notes[0]
    assert not west.notes


def segment(**keywords):
    def cycle(hours, **sensors):
        return {"m_present_time": at(hours).replace(tzinfo=UTC).timestamp(), **sensors}

    def fix(lat):
        return {"m_gps_lat": ddmm(lat), "m_gps_lon": ddmm(-88.0), "m_depth": 0.0}

    cycles = [
        cycle(0, **fix(24.0), m_water_vx=0.5, m_water_vy=0.5),
        cycle(0.01, **fix(25.0)),
        cycle(1, m_depth=50.0, m_water_vx=0.5, m_water_vy=0.5),
        cycle(2.9, m_gps_lat=69696969.0, m_gps_lon=69696969.0),
        cycle(3, **fix(25.03)),
        cycle(3.01, **fix(25.031), m_water_vx=0.0, m_water_vy=0.25),
        cycle(3.3, **fix(25.032)),
    ]
    return slocum_binary(cycles, **keywords)


def compressed(content):
    blocks = (
        lz4.block.compress(content[first : first + 200], store_size=False) for first in range(0, len(content), 200)
    )
    return b"".join(len(block).to_bytes(2) + block for block in blocks)


@pytest.mark.parametrize(
    "files",
    [
        {"a.sbd": segment(), "cache/0a1b2c3d.cac": CACHE.encode()},
        {"A.DBD": segment(order="<", listed=True)},
        {"a.scd": compressed(segment()), "0A1B2C3D.ccc": compressed(CACHE.encode())},
        {"cut.sbd": segment(listed=True)[:-9], "a.tbd": b"science", "notes.txt": b"call Sam", "empty.log": b""},
    ],
)
def test_a_slocum_binary_file_gives_its_dive(tmp_path, files):
    (tmp_path / "cache").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    (row,) = read_surfacings(tmp_path).records()
    assert (row["start"], row["time"], row["lat"]) == (stamp(0.01), stamp(3), pytest.approx(25.03))
    assert (row["u"], row["v"]) == pytest.approx((0, 0.25), abs=0.015)
    assert is_glider_log(Source.at(tmp_path))


def test_a_missing_cache_file_is_named_and_never_skipped(tmp_path):
    (tmp_path / "a.sbd").write_bytes(segment())
    (tmp_path / "old.log").write_text(dialog(-9, 25, -88, 0.1, 0.1))
    error = refusal(read_surfacings, tmp_path)
    assert (error.code, "0a1b2c3d.cac" in error.detail) == ("no_sensor_list", True)


def test_an_uploaded_dialog_and_binary_file_of_one_surfacing_are_one_row():
    track = read(a_sbd=segment(listed=True), a_log=dialog(3.1, 25.031, -88, 0.0, 0.26))
    assert track.v.tolist() == [0.26]


@given(st.data())
def test_a_damaged_binary_file_is_read_or_refused(tmp_path_factory, data):
    content = bytearray(segment(listed=True))
    for _ in range(data.draw(st.integers(1, 6))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    path = tmp_path_factory.getbasetemp() / "damaged.sbd"
    path.write_bytes(content[: data.draw(st.integers(len(content) // 2, len(content)))])
    with suppress(OceanAheadError):
        assert (np.abs(read_surfacings(path).lat) <= 90).all()


def test_a_seaglider_log():
    log = "$ID,42\n$GPS1,010324,000000,100.0,-100.0,1\n$GPS2,010324,001000,100.0,-100.0,1\n$CURRENT,0.2, 90.0,{}\n"
    log += "$GPS,010324,040000,103.000,-130.000,1,0.9,3,15.3\n"
    track = read(p0420001_log=log.format(1))
    assert track.glider == "sg042"
    assert track.records() == [
        pytest.approx({"start": stamp(1 / 6), "time": stamp(4), "lat": 1.05, "lon": -1.5, "u": 0.2, "v": 0})
    ]
    assert not read(p0420001_log=log.format(0)).measured.any()


@pytest.mark.parametrize("disk_format", ["NETCDF4", "NETCDF3_CLASSIC"])
@pytest.mark.parametrize(("flag", "u"), [("1", 0.2), ("4", None)])
def test_a_seaglider_netcdf_file(tmp_path, disk_format, flag, u):
    file = xr.Dataset({"log_gps_lat": ("fix", [1, 1, 1.02]), "log_gps_lon": ("fix", [2.0] * 3)}, attrs={"glider": 42})
    file["log_gps_time"] = "fix", [0.0, 1, 4], {"units": "hours since 2024-03-01"}
    file = file.assign(depth_avg_curr_east=0.2, depth_avg_curr_north=0.0, depth_avg_curr_qc=np.bytes_(flag))
    file.to_netcdf(tmp_path / "p0420001.nc", format=disk_format)
    track = read_surfacings(tmp_path)
    (row,) = track.records()
    assert (track.glider, row["start"], row["time"], row["lat"], row["u"]) == ("sg042", stamp(1), stamp(4), 1.02, u)


def test_an_ioos_file_with_its_units_and_flags(tmp_path):
    columns = {"lat_uv": [40, 40.02], "lon_uv": [-70, -70.0], "v": [0.1, 0.1], "u_qc": [1, 4]}
    file = xr.Dataset({name: ("dive", values) for name, values in columns.items()}, attrs={"id": "ru30-20240301T0000"})
    file["time_uv"] = "dive", [0.0, 3.0], {"units": "hours since 2024-03-01"}
    file["u"] = "dive", [20.0, 90.0], {"units": "cm/s"}
    file.to_netcdf(tmp_path / "ru30.nc")
    track = read_surfacings(tmp_path / "ru30.nc")
    assert (track.glider, [row["u"] for row in track.records()]) == ("ru30", [0.2, None])


def test_a_table_as_a_spreadsheet_saves_it_equals_the_json():
    text = "Dives of March\n\nStart;Time;Latitude;Longitude;U (cm/s);V (cm/s)\n"
    text += "2024-03-01 04:00;2024-03-01 08:00;0,5;10,2;10,0;-5,0\n\n2024-03-01 00:00;2024-03-01 04:00;0,5;10,1;;\n"
    assert read(a_csv=text).records() == [
        {"start": stamp(0), "time": stamp(4), "lat": 0.5, "lon": 10.1, "u": None, "v": None},
        {"start": stamp(4), "time": stamp(8), "lat": 0.5, "lon": 10.2, "u": 0.1, "v": -0.05},
    ]


def test_two_gliders_are_refused_by_name_or_by_their_fixes():
    error = refusal(read, a_log=dialog(0, 33, 20, 0, 0), b_log=dialog(0.1, 33, 20, 0, 0, name="opal"))
    assert (error.code, "'opal', 'ruby'" in error.detail) == ("several_gliders", True)
    for first in (0, 1):
        assert refusal(read_surfacings, dives(8) + dives(8, start=(3, 10), first=first)).code == "several_gliders"


@pytest.mark.parametrize("row", [0, 1, 4, 6, 7])
def test_one_impossible_fix_is_left_out(row):
    rows = dives(8)
    rows[row]["lat"] = 30.0
    track = read_surfacings(rows)
    assert (len(track), track.lat.max()) == (7, 0)
    assert "too far" in track.notes[0]


@pytest.mark.parametrize(
    ("logs", "code"),
    [
        ([], "no_fix"),
        ([Source("a.log", dialog(0, 0, 0, 0, 0).replace("0.000", "69696969.000").encode())], "no_fix"),
        ([dives(1)[0] | {"lat": 95}], "bad_coordinate"),
        ([dives(1)[0] | {"east": 1}], "bad_value"),
        ([dives(1)[0] | {"start": stamp(9)}], "bad_time"),
        ([dives(1)[0] | {"time": "Tuesday"}], "bad_time"),
        ([row | {"u": 25} for row in dives(4)], "impossible_speed"),
    ],
)
def test_bad_surfacings_are_refused(logs, code):
    assert refusal(read_surfacings, logs).code == code


def test_speed_is_the_way_made_good_less_the_current():
    assert read_surfacings(dives(6, 0.2 - 0.1j, own=0.22j)).speed == pytest.approx(0.22, abs=0.002)
    assert read_surfacings(dives(2)).speed is None
    assert read_surfacings(dives(9)[::2]).speed is None


def test_real_logs_match_their_tables(real_data):
    gliders = real_data / "files" / "gliders"
    seaglider = read_surfacings(sorted(gliders.glob("seaglider/*.nc"))).records()
    table = read_surfacings(real_data / "surfacings" / "washington.csv").records()
    assert seaglider == [pytest.approx(row, abs=1e-4) for row in table[:4]]

    slocum = read_surfacings(gliders / "slocum").rows(slice(-7, None))
    magnetic = read_surfacings(real_data / "surfacings" / "georgia-shelf.csv")
    magnetic = magnetic.rows(np.isin(magnetic.time, slocum.time))
    assert slocum.lat == pytest.approx(magnetic.lat, abs=2e-4)
    assert slocum.current == pytest.approx(magnetic.current * np.exp(1j * np.radians(7)), abs=0.001)

    assert len(read_surfacings(real_data / "files" / "casts" / "sp028_20230202T1637_R.nc")) == 24
