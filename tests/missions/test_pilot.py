"""A mission from the last fix on, through each interface."""

import json
from datetime import UTC

import numpy as np
import orjson
import pytest
from typer.testing import CliRunner

import oceanahead
from oceanahead.cli.main import app
from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field
from oceanahead.write.arrays import name_currents
from oceanahead.write.json import encode
from tests.missions.logs import METRES, at, dialog, dives, sea, stamp
from tests.support import changed

WEST = -25.0
"""In the open Atlantic, on the equator."""


def ocean(current=0j, **more):
    return sea(current, lon=(WEST - 1, WEST + 2), **more)


def station(name, east_km, north_km=0, **more):
    return {"name": name, "lat": 1000 * north_km / METRES, "lon": WEST + 1000 * east_km / METRES, **more}


def eastward(count, **more):
    """4.32 km further with each dive of 4 hours."""
    return [{"time": stamp(0), "lat": 0, "lon": WEST}, *dives(count, start=(0, WEST), **more)]


def fixes(*hours_and_places):
    rows = [station("", east, north) | {"time": stamp(hours)} for hours, east, north in hours_and_places]
    return [{"time": row["time"], "lat": row["lat"], "lon": row["lon"]} for row in rows]


def plan(stations, log, field=None, now=None, **mission):
    return oceanahead.plan_mission(field or ocean(), {"stations": stations, **mission}, log, now=now or log[-1]["time"])


def hours(time):
    return (time - at(0).replace(tzinfo=UTC)).total_seconds() / 3600


def refusal(*arguments, **keywords):
    with pytest.raises(InvalidInput) as caught:
        plan(*arguments, **keywords)
    return caught.value


def test_the_route_goes_on_from_the_last_fix_at_the_measured_speed():
    log = eastward(6, own=0.2 + 0j)
    route = plan([station("A", 8), station("B", 40), station("C", 40, 20)], log, now=stamp(25))
    assert [(each.name, each.passed) for each in route.stations] == [("A", True), ("B", False), ("C", False)]
    assert [point.name for point in route.next_waypoints][-1] == "C"
    assert (route.waypoints[0].lon, route.fix_age_hours) == (pytest.approx(log[-1]["lon"]), 1)
    assert (route.speed, route.scores.dives, route.scores.rmse) == (0.2, 6, 0)
    assert [hours(each.arrival) for each in route.stations[:2]] == pytest.approx([7 / 0.72, 39 / 0.72], abs=0.3)


def test_a_stated_speed_is_kept_and_doubted():
    route = plan([station("B", 40)], eastward(6, own=0.2 + 0j), speed=0.3)
    assert route.speed == 0.3
    assert any("has made 0.20 m/s" in warning for warning in route.warnings)


def test_the_dives_correct_the_arrival():
    log = eastward(6, current=0.1 + 0j)
    assert 20 / 1.44 < plan([station("B", 34.56 + 21)], log).duration_hours < 20 / 1.3  # 20 / 1.08 uncorrected.


@pytest.mark.parametrize(
    ("log", "passed"),
    [
        (fixes((0, 0, 0), (8, 8.6, 0)), 0),
        (fixes((0, 0, 0), (12, 13, 0)), 1),
        (fixes((0, 0, 3), (4, 4, 3), (8, 8, 3), (12, 12, 3)), 0),
        (fixes((0, 0, 0), (4, 4.3, 0), (12, 9.2, 3.9)), 1),  # It turned north under water.
        (fixes((0, 0, 0), (4, 4.3, 0), (12, 5.1, 0)), 1),  # It turned back.
        (fixes((0, 0, 0), (60, 5.1, 0)), 0),
    ],
)
def test_a_station_is_passed_where_the_fixes_show_it(log, passed):
    route = plan([station("A", 10), station("B", 10, 30), station("Home", 0)], log)
    assert [each.passed for each in route.stations] == [bool(passed), False, False]


def test_a_missed_station_is_flown_to_unless_it_is_marked_passed():
    stations, log = [station("A", 5, 9), station("B", 12), station("C", 40)], eastward(5)
    route = plan(stations, log)
    assert not route.stations[1].passed
    assert "passed = true" in route.warnings[0]
    assert plan([stations[0] | {"passed": True}, *stations[1:]], log).stations[1].passed
    skipping = plan([stations[0], stations[1] | {"passed": True}, stations[2]], log)
    assert "B" not in [point.name for point in skipping.waypoints]
    assert not plan(stations[1:], log, begins=stamp(18)).stations[0].passed


def test_a_station_is_not_passed_from_its_close_neighbour():
    route = plan([station("A", 4.3), station("B", 4.3, 0.8), station("C", 30)], eastward(1))
    assert [each.passed for each in route.stations] == [True, False, False]


def test_a_fix_that_the_clock_has_not_reached_is_refused():
    log = [*fixes((0, 0, 0)), {"time": "2199-01-01", "lat": 0, "lon": WEST}]
    with pytest.raises(InvalidInput, match="times are UTC"):
        oceanahead.plan_mission(ocean(), {"stations": [station("A", 30)]}, log)


def test_a_station_is_held_for_as_long_as_asked():
    stations = [station("A", 10, hold_hours=24), station("B", 40)]
    before = plan(stations, fixes((0, 0, 0)), radius=1000)
    assert before.next_waypoints[-1].name == "A"
    assert (hours(before.stations[0].hold_until), before.stations[0].can_hold) == (pytest.approx(32.3, abs=0.1), True)
    assert hours(before.stations[1].arrival) == pytest.approx(32.3 + 29 / 1.08, abs=0.2) == hours(before.arrival)
    assert before.arrival_earliest < before.arrival < before.arrival_latest
    assert [leg.end for leg in before.legs] == [point.name for point in before.waypoints[1:]]

    log = fixes((0, 0, 0), (9, 9.7, 0), (20, 10, 0))
    during = plan(stations, log)
    assert ([point.name for point in during.next_waypoints], during.stations[0].passed) == (["A"], False)
    assert hours(during.stations[0].hold_until) == pytest.approx(32.5, abs=0.6)
    after = plan(stations, log + fixes((34, 10, 0.2)))
    assert (after.next_waypoints[-1].name, after.stations[0].passed) == ("B", True)


def test_a_slocum_that_is_to_hold_gets_one_waypoint_if_that_costs_little():
    field = ocean()
    shear = changed(field, u=field.u + np.float32(0.5 * field.grid.lat[:, None]))
    passing, holding = (plan([station("A", 40, hold_hours=hold)], fixes((0, 0, 0)), shear) for hold in (0, 5))
    assert (len(passing.next_waypoints) > 1, len(holding.next_waypoints)) == (True, 1)
    assert "Send the next file before" in passing.warnings[0]


def test_a_current_that_forbids_a_hold_is_named():
    route = plan([station("A", 20, hold_hours=10)], fixes((0, 0, 0)), ocean(0.5 + 0j))
    assert route.stations[0].can_hold is False
    assert "will not let the glider hold A" in route.warnings[0]
    assert "7.0 km off" in route.warnings[0]


def test_a_finished_mission_keeps_the_glider_at_its_last_station():
    route = plan([station("A", 8)], eastward(3))
    assert [point.name for point in route.next_waypoints] == ["A"]
    assert "Every station is passed" in route.warnings[0]


def test_a_long_mission_is_planned_whole_and_its_file_holds_the_next_eight():
    stations = [station(f"S{n}", 10 + 8 * n, 6 * (n % 2)) for n in range(12)]
    route = plan(stations, fixes((0, 0, 0)), sea_error=0)
    assert all(each.arrival for each in route.stations)
    assert [(p.lat, p.lon) for p in route.next_waypoints] == [(p.lat, p.lon) for p in route.waypoints[1:9]]
    assert len(plan(stations, fixes((0, 0, 0)), sea_error=0, max_waypoints=4).next_waypoints) == 3


def test_a_later_station_with_no_way_to_it_does_not_stop_the_file():
    route = plan([station("A", 30), station("Upstream", -40)], fixes((0, 0, 0)), ocean(0.5 + 0j))
    assert (route.file_refusal, route.stations[1].arrival) == (None, None)
    assert "No way is found yet to Upstream" in route.warnings[0]


def test_a_later_station_off_the_grid_ends_the_plan_before_it():
    stations = [station("A", 20), station("B", 40), station("Far", 3000), station("C", 60)]
    route = plan(stations, fixes((0, 0, 0)))
    assert (route.file_refusal, route.next_waypoints[-1].name) == (None, "B")
    assert [each.arrival is not None for each in route.stations] == [True, True, False, False]
    assert "is off the grid, so the plan ends at B" in route.warnings[0]


def test_the_range_is_wider_than_that_of_a_route_that_is_flown_as_planned():
    goal, asked = station("A", 40), {"sea_error": 0.05, "radius": 1000}
    mission = plan([goal], fixes((0, 0, 0)), **asked)
    route = oceanahead.plan_route(ocean(), [(0, WEST), goal], depart=stamp(0), **asked)
    widths = [each.arrival_latest - each.arrival_earliest for each in (mission, route)]
    assert widths[0] / widths[1] == pytest.approx(1.2, abs=0.001)


def test_only_the_next_two_days_risk_blocks_the_file():
    field = ocean()
    u = field.u.copy()
    u[:, :10, 19:22] = u[:, 11:, 19:22] = np.nan  # A strait of one cell, 100 km to the east.
    mission = {"field": changed(field, u=u), "sea_error": 0.25, "max_risk": 0.05}
    far, near = (plan([station("A", 140)], fixes((0, east, 0)), **mission) for east in (-20, 85))
    assert far.hazard_share > 0.05
    assert (far.file_refusal, near.file_refusal.code) == (None, "too_risky")


def test_observed_currents_are_forecast():
    route = plan([station("A", 60)], fixes((12 * 24 + 3, 0, 0)), ocean(0.1 + 0j))
    assert (route.forecast_age_hours, route.forecast_hours_left, route.hours_beyond_forecast) == (3, 237, 0)


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"now": stamp(80)}, "stale_fix", "give now"),
        ({"now": stamp(-5)}, "no_fix", "after now"),
        ({"log": fixes((0, 900, 0))}, "off_grid", "last fix"),
        ({"log": fixes((24 * 20, 0, 0))}, "stale_currents", "Download newer"),
        ({"sped": 0.3}, "unknown_option", "speed"),
        ({"stations": [station("A", 30, hold=3)]}, "unknown_option", "hold_hours"),
        ({"stations": [{"name": "A", "position": "north"}]}, "bad_option", "stations.0"),
        ({"stations": [station("Far", 3000), station("A", 30)]}, "off_grid", "Far"),
        ({"escape": "Pickup"}, "bad_option", "the stations are A"),
        ({"glider": "spray"}, "bad_option", "seaglider"),
        ({"depart": stamp(1)}, "bad_option", "last fix"),
    ],
)
def test_bad_input_names_its_cause(changes, code, words):
    error = refusal(**{"stations": [station("A", 30)], "log": fixes((0, 0, 0))} | changes)
    assert (error.code, words in error.detail) == (code, True), error.detail


MISSION = """
glider = "{glider}"
keep_out = "areas.geojson"
escape = "A1"

[[stations]]
name = "A1"
position = "0 00.0 N 24 30.0 W"
"""
AREA = {
    "type": "Polygon",
    "coordinates": [[[-24.8, -0.05], [-24.7, -0.05], [-24.7, 0.1], [-24.8, 0.1], [-24.8, -0.05]]],
}


def currents_json(field: Field):
    return encode(name_currents(field))


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A pilot's folders. The mission and its keep-out file lie apart from where the command runs."""
    for name in ("plans", "download", "logs", "upload"):
        (tmp_path / name).mkdir()
    (tmp_path / "plans" / "mission.toml").write_text(MISSION.format(glider="slocum"))
    (tmp_path / "plans" / "areas.geojson").write_text(json.dumps(AREA))
    (tmp_path / "download" / "currents.json").write_bytes(currents_json(ocean()))
    for number, row in enumerate(eastward(2)):
        (tmp_path / "logs" / f"ruby_{number}.log").write_text(dialog(4 * number + 0.1, row["lat"], row["lon"], 0.01, 0))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def pilot(*more, logs=("logs",), now=9):
    return CliRunner().invoke(
        app, ["pilot", "plans/mission.toml", "download", "--logs", *logs, "--now", stamp(now), *more]
    )


def test_the_command_writes_the_gliders_file_and_a_summary(desk):
    result = pilot(logs=sorted(map(str, desk.glob("logs/*"))))
    assert result.exit_code == 0, result.exception
    assert "-2430.0000 000.0000\n<end:waypoints>" in (desk / "goto_l10.ma").read_text()
    assert result.stdout.startswith("ruby at 0.00000, -24.92230: fix of 2024-03-01 08:05 UTC, 0.9 h old")
    assert len(result.stdout.splitlines()) < 24
    assert len(json.loads(pilot("--format", "json").stdout)["next_waypoints"]) > 1  # Round the keep-out area.

    (desk / "plans" / "mission.toml").write_text(MISSION.format(glider="Seaglider"))
    assert pilot("-o", "upload").exit_code == 0
    assert "lon=-02430.00" in (desk / "upload" / "targets").read_text()


def test_a_refusal_leaves_no_file_to_upload(desk):
    assert pilot("-o", "upload").exit_code == 0
    (desk / "upload" / "targets").write_text("/ The pilot's own\n")
    assert pilot("-o", "upload", now=90).exception.code == "stale_fix"
    assert sorted(path.name for path in (desk / "upload").iterdir()) == ["goto_l10.ma.old", "targets"]


def test_http_gives_what_python_does(http, desk):
    stations, log = [station("A", 8), station("B", 40)], eastward(4)
    body = {"currents": orjson.Fragment(currents_json(ocean())), "mission": {"stations": stations}, "surfacings": log}
    body, headers = orjson.dumps(body | {"now": stamp(16)}), {"Content-Type": "application/json"}
    answer = http.post("/plan/mission", content=body, headers=headers).json()
    assert answer["duration_hours"] == plan(stations, log).duration_hours
    assert [each["passed"] for each in answer["stations"]] == [True, False]
    for name in ("geojson", "kml", "csv", "slocum"):
        assert http.post(f"/plan/mission?format={name}", content=body, headers=headers).status_code == 200

    parts = [("files", "download/currents.json"), ("mission", "plans/mission.toml"), ("surfacings", "logs/ruby_2.log")]

    def post(parts):
        files = [(name, (path, (desk / path).read_bytes())) for name, path in parts]
        return http.post("/plan/mission", params={"now": stamp(9), "format": "slocum"}, files=files)

    assert "num_waypoints" in post([*parts, ("keep_out", "plans/areas.geojson")]).text
    (desk / "areas.geojson").write_text(json.dumps(AREA))
    assert post(parts).json()["code"] == "bad_option"  # The service opens no file that a request names.


def test_a_station_passed_on_the_way_out_is_not_passed_on_the_way_back():
    """One dive goes over Back, and ends at Out."""
    route = plan([station("Out", 8.6), station("Back", 6)], eastward(2))
    assert [(each.name, each.passed) for each in route.stations] == [("Out", True), ("Back", False)]
    assert route.next_waypoints[-1].name == "Back"


def test_a_visit_earlier_in_the_dive_than_begins_does_not_count():
    route = plan([station("A", 6), station("B", 40)], eastward(2), begins=stamp(7.8))
    assert not route.stations[0].passed


def test_circling_at_a_held_station_is_no_visit_to_its_neighbour():
    """Each dive is long enough for a way to B and back."""
    log = fixes((0, 0, 0), (4, 4.3, 0), (8, 4.5, 0.2), (12, 4.2, -0.1), (16, 4.4, 0.1))
    route = plan([station("A", 4.3, hold_hours=6), station("B", 7.2), station("C", 40)], log)
    assert [each.passed for each in route.stations] == [True, False, False]
    assert route.next_waypoints[0].name == "B"


def test_a_last_surfacing_with_no_fix_is_noted():
    route = plan([station("A", 30)], fixes((0, 0, 0), (4, np.nan, np.nan)))
    assert route.fix_age_hours == 4
    assert "Left out 1 surfacing(s) with no fix." in route.notes


def test_a_station_stays_passed_when_the_glider_slows_down():
    log = eastward(6)
    turned = fixes((32, 29.92 + 1, 3.6))[0] | {"start": stamp(24), "u": 0, "v": 0}  # North, under water at A.
    slower = dives(40, own=0.15j, start=(turned["lat"], turned["lon"]), first=32)
    stations = [station("A", 31.9), station("B", 31, 100)]
    for later in (0, 5, 40):
        assert plan(stations, [*log, turned, *slower[:later]]).stations[0].passed


@pytest.mark.parametrize("glider", ["slocum", "seaglider"])
def test_the_pilot_is_told_when_a_hold_needs_the_next_file(glider):
    stations = [station("A", 10, hold_hours=24), station("B", 40)]
    route = plan(stations, fixes((0, 0, 0)), glider=glider)
    assert any(
        f"when the hold ends, at {route.stations[0].hold_until:%Y-%m-%d %H:%M}" in each for each in route.warnings
    )
    assert not any("hold ends" in each for each in plan(stations[:1], fixes((0, 0, 0)), glider=glider).warnings)


def test_a_leg_after_hourly_currents_end_does_not_depend_on_their_last_tide():
    def hours_to_b(count):
        hours = np.arange(count)
        u = np.broadcast_to(0.5 * np.cos(2 * np.pi * hours / 12.42)[:, None, None], (count, 11, 11)).astype("f4")
        tide = {"u": u, "v": 0 * u, "u_std": 0 * u + 0.02, "v_std": 0 * u + 0.02}
        tide |= {"time": np.datetime64(stamp(0)[:-1]) + hours.astype("m8[h]")}
        tide |= {"lat": np.linspace(-0.5, 0.5, 11), "lon": WEST + np.linspace(-0.4, 0.6, 11)}
        mission = {"stations": [station("A", 0, hold_hours=96), station("B", 29)]}
        return oceanahead.plan_mission(Field.of(**tide), mission, fixes((1, 0, -5)), now=stamp(2)).legs[-1].hours

    in_still_water = 26
    assert [hours_to_b(count) for count in (72, 75, 78, 81)] == pytest.approx([in_still_water] * 4, abs=1.5)


def test_the_answer_never_replaces_a_file_that_the_mission_names(desk):
    keep_out = desk / "plans" / "areas.geojson"
    before = keep_out.read_bytes()
    assert pilot("-o", str(keep_out), "--format", "geojson").exception.code == "bad_output"
    assert keep_out.read_bytes() == before


def test_current_and_route_take_logs_that_a_shell_has_spread(desk):
    ends = "--from", f"0,{WEST}", "--to", f"0,{WEST + 0.2}"
    for command in (["current", "download"], ["route", "download", *ends]):
        spread, whole = (
            CliRunner().invoke(app, [*command, "--now", stamp(9), "--format", "json", "--logs", *logs])
            for logs in (sorted(map(str, desk.glob("logs/*"))), ["logs"])
        )
        assert (spread.exit_code, spread.stdout) == (0, whole.stdout), spread.exception


@pytest.mark.parametrize("option", ["--wind", "--bathymetry", "--keep-out"])
@pytest.mark.parametrize("command", [["drift"], ["reach"], ["route", "--to", "0,-24"]], ids=lambda words: words[0])
def test_no_plan_replaces_one_of_its_inputs(desk, command, option):
    kept = "plans/areas.geojson"
    result = CliRunner().invoke(app, [*command, "download", "--from", f"0,{WEST}", option, kept, "-o", kept])
    assert result.exception.code == "bad_output"
