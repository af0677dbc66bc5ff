"""The map shows the right values in the right places, whatever the layout."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from oceanahead.ocean.times import DAY
from tests.web.fields import FIRST_DAY, body, saved, saved_wind, stream

LAND = [0xC9, 0xBF, 0xA9]


def picture(tab):
    tab.next_frame()
    return tab["#map-field"].evaluate("canvas => canvas.toDataURL()")


def is_land(tab, right, down):
    pixel = "(c, [x, y]) => [...c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data]"
    # A line of the graticule darkens it a little.
    return tab["#map-field"].evaluate(pixel, [right, down])[:3] == pytest.approx(LAND, abs=20)


def show_as_it_is(visit, path, content):
    tab = visit().wait()
    tab["#current-model"].select_option("persistence")
    tab.drop(saved(path, content))
    return tab.wait()


def test_the_demo_is_drawn_on_first_load_and_says_that_it_is_simulated(visit):
    tab = visit().wait()
    expect(tab["#currents-view .origin"]).to_contain_text("Simulated data")
    expect(tab["#colour-bar"]).to_contain_text("Speed, m/s")
    assert "land" in tab.read_map(0.1, 0.5)
    assert is_land(tab, 0.1, 0.5)

    pictures = [picture(tab)]
    for control, choice in (("#level", "200 m"), ("#layer", "Uncertainty")):
        tab[control].select_option(label=choice)
        pictures.append(picture(tab.wait()))
    tab["#day"].fill("6")
    expect(tab["#day-name"]).to_contain_text("+6 h")
    assert len({*pictures, picture(tab)}) == 4


def test_values_under_the_pointer_are_the_apis_for_that_hour_and_depth(visit, api):
    tab = visit().wait()
    tab["#day"].fill("4")
    for choice, query, level in (("Mean, 0–1,000 m", {"depth_average": 1000}, 0), ("200 m", {}, 1)):
        tab["#level"].select_option(label=choice)
        text = tab.wait().read_map(0.6, 0.4)
        lat, west, u, u_std, v, v_std = map(
            float, re.search(r"([\d.]+)°N ([\d.]+)°W.*east (\S+) ± (\S+), north (\S+) ± (\S+)", text).groups()
        )
        cell = api.get("/sites/simulated-sea/current", params={"steps": 1, "lat": lat, "lon": -west} | query).json()
        expected = [np.ravel(cell[name][3])[level] for name in ("u", "u_std", "v", "v_std")]
        assert [u, u_std, v, v_std] == pytest.approx(expected, abs=0.0051)


@pytest.mark.parametrize("lon", [[178.5, 179.5, -179.5, -178.5], [181.5, 180.5, 179.5, 178.5]])
def test_a_grid_with_falling_latitude_across_the_dateline_is_drawn_north_up_in_one_piece(visit, tmp_path, lon):
    lat, east = np.array([1.5, 0.5, -0.5, -1.5])[:, None], np.array(lon) % 360 - 180
    u = np.where((lat > 0) & (east < 0), np.nan, 0.2 * np.sign(east))
    v = np.broadcast_to(0.1 * np.sign(lat), u.shape)
    tab = show_as_it_is(visit, tmp_path / "dateline.json", body(u, v, lat=lat[:, 0], lon=np.array(lon)))
    assert re.search(r"°N 17\S+°W .* towards 063° · east 0.20, north 0.10$", tab.read_map(0.7, 0.2))
    assert re.search(r"°S 17\S+°E .* towards 243° · east -0.20, north -0.10$", tab.read_map(0.35, 0.8))
    assert "land" in tab.read_map(0.35, 0.2)
    assert [is_land(tab, *at) for at in ((0.35, 0.2), (0.7, 0.2), (0.35, 0.8))] == [True, False, False]
    expect(tab["#layer option[value=uncertainty]"]).to_be_disabled()


def test_points_and_moorings_are_drawn_and_offer_no_route(visit, tmp_path):
    points = body([0.1, 0.3, np.nan], [0, 0, np.nan], lat=np.array([50, 51, 50.5]), lon=np.array([-5, -3, -4.0]))
    tab = show_as_it_is(visit, tmp_path / "points.json", points)
    assert tab.read_map(0.7, 0.25).startswith("51°N 3°W · 0.30 m/s")
    expect(tab["#route-hint"]).to_contain_text("needs currents on a grid")
    expect(tab["#plan"]).to_be_disabled()

    tab.replace_currents(saved(tmp_path / "mooring.json", body([0.1, 0.5], [0, 0], depth=np.array([400, 20.0]))))
    assert tab.wait().read_map(0.1, 0.2).startswith("13 Mar, 20 m · 0.50 m/s")
    assert tab.read_map(0.95, 0.8).startswith("22 Mar, 400 m · 0.10 m/s")
    tab["#level"].select_option("average")
    assert "0.31 m/s" in tab.wait().read_map(0.5, 0.5)

    tab.replace_currents(saved(tmp_path / "bare.json", body([0.1, 0.5], [0, 0])))
    assert "Point 2 · 0.50 m/s" in tab.wait().read_map(0.5, 0.8)


def test_a_late_answer_does_not_replace_a_newer_one(visit, tmp_path):
    tab = show_as_it_is(visit, tmp_path / "first.json", stream(0.1))
    # Holds the next forecast back until the test lets it go, and keeps the page from aborting it.
    tab.page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (url, options) => {
            if (!url.startsWith("predict/")) return real(url, options);
            window.fetch = real;
            const answer = await real(url, {...options, signal: null});
            await new Promise(resume => window.release = resume);
            return answer;
        };
    }""")
    tab.replace_currents(saved(tmp_path / "slow.json", stream(0.2)))
    expect(tab["#map"]).to_be_hidden()
    tab.replace_currents(saved(tmp_path / "last.json", stream(0.3)))
    tab.wait().page.evaluate("""async () => {
        while (!window.release) await new Promise(resume => setTimeout(resume, 20));
        release();
        await new Promise(resume => setTimeout(resume, 300));
    }""")
    assert "0.30 m/s" in tab.read_map(0.5, 0.5)


def test_a_later_drop_adds_to_the_earlier_or_may_replace_it(visit, tmp_path):
    tab = visit(refusals=1).wait().drop(saved(tmp_path / "early.json", stream(0.1)))
    expect(tab.wait()["#day-name"]).to_contain_text("13 Mar")
    tab.drop(saved(tmp_path / "late.json", stream(0.1, first_day=FIRST_DAY + 12 * DAY, days=2)), until_listed=False)
    expect(tab["#day-name"]).to_contain_text("15 Mar")
    elsewhere = body([0.1, 0.3], [0, 0], lat=np.array([50, 51.0]), lon=np.array([-5, -3.0]))
    tab.drop(saved(tmp_path / "elsewhere.json", elsewhere), until_listed=False)
    tab.page.get_by_role("button", name="Use only the files opened last").click()
    assert tab.wait().read_map(0.7, 0.25).startswith("51°N 3°W")


def test_the_keyboards_place_outlasts_a_change_of_time(visit):
    tab = visit().wait()
    for key in ("Shift+ArrowRight", "Shift+ArrowUp"):
        tab["#map"].press(key)
    tab.next_frame()
    place = tab["#readout"].inner_text().split(" · ")[0]
    tab["#day"].press("ArrowRight")
    for key in ("ArrowLeft", "ArrowRight"):
        tab["#map"].press(key)
    tab.next_frame()
    assert tab["#readout"].inner_text().startswith(place)


def test_a_bad_files_message_is_shown_and_its_name_stays_text(visit, tmp_path):
    name = "<img src=x onerror=alert(1)>.csv"
    (tmp_path / name).write_text("time,<b>colour</b>\n2024-03-01,blue\n")
    tab = visit(refusals=1).wait().drop(tmp_path / name)
    expect(tab["#shelf .problem"]).to_contain_text(name)
    tab.page.get_by_role("button", name="Read as currents").click()
    expect(tab["#currents-status .problem"]).to_contain_text(name)
    expect(tab["main img, main b"]).to_have_count(0)


def test_a_message_that_asks_for_units_leads_to_the_field_for_them(visit, real_data, tmp_path):
    tab = visit(refusals=2).wait()
    tab["#current-model"].select_option("persistence")
    tab.drop(real_data / "files/currents/rtofs-no-units.nc")
    expect(tab["#currents-status"]).to_contain_text("no units")
    expect(tab["[name=units]"]).to_be_focused()
    tab.page.keyboard.type("m/s\n")
    expect(tab.wait()["[name=units]"]).to_have_value("m/s")

    tab["[name=box]"].fill("north")
    tab["[name=box]"].press("Enter")
    expect(tab["#currents-status .problem"]).to_contain_text("Box: write it as south, west, north, east")

    tab.replace_currents(saved(tmp_path / "other.json", stream(0.1)))
    expect(tab.wait()["[name=units]"]).to_have_value("")


def test_a_folder_is_opened_and_wind_does_not_replace_currents_of_its_name(visit, tmp_path):
    for folder in ("sea/downloads", "wind"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "sea/.DS_Store").write_bytes(b"\0")
    rows = [f"{FIRST_DAY + DAY * number}Z,0.1,0" for number in range(12)]
    (tmp_path / "sea/downloads/bay.csv").write_text("\n".join(["time,u (m/s),v (m/s)", *rows]))
    tab = visit().wait().drop(tmp_path / "sea", until_listed=False)
    expect(tab["#day-name"]).to_contain_text("13 Mar 2024")
    with tab.page.expect_response("**/predict/current?*"):
        tab.drop(saved_wind(tmp_path / "wind/bay.csv"))
    expect(tab.wait()[".chip"]).to_have_text(["Currentsbay.csv✕", "Windbay.csv✕"])
    tab["#source"].select_option("simulated-sea")
    expect(tab.wait()[".chip"].last).to_contain_text("not used with a site")


def test_water_of_unknown_depth_does_not_pass_for_deep(visit, real_data):
    tab = visit().wait().drop(real_data / "files/currents/florida-runs/run-2026-07-09.nc")
    expect(tab["#unsounded-key"]).to_be_visible()
    expect(tab["#currents-notes"]).to_contain_text("relief has land")
    readings = [tab.read_map(right, 0.3) for right in np.arange(0.5, 0.7, 0.02)]
    assert any("depth unknown" in text for text in readings)


def test_an_empty_folder_and_a_file_over_the_limit_are_refused_before_any_upload(visit, tmp_path):
    tab = visit().wait().drop(tmp_path, until_listed=False)
    expect(tab["#files-status"]).to_contain_text("holds no files")
    with (tmp_path / "huge.nc").open("wb") as file:
        file.truncate(129 * 2**20)
    expect(tab.drop(tmp_path / "huge.nc", until_listed=False)["#files-status"]).to_contain_text("128 MiB")
    assert not any(address.endswith("/inspect?") for address in tab.requests)
