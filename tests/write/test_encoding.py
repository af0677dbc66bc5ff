from unittest.mock import patch

import numpy as np
import orjson
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from oceanahead.errors import TooLarge
from oceanahead.write import encoding

ANY_SHAPE = array_shapes(max_dims=4, max_side=5)


@given(arrays(np.float32, ANY_SHAPE), arrays(np.float64, ANY_SHAPE))
def test_json_in_slices_is_the_same_text_as_in_one_piece(a, b):
    members = {"a": a, "notes": ['é"'], "b": b}
    with patch.object(encoding, "_VALUES_AT_ONCE", 7):
        assert encoding.to_json(members) == orjson.dumps(members, option=orjson.OPT_SERIALIZE_NUMPY)


@given(arrays(np.float32, ANY_SHAPE), arrays(np.int64, array_shapes(min_dims=0, min_side=0)), arrays(bool, 3))
def test_the_safetensors_library_reads_what_is_written(a, b, c):
    tensors = {"c": c, "a": a.T, "b": b}
    with patch.object(encoding, "_VALUES_AT_ONCE", 7):
        read = safetensors.numpy.load(encoding.to_safetensors(tensors, {"notes": "é"}))
    for name, values in tensors.items():
        np.testing.assert_array_equal(read[name], values, strict=True)


def test_json_past_the_limit_is_refused_with_a_format_that_fits():
    with pytest.raises(TooLarge, match="safetensors"):
        encoding.to_json({"u": np.broadcast_to(np.float32(0), (100, 1000, 1000))})
