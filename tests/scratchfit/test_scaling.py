"""Centring and scaling, at extreme values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scratchfit import scaling


@pytest.mark.parametrize(("scale", "offset"), [(1e-300, 0), (1e300, 0), (1, 1e15)])
def test_standardize_at_the_extremes(scale, offset):
    x = np.array([0.0, 1, 2, 7])
    assert_allclose(scaling.standardize(offset + scale * x)[0], (x - x.mean()) / x.std())


def test_constant_means_constant_where_there_is_weight():
    X, w = np.array([[9.0, 1], [0.1, 2], [0.1, 1]]), np.array([0.0, 1, 2])
    assert scaling.is_constant(X).tolist() == [False, False]
    assert scaling.is_constant(X, w).tolist() == [True, False]
    Z, mean, scale = scaling.standardize(X, w)
    assert (Z[:, 0].any(), mean[0], scale[0]) == (False, 0.1, 1)
