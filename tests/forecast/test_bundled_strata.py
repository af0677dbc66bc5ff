"""The bundled `strata`, through the serving path."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.forecast.sound.place import forecast_profiles
from oceanahead.forecast.sound.series import forecast_levels
from oceanahead.inference.registry import Registry
from oceanahead.ocean.profiles import Profiles
from oceanahead.verify.rolling import backtest
from oceanahead_training.data_folder import read_casts

MODELS = Registry()
STRATA = MODELS.get("ssp")
START = np.datetime64("2015-01-15", "s")
DEPTH = np.array([0.0, 10, 20, 50, 100, 200, 500, 1000])
YEAR, M2 = 365.2425, 0.5175251


def water(days, period, depth=DEPTH):
    cycle = np.cos(2 * np.pi * (np.asarray(days)[:, None] - 217) / period)
    return 1480 + 0.0165 * depth + 30 * np.exp(-depth / 400) + 5 * cycle * np.exp(-depth / 80)


def observed(days, period, depth=DEPTH, noise=0.1, lat=35.0):
    speed = water(days, period, depth) + noise * np.random.default_rng(0).normal(size=(len(days), len(depth)))
    time = START + (np.asarray(days) * 86400).astype(int)
    return Profiles(time=time, depth=depth, sound_speed=speed.astype(np.float32), lat=lat)


def test_it_is_the_default():
    assert STRATA.id.name == "strata"


@pytest.mark.parametrize(("gap", "period"), [(30, YEAR), (0.09, M2)])
@pytest.mark.parametrize("lat", [35.0, None])
def test_it_follows_seasons_and_tides_through_irregular_times_and_gaps(gap, period, lat):
    rng = np.random.default_rng(1)
    past = observed((gap * rng.uniform(0.5, 1.5, 70)).cumsum(), period, lat=lat)
    past.sound_speed[:-1][rng.random((69, len(DEPTH))) < 0.1] = np.nan
    forecast = forecast_levels(past, STRATA, steps=6)
    truth = water((forecast.time - START).astype(float) / 86400, period)
    held = water([(past.time[-1] - START).astype(float) / 86400], period)
    assert np.std(forecast.sound_speed - truth) < 0.35 * np.std(held - truth)


def test_spread_follows_the_noise_and_grows_with_the_lead():
    days = np.arange(40) / 10
    quiet, noisy = (forecast_levels(observed(days, YEAR, noise=noise), STRATA) for noise in (0.1, 1.0))
    assert 0.08 < np.median(quiet.sound_speed_std) < 0.2
    assert 0.8 < np.median(noisy.sound_speed_std) < 1.5
    far = forecast_levels(observed(days, YEAR), STRATA, at=[START + 200 * 86400])
    assert far.sound_speed_std[0, 0] > 2


def test_finer_levels_and_more_leads_give_the_same_forecast():
    days, fine = np.arange(60) * 10, np.arange(1001.0)
    coarse = forecast_levels(observed(days, YEAR, fine[::20], noise=0), STRATA)
    many = forecast_levels(observed(days, YEAR, fine, noise=0), STRATA, steps=24)
    last = forecast_levels(observed(days, YEAR, fine, noise=0), STRATA, at=many.time[-1:])
    np.testing.assert_allclose(many.sound_speed[0, ::20], coarse.sound_speed[0], atol=0.3)
    np.testing.assert_allclose(many.sound_speed[-1], last.sound_speed[0], atol=0.01)


@pytest.mark.parametrize("hole", [slice(8, 9), slice(0, 1), slice(4, 14), slice(0, 6), slice(12, None)])
@pytest.mark.parametrize("change", [-4, 4])
@pytest.mark.parametrize("model", ["strata", "h-lstm", "persistence"])
def test_a_hole_in_the_last_cast_makes_no_false_duct(hole, change, model):
    depth = np.arange(0.0, 200, 10)
    speed = np.tile(1530 - depth / 10, (6, 1)).astype(np.float32)
    speed[-1] += change
    speed[-1, hole] = np.nan
    past = Profiles(time=START + 86400 * np.arange(6), depth=depth, sound_speed=speed)
    assert np.diff(forecast_profiles(past, MODELS.get("ssp", model), depth_step=10).sound_speed).max() < 0.1


def test_water_that_never_changes_stays_as_it_is():
    past = observed(np.arange(30) * 7, np.inf, noise=0)
    forecast = forecast_levels(past, STRATA, steps=3)
    assert np.abs(forecast.sound_speed - past.sound_speed[-1]).max() < 0.15


@given(st.integers(0, 2**32 - 1), st.integers(3, 140), st.integers(1, 30), st.floats(0, 0.9), st.floats(-4, 2))
def test_any_window_gets_a_whole_plausible_profile(seed, count, levels, gaps, log_gap):
    rng = np.random.default_rng(seed)
    days = (10**log_gap * rng.lognormal(0, 1, count) + 2e-5).cumsum()
    past = observed(days, YEAR, np.sort(rng.choice(6000, levels, replace=False)).astype(float), rng.random())
    lost = rng.random(past.sound_speed.shape) < gaps
    lost[-3:, 0] = False
    past = replace(past, sound_speed=np.where(lost, np.nan, past.sound_speed))
    forecast = forecast_profiles(past, STRATA, steps=4, bottom_depth=6000, depth_step=50)
    assert np.abs(forecast.sound_speed - 1525).max() < 90
    assert (forecast.sound_speed_std > 0).all()
    assert np.isfinite(forecast.sound_speed_std).all()


def test_it_has_skill_and_honest_spread_at_a_site_that_it_never_saw(real_data):
    score = backtest(read_casts(real_data / "ssp" / "ligurian-monthly.nc"), STRATA, most=40).scores[1]
    assert score.ratio < 0.5
    assert 0.8 < score.coverage < 0.97
