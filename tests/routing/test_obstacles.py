import re

import numpy as np
import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.ndimage import label

from benchmarks.route_cases import field_of
from oceanahead.routing import selection
from oceanahead.write.routes import seaglider
from tests.routing.support import (
    ACROSS,
    STILL_HOURS,
    box,
    charted,
    drawn_legs,
    land_of,
    places,
    read_seaglider,
    refusal,
    route,
    still,
    with_land,
)
from tests.support import changed


def assert_clear(planned, shapes, near_lon=0):
    """As the answer, and the glider's file that rounds most, gives the legs."""
    start = places(planned.route.waypoints)[0]
    for points in (
        places(planned.route.waypoints),
        places(planned.route.track),
        [start, *read_seaglider(seaglider.write(planned))],
    ):
        assert not shapely.intersects(drawn_legs(points, near_lon), shapes).any()


def test_a_one_cell_island_is_passed_at_the_clearance():
    field = field_of(with_land(lambda y, x: (abs(y) < 0.01) & (abs(x) < 0.01)))
    for clearance, metres in ((None, 1000), (20, 20), (8000, 8000)):
        planned = charted(field, clearance=clearance)
        assert_clear(planned, land_of(field))
        gap = drawn_legs(places(planned.route.waypoints)).distance(land_of(field)[0]) * 111_195
        assert 0.99 * metres < gap < metres + 1500
        assert planned.route.direct_hours is None
        assert 0.99 * STILL_HOURS < planned.route.duration_hours < 1.03 * STILL_HOURS


def test_land_is_not_zero_current():
    field = field_of(with_land(lambda y, x: y > 0.01, u=0.2))
    planned = route(field, [(0.02, -0.5), (0.02, 0.5)], clearance=100)
    assert planned.duration_hours == pytest.approx(STILL_HOURS * 0.6, rel=2e-3)


def test_cells_that_touch_at_a_corner_close_the_way():
    error = refusal(field_of(with_land(lambda y, x: abs(y - x) < 0.01)))
    assert error.code == "unreachable"
    assert error.detail.startswith("Land closes")


def test_a_channel_one_cell_wide_is_found_in_a_fine_grid():
    field = field_of(with_land(lambda y, x: (abs(x) < 0.2) & (abs(y - 0.6) > 0.005)), cells=301, days=1)
    assert_clear(charted(field, [(0, -1.4), (0, 1.4)]), land_of(field))


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.floats(-70, 70), st.sampled_from([0, 180]), st.floats(0.05, 0.4))
def test_places_joined_by_water_get_a_route_that_touches_no_land(seed, lat, lon, share):
    random = np.random.default_rng(seed)
    land = random.random((16, 16)) < share
    u, v = random.uniform(-0.12, 0.12, (2, 16, 16))
    field = field_of(lambda day, y, x: (np.where(land, np.nan, u), v), (lat, lon), cells=16, days=1)
    basin, _ = label(~land)
    a, b = random.permutation(np.argwhere(~land))[:2]
    assume(basin[tuple(a)] == basin[tuple(b)])
    ends = [(field.grid.lat[y] + random.uniform(-0.09, 0.09), field.grid.lon[x]) for y, x in (a, b)]
    planned = charted(field, ends, max_waypoints=30, clearance=random.choice([20, 1000]))
    assert len(planned.route.waypoints) <= 30
    assert_clear(planned, land_of(field), lon)


def test_too_small_a_limit_says_how_many_waypoints_work():
    slalom = field_of(with_land(lambda y, x: ((abs(x + 0.2) < 0.01) & (y < 1)) | ((abs(x - 0.2) < 0.01) & (y > -1))))
    error = refusal(slalom, max_waypoints=3)
    assert error.code == "too_few_waypoints"
    needed = int(re.search(r"needs (\d+)", error.detail)[1])
    planned = charted(slalom, max_waypoints=needed)
    assert 4 <= len(planned.route.waypoints) <= needed <= 6
    assert_clear(planned, land_of(slalom))


@pytest.mark.parametrize(
    "shape",
    [
        shapely.box(-0.0001, -0.3, 0.0001, 0.4),
        shapely.box(-0.7, -0.3, -0.3, 0.3) - shapely.box(-0.8, -0.2, -0.4, 0.2),
        shapely.MultiPolygon([shapely.box(-0.1, -2, 0.1, 0.3), shapely.box(-0.1, 0.36, 0.1, 2)]),
        shapely.Point(0, 0).buffer(0.3, 1000),
        shapely.Polygon([(-0.2, -0.3), (0.2, 0.3), (0.2, -0.3), (-0.2, 0.3)]),
    ],
    ids=["thinner than a cell", "a pocket", "a gap narrower than a cell", "many corners", "crosses itself"],
)
def test_keep_out_areas_are_avoided(shape):
    keep_out = {"type": "Feature", "properties": None, "geometry": shapely.geometry.mapping(shape)}
    planned = charted(field_of(still, cells=13), keep_out={"type": "FeatureCollection", "features": [keep_out]})
    assert_clear(planned, [shapely.make_valid(shape)])
    assert planned.route.direct_hours is None


@pytest.mark.parametrize(("west", "east"), [(179.9, -179.9), (179.9, 180.1), (-180.1, -179.9)])
def test_a_keep_out_area_may_cross_the_dateline(west, east):
    ring = [[west, -0.2], [east, -0.2], [east, 0.2], [west, 0.2], [west, -0.2]]
    keep_out = {"type": "Polygon", "coordinates": [ring]}
    planned = charted(field_of(still, (0, 180)), [(0, 179.5), (0, -179.5)], keep_out=keep_out)
    assert_clear(planned, [shapely.box(179.9, -0.2, 180.1, 0.2)], 180)


def test_a_detour_may_be_a_hundred_times_the_distance():
    planned = route(field_of(still, cells=13), [(0, -0.01), (0, 0.01)], keep_out=box(-2, -0.001, 1, 0.001))
    assert planned.duration_hours == pytest.approx(2 * STILL_HOURS, rel=0.02)


def test_a_hole_in_a_keep_out_area_is_open_but_shut_in():
    fence = shapely.geometry.mapping(shapely.box(-0.8, -0.3, 0.8, 0.3) - shapely.box(-0.7, -0.2, 0.7, 0.2))
    assert route(field_of(still), keep_out=fence).duration_hours == pytest.approx(STILL_HOURS, rel=0.01)
    error = refusal(field_of(still), [(0, 0), (0.1, 0.3), (1, 0)], keep_out=fence)
    assert error.code == "unreachable"
    assert "keep-out areas close every way from stop 1 (0.1, 0.3) to the goal" in error.detail


def test_a_keep_out_area_off_the_grid_is_noted():
    assert any("longitude first" in note for note in route(field_of(still), keep_out=box(20, -36, 21, -35)).notes)


@pytest.mark.parametrize(
    ("waypoints", "code", "named"),
    [
        ([(1.2, 0), (0, 0)], "on_land", "The start"),
        ([(0, 0), (1.2, 0)], "on_land", "The goal"),
        ([(0, 0), (1.2, 0), (0, 1)], "on_land", "Stop 1"),
        ([(0, 0), (1.0249, 0)], "on_land", "very edge"),
        ([(0, 1.6), (0, 0)], "off_grid", "The start"),
        ([(0, 0), (-1.6, 0)], "off_grid", "The goal"),
        ([(0, 0), (-1, -1)], "in_keep_out", "The goal"),
        ([(0, 0), (0, 360)], "bad_waypoints", "no leg"),
    ],
)
def test_a_bad_waypoint_is_named(waypoints, code, named):
    error = refusal(field_of(with_land(lambda y, x: y > 1.01)), waypoints, keep_out=box(-1.1, -1.1, -0.9, -0.9))
    assert error.code == code
    assert named in error.detail


@pytest.mark.parametrize(
    "keep_out",
    [
        {},
        {"type": "Point", "coordinates": [0, 0]},
        {"type": "Feature", "geometry": {"type": "LineString", "coordinates": [[0, -1], [0, 1]]}},
        {"type": "Polygon", "coordinates": [[0, 0], [1, 0], [1, 1]]},
        box(130, 30, 131, 31),
        {"type": "Polygon", "coordinates": [[[0, 0], [0, 0], [0, 0], [0, 0]]]},
        shapely.geometry.mapping(shapely.Point(1, 1).buffer(0.1, 6000)),
    ],
)
def test_keep_out_that_cannot_be_obeyed_is_refused(keep_out):
    assert refusal(field_of(still, cells=7), keep_out=keep_out).code == "bad_keep_out"


def test_a_cell_with_gaps_is_avoided_and_an_empty_frame_is_left_out():
    field = field_of(lambda day, y, x: (np.where((day == 2.5) & (np.hypot(y, x) < 0.01), np.nan, 0), 0))
    u = field.u.copy()
    u[5] = np.nan
    planned = charted(changed(field, u=u, v=u))
    assert_clear(planned, land_of(field))
    assert "1 cell(s) have no current at some times" in " ".join(planned.route.notes)
    assert "Left out 1 frame" in " ".join(planned.route.notes)


def test_the_search_stops_at_its_limit_of_work_and_says_so(monkeypatch):
    monkeypatch.setattr(selection, "_SEARCH_WORK", 2000)
    error = refusal(field_of(with_land(lambda y, x: (abs(x) < 0.01) & (y < 1))), ACROSS)
    assert error.code == "unreachable"
    assert "limit of work" in error.detail
    assert any("limit of work" in note for note in route(field_of(still)).notes)
