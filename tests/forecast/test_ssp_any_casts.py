"""Whatever the casts, an answer is a whole, possible profile, or a refusal."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.next_cast import Beam
from oceanahead.forecast.sound.place import forecast_profiles
from oceanahead.inference.registry import Registry
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.places import gather
from oceanahead.ocean.profiles import FASTEST, SLOWEST
from oceanahead.write.json import write_profiles

STRATA = Registry().get("ssp", "strata")
START = np.datetime64("2024-03-01", "s")
PLACES = [None, (35.0, -150.0), (89.99, 10.0), (0.0, 179.99), (10.5, -64.7), (47.7, -87.5), (43.0, 34.0), (40.5, -74.1)]


def random_cast(rng, place, step):
    """Simulated: from one sample to a thousand, starting and ending anywhere, in any water."""
    top, reach = rng.choice([0, 0, 3, 40, 900]), rng.choice([0.3, 12, 200, 4000])
    depth = np.unique(top + reach * np.linspace(0, 1, rng.choice([1, 2, 9, 1000])))
    speed = rng.uniform(1440, 1545) - rng.uniform(0, 30) * np.tanh(depth / 100) + 0.016 * depth
    near = () if place is None else (np.array(place) - rng.choice([0, 0.01, 1]) * rng.random(2)).tolist()
    return Cast(START + int(step), depth, speed.astype(np.float32), *near)


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.sampled_from(PLACES), st.integers(1, 6))
def test_any_casts_give_a_whole_possible_profile_or_a_refusal(seed, place, count):
    rng = np.random.default_rng(seed)
    seconds = rng.choice([60, 3600, 10**6, 10**8])
    casts = [random_cast(rng, place, seconds * step) for step in range(count)]
    position = place if rng.random() < 0.6 else None
    at = [(START + int(seconds * step)).item() for step in rng.uniform(-2, 9, 2)]
    asked = {"bottom_depth": rng.choice([None, 0.5, 300, 6000]), "beam": Beam() if rng.random() < 0.2 else None}
    try:
        made = forecast_profiles(gather(casts, position), STRATA, at=at, position=position, members=2, **asked)
    except InvalidInput as error:
        assert error.code in ("on_land", "no_atlas", "no_forecast")  # noqa: PT017
        return
    assert SLOWEST <= made.sound_speed.min() <= made.sound_speed.max() <= FASTEST
    assert (made.sound_speed_std > 0).all()
    assert np.isfinite(made.sound_speed_members).all()
    assert b'"harmonic_mean":1' in write_profiles(made)
