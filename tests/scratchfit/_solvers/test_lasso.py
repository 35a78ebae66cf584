"""The lasso's solvers, against coordinate descent and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model

import scratchfit as sf
from scratchfit._solvers.lasso import active_set

pytestmark = pytest.mark.filterwarnings("error")
EXACT = {"tol": 1e-13, "max_iter": 100_000}


def make_problem(seed, n=150, p=40):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) * rng.uniform(0.5, 2, p)
    Y = X[:, :5] @ rng.normal(size=(5, 2)) + rng.normal(size=(n, 2)) + 3
    return X, Y, rng.integers(0, 4, n)


@pytest.mark.parametrize("p", [40, 130])
@pytest.mark.parametrize("l1_ratio", [0.3, 1])
@pytest.mark.parametrize(("offset", "is_weighted"), [(0, False), (0, True), (20, True)])
def test_the_active_set_solver_agrees_with_scikit_learn(offset, is_weighted, l1_ratio, p):
    X, Y, w = make_problem(0, 5 * p, p)
    X, w = X + offset, w if is_weighted else None
    params = {"alpha": 0.05, "l1_ratio": l1_ratio, "fit_intercept": bool(offset)}
    actual = sf.ElasticNet(**params).fit(X, Y, w)
    expected = linear_model.ElasticNet(**params, **EXACT).fit(X, Y, w)
    assert actual.solver_ == "active_set"
    assert_allclose(actual.coef_, expected.coef_, atol=1e-8)
    assert_allclose(actual.intercept_, expected.intercept_, atol=1e-6)
    assert_array_equal(actual.coef_ == 0, expected.coef_ == 0)


@pytest.mark.parametrize(
    "transform",
    [
        lambda X: X + 1e9,
        lambda X: X * 1e30,
        lambda X: X + 1.5 * X[:, :1],
        lambda X: np.column_stack([X, np.full(len(X), 0.1)]),
        lambda X: np.column_stack([X, np.zeros(len(X))]),
    ],
    ids=["offset", "huge", "correlated", "constant", "zero"],
)
def test_the_active_set_solver_agrees_with_coordinate_descent(transform):
    X, Y, _ = make_problem(0, p=15)
    X, y = transform(X), Y[:, 0]
    alpha = 0.05 * X[:, 0].std()
    expected = sf.Lasso(alpha, method="plain").fit(X, y)
    assert_allclose(sf.Lasso(alpha).fit(X, y).predict(X), expected.predict(X), atol=1e-7)


def test_a_tolerance_of_zero_converges_to_rounding_error():
    X, Y, _ = make_problem(2)
    expected = sf.Lasso(0.05).fit(X, Y).coef_
    assert_allclose(sf.Lasso(0.05, tol=0).fit(X, Y).coef_, expected, atol=1e-9)


def test_wide_data_with_hundreds_of_nonzero_coefficients():
    X, Y, _ = make_problem(3, 300, 900)
    actual = sf.Lasso(0.04).fit(X, Y[:, 0])
    assert np.count_nonzero(actual.coef_) > 150
    assert_allclose(
        actual.coef_, linear_model.Lasso(0.04, **EXACT).fit(X, Y[:, 0]).coef_, atol=1e-7
    )


def test_extrapolation_is_exact_while_no_sign_changes():
    X, Y, _ = make_problem(0, 60, 8)
    alphas = np.array([3e-4, 2.5e-4, 1e-4])
    previous, last, expected = (
        linear_model.Lasso(a, **EXACT).fit(X, Y[:, 0]).coef_ for a in alphas
    )
    assert_allclose(active_set.extrapolate_path(alphas, previous, last), expected, atol=1e-8)


def test_qr_fits_a_tiny_difference_between_two_columns():
    X, Y, _ = make_problem(1)
    X[:, 1] = X[:, 0] + 1e-9 * Y[:, 0]
    model = sf.Lasso(1e-20).fit(X, Y[:, 0])
    assert model.solver_ == "qr"
    assert model.score(X, Y[:, 0]) > 0.9999
