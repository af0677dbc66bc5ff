"""The bundled `gyre`, through the serving path."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.demo.ocean import simulated_currents
from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents import daily
from oceanahead.forecast.currents.daily import forecast_currents
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY
from oceanahead.verify.rolling import backtest, compare
from oceanahead_training.data_folder import read_days
from tests.support import changed

GYRE = Registry().get("current")
TIME = np.datetime64("2024-03-01", "s") + DAY * np.arange(35)
SEA = simulated_currents(TIME, 40, 44)
PAST, FUTURE = SEA.frames(slice(30)), SEA.frames(slice(30, None))


def with_values(field, change):
    return changed(field, u=change(field.u).astype(np.float32), v=change(field.v).astype(np.float32))


def with_gaps(field, share):
    gaps = np.random.default_rng(0).random(field.u.shape) < share
    return with_values(field, lambda values: np.where(gaps, np.nan, values))


def everything(forecast):
    return np.stack(list(forecast.variables.values()))


def error_over_persistence(past):
    made = forecast_currents(past, GYRE, 5)
    return np.nanstd(made.u - FUTURE.u) / np.nanstd(past.u[-1] - FUTURE.u)


def test_it_is_the_default():
    assert GYRE.id.name == "gyre"


@pytest.mark.parametrize(("days", "most"), [(30, 0.7), (10, 0.7), (3, 0.8)])
def test_it_follows_drifting_eddies_from_three_days_up(days, most):
    assert error_over_persistence(PAST.frames(slice(-days, None))) < most


def test_two_days_are_refused():
    with pytest.raises(InvalidInput, match="needs 3 days"):
        forecast_currents(PAST.frames(slice(2)), GYRE)


def test_it_keeps_its_skill_through_moving_gaps_and_missing_days():
    past = with_gaps(PAST, 0.2).frames(np.delete(np.arange(30), [12, 13, 14, 25]))
    assert error_over_persistence(past) < 0.8
    assert (np.isnan(everything(forecast_currents(past, GYRE, 2))) == np.isnan(past.u[-1])).all()


def test_tiles_give_the_forecast_of_the_whole_grid(monkeypatch):
    past = with_gaps(simulated_currents(TIME[:12], 90, 120), 0.1)
    whole = forecast_currents(past, GYRE, 3)
    monkeypatch.setattr(daily, "_CELLS_WITH_HALO", 47**2)
    np.testing.assert_allclose(everything(forecast_currents(past, GYRE, 3)), everything(whole), atol=2e-6)


def test_a_cell_changes_forecasts_up_to_the_stated_reach_and_no_further():
    u, v = np.random.default_rng(0).normal(0, 0.1, (2, 10, 100, 100)).astype(np.float32)
    before = everything(forecast_currents(Field.of(u=u, v=v), GYRE))
    u[-1, 50, 50] = 5
    altered = (everything(forecast_currents(Field.of(u=u, v=v), GYRE)) != before).any(axis=(0, 1))
    assert np.abs(np.argwhere(altered) - 50).max() == GYRE.manifest.reach


def test_points_do_not_see_one_another():
    u, v = (values[:, 20, 15:] for values in (PAST.u, PAST.v))
    together = everything(forecast_currents(Field.of(u=u, v=v), GYRE, 3))
    alone = everything(forecast_currents(Field.of(u=u[:, 7:8], v=v[:, 7:8]), GYRE, 3))
    np.testing.assert_allclose(together[..., 7:8], alone, atol=1e-6)


def test_each_depth_level_is_forecast_as_it_would_be_alone():
    past = simulated_currents(TIME[:10], 12, 14, depth=np.array([0.0, 300, 1500]))
    level = changed(past, u=past.u[:, 2], v=past.v[:, 2], depth=None)
    together, alone = (everything(forecast_currents(field, GYRE, 2)) for field in (past, level))
    np.testing.assert_allclose(together[:, :, 2], alone, atol=1e-6)


@pytest.mark.parametrize("factor", [0.1, 0.01, 3])
def test_the_same_pattern_at_another_speed_gets_the_same_forecast_to_scale(factor):
    scaled = forecast_currents(with_values(PAST, lambda values: factor * values), GYRE, 10)
    np.testing.assert_allclose(everything(scaled) / factor, everything(forecast_currents(PAST, GYRE, 10)), atol=1e-3)


@pytest.mark.parametrize("speed", [0, 0.5])
@pytest.mark.parametrize("days", [3, 30])
def test_a_steady_current_stays_steady(speed, days):
    steady = with_values(PAST.frames(slice(days)), lambda values: 0 * values + speed)
    made = forecast_currents(steady, GYRE, 10)
    np.testing.assert_allclose(made.u, np.broadcast_to(steady.u[-1], made.u.shape), atol=0.01)


@pytest.mark.parametrize("cells", [(30,), (5, 6)], ids=["points", "grid"])
def test_it_keeps_up_with_damped_persistence_in_a_steady_strait(cells):
    u = np.random.default_rng(0).normal(0.3, 0.03, (70, *cells)).astype(np.float32)
    damped = Registry().get("current", "damped-persistence")
    ours, theirs = compare(Field.of(u=u, v=u / 5), [GYRE, damped], steps=10, first=30, most=20)
    assert max(ours.scores[step].rmse / theirs.scores[step].rmse for step in range(1, 11)) < 1.02


def test_leaving_out_land_at_the_edges_changes_no_forecast(monkeypatch):
    past = with_gaps(simulated_currents(TIME[:12], 60, 90), 0.1)
    y, x = np.indices((60, 90))
    past = with_values(past, lambda values: np.where((x < 50 - y / 4) | (y > 51), np.nan, values))
    whole = forecast_currents(past, GYRE, 3)
    monkeypatch.setattr(daily, "_CELLS_WORTH_TRIMMING", 0)
    monkeypatch.setattr(daily, "_CELLS_WITH_HALO", 35**2)
    np.testing.assert_allclose(everything(forecast_currents(past, GYRE, 3)), everything(whole), atol=2e-6)


def test_a_cell_seen_on_one_day_alone_is_not_trusted():
    u = np.array([[np.nan]] * 9 + [[0.4]], np.float32)
    made = forecast_currents(Field.of(u=u, v=u), GYRE)
    assert 0.2 < made.u.item() < 0.45
    assert made.u_std.item() > 0.03


def test_fewer_steps_are_the_start_of_more_and_spread_grows():
    one, ten = (forecast_currents(PAST, GYRE, steps) for steps in (1, 10))
    np.testing.assert_allclose(everything(ten)[:, :1], everything(one), atol=1e-6)
    assert (np.diff(np.nanmean(ten.u_std, axis=(1, 2))) > 0).all()


@given(
    seed=st.integers(0, 999),
    days=st.integers(3, 30),
    cells=st.sampled_from([(1,), (7,), (1, 9), (2, 2), (13, 15)]),
    missing=st.floats(0, 0.97),
    tail=st.floats(0, 4),
)
def test_any_window_gets_a_finite_forecast_of_its_own_size(seed, days, cells, missing, tail):
    random = np.random.default_rng(seed)
    flow = random.normal(size=(2, days, *cells)) * random.lognormal(0, tail, (days, *cells))
    gaps = random.random(flow.shape[1:]) < missing
    gaps[-1].flat[0] = False
    flow = np.where(gaps, np.nan, flow)
    u, v = (flow / np.nanmax(np.abs(flow))).astype(np.float32)
    made = everything(forecast_currents(Field.of(u=u, v=v), GYRE, 10))[:, :, ~gaps[-1]]
    assert (np.abs(made[:2]) < 2).all()
    assert ((made[2:] > 0) & (made[2:] < 4)).all()


def test_it_beats_persistence_with_honest_intervals_on_a_radar_that_it_never_saw(real_data):
    scores = backtest(read_days(real_data / "currents" / "malta-radar.nc"), GYRE, steps=5, most=40).scores
    assert max(score.ratio for score in scores.values()) < 0.96
    assert all(0.85 < score.coverage < 0.95 for score in scores.values())
