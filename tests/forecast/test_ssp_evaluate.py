"""What `evaluate` says of sonic layers and of surveys."""

import json

import numpy as np
import pytest

from oceanahead import evaluate
from oceanahead.verify.sonic_layers import score_layers


def test_layer_errors_are_capped_and_only_useful_ducts_count_as_halved():
    score = score_layers([(60, 20, 50), (20, 0, 20), (0, 900, 0), (40, 40, 0)])
    assert (score.error, score.last_cast_error, score.halved, score.last_cast_halved) == (40, 12.5, 1, 1)


def test_a_survey_of_ten_casts_is_scored_by_leaving_each_out(real_data):
    result = json.loads(evaluate(real_data / "surveys" / "raritan.csv").to_json())
    survey = result["survey"]
    assert survey["casts"] == 10
    assert survey["rmse"] < 0.92 * survey["nearest_in_distance_rmse"] < survey["nearest_in_time_rmse"]


def test_a_mooring_has_its_layer_scored_and_is_no_survey(real_data):
    evaluation = evaluate(real_data / "ssp" / "papa-mooring.nc", steps=1)
    ours, last = evaluation.sonic_layers["strata"], evaluation.sonic_layers["persistence"]
    assert evaluation.survey is None
    assert last.error == pytest.approx(ours.last_cast_error)
    assert np.isfinite(ours.error)
    assert ours.error < 0.9 * last.error
