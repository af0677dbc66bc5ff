import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.read import json_arrays
from oceanahead.read.json import decode


@pytest.fixture(scope="module", autouse=True, params=["whole", "in pieces", "without simdjson"])
def _parser(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "whole":
            patch.setattr(json_arrays, "_PIECE_BYTES", 8)
        if request.param == "without simdjson":
            patch.setattr(json_arrays, "simdjson", None)
        yield


@given(
    arrays(np.float32, array_shapes(max_dims=4, max_side=4), elements=st.floats(-9, 9, width=32) | st.just(np.nan)),
    st.sampled_from([None, 2]),
)
def test_any_array_survives_json(values, indent):
    body = {"notes": ['a "u": [null] in text'], "u": np.where(np.isnan(values), None, values.astype(float)).tolist()}
    np.testing.assert_array_equal(decode(json.dumps(body, indent=indent).encode())["u"], values, strict=True)


@given(st.recursive(st.integers(0, 9) | st.none(), lambda inner: st.lists(inner, max_size=3), max_leaves=12))
def test_nested_lists_are_accepted_exactly_when_numpy_finds_them_rectangular(nested):
    body = json.dumps({"u": [nested]}).encode()
    try:
        expected = np.array([nested], np.float32)
    except ValueError:
        expected = None
    if expected is None or expected.ndim > 4:
        with pytest.raises(InvalidInput):
            decode(body)
    else:
        np.testing.assert_array_equal(decode(body)["u"], expected, strict=True)


@pytest.mark.parametrize("array", ["[[1,2],[3,4],]", "[[1,2],,[3,4]]", "[[1,2][3,4]]", "[1,2l]", "[null,1l]", "[nul]"])
def test_malformed_arrays_are_refused(array):
    with pytest.raises(InvalidInput):
        decode(b'{"u": %s}' % array.encode())


def test_a_fault_is_named_by_its_index_in_the_whole_array():
    with pytest.raises(InvalidInput, match=r"u\[7\]\[1\]"):
        decode(json.dumps({"u": [[1.25, 2.25]] * 7 + [[1, True]]}).encode())


def test_an_array_inside_another_member_is_not_taken_for_the_real_one():
    assert decode(b'{"source": {"u": [5]}, "u": [1]}')["u"].tolist() == [1]
    assert "u" not in decode(b'{"source": {"u": [5]}}')


def test_a_byte_order_mark_and_other_spellings_of_keys_change_nothing():
    assert decode(b'\xef\xbb\xbf{"U": [1], "Latitude": [2]}').keys() == {"u", "lat"}


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(json_arrays, "MOST_ROWS", 100)
    with pytest.raises(TooLarge):
        decode(json.dumps({"u": [[]] * 101}).encode())
