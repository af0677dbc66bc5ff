import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.ocean.field import Field
from oceanahead.physics.depth_average import depth_average


def averaged(depth, u, dive_depth):
    u = np.array([u], np.float32)
    return depth_average(Field.of(u=u, v=u, u_std=abs(u), v_std=abs(u), depth=np.array(depth, float)), dive_depth)


@given(
    st.lists(st.tuples(st.integers(0, 1000), st.floats(-1, 1)), min_size=1, max_size=6, unique_by=lambda pair: pair[0]),
    st.integers(1, 1200),
)
def test_the_mean_is_the_integral_of_the_profile_whatever_the_order_of_levels(levels, dive_depth):
    depth, u = np.array(sorted(levels)).T
    expected = np.interp((np.arange(20_000) + 0.5) / 20_000 * min(dive_depth, depth[-1]), depth, u).mean()
    assert averaged(*zip(*levels, strict=True), dive_depth).u.item() == pytest.approx(expected, abs=1e-3)


def test_the_seabed_ends_the_dive_and_does_not_count_as_still_water():
    field = averaged([0, 100, 200], [[1, 0.5, np.nan], [0, 0.5, np.nan], [np.nan, 0.5, np.nan]], 200)
    np.testing.assert_allclose(field.u, [[50 / 150, 0.5, np.nan]], atol=1e-6)


def test_a_missing_level_is_bridged():
    assert averaged([0, 50, 100], [1, np.nan, 0], 100).u.item() == pytest.approx(0.5)


def test_the_spread_is_averaged_too():
    assert averaged([0, 100], [-0.2, -0.4], 100).u_std.item() == pytest.approx(0.3)


def test_deep_levels_that_stop_reporting_are_noted():
    u = np.array([[0.1, 0.2, 0.3], [0.1, np.nan, np.nan]], np.float32)
    field = Field.of(u=u, v=u, depth=np.array([5.0, 10, 30]))
    assert "Some frames have no values below 5 m" in depth_average(field, 30).notes[-1]
    assert "Some frames" not in str(depth_average(field, 5).notes)
