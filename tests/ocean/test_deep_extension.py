import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.ocean.profiles import FASTEST, SLOWEST
from oceanahead.physics.extension import extend
from oceanahead.physics.seawater import sound_speed_from
from oceanahead_training.data_folder import read_casts

DEPTH = np.arange(0.0, 5001, 25)
PACIFIC, MEDITERRANEAN = (25.0, -160.0), (36.0, 18.0)


def sound_speed(temperature, salinity, depth, lat, lon):
    return sound_speed_from({"temperature": np.asarray(temperature), "salinity": np.asarray(salinity)}, depth, lat, lon)


def pacific():
    return sound_speed(1.4 + 22 * np.exp(-DEPTH / 430), 34.6, DEPTH, *PACIFIC)


def mediterranean():
    return sound_speed(13.4 + 9 * np.exp(-DEPTH / 45) + 1.6e-4 * DEPTH, 38.7, DEPTH, *MEDITERRANEAN)


def error_and_spread(speed, cut, place, **options):
    kept = cut >= DEPTH
    deep = extend(DEPTH[kept], speed[None, kept], DEPTH[-1], *place, **options)
    return deep.sound_speed[0] - np.interp(deep.depth, DEPTH, speed), deep.sound_speed_std[0]


@pytest.mark.parametrize("placed", [True, False])
@pytest.mark.parametrize(("water", "place"), [(pacific, PACIFIC), (mediterranean, MEDITERRANEAN)])
def test_a_cold_ocean_and_a_warm_basin_both_come_out_right(water, place, placed):
    error, _ = error_and_spread(water(), 1000, place if placed else (None, None))
    assert np.abs(error).max() < 3


def test_a_position_tells_an_enclosed_sea_from_a_shallow_cut():
    error, _ = error_and_spread(mediterranean(), 200, MEDITERRANEAN)
    assert np.abs(error).max() < 6


def test_spread_starts_at_the_profiles_own_and_is_wider_from_a_shallower_cut():
    shallow, deep = (error_and_spread(pacific(), cut, (None, None))[1] for cut in (100, 2000))
    assert shallow.max() > 3 * deep.max()
    _, carried = error_and_spread(pacific(), 2000, PACIFIC, std=np.full((1, 81), 2, np.float32))
    assert carried[0] == pytest.approx(2, abs=0.1)


@given(
    st.floats(0, 11_000),
    st.floats(-1.5, 32),
    st.floats(0, 1),
    st.floats(0, 41),
    st.none() | st.tuples(st.floats(-90, 90), st.floats(-360, 720)),
)
def test_any_cut_joins_on_and_stays_possible_down_to_the_trenches(cut, surface, cooling, salinity, place):
    depth = np.unique(np.linspace(0, cut, 12))
    temperature = surface - cooling * max(surface - 1, 0) * (1 - np.exp(-depth / 500))
    speed = sound_speed(temperature, salinity, depth, 0, -30)[None]
    deep = extend(depth, speed, 12_000, *(place or ()))
    assert deep.depth[-1] == 12_000
    assert abs(extend(depth, speed, cut + 1, *(place or ())).sound_speed[0, 0] - speed[0, -1]) < 0.1
    assert SLOWEST < deep.sound_speed.min() <= deep.sound_speed.max() < FASTEST + 40
    assert (np.diff(deep.sound_speed[0, deep.depth > 5000]) > 0).all()
    assert np.isfinite(deep.sound_speed_std).all()


def test_real_warm_basin_is_right_at_the_bottom(real_data):
    sea = read_casts(real_data / "ssp" / "ligurian-monthly.nc")
    kept = sea.depth <= 1000
    deep = extend(sea.depth[kept], sea.sound_speed[:, kept], sea.depth[-1], sea.lat, sea.lon)
    assert np.abs(deep.sound_speed[:, -1] - sea.sound_speed[:, -1]).max() < 3
