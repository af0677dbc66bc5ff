"""Hourly forecasts at a site, and a provider's forecast as guidance."""

import numpy as np
import pytest

from oceanahead.ocean import clock
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR
from tests.sites.support import START, answer_of, array, body_of, contents, days, refusal_of
from tests.support import changed


def tide(*hours):
    """Simulated: 0.6 m/s at the moon's period, at two points."""
    phase = 2 * np.pi * np.array(hours)[:, None] / 12.42 + [0, 1]
    time = START + (3600 * np.array(hours)).astype("timedelta64[s]")
    place = {"lat": np.array([50.0, 50.5]), "lon": np.array([-4.0, -4.0])}
    return Field.of(u=array(0.6 * np.cos(phase)), v=array(0.3 * np.sin(phase)), time=time, **place)


def same_as_predict(site, field, direct_options, **options):
    direct = answer_of(site.http.post("/predict/current", params=options | direct_options, **body_of(field)))
    kept = site.get("/current", **options)
    assert (kept["model"], kept["time"]) == (direct["model"], direct["time"])
    for name in ("u", "v", "u_std"):
        np.testing.assert_allclose(array(kept[name]), array(direct[name]), atol=1e-6)
    return kept


def test_an_hourly_site_answers_by_the_hour_unless_asked_for_days(site):
    site.push(tide(*range(50)))
    site.push(tide(*range(50, 100)))
    hourly = same_as_predict(site, tide(*range(100)), {}, steps=2)
    assert (hourly["model"]["name"], len(hourly["time"])) == ("ebb", 48)
    assert same_as_predict(site, tide(*range(100)), {}, every="1d")["model"]["name"] == "gyre"
    same_as_predict(site, tide(*range(100)), {}, now="2024-03-04T05:00")
    same_as_predict(site, tide(*range(100)), {}, now="2024-03-04T05:00", every="1d")
    point = site.get("/current", steps=2, lat=50.5, lon=-4)
    np.testing.assert_allclose(array(point["u"])[:, 0], array(hourly["u"])[:, 1], atol=1e-5)


def test_a_daily_site_has_no_hours(site):
    site.push(days(0, 1, 2))
    assert site.refusal("/current", every="1h") == (422, "not_hourly")


def test_hours_are_scored_as_they_arrive(site):
    assert "ebb" in site.push(tide(*range(96)))["issued"]
    made = site.get("/current", steps=2)
    assert "ebb" in site.push(tide(*range(96, 126)))["issued"]
    assert site.push(tide(*range(96, 126)))["issued"] == []
    forecast, truth, last = array([made["u"], made["v"]]), tide(*range(96, 126)), tide(95)
    observed = np.stack([truth.u, truth.v])
    for step, rows in ((1, slice(24)), (2, slice(24, 30))):
        row = site.scores()["ebb", step]
        assert (row["every"], row["forecasts"]) == ("1h", 1)
        assert row["rmse"] == pytest.approx(np.sqrt(np.mean((forecast[:, rows] - observed[:, rows]) ** 2)), abs=3e-4)
        held = observed[:, rows] - np.stack([last.u, last.v])
        assert row["persistence_rmse"] == pytest.approx(np.sqrt(np.mean(held**2)), rel=1e-4)


def test_hours_are_issued_once_in_each_day_whenever_its_job_runs(site):
    ends = 85, 108, 115, 133
    issued = [site.push(tide(*range(end)))["issued"] for end in ends]
    assert ["ebb" in names for names in issued] == [True, True, False, True]


def test_frames_between_the_hours_score_the_forecast_at_their_own_times(site):
    site.push(tide(*np.arange(0.25, 96, 0.5)))
    site.push(tide(*np.arange(96.25, 120, 0.5)))
    row = site.scores()["ebb", 1]
    assert row["rmse"] < 0.15 * row["persistence_rmse"]


def test_a_providers_days_are_followed_scored_and_never_taken_for_observations(site):
    run = days(*range(14))
    run = changed(run, u=run.u + 0.1 * (np.arange(14) > 9)[:, None, None].astype(np.float32))
    receipt = site.push(run, now="2024-03-10T06:00")
    assert (receipt["added"], receipt["guidance"], receipt["issued"][-1]) == (10, 4, "provider")
    assert site.get()["current"]["guidance_until"] == "2024-03-14T00:00:00Z"
    assert site.push(run, now="2024-03-10T06:00")["guidance"] == 0
    followed = same_as_predict(site, run, {"now": "2024-03-10"}, steps=6)
    np.testing.assert_array_equal(array(followed["u"][:4]), run.u[10:])

    assert site.push(days(10))["added"] == 1
    scores = site.scores()
    assert scores["provider", 1]["rmse"] == pytest.approx(0.1 / np.sqrt(2), rel=2e-3)
    assert scores["gyre", 1]["rmse"] != pytest.approx(scores["provider", 1]["rmse"], rel=0.05)
    assert ("damped-persistence", 1) in scores
    np.testing.assert_array_equal(array(site.get("/current")["u"]), run.u[11:12])


def test_of_overlapping_runs_the_later_wins_in_any_order(site, database_url):
    site.push(days(0, 1, 2))
    earlier, later = changed(days(4, 5), u=days(4, 5).u + 1), days(3, 4)
    site.push(later, now="2024-03-03T12:00")
    site.push(earlier, now="2024-03-02T12:00")
    np.testing.assert_array_equal(array(site.get("/current", steps=3)["u"]), [*later.u, earlier.u[1]])
    before = len(contents(database_url)["guidance"])
    site.push(days(3, 4))
    assert len(contents(database_url)["guidance"]) == before - 2


def test_frames_after_the_clock_are_guidance_by_default(site):
    field = changed(days(*range(8)), time=clock.now() + DAY * np.arange(-4, 4) - HOUR)
    receipt = site.push(field)
    assert (receipt["added"], receipt["guidance"]) == (5, 3)
    assert refusal_of(site.send(field, now=str(clock.now() + 9 * DAY))) == (422, "future_time")


def test_a_providers_hours_are_followed_and_scored(site):
    run = tide(*range(150))
    run = changed(run, u=run.u + 0.2 * (np.arange(150) > 100)[:, None].astype(np.float32))
    site.push(run, now="2024-03-05T04:00")
    same_as_predict(site, run, {"now": "2024-03-05T04:00"}, steps=3)
    same_as_predict(site, run, {"now": "2024-03-05T04:00"}, steps=2, every="1d")
    site.push(tide(*range(101, 125)))
    assert site.scores()["provider-hourly", 1]["rmse"] == pytest.approx(0.2 / np.sqrt(2), rel=5e-3)


@pytest.mark.parametrize("count", [1, 3])
def test_a_providers_days_set_the_mean_flow_under_observed_hours(site, count):
    site.push(tide(*range(110)))
    means = tide(*range(120, 120 + 24 * count, 24))
    site.push(means, now="2024-03-05T13:00", interval="1d")
    site.push(tide(*range(110, 120)), interval="1h")
    hours = array(site.get("/current", steps=count)["u"]).reshape(count, 24, 2)
    np.testing.assert_allclose(hours.mean(axis=1), means.u, atol=1e-4)
    assert np.ptp(hours, axis=1).min() > 1

    site.push(tide(*range(120, 170)))
    assert {model for model, _ in site.scores() if model.startswith("provider")} == {"provider"}
    assert site.get("/current")["time"][0] == "2024-03-08T02:00:00Z"


@pytest.mark.parametrize(("now", "steps"), [("2024-03-05T00:00", [1, 2]), ("2024-03-05T12:00", [2])])
def test_a_provider_is_not_scored_on_a_day_that_was_partly_observed(site, now, steps):
    site.push(tide(*range(144)), now=now)
    site.push(tide(*range(144)))
    assert [step for model, step in site.scores() if model == "provider"] == steps


def test_a_sites_first_run_is_followed_from_its_one_observed_frame(site):
    run = tide(*range(0, 49, 3))
    site.push(run, now="2024-03-01T00:00")
    assert same_as_predict(site, run, {"now": "2024-03-01T00:00"})["model"]["name"] == "ebb"


def test_runs_that_hold_no_past_build_a_history_that_nothing_is_scored_against(site):
    for start in range(0, 120, 24):
        run = tide(*range(start, start + 49, 3))
        drift = 0.01 * np.arange(17, dtype=np.float32)[:, None]
        site.push(changed(run, u=run.u + drift), now=str(run.time[0]))
    forecast = site.get("/current", steps=3)
    assert (forecast["model"]["name"], forecast["time"][0]) == ("ebb", "2024-03-05T01:00:00Z")
    # Only each run's first frame is a truth, and the run before was 0.08 m/s off in u by then.
    scores = site.scores()
    assert scores["provider-hourly", 1]["rmse"] == pytest.approx(0.08 / np.sqrt(2), rel=0.01)
    assert {row["every"] for row in scores.values()} == {"1h"}


def test_a_day_that_stood_in_is_scored_once_it_is_observed(site):
    site.push(days(*range(6)), now="2024-03-03")
    assert site.push(days(5, 6), now="2024-03-05T18:00")["added"] == 1
    assert site.scores() == {}
    assert site.push(days(3))["revised"] == 1
    assert site.scores()["provider", 1]["forecasts"] == 1


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_runs_with_other_stamps_are_not_interleaved(site, order):
    site.push(tide(*range(0, 73, 3)))
    earlier, later = tide(*range(75, 121, 3)), tide(*range(74, 111, 3))
    runs = [(changed(earlier, u=earlier.u + 0.5), "2024-03-04T00:30"), (later, "2024-03-04T01:00")]
    for run, now in (runs[number] for number in order):
        site.push(run, now=now)
    np.testing.assert_allclose(array(site.get("/current")["u"])[5:], tide(*range(78, 97)).u, atol=0.05)


@pytest.mark.parametrize("earlier_now", ["2024-03-04T00:00", "2024-03-04T01:00"])
def test_a_run_replaces_the_older_one_between_now_and_its_next_frame(site, earlier_now):
    site.push(tide(*range(0, 73, 3)))
    earlier = tide(*range(74, 111, 3))
    site.push(changed(earlier, u=earlier.u + 0.5), now=earlier_now)
    receipt = site.push(tide(*range(72, 121, 3)), now="2024-03-04T01:00")
    assert receipt["guidance"] == len(earlier.u) + 16
    np.testing.assert_allclose(array(site.get("/current")["u"]), tide(*range(73, 97)).u, atol=0.15)


def test_a_providers_past_days_do_not_replace_observed_hours(site):
    site.push(tide(*range(110)))
    means = tide(*range(48, 193, 24))
    receipt = site.push(means, now="2024-03-05T13:30", interval="1d")
    assert (receipt["added"], receipt["revised"]) == (0, 0)
    hours = site.get("/current", steps=2)
    assert (hours["model"]["name"], hours["time"][0]) == ("ebb", "2024-03-05T14:00:00Z")
    assert np.ptp(array(hours["u"])[:24], axis=0).min() > 1
