import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from oceanahead.ocean.casts import Cast, stack, unstack
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.places import of_one_place
from oceanahead.ocean.times import DAY
from oceanahead.read.profiles.cleaning import RawCast, clean_all

START = np.datetime64("2024-03-01", "s")
depths = st.lists(st.integers(0, 4000), min_size=2, max_size=40, unique=True).map(lambda z: np.sort(z) / 2)


def water(depth):
    return 1530 - np.asarray(depth) / 50


def cast(day, depth, lat=None, lon=None):
    return Cast(START + day * DAY, np.asarray(depth, float), water(depth).astype(np.float32), lat, lon)


def clean(depth, speed):
    findings = Findings()
    (cleaned,) = clean_all([RawCast(START, {"depth": np.asarray(depth, float), "sound_speed": speed})], findings)
    return cleaned, " ".join(findings.notes)


@given(st.lists(depths, min_size=1, max_size=5))
def test_stacking_keeps_the_latest_cast_and_invents_nothing(axes):
    profiles = stack([cast(day, depth) for day, depth in enumerate(axes)][::-1])
    assert np.isfinite(profiles.sound_speed[-1, np.isin(profiles.depth, axes[-1])]).sum() == len(axes[-1])
    for depth, speed in zip(axes, profiles.sound_speed, strict=True):
        levels = profiles.depth[np.isfinite(speed)]
        assert_allclose(speed[np.isfinite(speed)], water(levels), atol=0.2)
        assert ((levels >= depth[0] * 0.995 - 0.5) & (levels <= depth[-1] * 1.005 + 0.5)).all()
    assert_array_equal(stack(unstack(profiles)).sound_speed, profiles.sound_speed)


def test_a_coarse_latest_cast_does_not_blur_the_fine_ones_before_it():
    profiles = stack([cast(0, np.arange(0.3, 200)), cast(1, [0, 50, 100])])
    assert np.diff(profiles.depth).max() < 2
    assert profiles.depth[-1] == 199.3
    assert_array_equal(np.isfinite(profiles.sound_speed[1]), profiles.depth <= 100.5)


def test_unstacking_gives_back_the_casts_as_measured():
    casts = [cast(0, [0, 7, 90], 10, 20), cast(1, [2, 50], 10.1, 20), cast(2, [1, 30, 60], 10.2, 20)]
    assert unstack(stack(casts).rows(slice(2))) == casts[:2]


def test_a_hole_in_a_cast_is_not_bridged():
    profiles = stack([cast(0, np.r_[0:101:5, 600:700:5]), cast(1, np.arange(0, 700, 10))])
    assert_array_equal(np.isnan(profiles.sound_speed[0]), (profiles.depth > 100) & (profiles.depth < 600))


@given(st.integers(2, 200), st.randoms(use_true_random=False))
def test_shuffled_samples_all_stay(count, random):
    depth = np.arange(count) ** 1.4
    shuffled = random.sample(list(depth), count)
    assert_array_equal(clean(shuffled, water(shuffled))[0].depth, depth)


@pytest.mark.parametrize("soak", [np.r_[0:10:0.2, [10] * 80, 10:1:-0.2], np.r_[0:1:0.2, [1] * 200]])
def test_soak_and_way_up_are_left_out(soak):
    down, up = np.r_[1:150:0.25], np.r_[149.5:0:-0.25]
    cleaned, notes = clean(np.r_[soak, down, up], np.r_[water(soak) - 2, water(down), water(up) + 1])
    assert_allclose(cleaned.sound_speed[1:], water(cleaned.depth[1:]), atol=0.001)
    assert cleaned.depth[0] < 1.5
    assert "soak" in notes
    assert "way up" in notes


def test_a_way_up_alone_is_a_cast():
    assert_array_equal(clean(np.r_[100:0:-1.0], water(np.r_[100:0:-1.0]))[0].depth, np.r_[1:101])


@pytest.mark.parametrize(("rows", "size"), [([20], 12), ([20, 21], -40), ([0], -80), ([49], 30)])
def test_spikes_are_dropped(rows, size):
    depth = np.arange(0, 250, 5.0)
    speed = water(depth)
    speed[rows] += size
    cleaned, notes = clean(depth, speed)
    assert np.flatnonzero(np.isnan(cleaned.sound_speed)).tolist() == rows
    assert "spike" in notes


@pytest.mark.parametrize(
    ("depth", "speed"),
    [
        ([0, 25, 50, 75, 100], [1480, 1478, 1420, 1432, 1434]),
        ([0, 100, 1000, 4000, 5000], [1534, 1528, 1482, 1523, 1541]),
        ([0, 10, 20, 30, 40], [1530, 1485, 1483, 1483, 1483]),
    ],
    ids=["cold intermediate layer", "sound channel", "summer shelf"],
)
def test_sharp_real_features_are_not_spikes(depth, speed):
    assert_array_equal(clean(depth, np.array(speed, float))[0].sound_speed, speed)


def test_a_dense_cast_is_thinned_to_its_bottom():
    depth = np.linspace(0, 4000, 100_000)
    cleaned, _ = clean(depth, water(depth))
    assert len(cleaned.depth) < 2000
    assert cleaned.depth[-1] == 4000
    assert_allclose(cleaned.sound_speed, water(cleaned.depth), atol=0.001)


def test_a_drifting_float_is_one_series_and_a_cast_from_another_sea_is_not_in_it():
    drift = [cast(10 * n, [0, 9], 10, (170 + 2 * n + 180) % 360 - 180) for n in range(20)]
    findings = Findings()
    assert of_one_place([*drift, cast(55, [0, 9], 40, -30)], None, findings) == drift
    assert "1 of 21 casts" in findings.notes[0]


def test_depths_rounded_to_metres_are_one_cast():
    depth = np.r_[0:60:0.25]
    cleaned, _ = clean(depth.round(), 1530 - depth)
    assert_array_equal(cleaned.depth, np.r_[0:61])


def test_one_cast_of_nonsense_among_many_is_dropped():
    depth, findings = np.r_[0:50:10.0], Findings()
    raw = [RawCast(START + n * DAY, {"depth": depth, "sound_speed": water(depth) + 900 * (n == 2)}) for n in range(6)]
    assert len(clean_all(raw, findings)) == 5
    assert "1 cast(s) whose values are mostly impossible" in findings.losses
