"""From a dropped file or a site to the glider's file, which is always the route on screen."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from oceanahead.ocean.times import DAY, HOUR
from tests.support import wait_until
from tests.web.browser import NARROW
from tests.web.fields import FIRST_DAY, saved, saved_wind, stream

# A hundredth of a minute, to which the screen and a Seaglider's file round.
ROUNDING = 0.011 / 60


def on_stream(visit, tmp_path, **options):
    """An even 0.2 m/s eastward over a degree of the open Atlantic."""
    tab = visit(**options).wait()
    tab["#current-model"].select_option("persistence")
    tab.drop(saved(tmp_path / "stream.json", stream(0.2))).wait()
    tab["[name=depart]"].fill("2024-03-13 00:00")
    return tab


def box(south, north):
    return {"type": "Polygon", "coordinates": [[[-39.55, south], [-39.45, south], [-39.45, north], [-39.55, north]]]}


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
    listed = re.findall(r"\bl(?:at|on)=(\S+)", text)
    assert name == "targets"
    assert np.reshape([degrees(each) for each in listed], (-1, 2)) == pytest.approx(shown, abs=ROUNDING)
    return text


def test_real_files_are_dropped_forecast_planned_on_and_downloaded(visit, real_data):
    tab = visit().wait()
    tab.drop(*sorted((real_data / "files/currents/glorys-daily").glob("*.nc")))
    expect(tab.wait()["#day-name"]).to_contain_text("15 Jan 2023")
    tab["#day"].fill("3")
    expect(tab["#day-name"]).to_contain_text("17 Jan 2023")
    tab.plan("33 03 N 134 09 E", "33.25, 134.5")
    expect(tab.page.get_by_role("button", name="Slocum file")).to_be_disabled()
    expect(tab["#route-summary .problem"]).to_contain_text("“Depart”")
    tab["[name=depart]"].fill("2023-01-15 06:00")
    tab.plan("33 03 N 134 09 E", "33.25, 134.5")
    assert tab.waypoints()[0] == pytest.approx((33.05, 134.15))
    assert "Depart 2023-01-15 06:00 UTC" in check_files_match_screen(tab)
    expect(tab["#route-summary"]).to_contain_text(re.compile(r"80% range\d+ Jan \S+ to \d+ Jan"))
    expect(tab["#route-summary"]).to_contain_text("departs in the past")


def test_clicks_plan_through_named_stations_and_any_edit_takes_the_route_away(visit, tmp_path):
    tab = on_stream(visit, tmp_path)
    for at in ((0.4, 0.6), (0.6, 0.45)):
        tab.page.mouse.click(*tab.on_map(*at))
    first = tab.waypoints()
    expect(tab["#route-summary"]).to_contain_text("not a nautical chart")

    tab["[name=speed]"].fill("1.2")
    expect(tab["#route-downloads"]).to_be_hidden()
    tab.page.mouse.move(*tab.on_map(0.6, 0.45))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.on_map(0.7, 0.45), steps=3)
    tab.page.mouse.up()
    assert tab.waypoints()[-1][1] > first[-1][1] + 0.1

    tab["#add-stop"].click()
    tab[".stop .name"].nth(1).fill("Buoy")
    tab.page.mouse.click(*tab.on_map(0.5, 0.2))
    expect(tab["#route-details"]).to_contain_text("Buoy")
    assert "Buoy" in check_files_match_screen(tab)


def test_two_quick_clicks_give_two_files(visit, tmp_path):
    tab = on_stream(visit, tmp_path)
    tab.plan("10.5, -39.8", "10.5, -39.2")
    expect(tab["#route-summary .headline"]).to_contain_text("1 d 12 h")  # 65.6 km at 0.5 m/s.
    tab.page.evaluate(
        "for (const button of [...document.querySelectorAll('#route-downloads button')].slice(0, 3)) button.click()"
    )
    wait_until(lambda: tab.next_frame() or len(tab.downloads) == 3)
    names = {file.suggested_filename for file in tab.downloads}
    assert names == {"goto_l10.ma", "targets", "route_10.50N-39.80W_2024-03-13T0000Z.kml"}


def test_a_route_is_planned_by_keyboard_alone(visit, tmp_path):
    tab = on_stream(visit, tmp_path)
    tab["#map"].focus()
    for key in ("ArrowDown", "Enter", "+", "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowUp", "Enter"):
        tab.page.keyboard.press(key)
    start, *_, goal = tab.waypoints()
    assert goal[0] > start[0]
    assert goal[1] > start[1]


def test_keep_out_areas_are_dropped_edited_and_drawn(visit, tmp_path):
    tab = on_stream(visit, tmp_path, refusals=1)
    tab.plan("10.5, -39.8", "10.5, -39.2")
    tab.waypoints()
    tab.drop(saved(tmp_path / "areas.geojson", box(10.2, 10.6)))
    expect(tab["#route-summary"]).to_contain_text("Blocked")
    assert max(lat for lat, _ in tab.waypoints()) > 10.6
    check_files_match_screen(tab)

    tab["#picker"].set_input_files(saved(tmp_path / "areas.geojson", box(10.4, 10.9)))
    expect(tab["#route-details"]).to_contain_text(re.compile(r"10°2[0-3]\.\d\d′N"))
    assert max(lat for lat, _ in tab.waypoints()) < 10.6
    check_files_match_screen(tab)

    swapped = {"type": "Polygon", "coordinates": [[corner[::-1] for corner in box(10.2, 10.6)["coordinates"][0]]]}
    tab.drop(saved(tmp_path / "areas.geojson", swapped))
    expect(tab["#route-status .problem"]).to_contain_text("longitude")

    (tmp_path / "areas.geojson").write_text("not what it was")
    tab.drop(tmp_path / "areas.geojson")
    expect(tab["#route-summary"]).to_contain_text("Not understood, and so not used: areas.geojson")

    tab.page.get_by_role("button", name="Remove: Not understood").click()
    tab["#draw-keep-out"].click()
    for corner in ((0.5, 0.3), (0.55, 0.3), (0.55, 0.6), (0.5, 0.6)):
        tab.page.mouse.click(*tab.on_map(*corner))
    tab["#plan"].click()
    expect(tab["#route-status .problem"]).to_contain_text("Finish the keep-out area")
    tab["#draw-keep-out"].click()
    expect(tab["#route-summary"]).to_contain_text("Blocked")
    tab["#erase-keep-out"].click()
    expect(tab["#route-summary"]).to_contain_text(re.compile(r"Direct track1 d 12 h"))


@pytest.mark.parametrize("line", ["1030.000 N -3948.000 E", "-3948.0000 1030.0000"])
def test_a_gliders_own_position_can_be_pasted(visit, tmp_path, line):
    tab = on_stream(visit, tmp_path)
    tab.plan(line, "10.5, -39.2")
    assert tab.waypoints()[0] == pytest.approx((10.5, -39.8))


def test_nothing_is_saved_if_a_push_has_changed_the_route_and_the_form_stays(visit, api):
    api.post("/sites/bay/currents", json=stream(0.1)).raise_for_status()
    tab = visit("/?site=bay").wait()
    tab["[name=depart]"].fill("2024-03-13 06:00")
    tab["#day"].fill("4")
    tab.plan("10.5, -39.8", "10.5, -39.2")
    before = check_files_match_screen(tab)
    expect(tab["#route-summary"]).to_contain_text("stale forecast")

    api.post("/sites/bay/currents", json=stream(0.2, first_day=FIRST_DAY + 11 * DAY, days=1)).raise_for_status()
    tab.downloads.clear()
    with tab.page.expect_response("**/plan/route?"):
        tab.page.get_by_role("button", name="Slocum file").click()
        expect(tab["#unsaved"]).to_contain_text("Nothing was saved")
    assert tab.downloads == []
    assert check_files_match_screen(tab) != before

    for site in ("simulated-sea", "bay"):
        tab["#source"].select_option(site)
        expect(tab.wait()["[name=goal]"]).to_have_value("10.5, -39.2" if site == "bay" else "")
    expect(tab["[name=depart]"]).to_have_value("2024-03-13 06:00")
    expect(tab["#day"]).to_have_value("4")


def test_the_demo_glider_is_piloted_from_its_last_fix(visit, api):
    tab = visit().wait()
    expect(tab["#glider"]).to_contain_text("Error of these currents")
    last_fix = [float(cell) for cell in api.get("/simulated-glider.csv").text.splitlines()[-1].split(",")[2:4]]
    tab["[name=speed]"].fill("0.6")
    tab["[name=goal]"].fill(f"{last_fix[0] + 0.1:.3f}, {last_fix[1] + 0.3:.3f}")
    tab["#plan"].click()
    assert tab.waypoints()[0] == pytest.approx(last_fix, abs=ROUNDING)
    check_files_match_screen(tab)

    tab["[name=hours]"].fill("24")
    for button, words in (("If it drifts", "50% and 90%"), ("Where it can get", "get in 1 d from")):
        tab.page.get_by_role("button", name=button).click()
        expect(tab["#outlook"]).to_contain_text(words)
    assert tab.download("Areas as GeoJSON")[0].startswith("reach_")

    tab["#show-section"].click()
    expect(tab["#section-picture"]).to_be_visible()
    expect(tab["#section-dialog"]).to_contain_text("Simulated data")


def with_logs(tab, tmp_path, times):
    """A glider that has come east along 10.5 N, and is now at 39.8 W."""
    rows = [
        f"{time - 4 * HOUR}Z,{time}Z,10.5,{-39.8 - 0.05 * back:.2f},0.2,0" for back, time in enumerate(reversed(times))
    ]
    (tmp_path / "logs.csv").write_text("\n".join(["start,time,lat,lon,u,v", *reversed(rows)]))
    expect(tab.drop(tmp_path / "logs.csv")["#glider"]).to_contain_text("10.5°N 39.8°W")


def test_a_past_mission_is_replayed_and_says_what_its_file_leaves_out(visit, tmp_path):
    tab = on_stream(visit, tmp_path, refusals=1)
    with_logs(tab, tmp_path, np.datetime64("2024-03-12T12:00", "s") + 4 * HOUR * np.arange(3))
    tab["#add-stop"].click()
    tab[".stop .position"].nth(1).fill("10.5, -39.85")
    tab["[name=goal]"].fill("10.6, -39.4")
    tab["[name=goal]"].blur()
    expect(tab["#route-status .problem"]).to_contain_text("give “Present time”")
    tab["#mission summary"].click()
    tab["[name=now]"].fill("2024-03-12 21:00")
    tab["[name=now]"].blur()
    expect(tab["#route-summary"]).to_contain_text("at Station 1 already")
    expect(tab["#route-summary"]).to_contain_text("To use persistence, type the start")
    check_files_match_screen(tab)

    with tab.page.expect_response("**/plan/mission?") as asked:
        tab.drop(saved_wind(tmp_path / "wind.csv"))
    assert any("wind" in note for note in asked.value.json()["notes"])


def test_logs_in_a_zone_ahead_of_utc_are_refused_not_planned_from_an_older_fix(visit, tmp_path):
    tab = visit(refusals=2).wait()
    with_logs(tab, tmp_path, np.datetime64("now", "s") + 4 * HOUR * np.arange(-1, 2))
    tab["[name=goal]"].fill("36, -40")
    tab["[name=goal]"].blur()
    expect(tab["#route-status .problem"]).to_contain_text("Check that the logs' times are UTC")


def test_a_risky_plan_is_refused_once_and_the_pilot_can_accept_it(visit, tmp_path):
    tab = on_stream(visit, tmp_path)
    tab["#mission summary"].click()
    tab["[name=sea_error]"].fill("0.4")
    tab["[name=max_risk]"].fill("0.01")
    tab.plan("10.5, -39.8", "10.5, -39.5")
    expect(tab["#route-summary .problem"]).to_contain_text("“Most risk”")
    expect(tab.page.get_by_role("button", name="Slocum file")).to_be_disabled()
    assert tab["#route"].inner_text().count("does not arrive") == 1
    tab["[name=max_risk]"].fill("1")
    tab["[name=max_risk]"].blur()
    check_files_match_screen(tab)


def test_the_planners_shallows_are_marked_and_refused(visit):
    tab = visit(refusals=1).wait()
    tab["#mission summary"].click()
    tab["[name=min_depth]"].fill("400")
    tab["[name=min_depth]"].blur()
    expect(tab["#shallows-key"]).to_have_text("Shallower than 400 m")
    tab["#layer"].select_option("seabed")
    expect(tab["#colour-bar"]).to_contain_text("Depth of water")
    readings = {right: tab.read_map(right, 0.3) for right in np.arange(0.1, 0.4, 0.01)}
    right = next(right for right, text in readings.items() if " 200 m deep" in text)
    tab.page.mouse.click(*tab.on_map(right, 0.3))
    expect(tab["#route-status .problem"]).to_contain_text("“Least depth” is 400 m")


def test_on_a_phone_a_tap_only_reads_and_the_goal_drags_down(visit, tmp_path):
    tab = on_stream(visit, tmp_path, viewport=NARROW)
    tab.touch(tab.on_map(0.45, 0.5))
    expect(tab["#readout"]).to_contain_text("0.20 m/s")
    expect(tab["[name=start]"]).to_have_value("")
    tab.page.get_by_role("button", name="Set as start").click()
    tab.touch(tab.on_map(0.7, 0.3))
    tab.page.get_by_role("button", name="Set as goal").click()
    goal = tab.waypoints()[-1]
    tab.touch(*(tab.on_map(0.7, down) for down in (0.3, 0.4, 0.5, 0.6)))
    assert tab.waypoints()[-1][0] < goal[0] - 0.2

    tab["[name=goal]"].fill("the harbour")
    tab["#map"].scroll_into_view_if_needed()
    tab["[name=goal]"].dispatch_event("change")
    expect(tab["#route-status .problem"]).to_be_in_viewport()
