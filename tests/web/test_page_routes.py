"""From a dropped file or a site to the glider's file, which is always the route on screen."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from oceanahead.ocean.times import DAY
from tests.web.fields import FIRST_DAY, saved, stream

# A hundredth of a minute, to which the screen and a Seaglider's file round.
ROUNDING = 0.011 / 60


def on_demo(visit, **options):
    """The demo's currents change with the date, and this glider outruns them on any."""
    tab = visit(**options).wait()
    tab["[name=speed]"].fill("1")
    return tab


def degrees(written):
    whole, minutes = divmod(abs(float(written)), 100)
    return np.copysign(whole + minutes / 60, float(written))


def check_files_match_screen(tab):
    shown = np.array(tab.waypoints()[1:])
    name, text = tab.download("Slocum file")
    listed = text.split("<start:waypoints>")[1].split("<end:")[0].split()
    assert name == "goto_l10.ma"
    assert np.reshape([degrees(each) for each in listed], (-1, 2))[:, ::-1] == pytest.approx(shown, abs=ROUNDING)
    name, text = tab.download("Seaglider file")
    listed = re.findall(r"l(?:at|on)=(\S+)", text)
    assert name == "targets"
    assert np.reshape([degrees(each) for each in listed], (-1, 2)) == pytest.approx(shown, abs=ROUNDING)
    return text


def test_real_files_are_dropped_forecast_planned_on_and_downloaded(visit, real_data):
    tab = visit().wait()
    tab.drop("current", *sorted((real_data / "files/currents/glorys-daily").glob("*.nc")))
    expect(tab.wait()["#day-name"]).to_contain_text("15 Jan 2023")
    tab["#day"].fill("3")
    expect(tab["#day-name"]).to_contain_text("17 Jan 2023")
    tab["[name=depart]"].fill("2023-01-15 06:00")
    tab.plan("33 03 N 134 09 E", "33.25, 134.5")
    assert tab.waypoints()[0] == pytest.approx((33.05, 134.15))
    assert "Depart 2023-01-15 06:00 UTC" in check_files_match_screen(tab)
    expect(tab["#route-summary"]).to_contain_text(re.compile(r"80% range\d+ Jan \S+ to \d+ Jan"))
    expect(tab["#route-summary"]).to_contain_text("departs in the past")


def test_clicks_plan_on_a_site_and_any_edit_takes_the_route_away(visit):
    tab = on_demo(visit, refusals=1)
    for at in ((0.45, 0.6), (0.6, 0.45)):
        tab.page.mouse.click(*tab.on_map(*at))
    first = tab.waypoints()
    expect(tab["#route-summary"]).to_contain_text("not a nautical chart")
    check_files_match_screen(tab)

    tab["[name=speed]"].fill("1.2")
    expect(tab["#route-downloads"]).to_be_hidden()
    tab.page.mouse.move(*tab.on_map(0.6, 0.45))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.on_map(0.7, 0.45), steps=3)
    tab.page.mouse.up()
    assert tab.waypoints()[-1][1] > first[-1][1] + 0.2
    check_files_match_screen(tab)

    tab["[name=goal]"].fill("36, -42")
    tab["[name=goal]"].blur()
    expect(tab["#route-status .problem"]).to_contain_text("land")
    expect(tab["#route-downloads"]).to_be_hidden()


def test_a_route_is_planned_by_keyboard_alone(visit):
    tab = on_demo(visit)
    tab["#map"].focus()
    for key in ("ArrowDown", "Enter", "+", "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowUp", "Enter"):
        tab.page.keyboard.press(key)
    start, *_, goal = tab.waypoints()
    assert goal[0] > start[0]
    assert goal[1] > start[1]
    expect(tab["#readout"]).to_contain_text("m/s")


def test_a_route_follows_the_model_on_screen_and_keeps_out_of_areas(visit, tmp_path):
    tab = visit().wait()
    tab["#current-model"].select_option("persistence")
    tab.drop("current", saved(tmp_path / "stream.json", stream(0.2)))
    tab.wait().plan("10.5, 20.2", "10.5, 20.8")
    expect(tab["#route-summary .headline"]).to_contain_text("1 d 12 h")  # 65.6 km at 0.5 m/s.
    expect(tab["#route-summary"]).to_contain_text("gives no uncertainty")

    ring = [[20.45, 10.3], [20.55, 10.3], [20.55, 10.6], [20.45, 10.6], [20.45, 10.3]]
    tab["[name=keep_out]"].set_input_files(saved(tmp_path / "a.geojson", {"type": "Polygon", "coordinates": [ring]}))
    expect(tab["#route-summary"]).to_contain_text("Blocked")
    assert max(lat for lat, _ in tab.waypoints()) > 10.6
    check_files_match_screen(tab)

    tab["[name=keep_out]"].set_input_files(saved(tmp_path / "b.geojson", {"type": "Point", "coordinates": [20, 10]}))
    tab["#plan"].click()
    expect(tab["#route-status"]).to_contain_text("b.geojson cannot be read")
    expect(tab["#route"]).to_be_hidden()


def test_nothing_is_saved_if_a_push_has_changed_the_route(visit, api):
    api.post("/sites/bay/currents", json=stream(0.1)).raise_for_status()
    tab = visit("/?site=bay").wait()
    tab.plan("10.5, 20.2", "10.5, 20.8")
    before = check_files_match_screen(tab)
    expect(tab["#route-summary"]).to_contain_text("stale forecast")

    api.post("/sites/bay/currents", json=stream(0.4, first_day=FIRST_DAY + 11 * DAY, days=1)).raise_for_status()
    tab.downloads.clear()
    tab.page.get_by_role("button", name="Slocum file").click()
    expect(tab["#route-status"]).to_contain_text("Nothing was saved")
    assert tab.downloads == []
    assert check_files_match_screen(tab) != before


def test_each_risk_of_a_route_is_a_warning(visit, demo):
    tab = on_demo(visit)

    def with_risks(intercepted):
        # The planner seldom gives all of these at once, so they are written into a real answer.
        risks = {"wait_hours": 6.0, "failure_share": 0.125, "hours_beyond_forecast": 30.0}
        intercepted.fulfill(json=intercepted.fetch().json() | risks)

    tab.page.route(f"{demo.url}/plan/route*", with_risks)
    tab.plan("36, -40", "36.1, -39.8")
    expect(tab["#route-summary .warning"]).to_contain_text(["Hold at the start", "12.5%", "1 d 6 h", "nautical chart"])


def test_positions_are_read_as_people_type_them(visit):
    texts = {
        "36.5, -40.25": [36.5, -40.25],
        " 36.5 −40.25 ": [36.5, -40.25],
        "36°30.0′N 40°15.00′W": [36.5, -40.25],
        "36 30 s, 40 15 e": [-36.5, 40.25],
        "S0 30 W0 15": [-0.5, -0.25],
        "36°30'00\"N 40°07'30\"W": [36.5, -40.125],
        "36.5N 40.25W": [36.5, -40.25],
    } | dict.fromkeys(
        ["36,5", "36,5 40,25", "3630.0 -4015.0", "36 70 N 40 15 W", "40W 36N", "-36 N 40 W", "36.5 30 N 4 W"]
    )
    read = """async texts => {
        const { readPosition } = await import("./static/position.js");
        return texts.map(text => { try { return Object.values(readPosition(text)) } catch { return null } });
    }"""
    assert dict(zip(texts, visit().wait().page.evaluate(read, list(texts)), strict=True)) == texts
