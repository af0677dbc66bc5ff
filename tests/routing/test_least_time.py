import re
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
import pytest

from benchmarks.route_cases import FIRST_DAY, all_cases, field_of
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR
from tests.routing import support
from tests.routing.support import SPHERE, STILL_HOURS, hours_holding_legs, places, refusal, still
from tests.support import changed

MIDNIGHT = datetime(2024, 3, 1, tzinfo=UTC)
# The closed forms are times to a point.
route = partial(support.route, radius=10)


def moving_eddies(day, y, x):
    return 0.2 * np.sin(3 * y + 0.4 * day) * np.cos(2 * x), 0.18 * np.cos(4 * x - 0.5 * day)


def test_times_are_within_one_percent_of_the_closed_forms():
    for case in all_cases():
        hours = route(case.field, case.waypoints, max_waypoints=9).duration_hours
        assert 0.999 < hours / case.least_hours < 1.01, case.kind


@pytest.mark.parametrize("lat", [0, -55])
def test_times_are_those_of_flying_the_legs(lat):
    field = field_of(moving_eddies, (lat, 0))
    ends = [(lat - 0.6, -0.9), (lat + 0.5, 0.8)]
    planned = route(field, ends)
    hours = [(point.time - MIDNIGHT) / timedelta(hours=1) for point in planned.waypoints[1:]]
    assert hours == pytest.approx(hours_holding_legs(field, places(planned.waypoints)), rel=0.003)
    assert planned.direct_hours == pytest.approx(hours_holding_legs(field, ends)[0], rel=0.003)
    assert planned.duration_hours < 0.99 * planned.direct_hours
    assert planned.arrival == planned.waypoints[-1].time == planned.track[-1].time


def test_the_heading_cancels_a_cross_current():
    planned = route(field_of(lambda day, y, x: (0, 0.15)))
    assert {point.heading for point in planned.track} == {120.0}
    assert len(planned.waypoints) == 2


@pytest.mark.parametrize("current", [(-0.31, 0), (0, 0.4), (-1, 0.5)])
def test_no_headway_is_made_against_a_stronger_current(current):
    error = refusal(field_of(lambda day, y, x: current, cells=31))
    assert error.code == "unreachable"
    assert "currents" in error.detail


def test_a_jet_stronger_than_the_glider_is_crossed_from_upstream():
    planned = route(field_of(lambda day, y, x: (0, 1.0 * (abs(x) < 0.12))))
    assert planned.direct_hours is None
    entry, leaving = (min(planned.track, key=lambda point: abs(point.lon - lon)) for lon in (-0.1, 0.1))
    assert entry.lat < 0 < leaving.lat
    assert leaving.lat - entry.lat > 0.2 * np.sqrt(1 - 0.3**2) / 0.3 * 0.9


def test_the_glider_waits_for_a_better_day():
    gate = field_of(lambda day, y, x: (0, 2.0 * ((day < 6) & (abs(x) < 0.32))), cells=31)
    planned = route(gate)
    assert min(point.time for point in planned.track if point.lon > -0.1) > MIDNIGHT + timedelta(days=5.5)
    assert planned.duration_hours < 6.5 * 24 + STILL_HOURS

    held = route(gate, max_waypoints=2)
    assert held.wait_hours > 100
    assert held.duration_hours == pytest.approx(held.wait_hours + STILL_HOURS, rel=0.01)
    assert held.waypoints[0].time == MIDNIGHT
    assert "Hold at the start" in held.file_refusal.detail


def test_a_tide_stronger_than_the_glider_is_ridden_out():
    time = FIRST_DAY + HOUR * np.arange(24 * 7)
    v = np.broadcast_to((0.6 * np.cos(2 * np.pi * np.arange(24 * 7) / 12.4))[:, None, None], (24 * 7, 9, 9))
    axis = np.linspace(-1, 1, 9)
    field = Field.of(u=np.zeros(v.shape, np.float32), v=v.astype(np.float32), time=time, lat=axis, lon=axis)
    planned = route(field, [(0, -0.2), (0, 0.2)])
    assert 0.39 * STILL_HOURS < planned.duration_hours < STILL_HOURS
    assert any("sideways" in note for note in planned.notes)


def test_past_the_end_of_hourly_currents_the_tide_is_not_frozen():
    hours = np.arange(50)
    u = np.broadcast_to((0.2 * np.cos(2 * np.pi * (hours - 49) / 12.42))[:, None, None], (50, 2, 2)).astype(np.float32)
    axis = np.array([-1.0, 1])
    field = Field.of(u=u, v=0 * u, time=FIRST_DAY + HOUR * hours, lat=axis, lon=axis)
    assert route(field, depart="2024-03-03").duration_hours == pytest.approx(STILL_HOURS, rel=0.02)


def test_past_the_end_of_hourly_currents_the_tide_goes_on():
    def hours_to_ride_the_flood(count):
        hours = np.arange(count)
        u = np.broadcast_to((0.25 * np.sin(2 * np.pi * (hours - 48) / 12.42))[:, None, None], (count, 2, 2))
        axis = np.array([-1.0, 1])
        field = Field.of(u=u.astype("f4"), v=0 * u.astype("f4"), time=FIRST_DAY + HOUR * hours, lat=axis, lon=axis)
        return route(field, [(0, 0), (0, 0.07)], depart="2024-03-03").duration_hours

    assert hours_to_ride_the_flood(49) == pytest.approx(hours_to_ride_the_flood(80), rel=0.03)


def test_a_plan_in_a_strong_tide_survives_an_error_in_the_mean_flow():
    def tidal_sea(mean):
        hours, axis = np.arange(200), np.linspace(-1, 1, 21)
        flow = np.broadcast_to((mean + 0.7j * np.sin(2 * np.pi * hours / 12.42))[:, None, None], (200, 21, 21))
        u, v = flow.real.astype("f4"), flow.imag.astype("f4")
        return Field.of(u=u, v=v, time=FIRST_DAY + HOUR * hours, lat=axis, lon=axis)

    def mean_hours(waypoints):
        seas = [tidal_sea(0.05 * np.exp(0.25j * np.pi * turn)) for turn in range(8)]
        return np.mean([support.route(sea, waypoints, as_given=True).duration_hours for sea in seas])

    ends = [(0, 0), (0.15, 0.25)]
    quickest, steady = (places(support.route(tidal_sea(0), ends, sea_error=error).waypoints) for error in (0, 0.05))
    assert mean_hours(steady) <= 1.02 * mean_hours(ends) < mean_hours(quickest)


def test_stops_are_visited_in_order():
    stops = [(0, 0), (0.5, 0), (0.5, 0.5), (0, 0)]
    planned = route(field_of(still), stops)
    assert places(planned.waypoints) == stops
    length = SPHERE.line_length(*np.array(stops).T[::-1])
    assert planned.duration_hours == pytest.approx(length / 0.3 / 3600, rel=3e-4)
    assert "needs 4 waypoints" in refusal(field_of(still), stops, max_waypoints=3).detail


@pytest.mark.parametrize(
    "lon",
    [np.arange(170.0, 191), (np.arange(170.0, 191) + 180) % 360 - 180, np.arange(-180.0, 180), np.arange(-180.0, 181)],
)
def test_the_dateline_is_crossed_the_short_way(lon):
    u = np.full((1, 5, len(lon)), 0.1, np.float32)
    field = Field.of(u=u, v=0 * u, time=FIRST_DAY[None], lat=np.arange(-2.0, 3), lon=lon)
    planned = route(field, [(0, 179.8), (0, -179.8)])
    assert planned.duration_hours == pytest.approx(0.4 * 111_195 / 0.4 / 3600, rel=3e-4)
    assert places(planned.waypoints) == [(0, 179.8), (0, -179.8)]


def test_the_order_of_the_axes_and_the_hour_of_daily_stamps_change_nothing():
    field = field_of(moving_eddies)
    flipped = {name: values[::-1, ::-1, ::-1] for name, values in field.variables.items()}
    other = changed(
        field, lat=field.grid.lat[::-1], lon=field.grid.lon[::-1], time=field.time[::-1] + 12 * HOUR, **flipped
    )
    assert route(other) == route(field)


def test_uneven_axes_are_interpolated_where_they_are():
    lat = np.array([-2, -0.1, 0.05, 0.1, 0.2, 3])
    u = np.broadcast_to((0.1 + 0.05 * lat)[None, :, None], (1, 6, 2)).astype(np.float32)
    field = Field.of(u=u, v=0 * u, time=FIRST_DAY[None], lat=lat, lon=np.array([-1.0, 1]))
    assert route(field).direct_hours == pytest.approx(STILL_HOURS * 0.3 / 0.4, rel=3e-4)


def test_the_current_is_averaged_to_the_dive_depth():
    surface = field_of(lambda day, y, x: (0.2, 0), cells=7)
    u = np.stack([surface.u, 0 * surface.u], axis=1)
    field = changed(surface, u=u, v=0 * u, depth=np.array([0.0, 1000]))
    assert route(field).duration_hours == pytest.approx(STILL_HOURS * 0.3 / 0.4, rel=3e-4)
    assert route(field, dive_depth=500).duration_hours == pytest.approx(STILL_HOURS * 0.3 / 0.45, rel=3e-4)


def test_the_last_frame_is_held_and_the_hours_are_told():
    planned = route(field_of(lambda day, y, x: (0.1, 0), days=2))
    assert planned.duration_hours == pytest.approx(STILL_HOURS * 0.75, rel=3e-4)
    assert planned.hours_beyond_forecast == pytest.approx(planned.duration_hours - 48, abs=1e-3)
    assert any("last day is held" in note for note in planned.notes)


def test_departure_must_be_near_the_forecast():
    field = field_of(still, cells=7, days=3)
    early = route(field, depart=FIRST_DAY - DAY)
    assert any("held back" in note for note in early.notes)
    assert route(field, depart="2024-03-03T23:00Z").hours_beyond_forecast == pytest.approx(STILL_HOURS - 1, abs=0.02)
    for depart in ("2024-02-28T23:59Z", "2024-03-04"):
        assert refusal(field, depart=depart).code == "bad_depart"


def test_a_later_departure_meets_the_later_currents():
    field = field_of(lambda day, y, x: (np.where(day < 3, -0.2, 0.2), 0), cells=7)
    assert route(field, depart="2024-03-05").duration_hours == pytest.approx(STILL_HOURS * 0.6, rel=3e-4)


def strong_eddies(day, y, x):
    return -np.sin(4 * y) * np.cos(4 * x), np.cos(4 * y) * np.sin(4 * x)


def test_among_strong_eddies_the_waypoints_may_lie_off_the_quickest_path():
    field = field_of(strong_eddies, days=2, cells=31)
    planned = support.route(field, [(-0.6, 0.7), (0, -0.2)], max_waypoints=5)
    flown = support.route(field, places(planned.waypoints), as_given=True, radius=planned.waypoint_radius)
    assert flown.duration_hours == pytest.approx(planned.duration_hours, rel=0.05)
    assert planned.duration_hours < 170
    assert any("With max_waypoints of 7" in note for note in planned.notes)


def test_the_stops_share_the_waypoints_among_strong_eddies():
    field = field_of(strong_eddies, days=2, cells=31)
    stops = [(-0.6, 0.7), (0, -0.2), (-0.1, -0.18)]
    found = places(support.route(field, stops, max_waypoints=6).waypoints)
    assert len(found) <= 6
    assert [place for place in found if place in stops] == stops


def test_a_move_that_the_current_bends_offers_turns_along_it():
    field = field_of(strong_eddies, days=2, cells=31)
    detail = refusal(field, [(-0.1, -0.7), (-0.7, -0.6)], max_waypoints=2).detail
    assert int(re.search(r"needs (\d+) waypoints", detail)[1]) <= 8
