import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import shapely

from benchmarks.route_cases import FIRST_DAY, field_of
from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.ocean.field import SIMULATED, Field
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.read.routes import read_glider_file
from oceanahead.read.source import Source
from oceanahead.routing.options import RouteOptions
from oceanahead.routing.planner import plan
from oceanahead.write.routes import seaglider, slocum
from tests.routing.support import ACROSS, STILL_HOURS, box, charted, places, refusal, route, still, with_land
from tests.support import changed

DEGREE = 111_195
CALM = field_of(still)
LEVELS = np.array([0.5, 5, 10, 20, 50, 100, 200, 500, 1000])


def track(planned):
    return shapely.LineString([(point.lon, point.lat) for point in planned.track])


def metres(planned, shape):
    return DEGREE * track(planned).distance(shapely.geometry.shape(shape))


def file_refusal(planned, writer=slocum):
    with pytest.raises(InvalidInput) as caught:
        writer.write(planned)
    return caught.value


def bank(deepest_level):
    """The current is strongest at the surface, and a bank lies just north of the way across."""
    u = np.zeros((1, len(LEVELS), *CALM.grid.shape), np.float32) + 0.25 * np.exp(-LEVELS / 150)[:, None, None]
    on_bank = ((CALM.grid.lat > 0.04) & (CALM.grid.lat < 0.31))[:, None] & (abs(CALM.grid.lon) < 0.41)
    u[:, (deepest_level < LEVELS)[:, None, None] & on_bank] = np.nan
    return changed(CALM, u=u.astype(np.float32), v=0 * u.astype(np.float32), depth=LEVELS, time=CALM.time[:1])


def seabed_of(depth_at, reach=1.6):
    axis = np.arange(-reach, reach, 0.01)
    return Field.of(
        seabed=depth_at(*np.meshgrid(axis, axis, indexing="ij")).astype(np.float32)[None], lat=axis, lon=axis
    )


def test_the_glider_turns_at_the_radius():
    planned = route(CALM, [(0, -0.5), (0, 0), (0.5, 0)], radius=5000, as_given=True)
    assert metres(planned, shapely.Point(0, 0)) == pytest.approx(5000, rel=0.01)
    assert planned.distance_km == pytest.approx(55.6 - 5 + np.hypot(55.6, 5) - 5, abs=0.05)
    assert planned.duration_hours == pytest.approx(planned.distance_km / 0.3 / 3.6, rel=1e-3)


def test_a_wide_clearance_does_not_widen_the_radius():
    planned = route(CALM, clearance=10_000)
    assert (planned.clearance, planned.waypoint_radius) == (10_000, 1000)


@pytest.mark.parametrize("radius", [None, 1000])
def test_turning_early_does_not_cut_a_corner(radius):
    area = box(-0.3, -0.3, 0, 0)
    planned = route(CALM, [(0.03, -0.6), (0.001, 0.001), (-0.6, 0.02)], keep_out=area, radius=radius)
    assert metres(planned, area) > 100
    assert any("Stop 1" in warning and "157 m from a keep-out area" in warning for warning in planned.warnings)


def test_a_margin_shrinks_only_beside_the_stop_that_forces_it():
    coast = field_of(with_land(lambda y, x: y > 0.01), cells=7)
    planned = route(coast, [(0.249, -1), (0.249, -0.991), (0.249, 1)])
    away = [point for point in planned.track if -0.5 < point.lon < 0.5]
    assert 0.25 - max(point.lat for point in away) > 990 / DEGREE


@pytest.mark.parametrize("deepest_level", [5, 100])
def test_shallows_do_not_attract_a_route(deepest_level):
    planned = route(bank(deepest_level), bathymetry=None)
    assert max(point.lat for point in planned.track) < 0.025
    assert {leg.least_depth for leg in planned.legs} == {1000}
    assert max(point.lat for point in route(bank(deepest_level)).track) > 0.025


def test_bathymetry_finer_than_the_currents_is_obeyed_and_gives_each_legs_depth():
    seabed = seabed_of(lambda y, x: np.where(np.hypot(y, x) < 0.006, 30, np.where(x > 0.3, 400, 900)))
    planned = route(CALM, bathymetry=seabed)
    assert metres(planned, shapely.Point(0, 0)) > 1400
    assert [planned.legs[0].least_depth, planned.legs[-1].least_depth] == [900, 400]
    assert route(CALM, bathymetry=seabed, dive_depth=200).legs[0].least_depth == 30
    assert refusal(CALM, [(0, -0.5), (0, 0)], bathymetry=seabed).code == "too_shallow"


def test_a_bathymetry_with_too_long_an_outline_is_refused():
    axis = np.linspace(-1, 1, 1300)
    chequered = (np.indices((1, 1300, 1300)).sum(axis=0) % 2 * 900).astype(np.float32)
    with pytest.raises(TooLarge, match="coarser"):
        route(CALM, bathymetry=Field.of(seabed=chequered, lat=axis, lon=axis))


def test_beyond_the_bathymetry_the_bundled_relief_speaks():
    planned = route(CALM, [(0, -0.2), (0, 0.2), (0, 0.6), (0, 1)], bathymetry=seabed_of(lambda y, x: 700 + 0 * y, 0.3))
    assert planned.legs[0].least_depth == 700
    assert planned.legs[-1].least_depth > 4000
    assert any("only part" in warning for warning in planned.warnings)


def test_currents_without_levels_get_the_bundled_relief():
    georges_bank, ends = field_of(still, (41.3, -67.5), reach=1.1, cells=23), [(41.3, -68.5), (41.3, -66.6)]
    assert route(georges_bank, ends, bathymetry=None, min_depth=0).legs[0].least_depth < 50
    assert min(leg.least_depth for leg in route(georges_bank, ends, bathymetry=None).legs) >= 50


def test_relief_that_contradicts_the_coast_is_left_out():
    planned = route(field_of(still, (25, 10), cells=13), [(25, 9.5), (25, 10.5)], bathymetry=None)
    assert planned.legs[0].least_depth is None
    assert any("left out" in warning for warning in planned.warnings)


def test_currents_with_no_stated_error_get_a_range_that_grows_with_their_strength():
    def width(u, **options):
        planned = route(field_of(lambda day, y, x: (u, 0)), [(0, 0), (0, 0.1)], **options)
        return (planned.arrival_latest - planned.arrival_earliest) / timedelta(hours=planned.duration_hours)

    assert width(0, sea_error=None) == pytest.approx(width(0, sea_error=0.05))
    assert width(0.3, sea_error=None) == pytest.approx(width(0.3, sea_error=0.15), rel=1e-3)
    assert width(0.3, sea_error=0.05) == pytest.approx(2 * 1.2816 * 0.05 / 0.6, rel=0.2)


def test_danger_is_told_from_lateness_and_a_risky_plan_gets_no_file():
    late = route(field_of(lambda day, y, x: (-0.25, 0)), [(0, 0), (0, 0.02)], sea_error=0.05)
    assert late.hazard_share == 0 < late.failure_share

    channel = field_of(with_land(lambda y, x: abs(y) > 0.01))
    planned = charted(channel, sea_error=0.9)
    assert planned.route.hazard_share > 0.5
    assert file_refusal(planned).code == file_refusal(planned, seaglider).code == "too_risky"
    assert b"WARNING: In " in slocum.write(charted(channel, sea_error=0.9, max_risk=1))


def test_by_default_danger_has_a_lower_limit_than_lateness():
    late = charted(field_of(lambda day, y, x: (-0.22, 0)), [(0, 0), (0, 0.02)], sea_error=0.08)
    assert late.route.hazard_share == 0
    assert 0.1 < late.route.failure_share < 0.5
    assert slocum.write(late)

    channel = field_of(with_land(lambda y, x: abs(y) > 0.03), cells=151)
    planned = charted(channel, sea_error=0.15)
    assert 0.1 < planned.route.hazard_share <= planned.route.failure_share < 0.5
    refused = file_refusal(planned)
    assert refused.code == "too_risky"
    enough = re.search(r"a max_risk of ([\d.]+)", refused.detail)[1]
    assert slocum.write(charted(channel, sea_error=0.15, max_risk=float(enough)))


@pytest.mark.parametrize("as_given", [False, True])
def test_a_refusal_on_stale_currents_says_so(as_given):
    against = field_of(lambda day, y, x: (-0.5, 0), cells=7)
    assert "stale" not in refusal(against, as_given=as_given).detail
    assert "stale. It is now 2025-01-01" in refusal(against, as_given=as_given, now="2025-01-01").detail


def test_a_file_planned_on_a_simulated_sea_says_so():
    assert b"WARNING: Simulated data" in slocum.write(charted(CALM.noted(SIMULATED)))
    assert b"Simulated" not in slocum.write(charted(CALM))


def test_the_departure_is_now_if_the_currents_cover_it():
    today = np.datetime64("today").astype("datetime64[s]")
    planned = charted(changed(CALM, time=today + DAY * np.arange(-1, 9)), now=None)
    assert abs(planned.route.waypoints[0].time - datetime.now(UTC)) < timedelta(minutes=5)
    assert slocum.write(planned)


@pytest.mark.parametrize("now", ["2024-03-11", "2024-02-01"])
def test_otherwise_it_is_the_first_forecast_time_and_there_is_no_file(now):
    spread = np.where(np.arange(10) > 0, 0.01, 0).astype(np.float32)[:, None, None] + CALM.u
    planned = charted(changed(CALM, u_std=spread, v_std=spread), now=now)
    assert planned.route.waypoints[0].time == datetime(2024, 3, 2, tzinfo=UTC)
    assert file_refusal(planned).code == "stale_currents"


def test_snapshots_hold_at_their_stamps():
    ramp = field_of(lambda day, y, x: (0.1 * (day - 0.5), 0), cells=7)
    days = np.roots([0.05, 0.3, -(DEGREE - 1000) / 86400]).max()
    assert route(replace(ramp, frame_span=0 * DAY)).duration_hours == pytest.approx(24 * days, rel=2e-3)


def test_a_slocum_loops_only_over_a_closing_leg_that_is_safe():
    open_water = charted(CALM, [(0, -0.5), (0.5, 0), (0, 0.5)])
    assert b"num_legs_to_run(nodim) -1" in slocum.write(open_water)
    assert b"holds station" in slocum.write(charted(CALM)).replace(b"\n#  ", b"")

    triangle = [(0, -0.9), (0, -0.5), (0.5, 0), (0, 0.5)]
    downstream = field_of(lambda day, y, x: (0.6, 0))
    for planned in (
        charted(CALM, triangle, keep_out=box(-0.1, -0.1, 0.1, 0.1)),
        charted(CALM, triangle, loop=False),
        charted(downstream, [(0, -0.5), (0, 0), (0, 0.5)]),
    ):
        assert b"num_legs_to_run(nodim) -2" in slocum.write(planned)
        assert b"DRIFTS" in slocum.write(planned)
    assert any("cannot stay" in warning for warning in planned.route.warnings)


def test_a_slocum_list_is_never_longer_than_it_accepts():
    planned = charted(CALM, [(0, 0.1 * index) for index in range(10)], max_waypoints=10)
    assert file_refusal(planned).code == "too_many_waypoints"
    assert seaglider.write(planned)


def targets(planned):
    rows = re.findall(r"^(\w+) .*goto=(\w+) escape=(\w+)$", seaglider.write(planned).decode(), re.MULTILINE)
    return {name: (following, escape) for name, following, escape in rows}


def test_no_target_shares_its_name_with_an_earlier_plan():
    stops = ["0,-0.5", "A1=0,0.5", "A1=0.3,0.5", "0.5,0.5"]
    first, second = (targets(charted(CALM, stops, now=now)) for now in ("2024-03-01", "2024-03-01T00:01"))
    assert len(first) == 3
    assert not first.keys() & second.keys()
    assert next(iter(first)).startswith("A1_")
    assert all(escape == name for name, (_, escape) in first.items())


def test_a_seaglider_escapes_only_by_a_way_that_is_clear():
    stops = [(0, -0.5), (0.5, -0.5), (0.5, 0.5), {"name": "Pickup", "lat": 0, "lon": 0.5}]
    first, *rest, escape = targets(charted(CALM, stops, escape="Pickup", keep_out=box(-0.1, -0.1, 0.1, 0.1))).items()
    assert first[1][1] == first[0]
    assert [way for _, (_, way) in rest] == [escape[0]] * 2
    assert escape[1] == (escape[0], escape[0])
    assert escape[0].startswith("Pickup_")
    assert refusal(CALM, escape="0.3,0", keep_out=box(0.2, -0.1, 0.4, 0.1)).code == "in_keep_out"


def test_a_start_in_a_keep_out_area_gets_the_shortest_way_out():
    area = box(-0.3, -0.55, 0.3, 0.2)
    planned = route(CALM, keep_out=area)
    way_out = planned.waypoints[1]
    # To the edge, then the clearance, then the radius.
    assert DEGREE * np.hypot(way_out.lat, way_out.lon + 0.5) == pytest.approx(5560 + 1000 + 1000, rel=0.03)
    assert metres(replace(planned, track=[p for p in planned.track if p.time >= way_out.time]), area) > 990
    assert any("shortest way out" in warning for warning in planned.warnings)


def test_the_way_out_of_shallows_crosses_no_shallower_water():
    reef_to_the_west = seabed_of(lambda y, x: np.where((x > -0.535) & (x < -0.4), np.where(x < -0.515, 2, 30), 900))
    planned = route(CALM, bathymetry=reef_to_the_west, sea_error=0.02)
    assert planned.waypoints[1].lon > -0.4
    assert [leg.least_depth for leg in planned.legs] == [30, 900]
    assert planned.hazard_share == 0


def test_a_real_fix_may_be_in_a_cell_of_land_or_at_the_goal():
    coast = field_of(with_land(lambda y, x: y > 0.01))
    for ends in ([(0.03, 0), (-0.5, 0)], [(-0.5, 0), (-0.5, 0)]):
        options = RouteOptions(waypoints=ends, now=FIRST_DAY, bathymetry="none")
        planned = plan(coast, options, risk_hours=48, from_fix=True)
        assert places(planned.route.waypoints)[-1] == (-0.5, 0)
        assert slocum.write(planned)
    assert planned.route.duration_hours == 0


def test_keep_out_files_are_read_as_pilots_draw_them():
    line = {"type": "LineString", "coordinates": [[0, 1], [1, 1]]}
    features = [{"type": "Feature", "geometry": shape} for shape in (line, None, box(-0.1, -0.1, 0.1, 0.1))]
    planned = route(CALM, keep_out={"type": "FeatureCollection", "features": features})
    assert planned.direct_hours is None
    assert any("not avoided" in warning for warning in planned.warnings)
    assert "no effect" in route(CALM, keep_out={"type": "FeatureCollection", "features": []}).warnings[0]
    error = refusal(
        field_of(still, (30, -40), cells=7), [(30, -40.5), (30, -39.5)], keep_out=box(-40.1, 29.9, -39.9, 30.1)
    )
    assert "swapped" in error.detail


def test_waypoints_as_given_are_flown_and_never_moved():
    shear = field_of(lambda day, y, x: (0.5 * y, 0))
    assert places(route(shear, as_given=True).waypoints) == ACROSS
    assert route(shear, as_given=True).duration_hours == pytest.approx(0.991 * STILL_HOURS, rel=1e-3)
    assert any("within 1000 m" in text for text in route(CALM, as_given=True, keep_out=box(0.003, 0, 1, 0.1)).warnings)
    error = refusal(CALM, as_given=True, keep_out=box(-0.1, 0, 0.1, 0.1))
    assert error.code == "unsafe_route"
    assert "meets a keep-out area" in error.detail


SLOCUM = """behavior_name=goto_list
<start:b_arg>
\tb_arg: num_legs_to_run(nodim) -1 # loop
\tb_arg: initial_wpt(enum) {first}
#\tb_arg: list_when_wpt_dist(m) 5
\tb_arg: list_when_wpt_dist(m) 300.0
\tb_arg: num_waypoints(nodim) {count}
<end:b_arg>
<start:waypoints>
# LON LAT
-7030.0\t4115.0 # first
#-7000.0 4100.0
030.00 -4100.00
<end:waypoints>
"""


def filed(text, next_name=None):
    return read_glider_file(Source("the file", text.replace("\n", "\r\n").encode()), next_name)


def test_a_pilots_own_files_are_read():
    listed = filed(SLOCUM.format(first=1, count=2))
    assert [(point["lat"], point["lon"]) for point in listed.waypoints] == [(-41, 0.5), (41.25, -70.5)]
    assert (listed.radius, listed.loops) == (300, True)
    assert filed(SLOCUM.format(first=-1, count=2), "WP1").waypoints[0]["name"] == "WP1"

    rows = [f"{name} lat= 4115.0 lon=-07030.0 radius=200 goto={to} / why" for name, to in ("AC", "BC", "CB")]
    assert [point["name"] for point in filed("/ survey\n\n" + "\n".join(rows)).waypoints] == list("ACBC")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SLOCUM.format(first=-1, count=2), "Give next"),
        (SLOCUM.format(first=0, count=3), "lists 2"),
        (SLOCUM.format(first=0, count=2).replace("<end:waypoints>", ""), "on each line"),
        (SLOCUM.format(first=0, count=2).replace("4115", "4175"), "minutes"),
        ("A lat=4100 lon=7000 radius=100 goto=B", "no target 'B'"),
        ("time,lat,lon", "no Slocum list"),
    ],
)
def test_a_file_that_cannot_be_flown_says_why(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        filed(text)


@pytest.mark.parametrize(
    ("centre", "step", "is_warned"),
    [((55, 4), DAY, True), ((55, 4), 12 * HOUR, True), ((55, 4), HOUR, False), ((45, -30), DAY, False)],
    ids=["North Sea by the day", "by the half day", "by the hour", "Atlantic by the day"],
)
def test_daily_means_on_a_shelf_get_a_warning_that_they_hold_no_tide(centre, step, is_warned):
    field = field_of(still, centre, reach=0.5, cells=11)
    field = changed(field, time=field.time[0] + step * np.arange(10))
    planned = route(field, [centre, (centre[0], centre[1] + 0.1)], bathymetry=None, dive_depth=20)
    assert any("hold no tide" in warning for warning in planned.warnings) == is_warned
