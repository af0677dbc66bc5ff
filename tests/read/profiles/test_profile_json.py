import json
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose, assert_array_equal

from oceanahead.errors import InvalidInput
from tests.read.profiles.cast_builders import (
    DAYS,
    DEPTH,
    LAT,
    LON,
    PRESSURE,
    SALINITY,
    SPEED,
    TEMPERATURE,
    notes,
    read,
)

GRID = {
    "time": DAYS.astype(str),
    "depth": DEPTH,
    "temperature": [TEMPERATURE] * 3,
    "salinity": [SALINITY] * 3,
    "lat": LAT,
    "lon": LON,
}
CAST = {
    "time": "2024-03-01",
    "lat": LAT,
    "lon": LON,
    "pressure": PRESSURE,
    "temperature": TEMPERATURE,
    "salinity": SALINITY,
}


def text(body):
    return json.dumps(body, default=np.ndarray.tolist)


@pytest.mark.parametrize("body", [GRID, GRID | {"lat": [LAT] * 3, "lon": [LON] * 3}, {"casts": [CAST]}])
def test_teos10_check_values(body):
    profiles = read(text(body))
    assert_allclose(profiles.sound_speed[-1], SPEED, atol=0.001)
    assert (profiles.lat, profiles.lon) == (LAT, LON)


def test_options_supply_position_and_units():
    body = GRID | {"lat": None, "lon": None, "depth": DEPTH / 0.3048}
    assert_allclose(read(text(body), position=(LAT, LON), units="ft").sound_speed[0], SPEED, atol=0.001)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (GRID | {"lat": None, "lon": None}, "need a position"),
        (GRID | {"lon": None}, "no lon"),
        (GRID | {"lat": [LAT] * 2, "lon": [LON] * 2}, "one for each profile"),
        (GRID | {"lat": 120}, "lat is 120"),
        (GRID | {"salinity": None}, "no salinity"),
        (GRID | {"salinity": [SALINITY]}, r"salinity has shape \(1, 4\)"),
        (GRID | {"temperature": np.full((3, 4), 35), "salinity": np.full((3, 4), 10)}, "swapped"),
        (GRID | {"temperature": [TEMPERATURE + 273] * 3}, "temperature are impossible"),
        (GRID | {"casts": [CAST]}, "one form or the other"),
        ({"casts": []}, "No cast"),
        ({"casts": [CAST, CAST | {"salinity": [35]}]}, r"casts\[1\] has 1 values of salinity and 4 of pressure"),
        ({"casts": [CAST | {"pressure": None}]}, "neither depth nor pressure"),
        ({"casts": [CAST | {"salinity": [35, "x", 35, 35]}]}, r"casts\[0\].salinity\[1\]"),
        ({"casts": [CAST | {"time": "noon"}]}, r"casts\[0\].time"),
        ({"casts": [CAST | {"lat": 91}]}, "lat is 91"),
    ],
)
def test_refusals_name_the_cause(body, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text(body))


def test_a_fill_value_is_dropped_with_a_note():
    profiles = read(text(GRID | {"salinity": [SALINITY, SALINITY, [35, -9999, 34.5, 34.7]]}))
    assert np.argwhere(np.isnan(profiles.sound_speed)).tolist() == [[2, 1]]
    assert "impossible value(s) of salinity" in notes(profiles)


def test_pressures_are_sorted_and_merged_and_a_cast_of_one_point_is_dropped():
    messy = {"time": "2024-03-01", "pressure": [500, -0.4, 10, 10], "sound_speed": [1490, 1530, 1528, 1529]}
    point = {"time": "2024-03-02", "depth": [5], "sound_speed": [1500]}
    profiles = read(text({"casts": [point, messy], "lat": LAT, "lon": LON}))
    assert_allclose(profiles.depth, [0, 9.94, 496.3], atol=0.1)
    assert_array_equal(profiles.sound_speed, [[1530, 1528.5, 1490]])
    assert "1 cast(s) of one point" in notes(profiles)


def test_a_1000_m_cast_ends_at_the_bottom_asked_for(http):
    casts = [{"time": str(day), "depth": DEPTH[:3].tolist(), "sound_speed": SPEED[:3].tolist()} for day in DAYS]
    answer = http.post("/predict/ssp?bottom_depth=3047.97", json={"casts": casts}).json()
    assert (answer["depth"][-1], answer["extended_below"]) == (3047.97, 1000)


def test_json_loads_neither_pandas_nor_xarray():
    program = f"""
import sys
from oceanahead.read.inputs import read_profiles, ReadOptions, Source
for options in (ReadOptions(), ReadOptions(max_depth=2000)):
    read_profiles([Source("a.json", {text({"casts": [CAST]}).encode()!r})], options)
assert not {{"pandas", "xarray", "scipy"}} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def read_tensors(**changed):
    tensors = {"time": DAYS.astype(np.int64), "depth": DEPTH, "sound_speed": np.tile(SPEED, (3, 1))}
    return read(safetensors.numpy.save(tensors | changed), name="casts.safetensors")


@pytest.mark.parametrize(
    ("name", "values"), [("time", np.array(10**9)), ("time", np.full((3, 3), 10**9)), ("casts", np.zeros(3))]
)
def test_a_tensor_that_cannot_be_what_its_key_says_is_refused_by_name(name, values):
    with pytest.raises(InvalidInput, match=f"^{name} "):
        read_tensors(**{name: values})


def test_only_a_name_under_the_key_model_is_taken_for_a_misplaced_option():
    with pytest.raises(InvalidInput, match="model is an option"):
        read(text(GRID | {"model": "h-lstm"}))
    assert len(read(text(GRID | {"model": {"name": "h-lstm"}})).time) == 3
    assert len(read_tensors(model=np.array(1.0)).time) == 3
