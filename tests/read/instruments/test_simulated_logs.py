import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from oceanahead.errors import InvalidInput, OceanAheadError, UnsupportedFormat
from oceanahead.ocean.casts import unstack
from oceanahead.read.inputs import read_profiles
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from tests.read.instruments import simulated_logs as logs
from tests.read.instruments.simulated_logs import AML_ROW, DOWN, LAT, LON, MIDAS_ROW, TEXTS, TIME, rows, water


def read(content, name="cast.txt", **options):
    content = content.encode() if isinstance(content, str) else content
    return read_profiles([Source(name, content)], ReadOptions(**options))


def assert_is_the_cast(profiles, within=0.05):
    assert profiles.time.tolist() == [TIME.item()]
    assert_allclose(profiles.depth, DOWN, atol=0.03)
    assert_allclose(profiles.sound_speed[0], water(DOWN)["v"], atol=within)


SAVED_AS = {
    "written": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "with empty rows": lambda text: text.replace("\n", "\n\n").encode("utf-8-sig"),
    "with unbreakable spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "in capitals": lambda text: text.upper().encode(),
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("name", TEXTS)
def test_each_format_gives_the_cast(name, saved):
    profiles = read(SAVED_AS[saved](TEXTS[name]), name)
    assert_is_the_cast(profiles)
    assert (profiles.lat, profiles.lon) == ((LAT, LON) if name in logs.WITH_POSITION else (None, None))


def test_an_rsk_database_is_read_and_a_cut_one_is_named():
    assert_is_the_cast(read(logs.rsk(), "logger.rsk", position=(LAT, LON)))
    with pytest.raises(InvalidInput, match=r"RBR logger's \.rsk, damaged or cut short"):
        read(logs.rsk()[:6000], "logger.rsk")


def test_a_mini_ctd_asks_what_its_third_column_is():
    with pytest.raises(InvalidInput, match="conductivity or salinity"):
        read(logs.MINI_CTD, position=(LAT, LON))
    assert_is_the_cast(read(logs.MINI_CTD, position=(LAT, LON), units="mS/cm"))


def test_raw_data_is_named():
    with pytest.raises(UnsupportedFormat, match=r"Sea-Bird instrument's raw data. Convert it to \.cnv"):
        read("* Sea-Bird SBE19plus Data File:\n*END*\n06B1C60A586C\n", "cast.hex")


@pytest.mark.parametrize("name", TEXTS)
def test_a_file_cut_in_a_row_on_the_way_down_says_what_it_is(name):
    lines = TEXTS[name].split("\n")
    *before, last = lines[: -50 if len(lines) > 79 else -15]
    with pytest.raises(InvalidInput, match=r"seems to be an? .*, cut short"):
        read("\n".join([*before, last.rstrip()[:-2]]), name)


def test_a_file_cut_on_the_way_up_loses_nothing():
    profiles = read(TEXTS["log.aml"][:-9])
    assert_is_the_cast(profiles)
    assert "cut short on the way up" in " ".join(profiles.notes)


def test_a_cell_that_is_no_number_is_named_with_its_line():
    with pytest.raises(InvalidInput, match="line 4: 'fast' under 'sound_speed'"):
        read(TEXTS["cast.vel"].replace(f"3.0 {water([3])['v'][0]:.2f}", "3.0 fast"))


def test_options_settle_the_date():
    assert "day first" in " ".join(read(TEXTS["cast.pro"]).notes)
    assert str(read(TEXTS["cast.pro"], date_order="mdy").time[0]) == "2024-05-03T12:30:00"
    assert str(read(TEXTS["cast.vel"].replace("03/05/", "25/03/")).time[0]) == "2024-03-25T12:30:00"
    with pytest.raises(InvalidInput, match="day or month first"):
        read(resaved := TEXTS["rbr_data.txt"].replace("2024-03-05", "03/05/2024"))
    assert_is_the_cast(read(resaved, date_order="mdy"))
    assert_is_the_cast(read(TEXTS["slots.csv"].replace("\n2024-03-05,", "\n05/03/2024,")))
    undated = "FTP NEW\n" + rows("{d:.1f} {v:.2f}", DOWN)
    with pytest.raises(InvalidInput, match="cast_time"):
        read(undated)
    assert_is_the_cast(read(undated, cast_time="2024-03-05T12:30"))


@pytest.mark.parametrize(("offset", "options", "kept"), [(1, {}, 0), (1, {"prefer_measured": True}, 1), (9, {}, 9)])
def test_the_measured_speed_is_kept_if_asked_for_or_far_from_the_computed(offset, options, kept):
    samples = water(DOWN)
    profiles = read(logs.aml(rows(AML_ROW, samples=samples | {"v": samples["v"] + offset})), **options)
    assert_allclose(profiles.sound_speed[0], samples["v"] + kept, atol=0.05)


@pytest.mark.parametrize("text", [lambda body: logs.aml(body(AML_ROW)), lambda body: logs.midas(body(MIDAS_ROW))])
def test_fresh_water_has_its_own_depth(text):
    samples = water(DOWN, salinity=0.1)
    profiles = read(text(lambda row: rows(row, samples=samples)))
    assert profiles.depth[-1] == pytest.approx(1e4 * samples["p"][-1] / (999.2 * 9.805), rel=0.003)
    assert_allclose(profiles.sound_speed[0], samples["v"], atol=0.05)


def test_one_dip_is_one_cast_whatever_surrounds_it():
    deck, soak, seabed = np.zeros(30), np.r_[1:9, [8.5] * 40, 8:0:-1] + 0.1, 40 + 0.04 * np.sin(np.arange(60))
    depth = np.concatenate([deck, soak, DOWN[:20], [19.2, 18.7, 19.5], DOWN[20:], seabed, DOWN[::-1], deck])
    samples = water(depth)
    samples["v"][depth == 0] = 0
    samples["v"][-130:-70] -= 20
    samples["p"][-50] = 900
    assert_is_the_cast(read(logs.midas(rows(MIDAS_ROW, samples=samples))))


def test_each_dip_of_a_long_log_is_a_cast_at_its_own_time():
    dips = [np.r_[0.5, 1:bottom, bottom:0:-1, 0.6] for bottom in (40, 12, 33)]
    seconds = np.concatenate([3600 * hour + np.arange(len(dip)) for hour, dip in enumerate(dips)])
    casts = unstack(read(logs.midas(rows(MIDAS_ROW, np.concatenate(dips), seconds))))
    assert [cast.time for cast in casts] == [TIME, TIME + 3600, TIME + 7200]
    assert_allclose([cast.depth[-1] for cast in casts], [40, 12, 33], atol=0.03)


def test_a_cast_logged_only_on_the_way_up_is_read():
    assert_is_the_cast(read(logs.midas(rows(MIDAS_ROW, DOWN[::-1]))))


def test_a_sensor_still_warm_from_the_deck_is_left_out():
    samples = water(np.r_[0.25:10:0.25, 10:0:-0.25])
    samples["v"][:3] += [40, 15, 5]
    assert read(logs.midas(rows(MIDAS_ROW, samples=samples))).depth[0] == pytest.approx(1, abs=0.01)


def test_a_conductivity_cell_that_is_filling_or_in_the_mud_is_left_out():
    samples = water(np.arange(0.5, 20.1, 0.5))
    samples["s"][0] /= 2
    samples["s"][-3:] -= 4
    header = TEXTS["castaway.csv"].partition("Scale)\n")
    profiles = read("".join(header[:2]) + rows("{p:.3f},{t:.3f},{s:.3f}", samples=samples))
    assert_allclose(profiles.depth[[0, -1]], [1, 18.5], atol=0.01)


FALL = np.arange(0, 900, 0.7)
COOLING = 16 - 10 * FALL / 900


def test_an_xbt_takes_the_atlas_salinity():
    text = logs.xbt(FALL, COOLING, "Latitude : 43 30.0N\nLongitude : 20 0.0W\n")
    assert read(text).sound_speed[0, 0] == pytest.approx(water([0])["v"][0], abs=0.5)
    assert read(text, prefer_measured=True).sound_speed[0, 0] == 1514
    assert read(logs.xbt(FALL, COOLING, "")).sound_speed[0, 0] == 1514


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(lambda below: np.minimum(11.56 + below, 35.5), id="wire breaks"),
        pytest.param(lambda below: np.minimum(11.56 + below, 19), id="wire leaks"),
        pytest.param(lambda below: np.where(below < 5, 11.56 + below / 5, 0), id="filled with zeros"),
        pytest.param(lambda below: np.maximum(11.56 - 3 * below, -2.2), id="wire parts"),
        pytest.param(lambda below: 11.56 + 0.01 * np.sin(below), id="probe lands"),
    ],
)
def test_an_xbt_ends_where_it_failed(after):
    temperature = np.where(FALL < 400, COOLING, after(FALL - 400))
    temperature[:3] += [5, 2, 0.5]
    depth = read(logs.xbt(FALL, temperature, ""), position=(25, -40)).depth
    assert depth[0] == pytest.approx(2.1)
    assert 380 < depth[-1] < 401


@pytest.mark.parametrize(
    ("position", "temperature"),
    [
        pytest.param((41, 6), np.maximum(20 - FALL / 15, 13.2), id="Mediterranean"),
        pytest.param((42, -63), np.interp(FALL, [0, 20, 26, 80, 90, 900], [18, 18, 4, 3, 9, 4]), id="cold layer"),
    ],
)
def test_real_water_that_looks_like_a_failure_stays(position, temperature):
    assert read(logs.xbt(FALL, temperature, ""), position=position).depth[-1] > 899


PIECES = st.sampled_from([*'\n\t ,;:-."', "", "0", "nan", "1e999", "-99", "9" * 30, "é", "99/99/9999", "²"])


@st.composite
def damaged_texts(draw):
    text = draw(st.sampled_from(sorted(TEXTS)).map(TEXTS.get))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, 500) | st.integers(0, len(text)))
        text = text[:start] + draw(PIECES) + text[start + draw(st.sampled_from([0, 1, 2, 7, 40, 9999])) :]
    return text


@settings(max_examples=200)
@given(damaged_texts())
def test_a_damaged_file_gives_a_possible_cast_or_a_refusal(text):
    try:
        profiles = read(text)
    except OceanAheadError as error:
        assert error.status < 500  # noqa: PT017
    else:
        assert (np.diff(profiles.depth) > 0).all()
        assert 1350 <= np.nanmin(profiles.sound_speed) <= np.nanmax(profiles.sound_speed) <= 1750
