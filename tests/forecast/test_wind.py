"""Daily forecasts with wind, on simulated seas whose drift is known, and on a real radar."""

import numpy as np
import pytest

from oceanahead.demo.ocean import simulated_currents
from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.guidance import forecast_ahead
from oceanahead.forecast.currents.wind import checked_wind, wind_at
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.operations.evaluate import evaluate
from tests.support import changed

GYRE = Registry().get("current")
DAYS = np.datetime64("2024-03-01", "s") + DAY * np.arange(36)
EDDIES = simulated_currents(DAYS, 12, 14)
PLACE = {"lat": EDDIES.grid.lat[5:6], "lon": EDDIES.grid.lon[5:6]}


def gusts(seed):
    """One wind for each day, as east + i north."""
    return np.random.default_rng(seed).normal(0, 6, (len(DAYS), 2)) @ [1, 1j]


def wind_field(daily, hours=slice(None), **changes):
    hourly = np.repeat(daily, 24)[hours, None].astype(np.complex64)
    time = (DAYS[0] + HOUR // 2 + HOUR * np.arange(24 * len(daily)))[hours]
    return Field.of(**{"u10": hourly.real, "v10": hourly.imag, "time": time} | PLACE | changes)


def driven_sea():
    drift = (0.01 * np.exp(-0.7j) * gusts(0) * abs(gusts(0)) ** 0.5).astype(np.complex64)[:, None, None]
    return changed(EDDIES, u=EDDIES.u + drift.real, v=EDDIES.v + drift.imag)


def error(sea, wind, steps=3):
    made = forecast_ahead(sea.frames(slice(30)), GYRE, steps, wind=wind)
    return np.sqrt(np.nanmean((made.u - sea.u[30 : 30 + steps]) ** 2 + (made.v - sea.v[30 : 30 + steps]) ** 2))


def test_the_wind_ahead_moves_a_sea_that_it_drives():
    assert error(driven_sea(), wind_field(gusts(0))) < 0.35 * error(driven_sea(), None)


def test_wind_that_has_nothing_to_do_with_the_currents_costs_little():
    errors = [error(EDDIES, wind_field(gusts(seed))) for seed in range(1, 13)]
    assert np.sqrt(np.mean(np.square(errors))) < 1.01 * error(EDDIES, None)


def test_wind_that_has_nothing_to_do_with_a_single_mooring_moves_its_forecast_little():
    moved = []
    for seed in range(40):
        u, v = np.random.default_rng(100 + seed).normal(0, 0.1, (2, 30, 1)).astype(np.float32)
        u[1:], v[1:] = u[1:] + 0.6 * u[:-1], v[1:] + 0.6 * v[:-1]
        mooring = Field.of(u=u, v=v, time=DAYS[:30], **PLACE)
        calm, windy = (forecast_ahead(mooring, GYRE, 1, wind=wind) for wind in (None, wind_field(gusts(seed))))
        moved.append((windy.u - calm.u).item())
    # A change of a tenth of the error adds half a per cent to it.
    assert np.sqrt(np.mean(np.square(moved))) < 0.01


def test_wind_that_ends_early_fades_and_the_spread_grows():
    past, storm = driven_sea().frames(slice(30)), gusts(0)
    storm[30:] = 15
    whole, early, calm = (
        forecast_ahead(past, GYRE, 6, wind=wind)
        for wind in (wind_field(storm), wind_field(storm, slice(31 * 24)), wind_field(storm, slice(30 * 24)))
    )
    np.testing.assert_allclose(early.u[0], whole.u[0], atol=1e-6)
    push = np.nanmean(early.u - calm.u, axis=(1, 2))
    assert push[0] > 0.2
    assert (np.diff(push) < 0).all()
    assert push[-1] < 0.03
    assert (np.nanmean(early.u_std - whole.u_std, axis=(1, 2))[1:] > 0.01).all()
    assert "2024-03-31; after it, its effect fades out" in early.notes[-1]


@pytest.mark.parametrize(
    ("wind", "code", "cause"),
    [
        (wind_field(gusts(0), lat=-PLACE["lat"]), "wind_misses_place", "The wind is at lat -"),
        (wind_field(gusts(0), slice(31 * 24, None)), "wind_misses_dates", "from 2024-04-01"),
        (wind_field(gusts(0), slice(10 * 24)), "wind_misses_dates", "to 2024-03-10"),
        (wind_field(gusts(0), slice(None, None, 48)), "wind_misses_dates", "48 hours apart"),
        (wind_field(3.6 * gusts(0)), "wind_units", "not m/s"),
        (wind_field(0.0015 * gusts(0) * abs(gusts(0))), "wind_units", "not m/s"),
        (wind_field(gusts(0), time=None), "no_time", "wind has no time"),
        (wind_field(gusts(0) * np.nan), "wind_misses_place", "no values"),
    ],
    ids=["elsewhere", "only ahead", "too old", "too seldom", "km/h", "stress", "timeless", "empty"],
)
def test_wind_that_cannot_serve_is_refused(wind, code, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        error(EDDIES, wind)
    assert refusal.value.code == code


@pytest.mark.parametrize("shape", [(2, 3), (3,)], ids=["grid", "points"])
def test_a_grid_of_wind_is_interpolated_across_the_dateline_in_either_order(shape):
    lat, lon = np.array([12.0, 11, 10]), np.array([178.0, 179, 180, 181, 182])
    u, v = (np.broadcast_to(x, (2, 3, 5)).astype(np.float32) for x in (lon - 180, lat[:, None]))
    wind = Field.of(u10=u, v10=v, time=DAYS[0] + HOUR * np.array([0, 6]), lat=lat, lon=lon)
    cells = Grid(shape, None, np.array([10.25, 11.5, 11.75])[: shape[0]], np.array([179.5, -179.25, -170]))
    at = wind_at(wind, cells, DAYS[0] + HOUR * np.array([3, 7]))
    np.testing.assert_allclose(at[0, 0].real, [-0.5, 0.75, np.nan], atol=1e-5)
    np.testing.assert_allclose(at[0, 0, 0].imag, 10.25, atol=1e-5)
    assert np.isnan(at[1]).all()


def test_each_point_takes_the_nearest_wind_within_reach():
    u = np.array([[1, 2], [1, 2]], np.float32)
    wind = Field.of(u10=u, v10=u, time=DAYS[0] + HOUR * np.arange(2), lat=np.array([50.0, 52]), lon=np.zeros(2))
    at = wind_at(wind, Grid((3,), None, np.array([51.5, 49, 56]), np.zeros(3)), wind.time[:1])
    np.testing.assert_array_equal(at.real, [[[2, 1, np.nan]]])


def test_the_wind_helps_on_a_real_radar(real_data):
    radar, wind = real_data / "currents" / "malta-radar.nc", real_data / "wind" / "malta-radar.nc"
    calm, windy = (
        evaluate(radar, wind=given, steps=1, from_="2023-09-15", until="2023-11-10", most=25).scores["gyre"][1]
        for given in (None, wind)
    )
    assert windy.rmse < 0.93 * calm.rmse
    assert 0.84 < windy.coverage < 0.95


def test_a_grid_of_wind_on_the_far_side_of_the_globe_is_refused():
    currents = Field.of(
        u=np.zeros((2, 3, 3), np.float32),
        v=np.zeros((2, 3, 3), np.float32),
        time=DAYS[:2],
        lat=np.arange(24.0, 27),
        lon=np.arange(-91.0, -88),
    )
    breeze = np.full((2, 11, 19), 5, np.float32)
    wind = Field.of(u10=breeze, v10=breeze, time=DAYS[:2], lat=np.arange(20.0, 31), lon=np.arange(80.0, 99))
    with pytest.raises(InvalidInput) as refusal:
        checked_wind(wind, currents.grid, DAYS[0], DAYS[1])
    assert refusal.value.code == "wind_misses_place"


@pytest.mark.parametrize(
    ("wind_lat", "mooring_lat"),
    [([50.0, 51, 52], [51, 60]), ([50.0], [51, 60]), (np.arange(40.0, 53), [40, 52, 60])],
    ids=["on a node", "one point", "moorings far apart"],
)
def test_a_mooring_far_from_the_wind_gets_none_when_others_are_near_it(wind_lat, mooring_lat):
    speed = np.full((9, len(wind_lat), 1), 5, np.float32)
    wind = Field.of(u10=speed, v10=speed, time=DAYS[:9], lat=np.array(wind_lat), lon=np.zeros(1))
    moorings = Grid((len(mooring_lat),), None, np.array(mooring_lat, float), np.zeros(len(mooring_lat)))
    at = wind_at(checked_wind(wind, moorings, DAYS[0], DAYS[8]), moorings, DAYS[4:5])
    np.testing.assert_array_equal(at.real[0, 0], [5] * (len(mooring_lat) - 1) + [np.nan])


def test_a_note_counts_the_places_that_the_wind_does_not_reach():
    u, v = (values[:30, 5, 5:7] for values in (driven_sea().u, driven_sea().v))
    moorings = Field.of(u=u, v=v, time=DAYS[:30], lat=PLACE["lat"] + [0, 10], lon=PLACE["lon"] + [0, 0])
    notes = forecast_ahead(moorings, GYRE, 1, wind=wind_field(gusts(0))).notes
    assert notes[-1] == "The wind does not reach 1 of the 2 places."
