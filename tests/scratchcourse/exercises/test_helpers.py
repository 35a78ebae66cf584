from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from scratchcourse.exercises.helpers import CheckFailed, expect


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([1, 2], np.array([1.0, 2.0])),
        (pd.Series([1, 2]), [1, 2]),
        (np.array([0.5]), 0.5),
        (Fraction(1, 2), 0.5),
        ([1.0, np.ones(2)], (1, [1, 1])),
        ({"a": 1.0}, {"a": 1}),
        ([2, 1], {1, 2}),
        (" Ridge", "ridge"),
        (np.True_, True),
    ],
)
def test_expect_accepts_equivalent_types(actual, expected):
    expect(actual, expected)
    with pytest.raises(CheckFailed):
        expect([7, 8, 9], expected)


@pytest.mark.parametrize("actual", [1 + 1e-10, [1, 1 + 1e-10], [1] * 9 + [1 + 1e-10]])
def test_numbers_that_differ_are_printed_differently(actual):
    with pytest.raises(CheckFailed, match=r"1\.0000000001"):
        expect(actual, np.ones(np.shape(actual)), rtol=1e-12, atol=0)
