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
    for fact in ("50 time × 3 lat × 4 lon", "'UCUR' as u", "'cm/s' to m/s"):
        assert fact in shown
    assert "incomplete day" not in shown  # Hours are forecast as hours.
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


MOORING = "time,depth,u (m/s),v (m/s)\n2024-03-01,5,0.1,0.2\n2024-03-02,5,0.3,0.2\n"
WIND = "time,wind speed (m/s),wind direction\n2024-03-01,10,270\n2024-03-02,10,270\n"
CAST = "time,lat,lon,depth,sound_speed\n2024-03-01,40,5,0,1520\n2024-03-01,40,5,50,1510\n"
DIVES = "start,time,lat,lon,u,v\n2024-03-01T00:00,2024-03-01T03:00,40,5,0.1,0\n"
SEABED = "lat,lon,elevation\n40,5,-100\n40,6,-50\n41,5,-20\n41,6,30\n"


@pytest.mark.parametrize(
    ("text", "options", "shown"),
    [
        (MOORING, ["--position", "40,5"], "Currents (u, v)"),
        (WIND, [], "up to 10.000 m/s"),
        (DIVES, [], "Last fix   40.0000, 5.0000"),
        (SEABED, [], "75.0% of the cells, down to 100 m"),
    ],
)
def test_a_file_is_shown_as_what_it_is(tmp_path, text, options, shown):
    (tmp_path / "a.csv").write_text(text)
    assert shown in inspect(tmp_path / "a.csv", *options).output


@pytest.mark.parametrize(
    ("command", "text", "cause"),
    [("ssp", MOORING, "hold currents"), ("current", CAST, "hold casts"), ("current", WIND, "hold wind")],
)
def test_the_wrong_command_says_what_the_file_holds(tmp_path, command, text, cause):
    (tmp_path / "a.csv").write_text(text)
    assert cause in str(CliRunner().invoke(app, [command, str(tmp_path / "a.csv")]).exception)


def test_a_mooring_that_cannot_be_read_is_not_told_that_it_lacks_sound_speed(tmp_path):
    (tmp_path / "a.csv").write_text("time,speed (m/s),direction\n2024-03-01,0.1,90\n")
    assert "direction_to=" in str(inspect(tmp_path / "a.csv", "--position", "40,5").exception)


def test_the_service_says_what_each_upload_is(http):
    area = json.dumps({"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]})
    bodies = {"a.nc": bytes(grid().to_netcdf(engine="netcdf4")), "b.csv": CAST, "c.csv": WIND, "d.csv": DIVES}
    bodies |= {"e.csv": SEABED, "f.geojson": area, "g.xlsx": b"PK\x03\x04", "h.nc": b"cut"}
    files = http.post("/inspect", files=[("files", part) for part in bodies.items()]).json()["files"]
    kinds = ["currents", "casts", "wind", "surfacings", "bathymetry", "keep_out", None, None]
    assert [file["kind"] for file in files] == kinds
    assert "spreadsheet" in files[6]["detail"]
    casts = http.post("/inspect?task=ssp", files={"files": ("b.csv", CAST)}).json()["casts"]
    assert casts[0]["sound_speed"] == [1520, 1510]
    dives = http.post("/inspect?task=surfacings", files={"files": ("d.csv", DIVES)}).json()["surfacings"]
    assert dives[0]["u"] == pytest.approx(0.1)


def test_a_large_series_is_summed_up_without_being_held(tmp_path):
    dataset = grid(40, lat=np.arange(330) / 10, lon=np.arange(330) / 10)
    dataset["u"][0] = dataset["v"][0] = np.nan
    dataset["u"][1, 0, 0], dataset["v"][1, 0, 0] = 3, 4
    shown = inspect(saved(dataset, tmp_path / "a.nc")).output
    rms = float(np.sqrt(np.square(dataset.u).mean()))
    for fact in (
        "40 time",
        "2024-03-01 to 2024-04-09",
        f"up to 5.000 m/s; RMS of u {rms:.4f}",
        "2.5%",
        "with gyre (the default), p-att",
    ):
        assert fact in shown


def test_wind_that_needs_reading_options_is_converted_as_its_refusal_says(tmp_path):
    rows = "".join(f"2024-03-0{day},10,270\n" for day in range(1, 6))
    (tmp_path / "wind.csv").write_text(f"time,speed,direction\n{rows}")
    currents = saved(grid(), tmp_path / "currents.nc")

    def forecast(wind):
        return CliRunner().invoke(app, ["current", str(currents), "--wind", str(tmp_path / wind)])

    assert "inspect WIND_FILE --task wind -o wind.nc" in str(forecast("wind.csv").exception)
    options = ("--task", "wind", "--units", "mph", "--variables", "direction_from=direction")
    inspect(tmp_path / "wind.csv", *options, "-o", tmp_path / "wind.nc")
    with xr.open_dataset(tmp_path / "wind.nc") as wind:
        np.testing.assert_allclose(wind.u10, 4.4704)
    assert forecast("wind.nc").exit_code == 0
