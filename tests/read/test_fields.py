"""The seabed and gridded water, overlapping runs, and loading no more than a forecast needs."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.physics.depth_average import depth_average
from oceanahead.read.inputs import read_currents, read_field, read_sound_field
from oceanahead.read.options import ReadOptions
from tests.read.builders import DAYS, DEPTH, LAT, LON, METRES, SALINITY, SOUND, TEMPERATURE, netcdf
from tests.read.currents.current_builders import DAY, EAST, HOUR, NORTH, START, grid, read, refusal, saved

AS_IT_IS = ReadOptions()
WATER_DEPTH = np.array([[900.0, 500, 100], [200, -10, -50]])


@pytest.mark.parametrize(
    ("name", "sign", "attrs", "axes"),
    [
        ("elevation", -1, {"standard_name": "height_above_mean_sea_level"}, ("lat", "lon")),
        ("z", -1, METRES, ("y", "x")),
        ("Band1", -1, {}, ("lat", "lon")),
        ("deptho", 1, METRES, ("latitude", "longitude")),
        ("bathymetry", -1, {"positive": "up"}, ("lat", "lon")),
    ],
)
def test_a_seabed_is_metres_down_inside_the_box(tmp_path, name, sign, attrs, axes):
    lat, lon = axes
    placed = {
        lat: (lat, [40.0, 41], {"units": "degrees_north"}),
        lon: (lon, [358.0, 359, 360], {"units": "degrees_east"}),
    }
    path = netcdf(tmp_path / "a.nc", **placed, **{name: (f"{lat} {lon}", (sign * WATER_DEPTH).astype("i2"), attrs)})
    field = read_field(path, ("seabed",), ReadOptions(box="39,-1.5,42,1"))
    assert field.time is None
    assert_array_equal(field["seabed"], [WATER_DEPTH[:, 1:]])


def test_a_seabed_that_could_count_either_way_is_refused():
    dataset = xr.Dataset({"bathymetry": (("lat", "lon"), WATER_DEPTH)}, {"lat": [1, 2], "lon": [1, 2, 3]})
    with pytest.raises(InvalidInput, match="up or down"):
        read_field(dataset, ("seabed",))


def test_a_models_own_seabed_comes_with_its_currents():
    dataset = grid(lat=[1, 2], lon=[1, 2, 3], depth=[0, 5]).assign(deptho=(("lon", "lat"), abs(WATER_DEPTH.T)))
    assert_array_equal(read(dataset, box="0,2,3,3").grid.seabed, abs(WATER_DEPTH[:, 1:]))


def test_temperature_and_salinity_in_two_files_give_a_field_of_sound_speed(tmp_path):
    axes = {"time": ("time", [0.0], DAYS), "depth": ("depth", DEPTH, METRES)}
    axes |= {"lat": ("lat", [LAT, LAT + 1], {}), "lon": ("lon", [LON, LON + 1], {})}
    for name, values in (("temp", TEMPERATURE), ("salt", SALINITY)):
        cells = values[None, :, None, None] * np.array([[1, 1], [1, 0]])
        netcdf(tmp_path / f"{name}.nc", **axes, **{name: ("time depth lat lon", cells, {})})
    speed = read_sound_field(tmp_path, AS_IT_IS)["sound_speed"]
    assert_allclose(speed[0, :, 0, 0], SOUND, atol=0.01)
    assert np.isnan(speed[..., 1, 1]).all()
    with xr.open_dataset(tmp_path / "temp.nc") as dataset:
        assert read_sound_field(dataset.isel(lat=0, lon=0), AS_IT_IS) is None


def test_snapshots_say_so():
    dataset = grid(step=HOUR)
    assert read(dataset).frame_span is None
    dataset.u.attrs["cell_methods"] = "area: mean time: point"
    assert read(dataset).is_snapshots


@pytest.mark.parametrize(("step", "later_by"), [(DAY, 2 * DAY), (3 * HOUR, 7 * HOUR)])
def test_the_later_run_wins_from_its_start(tmp_path, step, later_by):
    earlier, later = grid(5, step=step), grid(5, step=step, start=START + later_by, seed=1)
    field = read([saved(later, tmp_path / "a.nc"), saved(earlier, tmp_path / "b.nc")])
    assert_array_equal(field.u, np.concatenate([earlier.u[earlier.time < later.time[0]], later.u]))


def test_runs_of_the_same_days_are_told_apart_by_their_time_of_issue_alone(tmp_path):
    runs = [grid(seed=seed) for seed in (0, 1)]
    assert refusal([saved(run, tmp_path / f"{at}.nc") for at, run in enumerate(runs)]).code == "repeated_time"
    for at, run in enumerate(runs):
        issued = ((), START - at * DAY, {"standard_name": "forecast_reference_time"})
        saved(run.assign_coords(reftime=issued), tmp_path / f"{at}.nc")
    assert_array_equal(read(tmp_path).u, runs[0].u)


def test_the_window_ends_at_now_and_all_after_it_is_kept():
    field = read_currents(grid(30), AS_IT_IS, 5, now=START + 19 * DAY)
    assert (field.time[0], field.time[-1]) == (START + 15 * DAY, START + 29 * DAY)


@pytest.mark.parametrize("variables", [[["u", "v"]], [["u"], ["v"]]])
def test_averaging_file_by_file_equals_averaging_the_whole(tmp_path, variables):
    dataset = grid(depth=[0, 30, 100, 200, 500])
    dataset["u"][:, 2:, 0, 0] = dataset["v"][:, 2:, 0, 0] = np.nan
    for day in range(3):
        for names in variables:
            saved(dataset[names].isel(time=[day]), tmp_path / f"{names[0]}{day}.nc")
    field, whole = read_currents(tmp_path, AS_IT_IS, dive_depth=150), depth_average(read(dataset), 150)
    assert_allclose([field.u, field.v], [whole.u, whole.v], atol=1e-6)
    assert field.notes == whole.notes
    assert field.grid.seabed[0, :2].tolist() == [30, 200]


def test_a_refusal_of_size_comes_from_the_header_with_advice_that_works():
    axes = {"time": START + DAY * np.arange(300), "depth": np.arange(50) * 100.0}
    axes |= {"lat": np.arange(100) / 10, "lon": np.arange(100) / 10}
    values = np.broadcast_to(np.float32(0.1), [*map(len, axes.values())])
    dataset = xr.Dataset({"u": (tuple(axes), values, EAST), "v": (tuple(axes), values, NORTH)}, axes)
    with pytest.raises(TooLarge, match="depth_average"):
        read_currents(dataset, AS_IT_IS)
    assert_allclose(read_currents(dataset, AS_IT_IS, dive_depth=100).u, 0.1, rtol=1e-5)
