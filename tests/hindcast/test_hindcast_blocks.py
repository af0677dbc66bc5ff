"""Everything but Dask: blocks run one after another in this process."""

from contextlib import nullcontext

import numpy as np
import pytest
import xarray as xr

from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.hourly import forecast_hours
from oceanahead.hindcast import archive, run
from oceanahead.hindcast.plan import HindcastOptions
from oceanahead.inference.local import local_model
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.operations.current import forecast_current
from tests.hindcast.archives import START, assert_equals_untiled, blurring_model, days, noisy, stored
from tests.support import changed

SMALL = noisy(days(12), (16, 16), lat=np.arange(16.0), lon=np.arange(16.0))


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    def run_all(client, work, tasks):
        for number, task in tasks:
            work(task)
            yield [number]

    monkeypatch.setattr(run, "connect", lambda *_: nullcontext())
    monkeypatch.setattr(run, "run_all", run_all)


def hindcast(store, path, progress=lambda *_: None, **options):
    return run.run_hindcast(store, path, HindcastOptions(**options), progress=progress)


@pytest.mark.parametrize(
    ("lat", "lon"),
    [
        (np.random.default_rng(0).uniform(0.1, 1, 40).cumsum(), np.arange(20) / 4),
        (np.arange(16.0)[::-1], np.arange(-180, 180, 5.0)),
        (np.arange(16.0), np.roll(np.arange(0, 360, 5.0), 20)),
        (np.arange(40.0), np.arange(0, 360, 15.0)),
        (np.arange(16.0), np.sort((np.arange(160.0, 200) + 180) % 360 - 180)),
    ],
    ids=["uneven rows", "global", "global, rolled", "narrower than two halos", "astride the dateline"],
)
def test_tiles_leave_no_seams(tmp_path, lat, lon):
    model, field = blurring_model(tmp_path / "blur"), noisy(days(2), (len(lat), len(lon)), lat=lat, lon=lon)
    assert (
        hindcast(stored(field, tmp_path / "in.zarr"), tmp_path / "out.zarr", model=model, steps=2, tile=16).blocks > 1
    )
    assert_equals_untiled(tmp_path / "out.zarr", field, local_model("current", model))


def test_the_default_model_leaves_no_seams_around_the_globe(tmp_path):
    field = noisy(days(12), (8, 360), lat=np.arange(8.0), lon=np.arange(-180.0, 180))
    store = stored(field, tmp_path / "in.zarr")
    assert hindcast(store, tmp_path / "out.zarr", steps=2, tile=30, **{"from": "2024-01-12"}).blocks == 4
    assert_equals_untiled(tmp_path / "out.zarr", field, local_model("current", None))


@pytest.mark.parametrize(
    ("shape", "coordinates"),
    [
        ((3, 9, 10), {"depth": np.arange(3.0), "lat": np.arange(9.0), "lon": np.arange(10.0)}),
        ((2, 70), {"depth": np.arange(2.0), "lat": np.arange(70.0), "lon": np.arange(70.0)}),
        ((4,), {"depth": np.arange(4.0), "lat": np.ones(1), "lon": np.ones(1)}),
        ((70,), {}),
    ],
    ids=["levels", "points with levels", "mooring", "bare points"],
)
def test_every_layout_and_start_date(tmp_path, shape, coordinates):
    field = noisy(np.delete(days(14), [3, 11]), shape, **coordinates)
    hindcast(stored(field, tmp_path / "in.zarr"), tmp_path / "out.zarr", model="p-att", steps=2, tile=8)
    made = assert_equals_untiled(tmp_path / "out.zarr", field, local_model("current", "p-att"))
    np.testing.assert_array_equal(made.start, days(14)[[9, 10, 12, 13]])


def test_hourly_frames_in_any_order_become_the_same_daily_means(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "_VALUES_READ_AT_ONCE", 200)
    field = noisy(np.delete(START + HOUR * np.arange(5, 24 * 14 - 3), [139, 140]), (4,))
    store = stored(field.frames(np.arange(len(field.u))[::-1]), tmp_path / "in.zarr")
    assert "daily means" in " ".join(hindcast(store, tmp_path / "out.zarr", model="p-att").notes)
    made = assert_equals_untiled(tmp_path / "out.zarr", field, local_model("current", "p-att"))
    np.testing.assert_array_equal(made.start, days(13)[10:])


@pytest.mark.parametrize("minutes", [30, 180])
def test_frames_that_show_the_tide_get_the_hours_that_one_forecast_would(tmp_path, minutes):
    step = np.timedelta64(60 * minutes, "s")
    field = noisy(np.arange(START, START + 5 * DAY, step), (10, 9), lat=50 + np.arange(10.0), lon=np.arange(9.0))
    field = changed(field, u=np.where(field.grid.lat[:, None] < 55, np.nan, field.u))
    hindcast(stored(field, tmp_path / "in.zarr"), tmp_path / "out.zarr", steps=2, tile=8)
    made = xr.open_zarr(tmp_path / "out.zarr", chunks=None).load()
    np.testing.assert_array_equal(made.start, days(5)[1:] + DAY - max(step, HOUR))
    for start in made.start.values[[0, -1]]:
        expected = forecast_hours(
            field.frames(np.flatnonzero(field.time < start + HOUR)), local_model("current", "ebb"), 48
        )
        np.testing.assert_array_equal(made.time.sel(start=start), expected.time)
        for name, values in expected.variables.items():
            np.testing.assert_allclose(made[name].sel(start=start), values, atol=1e-4)


def test_means_over_several_hours_get_their_whole_tide(tmp_path):
    time = START + 3 * HOUR * np.arange(40) + HOUR * 3 // 2
    u = np.sin(2 * np.pi * ((time - START) / HOUR) / 12.42)[:, None]
    means = xr.Dataset(
        {name: (("time", "point"), 0.5 * u, {"units": "m/s"}) for name in "uv"}
        | {"bounds": (("time", "end"), np.column_stack([time - 1.5 * HOUR, time + 1.5 * HOUR]))},
        {"time": ("time", time, {"bounds": "bounds"}), "lat": ("point", [50.0]), "lon": ("point", [0.0])},
    )
    means.to_zarr(tmp_path / "in.zarr", encoding={"time": {"units": "seconds since 2024-01-01"}}, consolidated=False)
    hindcast(tmp_path / "in.zarr", tmp_path / "out.zarr", steps=1)
    last = xr.open_zarr(tmp_path / "out.zarr", chunks=None).u[-1].values
    np.testing.assert_allclose(last, forecast_current(means).u[-24:], atol=1e-4)
    assert abs(last).max() > 0.52


def test_a_block_of_land_stays_missing(tmp_path):
    field = changed(SMALL, u=np.where(SMALL.grid.lon < 10, np.nan, SMALL.u))
    hindcast(stored(field, tmp_path / "in.zarr"), tmp_path / "out.zarr", model="p-att", tile=8)
    assert_equals_untiled(tmp_path / "out.zarr", field, local_model("current", "p-att"))


@pytest.fixture
def interrupted(tmp_path):
    def stop_halfway(done, total):
        if done == total / 2:
            raise KeyboardInterrupt

    store, path = stored(SMALL, tmp_path / "in.zarr"), tmp_path / "out.zarr"
    with pytest.raises(KeyboardInterrupt):
        hindcast(store, path, stop_halfway, model="p-att", tile=8)
    return store, path


def test_resumes_where_it_stopped(interrupted):
    assert xr.open_zarr(interrupted[1]).status == "unfinished"
    seen = []
    hindcast(*interrupted, lambda done, total: seen.append(done), model="p-att", tile=8)
    assert seen == [2, 3, 4]
    assert_equals_untiled(interrupted[1], SMALL, local_model("current", "p-att"))


@pytest.mark.parametrize("change", [{"steps": 2}, {"model": "w-p-att"}, {"tile": 16}, {"box": "0,0,9,9"}])
def test_will_not_resume_with_other_options(interrupted, change):
    with pytest.raises(InvalidInput, match=f"differs in '{next(iter(change))}'"):
        hindcast(*interrupted, **{"model": "p-att", "tile": 8} | change)


def test_will_not_resume_once_the_input_has_changed(interrupted):
    altered = xr.open_zarr(interrupted[0]).load()
    altered.u[0, 0, 0] = 0.123
    altered.to_zarr(interrupted[0], mode="r+")
    with pytest.raises(InvalidInput, match="differs in 'input'"):
        hindcast(*interrupted, model="p-att", tile=8)


@pytest.mark.parametrize("name", ["in.zarr", "in.zarr/inside.zarr", "other.zarr", "file.zarr", "folder.zarr", "a.nc"])
def test_overwrites_nothing_else(tmp_path, name):
    store = stored(SMALL, tmp_path / "in.zarr")
    stored(SMALL, tmp_path / "other.zarr")
    (tmp_path / "folder.zarr").mkdir()
    for file in ("file.zarr", "folder.zarr/notes.txt"):
        (tmp_path / file).write_text("mine")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = contents()
    with pytest.raises(InvalidInput) as refusal:
        hindcast(store, tmp_path / name, model="p-att")
    assert refusal.value.code == "bad_output"
    assert contents() == before


@pytest.mark.parametrize(
    ("time", "cause"), [(days(5), "needs 10 days"), (START + 5 * DAY * np.arange(9), "5 days apart")]
)
def test_an_archive_that_gives_no_forecast_is_refused_before_any_output(tmp_path, time, cause):
    with pytest.raises(InvalidInput, match=cause):
        hindcast(stored(noisy(time, (3,)), tmp_path / "in.zarr"), tmp_path / "out.zarr", model="p-att")
    assert not (tmp_path / "out.zarr").exists()
