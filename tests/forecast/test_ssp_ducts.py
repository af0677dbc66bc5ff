"""The surface duct of the default profile, and of its members."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.place import forecast_profiles
from oceanahead.forecast.sound.series import run_model
from oceanahead.inference.registry import Registry
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY
from oceanahead.physics.ducts import layer_levels, with_layers
from oceanahead_training.data_folder import read_casts

STRATA, PERSISTENCE = (Registry().get("ssp", name) for name in ("strata", "persistence"))
DEPTH = np.arange(0.0, 301, 5)


def mixed(layer, surface=1535.0):
    """Simulated: uniform water over a thermocline."""
    return surface + 0.016 * DEPTH - 40 * (1 - np.exp(-np.maximum(DEPTH - layer, 0) / 80))


def series(layers):
    rng = np.random.default_rng(1)
    speed = np.array([mixed(layer, 1535 + rng.normal(0, 0.4)) for layer in layers], np.float32)
    return Profiles(
        time=np.datetime64("2024-01-01", "s") + DAY * np.arange(len(layers)), depth=DEPTH, sound_speed=speed
    )


def layers_of(depth, speed):
    return depth[layer_levels(speed)]


@pytest.fixture(scope="module")
def ducted():
    return forecast_profiles(series(np.random.default_rng(0).uniform(45, 75, 40)), STRATA, steps=2, members=100)


def test_the_layer_ends_at_the_first_real_fall_and_passes_over_gaps():
    speed = np.array(
        [[np.nan, 1500, 1500.3, 1500.1, np.nan, 1500.6, 1499, 1510], [1500, 1500.04, 1499, 1498, *[1510] * 4]]
    )
    assert layer_levels(speed).tolist() == [5, 0]


@given(st.integers(0, 24), st.integers(0, 2**16))
def test_any_blurred_profile_can_be_given_any_layer(level, seed):
    rng = np.random.default_rng(seed)
    blurred = np.mean([mixed(layer) for layer in rng.uniform(0, 100, 5)], axis=0) + rng.normal(0, 0.05, len(DEPTH))
    changed = with_layers(DEPTH, blurred[None].astype(np.float32), np.array([level]))
    assert layer_levels(changed) == level
    np.testing.assert_allclose(changed[0, -10:], blurred[-10:], atol=0.02)


def test_a_duct_that_every_cast_shows_is_kept(ducted):
    assert (abs(layers_of(ducted.depth, ducted.sound_speed) - 60) <= 15).all()
    low, high = ducted.sonic_layer_range.T
    assert ((low > 25) & (low < 55) & (high > 62) & (high < 95)).all()


def test_no_duct_is_made_up_where_no_cast_shows_one():
    made = forecast_profiles(series(np.zeros(40)), STRATA)
    assert layers_of(made.depth, made.sound_speed) == 0


def test_members_have_the_stated_spread_and_layers_of_their_own(ducted):
    members = ducted.sound_speed_members
    assert members.shape == (100, 2, len(ducted.depth))
    ratio = members.std(axis=0) / ducted.sound_speed_std
    assert np.median(ratio) == pytest.approx(1, abs=0.05)
    assert np.mean(abs(ratio - 1) < 0.25) > 0.9
    assert (abs(members.mean(axis=0) - ducted.sound_speed) < 0.6 * ducted.sound_speed_std).all()
    layers = layers_of(ducted.depth, members[:, 0])
    np.testing.assert_allclose(np.percentile(layers, [5, 95]), ducted.sonic_layer_range[0], atol=10)
    # Independent noise at each level would give gradients of metres a second in each metre.
    assert abs(np.diff(members)).max() < 1.2


def test_members_need_a_spread():
    with pytest.raises(InvalidInput, match="persistence gives no spread"):
        forecast_profiles(series([50, 60]), PERSISTENCE, members=3)


def test_the_real_duct_that_the_mean_erases_is_kept(real_data):
    floats = read_casts(real_data / "ssp" / "argo-5900865.nc")
    row = int(np.searchsorted(floats.time, np.datetime64("2007-08-08")))
    window, at = floats.rows(slice(row)), floats.time[row : row + 1]
    mean, made = run_model(window, STRATA, at=at), forecast_profiles(window, STRATA, at=at.tolist())
    assert layers_of(mean.depth, mean.sound_speed) < 30
    assert 40 <= layers_of(made.depth, made.sound_speed) <= 80
