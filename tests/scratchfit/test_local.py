"""The functions of local regression, against NumPy's polynomial fits and values by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scratchfit import kernels, local

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("degree", range(4))
def test_fit_loess_equals_a_weighted_polyfit_at_each_target(degree):
    x, y, w = np.random.default_rng(degree).random((3, 40))
    targets = np.array([0.1, 0.5, 0.95])
    expected = []
    for z in x - targets[:, None]:
        weights = w * kernels.tricube(z / np.sort(np.abs(z))[19])
        expected.append(np.polyfit(z, y, degree, w=np.sqrt(weights))[::-1])
    for term in range(degree + 1):
        actual, L = local.fit_loess(
            x[:, None], y, targets[:, None], 0.5, degree, row_weights=w, term=term
        )
        assert_allclose([actual, L @ y], [np.array(expected)[:, term]] * 2, rtol=1e-8)


def test_fit_loess_gives_nan_only_for_degenerate_windows():
    X, targets = np.array([[0.0], [1], [2], [10], [10]]), np.array([[1.0], [6], [10.5]])
    y_hat, _ = local.fit_loess(X, 2 * X[:, 0], targets, 1, degree=1, bandwidth=1.5)
    assert_allclose(y_hat, [2, np.nan, np.nan])


def test_a_zero_radius_affects_only_its_own_target():
    d, h = np.array([[0.0, 0, 1], [0, 1, 2]]), np.array([[0.0], [2]])
    assert_array_equal(local.kernel_weights(d, h, kernels.triangular), [[1, 1, 0], [1, 0.5, 0]])


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ((), [1, 2, 3, 4, 6, 9, 8, 12, 18, 27]),
        ((1,), [0, 0, 1, 0, 2, 6, 0, 4, 12, 27]),
        ((1, 0), [0, 0, 0, 0, 1, 0, 0, 4, 6, 0]),
        ((0, 0, 0), [0, 0, 0, 0, 0, 0, 6, 0, 0, 0]),
        ((0, 0, 0, 0), [0] * 10),
    ],
)
def test_monomials_and_their_derivatives(by, expected):
    assert_array_equal(local.monomials(np.array([2.0, 3.0]), 3, by), expected)
    assert_array_equal(local.monomials(np.tile([2.0, 3.0], (4, 5, 1)), 3, by)[3, 4], expected)


def test_local_fit_gives_a_mixed_derivative():
    X = np.random.default_rng(0).random((12, 2))
    y_hat, _ = local.local_fit(X, 5 * X.prod(axis=1) + X[:, 0] ** 2, X[0], np.ones(12), 2, (0, 1))
    assert_allclose(y_hat, 5)


def test_uneven_weights_on_a_line_give_a_slope_only_along_it():
    X, y = np.array([[0.0, 0], [0, 1], [0, 1]]), np.array([1.0, 2, 4])
    w = np.array([1, 1e-99, 1e-99])
    fits = [local.local_fit(X, y, np.array([offset, 0.25]), w, 1)[0] for offset in (0, 0.3)]
    assert_allclose(fits, [1.5, 1])


def test_weights_near_underflow_on_a_line_give_a_mean_off_that_line():
    X, y = np.outer([0, 1, 2], [1.0, 2]), np.array([0.0, 1, 5])
    y_hat, _ = local.local_fit(X, y, np.array([0.0, 1]), np.full(3, 1e-300), 1)
    assert_allclose(y_hat, 2)


def test_moving_average():
    y = np.arange(6.0) ** 2
    assert_allclose(local.moving_average(y, np.array([1, 2, 1]))[[0, 2]], [1 / 3, 4.5])
    assert_allclose(local.moving_average(y, np.ones(15)), y.mean())
    with pytest.raises(ValueError, match="odd"):
        local.moving_average(y, np.ones(4))
