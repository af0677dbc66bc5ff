"""The routes that the page draws from: pasted positions, and the planner's seabed."""

import numpy as np
import pytest

from tests.web.fields import body

CAPE = [(-34.2, 27.2)]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("-34.2, 27.2", CAPE),
        ("34 12 S 27 12 E", CAPE),
        ("-3412.000 N 2712.000 E", CAPE),
        ("GPS Location:  -3412.000 N 2712.000 E measured     64.7 secs ago", CAPE),
        ("$GPS,020127,120000,-3412.000,2712.000,12,1.1,12,15.2", CAPE),
        ("WP1_K3XQ2 lat=-3412.00 lon=02712.00 radius=1000 goto=GOAL_K3XQ2", CAPE),
        ("2712.0000 -3412.0000", [(27.2, -34.2), *CAPE]),
        ("-11741.8000 3310.0200", [(33.167, -117.69667)]),
        ("GPS Location: 69696969.000 N 69696969.000 E measured 1e+308 secs ago", []),
        ("134.15, 33.05", []),
        ("the harbour", []),
    ],
)
def test_a_pasted_line_gives_each_place_that_it_may_mean(http, text, places):
    positions = http.get("/positions", params={"text": text}).json()["positions"]
    assert [(each["lat"], each["lon"]) for each in positions] == [pytest.approx(place, abs=1e-4) for place in places]


def test_the_seabed_is_the_planners_and_a_small_bank_shows(http):
    axis, fine = np.linspace(0, 1, 11), np.linspace(-0.2, 1.2, 1401)
    depths = np.full((1401, 1401), 900)
    depths[700:702, 300:302] = 8  # At 10.5 N, 39.9 W, and smaller than a cell of the answer.
    currents = body(np.full((11, 11), 0.1), np.zeros((11, 11)), lat=10 + axis, lon=axis - 40)
    bathymetry = {"lat": (10 + fine).tolist(), "lon": (fine - 40).tolist(), "seabed": depths.tolist()}
    answer = http.post("/plan/seabed", json={"currents": currents, "bathymetry": bathymetry, "dive_depth": 400}).json()
    assert answer["min_depth"] == 20
    rows, columns = np.nonzero(np.array(answer["seabed"]) < 20)
    assert len(rows)
    assert np.array(answer["lat"])[rows] == pytest.approx(10.5, abs=0.005)
    assert np.array(answer["lon"])[columns] == pytest.approx(-39.9, abs=0.005)
