import json

import numpy as np
import pytest
import xarray as xr
from typer.testing import CliRunner

from oceanahead.cli.main import app
from tests.read.currents.current_builders import HOUR, grid, saved


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)])


def test_currents_are_shown_judged_and_written(tmp_path):
    dataset = grid(50, step=HOUR)
    radar = saved((dataset * 100).drop_attrs().rename(u="UCUR", v="VCUR"), tmp_path / "radar.nc")
    shown = inspect(radar, "--units", "cm/s", "-o", tmp_path / "clean.nc").output
    for fact in ("50 time × 3 lat × 4 lon", "'UCUR' as u", "'cm/s' to m/s", "incomplete day(s): 2024-03-03"):
        assert fact in shown
    assert "Not enough for p-att" in shown
    assert "persistence" in next(line for line in shown.splitlines() if line.startswith("Enough"))
    with xr.open_dataset(tmp_path / "clean.nc") as clean:
        xr.testing.assert_allclose(clean, dataset, atol=1e-6)


def test_profiles_are_told_from_currents(tmp_path):
    days = [f"2024-03-0{day}" for day in range(1, 6)]
    body = {"time": days, "depth": [0, 50, 100], "sound_speed": [[1520, 1510, 1500]] * 5}
    (tmp_path / "casts.json").write_text(json.dumps(body))
    shown = inspect(tmp_path / "casts.json", "-o", tmp_path / "clean.nc").output
    assert "5 profile(s)" in shown
    assert "Enough to forecast with" in shown
    with xr.open_dataset(tmp_path / "clean.nc") as clean:
        assert np.array_equal(clean.sound_speed, body["sound_speed"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("time,u,v\n2024-03-01,1,2\n", "units option"), ("time,depth,temperature\n2024-03-01,1,20\n", "salinity")],
)
def test_a_refusal_is_of_the_task_that_the_file_is_for(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    assert cause in str(inspect(tmp_path / "a.csv").exception)
