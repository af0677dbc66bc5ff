from dataclasses import replace

import numpy as np
import pytest

from oceanahead.ocean.times import DAY
from oceanahead.sites.casts import MOST_LEVELS
from oceanahead.sites.changes import MOST_TIMES
from tests.sites.support import DEPTHS, START, answer_of, array, body_of, casts, contents, refusal_of


def as_json(*parts):
    return {
        "casts": [
            {"time": str(p.time[0]), "lat": 36 + i / 10, "lon": -40}
            | {"depth": p.depth.tolist(), "sound_speed": p.sound_speed[0].tolist()}
            for i, p in enumerate(parts)
        ]
    }


def test_the_latest_forecast_is_the_one_that_predict_gives(site):
    profiles = casts(0, 9, 21, 30, 41, 50)
    for rows in (slice(3, None), slice(3)):
        site.push(profiles.rows(rows))
    for options in ({"steps": 2, "bottom_depth": 1500}, {"at": "2024-05-01", "model": "h-lstm", "max_depth": 200}):
        direct = answer_of(site.http.post("/predict/ssp", params=options, **body_of(profiles)))
        kept = site.get("/ssp", **options)
        assert kept["notes"][0].startswith("Stale")
        assert {**kept, "notes": []} == {**direct, "notes": []}


def test_a_cast_sent_again_changes_nothing_and_a_revised_one_replaces_it(site, database_url):
    site.push(casts(0, 10, 20))
    before = contents(database_url)
    assert site.push(casts(10, 20))["unchanged"] == 2
    assert contents(database_url) == before
    revised = replace(casts(20), sound_speed=casts(20).sound_speed + 1)
    assert site.push(revised)["revised"] == 1
    np.testing.assert_array_equal(array(site.get("/casts", last=1)["casts"][0]["sound_speed"]), revised.sound_speed[0])


def test_casts_are_kept_as_measured_whatever_they_are_pushed_with(site):
    parts = [casts(10 * number, depth=DEPTHS + 3 * number) for number in range(3)]
    answer_of(site.http.post(f"{site.path}/casts", json=as_json(*parts[:2])))
    receipt = answer_of(site.http.post(f"{site.path}/casts", json=as_json(*parts)))
    assert (receipt["added"], receipt["revised"], receipt["unchanged"]) == (1, 0, 2)
    kept = site.get("/casts")["casts"]
    assert [cast["depth"] for cast in kept] == [part.depth.tolist() for part in parts]
    assert [cast["lat"] for cast in kept] == [36, 36.1, 36.2]


def test_a_cast_from_another_sea_is_refused(site):
    site.push(casts(0))
    assert refusal_of(site.send(replace(casts(10), lat=-36.0))) == (422, "wrong_site")
    assert site.push(replace(casts(10), lat=37.0))["added"] == 1
    assert site.get()["ssp"]["cadence_days"] == 10


def test_a_push_past_the_limits_is_refused(site):
    dense = casts(0, depth=np.linspace(0, 2000, MOST_LEVELS + 1))
    seconds = np.arange(MOST_TIMES + 1)
    many = replace(casts(0), time=START + seconds, depth=DEPTHS[:1], sound_speed=array(1500 + 0 * seconds[:, None]))
    assert refusal_of(site.send(dense)) == refusal_of(site.send(many)) == (413, "too_large")


def test_one_cast_is_kept_though_it_gives_no_forecast(site):
    receipt = site.push(casts(0))
    assert (receipt["added"], receipt["issued"]) == (1, [])


def placed(*casts):
    """Each is (day, lat, sound speed at the surface)."""
    return {
        "casts": [
            {"time": str(START + day * DAY), "depth": [0, 50, 100], "sound_speed": [speed, speed - 3, 1500]}
            | ({} if lat is None else {"lat": lat, "lon": -40})
            for day, lat, speed in casts
        ]
    }


def push_placed(site, *casts):
    receipt = answer_of(site.http.post(f"{site.path}/casts", json=placed(*casts)))
    return receipt["added"], receipt["revised"], receipt["unchanged"]


def test_an_added_or_corrected_position_is_a_revision_that_the_next_answer_shows(site):
    def series(lat):
        return [(day, lat, 1520 + day) for day in range(3)]

    push_placed(site, *series(None))
    revisions = {site.get()["ssp"]["revision"]}
    for lat in (-36, 36):
        assert push_placed(site, *series(lat)) == (0, 3, 0)
        direct = answer_of(site.http.post("/predict/ssp?bottom_depth=2000", json=placed(*series(lat))))
        assert site.get("/ssp", bottom_depth=2000)["sound_speed"] == direct["sound_speed"]
        revisions.add(site.get()["ssp"]["revision"])
    assert len(revisions) == 3
    assert push_placed(site, *series(None)) == (0, 0, 3)
    assert push_placed(site, (2, None, 1510)) == (0, 1, 0)
    assert [cast["lat"] for cast in site.get("/casts")["casts"]] == [36] * 3


@pytest.mark.parametrize(
    ("time", "measured"),
    [
        ("2024-03-01T10:00:00", {"pressure": [1, 50, 900], "sound_speed": [1520, 1517, 1500]}),
        ("2024-03-01T10:00:00", {"depth": [1, 50, 900], "temperature": [20, 18, 6], "salinity": [36, 36, 35]}),
        ("2024-03-01T10:00:07", {"pressure": [1, 50, 900], "temperature": [20, 18, 6], "salinity": [36, 36, 35]}),
    ],
)
def test_a_corrected_position_is_a_revision_though_it_changes_the_depths_and_speeds(site, time, measured):
    def push(lat, lon):
        body = {"casts": [{"time": time, "lat": lat, "lon": lon, **measured}]}
        return answer_of(site.http.post(f"{site.path}/casts", json=body))

    push(6, 140)
    assert push(36, -40)["revised"] == 1
    assert [cast["lat"] for cast in site.get("/casts")["casts"]] == [36]


def test_a_position_that_the_casts_own_overrules_is_noted(site):
    def notes(lat):
        pushed = site.http.post(f"{site.path}/casts?position=37,-40", json=placed((0, lat, 1520)))
        return " ".join(answer_of(pushed)["notes"])

    assert "keep the positions" not in notes(None)
    assert "keep the positions" in notes(36)


def test_casts_of_one_time_from_several_places_are_all_kept(site):
    survey = [(day, lat, 1480 + lat + day) for day in range(3) for lat in (35, 36, 37)]
    assert push_placed(site, *survey[:6]) == (6, 0, 0)
    assert [push_placed(site, cast) for cast in survey[6:]] == [(1, 0, 0)] * 3
    assert push_placed(site, *survey) == (0, 0, 9)
    assert push_placed(site, (2, 36, 1500)) == push_placed(site, survey[7]) == (0, 1, 0)
    options = {"position": "36.9,-40", "at": "2024-03-02T12:00"}
    direct = answer_of(site.http.post("/predict/ssp", params=options, json=placed(*survey)))
    assert site.get("/ssp", **options)["sound_speed"] == direct["sound_speed"]
    assert site.get()["ssp"]["observations"] == 9
    track = {"waypoints": ["35,-40", "37,-40"], "ranges": 5, "bottom_depth": 100}
    direct = answer_of(site.http.post("/predict/section", params=track, json=placed(*survey)))
    assert site.get("/section", **track)["sound_speed"] == direct["sound_speed"]


def test_a_transect_may_lead_far_from_the_sites_first_cast(site):
    push_placed(site, (0, 20, 1520))
    assert push_placed(site, *((day, 20 + 2 * day, 1520 - day) for day in range(1, 8))) == (7, 0, 0)
