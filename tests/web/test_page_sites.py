"""Sound speed, the track record, odd sites, keys, narrow screens, and a ship with no connection."""

import json

from playwright.sync_api import expect

from tests.support import EXAMPLES, Server
from tests.web.browser import NARROW


def test_the_profile_on_screen_is_the_one_that_is_downloaded(visit, api):
    tab = visit("/#sound").wait("sound")
    tab["#step"].fill("5")
    tab["#bottom"].fill("3000")
    tab["#bottom"].blur()
    expect(tab["#acoustics"]).to_contain_text("3,000 m")
    expect(tab["#extended-key"]).to_be_visible()
    asked = {"steps": 5, "bottom_depth": 3000}
    answer = api.get("/sites/simulated-sea/ssp", params=asked).json()
    expect(tab["#acoustics"]).to_contain_text(f"Channel axis{answer['acoustics'][-1]['channel_axis_depth']:,.0f} m")
    tab["#whole-profile"].press("ArrowUp")
    expect(tab["#sound-readout"]).to_contain_text(f"0 m · {answer['sound_speed'][-1][0]:.1f} m/s · 90% band")
    written = api.get("/sites/simulated-sea/ssp", params=asked | {"format": "bellhop"}).text
    assert tab.download("Bellhop") == ("forecast.env", written)


def test_real_casts_dropped_as_currents_are_one_click_from_a_forecast(visit, real_data):
    tab = visit(refusals=1).wait()
    tab.drop("current", real_data / "files/casts/2902696_prof.nc")
    tab.page.get_by_role("button", name="Read as casts instead").click()
    expect(tab.wait("sound")["#step-name"]).to_contain_text("Jun 2017")
    assert tab.download("ASVP")[0] == "forecast.asvp"
    tab.page.get_by_role("link", name="Currents and routes").click()
    tab.wait(state="empty")


def test_the_track_record_gives_the_scoreboards_figures(visit, api):
    tab = visit("/#scores")
    scores = api.get("/sites/simulated-sea/skill").json()["scores"]
    for board, model, decimals in ((0, "gyre", 3), (1, "strata", 2)):
        row = next(row for row in scores if (row["model"], row["step"]) == (model, 2))
        cells = ["2", str(row["forecasts"]), *(f"{row[name]:.{decimals}f}" for name in ("rmse", "persistence_rmse"))]
        expect(tab[".board"].nth(board).locator("tbody tr").nth(1).locator("td")).to_contain_text(cells)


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
    tab.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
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
        tab.wait(state="empty")["#ssp-picker"].set_input_files(EXAMPLES / "profiles.json")
        tab.wait("sound")
        assert not any(key in address for address in tab.requests)


def test_no_view_is_wider_than_a_narrow_screen(visit):
    tab = visit(viewport=NARROW).wait()
    tab["[name=speed]"].fill("1")
    for at in ((0.5, 0.55), (0.7, 0.4)):
        tab.page.touchscreen.tap(*tab.on_map(*at))
    for link, last in (("Currents", "#route"), ("Sound speed", "#acoustics dt"), ("Track record", ".board")):
        tab["nav"].get_by_role("link", name=link).click()
        expect(tab[last].first).to_be_visible()
        assert tab.page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]


def test_the_api_reference_renders_from_this_host_alone(visit):
    expect(visit("/docs").page.get_by_text("/predict/current", exact=True).first).to_be_visible()


def test_the_page_may_load_nothing_from_elsewhere(http):
    for path in ("/", "/static/index.html"):
        policy = http.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert not any(source in policy for source in ("unsafe", "http", "*"))
