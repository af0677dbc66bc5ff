import runpy
import tracemalloc

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.demo.ocean import simulated_currents, simulated_profiles
from oceanahead.errors import InvalidInput
from oceanahead.inference.registry import Registry
from oceanahead.ocean.times import DAY
from oceanahead.read.inputs import read_currents, read_profiles
from oceanahead.read.options import ReadOptions
from oceanahead.verify.cases import Case
from oceanahead.verify.rolling import backtest, compare
from oceanahead.verify.scores import Tally, ratio_interval
from tests.support import changed, need

MODELS = Registry()
START = np.datetime64("2024-01-01", "s")


def currents(days=40, side=6):
    return simulated_currents(START + DAY * np.arange(days), side, side)


def profiles(count=40):
    return simulated_profiles(START + 10 * DAY * np.arange(count), np.array([0.0, 20, 50, 200, 1000]))


def cases_of(series, model, **how):
    seen = []
    backtest(series, model, watch=lambda _, case: seen.append(case), **how)
    return seen


@pytest.mark.parametrize(
    "model", [m for m in MODELS.bundled if m.manifest.step == "1d"], ids=lambda model: model.folder.name
)
def test_changing_all_data_from_the_target_onward_changes_no_forecast(model):
    series, names = (currents(), "uv") if model.manifest.task == "current" else (profiles(), ["sound_speed"])

    def forecasts(changed_from):
        altered = {name: getattr(series, name).copy() for name in names}
        for values in altered.values():
            values[changed_from:] += 0.5
            values[changed_from:, -1] = np.nan
        cases = cases_of(changed(series, **altered), model, first=32, most=1, steps=3)
        assert [case.row for case in cases] == [32, 33, 34]
        return np.array([[case.forecast, case.forecast if case.std is None else case.std] for case in cases])

    untouched = forecasts(changed_from=40)
    np.testing.assert_array_equal(forecasts(changed_from=32), untouched)
    assert np.nanmax(abs(forecasts(changed_from=31) - untouched)) > 0.01


@pytest.mark.parametrize(
    ("task", "file", "model", "steps"),
    [
        ("current", "currents/kuroshio.nc", None, 3),
        ("current", "currents/drake-mooring.nc", None, 1),
        ("current", "currents/malta-radar.nc", "w-p-att", 2),
        ("ssp", "ssp/cariaco.nc", None, 1),
        ("ssp", "ssp/argo-1900857.nc", "h-lstm", 1),
    ],
)
def test_agrees_with_the_outside_scoring_script(http, real_data, task, file, model, steps):
    script = real_data.parent / "acceptance" / "skill.py"
    need(script.exists(), "the scoring script, beside the real data")
    outside, dataset = runpy.run_path(str(script)), xr.load_dataset(real_data / file)
    if task == "current":
        theirs = list(outside["current_cases"](http, dataset, model, steps, 0.7, 12))
    else:
        theirs = list(outside["ssp_cases"](http, dataset, model, 0.7, 12))
    series = (read_currents if task == "current" else read_profiles)(real_data / file, ReadOptions())

    ours = backtest(series, MODELS.get(task, model), steps=steps, most=12).scores

    assert list(ours) == list(range(1, steps + 1))
    for step, score in ours.items():
        expected = outside["score"]([case for case in theirs if case.step == step])
        assert score.forecasts == expected.forecasts
        assert (score.rmse, score.persistence_rmse, score.ratio) == pytest.approx(expected[1:4], rel=2e-3)
        assert score.coverage == pytest.approx(expected.cover90, abs=5e-3, nan_ok=True)


@given(st.integers(0, 10**6), st.integers(4, 20), st.sampled_from([0, 1500]))
def test_running_sums_give_the_textbook_figures(seed, count, offset):
    random = np.random.default_rng(seed)
    truth, forecast, last = (offset + random.normal(size=(3, count, 5))).astype(np.float32).astype(float)
    truth[0, 0] = last[1, 1] = np.nan
    weight, std = random.uniform(1, 50, 5), np.ones(5)
    first, *rest = (Case(1, row, truth[row], forecast[row], std, last[row], weight) for row in range(count))
    tally = Tally(first)
    for case in rest:
        tally.add(case)

    score = tally.score()

    kept = np.isfinite(truth + last)
    error, weights = (forecast - truth)[kept], np.broadcast_to(weight, truth.shape)[kept]
    covariance = np.cov(truth[kept], forecast[kept], aweights=weights)
    points = [(truth[kept[:, at], at], forecast[kept[:, at], at]) for at in range(5)]
    assert score.mae == pytest.approx(np.average(abs(error), weights=weights))
    assert score.rmse**2 == pytest.approx(np.average(error**2, weights=weights))
    assert score.persistence_rmse**2 == pytest.approx(np.average((last - truth)[kept] ** 2, weights=weights))
    assert score.coverage == pytest.approx(np.average(abs(error) <= 1.645, weights=weights))
    assert score.r == pytest.approx(covariance[0, 1] / np.sqrt(covariance.diagonal().prod()), abs=1e-5)
    assert score.per_point.rmse == pytest.approx(np.mean([np.sqrt(np.mean((x - y) ** 2)) for x, y in points]))
    assert score.per_point.r == pytest.approx(np.mean([np.corrcoef(x, y)[0, 1] for x, y in points]), abs=1e-5)


def test_the_interval_holds_the_true_ratio_when_neighbouring_errors_are_alike():
    random, held = np.random.default_rng(0), []
    for _ in range(200):
        noise = random.normal(size=(204, 2))
        errors = sum(noise[shift : shift + 200] for shift in range(5)) * [0.8, 1]
        low, high = ratio_interval(errors**2, step=1)
        held.append(low < 0.8 < high)
    assert 0.88 < np.mean(held) < 0.99


def test_a_few_forecasts_get_no_interval():
    assert np.isnan(backtest(currents(), MODELS.get("current", "p-att"), most=5).scores[1].ratio_interval).all()


def test_steps_count_days_across_a_missing_one():
    field = currents().frames(np.delete(np.arange(40), 31))
    cases = cases_of(field, MODELS.get("current", "persistence"), first=30, most=1, steps=3)
    assert [(case.step, field.time[case.row]) for case in cases] == [(1, START + 30 * DAY), (3, START + 32 * DAY)]


def test_a_profile_after_a_break_is_not_a_next_step():
    series = profiles().rows(np.delete(np.arange(40), range(33, 37)))
    assert [case.row for case in cases_of(series, MODELS.get("ssp"), first=32)] == [32, 34, 35]


def test_models_are_compared_on_the_same_forecasts():
    tests = compare(currents(), [MODELS.get("current", name) for name in ("persistence", "p-att")], first=4)
    assert [test.scores[1].forecasts for test in tests] == [30, 30]
    assert "Left out 6 forecast(s)" in tests[0].notes[0]
    assert tests[0].scores[1].ratio == 1


def test_a_model_that_refuses_every_forecast_says_why():
    with pytest.raises(InvalidInput, match="needs 10 days"):
        backtest(currents(8), MODELS.get("current", "p-att"), first=3)


def test_memory_does_not_grow_with_the_number_of_forecasts():
    field, model, peaks = currents(150, 40), MODELS.get("current", "persistence"), []
    for most in (10, 100):
        tracemalloc.start()
        backtest(field, model, first=40, most=most, steps=2)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # Keeping the 90 further forecasts and their truths would take 4.6 MB.
    assert peaks[1] < peaks[0] + 1_000_000
