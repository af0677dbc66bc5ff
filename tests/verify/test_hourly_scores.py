import numpy as np
import pytest

from oceanahead.errors import InvalidInput
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import HOUR
from oceanahead.operations.evaluate import evaluate
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.verify.hourly_baselines import HARMONIC_FIT, LAST_HOUR
from oceanahead.verify.report.page import write_report
from oceanahead.verify.rolling import compare
from oceanahead.write.currents.dataset import to_dataset

NOISE = 0.02


def tidal_sea(minutes=60):
    time = np.datetime64("2024-03-01", "s") + np.timedelta64(60 * minutes, "s") * np.arange(20 * 1440 // minutes)
    phase = 2 * np.pi * ((time - time[0]) / HOUR)[:, None] / 12.4206
    noise = np.random.default_rng(0).normal(0, NOISE, (2, len(time), 3))
    u, v = (noise + np.array([0.6 * np.cos(phase), 0.6 * np.sin(phase)])).astype(np.float32)
    u[-200:, 2][:150] = v[-200:, 2][:150] = np.nan
    return to_dataset(Field.of(u=u, v=v, time=time, lat=np.full(3, 54.0), lon=np.arange(3.0)))


@pytest.mark.parametrize("minutes", [20, 60, 180])
def test_hours_are_scored_beside_a_fit_of_the_tide(minutes):
    scores = evaluate(tidal_sea(minutes), steps=2).scores
    assert list(scores) == ["ebb", "harmonic-fit", "persistence"]
    for step in (1, 2):
        assert 0.9 * NOISE < scores["harmonic-fit"][step].rmse < 3 * NOISE
        assert 0.9 * NOISE < scores["ebb"][step].rmse < 3 * NOISE
        # A current that turns at one speed is off, in each component, by that speed on average.
        assert scores["persistence"][step].rmse == pytest.approx(0.6, rel=0.07)


def test_a_daily_model_beside_an_hourly_one_is_scored_by_the_hour():
    evaluation = evaluate(tidal_sea(), model=["ebb", "gyre"], steps=1, most=3)
    assert evaluation.scores["gyre"][1].rmse == pytest.approx(0.6 / 2**0.5, rel=0.07)
    assert b"Hourly currents at 3 points" in write_report(evaluation)


def test_every_day_scores_daily_means_beside_damped_persistence():
    evaluation = evaluate(tidal_sea(), every="1d", steps=1)
    assert list(evaluation.scores) == ["gyre", "damped-persistence", "persistence"]
    assert evaluation.scores["persistence"][1].rmse < 0.05


def test_no_hourly_forecast_sees_its_targets():
    def first_forecasts(changed_from):
        sea = tidal_sea().copy(deep=True)
        sea.u[changed_from:] += 0.3
        seen = []
        everyone = [Registry().get("current", "ebb"), HARMONIC_FIT, LAST_HOUR]
        compare(read_currents(sea, ReadOptions()), everyone, first=200, most=1, watch=lambda _, case: seen.append(case))
        assert seen[0].rows.tolist() == list(range(200, 224))
        return np.array([case.forecast for case in seen])

    untouched = first_forecasts(1000)
    np.testing.assert_array_equal(first_forecasts(200), untouched)
    assert (first_forecasts(199) != untouched).any(axis=(1, 2, 3)).all()


def test_an_hourly_model_is_not_scored_by_the_day():
    with pytest.raises(InvalidInput, match="every=1d needs another model"):
        evaluate(tidal_sea(), every="1d", model="ebb")
