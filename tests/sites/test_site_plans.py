"""The currents that plans on a site are made on."""

import numpy as np
import pytest

from oceanahead.inference.registry import Registry
from oceanahead.ocean.times import DAY
from oceanahead.settings import sqlite_url
from oceanahead.sites import forecasts
from oceanahead.sites.store import SiteStore
from tests.sites.support import START, days


@pytest.fixture
def sites(tmp_path):
    store = SiteStore(sqlite_url(tmp_path / "sites.db"), Registry())
    store.keep("a", days(*range(5), depth=np.array([0, 100, 500.0])))
    return forecasts.SiteForecasts(store, cache_bytes=2**20)


def plan_on(sites, **asked):
    return sites.to_plan_on(
        "a", **{"dive_depth": 80, "keep_levels": False, "now": None, "since": None, "wind": None} | asked
    )


def test_plans_that_leave_after_the_last_observation_share_one_forecast_until_a_push(sites):
    first = plan_on(sites)
    assert (first.grid.depth, first.time[0], len(first.time)) == (None, START + 4 * DAY, 11)
    assert plan_on(sites, since=START + 6 * DAY, now=(START + 5 * DAY).item()).u is first.u
    sites.store.keep("a", days(5, depth=np.array([0, 100, 500.0])))
    assert plan_on(sites).time[0] == START + 5 * DAY


def test_a_plan_gets_the_observed_days_and_the_levels_that_it_asks_for(sites):
    assert plan_on(sites, since=START + DAY + 3600).time[0] == START + DAY
    assert plan_on(sites, keep_levels=True).grid.depth.tolist() == [0, 100]
