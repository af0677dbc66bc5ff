"""Files as their producers wrote them."""

import numpy as np
import pytest

from oceanahead import forecast_current
from oceanahead.errors import InvalidInput
from tests.read.currents.current_builders import read, refusal


@pytest.fixture
def files(real_data):
    return real_data / "files" / "currents"


def rms(field):
    return np.sqrt(np.nanmean(np.square(field.u), dtype=float))


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("duacs-black-sea", 0.0976),
        ("globcurrent-med", 0.1401),
        ("radar-cm-per-s", 0.2520),
        ("cmems-global-5day", 0.1715),
    ],
)
def test_rms_of_u(files, name, wanted):
    assert rms(read(files / f"{name}.nc")) == pytest.approx(wanted, abs=5e-5)


def test_glorys_days_equal_the_series(files, real_data):
    field = read(files / "glorys-daily")
    series = read(real_data / "currents" / "kuroshio.nc", since="2023-01-01", until="2023-01-14")
    assert np.array_equal(field.time, series.time)
    np.testing.assert_allclose([field.u[:, 0], field.v[:, 0]], [series.u, series.v], atol=1e-4)


def test_rtofs_asks_for_its_units(files):
    assert "units option" in refusal(files / "rtofs-no-units.nc").detail
    assert rms(read(files / "rtofs-no-units.nc", units="m/s")) == pytest.approx(0.1869, abs=5e-5)


def test_five_day_steps_give_no_forecast(files):
    with pytest.raises(InvalidInput, match="5 days apart"):
        forecast_current(files / "cmems-global-5day.nc")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("globcurrent-nonstandard-attributes", "no units"),
        ("hycom-scalar-time", "no northward component"),
        ("ship-adcp", "moving platform"),
    ],
)
def test_refused_with_the_cause(files, name, cause):
    assert cause in refusal(files / f"{name}.nc").detail
