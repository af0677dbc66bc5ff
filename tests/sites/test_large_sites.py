"""Grids in tiles, the sample that is scored, and what is dropped."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.demo.ocean import simulated_currents
from oceanahead.inference.registry import Registry
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.times import DAY
from oceanahead.sites import issuing, scoreboard
from oceanahead.sites.store import SiteStore
from oceanahead.storage import fields
from tests.sites.support import START, answer_of, array, body_of, contents, days
from tests.support import changed

LEVELS = np.array([0, 30, 100, 500.0])


def large(*numbers):
    return simulated_currents(START + DAY * np.array(numbers), 12, 100, LEVELS, spacing=0.1)


@pytest.fixture
def small_counts_as_large(monkeypatch):
    monkeypatch.setattr(fields, "_MOST_CELLS_UNTILED", 100)
    monkeypatch.setattr(fields, "_TILE_SIDE", 7)


@given(st.sampled_from([(3, 50, 97), (1, 1, 5000), (2, 130, 2), (70, 70), (5000,)]), st.data())
def test_any_cells_come_back_from_their_tiles(shape, data):
    grid = Grid(shape, np.arange(shape[0], dtype=float) if len(shape) == 3 else None)
    vectors = np.arange(2 * np.prod(shape), dtype=np.float32).reshape(2, *shape)
    picks = {
        dim: np.array(data.draw(st.lists(st.integers(0, size - 1), min_size=1, max_size=4)))
        for dim, size in zip(grid.dims, shape, strict=True)
        if data.draw(st.booleans())
    }
    tiling = fields.Tiling(grid)
    needed, places = tiling.locate(picks)
    found = tiling.cut(vectors)[needed].swapaxes(0, 1).reshape(2, -1)[:, places]
    np.testing.assert_array_equal(found, grid.take(vectors, picks).reshape(2, -1))


@pytest.mark.usefixtures("small_counts_as_large")
def test_a_point_a_box_and_a_dive_from_tiles_equal_the_whole_forecast(site):
    field = large(0, 1, 2, 3)
    site.push(field)
    assert site.push(large(3))["unchanged"] == 1
    np.testing.assert_array_equal(array(site.get("/currents")["v"]), field.v)
    box = f"{field.grid.lat[2]},{field.grid.lon[30]},{field.grid.lat[9]},{field.grid.lon[50]}"
    for options in ({"box": box}, {"depth_average": 60}):
        direct = answer_of(site.http.post("/predict/current", params=options, **body_of(field)))
        np.testing.assert_allclose(array(site.get("/current", **options)["u"]), array(direct["u"]), atol=1e-6)
    point = site.get("/current", depth_average=60, lat=field.grid.lat[5], lon=field.grid.lon[55])
    for name in ("u", "v_std"):
        np.testing.assert_allclose(array(point[name])[:, 0], array(direct[name])[:, 5, 55], atol=1e-5)


@pytest.mark.parametrize("model", ["gyre", "damped-persistence"])
def test_a_point_is_the_same_whether_it_is_forecast_alone_or_taken_from_the_whole(site, model):
    field = large(0, 1, 2, 3, 4, 5)
    field = field.with_variables(u=field.u + np.random.default_rng(0).normal(0, 0.05, field.u.shape).astype("f4"))
    site.push(field)
    point = {"model": model, "lat": field.grid.lat[5], "lon": field.grid.lon[55]}
    alone = site.get("/current", **point)
    site.get("/current", model=model)
    taken = site.http.get(f"{site.path}/current", params=point)
    assert taken.headers["X-Cache"] == "hit"
    assert taken.json()["notes"] == alone["notes"]
    np.testing.assert_allclose(array(taken.json()["u"]), array(alone["u"]), atol=1e-5)


def test_frames_stored_whole_and_in_tiles_make_one_window(site, request):
    site.push(large(0))
    request.getfixturevalue("small_counts_as_large")
    assert site.push(large(0, 1))["unchanged"] == 1
    np.testing.assert_array_equal(array(site.get("/currents")["u"]), large(0, 1).u)


def test_a_large_grid_is_scored_on_an_even_sample(site, monkeypatch):
    for name, value in (("MOST_CELLS_SCORED_WHOLE", 1000), ("_SAMPLED_LEVELS", 2), ("_SAMPLED_CELLS", 300)):
        monkeypatch.setattr(issuing, name, value)
    assert "sample of this large grid: 2 depth × 4 lat × 33 lon" in site.push(large(0, 1, 2))["notes"][-1]
    made = site.get("/current")
    site.push(truth := large(3))
    error = (array([made["u"], made["v"]]) - np.stack([truth.u, truth.v]))[:, 0, 1::2, 1::3, 1::3]
    assert site.scores()["gyre", 1]["rmse"] == pytest.approx(np.sqrt(np.nanmean(error**2)), rel=2e-3)


def test_old_forecasts_go_and_observations_and_scores_stay(empty_database, monkeypatch):
    monkeypatch.setattr(scoreboard, "REVISION_DAYS", 2)
    monkeypatch.setattr(scoreboard, "BACKFILL_DAYS", 20)
    store = SiteStore(empty_database, Registry())
    for day in (0, 1, 3, 6):
        store.push("a", days(day))
    scores = store.skill("a")
    assert "stand" in " ".join(store.push("a", changed(days(1), u=days(1).u + 1))["notes"])
    assert store.skill("a") == scores
    assert store.push("a", days(2))["scored"] > 0  # Never scored, so its forecasts had been kept.
    scores = store.skill("a")
    store.push("a", days(40))
    tables = contents(empty_database)
    assert (store.skill("a"), len(tables["observations"]), len(tables["issues"])) == (scores, 6, 1)
