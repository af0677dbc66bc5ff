import numpy as np
import pytest
import xarray as xr
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, stamps
from oceanahead.physics.daily import daily_means
from oceanahead.sites.options import interval_seconds
from tests.sites.support import START, Site, answer_of, array, body_of, contents, days, hours, refusal_of
from tests.support import changed

LEVELS = np.array([0, 100, 500.0])


def test_the_latest_forecast_is_the_one_that_predict_gives(site):
    field = days(*range(6), *range(7, 14), depth=LEVELS)
    site.push(field.frames(slice(9, None)))
    site.push(field.frames(slice(9)))
    for options in (
        {"steps": 3},
        {"model": "w-p-att", "depth_average": 300},
        {"until": "2024-03-12", "max_depth": 100},
    ):
        direct = answer_of(site.http.post("/predict/current", params=options, **body_of(field)))
        kept = site.get("/current", **options)
        assert {**kept, "notes": []} == {**direct, "notes": []}


def test_a_day_sent_again_changes_nothing(site, database_url):
    site.push(days(*range(10)))
    site.push(days(10))
    before = contents(database_url)
    receipt = site.push(days(8, 9, 10))
    assert (receipt["added"], receipt["revised"], receipt["unchanged"], receipt["issued"]) == (0, 0, 3, [])
    assert contents(database_url) == before


def test_a_revised_day_replaces_the_old_one_and_no_cached_forecast_outlives_it(site):
    site.push(days(0, 1))
    path = f"{site.path}/current?model=persistence"
    assert [site.http.get(path).headers["X-Cache"] for _ in range(2)][1] == "hit"
    revised = changed(days(1), u=days(1).u + 0.25, time=days(1).time + 12 * HOUR)
    assert site.push(revised)["revised"] == 1
    np.testing.assert_array_equal(array(site.http.get(path).json()["u"]), revised.u)
    assert site.get()["current"]["observations"] == 2


def test_hourly_pushes_add_up_to_whole_days(site):
    site.push(hours(0), interval="1h")
    receipts = [site.push(hours(hour)) for hour in range(1, 23)]
    assert {receipt["added"] for receipt in receipts} == {0}
    assert site.refusal("/current", every="1d") == (422, "no_observations")
    assert site.push(hours(23))["added"] == 1
    assert site.push(hours(24, 25))["last"] == "2024-03-01T00:00:00Z"
    np.testing.assert_allclose(array(site.get("/currents")["u"][0]), hours(*range(24)).u.mean(axis=0), atol=1e-6)
    assert site.push(hours(5))["frames"] == 0
    assert site.push(changed(hours(5), u=hours(5).u + 1))["revised"] == 1


@settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(lost=st.sets(st.sampled_from([0, 3, 21, 24, 27, 45, 72, 75, 93]), max_size=4), order=st.permutations(range(4)))
def test_frames_in_any_order_give_the_days_that_one_request_would(new_site, lost, order):
    site, record = new_site(), hours(*(hour for hour in range(0, 96, 3) if hour not in lost))
    parts = np.array_split(np.arange(len(record.u)), 4)
    for part in order:
        site.push(record.frames(parts[part]), interval="3h")
    kept, expected = site.get("/currents"), daily_means(record)
    assert kept["time"] == stamps(expected.time)
    np.testing.assert_array_equal(array(kept["u"]), expected.u)


def test_an_hourly_job_that_forgot_its_interval_is_stopped(site):
    assert "give interval" in " ".join(site.push(hours(5))["notes"])
    assert refusal_of(site.send(hours(1))) == (422, "unclear_interval")
    assert site.push(hours(1), interval="1d")["revised"] == 1


def test_daily_frames_at_an_hourly_site_must_say_what_they_are(site):
    site.push(hours(48, 49))
    assert refusal_of(site.send(days(0, 1))) == (422, "unclear_interval")
    assert site.push(days(0, 1), interval="1d")["added"] == 2


@pytest.mark.parametrize(("span", "outcome"), [(HOUR, (200, 0)), (DAY, (200, 1)), (5 * DAY, (422, None))])
def test_time_bounds_say_what_one_frame_is(site, tmp_path, span, outcome):
    field = days(0)
    dataset = xr.Dataset(
        {name: (field.dims, values, {"units": "m/s"}) for name, values in field.variables.items()}
        | {"time_bnds": (("time", "ends"), [[START, START + span]])},
        {"time": ("time", [START + span // 2], {"bounds": "time_bnds"}), **field.grid.coordinates},
    )
    dataset.to_netcdf(tmp_path / "frame.nc", encoding={"time": {"units": "seconds since 1970-01-01"}})
    response = site.http.post(f"{site.path}/currents", files={"files": (tmp_path / "frame.nc").read_bytes()})
    assert (response.status_code, response.json().get("added")) == outcome


def test_another_grid_is_refused_and_nothing_is_kept(site, database_url):
    site.push(days(0))
    before, day = contents(database_url), days(1)
    for other in (
        changed(day, lon=day.grid.lon + 0.01),
        changed(day, lat=None, lon=None),
        changed(day, u=day.u[:, 1:], v=day.v[:, 1:], lat=day.grid.lat[1:]),
        days(1, depth=LEVELS),
    ):
        assert refusal_of(site.send(other)) == (422, "wrong_grid")
    assert contents(database_url) == before


def test_the_same_cells_in_another_order_are_the_same_grid(site):
    day = days(0)
    site.push(day)
    turned = changed(day, u=day.u[:, ::-1], v=day.v[:, ::-1], lat=day.grid.lat[::-1], lon=day.grid.lon + 360.00001)
    assert site.push(turned)["unchanged"] == 1


def test_a_refused_first_push_creates_no_site(site):
    day = days(0)
    for field, code in (
        (changed(day, time=None), "missing_field"),
        (changed(day, time=np.array([np.datetime64("now") + 17 * DAY])), "future_time"),
        (changed(day, u=day.u * np.nan), "no_data"),
    ):
        assert refusal_of(site.send(field)) == (422, code)
    assert site.refusal("") == (404, "unknown_site")


def test_an_empty_day_does_not_wipe_a_good_one(site):
    site.push(days(0))
    field = days(0, 1)
    site.push(changed(field, u=field.u * array([np.nan, 1])[:, None, None]))
    np.testing.assert_array_equal(array(site.get("/currents")["u"]), field.u)


def test_a_point_gets_the_forecast_of_its_cell(site):
    field = days(*range(10), depth=LEVELS)
    site.push(field)
    whole = site.get("/current", steps=2, depth_average=200)
    point = site.get("/current", steps=2, depth_average=200, lat=field.grid.lat[2] + 0.1, lon=field.grid.lon[4] + 359.9)
    assert (point["lat"], point["lon"]) == ([field.grid.lat[2]], [field.grid.lon[4]])
    np.testing.assert_allclose(array(point["u"])[:, 0], array(whole["u"])[:, 2, 4], atol=1e-6)
    assert site.refusal("/current", lat=field.grid.lat[-1] + 0.13, lon=field.grid.lon[4]) == (422, "off_grid")
    assert site.refusal("/current", lat=field.grid.lat[0], lon=field.grid.lon[0]) == (422, "on_land")
    assert site.refusal("/current", lat=36) == site.refusal("/current", units="cm/s") == (422, "bad_option")


def test_a_point_near_a_mooring_gets_its_forecast(site):
    u = array([[0.3, 0.2, 0.1]])
    site.push(Field.of(u=u, v=-u, time=START[None], depth=LEVELS, lat=np.array([50.0]), lon=np.array([-4.0])))
    np.testing.assert_array_equal(array(site.get("/current", model="persistence", lat=50.01, lon=-4)["u"]), u)
    assert site.refusal("/current", model="persistence", lat=51, lon=-4) == (422, "off_grid")


@pytest.mark.parametrize(("age", "stale"), [(0, False), (3, True)])
def test_a_forecast_from_old_observations_says_so(site, age, stale):
    site.push(changed(days(0), time=np.array([np.datetime64("now") - age * DAY])))
    response = site.http.get(f"{site.path}/current?model=persistence")
    assert any(note.startswith("Stale") for note in response.json()["notes"]) == stale
    assert response.headers["X-Stale"] == str(stale).lower()
    assert site.get()["current"]["stale"] == stale


def test_sites_are_listed_described_and_deleted_one_at_a_time(site, new_site, database_url):
    other = new_site()
    other.push(hours(*range(48)))
    before = contents(database_url)
    site.push(days(0, depth=LEVELS))
    site.push(days(2, depth=LEVELS))
    described = site.get()
    assert (described["tasks"], described["simulated"], described["ssp"]) == (["current"], False, None)
    expected = {"first": "2024-03-01T00:00:00Z", "last": "2024-03-03T00:00:00Z", "depth": [0, 100, 500]}
    assert expected.items() <= described["current"].items()
    assert {site.name, other.name} <= {listed["name"] for listed in site.http.get("/sites").json()["sites"]}
    assert site.refusal("/ssp") == (404, "no_observations")
    assert refusal_of(site.http.delete(site.path, params={"until": "2024-03-01"})) == (422, "unknown_option")
    assert site.http.delete(site.path).status_code == 204
    assert contents(database_url) == before
    assert refusal_of(site.http.delete(site.path)) == (404, "unknown_site")


def test_a_route_with_no_formats_answers_in_json_alone(site):
    site.push(days(0))
    skill = f"{site.path}/skill"
    assert site.http.get(skill, params={"format": "JSON"}).json() == {"scores": []}
    assert refusal_of(site.http.get(skill, params={"format": "csv"})) == (422, "unknown_format")


@pytest.mark.parametrize("name", ["a%00b", "x'; DROP TABLE series; --", "é", "a" * 65, ".hidden"])
def test_a_name_that_no_site_can_have(sites_http, name):
    assert refusal_of(Site(sites_http, name).send(days(0))) == (422, "bad_site_name")
    assert Site(sites_http, name).refusal("/skill") == (404, "unknown_site")


@given(st.builds(str.__add__, st.text("0129.-e ²", max_size=8), st.sampled_from(["s", "M", "min", "h", "d", "", "w"])))
def test_an_interval_is_a_day_at_most_or_is_refused(text):
    try:
        seconds = interval_seconds(text)
    except ValueError:
        return
    assert 1 <= seconds <= 86400
    assert interval_seconds(f"{seconds}s") == seconds
