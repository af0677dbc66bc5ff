"""The currents that plans on a site are made on."""

import numpy as np
import pytest

from oceanahead.demo.ocean import LAT, LON, simulated_currents
from oceanahead.inference.registry import Registry
from oceanahead.ocean.times import DAY
from oceanahead.settings import sqlite_url
from oceanahead.sites import forecasts
from oceanahead.sites.store import SiteStore
from tests.sites.support import START, Site, answer_of, days, service


@pytest.fixture
def sites(tmp_path):
    store = SiteStore(sqlite_url(tmp_path / "sites.db"), Registry())
    store.keep("a", days(*range(5), depth=np.array([0, 100, 500.0])))
    return forecasts.SiteForecasts(store, cache_bytes=2**20)


def plan_on(sites, **asked):
    return sites.to_plan_on("a", **{"dive_depth": 80, "levels": None, "now": None, "since": None, "wind": None} | asked)


def test_plans_that_leave_after_the_last_observation_share_one_forecast_until_a_push(sites):
    first = plan_on(sites)
    assert (first.grid.depth, first.time[0], len(first.time)) == (None, START + 4 * DAY, 11)
    assert plan_on(sites, since=START + 6 * DAY, now=(START + 5 * DAY).item()).u is first.u
    sites.store.keep("a", days(5, depth=np.array([0, 100, 500.0])))
    assert plan_on(sites).time[0] == START + 5 * DAY


def test_a_plan_gets_the_observed_days_and_the_levels_that_it_asks_for(sites):
    assert plan_on(sites, since=START + DAY + 3600).time[0] == START + DAY
    for levels, kept in {(0, 0): [0], (0, 80): [0, 100], (120, 120): [100, 500], (900, 900): [500]}.items():
        assert plan_on(sites, levels=levels).grid.depth.tolist() == kept


@pytest.mark.parametrize("depth", [0, 130])
def test_a_drift_on_a_site_is_the_drift_on_its_whole_forecast(tmp_path, depth):
    field = simulated_currents(START + DAY * np.arange(5), 24, 24, np.array([1, 100, 200, 500.0]))
    asked = {"start": {"lat": LAT, "lon": LON + 0.5}, "depth": depth, "depart": str(START + 6 * DAY), "sea_error": 0}
    with service(sqlite_url(tmp_path / "sites.db")) as http:
        (site := Site(http, "a")).push(field)
        whole = site.get("/current", steps=10)
        on_site, on_whole = (
            answer_of(http.post("/plan/drift", json=asked | given)) for given in ({"site": "a"}, {"currents": whole})
        )
    ends = [[drift["track"][-1][name] for name in ("lat", "lon")] for drift in (on_site, on_whole)]
    np.testing.assert_allclose(*ends, atol=1e-4)
