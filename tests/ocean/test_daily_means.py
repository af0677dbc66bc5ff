import numpy as np
import pytest

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, SECOND
from oceanahead.physics.daily import daily_means

START = np.datetime64("2024-03-01T00:00:00")


def tidal(hours, **more):
    """A current of 0.1 m/s for each day since the start, under a tide that whole days cancel."""
    hours = np.asarray(hours, float)
    u = (0.1 * (hours.round() // 24) + np.sin(2 * np.pi * hours.round() / 12))[:, None].astype("f4")
    return Field.of(u=u, v=u, time=START + (3600 * hours).astype(int) * SECOND, **more)


@pytest.mark.parametrize("step", [1, 3, 6])
def test_whole_days_are_averaged_and_the_rest_dropped(step):
    days = daily_means(tidal(np.arange(6, 90, step)))
    assert days.time.tolist() == (START + DAY * np.arange(1, 3)).tolist()
    assert np.allclose(days.u.ravel(), [0.1, 0.2], atol=1e-6)
    assert "Dropped incomplete day(s): 2024-03-01, 2024-03-04." in days.notes


def test_stamps_that_jitter_still_make_whole_days():
    hours = np.arange(72) + np.random.default_rng(0).uniform(-0.03, 0.03, 72) * (np.arange(72) % 24 > 0)
    days = daily_means(tidal(hours))
    assert np.allclose(days.u.ravel(), [0, 0.1, 0.2], atol=1e-6)
    assert len(days.notes) == 1


def test_a_burst_of_frames_is_not_a_day():
    days = daily_means(tidal([*range(48), *(48 + np.arange(24) / 12), *range(72, 96)]))
    assert (START + 2 * DAY) not in days.time


def test_an_hourly_mean_is_not_passed_off_as_a_day():
    assert daily_means(tidal([12], frame_span=DAY)).time == START
    with pytest.raises(InvalidInput, match="no whole UTC day"):
        daily_means(tidal([12], frame_span=HOUR))
