import json

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from oceanahead import forecast_current
from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.daily import forecast_currents
from oceanahead.inference.local import local_model
from oceanahead.write.currents.formats import CURRENT_FORMATS
from tests.read.currents.current_builders import DAY, HOUR, START, assert_holds, grid, read, refusal, saved


def one_file_a_frame(dataset, folder, prefix="day"):
    return [saved(dataset.isel(time=[at]), folder / f"{prefix}{at}.nc") for at in range(dataset.sizes["time"])]


def test_files_out_of_order_are_sorted_and_equal_repeats_merge(tmp_path):
    dataset = grid()
    a, b, c = one_file_a_frame(dataset, tmp_path)
    field = read([c, a, b, a])
    assert np.array_equal(field.u, dataset.u)
    assert any("Merged 1" in note for note in field.notes)


def test_a_day_given_twice_with_other_values_is_refused_by_date(tmp_path):
    other = saved(grid(seed=1).isel(time=[1]), tmp_path / "other.nc")
    assert "2024-03-02" in refusal([*one_file_a_frame(grid(), tmp_path), other]).detail


@pytest.mark.parametrize("split", [one_file_a_frame, lambda data, folder, name: [saved(data, folder / f"{name}.nc")]])
@pytest.mark.parametrize(
    ("midnight", "noon"), [(range(0), range(12)), (range(9), range(2, 12)), (range(1, 12, 2), range(0, 12, 2))]
)
def test_days_stamped_midnight_or_noon_give_the_same_forecast(tmp_path, split, midnight, noon):
    dataset = grid(12)
    files = split(dataset.isel(time=noon).assign_coords(time=dataset.time[noon] + 12 * HOUR), tmp_path, "noon")
    files += split(dataset.isel(time=midnight), tmp_path, "midnight") if midnight else []
    xr.testing.assert_equal(forecast_current(files), forecast_current(dataset))


def test_a_series_may_change_its_packing_names_and_conventions(tmp_path):
    dataset = grid(4, lon=[-2, -1, 0, 1])
    packed = {"dtype": "i2", "scale_factor": 0.001, "_FillValue": -32767}
    saved(dataset.isel(time=[0, 1]), tmp_path / "a.nc", encoding={"u": packed, "v": packed})
    later = dataset.isel(time=[2, 3], lat=[2, 1, 0]).assign_coords(lon=dataset.lon % 360).sortby("lon")
    saved(later.rename(u="uo", v="vo", lat="latitude"), tmp_path / "b.nc")
    assert_holds(read(tmp_path), dataset)


def test_a_folder_may_hold_sub_folders_and_other_things(tmp_path):
    dataset = grid()
    (tmp_path / "03").mkdir()
    one_file_a_frame(dataset, tmp_path / "03")
    saved(xr.Dataset({"thetao": ("time", [20.0])}), tmp_path / "heat.nc")
    (tmp_path / "README.txt").write_text("From the provider")
    (tmp_path / "._day0.nc").write_text("What macOS leaves behind")
    for last_days in (None, 3):
        field = read(tmp_path, last_days)
        assert_holds(field, dataset)
        assert any("Skipped 2" in note and "README.txt, heat.nc" in note for note in field.notes)


@pytest.mark.parametrize("name", ["netcdf", "csv", "json", "safetensors"])
def test_a_forecast_saved_in_the_folder_is_not_read_as_observations(tmp_path, name):
    dataset = grid()
    saved(dataset, tmp_path / "days.nc")
    chosen, forecast = CURRENT_FORMATS[name], forecast_currents(read(dataset), local_model("current", "persistence"))
    (answer := tmp_path / f"tomorrow{chosen.suffix}").write_bytes(chosen.write(forecast, None))
    assert_holds(read(tmp_path), dataset)
    assert read(answer).time[-1] == forecast.time[0]
    assert refusal([tmp_path / "days.nc", answer]).code == "forecast_among_data"


def test_u_and_v_may_come_in_separate_files(tmp_path):
    dataset = grid()
    east = one_file_a_frame(dataset[["u"]], tmp_path, "u")
    north = saved(dataset[["v"]].isel(time=[0, 1]), tmp_path / "v.nc")
    field = read([north, *east])
    assert_holds(field, dataset.isel(time=[0, 1]))
    assert any("2024-03-03" in note for note in field.notes)
    assert "no northward component" in refusal(east).detail


@pytest.mark.parametrize("other", [{"lat": (10, 11, 12.5)}, {"lon": (20, 21)}, {"depth": [0]}])
def test_files_of_different_grids_are_refused_by_name(tmp_path, other):
    error = refusal([saved(grid(), tmp_path / "a.nc"), saved(grid(**other), tmp_path / "b.nc")])
    assert (error.code, "b.nc" in error.detail) == ("different_grids", True)


def test_json_takes_the_reading_options_and_joins_with_files(tmp_path):
    dataset = grid(4, depth=[0, 50])
    early = dataset.isel(time=[0, 1])
    body = {name: early[name].values.tolist() for name in ("depth", "lat", "lon")}
    body |= {
        "time": ["2024-03-01", "2024-03-02"],
        "east": (early.u * 100).values.tolist(),
        "v": (early.v * 100).values.tolist(),
    }
    (tmp_path / "a.json").write_text(json.dumps(body))
    options = {"units": "cm/s", "variables": "u=east", "box": "10,20,11,21", "max_depth": 10, "since": "2024-03-02"}
    later = (dataset.isel(time=[2, 3]) * 100).drop_attrs().rename(u="east")
    field = read([saved(later, tmp_path / "b.nc"), tmp_path / "a.json"], **options)
    assert_holds(field, dataset.isel(time=[1, 2, 3], depth=[0], lat=[0, 1], lon=[0, 1]))


@pytest.mark.parametrize(("step", "frames"), [(DAY, 10), (6 * HOUR, 41)])
def test_only_the_window_is_loaded(tmp_path, step, frames):
    dataset = grid(201, step=step)
    files = [saved(dataset.isel(time=slice(at, at + 70)), tmp_path / f"{at}.nc") for at in (140, 0, 70)]
    for data in (dataset, files):
        assert_holds(read(data, last_days=10), dataset.isel(time=slice(-frames, None)))


@given(
    st.sampled_from([1, 6, 12, 24, 24, 120]),
    st.integers(0, 23),
    st.lists(st.tuples(st.integers(0, 99), st.integers(1, 30)), max_size=4),
    st.sampled_from(["persistence", "p-att"]),
)
def test_the_window_forecasts_as_the_whole_series_does(hours, offset, gaps, name):
    per_step = max(24 // hours, 1)
    dataset = grid(25 * per_step + offset, lat=[0], lon=[0, 1], step=hours * HOUR)
    count = dataset.sizes["time"]
    absent = [
        at
        for start, length in gaps
        for at in range(start * count // 100, start * count // 100 + length * per_step // 4 + 1)
    ]
    dataset = dataset.isel(time=np.union1d(np.setdiff1d(np.arange(count), absent), [count - 1]).astype(int))
    model = local_model("current", name)

    def outcome(last_days):
        try:
            forecast = forecast_currents(read(dataset, last_days), model)
        except InvalidInput as error:
            return error.code
        return forecast.time.tolist(), forecast.u.tolist()

    assert outcome(model.manifest.window) == outcome(None)


@pytest.mark.parametrize("a_file_a_day", [False, True])
def test_daily_means_beside_hourly_files_never_pass_for_an_hour(tmp_path, a_file_a_day):
    hours, means = grid(72, step=HOUR), grid(6, start=START + DAY, seed=1)
    parts = [means.isel(time=[day]) for day in range(2, 6)] if a_file_a_day else [means]
    field = read([saved(part, tmp_path / f"{number}.nc") for number, part in enumerate([hours, *parts])])
    np.testing.assert_array_equal(field.u, np.r_[hours.u, means.u[2:]])
    np.testing.assert_array_equal(field.time[72:], means.time[2:] + 12 * HOUR)
