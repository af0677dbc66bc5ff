import json

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.ocean.limits import MAX_BODY_BYTES
from tests.support import EXAMPLES

GOOD = {"u": [[0.1, 0.2]] * 10, "v": [[0.0, 0.1]] * 10}
DAYS = [f"2024-03-{day:02}" for day in range(1, 11)]
RAMP = [[day / 10, 0] for day in range(10)]


def send(http, body, query="", media_type="application/json", path="/predict/current"):
    content = json.dumps(body) if isinstance(body, dict) else body
    return http.post(f"{path}?{query}", content=content, headers={"Content-Type": media_type})


def assert_refused(reply, status, code, cause=""):
    assert (reply.status_code, reply.json().get("code")) == (status, code), reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    assert cause in reply.json()["detail"]
    assert len(reply.content) < 600


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        (GOOD | {"u": [[0.1, 0.2]] * 8 + [[0.1], [0.1, 0.2, 0.3]]}, "ragged_array", "u[8]"),
        (GOOD | {"u": [[0.1, 0.2]] * 9 + [[[0.1, 0.2], []]]}, "bad_value", "u[9][0]"),
        (GOOD | {"u": [[0.1, 0.2]] * 9 + [[0.1, "0.2"]]}, "bad_value", "u[9][1]"),
        (GOOD | {"u": [[0.1, True]] * 10}, "bad_value", "u[0][1]"),
        (GOOD | {"u": [[0.1, float("inf")]] * 10}, "bad_json", "null"),
        (GOOD | {"u": [[0.1, 1e39]] * 10}, "impossible_speed", "[0][1]"),
        (GOOD | {"u": [[None, 2900]] * 10}, "impossible_speed", "[0][1]"),
        (GOOD | {"u": [[0.1, -9999]] * 10}, "impossible_speed", "fill value"),
        ({"u": [[8.0]] * 10, "v": [[8.0]] * 10}, "impossible_speed", "10 m/s"),
        (GOOD | {"v": [[0.1]] * 10}, "bad_shape", "v has shape (10, 1)"),
        ({"u": [0.1] * 10, "v": [0.1] * 10}, "bad_shape", "1 dimension"),
        (GOOD | {"u": [[[[[0.1]]]]]}, "bad_shape", "nested"),
        ({"u": [], "v": []}, "no_data", "empty"),
        ({"u": GOOD["u"]}, "missing_field", "no v"),
        (GOOD | {"lat": [1, 2]}, "missing_field", "lon"),
        (GOOD | {"lat": [1, 2, 3], "lon": [1, 2, 3]}, "bad_shape", "lat"),
        (GOOD | {"lat": [1, 95], "lon": [1, 2]}, "bad_coordinate", "lat[1]"),
        (GOOD | {"lat": [1, None], "lon": [1, 2]}, "bad_coordinate", "lat[1]"),
        (GOOD | {"depth": [-5, -10]}, "bad_coordinate", "positive down"),
        (GOOD | {"time": DAYS[:9]}, "bad_shape", "time has 9"),
        (GOOD | {"time": ["01/03/2024", *DAYS[1:]]}, "bad_time", "time[0]"),
        (GOOD | {"time": list(range(10))}, "bad_value", "time"),
        (GOOD | {"u": RAMP, "time": [DAYS[1], *DAYS[1:]]}, "repeated_time", "2024-03-02"),
        (GOOD | {"time": [f"2024-{month:02}-01" for month in range(1, 11)]}, "not_daily", "apart"),
        (
            {"u": GOOD["u"][:7], "v": GOOD["v"][:7], "time": DAYS[:7]},
            "too_few_days",
            "spans 7 (2024-03-01 to 2024-03-07)",
        ),
        (GOOD | {"u": [[0.1, 0.2]] * 9 + [[None, None]]}, "no_data", "last day"),
        (GOOD | {"steps": 3}, "unknown_field", "query string"),
        (GOOD | {"dates": DAYS}, "unknown_field", "time"),
        (json.dumps(GOOD)[:-2], "bad_json", "truncated"),
        (b"", "no_data", "empty"),
        (b"[]", "bad_value", "object"),
        (b'{"\xff": 1}', "bad_json", ""),
        (b'{"notes": ' + b"[" * 100_000, "bad_json", "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_body_is_refused_with_its_cause(http, body, code, cause):
    assert_refused(send(http, body, "model=w-p-att"), 422, code, cause)


@pytest.mark.parametrize(
    ("query", "code", "cause"),
    [
        ("model=nope", "unknown_model", "w-p-att"),
        ("model=strata", "unknown_model", "gyre"),
        ("steps=11", "bad_option", "steps"),
        ("steps=two", "bad_option", "steps"),
        ("steps=1&steps=2", "bad_option", "twice"),
        ("step=3", "unknown_option", "steps"),
        ("depth_average=nan", "bad_option", "depth_average"),
        ("format=bellhop", "unknown_format", "netcdf"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(http, query, code, cause):
    assert_refused(send(http, GOOD, query), 422, code, cause)


def test_an_unknown_media_type_is_a_415(http):
    assert_refused(send(http, GOOD, media_type="text/plain"), 415, "unknown_media_type", "application/json")


def test_an_oversized_body_is_refused_whether_or_not_it_states_its_length(http):
    headers = {"Content-Type": "application/json"}
    stated = http.post("/predict/current", content=b"{}", headers=headers | {"Content-Length": str(MAX_BODY_BYTES + 1)})
    assert_refused(stated, 413, "too_large", "128 MiB")
    chunks = (b" " * 2**20 for _ in range(129))
    assert_refused(http.post("/predict/current", content=chunks, headers=headers), 413, "too_large")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"u": np.ones((10, 2), np.int16)}, "bad_value"),
        ({"u": np.full((10, 2), np.inf, np.float32)}, "impossible_speed"),
        ({"time": np.arange(10.0)}, "bad_time"),
        ({"time": np.arange(10) + 1_700_000_000_000}, "bad_time"),
    ],
)
def test_bad_tensors_are_refused(http, change, code):
    tensors = {name: np.array(values, np.float32) for name, values in GOOD.items()} | change
    assert_refused(send(http, safetensors.numpy.save(tensors), media_type="application/x-safetensors"), 422, code)


def test_a_multipart_body_that_was_cut_short_is_refused(http):
    part = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.json"\r\n\r\n' + json.dumps(GOOD).encode()
    media_type = "multipart/form-data; boundary=b"
    assert send(http, part + b"\r\n--b--\r\n", media_type=media_type).status_code == 200
    assert_refused(send(http, part + b"\r\n" + part, media_type=media_type), 422, "truncated_body")


def test_an_unknown_path_is_a_problem_too(http):
    assert_refused(http.get("/nowhere"), 404, "not_found")


BODIES = [
    ("/predict/current", "application/json", json.dumps(GOOD | {"time": DAYS, "lat": [1, 2], "lon": [3, 4]}).encode()),
    ("/predict/ssp", "application/json", (EXAMPLES / "profiles.json").read_bytes()),
    (
        "/predict/current",
        "application/x-safetensors",
        safetensors.numpy.save({name: np.array(values, np.float32) for name, values in GOOD.items()}),
    ),
]


@given(
    st.sampled_from(BODIES),
    st.floats(0, 1),
    st.integers(0, 8),
    st.binary(max_size=4) | st.sampled_from([b"[", b"null", b"-"]),
)
def test_no_damage_to_a_body_makes_the_service_fail(http, case, where, removed, inserted):
    path, media_type, body = case
    at = int(where * len(body))
    assert send(http, body[:at] + inserted + body[at + removed :], "", media_type, path).status_code in (200, 422)


def test_a_forecast_that_is_impossible_is_refused_and_the_input_is_not_blamed(http):
    rising = np.linspace(5, 10, 10)[:, None, None] * np.ones((1, 3, 3))
    assert_refused(send(http, {"u": rising.tolist(), "v": (0 * rising).tolist()}), 422, "no_forecast", "gyre")
