"""What a file says only in words counts as much as what it says in the proper attribute."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from oceanahead.read.inputs import read_wind
from tests.read.builders import (
    DAYS,
    LAT,
    LON,
    METRES,
    PRESSURE,
    SPEED,
    STATION,
    WATER,
    assert_is_the_cast,
    currents,
    profiles,
    refusal,
    saved,
)
from tests.read.test_misreads import CTD, cnv
from tests.read.test_spellings import UV, adcp, mooring, table

either_form = pytest.mark.parametrize("form", ["csv", "nc"])


def remarked(folder, form, remark):
    """A current of (0.2, 0.1) from 1 March, with a declination of 90° east."""
    if form == "nc":
        return mooring(folder, {"summary": remark, "magnetic_declination": 90.0, "missing_value": -88})
    return table(UV, "0.2,0.1", above=f"# {remark}\n# Magnetic declination: 90 E\n")


def commented(folder, form, columns, name, comment):
    """With the comment on a variable, or as a line above the table."""
    if form == "nc":
        values, attrs = columns[name] if isinstance(columns[name], tuple) else (columns[name], {})
        return saved(folder, form, columns | {name: (values, attrs | {"comment": comment})})
    path = saved(folder, form, columns)
    path.write_text(f"# {name}: {comment}\n{path.read_text()}")
    return path


@either_form
@pytest.mark.parametrize(
    ("remark", "is_magnetic"),
    [
        ("Directions are magnetic", True),
        ("Current direction in degrees magnetic, not true", True),
        ("Velocities have not been corrected for magnetic declination", True),
        ("Velocities should be corrected for magnetic declination", True),
        ("Declination hasn't been applied", True),
        ("No declination correction was applied. Times are UTC", True),
        ("Magnetic variation applied: no", True),
        ("Referenced to mag. north", True),
        ("Sound speed was corrected and directions are magnetic", True),
        ("Headings were magnetic. They have been rotated to true north", False),
        ("Corrected for declination but not corrected for sound speed", False),
        ("Depths are uncorrected, directions are relative to true north", False),
        ("Wind directions are magnetic", False),
        ("The instrument has a magnetic compass", False),
        ("The frame is non-magnetic steel", False),
    ],
)
def test_magnetic_north(tmp_path, form, remark, is_magnetic):
    field = currents(remarked(tmp_path, form, remark))
    assert_allclose([field.u[0, 0], field.v[0, 0]], [0.1, -0.2] if is_magnetic else [0.2, 0.1], atol=1e-6)


@either_form
@pytest.mark.parametrize(
    ("remark", "cause"),
    [
        ("Velocities are in instrument coordinates", "not east"),
        ("All times in Pacific Standard Time", "Give UTC"),
        ("Note: local time", "Give UTC"),
    ],
)
def test_a_remark_that_gets_a_file_refused(tmp_path, form, remark, cause):
    assert cause in refusal(currents, remarked(tmp_path, form, remark)).detail


@either_form
@pytest.mark.parametrize(
    "remark",
    [
        "Velocities are transformed from beam coordinates to earth coordinates",
        "Times are UTC (local time is UTC-8)",
        "Time last updated 10:00 PST",
    ],
)
def test_a_remark_that_changes_nothing(tmp_path, form, remark):
    field = currents(remarked(tmp_path, form, remark))
    assert (field.time[0], field.u[0, 0]) == (np.datetime64("2024-03-01"), pytest.approx(0.2))


@either_form
@pytest.mark.parametrize("comment", ["along the instrument x axis", "rotated 35 degrees", "positive toward 035"])
def test_a_component_that_is_not_east(tmp_path, form, comment):
    columns = {"time": (np.arange(3.0), DAYS), "u": (0.2, SPEED), "v": (0.1, SPEED)}
    assert "not east" in refusal(currents, commented(tmp_path, form, columns, "u", comment)).detail


def test_a_column_of_words_is_an_attribute():
    assert "not east" in refusal(currents, table(f"{UV},coord_sys", "0.2,0.1,XYZ")).detail


@either_form
@pytest.mark.parametrize(
    ("comment", "air"),
    [("includes atmospheric pressure", 10.1325), ("absolute pressure minus 10.1325 dbar", 0)],
)
def test_the_air_in_a_pressure(tmp_path, form, comment, air):
    columns = STATION | {"pressure": PRESSURE + 20 + air} | WATER
    assert profiles(commented(tmp_path, form, columns, "pressure", comment)).depth[0] == pytest.approx(22.85, abs=0.05)


@either_form
def test_a_flags_legend(tmp_path, form):
    columns = STATION | {"pressure": PRESSURE, **WATER, "temperature_qc": [4] * 7 + [2]}
    assert_is_the_cast(profiles(commented(tmp_path, form, columns, "temperature_qc", "4 = good, 2 = poor")), slice(7))


@either_form
def test_a_wind_that_blows_toward_its_direction(tmp_path, form):
    columns = {"time": (np.arange(3.0), DAYS), "wspd": (5.0, SPEED), "wdir": 90.0}
    assert_allclose(read_wind(commented(tmp_path, form, columns, "wdir", "where it is blowing toward"))["u10"], 5)


@pytest.mark.parametrize(
    ("name", "attrs"),
    [("z", {"comment": "Measured upward from the seabed to each bin"}), ("z", {"reference": "sea floor"}), ("bin", {})],
)
def test_heights_are_not_taken_for_depths(tmp_path, name, attrs):
    assert "heights or distances" in refusal(currents, adcp(tmp_path, name, [4.0, 8], METRES | attrs)).detail


@pytest.mark.parametrize(
    "line", ["# -88 indicates missing data", "//<MissingValueIndicators>-88</MissingValueIndicators>"]
)
def test_a_fill_value(line):
    assert np.flatnonzero(currents(table("u (cm/s),v (cm/s)", "20,10", "-88,-88", f"{line}\n")).missing).tolist() == [2]


def cast_under(form, lines):
    if form == "cnv":
        return cnv(CTD, *(f"** {line}" for line in lines))
    return "\n".join([*lines, f"Lat: {LAT}", f"Lon: {LON}", "depth,sound_speed", "0,1500", "9,1501"])


@pytest.mark.parametrize("form", ["csv", "cnv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Date: 2024-03-05", "Time: 10:00", "Time zone: UTC-4"],
        ["UTC Date: 2024-03-05", "UTC Time: 1400Z"],
        ["Date (dd/mm/yyyy): 05/03/2024", "Start time (hh:mm): 14:00"],
        ["Date: 2024-03-05", "Time in water: 14:00"],
    ],
    ids=" ".join,
)
def test_a_typed_time(form, lines):
    assert profiles(cast_under(form, lines)).time[0] == np.datetime64("2024-03-05T14")


@pytest.mark.parametrize("form", ["csv", "cnv"])
def test_a_typed_local_time_is_refused(form):
    assert "Give UTC" in refusal(profiles, cast_under(form, ["Date: 2024-03-05", "Time (local): 10:00"])).detail


@pytest.mark.parametrize(
    ("line", "metres"),
    [
        ("Depths in feet", 0.3048),
        ("# All depths are given in fathoms", 1.8288),
        ("Units: ft, m/s", 0.3048),
        ("Cable length in feet", 1),
        ("Taken in Boston harbour", 1),
    ],
)
def test_units_above_a_table(line, metres):
    cast = profiles(cast_under("csv", ["Date: 2024-03-05", line]))
    assert cast.depth[-1] == pytest.approx(9 * metres)
