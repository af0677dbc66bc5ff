"""Profiles for a place and time: between casts, far from them, and with none."""

import json
from dataclasses import replace

import numpy as np
import pytest

from oceanahead import forecast_ssp
from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.next_cast import Beam
from oceanahead.forecast.sound.place import forecast_profiles
from oceanahead.forecast.sound.series import forecast_levels
from oceanahead.inference.registry import Registry
from oceanahead.ocean.casts import Cast, every_cast
from oceanahead.ocean.places import gather
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.physics import atlas
from oceanahead.physics.ducts import layer_levels
from oceanahead.verify.survey import score_survey
from oceanahead_training.data_folder import read_casts

STRATA = Registry().get("ssp", "strata")
START = np.datetime64("2024-03-01", "s")
DEPTH = np.arange(0.0, 201, 10)
PACIFIC, SUPERIOR, PARIS = (35.0, -150.0), (47.7, -87.5), (48.85, 2.35)


def cast(hours, place=PACIFIC, faster=0.0):
    """Simulated: the atlas's water, so many m/s faster."""
    time = START + int(3600 * hours)
    return Cast(time, DEPTH, (atlas.columns(*place, time).sound_speed(DEPTH)[0] + faster).astype(np.float32), *place)


def answer(casts, *hours, position=None, **options):
    at = [(START + int(3600 * hour)).item() for hour in hours]
    return forecast_profiles(gather(casts, position) if casts else None, STRATA, at=at, position=position, **options)


def faster_than_atlas(made, depth=150):
    usual = atlas.columns(made.lat, made.lon, made.time).sound_speed(np.array([float(depth)]))[:, 0]
    return made.sound_speed[:, depth] - usual


def refusal(*arguments, **options):
    with pytest.raises(InvalidInput) as caught:
        answer(*arguments, **options)
    return caught.value.code


def test_a_position_is_answered_from_the_casts_near_it_not_the_latest():
    line = [cast(hour, (35, -150 + hour / 4), faster=hour / 2) for hour in range(9)]
    made = answer(line, 9, position=(35, -149.375))
    assert faster_than_atlas(made) == pytest.approx(1.25, abs=0.2)
    assert (made.lat, made.lon, made.model.name) == (35, -149.375, "kriging")


def test_casts_of_several_places_at_one_time_all_count():
    pair = [cast(0, (35, -150.1), faster=1), cast(0, (35, -149.9), faster=3)]
    assert faster_than_atlas(answer(pair, 0, position=PACIFIC)) == pytest.approx(2, abs=0.2)


def test_times_before_between_and_after_keep_their_order():
    casts = [cast(24 * day, faster=day) for day in range(5)]
    made = answer(casts, 120, 36, 48, -1, members=2)
    assert (made.time == START + HOUR * np.array([120, 36, 48, -1])).all()
    np.testing.assert_allclose(faster_than_atlas(made)[1:], [1.5, 2, 0], atol=0.25)
    np.testing.assert_array_equal(made.sound_speed[0], answer(casts, 120).sound_speed[0])
    assert made.sound_speed_std[2].max() < 0.1 < made.sound_speed_std[1].min()


def test_the_spread_grows_with_distance_until_the_atlas_answers():
    answers = [answer([cast(0, faster=3)], 1, position=(35, -150 + east), bottom_depth=200) for east in (0, 0.5, 8, 25)]
    np.testing.assert_allclose([faster_than_atlas(made)[0] for made in answers[::3]], [3, 0], atol=0.1)
    shares = [
        made.sound_speed_std[0, 150] / atlas.columns(35, made.lon, START).spread(DEPTH)[0, 15] for made in answers
    ]
    assert shares[0] < 0.3 < shares[1] < 0.9 < shares[2] < 1.1
    assert "mostly the atlas" in " ".join(answers[2].notes)
    assert answers[3].model.name == "atlas"
    assert "No cast is near enough" in " ".join(answers[3].notes)


def test_a_fixed_series_is_forecast_for_a_place_nearby_with_a_wider_spread():
    casts = [cast(24 * day, faster=2) for day in range(8)]
    there, nearby = (answer(casts, 24 * 8, position=(35, lon)) for lon in (-150, -149.8))
    assert nearby.model.name == "strata"
    np.testing.assert_array_equal(nearby.sound_speed, there.sound_speed)
    assert (nearby.sound_speed_std > there.sound_speed_std + 0.2).all()


def test_a_forecast_far_ahead_of_a_few_winter_casts_knows_the_summer():
    made = answer([cast(24 * day) for day in range(10)], 24 * 170)
    assert made.sound_speed[0, 0] - cast(0).sound_speed[0] > 0.6 * (
        cast(24 * 170).sound_speed[0] - cast(0).sound_speed[0]
    )
    assert "atlas's seasons" in " ".join(made.notes)


def test_the_atlas_answers_down_to_the_seabed_through_every_interface(http):
    asked = {"position": "22.75,-158", "at": "2024-09-01"}
    over_http = http.post("/predict/ssp", params=asked, json={"casts": []}).json()
    in_python = forecast_ssp(**asked)
    np.testing.assert_allclose(over_http["sound_speed"], in_python.sound_speed, atol=1e-3)
    # Station ALOHA: about 4,750 m deep, with its sound channel near 800 m.
    assert 4500 < over_http["depth"][-1] < 5000
    assert 600 < over_http["acoustics"][0]["channel_axis_depth"] < 1000
    assert over_http["sound_speed_std"][0][0] > 1.5


@pytest.mark.parametrize("position", [PARIS, SUPERIOR, (42, 51)], ids=["land", "lake", "Caspian"])
@pytest.mark.parametrize("casts", [[], [cast(0)]], ids=["no casts", "ocean casts"])
def test_land_and_lakes_get_no_ocean_profile(position, casts):
    assert refusal(casts, 1, position=position) == "on_land"


def test_a_sea_that_the_atlas_lacks_and_a_missing_position_are_refused():
    assert refusal([], 1, position=(43, 34)) == "no_atlas"
    assert refusal([], 1) == "missing_position"


def test_casts_in_a_lake_stay_lake_water_with_a_wide_spread_below_them():
    lake = Cast(START, DEPTH[:4], np.array([1466, 1464, 1440, 1426], np.float32), *SUPERIOR)
    made = answer([lake], 2, position=(47.72, -87.5), bottom_depth=250)
    assert made.sound_speed[0, -1] == pytest.approx(1430, abs=2)
    assert made.sound_speed_std[0, -1] > 10
    assert "no sea here" in " ".join(made.notes)


@pytest.mark.parametrize("top", [0.5, 3])
def test_an_estuary_stays_brackish_above_the_first_sample(top):
    # Chesapeake Bay in March is 45 m/s slower than the atlas, which has only the ocean outside.
    brackish = Cast(START, np.linspace(top, top + 4, 9), np.full(9, 1438, np.float32), 38.33, -76.46)
    made = answer([brackish], 0, 24)
    np.testing.assert_allclose(made.sound_speed, 1438, atol=0.6)
    assert 3 > made.sound_speed_std[0, 0] > 2 * made.sound_speed_std[0, -1]


def test_an_island_that_the_relief_misses_is_land_and_its_shore_gets_a_wide_spread():
    assert refusal([], 1, position=(21.48, -158)) == "on_land"  # The middle of Oahu.
    shore, offshore = (answer([], 1, position=place) for place in [(21.27, -157.92), (22.2, -158)])
    assert shore.sound_speed_std[0, 0] > 8 > 3 > offshore.sound_speed_std[0, 0]
    assert "Take a cast" in " ".join(shore.notes)


def test_a_series_that_has_come_onto_the_shelf_ends_at_its_seabed():
    offshore = [cast(24 * day, (39.2 + day / 5, -72.3)) for day in range(4)]
    shelf = cast(96, (40.1, -72.6))
    short = replace(shelf, depth=DEPTH[:4], sound_speed=shelf.sound_speed[:4])
    assert 45 < answer([*offshore, short], 120).depth[-1] < 75
    # At one station, a short cast says nothing of the seabed.
    assert answer([*(cast(24 * day, (40.1, -72.6)) for day in range(4)), short], 120).depth[-1] == 200


def test_a_cast_that_stops_inside_the_sonic_layer_does_not_bound_it():
    winter = cast(0, (45, -150))
    short = replace(winter, depth=DEPTH[:4], sound_speed=winter.sound_speed[0] + np.float32(0.16) * np.arange(4))
    made = answer([short], 1, bottom_depth=1000)
    assert made.sonic_layer_range[0, 1] > made.depth[layer_levels(made.sound_speed)][0] + 10


def test_two_casts_with_no_position_give_a_forecast():
    made = answer([Cast(START + DAY * day, DEPTH, cast(0).sound_speed + day) for day in range(2)], 30, 24 * 90)
    assert made.sound_speed[0, 100] == pytest.approx(cast(0).sound_speed[10] + 1, abs=0.3)
    assert made.sound_speed_std[1, 0] > 3 * made.sound_speed_std[0, 0]


def test_the_next_cast_is_due_sooner_for_wider_beams_tighter_limits_and_livelier_water():
    def hours(beam, swing=0.3):
        made = answer([cast(hour, faster=swing * (-1) ** hour) for hour in range(8)], 8, beam=beam)
        return np.inf if made.next_cast is None else (made.next_cast - START) / HOUR - 7

    usual = hours(Beam(65, 0.002))
    assert 0 <= hours(Beam(75, 0.002)) < usual < hours(Beam(65, 0.004))
    assert hours(Beam(65, 0.002), swing=3) < min(usual, 1)
    assert hours(Beam(0, 0.05)) == np.inf


def test_a_usual_request_leaves_the_atlas_unopened(monkeypatch):
    casts = [cast(240 * step) for step in range(48)]
    monkeypatch.setattr("oceanahead.physics.bands._band", None)
    assert forecast_profiles(gather(casts), STRATA).model.name == "strata"


def test_the_chart_gives_the_bottom(http):
    body = json.dumps(
        {"casts": [{"time": "2024-03-01", "depth": [0, 9], "sound_speed": [1480, 1480], "lat": 55, "lon": 3}]}
    )
    made = http.post("/predict/ssp?bottom_depth=chart", content=body, headers={"Content-Type": "application/json"})
    assert 15 < made.json()["depth"][-1] < 60
    assert "give chart, or metres" in http.post("/predict/ssp?bottom_depth=deep", json={"casts": []}).json()["detail"]


def test_a_real_transect_answers_for_the_station_asked_for(real_data):
    made = forecast_ssp(real_data / "surveys" / "a03_hy1.csv", position="36.25,-40")
    assert made.sound_speed.sel(depth=218).item() == pytest.approx(1514.3, abs=3)


def test_a_real_survey_beats_both_nearest_casts(real_data):
    score = score_survey(every_cast(read_casts(real_data / "surveys" / "a03_hy1.csv")), most=15)
    assert score.rmse < 0.9 * min(score.nearest_in_time_rmse, score.nearest_in_distance_rmse)
    assert score.coverage > 0.8


@pytest.mark.parametrize(
    ("name", "most"), [("deep/a22_00025_00001_ct1.csv", 3), ("ssp/cariaco.nc", 3), ("ssp/ligurian-monthly.nc", 1.5)]
)
def test_real_basins_are_right_at_the_bottom_from_200_m(real_data, name, most):
    real = every_cast(read_casts(real_data / name))[-1].without_gaps()
    at = real.time + HOUR
    made = forecast_ssp(real_data / name, model="persistence", at=at, max_depth=200, bottom_depth=real.depth[-1])
    assert made.sound_speed[0, -1].item() == pytest.approx(real.sound_speed[-1], abs=most)


def test_leaning_on_the_seasons_keeps_the_spread_honest_in_still_deep_water(real_data):
    sea = read_casts(real_data / "ssp" / "ligurian-monthly.nc")
    covered = []
    for row in range(30, 170, 20):
        made = forecast_levels(sea.rows(slice(row - 3, row)), STRATA, at=sea.time[row : row + 1])
        covered.append(
            (abs(made.sound_speed - sea.sound_speed[row]) <= 1.645 * made.sound_speed_std)[0, sea.depth > 500]
        )
    assert np.mean(covered) > 0.8
