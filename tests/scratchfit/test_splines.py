"""Splines, against SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline

import scratchfit as sf
from scratchfit.splines import truncated_power_basis

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("degree", [1, 2, 3, 5])
def test_the_bsplines_are_scipys_inside_and_beyond_the_knots(degree):
    knots, x = np.array([0, 0.5, 2, 2.1, 5]), np.linspace(-1, 6, 71)
    actual = sf.SplineFeatures(degree=degree, knots=knots, include_bias=True).fit_transform(x)
    reference = BSpline.design_matrix(
        x, np.pad(knots, degree, mode="edge"), degree, extrapolate=True
    )
    assert_allclose(actual, reference.toarray(), atol=1e-11)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1.7e9), (1e-150, 0), (1e150, 0)])
def test_both_spline_bases_give_one_curve_in_any_units(scale, offset):
    x, y = np.arange(41.0), np.random.default_rng(0).normal(size=41)
    A = truncated_power_basis(x, np.array([10.0, 20, 30]))
    B = sf.SplineFeatures().fit_transform(offset + scale * x)
    assert_allclose(sf.LinearRegression().fit(B, y).predict(B), A @ sf.least_squares.solve(A, y))


def test_splines_of_tied_and_constant_columns():
    X = np.column_stack([np.r_[np.zeros(18), 1, 2], np.full(20, 0.1)])
    features = sf.SplineFeatures().fit(X)
    B = features.transform(X)
    assert np.isfinite(B).all() and not B[:, 3:].any()
    assert B.shape[1] == len(features.get_feature_names_out()) == 6


@pytest.mark.parametrize("knots", [[1], [2, 1], [0, 0, 1], "even"])
def test_invalid_knots_are_rejected(knots):
    with pytest.raises(ValueError, match="knots must be"):
        sf.SplineFeatures(knots=knots).fit([0, 1, 2])
