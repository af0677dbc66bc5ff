import numpy as np
import pytest

from oceanahead.inference.registry import Registry
from oceanahead.verify.rolling import backtest
from tests.sites.support import DEPTHS, casts, contents, days
from tests.support import changed


def rms(values):
    return np.sqrt(np.nanmean(np.square(values, dtype=float)))


def agrees_with_evaluate(site, task, series, first):
    scores = site.scores()
    for model in (model for model in Registry().bundled if (model.manifest.task, model.manifest.step) == (task, "1d")):
        for step, expected in backtest(series, model, steps=3, first=first).scores.items():
            row = scores[model.id.name, step]
            assert (row["task"], row["forecasts"]) == (task, expected.forecasts)
            assert row["rmse"] == pytest.approx(expected.rmse, rel=1e-3)
            assert row["persistence_rmse"] == pytest.approx(expected.persistence_rmse, rel=1e-5)
            coverage = None if np.isnan(expected.coverage) else pytest.approx(expected.coverage, abs=0.01)
            assert row["coverage"] == coverage


def test_a_replay_of_currents_agrees_with_evaluate(site):
    field = days(*range(12), 13, 14)
    site.push(field.frames(slice(10)))
    for row in range(10, 14):
        site.push(field.frames(slice(row, row + 1)))
    agrees_with_evaluate(site, "current", field, first=10)


def test_a_replay_of_casts_agrees_with_evaluate(site):
    profiles = casts(*range(0, 140, 10))
    site.push(profiles.rows(slice(10)))
    for row in range(10, 14):
        site.push(profiles.rows(slice(row, row + 1)))
    agrees_with_evaluate(site, "ssp", profiles, first=10)


def test_scores_follow_a_revised_day_and_forecasts_from_it_stay_as_issued(site):
    for day in range(3):
        site.push(days(day))
    first, second, third = (np.stack([days(day).u, days(day).v]) for day in range(3))
    original = site.scores()
    site.push(changed(days(1), u=days(1).u + 0.5))
    revised = second + np.array([0.5, 0])[:, None, None, None]
    row = site.scores()["persistence", 1]
    # Day 2 is still set against day 1 as it was known then.
    expected = pytest.approx(rms([revised - first, third - second]))
    assert (row["forecasts"], row["rmse"], row["persistence_rmse"]) == (2, expected, expected)
    site.push(days(1))
    assert all(site.scores()[key] == pytest.approx(row) for key, row in original.items())


def test_history_that_comes_late_is_scored_but_issues_nothing_for_the_past(site, database_url):
    site.push(days(0))
    site.push(days(3))
    issues = len(contents(database_url)["issues"])
    site.push(days(1, 2))
    assert len(contents(database_url)["issues"]) == issues
    counts = {step: row["forecasts"] for (model, step), row in site.scores().items() if model == "persistence"}
    assert counts == {1: 1, 2: 1, 3: 1}


def test_the_newest_day_can_be_corrected_before_the_next_is_known(site):
    site.push(changed(days(0), u=days(0).u + 2))
    site.push(days(0))
    site.push(days(1))
    change = [days(1).u - days(0).u, days(1).v - days(0).v]
    assert site.scores()["persistence", 1]["rmse"] == pytest.approx(rms(change))


def test_recent_skill_leaves_older_days_out(site):
    for day in range(4):
        site.push(days(day))
    recent = site.scores(days=1)["persistence", 1]
    change = [days(3).u - days(2).u, days(3).v - days(2).v]
    assert (recent["forecasts"], recent["rmse"]) == (1, pytest.approx(rms(change)))
    assert all(site.scores(days=99)[key] == pytest.approx(row) for key, row in site.scores().items())


def test_a_step_is_scored_once_against_its_nearest_cast_on_that_casts_depths(site):
    site.push(casts(0, 10, 20))
    site.push(casts(33))
    deeper = casts(29, depth=np.array([10, 35, 75, 3000.0]))
    site.push(deeper)
    last = np.interp(deeper.depth[:3], DEPTHS, casts(20).sound_speed[0])
    expected = np.average((deeper.sound_speed[0, :3] - last) ** 2, weights=np.gradient(deeper.depth)[:3]) ** 0.5
    row = site.scores()["persistence", 1]
    assert (row["forecasts"], row["rmse"]) == (1, pytest.approx(expected, rel=1e-3))
