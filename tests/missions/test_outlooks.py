"""Drift, reach and compare, against closed forms."""

import json
from xml.etree import ElementTree

import numpy as np
import orjson
import pytest
import shapely
from shapely.geometry import shape
from typer.testing import CliRunner

import oceanahead
from oceanahead.cli.main import app
from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.write.arrays import name_currents
from oceanahead.write.json import encode
from tests.missions.logs import METRES, T0, dives, sea, stamp, tide
from tests.support import changed

START = 0.0, -25.0
KM = 1000 / METRES
KM_EAST, KM_NORTH = 1 / 111.3195, 1 / 110.5743
"""Degrees on the equator of WGS84."""


def ocean(current=0j, **more):
    return sea(current, **{"lat": (-1.5, 1.5), "lon": (-26.5, -22.5)} | more)


def with_land(field, rows, columns):
    u = field.u.copy()
    u[:, rows, columns] = np.nan
    return changed(field, u=u)


def areas(answer):
    return [shape(feature["geometry"]) for feature in answer.areas["features"]]


def holds(area, east_km, north_km=0):
    return area.contains(shapely.Point(START[1] + east_km * KM, north_km * KM))


def box(west, south, east, north):
    return shapely.geometry.mapping(shapely.box(START[1] + west * KM, south * KM, START[1] + east * KM, north * KM))


def test_drift_follows_the_current_and_its_areas_have_the_normal_sizes():
    drift = oceanahead.drift(ocean(0.2 + 0j), START, hours=12.5, depart=stamp(0), sea_error=0.1)
    assert (len(drift.track), drift.track[-1].lon) == (14, pytest.approx(START[1] + 9 * KM_EAST, abs=1e-5))
    sigma_km = 0.1 * 3.6 * 12.5
    for feature, chance in zip(drift.areas["features"], (0.5, 0.9), strict=True):
        assert feature["properties"]["chance"] == chance
        assert feature["properties"]["area_km2"] == pytest.approx(
            -2 * np.log(1 - chance) * np.pi * sigma_km**2, rel=0.2
        )
    inner, outer = areas(drift)
    assert outer.contains(inner)
    assert holds(inner, 9)
    assert (drift.stranding_share, drift.stranding_earliest, drift.off_grid_share) == (0, None, 0)


def test_drift_gives_the_chance_and_time_of_stranding_and_of_entering_an_area():
    coast = with_land(ocean(0.2 + 0j), slice(None), slice(20, None))  # 50 km to the east.
    drift = oceanahead.drift(coast, START, hours=120, depart=stamp(0), sea_error=0.02, keep_out=box(20, 0, 25, 40))
    assert drift.stranding_share == 1
    assert drift.stranding_earliest < drift.stranding_median
    assert (drift.stranding_median - drift.track[0].time).total_seconds() / 3600 == pytest.approx(69.5, abs=3)
    assert drift.keep_out_share == pytest.approx(0.5, abs=0.1)
    assert "runs aground after 69 h" in drift.notes[0]
    assert "or a gap in the data" in drift.notes[1]  # This coast is in the middle of the Atlantic.


def test_drift_at_a_depth_between_levels_and_across_the_dateline():
    flat = sea(0.4 + 0j, lon=(179, 182))
    u = np.stack([flat.u, 0 * flat.u], axis=1)
    field = Field.of(u=u, v=0 * u, time=flat.time, depth=np.array([1.0, 201]), lat=flat.grid.lat, lon=flat.grid.lon)
    surface = oceanahead.drift(field, (0, 179.9), hours=24, depart=stamp(0), sea_error=0)
    assert surface.track[-1].lon == pytest.approx(-180.1 + 34.56 * KM_EAST, abs=1e-4)
    assert areas(surface)[0].contains(shapely.Point(surface.track[-1].lon, 0))
    deep = oceanahead.drift(field, (0, 179.9), hours=24, depart=stamp(0), depth=151)
    assert deep.track[-1].lon == pytest.approx(179.9 + 8.64 * KM_EAST, abs=1e-4)
    assert [areas(deep)[1].bounds[side] for side in (0, 2)] == [-180, 180]
    with pytest.raises(InvalidInput, match="reach only 201 m"):
        oceanahead.drift(field, (0, 179.9), depth=500)


def test_drift_starts_from_the_last_fix_in_the_current_that_was_measured():
    log = dives(10, 0.2j, own=0.3 - 0.2j, start=START)
    drift = oceanahead.drift(ocean(), hours=6, surfacings=log)
    assert (drift.track[0].lon, f"{drift.track[0].time:%FT%TZ}") == (pytest.approx(log[-1]["lon"]), log[-1]["time"])
    assert drift.track[-1].lat == pytest.approx(4.32 * KM, rel=0.1)


def test_drift_is_on_the_ellipsoid():
    drift = oceanahead.drift(ocean(0.5j), START, hours=50, depart=stamp(0), sea_error=0)
    assert drift.track[-1].lat == pytest.approx(90 * KM_NORTH, abs=1e-5)


def test_dives_widen_the_areas_and_never_narrow_them():
    def km2(**more):
        drift = oceanahead.drift(ocean(0.3 + 0j), START, hours=6, depart=stamp(40), **more)
        return drift.areas["features"][1]["properties"]["area_km2"]

    matching, other = (dives(10, current, own=-current, start=START) for current in (0.3 + 0j, -0.3 + 0j))
    assert km2(surfacings=matching) == pytest.approx(km2(), rel=0.01)
    assert km2(surfacings=other) > 4 * km2() > km2(surfacings=other, sea_error=0.15)


@pytest.mark.parametrize("empty_hours", [0, 48])
def test_hourly_currents_that_end_now_are_forecast_and_their_last_tide_is_not_held(empty_hours):
    grid, hours = ocean(step=0.5).grid, np.arange(249 + empty_hours)
    east = np.where(hours < 249, tide(hours).real, np.nan).astype(np.float32)
    u = np.broadcast_to(east[:, None, None], (len(hours), *grid.shape))
    time = np.datetime64(T0, "s") + hours * np.timedelta64(1, "h")
    field = Field.of(u=u, v=0 * u, time=time, lat=grid.lat, lon=grid.lon)
    asked = {"hours": 25, "now": stamp(248)}
    drift, reach = oceanahead.drift(field, START, **asked), oceanahead.reach(field, START, **asked)
    assert (drift.hours_beyond_forecast, reach.hours_beyond_forecast) == (0, 0)
    assert abs(drift.track[-1].lon - START[1]) < 3 * KM  # Held, the last frame would carry it 35 km.
    assert not any("dive" in note for note in drift.notes)


@pytest.mark.parametrize("when", [{"now": stamp(240)}, {"depart": stamp(240)}])
def test_daily_means_that_follow_hourly_currents_get_the_tide(when):
    def on_grid(hours, east):
        grid, time = ocean(step=0.5).grid, np.datetime64(T0, "s") + hours * np.timedelta64(1, "h")
        u = np.broadcast_to(east.astype(np.float32)[:, None, None], (len(hours), *grid.shape))
        return Field.of(u=u, v=0 * u, time=time, lat=grid.lat, lon=grid.lon)

    hours, noons = np.arange(480), np.arange(252, 480, 24)
    east = tide(hours).real + 0.05
    means = east[240:].reshape(-1, 24).mean(axis=1)
    mixed, truth = on_grid(np.r_[hours[:240], noons], np.r_[east[:240], means]), on_grid(hours, east)
    ours, true = ([fix.lon for fix in oceanahead.drift(sea, START, hours=25, **when).track] for sea in (mixed, truth))
    np.testing.assert_allclose(ours, true, atol=0.7 * KM)
    trip = [START, (0, START[1] + 6 * KM)]
    ours, true = (oceanahead.plan_route(sea, trip, as_given=True, **when).duration_hours for sea in (mixed, truth))
    assert ours == pytest.approx(true, rel=0.1)


@pytest.mark.parametrize("lat", [0, -58])
def test_reach_in_a_uniform_current_is_a_circle_carried_along(lat):
    field = ocean(0.1j, lat=(lat - 1.5, lat + 1.5), lon=(-28, -22))
    reach = oceanahead.reach(field, (lat, -25), hours=60, depart=stamp(0), bathymetry="none")
    assert [feature["properties"]["hours"] for feature in reach.areas["features"]] == [24, 48, 60]
    assert reach.areas["features"][-1]["properties"]["area_km2"] == pytest.approx(np.pi * 64.8**2, rel=0.02)
    south, north = areas(reach)[-1].bounds[1::2]
    assert ((south - lat) / KM, (north - lat) / KM) == pytest.approx((-43.2, 86.4), abs=0.7)


def test_reach_in_a_current_faster_than_the_glider_is_a_wedge():
    area = areas(oceanahead.reach(ocean(0.6 + 0j), START, hours=48, depart=stamp(0)))[-1]
    assert all(holds(area, *place) for place in ((5, 0), (60, 32), (153, 0)))
    assert not any(holds(area, *place) for place in ((-2, 0), (60, 37), (157, 0)))


def test_reach_goes_round_a_thin_wall_and_never_through_it():
    wall = box(10, -30, 10.05, 30)
    first, _, third = areas(oceanahead.reach(ocean(), START, depart=stamp(0), keep_out=wall, clearance=20))
    assert (holds(first, 9), holds(first, 12), holds(third, 12)) == (True, False, True)
    assert not third.intersects(shape(wall))
    # Round either end it is 31.6 km, which leaves 46.1 km: 35 km from the wall at its middle.
    assert (holds(third, 43), holds(third, 47)) == (True, False)


def test_reach_from_beside_the_shore_stays_off_the_land():
    coast = with_land(ocean(0.2 + 0j), slice(None), 20)
    (area,) = areas(oceanahead.reach(coast, (0, -24.552), hours=24, depart=stamp(0)))
    assert area.bounds[2] < -24.55
    assert area.bounds[0] == pytest.approx(-24.552 - 8.64 * KM, abs=0.005)


def test_compare_ranks_forecasts_on_the_dives_that_all_cover():
    log = dives(12, lambda hours: 0.2 + 0.01j * hours, start=START)
    forecasts = {"still": ocean(), "east": ocean(0.2 + 0j, days=1), "elsewhere": sea()}
    comparison = oceanahead.compare(forecasts, log)
    east, still, elsewhere = comparison.scores.values()
    assert (list(comparison.scores), east.dives, elsewhere) == (["east", "still", "elsewhere"], 6, None)
    assert (east.bias_u, east.bias_v, still.rmse) == (0, -0.12, still.zero_current_rmse)
    assert east.last_dive_rmse == pytest.approx(0.04 / np.sqrt(2), abs=1e-4)
    assert (comparison.dives[0].forecasts["east"].u, comparison.dives[-1].forecasts["east"]) == (0.2, None)
    with pytest.raises(InvalidInput, match="none lies within"):
        oceanahead.compare({"elsewhere": sea()}, log)


@pytest.mark.parametrize("question", ["drift", "reach", "compare"])
def test_each_question_is_answered_in_each_format_by_command_and_over_http(question, http, tmp_path):
    currents, log = encode(name_currents(ocean(0.1 + 0j, step=0.25))), dives(4, 0.15 + 0j, start=START)
    (tmp_path / "<a>$&.json").write_bytes(currents)
    (tmp_path / "log.json").write_text(json.dumps(log))
    command = [question, str(tmp_path / "<a>$&.json"), "--logs", str(tmp_path / "log.json")]
    body = {"currents": orjson.Fragment(currents), "surfacings": log}
    if question != "compare":
        command += ["--from", "0 00.0 N 25 00.0 W", "--hours", "30", "--depart", stamp(16)]
        body |= {"start": {"lat": 0, "lon": -25}, "hours": 30, "depart": stamp(16)}

    def run(*more):
        result = CliRunner().invoke(app, [*command, *more])
        assert result.exit_code == 0, result.exception
        return result.stdout_bytes

    assert {"drift": b"90%", "reach": b"30 h", "compare": b"Zero current"}[question] in run()
    features = json.loads(run("--format", "geojson"))["features"]
    assert all(shape(feature["geometry"]).is_valid for feature in features)
    assert len(ElementTree.fromstring(run("--format", "kml")).findall(".//{*}Placemark")) == len(features)
    assert run("--format", "png").startswith(b"\x89PNG")
    answer = http.post(f"/plan/{question}", content=orjson.dumps(body), headers={"Content-Type": "application/json"})
    written = json.loads(run("--format", "json").replace(b"<a>$&.json", b"currents"))
    assert answer.json() | {"notes": []} == written | {"notes": []}


def test_the_client_gives_what_the_python_api_does(server):
    field, log = ocean(0.1 + 0j, step=0.25), dives(4, 0.15 + 0j, start=START)
    mission = {"stations": [{"name": "A", "position": "0.2,-24.5", "hold_hours": 6}], "begins": stamp(1)}
    calls = {
        "drift": ((field,), {"surfacings": log, "hours": 12}),
        "reach": ((field, START), {"depart": stamp(0), "hours": 12}),
        "compare": (({"a.nc": field, "still": ocean(step=0.25)}, log), {"dive_depth": 200}),
        "plan_mission": ((field, mission, log), {"now": stamp(17)}),
    }
    with oceanahead.Client(server.url) as client:
        for name, (arguments, options) in calls.items():
            local, remote = (getattr(api, name)(*arguments, **options) for api in (oceanahead, client))
            assert orjson.dumps(changed(remote, notes=())) == orjson.dumps(changed(local, notes=())), name


def test_on_a_site_a_glider_drifts_at_its_own_depth_and_not_in_the_mean(http):
    flat = ocean(0.4 + 0j, step=0.5)
    u = np.stack([flat.u, 0 * flat.u], axis=1)
    field = Field.of(u=u, v=0 * u, time=flat.time, depth=np.array([0.0, 200]), lat=flat.grid.lat, lon=flat.grid.lon)
    headers = {"Content-Type": "application/json"}
    assert http.post("/sites/adrift/currents", content=encode(name_currents(field)), headers=headers).is_success
    asked = {"site": "adrift", "start": "0,-25", "depart": stamp(12 * 24), "hours": 10, "sea_error": 0}
    ends = [http.post("/plan/drift", json=asked | more).json()["track"][-1] for more in ({}, {"depth": 150})]
    log = dives(4, 0.2 + 0j, start=START)
    compared = http.post("/plan/compare", json={"site": "adrift", "surfacings": log, "dive_depth": 200}).json()
    http.delete("/sites/adrift")
    assert "no depth levels" not in " ".join(compared["notes"])
    assert [(end["lon"] - START[1]) / KM for end in ends] == pytest.approx([14.4, 3.6], rel=0.15)


def test_a_drift_strands_on_a_cape_that_the_currents_take_for_sea():
    """Cap Corse, from 5 km to its west."""
    eastward = sea(0.2 + 0j, lat=(42.8, 43.4), lon=(8.9, 9.9))
    drift = oceanahead.drift(eastward, (42.92, 9.27), hours=24, depart=stamp(0), sea_error=0.01)
    assert drift.stranding_share == 1
    assert any("wind's push" in note for note in drift.notes)


def test_a_drift_starts_where_the_bundled_coastline_has_land():
    eastward = sea(0.2 + 0j, lat=(42.8, 43.4), lon=(8.9, 9.9))
    drift = oceanahead.drift(eastward, (42.92, 9.46), hours=6, depart=stamp(0), sea_error=0.01)
    assert drift.track[-1].lon == pytest.approx(9.513, abs=0.001)
    assert any("coastline has land at the start" in note for note in drift.notes)
