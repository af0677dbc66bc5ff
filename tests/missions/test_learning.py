import numpy as np
import pytest

from oceanahead.forecast.dives.correction import corrected, learn
from oceanahead.forecast.dives.surfacings import forecast_at_glider
from oceanahead.ocean.field import Field
from oceanahead.read.gliders import read_surfacings
from tests.missions.logs import T0, dives, sea, tide
from tests.support import changed


def hours_of(field):
    return (field.time - np.datetime64(T0)) / np.timedelta64(1, "h")


def series(field, lat, lon):
    cell = field.select(field.grid.cell_at(lat, lon))
    return cell.u.ravel() + 1j * cell.v.ravel()


def test_dives_alone_forecast_a_tide_that_each_of_them_blurs():
    forecast = forecast_at_glider(read_surfacings(dives(20, lambda hours: tide(hours) + 0.1j)), 24)
    assert hours_of(forecast).tolist() == list(range(81, 105))
    assert forecast.u[:, 0] == pytest.approx(tide(hours_of(forecast)).real, abs=0.05)
    assert forecast.v[:, 0] == pytest.approx(0.1, abs=0.025)
    assert 0 < forecast.u_std[0, 0] < forecast.u_std[-1, 0] < 0.1


def test_daily_means_hold_no_tide():
    forecast = forecast_at_glider(read_surfacings(dives(20, tide)), 48, every_hours=24)
    assert hours_of(forecast).tolist() == [96, 120]
    assert np.abs(forecast.u).max() < 0.03


@pytest.mark.parametrize("wild", [5, 10, 11])
def test_one_wild_dive_changes_little(wild):
    rows = dives(12, 0.1 + 0j)
    rows[wild] |= {"u": -1.2, "v": 0.9}
    track = read_surfacings(rows)
    forecast = forecast_at_glider(track, 24)
    assert np.abs(forecast.u + 1j * forecast.v - 0.1).max() < 0.03
    assert "little weight to 1 dive" in forecast.notes[-1]
    learned = learn(sea(0.1 + 0j), track, 200)
    assert np.abs(learned.field.u + 1j * learned.field.v - 0.1).max() < 0.03
    assert learned.sea_error < 0.03
    assert learned.speed == pytest.approx(0.3, abs=0.005)


def test_a_correction_fades_with_distance_and_time():
    track = read_surfacings(dives(12, 0.2j, own=0.25 - 0.2j))
    learned = learn(sea(days=25), track, 200)
    hours, near = hours_of(learned.field), series(learned.field, *track.last_fix)
    assert near[hours == 48] == pytest.approx(0.2j, abs=0.02)
    assert 0.1 < near[hours == 72].imag < 0.2
    assert abs(near[-1]) < 0.02
    assert np.abs(series(learned.field, 0, 12)).max() < 0.001
    assert learned.sea_error == pytest.approx(0.2 / np.sqrt(2), rel=0.15)
    assert (learned.scores.dives, learned.scores.bias_v, learned.scores.last_dive_rmse) == (12, -0.2, 0)


def test_a_daily_field_gets_the_tide_and_land_stays_land():
    track = read_surfacings(dives(24, lambda hours: tide(hours) + 0.05, own=0.2j, start=(-0.7, 10)))
    field = sea(0.05 + 0j)
    field.u[:, :, 9] = np.nan
    learned = learn(changed(field), track, 200)
    hours, near = hours_of(learned.field), series(learned.field, *track.last_fix)
    ahead = (hours >= 96) & (hours < 120)
    assert near[ahead] == pytest.approx(tide(hours[ahead]) + 0.05, abs=0.08)
    assert near[hours >= 156] == pytest.approx(0.05, abs=0.01)
    assert learned.sea_error < 0.04
    assert np.isnan(learned.field.u[:, :, 9]).all()


def test_dives_are_compared_with_the_depth_average_on_any_order_of_axes():
    flat = sea(lon=(179, 182))
    ramp = np.broadcast_to((flat.grid.lat[:, None] + flat.grid.lon - 180) / 10, flat.u.shape).astype(np.float32)
    u = np.stack([2 * ramp, 0 * ramp, ramp + 3], axis=1)[:, :, ::-1]
    lon = (flat.grid.lon + 180) % 360 - 180
    field = Field.of(u=u, v=0 * u, time=flat.time, depth=np.array([0.0, 200, 900]), lat=flat.grid.lat[::-1], lon=lon)
    rows = dives(8, start=(0.5, 179.9))
    for row in rows:
        row["u"] = (0.5 + row["lon"] - 0.0194 - 180) / 10
    assert learn(field, read_surfacings(rows), 200).scores.rmse < 0.001


def test_a_forecast_is_corrected_by_how_the_past_missed():
    track = read_surfacings(dives(12, 0.3 + 0j, own=-0.25 + 0j))
    whole = sea(0.1 + 0j)
    better = corrected(whole.frames(slice(2, 4)), track, past=whole.frames(slice(0, 2)))
    assert hours_of(better).tolist() == [48, 72]
    assert series(better, *track.last_fix)[0] == pytest.approx(0.29, abs=0.03)


def test_dives_elsewhere_correct_nothing_and_say_so():
    learned = learn(sea(), read_surfacings(dives(5, 0.2j, start=(40, 40))), 200)
    assert (learned.sea_error, learned.scores, learned.field.v.max()) == (None, None, 0)
    assert "do not correct" in learned.field.notes[-1]


def test_two_dives_that_match_a_weak_field_do_not_make_it_certain():
    few, many = (learn(sea(0.02 + 0j), read_surfacings(dives(count, 0.02 + 0j)), 200) for count in (2, 60))
    assert few.sea_error > 0.035
    assert many.sea_error == 0.015
