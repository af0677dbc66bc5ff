import numpy as np
import pytest
import xarray as xr

from oceanahead.errors import InvalidInput, UnsupportedFormat
from oceanahead.read import cf
from oceanahead.read.source import Source
from oceanahead.read.units import conversion


def variable(values, dtype="f8", **attributes):
    return xr.Variable("x", np.array(values, dtype), attributes)


@pytest.mark.parametrize(
    ("units", "scale"),
    [
        ("m s-1", 1),
        ("ms-1", 1),
        ("M/S", 1),
        ("meter/sec", 1),
        ("cm s**-1", 0.01),
        ("CM/S", 0.01),
        ("cm_s", 0.01),
        ("m·s⁻¹", 1),
        ("mm/s", 0.001),
        ("kt", 0.514444),
        ("km/h", 0.277778),
        ("0.01 m/s", 0.01),
    ],
)
def test_speeds(units, scale):
    assert conversion(units, "m/s").scale == pytest.approx(scale, rel=1e-5)


@pytest.mark.parametrize("units", ["", "1", "m", "degC", "9**9**9**9", "__import__('os')"])
def test_what_is_no_speed(units):
    assert conversion(units, "m/s") is None


@pytest.mark.parametrize(
    ("stored", "wanted"),
    [
        (variable([1, 9999.9], "f4", _FillValue=9999.9), [1, np.nan]),
        (variable([1, 1e20], "f8", missing_value=np.float32(1e20)), [1, np.nan]),
        (variable([1, -999], "f4", missing_value="-999"), [1, np.nan]),
        (variable([1, 9.969209968386869e36], "f4"), [1, np.nan]),
        (variable([4, -1], "i2", scale_factor=0.5, add_offset=1, _FillValue=-1), [3, np.nan]),
        (variable([-56], "i1", _Unsigned="true"), [200]),
    ],
)
def test_fill_values_and_packing(stored, wanted):
    np.testing.assert_equal(cf.numbers(stored), wanted)


@pytest.mark.parametrize("valid_range", [np.array([-300, 300], "i2"), [-3.0, 3.0]])
def test_a_valid_range_in_packed_or_unpacked_numbers(valid_range):
    stored = variable([300, 301, -50], "i2", scale_factor=0.01, valid_range=valid_range)
    assert cf.outside_valid_range(cf.numbers(stored, np.float32), stored).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("stored", "wanted"),
    [
        (variable([27088.0416667], "f4", units="days since 1950-01-01 00:00:00 UTC"), "2024-03-01T01"),
        (variable([6], units="Hours since 2024-03-01T00:00:00+02:00"), "2024-03-01T04"),
        (variable([17067072], units="hours since 1-1-1 00:00:0.0"), "1948-01-01"),
        (variable([1709251200000], "i8", units="milliseconds since 1970-01-01"), "2024-03-01"),
        (variable([59], units="days since 2024-01-01", calendar="noleap"), "2024-03-01"),
        (variable([b"2024-03-01T06:00Z"], "S"), "2024-03-01T06"),
    ],
)
def test_times(stored, wanted):
    assert cf.times(stored)[0] == np.datetime64(wanted)


@pytest.mark.parametrize(
    "stored",
    [
        variable([1]),
        variable([1], units="hours since analysis"),
        variable([1], units="months since 2000-01-01"),
        variable([0, 1e30], units="days since 2000-01-01"),
        variable([59], units="days since 2024-01-01", calendar="360_day"),
    ],
)
def test_times_that_are_no_dates(stored):
    with pytest.raises(InvalidInput, match="Time"):
        cf.times(stored)


def test_a_spreadsheet_is_named_as_one():
    with pytest.raises(UnsupportedFormat, match="save the sheet as CSV"):
        _ = Source("data.xlsx", b"PK\x03\x04").kind
