"""Frames after `now` are a provider's forecast."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oceanahead
from oceanahead.demo.ocean import simulated_currents
from oceanahead.forecast.currents.guidance import forecast_ahead
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.physics.daily import daily_means
from tests.support import changed

MODELS = Registry()
GYRE, EBB = MODELS.get("current"), MODELS.get("current", "ebb")
START = np.datetime64("2024-03-01", "s")
SEA = simulated_currents(START + DAY * np.arange(25), 10, 12)
NOW = SEA.time[19] + 9 * HOUR


def tide_at(time):
    return (0.1 + 0.6 * np.sin(2 * np.pi * ((time - START) / HOUR) / 12.4206)).astype(np.float32)[:, None]


def tide(minutes, days=12):
    time = START + np.timedelta64(60 * minutes, "s") * np.arange(days * 1440 // minutes)
    return Field.of(u=tide_at(time), v=0.5 * tide_at(time), time=time, lat=np.array([54.0]), lon=np.array([6.0]))


def test_days_after_now_are_followed_and_the_model_carries_on_from_their_end():
    made = forecast_ahead(SEA, GYRE, 8, NOW)
    np.testing.assert_array_equal(made.time, forecast_ahead(SEA.frames(slice(20)), GYRE, 8).time)
    np.testing.assert_array_equal(made.u[:5], SEA.u[20:])
    np.testing.assert_array_equal(made.v[5:], forecast_ahead(SEA, GYRE, 3).v)
    np.testing.assert_array_equal(made.last_observed.u[0], SEA.u[19])
    spread = np.nanmean(made.u_std, axis=(1, 2))
    assert spread[0] > 0
    assert (np.diff(spread) > 0).all()
    assert (np.isnan(made.u_std) == np.isnan(made.u)).all()


def test_now_is_the_clock_by_default():
    today = np.datetime64("now", "D").astype("datetime64[s]")
    made = forecast_ahead(changed(SEA, time=today + DAY * np.arange(-14, 11)), GYRE, 2)
    assert made.time[0] - today in (DAY, 2 * DAY)  # The second, if midnight has just passed.
    np.testing.assert_array_equal(made.u[0], SEA.u[14 + (made.time[0] - today) // DAY])


@pytest.mark.parametrize("minutes", [10, 60, 180])
def test_hours_follow_the_tide_through_the_end_of_the_guidance(minutes):
    field, now = tide(minutes), START + 10 * DAY + np.timedelta64(100, "m")
    made = forecast_ahead(field, EBB, 4, now)
    np.testing.assert_array_equal(
        made.time, forecast_ahead(field.frames(np.flatnonzero(field.time <= now)), EBB, 4).time
    )
    np.testing.assert_allclose(made.u, tide_at(made.time), atol=0.08)
    assert 0 < made.u_std[0] < made.u_std[40] <= made.u_std[-1]


@pytest.mark.parametrize("day", [8, 10, 12])
def test_guidance_six_hours_apart_keeps_the_tide_between_its_frames(day):
    made = forecast_ahead(tide(360, days=day + 4), EBB, 3, START + day * DAY)
    np.testing.assert_allclose(made.u, tide_at(made.time), atol=0.1)


def test_a_gap_days_ago_does_not_cut_the_guidances_tide():
    field, now = tide(240), START + 9 * DAY
    u = np.where((field.time == now - 3 * DAY)[:, None], np.float32(np.nan), field.u)
    made = forecast_ahead(changed(field, u=u), EBB, 2, now)
    np.testing.assert_allclose(made.u, tide_at(made.time), atol=0.06)


def test_today_s_daily_mean_joins_the_observed_hours_and_the_provider_s():
    field = tide(60)
    made = forecast_ahead(field, GYRE, 1, START + 10 * DAY + 9 * HOUR)
    assert made.time[0] == START + 10 * DAY
    np.testing.assert_allclose(made.u[0], field.u[240:264].mean(0), atol=1e-6)


def test_a_download_that_is_all_forecast_is_followed_from_its_first_frame():
    made = forecast_ahead(SEA.frames(slice(2)), GYRE, 2, START - HOUR)
    np.testing.assert_array_equal(made.u, SEA.u[:2])
    assert np.nanmin(made.u_std) > 0


def test_holes_in_the_guidance_are_forecast_from_the_observations():
    u = SEA.u.copy()
    u[20, 4, 6], u[21:24] = np.nan, np.nan
    made, alone = forecast_ahead(changed(SEA, u=u), GYRE, 5, NOW), forecast_ahead(SEA.frames(slice(20)), GYRE, 5)
    assert made.u[0, 4, 6] == alone.u[0, 4, 6]
    np.testing.assert_array_equal(made.u[1:4], alone.u[1:4])
    np.testing.assert_array_equal(made.u[4], SEA.u[24])


def test_empty_frames_at_the_end_are_no_guidance():
    padded = changed(SEA, u=np.where((SEA.time > NOW)[:, None, None], np.float32(np.nan), SEA.u))
    np.testing.assert_array_equal(
        forecast_ahead(padded, GYRE, 2, NOW).u, forecast_ahead(SEA.frames(slice(20)), GYRE, 2).u
    )


@settings(max_examples=8)
@given(model=st.sampled_from([GYRE, EBB]), seen=st.integers(5 * 24, 10 * 24), seed=st.integers(0, 99))
def test_later_currents_change_a_forecast_only_as_guidance(model, seen, seed):
    from oceanahead.write.currents.dataset import to_dataset

    field = tide(60)
    noise = np.random.default_rng(seed).normal(0.2, 0.1, field.u.shape) * (np.arange(len(field.u)) >= seen)[:, None]
    datasets = [to_dataset(one) for one in (field, changed(field, u=(field.u + noise).astype(np.float32)))]
    end = str(field.time[seen - 1])
    blind, guided = (
        [oceanahead.forecast_current(one, model=model.id.name, **cut) for one in datasets]
        for cut in ({"until": end}, {"now": end})
    )
    np.testing.assert_array_equal(blind[0].to_array(), blind[1].to_array())
    np.testing.assert_array_equal(blind[0].time, guided[0].time)
    assert not np.allclose(guided[0].u, guided[1].u)


def test_real_overlapping_runs_are_followed_by_the_hour(real_data):
    import xarray as xr

    runs = real_data / "files" / "currents" / "florida-runs"
    last = xr.load_dataset(max(runs.glob("*.nc")))
    made = oceanahead.forecast_current(runs, now=str(last.time.values[0].astype("datetime64[s]")), steps=3)
    assert made.time.values[0] == last.time.values[0] + HOUR
    np.testing.assert_allclose(made.u.sel(time=last.time[1:]), last.uo[1:], atol=1e-6)
    hourly_change = np.sqrt((made.u.diff("time") ** 2).mean(("lat", "lon"))).values
    assert hourly_change[47] < 2 * np.median(hourly_change[:47])


MEANS = np.array([[0.1], [0.3], [0.4], [0.2], [0.2]], np.float32)


def hours_then(time, past):
    u = np.r_[past.u, MEANS]
    return Field.of(u=u, v=0.5 * u, time=np.r_[past.time, time], lat=np.array([54.0]), lon=np.array([6.0]))


@pytest.mark.parametrize("stamp", [0 * HOUR, 12 * HOUR], ids=["midnight", "noon"])
@pytest.mark.parametrize("hours_of_guidance", [0, 24])
def test_daily_means_after_hourly_frames_set_the_mean_flow_and_keep_the_tide(stamp, hours_of_guidance):
    past = tide(60, days=20)
    days = START + DAY * np.arange(21, 26)
    mixed, now = hours_then(days + stamp, past), past.time[-1 - hours_of_guidance]
    made, alone = (forecast_ahead(field, EBB, 8, now) for field in (mixed, past))
    np.testing.assert_array_equal(made.time, alone.time)
    np.testing.assert_allclose(daily_means(made.frames(np.flatnonzero(made.time >= days[0]))).u[:5], MEANS, atol=1e-5)
    shift = (made.u - alone.u)[:, 0]
    assert not shift[:hours_of_guidance].any()
    assert abs(np.diff(shift, prepend=0)).max() < 0.02
    np.testing.assert_allclose(forecast_ahead(mixed, EBB, 3, now).u, made.u[:72], atol=0.01)

    daily = forecast_ahead(mixed, GYRE, 8, now)
    assert daily.time[0] == now + HOUR
    np.testing.assert_array_equal(daily.u[np.isin(daily.time, days)], MEANS)


@pytest.mark.parametrize("model", [EBB, GYRE], ids=["ebb", "gyre"])
def test_frames_half_a_day_apart_after_hourly_ones_pass_for_neither_hours_nor_means(model):
    past = tide(60, days=20)
    made = forecast_ahead(hours_then(past.time[-1] + 12 * HOUR * np.arange(1, 6), past), model, 7, past.time[-1])
    np.testing.assert_array_equal(made.u, forecast_ahead(past, model, 7).u)
    assert "Left out 5 frame(s) after now" in " ".join(made.notes)


def test_todays_mean_after_hourly_frames_is_guidance_though_its_stamp_has_passed():
    past = tide(60, days=20)
    days = START + DAY * np.arange(20, 25) + 12 * HOUR
    morning, evening = (forecast_ahead(hours_then(days, past), EBB, 4, days[0] + hours * HOUR) for hours in (-3, 6))
    assert np.ptp(evening.u[:24]) > 1
    np.testing.assert_array_equal(evening.u, morning.u)


def test_a_model_with_no_spread_does_not_borrow_the_providers():
    assert forecast_ahead(SEA, MODELS.get("current", "persistence"), 8, NOW).u_std is None
    with_hole = changed(SEA, u=np.where(np.isin(np.arange(25), (21, 22, 23))[:, None, None], np.float32(np.nan), SEA.u))
    assert forecast_ahead(with_hole, MODELS.get("current", "persistence"), 5, NOW).u_std is None
