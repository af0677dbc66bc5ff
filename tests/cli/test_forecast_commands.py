import shutil

import numpy as np
import pytest
import xarray as xr

from tests.support import EXAMPLES, run_cli

CURRENTS = EXAMPLES / "currents.json"


def test_without_an_output_a_person_gets_a_summary():
    assert "2024-03-12" in run_cli("current", CURRENTS, "--steps", 2).stdout
    assert "4000 m" in run_cli("ssp", EXAMPLES / "profiles.json", "--bottom-depth", 4000).stdout
    assert "by atlas at 36.000,-40.000" in run_cli("ssp", "--position", "36,-40").stdout
    assert "gyre (default)" in run_cli("models").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["current", "absent.nc"], "absent.nc does not exist"),
        (["current", CURRENTS, "--steps", 99], "steps"),
        (["current", CURRENTS, "--stepz", 1], "--stepz"),
        (["current", CURRENTS, "-o", "out.xyz"], ".nc"),
        (["ssp", CURRENTS], "no "),
    ],
)
def test_an_error_is_one_line_and_a_failing_status(tmp_path, arguments, cause):
    result = run_cli(*arguments, cwd=tmp_path)
    assert result.returncode != 0
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(tmp_path):
    mine = shutil.copy(CURRENTS, tmp_path)
    assert "one of the inputs" in run_cli("current", mine, "-o", mine).stderr
    assert (tmp_path / CURRENTS.name).read_bytes() == CURRENTS.read_bytes()


def test_a_folder_of_daily_files_gives_a_dated_forecast(real_data, tmp_path):
    files = sorted((real_data / "files/currents/glorys-daily").glob("*.nc"))
    assert run_cli("current", *files, "-o", tmp_path / "out.nc").returncode == 0
    forecast, source = xr.load_dataset(tmp_path / "out.nc"), xr.load_dataset(files[-1])
    assert forecast.time.values.astype("datetime64[h]").astype(str).tolist() == ["2023-01-14T00", "2023-01-15T00"]
    assert forecast.step.values.tolist() == [0, 1]
    np.testing.assert_allclose(forecast.lat, source.latitude, atol=1e-4)
    np.testing.assert_allclose(forecast.u[0].squeeze(), source.uo.squeeze(), atol=1e-6)


def test_a_profile_forecast_saved_beside_the_casts_is_not_read_as_one(tmp_path):
    shutil.copy(EXAMPLES / "profiles.json", tmp_path)
    for name in ("first.csv", "second.csv"):
        assert run_cli("ssp", tmp_path, "--model", "persistence", "-o", tmp_path / name).returncode == 0
    assert (tmp_path / "first.csv").read_text() == (tmp_path / "second.csv").read_text()
