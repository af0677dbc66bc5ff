from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.sound.place import forecast_profiles
from oceanahead.forecast.sound.series import forecast_levels
from oceanahead.inference.manifest import Manifest, Place
from oceanahead.inference.registry import Registry
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import ModelId

PERSISTENCE = Registry().get("ssp", "persistence")
START = np.datetime64("2024-01-01", "s")


class Trend:
    """A whole-step model that continues the last change, and remembers what it was fed."""

    id = ModelId("trend", "1")
    outputs = ("sound_speed_next", "sound_speed_std")

    def __init__(self, **manifest):
        known = {"window": 4, "shortest_window": 2, "steps": 1, "takes_gaps": False} | manifest
        self.manifest = Manifest(name="trend", task="ssp", description="", **known)
        self.fed = []

    def run(self, inputs):
        self.fed.append(inputs)
        before, last = inputs["sound_speed"][-2:]
        ahead = last + np.arange(1, self.manifest.steps + 1, dtype=np.float32)[:, None] * (last - before)
        return {"sound_speed_next": ahead, "sound_speed_std": np.ones_like(ahead)}


def profiles(time=range(6), depth=(0, 10, 50), speed=None, **place):
    """By default, water that gains 1 m/s a day."""
    time = np.array(time)
    time = time.astype("datetime64[s]") if time.dtype.kind == "U" else START + (time * 86400).astype(int)
    depth = np.array(depth, float)
    if speed is None:
        speed = 1500 + ((time - time[0]) / DAY)[:, None] - depth / 10
    return Profiles(time=time, depth=depth, sound_speed=np.array(speed, np.float32), **place)


def refusal(*arguments, **options):
    with pytest.raises(InvalidInput) as caught:
        forecast_profiles(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(
    ("observed", "expected"),
    [
        (["2023-10-15", "2023-11-15", "2023-12-15"], ["2024-01-15", "2024-02-15", "2024-03-15"]),
        (["2023-10-30", "2023-11-29", "2023-12-30"], ["2024-01-30", "2024-02-29", "2024-03-30"]),
        (["2022-12-31", "2023-01-31", "2023-02-28"], ["2023-03-31", "2023-04-30", "2023-05-31"]),
        (["2024-01-01", "2024-01-27", "2024-02-22"], ["2024-03-19", "2024-04-14", "2024-05-10"]),
        (
            ["2024-01-01T00", "2024-01-01T02", "2024-01-01T04", "2024-01-03T01"],
            ["2024-01-03 03:00:00", "2024-01-03 05:00:00", "2024-01-03 07:00:00"],
        ),
    ],
)
def test_steps_follow_the_median_gap_or_the_calendar(observed, expected):
    forecast = forecast_profiles(profiles(observed), PERSISTENCE, steps=3)
    assert [describe(time) for time in forecast.time] == expected


@given(st.integers(0, 2**32 - 1), st.integers(2, 150), st.integers(1, 12), st.floats(0, 0.8))
def test_persistence_is_the_last_profile_whatever_the_order_and_gaps(seed, count, levels, gaps):
    rng = np.random.default_rng(seed)
    speed = rng.uniform(1450, 1550, (count, levels)).astype(np.float32)
    speed[rng.random(speed.shape) < gaps] = np.nan
    speed[-2:, 0] = 1500
    depth, days = rng.choice(500, levels, replace=False), rng.uniform(0.1, 40, count).cumsum()
    order = rng.permutation(count)
    forecast = forecast_profiles(profiles(days[order], depth, speed[order]), PERSISTENCE, steps=2)
    known = np.isfinite(speed[-1])
    assert (forecast.sound_speed[:, depth[known]] == speed[-1, known]).all()
    assert np.isfinite(forecast.sound_speed).all()
    assert forecast.depth[-1] == depth[np.isfinite(speed).any(axis=0)].max()


def test_a_hole_in_the_last_cast_is_not_filled_with_another_seasons_water():
    speed = [[1480, 1480, 1480, 1470], [np.nan, 1520, np.nan, 1500]]
    forecast = forecast_profiles(profiles([0, 180], [0, 10, 20, 30], speed), PERSISTENCE)
    assert forecast.sound_speed[0, [0, 10, 20, 30]].tolist() == [1520, 1520, 1510, 1500]
    assert any("held up to the surface" in note for note in forecast.notes)


def test_empty_profiles_are_left_out_with_a_note():
    speed = [[1500], [1501], [1502], [np.nan]]
    forecast = forecast_profiles(profiles(range(4), [0], speed), PERSISTENCE)
    assert forecast.time[0] == START + 3 * DAY
    assert "the last with data is 2024-01-03" in forecast.notes[0]
    assert refusal(profiles([0, 1], [0], [[np.nan]] * 2), PERSISTENCE).code == "no_data"


@pytest.mark.parametrize("per_pass", [1, 2, 5])
def test_whole_steps_are_fed_back(per_pass):
    forecast = forecast_levels(profiles(), Trend(steps=per_pass), steps=24)
    assert forecast.sound_speed[:, 0].tolist() == list(range(1506, 1530))
    assert forecast.sound_speed_std[-1, 0] == pytest.approx(np.sqrt(np.ceil(24 / per_pass)))
    assert forecast.notes[:-1] == ()


def test_a_whole_step_model_reads_regular_filled_rows():
    observed = profiles([0, 1, 2, 3, 4.5, 6, 7])
    observed.sound_speed[4, 1] = np.nan
    model = Trend(window=5)
    forecast = forecast_levels(observed, model)
    assert model.fed[0]["time"].tolist() == [-4, -3, -2, -1, 0]
    np.testing.assert_allclose(model.fed[0]["sound_speed"][:, 1], [1502, 1503, 1504, 1505, 1506], atol=1e-3)
    assert [note.split()[0] for note in forecast.notes] == ["Filled", "Interpolated"]


def test_a_whole_step_model_answers_at_the_nearest_step_and_says_so():
    at = [datetime(2024, 1, 9, 5), datetime(2024, 1, 6, 1), datetime(2025, 1, 1)]
    forecast = forecast_levels(profiles(), Trend(), at=at)
    assert [describe(time) for time in forecast.time] == ["2024-01-09", "2024-01-07", "2024-01-30"]
    assert forecast.sound_speed[:, 0].tolist() == [1508, 1506, 1529]
    assert "for 2025-01-01 it gives step 24, 2024-01-30" in forecast.notes[2]


@pytest.mark.parametrize(
    ("bottom", "step", "expected"),
    [(None, 20, [0, 20, 40, 50]), (0.3, 0.1, [0, 0.1, 0.2, 0.3]), (2.5, 1, [0, 1, 2, 2.5]), (7, 99, [0, 7])],
)
def test_the_answer_runs_from_the_surface_to_the_bottom_exactly(bottom, step, expected):
    forecast = forecast_profiles(profiles(), PERSISTENCE, bottom_depth=bottom, depth_step=step)
    assert forecast.depth.tolist() == expected
    np.testing.assert_allclose(forecast.sound_speed[0], 1505 - forecast.depth / 10, atol=1e-3)
    assert forecast.extended_below is None


def test_the_extension_joins_the_forecast_and_says_where():
    forecast = forecast_profiles(profiles(depth=[0, 100, 300]), Trend(), bottom_depth=3000)
    assert forecast.extended_below == 300
    assert np.abs(np.diff(forecast.sound_speed)).max() < 0.2
    assert forecast.sound_speed_std[0, 300] == 1 < forecast.sound_speed_std[0, 800]
    assert any("Below 300 m" in note for note in forecast.notes)


def test_a_site_model_reads_its_own_levels_and_refuses_another_site():
    model = Trend(place=Place(shape=[2], depth=[0, 50], lat=[10.0], lon=[179.0]), cadence_days=1)
    forecast = forecast_levels(profiles(lat=10, lon=-179.5), model)
    np.testing.assert_array_equal(forecast.sound_speed, [[1506, np.nan, 1501]])
    moved = forecast_levels(profiles(depth=[2, 22, 48, 80]), model)
    np.testing.assert_allclose(moved.sound_speed, [[1505.6, 1503.7, 1501.2, np.nan]], atol=0.1)
    assert "no value at 50 m" in refusal(profiles(depth=[0, 10, 40]), model).detail
    assert refusal(profiles(range(0, 35, 7)), model).code == "wrong_cadence"
    assert refusal(profiles(lat=10, lon=150), model).code == "wrong_site"


def test_refusals_name_their_cause():
    assert "needs 3 profiles, and this window has 2" in refusal(profiles([0, 1]), Trend(shortest_window=3)).detail
    with pytest.raises(InvalidInput, match="after the last profile, 2024-01-06"):
        forecast_levels(profiles(), Trend(), at=[datetime(2024, 1, 6)])
    assert refusal(profiles(), PERSISTENCE, at=[datetime(9999, 1, 1)]).code == "bad_time"
    assert refusal(profiles([0, 1], [0], [[1500], [1600]]), Trend(), steps=2).code == "no_forecast"


def test_oversized_work_is_refused_before_it_starts():
    model = Trend()
    with pytest.raises(TooLarge, match="depth_step"):
        forecast_profiles(profiles(), model, steps=24, bottom_depth=12_000, depth_step=0.001)
    with pytest.raises(TooLarge, match="fewer depth levels"):
        forecast_profiles(profiles(depth=np.linspace(0, 100, 300_000)), model)
    assert not model.fed


def test_the_request_is_left_unchanged():
    observed = profiles()
    observed.sound_speed[2, 1] = np.nan
    before = replace(observed, sound_speed=observed.sound_speed.copy())
    forecast_profiles(observed, Trend(), steps=3)
    np.testing.assert_array_equal(observed.sound_speed, before.sound_speed)
