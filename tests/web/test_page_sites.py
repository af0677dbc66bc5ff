"""Sound speed, the track record, odd sites, keys, narrow screens, and a ship with no connection."""

import json
import re

import numpy as np
import pytest
import xarray as xr
from playwright.sync_api import expect

from tests.support import EXAMPLES, Server
from tests.web.browser import NARROW
from tests.web.fields import saved, stream


def test_the_profile_on_screen_is_the_one_that_is_downloaded(visit, api):
    tab = visit("/#sound").wait("sound")
    tab["#step"].fill("5")
    tab["#bottom"].fill("3000")
    name, text = tab.download("SVP")  # The click itself is what leaves the field.
    answer = api.get("/sites/simulated-sea/ssp", params={"steps": 5, "bottom_depth": 3000}).json()
    assert name == f"sound-speed_36.00N-40.00W_{answer['time'][-1][:10]}T0000Z.svp"
    assert text.count("Section") == 1
    depth, speed = np.array([line.split() for line in text.splitlines()[3:]], float).T
    assert depth[-1] == 3000
    assert speed == pytest.approx(np.interp(depth, answer["depth"], answer["sound_speed"][-1]), abs=0.02)
    expect(tab["#acoustics"]).to_contain_text(f"Channel axis{answer['acoustics'][-1]['channel_axis_depth']:,.0f} m")
    tab["#whole-profile"].press("ArrowUp")
    expect(tab["#sound-readout"]).to_contain_text(f"0 m · {answer['sound_speed'][-1][0]:.1f} m/s · 90% band")


def test_a_seabed_that_is_no_depth_or_too_shallow_gets_a_message_that_clears(visit):
    tab = visit("/#sound", refusals=1).wait("sound")
    for typed, message in (
        ("3km", "type its depth in metres"),
        ("abc", "type its depth in metres"),
        ("0", "Seabed: "),
        ("500", "The casts reach 2,000 m"),
    ):
        tab["#bottom"].fill(typed)
        tab["#bottom"].blur()
        expect(tab["#sound-view .figure-card"]).to_contain_text(message)
    tab["#bottom"].fill("")
    tab["#bottom"].blur()
    expect(tab["#acoustics"]).to_contain_text("Taken as the seabed2,000 m")
    expect(tab["#sound-view :is(.problem, .warning)"]).to_have_count(0)


def test_a_corrected_cast_is_shown_before_anything_is_saved(visit, api):
    profiles = json.loads((EXAMPLES / "profiles.json").read_text())
    api.post("/sites/bay/casts", json=profiles).raise_for_status()
    tab = visit("/?site=bay").wait("sound")
    _, before = tab.download("Bellhop")
    profiles["sound_speed"][-1] = [speed + 6 for speed in profiles["sound_speed"][-1]]
    api.post("/sites/bay/casts", json=profiles).raise_for_status()
    tab.downloads.clear()
    with tab.page.expect_response("**/casts?*"):
        tab.page.get_by_role("button", name="Bellhop").click()
        expect(tab["#unsaved"]).to_contain_text("Nothing was saved")
    assert tab.downloads == []
    assert tab.wait("sound").download("Bellhop")[1] != before


def test_dropped_casts_open_their_own_view_and_the_latest_is_drawn_as_measured(visit, real_data):
    tab = visit().wait()
    with tab.page.expect_response("**/inspect?task=ssp") as asked:
        tab.drop(real_data / "ssp/wod-bats.nc").wait("sound")
    latest = asked.value.json()["casts"][-1]
    measured = [depth for depth, speed in zip(latest["depth"], latest["sound_speed"], strict=True) if speed]
    assert measured[0] >= 300
    assert tab.download("ASVP")[0].endswith("Z.asvp")
    tab.page.get_by_role("link", name="Currents and routes").click()
    tab.wait(state="empty")


def test_one_cast_with_no_position_becomes_a_sonar_file_for_its_own_time(visit, tmp_path):
    rows = [f"2024-03-01T09:30Z,{depth},{1500 + depth / 10}" for depth in range(0, 41, 2)]
    (tmp_path / "cast.csv").write_text("\n".join(["time,depth,sound_speed", *rows]))
    tab = visit().wait().drop(tmp_path / "cast.csv").wait("sound")
    expect(tab["#sound-notes"]).to_contain_text("give “Time” as 2024-03-01")
    tab.page.get_by_role("textbox", name="Position").fill("36 30 N 40 15 W")
    tab["#sound-time"].fill(tab["#latest-cast-time"].get_attribute("value"))
    name, text = tab.download("ASVP")
    assert name == "sound-speed_36.50N-40.25W_2024-03-01T0930Z.asvp"
    depth, speed = np.loadtxt(text.splitlines()[1:]).T
    assert np.interp([0, 20, 40], depth, speed) == pytest.approx([1500, 1502, 1504], abs=0.3)


def test_the_position_picks_a_profile_from_a_models_field(visit, real_data):
    tab = visit("/#sound", refusals=1).wait("sound").drop(real_data / "files/fields/giops-ts.nc")
    expect(tab["#sound-status"]).to_contain_text("“Position”")
    tab["#sound-place"].fill("59.5, -28")
    tab["#sound-place"].blur()
    expect(tab.wait("sound")["#acoustics"]).to_contain_text(re.compile(r"Position59\.\d+°N 2[78]"))
    expect(tab["#latest-key"]).to_be_visible()


def test_dropped_casts_are_used_in_place_of_a_models_water(visit, real_data, tmp_path):
    rows = [f"2016-02-05T09:30Z,70,15,{depth},{1470 + depth / 10}" for depth in range(0, 41, 2)]
    (tmp_path / "cast.csv").write_text("\n".join(["time,lat,lon,depth,sound_speed", *rows]))
    tab = visit().wait().drop(real_data / "files/currents/polar-grid-3d.nc").drop(tmp_path / "cast.csv")
    tab.page.get_by_role("link", name="Sound speed").click()
    assert tab.wait("sound").download("ASVP")[1].splitlines()[1].startswith("0.00 1470.")


def test_a_dropped_seabed_is_the_chart_for_a_profile(visit, tmp_path):
    elevation = ("lat", "lon"), np.full((3, 3), -2500.0), {"units": "m"}
    xr.Dataset({"elevation": elevation}, {"lat": [35, 36, 37], "lon": [-41, -40, -39]}).to_netcdf(tmp_path / "gebco.nc")
    tab = visit("/#sound").wait("sound").drop(tmp_path / "gebco.nc")
    expect(tab["#acoustics"]).to_contain_text("Taken as the seabed2,500 m")
    tab["#sound-view summary"].click()
    tab["[name=run]"].select_option("loss")
    environment = tab.download("Bellhop")[1].splitlines()
    assert environment[4].endswith(" 2500.000")
    assert any(line.startswith("'I") for line in environment)


def test_a_clicked_place_gets_sound_speed_from_the_atlas(visit, tmp_path):
    tab = visit().wait().drop(saved(tmp_path / "stream.json", stream(0.1))).wait()
    tab.page.mouse.click(*tab.on_map(0.5, 0.5))
    tab["#sound-here"].click()
    expect(tab.wait("sound")["#sound-notes"]).to_contain_text("atlas")
    expect(tab["#acoustics"]).to_contain_text(re.compile("Valid at13 Mar 2024 12:00.*Taken as the seabed[345],"))


def test_the_address_and_the_screen_agree(visit, api):
    api.post("/sites/bay/currents", json=stream(0.1)).raise_for_status()
    tab = visit("/?site=no-such")
    expect(tab["#currents-view"]).to_contain_text("There is no site no-such")
    for site in ("bay", "simulated-sea"):
        tab["#source"].select_option(site)
    tab.page.go_back()
    expect(tab["#source"]).to_have_value("bay")
    expect(tab.wait()["#currents-view .origin strong"]).to_have_text("bay")
    expect(tab["#shallows-name"]).not_to_be_empty()
    api.delete("/sites/bay")
    tab.check_for_pushes()
    expect(tab["#currents-view"]).to_contain_text("There is no site bay")
    expect(tab["#map"]).to_be_hidden()


def test_the_track_record_gives_the_scoreboards_figures(visit, api):
    tab = visit("/#scores")
    scores = api.get("/sites/simulated-sea/skill").json()["scores"]
    for board, model, decimals in ((0, "ebb", 3), (1, "strata", 2)):
        row = next(row for row in scores if (row["model"], row["step"]) == (model, 2))
        cells = ["2", str(row["forecasts"]), *(f"{row[name]:.{decimals}f}" for name in ("rmse", "persistence_rmse"))]
        expect(tab[".board"].nth(board).locator("tbody tr").nth(1).locator("td")).to_contain_text(cells)
    expect(tab[".board > p"].last).to_contain_text(re.compile(r"^1 cast ahead, strata has typically been off by \d"))


def test_a_stale_site_with_casts_alone_and_no_scores_says_so(visit, api):
    api.post("/sites/old/casts", json=json.loads((EXAMPLES / "profiles.json").read_text())).raise_for_status()
    tab = visit().wait("sound")
    expect(tab["#sound-view .origin"]).to_contain_text("Stale")
    expect(tab["#sound-view .origin"]).not_to_contain_text("Simulated")
    for link, words in (("Currents and routes", "old has no currents yet"), ("Track record", "No scores yet")):
        tab.page.get_by_role("link", name=link).click()
        expect(tab["section:visible"]).to_contain_text(words)


def test_an_open_page_takes_up_a_sites_new_observations(visit, api):
    profiles = json.loads((EXAMPLES / "profiles.json").read_text())
    earlier = profiles | {name: profiles[name][:-1] for name in ("time", "sound_speed")}
    api.post("/sites/bay/casts", json=earlier).raise_for_status()
    tab = visit().wait("sound")
    expect(tab["#step-name"]).to_contain_text("1 Feb 2024")
    api.post("/sites/bay/casts", json=profiles).raise_for_status()
    tab.check_for_pushes()
    expect(tab["#step-name"]).to_contain_text("1 Mar 2024")


def test_the_page_asks_for_a_key_until_it_has_a_right_one(visit):
    key = "a-key-that-is-long-enough-0123456789"
    with Server(env={"OCEANAHEAD_API_KEYS": key, "OCEANAHEAD_LOG_LEVEL": "warning"}) as guarded:
        tab = visit(url=guarded.url, refusals=1)
        tab["#key"].fill("wrong")
        tab["#key"].press("Enter")
        expect(tab["#key-refused"]).to_be_visible()
        tab["#key"].fill(key)
        tab["#key"].press("Enter")
        tab.wait(state="empty").page.reload()
        tab.wait(state="empty")["#picker"].set_input_files(EXAMPLES / "profiles.json")
        tab.wait("sound")
        assert not any(key in address for address in tab.requests)


def test_no_view_is_wider_than_a_narrow_screen(visit):
    tab = visit(viewport=NARROW).wait()
    tab["[name=speed]"].fill("1")
    tab.plan("36, -40", "36.1, -39.8")
    for link, last in (("Currents", "#route"), ("Sound speed", "#acoustics dt"), ("Track record", ".board")):
        tab["nav"].get_by_role("link", name=link).click()
        expect(tab[last].first).to_be_visible()
        assert tab.page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]


def test_the_api_reference_renders_from_this_host_alone_and_a_sites_example_runs(visit):
    tab = visit("/docs")
    tab["[data-path='/sites/{name}/section']"].click()
    tab.page.get_by_role("button", name="Try it out").click()
    with tab.page.expect_response("**/sites/simulated-sea/section?*") as asked:
        tab.page.get_by_role("button", name="Execute").click()
    assert asked.value.ok


def test_the_page_may_load_nothing_from_elsewhere(http):
    for path in ("/", "/static/index.html"):
        policy = http.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert not any(source in policy for source in ("unsafe", "http", "*"))
