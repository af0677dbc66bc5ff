import json

import numpy as np
import pytest
import safetensors.numpy

from oceanahead.read.safetensors import decode_answer
from tests.support import EXAMPLES

CURRENTS = json.loads((EXAMPLES / "currents.json").read_text())
DAYS = [f"2024-03-{day:02}" for day in range(1, 11)]
MODELS = ["gyre", "w-p-att", "p-att", "persistence"]


def window(*shape):
    u, v = np.random.default_rng(0).normal(0, 0.2, (2, 10, *shape)).round(3)
    return {"u": u.tolist(), "v": v.tolist()}


def forecast(http, body, **params):
    reply = http.post("/predict/current", json=body, params=params)
    assert reply.status_code == 200, reply.text
    return reply.json()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("shape", "coordinates"),
    [
        ((5,), {}),
        ((2,), {"lat": [1, 1], "lon": [3, -4]}),
        ((3,), {"depth": [0, 10, 50]}),
        ((3, 4), {"lat": [3, 2, 1], "lon": [179, 180, -179, -178]}),
        ((2, 4), {"depth": [5, 50]}),
        ((2, 3, 4), {"depth": [5, 50], "lat": [1, 2, 3], "lon": [1, 2, 3, 4]}),
    ],
)
def test_an_answer_has_the_layout_of_the_request(http, model, shape, coordinates):
    answer = forecast(http, window(*shape) | coordinates, model=model, steps=3)
    assert np.array(answer["u"], float).shape == np.array(answer["v"], float).shape == (3, *shape)
    assert np.isfinite(np.array(answer["u"], float)).all()
    assert {name: answer[name] for name in coordinates} == coordinates
    assert answer["model"]["name"] == model
    assert "time" not in answer
    assert ("u_std" in answer) == (model == "gyre")


def test_valid_times_follow_the_last_day_whatever_its_stamp(http):
    noon = forecast(http, window(2) | {"time": [f"{day}T12:00:00Z" for day in DAYS]}, steps=2)
    assert noon == forecast(http, window(2) | {"time": DAYS}, steps=2)
    assert noon["time"] == ["2024-03-11T00:00:00Z", "2024-03-12T00:00:00Z"]


def test_persistence_repeats_the_last_day(http):
    assert forecast(http, CURRENTS, model="persistence", steps=2)["u"] == [CURRENTS["u"][-1]] * 2


@pytest.mark.parametrize("model", MODELS)
def test_exactly_the_cells_with_a_vector_on_the_last_day_get_a_forecast(http, model):
    body = window(4) | {"time": DAYS}
    for day in range(9):
        body["u"][day][0] = None  # Seen on the last day alone.
    body["v"][9][1] = None  # Half a vector.
    body["u"][4][2] = body["v"][4][2] = None
    body = {name: values[:2] + values[4:] for name, values in body.items()}  # Two days are missing.
    answer = forecast(http, body, model=model, steps=2)
    for name in {"u", "v", "u_std", "v_std"} & answer.keys():
        assert [[value is None for value in step] for step in answer[name]] == [[False, True, False, False]] * 2


def test_rows_out_of_order_give_the_same_forecast(http):
    backwards = CURRENTS | {name: CURRENTS[name][::-1] for name in ("time", "u", "v")}
    assert forecast(http, backwards) == forecast(http, CURRENTS)


def test_descending_axes_give_the_same_forecast_cell_for_cell(http):
    flipped = {name: np.flip(np.array(CURRENTS[name]), (1, 2)).tolist() for name in "uv"}
    answer = forecast(http, CURRENTS | flipped | {"lat": CURRENTS["lat"][::-1], "lon": CURRENTS["lon"][::-1]})
    assert np.flip(np.array(answer["u"]), (1, 2)).tolist() == forecast(http, CURRENTS)["u"]


def test_depth_average_drops_the_depth_axis_and_says_when_the_input_is_too_shallow(http):
    body = {"depth": [0, 100], "u": [[[1.0], [0.0]]] * 10, "v": [[[0.0], [0.0]]] * 10}
    answer = forecast(http, body, model="persistence", depth_average=50)
    assert answer["u"] == [[0.75]]
    assert "depth" not in answer
    assert "only 100 m" in forecast(http, body, depth_average=1000)["notes"][-1]


def test_safetensors_carry_the_same_answer_as_json(http):
    tensors = {name: np.array(CURRENTS[name], np.float32) for name in "uv"}
    tensors |= {name: np.array(CURRENTS[name]) for name in ("lat", "lon")}
    tensors["time"] = np.array(DAYS, "datetime64[s]").astype(np.int64)
    headers = {"Content-Type": "application/x-safetensors", "Accept": "text/html;q=0.1, application/x-safetensors"}
    reply = http.post("/predict/current", content=safetensors.numpy.save(tensors), headers=headers)
    expected = forecast(http, CURRENTS)
    assert safetensors.numpy.load(reply.content)["time"].tolist() == [1710115200]
    np.testing.assert_array_equal(safetensors.numpy.load(reply.content)["u"], np.array(expected["u"], np.float32))
    assert decode_answer(reply.content)["model"] == expected["model"]


def test_every_example_in_the_docs_works_as_it_is(http):
    examples = {
        path: content["examples"]["simulated"]["value"]
        for path, methods in http.get("/openapi.json").json()["paths"].items()
        if (content := methods.get("post", {}).get("requestBody", {}).get("content", {}).get("application/json"))
    }
    assert {"/predict/current", "/predict/ssp", "/plan/route"} <= examples.keys()
    for path, body in examples.items():
        assert http.post(path.format(name="docs-example"), json=body).is_success, path
    http.delete("/sites/docs-example")


def test_docs_load_nothing_from_another_host(http):
    assert "//" not in http.get("/docs").text.replace("// ", "")
    assert http.get("/docs/assets/swagger-ui-bundle.js").status_code == 200


def test_models_names_one_default_for_each_task(http):
    models = http.get("/models").json()["models"]
    assert {model["task"]: model["name"] for model in models if model["default"]} == {
        "current": "gyre",
        "ssp": "strata",
    }


@pytest.mark.parametrize("spelling", ["2024/03/{:02}", "{} Mar 2024", "2024-3-{} 0:00", "{:02}.03.2024"])
def test_other_spellings_of_dates_give_the_same_forecast(http, spelling):
    assert forecast(http, CURRENTS | {"time": [spelling.format(day) for day in range(1, 11)]}) == forecast(
        http, CURRENTS
    )
