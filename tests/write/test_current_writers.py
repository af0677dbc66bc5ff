import io

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image, ImageColor

from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.times import HOUR
from oceanahead.ocean.types import ModelId
from oceanahead.write.currents import csv, netcdf, png
from oceanahead.write.currents.dataset import to_dataset
from tests.read.currents.current_builders import DAY, START, read
from tests.support import changed

TIME = START + DAY * np.arange(2)
LAYOUTS = {
    "grid": ((3, 4), {"lat": [10, 11, 12], "lon": [20, 21, 22, 23]}),
    "levels": ((2, 3, 4), {"depth": [0, 50], "lat": [10, 11, 12], "lon": [20, 21, 22, 23]}),
    "points": ((3,), {"lat": [12, 10, 11], "lon": [5, 9, 6]}),
    "levels at points": ((2, 3), {"depth": [0, 50], "lat": [12, 10, 11], "lon": [5, 9, 6]}),
    "mooring": ((2,), {"depth": [5, 50], "lat": [12], "lon": [5]}),
    "one cell": ((1, 1), {"lat": [12], "lon": [5]}),
    "bare grid": ((3, 4), {}),
    "bare points": ((3,), {}),
}


def forecast(shape, axes, time=TIME):
    u, v, last_u, last_v = np.random.default_rng(0).uniform(-1, 1, (4, 2, *shape)).astype("f4")
    grid = Grid(shape, **{name: np.array(axis, float) for name, axis in axes.items()})
    return Forecast(
        variables={"u": u, "v": v, "u_std": np.abs(v) / 9, "v_std": np.abs(u) / 9},
        grid=grid,
        last_observed=Field(variables={"u": last_u[:1], "v": last_v[:1]}, grid=grid),
        time=time,
        model=ModelId("$\\mine$", "1"),
        notes=("One.", "Two."),
    )


def written(field, tmp_path):
    (tmp_path / "out.nc").write_bytes(netcdf.write(field))
    return tmp_path / "out.nc"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("time", [TIME, None])
def test_answers_read_back_whole(tmp_path, layout, time):
    field = forecast(*LAYOUTS[layout], time)
    from_file = read(written(field, tmp_path))
    assert np.array_equal(from_file.u[0], field.last_observed.u[0])
    for back in (from_file.frames(slice(1, None)), read(to_dataset(field))):
        assert back.dims == field.dims
        np.testing.assert_equal(
            (back.time, back.grid.coordinates, back.variables), (time, field.grid.coordinates, field.variables)
        )


@pytest.mark.parametrize("layout", ["grid", "levels", "points", "levels at points", "mooring"])
def test_csv_reads_back_whole(layout):
    field = forecast(*LAYOUTS[layout])
    back = read(csv.write(field).decode())
    np.testing.assert_equal(
        (back.time, back.grid.coordinates, back.variables), (TIME, field.grid.coordinates, field.variables)
    )


def test_netcdf_has_what_drift_models_need(tmp_path):
    field = forecast((2, 3, 4), {"depth": [0, 50], "lat": [12, 11, 10], "lon": [178, 179, -180, -179]})
    with xr.open_dataset(written(field, tmp_path), decode_times=False) as out:
        assert out.u.standard_name == "eastward_sea_water_velocity"
        assert out.v_std.standard_name == "northward_sea_water_velocity standard_error"
        assert (out.time.units, out.depth.positive, out.model) == ("seconds since 1970-01-01", "down", "$\\mine$")
        assert out.time.values.tolist() == (START + DAY * np.arange(-1, 2)).astype(int).tolist()
        assert out.step.values.tolist() == [0, 1, 2]
        assert out.lon.values.tolist() == [178, 179, 180, 181]
        assert np.array_equal(out.u[1:], field.u)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ([0, 1, 359], [-1, 0, 1]),
        ([380, 381, 382], [20, 21, 22]),
        ([120, 240, 360], [120, 240, 360]),
        ([140, 260, 380], [-100, 20, 140]),
    ],
)
def test_longitudes_stay_in_a_usual_range(tmp_path, given, wanted):
    field = forecast((1, 3), {"lat": [0], "lon": given})
    back = read(written(field, tmp_path))
    assert back.grid.lon.tolist() == wanted
    assert np.array_equal(
        back.u[1:, :, np.argsort(back.grid.lon % 360)], field.u[:, :, np.argsort(field.grid.lon % 360)]
    )


def test_only_netcdf_begins_with_the_observed_day():
    assert np.array_equal(to_dataset(forecast(*LAYOUTS["grid"])).time, TIME)


def test_direction_is_where_the_water_goes():
    u, v = np.array([[[1, 0, -1, 0, np.nan]] * 2, [[0, 1, 0, -1, np.nan]] * 2], "f4")
    table = pd.read_csv(io.BytesIO(csv.write(changed(forecast((5,), {}, None), u=u, v=v))))
    np.testing.assert_equal(table.direction[:5].to_numpy(), [90, 0, 270, 180, np.nan])
    assert table[["step", "point", "speed"]].iloc[6].tolist() == [2, 1, 1]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_draws(layout):
    assert len(Image.open(io.BytesIO(png.write(forecast(*LAYOUTS[layout])))).getcolors(10**6)) > 20


def test_land_is_drawn_where_it_lies():
    field = forecast((4, 4), {"lat": [13, 12, 11, 10], "lon": [-180, -179, 178, 179]})
    u = field.u.copy()
    u[:, :2, :2] = np.nan  # The north-east quarter.
    pixels = np.array(Image.open(io.BytesIO(png.write(changed(field, u=u)))).convert("RGB"))
    rows, columns = np.nonzero((pixels == ImageColor.getrgb(png.LAND)).all(axis=2))
    assert len(rows) > 50_000
    assert np.median(rows) < 0.35 * pixels.shape[0]
    assert np.median(columns) > 0.55 * pixels.shape[1]


def by_the_hour(layout):
    return changed(forecast(*LAYOUTS[layout], START + HOUR * np.arange(7, 9)), frame_span=0 * HOUR)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_hourly_forecast_is_written_as_frames_that_hold_at_their_stamps(tmp_path, layout):
    field = by_the_hour(layout)
    path = written(field, tmp_path)
    back = read(path)
    assert np.array_equal(back.time, START + HOUR * np.arange(6, 9))
    assert np.array_equal(back.u[1:], field.u)
    assert back.step == HOUR
    with xr.open_dataset(path) as out:
        assert out.u.cell_methods == to_dataset(field).v.cell_methods == "time: point"
        assert out.step.long_name.startswith("Hours ahead")
        assert "comment" not in out.time.attrs


def test_an_hourly_csv_reads_back_whole():
    field = by_the_hour("levels")
    back = read(csv.write(field).decode())
    np.testing.assert_equal((back.time, back.variables), (field.time, field.variables))


@pytest.mark.parametrize("layout", ["mooring", "one cell", "grid"])
def test_only_one_places_hours_are_drawn_against_time(layout, monkeypatch):
    monkeypatch.setattr(png, "to_png", lambda drawn: drawn.axes[0])
    assert (png.write(by_the_hour(layout)).get_xlabel() == "Time (UTC)") == (layout != "grid")
