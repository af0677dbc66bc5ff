"""`every`, `now`, `wind` and `surfacings` through each interface, and the currents that a route is planned on."""

import json

import netCDF4
import numpy as np
import pytest
from typer.testing import CliRunner

import oceanahead
from oceanahead.cli.main import app
from oceanahead.errors import TooLarge
from oceanahead.ocean.field import Field
from oceanahead.ocean.options import parse_options
from oceanahead.ocean.times import DAY, HOUR, stamps
from oceanahead.operations.current import CurrentOptions, currents_to_plan_on, forecast_field
from oceanahead.physics.daily import daily_means
from oceanahead.write.currents.dataset import to_dataset
from tests.forecast.test_guidance import MEANS, MODELS, NOW, SEA, START, hours_then, tide, tide_at
from tests.forecast.test_wind import driven_sea, gusts, wind_field
from tests.support import changed

WIND = wind_field(gusts(0))


def as_json(field, east="u", north="v"):
    arrays = {"u": field[east], "v": field[north]} | field.grid.coordinates
    return {name: np.where(np.isnan(x), None, x).tolist() for name, x in arrays.items()} | {"time": stamps(field.time)}


def dives(first, count):
    ends = stamps(first + 4 * HOUR * np.arange(count + 1))
    fix = {"lat": 54.0, "lon": 6.0}
    return [{"start": ends[n], "time": ends[n + 1], "u": 0.4, "v": 0.0} | fix for n in range(count)]


def post(http, body, **query):
    return http.post("/predict/current", json=body, params=query)


@pytest.mark.parametrize(
    ("field", "query", "model", "frames"),
    [
        (tide(60), {}, "ebb", 48),
        (tide(360), {"every": "1H"}, "ebb", 48),
        (tide(60), {"every": "1d"}, "gyre", 2),
        (tide(60), {"model": "persistence"}, "persistence", 2),
        (tide(60), {"every": "1d", "model": "ebb"}, "ebb", 2),
        (tide(720), {}, "gyre", 2),
        (SEA, {}, "gyre", 2),
    ],
)
def test_the_step_follows_the_input_unless_every_or_the_model_says(http, field, query, model, frames):
    answer = post(http, as_json(field), steps=2, **query).json()
    assert (answer["model"]["name"], len(answer["time"])) == (model, frames)


@pytest.mark.parametrize(
    ("body", "query", "code"),
    [
        (as_json(SEA), {"every": "1h"}, "not_hourly"),
        (as_json(tide(60)), {"every": "1h", "model": "gyre"}, "wrong_step"),
        (as_json(tide(60)), {"every": "3h"}, "bad_option"),
        (as_json(tide(60, days=1)), {}, "too_few_days"),
        (as_json(SEA), {"now": "soon"}, "bad_option"),
        (as_json(tide(60)) | {"wind": as_json(WIND, "u10", "v10")}, {}, "wind_misses_place"),
        (as_json(SEA) | {"wind": {"u": [[1]]}}, {}, "missing_field"),
        ({"wind": as_json(WIND, "u10", "v10")}, {}, "missing_field"),
        ({"surfacings": dives(START, 6)}, {"model": "gyre"}, "bad_option"),
    ],
)
def test_bad_input_is_refused(http, body, query, code):
    answer = post(http, body, **query)
    assert (answer.status_code, answer.json()["code"]) == (422, code)


@pytest.mark.parametrize("gap", [slice(0), slice(-9, -2)], ids=["whole", "gap today"])
def test_ebb_s_daily_means_join_today_s_observed_hours_to_its_own(gap):
    whole = tide(60, days=13)
    u = whole.u[: 10 * 24 + 15].copy()
    u[gap] = np.nan
    past = changed(whole.frames(slice(len(u))), u=u)
    made = forecast_field(past, CurrentOptions(every="1d", model="ebb", steps=3), MODELS.get)
    np.testing.assert_array_equal(made.time, daily_means(whole).time[10:])
    np.testing.assert_allclose(made.u, daily_means(whole).u[10:], atol=0.015)
    assert 0 < made.u_std[0] < made.u_std[1]


def test_daily_means_after_hours_are_followed_over_http(http):
    past = tide(60, days=35)
    mixed = hours_then(START + DAY * np.arange(35, 40), past)
    answer = post(http, as_json(mixed), steps=5, now=stamps(past.time)[-1]).json()
    np.testing.assert_allclose(np.reshape(answer["u"], (5, 24)).mean(axis=1), MEANS[:, 0], atol=1e-3)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [({}, "An hourly forecast takes 1,000,000 cells"), ({"every": "1d"}, "This forecast would take")],
)
def test_too_large_a_forecast_is_refused_before_a_value_is_read(tmp_path, asked, cause):
    """The file holds no values, so reading it would be refused for that instead."""
    with netCDF4.Dataset(tmp_path / "large.nc", "w") as file:
        axes = {"time": np.arange(3), "lat": np.linspace(0, 40, 2200), "lon": np.linspace(0, 40, 2200)}
        for name, values in axes.items():
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", name)[:] = values
        file["time"].units = "hours since 2024-03-01"
        for name in "uv":
            file.createVariable(name, "f4", tuple(axes), zlib=True).units = "m/s"
    with pytest.raises(TooLarge, match=cause):
        oceanahead.forecast_current(tmp_path / "large.nc", **asked)


def test_wind_and_now_give_one_answer_through_every_interface(http, tmp_path):
    sea, now = driven_sea().frames(slice(31)), "2024-03-30T12:00"
    currents, wind = tmp_path / "currents.json", tmp_path / "wind.json"
    currents.write_text(json.dumps(as_json(sea)))
    wind.write_text(json.dumps(as_json(WIND, "u10", "v10")))
    expected = oceanahead.forecast_current(to_dataset(sea), wind=wind, now=now, steps=3)
    assert not np.allclose(expected.u, oceanahead.forecast_current(currents, now=now, steps=3).u, atol=0.05)
    parts = [("files", ("a.json", currents.read_bytes())), ("wind", ("b.json", wind.read_bytes()))]
    command = ["current", str(currents), "--wind", str(wind), "--now", now, "--steps", "3", "--format", "json"]
    for text in (
        post(http, as_json(sea) | {"wind": as_json(WIND, "u10", "v10")}, now=now, steps=3).text,
        http.post("/predict/current", files=parts, params={"now": now, "steps": 3}).text,
        CliRunner().invoke(app, command, catch_exceptions=False).stdout,
    ):
        np.testing.assert_allclose(np.array(json.loads(text)["u"], float), expected.u, atol=1e-4)


def test_surfacings_alone_give_the_hours_at_the_glider(http):
    answer = post(http, {"surfacings": dives(START, 12)}).json()
    assert (answer["time"][0], len(answer["time"]), answer["lat"]) == ("2024-03-03T01:00:00Z", 24, [54.0])
    assert answer["u"][0][0] == pytest.approx(0.4, abs=0.05)


def test_surfacings_correct_the_currents(http):
    body = as_json(tide(60))
    plain, moved = (post(http, one).json() for one in (body, body | {"surfacings": dives(START + 10 * DAY, 11)}))
    assert np.mean(moved["u"]) - np.mean(plain["u"]) > 0.1


def test_the_mean_over_depth_is_forecast_as_one_level():
    u, v = np.random.default_rng(0).normal(0, 0.1, (2, 12, 2, 6, 8)).astype(np.float32)
    field = Field.of(u=u, v=v, depth=np.array([0.0, 100]))
    made = forecast_field(field, CurrentOptions(depth_average=100, steps=2), MODELS.get)
    mean = field.mapped(lambda values: values.mean(axis=1), made.grid)
    np.testing.assert_allclose(made.u_std, forecast_field(mean, CurrentOptions(steps=2), MODELS.get).u_std, atol=1e-5)


def test_a_route_gets_the_observed_days_then_the_provider_s_then_the_model_s():
    options = parse_options(CurrentOptions, {"now": NOW, "steps": 7})
    made = currents_to_plan_on(SEA, options, MODELS.get, since=SEA.time[17] + HOUR)
    np.testing.assert_array_equal(made.time, SEA.time[17] + DAY * np.arange(10))
    np.testing.assert_array_equal(made.u[:8], SEA.u[17:])
    assert (np.nanmax(made.u_std, axis=(1, 2)) > 0).tolist() == [False] * 3 + [True] * 7


def test_a_route_in_a_tide_gets_hours_from_the_last_observed_one():
    field = tide(60)
    made = currents_to_plan_on(field, CurrentOptions(steps=2), MODELS.get)
    np.testing.assert_array_equal(made.time, field.time[-1] + HOUR * np.arange(49))
    np.testing.assert_allclose(made.u, tide_at(made.time), atol=0.05)
