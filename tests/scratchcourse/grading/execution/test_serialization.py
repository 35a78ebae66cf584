"""JSON serialization of the values that checks and answers exchange."""

import json

from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from scratchcourse.grading.execution.serialization import decode_value, encode_value

VALUES = st.recursive(
    st.one_of(
        st.none(),
        st.booleans(),
        st.integers(),
        st.floats(),
        st.text(),
        st.fractions(),
        arrays.arrays(arrays.floating_dtypes() | arrays.integer_dtypes(), arrays.array_shapes()),
    ),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


@given(VALUES)
def test_decode_inverts_encode(value):
    assert repr(decode_value(json.loads(json.dumps(encode_value(value, None))), None)) == repr(
        value
    )
