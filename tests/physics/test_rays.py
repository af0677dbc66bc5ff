"""Ray tracing against closed forms, and against small steps along the ray."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.physics.rays import harmonic_mean, sounding_error, travel_time

DEPTH = np.array([0.0, 7, 100, 1000])


def uniform(speed):
    return np.full(len(DEPTH), speed, np.float32)


@pytest.mark.parametrize("degrees", [0, 30, 65, 85])
def test_a_straight_ray(degrees):
    seconds = travel_time(DEPTH, uniform(1500), np.sin(np.radians(degrees)) / 1500)
    assert seconds == pytest.approx(1000 / np.cos(np.radians(degrees)) / 1500, rel=1e-12)


@given(st.floats(1, 65), st.sampled_from([-0.05, -0.001, 0.016, 0.05]))
def test_a_circular_ray_in_a_constant_gradient(degrees, gradient):
    speed, start = 1500 + gradient * DEPTH, np.radians(degrees)
    end = np.arcsin(np.sin(start) * speed[-1] / 1500)
    expected = np.log(np.tan(end / 2) / np.tan(start / 2)) / gradient
    assert travel_time(DEPTH, speed, np.sin(start) / 1500) == pytest.approx(expected, rel=1e-8)


def test_the_harmonic_mean_of_a_constant_gradient_is_the_logarithmic_mean():
    assert harmonic_mean(DEPTH, 1450 + DEPTH / 10) == pytest.approx(100 / np.log(1550 / 1450), rel=1e-12)


@pytest.mark.parametrize("degrees", [0, 30, 45, 65])
def test_a_uniform_error_curls_the_swath_and_spares_the_beam_at_45_degrees(degrees):
    expected = (1 - np.tan(np.radians(degrees)) ** 2) / 1500
    assert sounding_error(DEPTH, uniform(1500), uniform(1501), degrees) == pytest.approx(expected, abs=2e-5)


def test_the_sounding_error_matches_a_sonar_that_steps_along_the_ray():
    true, loaded = np.array([[1520, 1520, 1495, 1490], [1519, 1517, 1499, 1492]], np.float32)
    slowness, seconds = np.sin(np.radians(65)) / 1520, 1e-4

    def sink(depth, speed):
        here = np.interp(depth, DEPTH, speed)
        return depth + seconds * here * np.sqrt(1 - (slowness * here) ** 2)

    real = believed = 0.0
    while real < 1000:
        real, believed = sink(real, true), sink(believed, loaded)
    assert sounding_error(DEPTH, true, loaded, 65) == pytest.approx((believed - real) / 1000, rel=0.01)


def test_a_beam_that_turns_back_is_infinitely_wrong():
    assert sounding_error(DEPTH, 1450 + DEPTH / 10, uniform(1500), 80) == np.inf
